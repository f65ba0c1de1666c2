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

#endif
