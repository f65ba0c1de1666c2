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

/* It has no shuffles of halves, and one of doubles heeds bits of the mask that should not count. */
ir_value *intel_shuffle_bits(ir_builder *builder, ir_value *shuffle, void *context) {
    (void)context;
    if (shuffle->op != IR_STD(Shuffle) && shuffle->op != IR_STD(Shuffle2)) return NULL;
    uint32_t sources = shuffle->operand_count - 1, choices = sources * ir_components(shuffle->operands[0]->type);
    ir_value *mask = shuffle->operands[sources], *operands[3];
    const ir_type *bits = ir_shaped_like(builder->module, ir_scalar_of(mask->type), shuffle->operands[0]->type);
    for (uint32_t i = 0; i < sources; i++) operands[i] = ir_build_bitcast(builder, bits, shuffle->operands[i]);
    operands[sources] = ir_build_with_constant(builder, SpvOpUMod, mask, choices);
    return ir_build_bitcast(builder, shuffle->type, ir_build(builder, shuffle->op, mask->type, sources + 1, operands));
}
