/* SPIR-V has no place for some facts about a function, so they go in a name for its first block. */
#ifndef AMBI_COMPILE_EDITS_MARKS_H
#define AMBI_COMPILE_EDITS_MARKS_H

#include "tools/compile/basics.h"

/* Marks the functions with these symbols, or all if the list is NULL. It sorts the list. */
void mark_functions(blob *module, strings *symbols, const char *mark);

#endif
