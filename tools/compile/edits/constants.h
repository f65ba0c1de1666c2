/* clang's own backend misreads many constants, writes them out of order or stops at them, mostly those that hold the
 * address of a variable. */
#ifndef AMBI_COMPILE_EDITS_CONSTANTS_H
#define AMBI_COMPILE_EDITS_CONSTANTS_H

#include "tools/compile/basics.h"

/* The code is LLVM IR as text. Leaves only forms that the backend gets right. */
void simplify_constants(blob *code);

#endif
