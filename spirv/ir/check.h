/* Checks a function's types and dominance, and mends the mismatches that producers and passes leave behind. */
#ifndef AMBI_SPIRV_IR_CHECK_H
#define AMBI_SPIRV_IR_CHECK_H

#include "spirv/ir/builder.h"

/* Fails with SPIRV_INVALID unless the function, whose blocks are in order, is sound. A pointer of the wrong type is
 * cast, a scalar where a vector belongs is spread, and constant addresses become instructions. */
void ir_check_function(ir_function *function);

/* Changes nothing. Says what is wrong with the function's blocks or with where its values are defined, or gives NULL.
 */
const char *ir_find_broken_structure(const ir_function *function);

/* ---- Between check.c and check_operands.c ---- */

void ir_require(const ir_value *instruction, bool condition, const char *problem);
void ir_coerce_operand(ir_value *instruction, uint32_t index, const ir_type *type);
void ir_coerce_pointee(ir_value *instruction, uint32_t index, const ir_type *pointee);

/* Makes the instruction give `actual`, and casts that to the type that its users expect. */
void ir_coerce_result(ir_value *instruction, const ir_type *actual);

/* The rules that signatures cannot express. */
void ir_check_operands(ir_value *instruction);

#endif
