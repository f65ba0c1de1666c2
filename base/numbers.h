/* Small arithmetic that the runtime and the backends share. */
#ifndef AMBI_BASE_NUMBERS_H
#define AMBI_BASE_NUMBERS_H

#include <stddef.h>
#include <stdint.h>

#define COUNT_OF(array) (sizeof(array) / sizeof(array)[0])
#define FOUR_GIB (UINT64_C(1) << 32)

static inline size_t smaller(size_t a, size_t b) {
    return a < b ? a : b;
}

static inline char axis_name(uint32_t axis) {
    return "xyz"[axis];
}

static inline size_t volume(const size_t sides[3]) {
    return sides[0] * sides[1] * sides[2];
}

#endif
