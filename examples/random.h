/* Random numbers that are the same on every system: those of POSIX's erand48(), which Windows lacks. */
#ifndef AMBI_EXAMPLES_RANDOM_H
#define AMBI_EXAMPLES_RANDOM_H

#include <stdint.h>

#define RANDOM_SEED UINT64_C(0x000300020001)

/* Uniform in [0, 1). */
static inline double random_fraction(uint64_t *state) {
    *state = (*state * UINT64_C(0x5deece66d) + 11) & UINT64_C(0xffffffffffff);
    return (double)*state * 0x1p-48;
}

#endif
