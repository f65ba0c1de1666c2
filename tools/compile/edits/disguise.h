/* Keeps a producer from translating the built-in functions that it gets wrong. They go through it under names that it
 * does not know, and come out as imports under their own. spirv/read/library.c makes the right instructions of those.
 */
#ifndef AMBI_COMPILE_EDITS_DISGUISE_H
#define AMBI_COMPILE_EDITS_DISGUISE_H

#include "tools/compile/basics.h"

/* The code is LLVM IR as text. `names` ends with NULL, and each stands for all that start with it: functions of OpenCL
 * C, or "llvm." intrinsics. The source's own overloaded functions are disguised too, since llvm-spirv takes one for a
 * built-in if its name is like that of one: atomic_add() of floats, or convert_colour(). */
void disguise_functions(blob *code, const char *const *names);

void reveal_functions(blob *module);

#endif
