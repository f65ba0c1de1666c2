/* Divisions and square roots of floats. OpenCL allows them an error of a few units. Where they must be correctly
 * rounded and the driver has no option for that, they are mended by their residues. Where a division may be a product
 * with a reciprocal, OpenCL C can say so only by a function. */
#include "spirv/passes/lower/lower.h"

/* a - b * c, which is exact where b * c is nearly a. */
static ir_value *residue(ir_builder *builder, ir_value *a, ir_value *b, ir_value *c) {
    return IR_BUILD(builder, IR_STD(Fma), a->type, IR_BUILD(builder, SpvOpFNegate, a->type, b), c, a);
}

static ir_value *exponent_of(ir_builder *builder, ir_value *x) {
    return IR_BUILD(builder, IR_STD(Ilogb), ir_shaped_like(builder->module, ir_int_type(builder->module, 32), x->type),
                    x);
}

static ir_value *scaled_down(ir_builder *builder, ir_value *x, ir_value *exponent) {
    return ir_build_binary(builder, IR_STD(Ldexp), x, IR_BUILD(builder, SpvOpSNegate, exponent->type, exponent));
}

/* The float whose bits are the next or the previous integer. */
static ir_value *neighbour(ir_builder *builder, ir_value *x, ir_op step) {
    return ir_build_on_bits(builder, step, x, ir_constant_u32(builder->module, 1));
}

static ir_value *test(ir_builder *builder, ir_op comparison, ir_value *x) {
    return ir_build_compare(builder, comparison, x, ir_null(builder->module, x->type));
}

static ir_value *magnitude(ir_builder *builder, ir_value *x) {
    return IR_BUILD(builder, IR_STD(Fabs), x->type, x);
}

/* Zeros, infinities and NaNs spoil the mending, and need none. */
static ir_value *choose(ir_builder *builder, ir_value *estimate, ir_value *mended, ir_value *plain) {
    return ir_build_select(builder, test(builder, SpvOpFOrdNotEqual, estimate), mended, plain);
}

/* The operands are scaled to lie near 1. A step of Newton's method gives the quotient or a neighbour, and of those the
 * one with the smallest residue is right. An infinity is the only one whose residue is no guide. */
static ir_value *divide(ir_builder *builder, ir_value *plain) {
    ir_value *upper = exponent_of(builder, plain->operands[0]), *lower = exponent_of(builder, plain->operands[1]);
    ir_value *a = scaled_down(builder, plain->operands[0], upper), *b = scaled_down(builder, plain->operands[1], lower);
    ir_value *first = ir_build_binary(builder, SpvOpFDiv, a, b),
             *exponent = ir_build_binary(builder, SpvOpISub, upper, lower);
    ir_value *estimate = ir_build_binary(builder, SpvOpFAdd, first,
                                         ir_build_binary(builder, SpvOpFDiv, residue(builder, a, first, b), b));
    ir_value *rounded = ir_build_binary(builder, IR_STD(Ldexp), estimate, exponent), *best = rounded;
    ir_value *least = magnitude(builder, residue(builder, a, scaled_down(builder, rounded, exponent), b));
    for (int i = 0; i < 2; i++) {
        ir_value *other = neighbour(builder, rounded, i ? SpvOpIAdd : SpvOpISub);
        ir_value *miss = magnitude(builder, residue(builder, a, scaled_down(builder, other, exponent), b));
        ir_value *is_closer = ir_build_compare(builder, SpvOpFOrdLessThan, miss, least);
        best = ir_build_select(builder, is_closer, other, best);
        least = ir_build_select(builder, is_closer, miss, least);
    }
    const ir_type *truth = ir_shaped_like(builder->module, ir_plain_type(builder->module, IR_BOOL), rounded->type);
    ir_value *overflows = IR_BUILD(builder, SpvOpIsInf, truth, rounded);
    return choose(builder, estimate, ir_build_select(builder, overflows, rounded, best), plain);
}

/* Likewise. A root is right if x lies between its products with its two neighbours. */
static ir_value *take_root(ir_builder *builder, ir_value *plain) {
    ir_value *half =
        ir_build_with_constant(builder, SpvOpShiftRightArithmetic, exponent_of(builder, plain->operands[0]), 1);
    ir_value *x = scaled_down(builder, plain->operands[0], ir_build_binary(builder, SpvOpIAdd, half, half));
    ir_value *first = IR_BUILD(builder, IR_STD(Sqrt), x->type, x),
             *twice = ir_build_binary(builder, SpvOpFAdd, first, first);
    ir_value *estimate = ir_build_binary(builder, SpvOpFAdd, first,
                                         ir_build_binary(builder, SpvOpFDiv, residue(builder, x, first, first), twice));
    ir_value *above = neighbour(builder, estimate, SpvOpIAdd), *below = neighbour(builder, estimate, SpvOpISub);
    ir_value *best = ir_build_select(builder, test(builder, SpvOpFOrdGreaterThan, residue(builder, x, estimate, above)),
                                     above, estimate);
    best = ir_build_select(builder, test(builder, SpvOpFOrdLessThanEqual, residue(builder, x, estimate, below)), below,
                           best);
    return choose(builder, estimate, ir_build_binary(builder, IR_STD(Ldexp), best, half), plain);
}

static ir_value *lower(ir_builder *builder, ir_value *instruction, void *context) {
    const ir_division_rules *rules = context;
    bool divides = instruction->op == SpvOpFDiv;
    if (!divides && instruction->op != IR_STD(Sqrt)) return NULL;
    bool may_invert = divides && (instruction->flags & (IR_MAY_INVERT | IR_ROUNDED)) == IR_MAY_INVERT;
    instruction->flags &= ~(uint32_t)IR_ROUNDED;
    if (ir_scalar_of(instruction->type)->bits != 32) return NULL;
    if (may_invert && rules->inverts) instruction->op = IR_STD(Native_divide);
    if (may_invert || !rules->mends) return NULL;
    return (divides ? divide : take_root)(builder, ir_build_copy(builder, instruction));
}

void ir_lower_divisions(ir_module *module, ir_division_rules rules) {
    ir_rewrite(module, lower, &rules);
}
