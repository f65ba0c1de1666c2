/* clang's backend keeps only the alignment of a copy's target. Without the source's, a float4 is copied by bytes. */
#ifndef AMBI_COMPILE_EDITS_COPIES_H
#define AMBI_COMPILE_EDITS_COPIES_H

#include "tools/compile/basics.h"

/* Makes the alignment of every copy's target hold for its source too. The code is LLVM IR as text. */
void align_copies(blob *code);

#endif
