/* What the host and the kernels agree on. */
#ifndef AMBI_EXAMPLES_HGEMM_SHAPE_H
#define AMBI_EXAMPLES_HGEMM_SHAPE_H

/* A sub-group has a square of the product, and a work-group a block of such squares, two high. */
enum { HGEMM_LANES = 32, HGEMM_SQUARE = 64, HGEMM_BLOCK_ROWS = 2 * HGEMM_SQUARE };

/* A stage is a slice of both factors in local memory. Its rows are padded, so that eight of them use all banks. */
enum { HGEMM_PADDING = 8 };

/* The two kernels: the squares across a block, the depth of a slice, and the stages. */
#define HGEMM_LARGE 4, 64, 3
#define HGEMM_SMALL 2, 32, 2

/* Each side of a matrix must be a multiple of this. */
enum { HGEMM_SIDE_UNIT = 256 };

#ifndef __OPENCL_VERSION__
#include <ambi/ambi.h>

typedef struct {
    const char *kernel;
    ambi_range range;
    size_t local_size;
} hgemm_plan;

/* Blocks go by in bands of rows, so that those that run together share their factors in the cache. */
static inline hgemm_plan hgemm_plan_with(const char *kernel, size_t side, size_t squares, size_t depth, size_t stages) {
    size_t columns = squares * HGEMM_SQUARE, items = 2 * squares * HGEMM_LANES, band = 16;
    while (side / HGEMM_BLOCK_ROWS % band) band /= 2;
    ambi_range range = ambi_range_3d(band * items, side / columns, side / HGEMM_BLOCK_ROWS / band);
    return (hgemm_plan){kernel, ambi_range_grouped(range, items, 1, 1),
                        stages * (HGEMM_BLOCK_ROWS + columns) * (depth + HGEMM_PADDING) * sizeof(uint16_t)};
}

static inline hgemm_plan hgemm_plan_for(const ambi_device_info *device, size_t side) {
    hgemm_plan large = hgemm_plan_with("hgemm_large", side, HGEMM_LARGE);
    return large.local_size <= device->local_memory_size && device->matrix_shape_count
               ? large
               : hgemm_plan_with("hgemm_small", side, HGEMM_SMALL);
}
#endif

#endif
