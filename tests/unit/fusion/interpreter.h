/* Runs the IR of modelled.cl's kernels, alone or fused, one work-item after another. A driver takes a second to build a
 * fused kernel, in which time this has run hundreds. */
#ifndef AMBI_TESTS_UNIT_FUSION_INTERPRETER_H
#define AMBI_TESTS_UNIT_FUSION_INTERPRETER_H

#include "spirv/ir/ir.h"
#include "tests/unit/fusion/model.h"

/* Each of `args` is a number, or where a buffer starts in `memory`. Returns false if a byte was written, and reached
 * both through a restrict parameter and through another. */
bool interpret(const ir_function *kernel, const uint64_t *args, const chain_range *range, size_t group_width,
               uint8_t memory[MEMORY_SIZE]);

#endif
