/* Copies of memory, in LLVM IR as text. */
#ifndef AMBI_COMPILE_EDITS_COPIES_H
#define AMBI_COMPILE_EDITS_COPIES_H

#include "tools/compile/basics.h"

/* clang's backend keeps only the alignment of a copy's target, and without the source's a float4 is copied by bytes.
 * This makes the first hold for both. */
void align_copies(blob *code);

/* In CUDA, a private array gets its first values from a table in global memory. This has it get them from a twin in
 * constant memory, where a driver can fold them. The optimiser drops whichever of the two is not used. */
void copy_from_constant_memory(blob *code);

#endif
