/* SPIR-V has no array of length 0, which is what clang makes of `extern int table[]` and of a flexible array member. */
#ifndef AMBI_COMPILE_EDITS_EMPTY_ARRAYS_H
#define AMBI_COMPILE_EDITS_EMPTY_ARRAYS_H

#include "tools/compile/basics.h"

/* The code is LLVM IR as text. Gives each such array one element. If that would move anything in memory, it changes
 * nothing and returns false. */
bool lengthen_empty_arrays(blob *code);

#endif
