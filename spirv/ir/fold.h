/* Evaluates instructions on constants, as OpSpecConstantOp needs. */
#ifndef AMBI_SPIRV_IR_FOLD_H
#define AMBI_SPIRV_IR_FOLD_H

#include "spirv/ir/ir.h"

/* The value of an instruction whose operands are constants or globals; NULL if it has none, or its types are wrong. */
ir_value *ir_fold(ir_module *module, const ir_value *instruction);

/* A constant or a global as a constant of `type`, if they differ only in the types of pointers; otherwise NULL. */
ir_value *ir_retype_constant(ir_module *module, ir_value *constant, const ir_type *type);

/* An OpConstantComposite, or NULL if the parts do not fit the type. */
ir_value *ir_composite_constant(ir_module *module, const ir_type *type, uint32_t count, ir_value *const *parts);

/* The bytes that an access chain adds to its base, if all its indices are constant. */
bool ir_constant_chain_offset(const ir_value *chain, int64_t *offset);

/* Between a float's bits and its value, rounding to nearest even. */
double ir_float_value(uint64_t bits, uint32_t width);
uint64_t ir_float_bits(double value, uint32_t width);
ir_value *ir_float_constant(ir_module *module, const ir_type *type, double value); /* in every component */

#endif
