/* ambi/device/cuda/host_defines.h leaves a __global__ function a plain one, with a section that tells it apart. The
 * code is unoptimised LLVM IR as text. */
#ifndef AMBI_COMPILE_EDITS_CUDA_KERNELS_H
#define AMBI_COMPILE_EDITS_CUDA_KERNELS_H

#include "tools/compile/basics.h"

/* Such a function takes a class with a destructor or a copy constructor as a bare pointer, which tells no size and
 * looks like a pointer to a function. Whether any has a parameter of these two kinds. */
bool cuda_kernels_have_bare_pointers(const blob *code);

/* Makes kernels of those functions. `described` is the same code with debug information, if it has bare pointers. */
void make_cuda_kernels(blob *code, const blob *described);

#endif
