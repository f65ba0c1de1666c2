/* llvmpipe keeps denormal floats in plain arithmetic, but its ldexp() and fma() take them for 0. Correctly rounded
 * divisions, such as CUDA's, are made of those two. */
#include "spirv/drivers/mesa/mesa.h"

enum { BIAS = 127, MANTISSA_BITS = 23 };

static ir_value *power_of_two(ir_builder *builder, const ir_type *type, int exponent) {
    return ir_constant(builder->module, type, (uint64_t)(BIAS + exponent) << MANTISSA_BITS);
}

static ir_value *multiply(ir_builder *builder, ir_value *a, ir_value *b) {
    ir_value *product = ir_build_binary(builder, SpvOpFMul, a, b);
    product->flags |= IR_NO_CONTRACTION;
    return product;
}

static ir_value *clamp(ir_builder *builder, ir_value *x, int least, int most) {
    return ir_build_with_constant(builder, IR_STD(SMin),
                                  ir_build_with_constant(builder, IR_STD(SMax), x, (uint32_t)least), (uint32_t)most);
}

/* Three products with powers of two. The last takes as much of the exponent as it can, so that an earlier one rounds
 * only if the result is 0 anyway. */
static ir_value *scale(ir_builder *builder, const ir_value *ldexp) {
    const ir_type *words = ir_shaped_like(builder->module, ir_int_type(builder->module, 32), ldexp->type);
    ir_value *x = ldexp->operands[0], *left = ldexp->operands[1], *steps[3];
    if (left->type != words) left = ir_build_splat(builder, words, left);
    for (size_t i = IR_LENGTH(steps); i-- > 0;) {
        steps[i] = clamp(builder, left, 1 - BIAS, BIAS);
        left = ir_build_binary(builder, SpvOpISub, left, steps[i]);
    }
    for (size_t i = 0; i < IR_LENGTH(steps); i++) {
        ir_value *biased = ir_build_with_constant(builder, SpvOpIAdd, steps[i], BIAS);
        ir_value *bits = ir_build_with_constant(builder, SpvOpShiftLeftLogical, biased, MANTISSA_BITS);
        x = multiply(builder, x, ir_build_bitcast(builder, x->type, bits));
    }
    return x;
}

static ir_value *is_smaller(ir_builder *builder, ir_value *a, ir_value *b) {
    return ir_build_compare(builder, SpvOpFOrdLessThan, IR_BUILD(builder, IR_STD(Fabs), a->type, a),
                            IR_BUILD(builder, IR_STD(Fabs), b->type, b));
}

/* Where nothing can overflow, the smaller factor and the addend are scaled up, and the result down. A denormal result
 * is so rounded twice. */
static ir_value *fma_scaled_up(ir_builder *builder, const ir_value *fma) {
    enum { SHIFT = 64, LIMIT = 60 };
    const ir_type *type = fma->type;
    ir_value *a = fma->operands[0], *b = fma->operands[1], *c = fma->operands[2];
    ir_value *limit = power_of_two(builder, type, LIMIT), *one = power_of_two(builder, type, 0);
    ir_value *has_small_product = is_smaller(builder, multiply(builder, a, b), limit);
    ir_value *has_room = ir_build_binary(builder, SpvOpLogicalAnd, has_small_product, is_smaller(builder, c, limit));
    ir_value *up = ir_build_select(builder, has_room, power_of_two(builder, type, SHIFT), one);
    ir_value *down = ir_build_select(builder, has_room, power_of_two(builder, type, -SHIFT), one);
    ir_value *a_is_smaller = is_smaller(builder, a, b);
    ir_value *smaller = multiply(builder, ir_build_select(builder, a_is_smaller, a, b), up);
    ir_value *larger = ir_build_select(builder, a_is_smaller, b, a), *addend = multiply(builder, c, up);
    return multiply(builder, IR_BUILD(builder, IR_STD(Fma), type, smaller, larger, addend), down);
}

ir_value *mesa_keep_denormals(ir_builder *builder, ir_value *instruction, void *context) {
    (void)context;
    if (instruction->op != IR_STD(Ldexp) && instruction->op != IR_STD(Fma)) return NULL;
    bool need_not = builder->module->math & (SPIRV_MATH_FLUSH_DENORMALS | SPIRV_MATH_UNSAFE);
    if (need_not || ir_scalar_of(instruction->type)->bits != 32) return NULL;
    return (instruction->op == IR_STD(Ldexp) ? scale : fma_scaled_up)(builder, instruction);
}
