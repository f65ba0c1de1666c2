/* Functions that the library of Intel's CPU runtime gets wrong. */
#include "spirv/drivers/intel/intel.h"
#include "spirv/ir/fold.h"

/* Its fract() of a half that is infinite or NaN is the largest half below 1. The reciprocal of those is just what is
 * due: a zero with the same sign, or NaN. */
ir_value *intel_mend_half_fraction(ir_builder *builder, ir_value *fract, void *context) {
    (void)context;
    const ir_type *type = fract->type;
    if (fract->op != IR_STD(Fract) || ir_scalar_of(type)->bits != 16) return NULL;
    const ir_type *truth = ir_shaped_like(builder->module, ir_plain_type(builder->module, IR_BOOL), type);
    ir_value *operand = fract->operands[0], *one = ir_float_constant(builder->module, type, 1);
    ir_value *is_finite = IR_BUILD(builder, SpvOpIsFinite, truth, operand);
    ir_value *reciprocal = ir_build_binary(builder, SpvOpFDiv, one, operand);
    return ir_build_select(builder, is_finite, ir_build_copy(builder, fract), reciprocal);
}

/* Only its version for vectors is wrong, but the vectoriser calls that for scalars too. */
ir_value *intel_widen_mad_sat(ir_builder *builder, ir_value *mad, void *context) {
    (void)context;
    bool is_signed = mad->op == IR_STD(SMad_sat);
    if ((!is_signed && mad->op != IR_STD(UMad_sat)) || ir_scalar_of(mad->type)->bits != 32) return NULL;
    const ir_type *wide = ir_shaped_like(builder->module, ir_int_type(builder->module, 64), mad->type);
    ir_value *terms[3];
    for (size_t i = 0; i < IR_LENGTH(terms); i++)
        terms[i] = ir_build_resize(builder, wide, mad->operands[i], is_signed);
    ir_value *sum =
        ir_build_binary(builder, SpvOpIAdd, ir_build_binary(builder, SpvOpIMul, terms[0], terms[1]), terms[2]);
    ir_value *clamped = ir_build_resize(builder, mad->type, sum, is_signed);
    clamped->flags |= IR_SATURATED;
    return clamped;
}
