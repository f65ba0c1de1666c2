#include "spirv/drivers/mad_sat.h"

/* The upper half of a number once it is twice as wide. */
static ir_value *extension_of(ir_builder *builder, ir_value *number, bool is_signed) {
    if (!is_signed) return ir_constant(builder->module, number->type, 0);
    return ir_build_with_constant(builder, SpvOpShiftRightArithmetic, number, ir_scalar_of(number->type)->bits - 1);
}

/* The exact result has two halves. It fits if the upper one only extends the lower. */
ir_value *ir_expand_mad_sat(ir_builder *builder, ir_value *mad, void *context) {
    (void)context;
    bool is_signed = mad->op == IR_STD(SMad_sat);
    if (!is_signed && mad->op != IR_STD(UMad_sat)) return NULL;
    uint32_t bits = ir_scalar_of(mad->type)->bits;
    if (bits < 32) return NULL;

    ir_value *a = mad->operands[0], *b = mad->operands[1], *addend = mad->operands[2];
    ir_value *low = ir_build_binary(builder, SpvOpIAdd, ir_build_binary(builder, SpvOpIMul, a, b), addend);
    ir_value *high = ir_build_binary(builder, is_signed ? IR_STD(SMul_hi) : IR_STD(UMul_hi), a, b);
    high = ir_build_binary(builder, SpvOpIAdd, high, extension_of(builder, addend, is_signed));
    ir_value *carries = ir_build_compare(builder, SpvOpULessThan, low, addend);
    high = ir_build_select(builder, carries, ir_build_with_constant(builder, SpvOpIAdd, high, 1), high);

    ir_value *fits = ir_build_compare(builder, SpvOpIEqual, high, extension_of(builder, low, is_signed));
    ir_value *sign = extension_of(builder, high, is_signed);
    ir_value *limit = ir_build_with_constant(builder, SpvOpBitwiseXor, sign, ir_mask(bits - is_signed));
    return ir_build_select(builder, fits, low, limit);
}
