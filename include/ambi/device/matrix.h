/* Small matrices that a sub-group holds and multiplies together, for OpenCL C and C++ for OpenCL. They run on the
 * hardware's matrix units where it has some, and are right on every device. docs/matrices.md has an example.
 *
 * All lanes of a sub-group must reach a load, a store or a product together, with the same arguments, so a work-group
 * must be whole sub-groups. A kernel with matrices requires sub-groups of AMBI_MATRIX_LANES. */
#ifndef AMBI_DEVICE_MATRIX_H
#define AMBI_DEVICE_MATRIX_H

#pragma clang system_header
#pragma OPENCL EXTENSION cl_khr_fp16 : enable

#include "matrix_form.h"

/* A power of two up to 64. It counts where a type is defined, so one file can have kernels for several. */
#ifndef AMBI_MATRIX_LANES
#define AMBI_MATRIX_LANES 32
#endif

enum { AMBI_MATRIX_A, AMBI_MATRIX_B, AMBI_MATRIX_ACCUMULATOR };
enum { AMBI_ROW_MAJOR, AMBI_COLUMN_MAJOR };

/* Defines a type, at file scope. `element` is half, bfloat16 (held as ushort), tf32 (held as float), float, double,
 * char, uchar, short, ushort, int or uint. The member `x` has a lane's elements. */
#define AMBI_MATRIX_TYPE(name, use, element, rows, columns)                                                            \
    __AMBI_DEFINE_MATRIX(name, use, rows, columns, AMBI_MATRIX_LANES, __AMBI_ELEMENT_##element)

/* The length of `x`, and where one of its elements lies. An element whose place is beyond the matrix is padding. */
#define ambi_matrix_length(matrix) ((int)(sizeof(matrix).x / sizeof *(matrix).x))
#define ambi_matrix_row(matrix, index) (__ambi_matrix_place(index, __AMBI_FORM_OF(matrix)) >> 16)
#define ambi_matrix_column(matrix, index) (__ambi_matrix_place(index, __AMBI_FORM_OF(matrix)) & 0xffff)

#define ambi_matrix_fill(matrix, value) __ambi_matrix_fill(&(matrix), value)

/* `memory` points to the type of `x`'s elements. `stride` counts the elements from one row to the next, or from one
 * column to the next. Both are fastest where each starts at a multiple of 16 bytes. */
#define ambi_matrix_load(matrix, memory, stride, layout)                                                               \
    __AMBI_TRANSFER(__ambi_matrix_load, matrix, memory, stride, layout)
#define ambi_matrix_store(matrix, memory, stride, layout)                                                              \
    __AMBI_TRANSFER(__ambi_matrix_store, matrix, memory, stride, layout)

/* d = a * b + c, where d may be c. In the second, a sum of integers stops at the limits of d's type. */
#define ambi_matrix_multiply_add(d, a, b, c) __AMBI_MULTIPLY_ADD(d, a, b, c, 0)
#define ambi_matrix_multiply_add_sat(d, a, b, c) __AMBI_MULTIPLY_ADD(d, a, b, c, __AMBI_SATURATES)

/* Starts a work-item's copy from global to local memory, which may run beside its other work. `size` is the constant 4,
 * 8 or 16, and both addresses are multiples of it. */
#define ambi_copy_start(to, from, size) __ambi_copy_start(to, from, size)
/* Makes a batch of the copies that it has started since the last. */
#define ambi_copy_commit() __ambi_copy_commit()
/* Waits for all its batches but the newest `count`. Other work-items see their data after the next barrier. */
#define ambi_copy_wait(count) __ambi_copy_wait(count)

/* ---- What those are made of ---- */

#define __AMBI_ELEMENT_half half, __AMBI_FLOAT
#define __AMBI_ELEMENT_bfloat16 ushort, __AMBI_BFLOAT
#define __AMBI_ELEMENT_tf32 float, __AMBI_TF32
#define __AMBI_ELEMENT_float float, __AMBI_FLOAT
#define __AMBI_ELEMENT_double double, __AMBI_FLOAT
#define __AMBI_ELEMENT_char char, __AMBI_SIGNED
#define __AMBI_ELEMENT_uchar uchar, __AMBI_UNSIGNED
#define __AMBI_ELEMENT_short short, __AMBI_SIGNED
#define __AMBI_ELEMENT_ushort ushort, __AMBI_UNSIGNED
#define __AMBI_ELEMENT_int int, __AMBI_SIGNED
#define __AMBI_ELEMENT_uint uint, __AMBI_UNSIGNED

#define __AMBI_OVERLOADED __attribute__((overloadable))

/* A type's form is the size of what a function, which is never called, points to. That makes it a constant. */
#define __AMBI_FORM_OF(matrix) ((uint)sizeof *__ambi_form_of(matrix))
#define __AMBI_DEFINE_MATRIX(...) __AMBI_DEFINE_MATRIX_OF(__VA_ARGS__)
#define __AMBI_DEFINE_MATRIX_OF(name, use, rows, columns, lanes, held, kind)                                           \
    typedef struct __attribute__((aligned(16))) name {                                                                 \
        held x[__AMBI_LENGTH(use, sizeof(held), rows, columns, lanes)];                                                \
    } name;                                                                                                            \
    typedef char __ambi_form_##name[__AMBI_FORM(use, kind, sizeof(held), rows, columns, lanes)];                       \
    __AMBI_OVERLOADED __ambi_form_##name *__ambi_form_of(name);                                                        \
    __AMBI_OVERLOADED held __ambi_element_of(name);                                                                    \
    __AMBI_OVERLOADED __attribute__((unused)) static void __ambi_matrix_fill(name *matrix, held value) {               \
        _Pragma("unroll") for (int i = 0; i < ambi_matrix_length(*matrix); i++) matrix->x[i] = value;                  \
    }                                                                                                                  \
    _Static_assert((rows) > 0 && (rows) <= 256 && (columns) > 0 && (columns) <= 256, "a side must be from 1 to 256")

#define __AMBI_TRANSFER(function, matrix, memory, stride, layout)                                                      \
    do {                                                                                                               \
        _Static_assert(_Generic(*(memory), __typeof__(__ambi_element_of(matrix)) : 1, default : 0),                    \
                       "the pointer must have the type of the matrix's elements");                                     \
        function(&(matrix), __AMBI_FORM_OF(matrix), memory, stride, layout);                                           \
    } while (0)

#define __AMBI_MULTIPLY_ADD(d, a, b, c, flags)                                                                         \
    __ambi_matrix_multiply(&(d), __AMBI_FORM_OF(d) | (flags), &(a), __AMBI_FORM_OF(a), &(b), __AMBI_FORM_OF(b), &(c),  \
                           __AMBI_FORM_OF(c))

/* Ambi supplies these. They are overloaded so that their names tell their address spaces. */
#define __AMBI_TRANSFERS(space)                                                                                        \
    __AMBI_OVERLOADED void __ambi_matrix_load(void *, uint, const space void *, size_t, uint);                         \
    __AMBI_OVERLOADED void __ambi_matrix_store(const void *, uint, space void *, size_t, uint);
#if defined(__opencl_c_generic_address_space) || __OPENCL_C_VERSION__ == 200 || __OPENCL_CPP_VERSION__ == 100
__AMBI_TRANSFERS(__generic)
#else
__AMBI_TRANSFERS(__global)
__AMBI_TRANSFERS(__local)
#endif
__AMBI_OVERLOADED void __ambi_matrix_load(void *, uint, const __constant void *, size_t, uint);
__AMBI_OVERLOADED void __ambi_matrix_multiply(void *, uint, const void *, uint, const void *, uint, const void *, uint);
__AMBI_OVERLOADED uint __ambi_matrix_place(uint, uint);
__AMBI_OVERLOADED void __ambi_copy_start(__local void *, const __global void *, uint);
__AMBI_OVERLOADED void __ambi_copy_commit(void);
__AMBI_OVERLOADED void __ambi_copy_wait(uint);

#endif
