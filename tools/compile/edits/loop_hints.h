/* clang's own backend drops `#pragma unroll` for OpenCL. Without it, a kernel whose private arrays are indexed by loop
 * counters keeps them in memory, and can be several times slower. */
#ifndef AMBI_COMPILE_EDITS_LOOP_HINTS_H
#define AMBI_COMPILE_EDITS_LOOP_HINTS_H

#include "tools/compile/basics.h"

/* The code is LLVM IR as text. Each way back of a loop with a hint gets the intrinsic that becomes OpLoopMerge. */
void keep_loop_hints(blob *code);

#endif
