/* What matrix.h and CUDA's mma.h share: the number that tells Ambi the form of a matrix. It is no part of the API. */
#ifndef AMBI_DEVICE_MATRIX_FORM_H
#define AMBI_DEVICE_MATRIX_FORM_H

#pragma clang system_header

#define __AMBI_LOG2(n) (((n) > 1) + ((n) > 2) + ((n) > 4) + ((n) > 8) + ((n) > 16) + ((n) > 32))

/* `use` is 0 for A, 1 for B and 2 for an accumulator. */
#define __AMBI_FORM(use, kind, size, rows, columns, lanes)                                                             \
    ((rows) | (columns) << 9 | (use) << 18 | __AMBI_LOG2(size) << 20 | (kind) << 22 | __AMBI_LOG2(lanes) << 25)
enum { __AMBI_UNSIGNED, __AMBI_SIGNED, __AMBI_FLOAT, __AMBI_BFLOAT, __AMBI_TF32 };
enum { __AMBI_ALIGNED = 1 << 29, __AMBI_SATURATES = 1 << 30 };

/* The elements that a lane has. 32 lanes are a grid of 8 x 4, and any other number share out whole columns. */
#define __AMBI_PARTS(count, unit) (((count) + (unit)-1) / (unit))
#define __AMBI_IN_GRID(lines, positions, run) (__AMBI_PARTS(lines, 8) * __AMBI_PARTS(positions, 4 * (run)) * (run))
#define __AMBI_LENGTH(use, size, rows, columns, lanes)                                                                 \
    ((lanes) != 32 ? (rows)*__AMBI_PARTS(columns, lanes)                                                               \
     : (use) == 2  ? __AMBI_IN_GRID(rows, columns, 2)                                                                  \
     : (use) == 1  ? __AMBI_IN_GRID(columns, rows, __AMBI_PARTS(4, size))                                              \
                   : __AMBI_IN_GRID(rows, columns, __AMBI_PARTS(4, size)))

#endif
