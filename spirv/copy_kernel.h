/* A kernel that copies a box of memory with 64-bit addresses, for a backend whose driver cannot:
 *
 *     kernel void copy_box(global T *to, ulong to_row, ulong to_slice,
 *                          global T *from, ulong from_row, ulong from_slice, ulong width) {
 *         if (x < width) to[z * to_slice + y * to_row + x] = from[z * from_slice + y * from_row + x];
 *     }
 */
#ifndef AMBI_SPIRV_COPY_KERNEL_H
#define AMBI_SPIRV_COPY_KERNEL_H

#include "spirv/spirv.h"

#define COPY_KERNEL_NAME "copy_box"

enum { COPY_KERNEL_VECTOR_SIZE = 16 };

/* T is a byte, or with `in_vectors` a vector of that many. The output is SPIR-V. */
spirv_status spirv_emit_copy_kernel(const spirv_target *target, bool in_vectors, spirv_output **output,
                                    spirv_error *error);

#endif
