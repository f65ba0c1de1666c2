/* Gets symbols that are not ASCII through a producer. llvm-spirv 15 adds up their bytes as signed numbers when it packs
 * them into words, which changes the name and can lose its end. */
#ifndef AMBI_COMPILE_NAMES_H
#define AMBI_COMPILE_NAMES_H

#include "tools/compile/basics.h"

/* The code is LLVM IR as text. Returns whether it has such symbols, which the module then needs restored. */
bool spell_symbols_in_ascii(blob *code);
void restore_symbols(blob *module);

#endif
