/* Some symbols go through a producer under other names, and get their own back in its output:
 *
 * - Built-in functions that it gets wrong. They come out as imports, of which spirv/read makes the right instructions.
 * - The source's overloaded functions. llvm-spirv takes one for a built-in if its name is like that of one, such as
 *   convert_colour().
 * - Symbols that are not ASCII. llvm-spirv 15 packs their bytes as signed numbers, which changes them. */
#ifndef AMBI_COMPILE_EDITS_DISGUISE_H
#define AMBI_COMPILE_EDITS_DISGUISE_H

#include "tools/compile/basics.h"

/* The code is LLVM IR as text. `built_ins` ends with NULL, and each stands for all that start with it: functions of
 * OpenCL C, or "llvm." intrinsics. Returns whether any symbol was not ASCII. */
bool disguise_symbols(blob *code, const char *const *built_ins);
void reveal_symbols(blob *module, bool some_were_not_ascii);

#endif
