/* What the instructions of the tests' kernels and formulas compute, written out apart from spirv/. */
#ifndef AMBI_TESTS_UNIT_FUSION_ARITHMETIC_H
#define AMBI_TESTS_UNIT_FUSION_ARITHMETIC_H

#include "spirv/ir/ops.h"

int64_t as_signed(uint64_t value, uint32_t bits);

/* `bits` is the first operand's width, and the caller cuts the result to its own. Floats have 32 bits. Returns false
 * where SPIR-V leaves the result undefined, and fails the test for an instruction that it does not know. */
bool calculate(ir_op op, uint32_t bits, const uint64_t operands[3], uint64_t *result);

#endif
