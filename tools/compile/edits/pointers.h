/* Pointers that clang's own backend gets wrong. The code is LLVM IR as text. */
#ifndef AMBI_COMPILE_EDITS_POINTERS_H
#define AMBI_COMPILE_EDITS_POINTERS_H

#include "tools/compile/basics.h"

/* For a step through an array of pointers, it takes the stride from its guess at the base's type, which may be the
 * whole array. Such steps go over integers of the same size instead. */
void step_over_integers(blob *code);

/* It cannot choose between two pointers to member functions, so their halves are chosen one by one. The code is
 * not yet optimised, so such a phi is alone in its block. */
void choose_members_by_halves(blob *code);

#endif
