/* For a step through an array of pointers, clang's own backend takes the stride from its guess at the base's type,
 * which may be the whole array. */
#ifndef AMBI_COMPILE_EDITS_POINTERS_H
#define AMBI_COMPILE_EDITS_POINTERS_H

#include "tools/compile/basics.h"

/* The code is LLVM IR as text. Makes such steps go over integers of the same size. */
void step_over_integers(blob *code);

#endif
