/* The options for arithmetic. Producers lose most of them, so each function gets a mark that names its own. */
#ifndef AMBI_COMPILE_MATH_H
#define AMBI_COMPILE_MATH_H

#include "tools/compile/basics.h"

/* Those that leave no trace in LLVM IR. The last three are for CUDA, which rounds correctly by default. */
enum {
    MATH_MAD = 1 << 0,
    MATH_FLUSH_DENORMALS = 1 << 1,
    MATH_ROUNDED_DIVISION = 1 << 2,
    MATH_LOOSE_DIVISION = 1 << 3,
    MATH_LOOSE_ROOT = 1 << 4,
    MATH_BY_RECIPROCAL = 1 << 5,
};

/* Returns whether the word is such an option. It then changes `math`, and adds what clang is to be told. */
bool math_take_option(unsigned *math, strings *for_clang, const char *word);

/* The code is the LLVM IR, as text, that the module was made from. */
void mark_math(blob *module, const blob *code, unsigned math);

/* clang's backend writes `a * b + c` as fma(), which must be fused even where that is slow. This makes it mad(). */
void loosen_contractions(blob *code);

#endif
