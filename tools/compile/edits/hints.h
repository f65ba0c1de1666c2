/* What only guides a compiler or a linker, and stops both producers: __attribute__((used)), __builtin_prefetch() and
 * empty `asm` statements. */
#ifndef AMBI_COMPILE_EDITS_HINTS_H
#define AMBI_COMPILE_EDITS_HINTS_H

#include "tools/compile/edits/lines.h"

/* The code is LLVM IR as text. An `asm` that clobbers memory becomes a fence, and the others go. */
void drop_hints(blob *code);

/* The first line of an `asm` statement that is left. Its start is NULL if there is none. */
span find_assembly(const blob *code);

#endif
