/* modelled.cl from both producers: as `ambi compile` makes it, and by hand at -O2 and -O0. */
#ifndef AMBI_TESTS_UNIT_FUSION_BUILDS_H
#define AMBI_TESTS_UNIT_FUSION_BUILDS_H

#include <stddef.h>

enum { BUILDS = 6 };

typedef struct {
    const char *name;
    const void *bytes;
    size_t size;
} build;

build modelled_build(size_t index);

#endif
