#include "spirv/drivers/library.h"

/* The upper half of a number once it is twice as wide. */
static ir_value *extension_of(ir_builder *builder, ir_value *number, bool is_signed) {
    if (!is_signed) return ir_constant(builder->module, number->type, 0);
    return ir_build_with_constant(builder, SpvOpShiftRightArithmetic, number, ir_scalar_of(number->type)->bits - 1);
}

/* Drivers misjudge the overflow for 32 and 64 bits. The exact result fits if its upper half only extends the lower. */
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

/* vstorea_half3() may store a fourth half, or step by three. vstore_half3() can be given the address. */
ir_value *ir_store_three_halves(ir_builder *builder, ir_value *store, void *context) {
    (void)context;
    bool is_rounded = store->op == IR_STD(Vstorea_halfn_r);
    if ((!is_rounded && store->op != IR_STD(Vstorea_halfn)) || ir_components(store->operands[0]->type) != 3)
        return NULL;
    const ir_type *size = ir_size_type(builder->module), *half = store->operands[2]->type->element;
    ir_value *index = ir_build_resize(builder, size, store->operands[1], false);
    ir_value *bytes = ir_build_with_constant(builder, SpvOpIMul, index, 4 * half->size);
    store->op = is_rounded ? IR_STD(Vstore_halfn_r) : IR_STD(Vstore_halfn);
    store->operands[1] = ir_null(builder->module, size);
    store->operands[2] = ir_build_offset(builder, half, store->operands[2], bytes);
    return NULL;
}
