/* Changes the names in a producer's output. */
#ifndef AMBI_COMPILE_EDITS_NAMES_H
#define AMBI_COMPILE_EDITS_NAMES_H

#include "tools/compile/basics.h"

/* These get symbols that are not ASCII through a producer. llvm-spirv 15 adds up their bytes as signed numbers when it
 * packs them into words, which changes the name and can lose its end. The code is LLVM IR as text. The first returns
 * whether it has such symbols, which the module then needs restored. */
bool spell_symbols_in_ascii(blob *code);
void restore_symbols(blob *module);

/* Marks the listed functions, or all if the list is NULL, by giving this name to their first blocks. It sorts the list.
 */
void name_first_blocks(blob *module, strings *functions, const char *name);

#endif
