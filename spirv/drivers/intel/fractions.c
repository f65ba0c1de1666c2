/* In Intel's CPU runtime, fract() of a half that is infinite or NaN is the largest half below 1. */
#include "spirv/drivers/intel/intel.h"
#include "spirv/ir/fold.h"

/* The reciprocal of those is just what is due: a zero with the same sign, or NaN. */
ir_value *intel_mend_half_fraction(ir_builder *builder, ir_value *fract, void *context) {
    (void)context;
    const ir_type *type = fract->type;
    if (fract->op != IR_STD(Fract) || ir_scalar_of(type)->bits != 16) return NULL;
    const ir_type *truth = ir_shaped_like(builder->module, ir_plain_type(builder->module, IR_BOOL), type);
    ir_value *operand = fract->operands[0], *one = ir_constant(builder->module, type, ir_float_bits(1, 16));
    ir_value *is_finite = IR_BUILD(builder, SpvOpIsFinite, truth, operand);
    ir_value *reciprocal = ir_build_binary(builder, SpvOpFDiv, one, operand);
    return ir_build_select(builder, is_finite, ir_build_copy(builder, fract), reciprocal);
}
