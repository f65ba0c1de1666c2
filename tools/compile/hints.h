/* What only guides a compiler or a linker, and stops both producers: __attribute__((used)), __builtin_prefetch() and
 * empty `asm` statements. */
#ifndef AMBI_COMPILE_HINTS_H
#define AMBI_COMPILE_HINTS_H

#include "tools/compile/basics.h"

/* The code is LLVM IR as text. An `asm` that clobbers memory becomes a fence, and the others go. */
void drop_hints(blob *code);

/* Whether any `asm` statement is left. */
bool has_assembly(const blob *code);

#endif
