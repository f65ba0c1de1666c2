/* In Intel's CPU runtime, fract() of a half that is infinite or NaN is the largest half below 1. */
#include "spirv/drivers/intel/intel.h"

enum { HALF_ONE = 0x3c00, HALF_INFINITY = 0x7c00 };

/* The reciprocal of those is just what is due: a zero with the same sign, or NaN. */
ir_value *intel_mend_half_fraction(ir_builder *builder, ir_value *fract, void *context) {
    (void)context;
    const ir_type *type = fract->type;
    if (fract->op != IR_STD(Fract) || ir_scalar_of(type)->bits != 16) return NULL;
    ir_value *operand = fract->operands[0], *magnitude = IR_BUILD(builder, IR_STD(Fabs), type, operand);
    ir_value *is_finite =
        ir_build_compare(builder, SpvOpFOrdLessThan, magnitude, ir_constant(builder->module, type, HALF_INFINITY));
    ir_value *reciprocal = ir_build_binary(builder, SpvOpFDiv, ir_constant(builder->module, type, HALF_ONE), operand);
    return ir_build_select(builder, is_finite, ir_build_copy(builder, fract), reciprocal);
}
