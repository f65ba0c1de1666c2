/* A literal such as 0.1 is a double to a driver that has doubles, and a float to one that has none. A module is made
 * before the device is known, so it holds doubles, and marks the functions in which only literals bring them in. */
#ifndef AMBI_COMPILE_EDITS_LITERALS_H
#define AMBI_COMPILE_EDITS_LITERALS_H

#include "tools/compile/basics.h"

/* `code` is LLVM IR as text. Doubles that are only passed to printf() do not count. */
bool computes_with_doubles(const blob *code);

/* `float_code` is the IR of the module's source with its literals read as floats. Marks the module's functions that
 * have no doubles there. */
void mark_literal_doubles(blob *module, const blob *float_code);

#endif
