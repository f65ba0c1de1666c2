/* Kernels that copy a box of memory and fill a range, with 64-bit addresses, for a backend whose driver cannot:
 *
 *     kernel void copy_box(global T *to, ulong to_row, ulong to_slice,
 *                          global T *from, ulong from_row, ulong from_slice, ulong width) {
 *         if (x < width) to[z * to_slice + y * to_row + x] = from[z * from_slice + y * from_row + x];
 *     }
 *     kernel void fill_range(global T *to, ulong width, ulong word0, ..., ulong word15) {
 *         if (x < width) to[x] = ((T *)words)[x % (sizeof words / sizeof(T))];
 *     }
 */
#ifndef AMBI_SPIRV_COPY_KERNEL_H
#define AMBI_SPIRV_COPY_KERNEL_H

#include "spirv/spirv.h"

#define COPY_KERNEL_NAME "copy_box"
#define FILL_KERNEL_NAME "fill_range"

enum { COPY_KERNEL_VECTOR_SIZE = 16, FILL_KERNEL_WORD_SIZE = 8, FILL_KERNEL_WORDS = 16 };

/* T is a byte, or with `is_wide` a vector or a word. The output is SPIR-V. */
spirv_status spirv_emit_copy_kernel(const spirv_target *target, bool is_wide, spirv_output **output,
                                    spirv_error *error);
spirv_status spirv_emit_fill_kernel(const spirv_target *target, bool is_wide, spirv_output **output,
                                    spirv_error *error);

#endif
