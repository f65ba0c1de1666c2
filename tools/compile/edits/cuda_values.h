/* Gives arithmetic the values that it has under nvcc. The code is LLVM IR as text. */
#ifndef AMBI_COMPILE_EDITS_CUDA_VALUES_H
#define AMBI_COMPILE_EDITS_CUDA_VALUES_H

#include "tools/compile/basics.h"

/* Of shifts and conversions. This comes before the optimiser, which would exploit what C++ leaves undefined. */
void define_cuda_values(blob *code);

/* Decorates the operations on floats that must be correctly rounded, under these options of tools/compile/math.h. */
void state_cuda_rounding(blob *code, unsigned math);

#endif
