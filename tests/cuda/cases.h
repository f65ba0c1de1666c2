/* What the suite and the recorder share: the kernels' input and output, and how each is launched and judged. */
#ifndef AMBI_TESTS_CUDA_CASES_H
#define AMBI_TESTS_CUDA_CASES_H

#include <stdbool.h>
#include <stdint.h>

/* A kernel takes INPUT_WORDS random words, and OUTPUT_WORDS of 64 bits that start as zeros. */
enum { INPUT_WORDS = 4096, OUTPUT_WORDS = 32768 };

static inline void make_input(uint32_t *words) {
    uint64_t state = 1;
    for (int i = 0; i < INPUT_WORDS; i++) {
        state = state * 6364136223846793005U + 1442695040888963407U;
        words[i] = (uint32_t)(state >> 32);
    }
}

static inline uint64_t digest(const uint64_t *words) {
    uint64_t sum = 0;
    for (int i = 0; i < OUTPUT_WORDS; i++) sum = ((sum ^ sum >> 29) + words[i]) * 0x9e3779b97f4a7c15U;
    return sum;
}

/* The further arguments of the kernel `values`, in this order. */
static const struct {
    bool flag;
    signed char tiny;
    struct {
        char letter;
        double weight;
        short counts[3];
        bool is_set;
    } padded;
    float quad[4];
    short small;
    long long large;
} further = {true, -7, {'q', 0.1, {1, -2, 3}, true}, {1.5F, 2.5F, 3.5F, 4.5F}, -300, -5000000000};

#define FOR_EACH_FURTHER(USE) USE(flag), USE(tiny), USE(padded), USE(quad), USE(small), USE(large)

typedef struct {
    unsigned grid[3], block[3];
    unsigned shared_bytes;
    /* 0 if the output must be nvcc's to the bit. Otherwise it is doubles, and the first is their count. */
    double tolerance;
} launch_shape;

#endif
