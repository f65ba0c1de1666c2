/* What a CUDA source needs between clang's front end and its backend. */
#ifndef AMBI_COMPILE_CUDA_H
#define AMBI_COMPILE_CUDA_H

#include "tools/compile/producers.h"

/* The code is LLVM IR as text, which this changes. The result's output is that code with CUDA's values where C++ leaves
 * them undefined, and with its small functions inlined and its structs taken apart. */
run_result cuda_prepare(const toolchain *tools, blob *code, unsigned math);

/* Why clang has given these messages, if it is for something that Ambi does not offer. Otherwise NULL. */
const char *cuda_explain(const char *messages);

#endif
