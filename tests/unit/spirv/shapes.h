/* Modules of any size, in the shapes that tempt a translator into quadratic work. */
#ifndef AMBI_TESTS_UNIT_SPIRV_SHAPES_H
#define AMBI_TESTS_UNIT_SPIRV_SHAPES_H

#include "tests/unit/spirv/assemble.h"

typedef enum { MANY_KERNELS, ONE_BLOCK, MANY_BLOCKS, ONE_SWITCH, GENERIC_POINTERS, SHAPE_COUNT } test_shape;

extern const char *const shape_names[SHAPE_COUNT];

test_binary make_shape(test_shape shape, unsigned steps);

#endif
