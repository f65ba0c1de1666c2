/* clang's own backend cannot choose between two pointers to member functions. */
#ifndef AMBI_COMPILE_EDITS_MEMBER_POINTERS_H
#define AMBI_COMPILE_EDITS_MEMBER_POINTERS_H

#include "tools/compile/basics.h"

/* Has their halves chosen one by one. The code is unoptimised LLVM IR as text, where such a phi is alone in its block.
 */
void choose_members_by_halves(blob *code);

#endif
