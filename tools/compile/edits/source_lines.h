/* Gets the lines of -g through clang's backend, which writes none. They pass as calls, which then become OpLine. */
#ifndef AMBI_COMPILE_EDITS_SOURCE_LINES_H
#define AMBI_COMPILE_EDITS_SOURCE_LINES_H

#include "tools/compile/basics.h"

/* The code is LLVM IR as text. Gives the names of the files, which are none without -g. */
strings carry_source_lines(blob *code);
void restore_source_lines(blob *module, const strings *files);

#endif
