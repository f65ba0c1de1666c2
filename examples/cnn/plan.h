/* The network's layers, their kernels and their sizes. */
#ifndef AMBI_EXAMPLES_CNN_PLAN_H
#define AMBI_EXAMPLES_CNN_PLAN_H

#include "shape.h"

#include <stddef.h>
#include <stdint.h>

enum { LAYER_COUNT = 9 };

typedef enum { CONVOLUTION, DENSE, RELU, POOL } layer_kind;

static const struct {
    layer_kind kind;
    int channels, window;
} plan[LAYER_COUNT] = {
    {CONVOLUTION, 16, 5}, {RELU, 0, 0}, {POOL, 0, 0}, /* 16 x 12 x 12 */
    {CONVOLUTION, 32, 3}, {RELU, 0, 0}, {POOL, 0, 0}, /* 32 x 5 x 5 */
    {DENSE, 64, 0},       {RELU, 0, 0}, {DENSE, CLASSES, 0},
};

static const char *const kernel_names[][2] = {
    [CONVOLUTION] = {"convolve", "convolve_back"},
    [DENSE] = {"convolve", "convolve_back"},
    [RELU] = {"relu", "relu_back"},
    [POOL] = {"pool", "pool_back"},
};

static inline layer_shape shape_of(int index, int channels, int side) {
    layer_kind kind = plan[index].kind;
    if (kind == RELU || kind == POOL)
        return (layer_shape){channels, side, channels, kind == POOL ? side / 2 : side, 0, 0};
    int window = kind == DENSE ? side : plan[index].window;
    return (layer_shape){channels,          side,   plan[index].channels,
                         side - window + 1, window, channels * window * window + 1};
}

static inline size_t size_of(uint32_t images, int channels, int side) {
    return images * (size_t)channels * (size_t)side * (size_t)side;
}

#endif
