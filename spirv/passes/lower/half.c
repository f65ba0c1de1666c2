/* Emulates half precision. A half is held as its 16 bits; an operation widens its operands with vload_half(), works in
 * float, and rounds once with vstore_half(), which every device has. A float has more than twice a half's digits, so
 * for sums, products, quotients and roots the two roundings together are still correct. */
#include "spirv/ir/fold.h"
#include "spirv/passes/lower/lower.h"

enum { SIGN = 0x8000, MAGNITUDE = 0x7fff, QUIET_NAN = 0x7e00, EXPONENT = 0x7c00, LARGEST_BELOW_ONE = 0x3bff };

static bool is_half(const ir_type *type) {
    return ir_is(type, IR_FLOAT) && ir_scalar_of(type)->bits == 16;
}

static const ir_type *as_integer_type(ir_module *module, const ir_type *type) {
    return is_half(type) ? ir_shaped_like(module, ir_int_type(module, 16), type) : type;
}

static const ir_type *as_float_type(ir_module *module, const ir_type *type) {
    return is_half(type) ? ir_shaped_like(module, ir_float_type(module, 32), type) : type;
}

static ir_value *no_offset(ir_builder *builder) {
    return ir_null(builder->module, ir_size_type(builder->module));
}

static ir_value *to_float(ir_builder *builder, ir_value *value) {
    if (!is_half(value->type)) return value;
    const ir_type *type = as_float_type(builder->module, value->type);
    if (value->op == SpvOpConstant) return ir_float_constant(builder->module, type, ir_float_value(value->literal, 16));
    ir_value *variable = ir_add_variable(builder->block->function, value->type);
    ir_build_store(builder, variable, value);
    ir_op load = type->kind == IR_VECTOR ? IR_STD(Vload_halfn) : IR_STD(Vload_half);
    return IR_BUILD(builder, load, type, no_offset(builder), variable);
}

static ir_value *to_half(ir_builder *builder, ir_value *value, uint64_t rounding) {
    const ir_type *type = ir_shaped_like(builder->module, ir_float_type(builder->module, 16), value->type);
    ir_value *variable = ir_add_variable(builder->block->function, type);
    ir_op store = type->kind == IR_VECTOR ? IR_STD(Vstore_halfn_r) : IR_STD(Vstore_half_r);
    IR_BUILD(builder, store, NULL, value, no_offset(builder), variable)->literal = rounding;
    return ir_build_load(builder, variable);
}

static ir_value *bits_of(ir_builder *builder, ir_value *half) {
    return ir_build_bitcast(builder, as_integer_type(builder->module, half->type), half);
}

static ir_value *fma_of(ir_builder *builder, ir_value *a, ir_value *b, ir_value *c) {
    return IR_BUILD(builder, IR_STD(Fma), a->type, a, b, c);
}

static ir_value *test(ir_builder *builder, ir_op op, ir_value *value) {
    const ir_type *truth = ir_shaped_like(builder->module, ir_plain_type(builder->module, IR_BOOL), value->type);
    return IR_BUILD(builder, op, truth, value);
}

/* A device may be a few ulps off in a float quotient or root. One Newton step, on an exact residue, takes that back:
 * the true result x has x * factor = goal, and `slope` is how much of the residue to add. */
static ir_value *refine(ir_builder *builder, ir_value *estimate, ir_value *factor, ir_value *goal, double slope) {
    ir_value *residue = fma_of(builder, IR_BUILD(builder, SpvOpFNegate, estimate->type, estimate), factor, goal);
    ir_value *scale =
        ir_build_binary(builder, SpvOpFDiv, ir_float_constant(builder->module, factor->type, slope), factor);
    ir_value *refined = fma_of(builder, residue, scale, estimate);
    return ir_build_select(builder, test(builder, SpvOpIsNormal, estimate), refined, estimate);
}

/* The product is exact in a float. The sum is rounded to odd, which keeps a later rounding to half correct. */
ir_value *ir_build_half_fma(ir_builder *builder, ir_value *const *operands) {
    ir_value *product = ir_build_binary(builder, SpvOpFMul, operands[0], operands[1]), *addend = operands[2];
    ir_value *sum = ir_build_binary(builder, SpvOpFAdd, product, addend);
    ir_value *addend_seen = ir_build_binary(builder, SpvOpFSub, sum, product);
    ir_value *product_seen = ir_build_binary(builder, SpvOpFSub, sum, addend_seen);
    ir_value *product_lost = ir_build_binary(builder, SpvOpFSub, product, product_seen);
    ir_value *lost =
        ir_build_binary(builder, SpvOpFAdd, product_lost, ir_build_binary(builder, SpvOpFSub, addend, addend_seen));

    const ir_type *integers = ir_shaped_like(builder->module, ir_int_type(builder->module, 32), sum->type);
    ir_value *bits = ir_build_bitcast(builder, integers, sum);
    ir_value *signs = ir_build_binary(builder, SpvOpBitwiseXor, bits, ir_build_bitcast(builder, integers, lost));
    ir_value *overshot = ir_build_with_constant(builder, SpvOpShiftRightLogical, signs, 31);
    ir_value *odd =
        ir_build_with_constant(builder, SpvOpBitwiseOr, ir_build_binary(builder, SpvOpISub, bits, overshot), 1);
    ir_value *is_inexact =
        ir_build_compare(builder, SpvOpFOrdNotEqual, lost, ir_float_constant(builder->module, sum->type, 0));
    return ir_build_select(builder, is_inexact, ir_build_bitcast(builder, sum->type, odd), sum);
}

/* Nudges the float by far less than a half's ulp, and rounds away from where it was. */
static ir_value *next_after(ir_builder *builder, ir_value *from, ir_value *to) {
    ir_value *start = to_float(builder, from), *goal = to_float(builder, to);
    const ir_type *type = start->type;
    ir_value *limit = ir_float_constant(builder->module, type, 65536);
    ir_value *least = ir_float_constant(builder->module, type, -65536);
    ir_value *finite = IR_BUILD(builder, IR_STD(FClamp), type, start, least, limit);
    ir_value *nudge =
        fma_of(builder, IR_BUILD(builder, IR_STD(Fabs), type, finite),
               ir_float_constant(builder->module, type, 0x1p-16), ir_float_constant(builder->module, type, 0x1p-30));
    ir_value *up = to_half(builder, ir_build_binary(builder, SpvOpFAdd, finite, nudge), SpvFPRoundingModeRTP);
    ir_value *down = to_half(builder, ir_build_binary(builder, SpvOpFSub, finite, nudge), SpvFPRoundingModeRTN);
    ir_value *next = ir_build_select(builder, ir_build_compare(builder, SpvOpFOrdLessThan, start, goal), up, down);
    next = ir_build_select(builder, ir_build_compare(builder, SpvOpFOrdEqual, start, goal), to, next);
    ir_value *nan = ir_constant(builder->module, from->type, QUIET_NAN);
    return ir_build_select(builder, ir_build_compare(builder, SpvOpUnordered, start, goal), nan, next);
}

static ir_value *is_normal(ir_builder *builder, ir_value *half) {
    ir_value *exponent = ir_build_with_constant(builder, SpvOpBitwiseAnd, bits_of(builder, half), EXPONENT);
    ir_value *below = ir_build_with_constant(builder, SpvOpISub, exponent, 1);
    return ir_build_compare(builder, SpvOpULessThan, below, ir_constant(builder->module, below->type, EXPONENT - 1));
}

static ir_value *change_sign(ir_builder *builder, ir_value *half, ir_op op, uint64_t mask) {
    return ir_build_bitcast(builder, half->type, ir_build_with_constant(builder, op, bits_of(builder, half), mask));
}

/* For fract(), modf() and sincos(), which give a second result through a pointer. */
static ir_value *with_second_result(ir_builder *builder, const ir_value *call) {
    ir_value *argument = to_float(builder, call->operands[0]);
    ir_value *second = ir_add_variable(builder->block->function, argument->type);
    ir_value *first =
        to_half(builder, IR_BUILD(builder, call->op, argument->type, argument, second), SpvFPRoundingModeRTE);
    ir_build_store(builder, call->operands[1], to_half(builder, ir_build_load(builder, second), SpvFPRoundingModeRTE));
    if (call->op != IR_STD(Fract)) return first;
    ir_value *bits = bits_of(builder, first), *one = ir_constant(builder->module, bits->type, LARGEST_BELOW_ONE + 1);
    return ir_build_select(builder, ir_build_compare(builder, SpvOpIEqual, bits, one),
                           ir_constant(builder->module, first->type, LARGEST_BELOW_ONE), first);
}

static ir_value *in_float(ir_builder *builder, ir_value *instruction) {
    uint64_t rounding = instruction->flags & IR_ROUNDED ? instruction->literal : SpvFPRoundingModeRTE;
    ir_value **operands = instruction->operands;
    for (uint32_t i = 0; i < instruction->operand_count; i++) operands[i] = to_float(builder, operands[i]);
    if (!is_half(instruction->type)) return NULL;
    if (instruction->op == SpvOpFConvert) return to_half(builder, operands[0], rounding);
    if (instruction->op == IR_STD(Fma) || instruction->op == IR_STD(Mad))
        return to_half(builder, ir_build_half_fma(builder, operands), rounding);

    ir_value *result = ir_build_copy(builder, instruction);
    result->type = as_float_type(builder->module, instruction->type);
    result->flags &= ~(uint32_t)IR_NO_CONTRACTION;
    if (instruction->op == SpvOpFDiv) result = refine(builder, result, operands[1], operands[0], 1);
    if (instruction->op == IR_STD(Sqrt)) result = refine(builder, result, result, operands[0], 0.5);
    return to_half(builder, result, rounding);
}

static ir_value *rewrite(ir_builder *builder, ir_value *instruction, void *context) {
    (void)context;
    ir_value **operands = instruction->operands;
    bool has_half = is_half(instruction->type);
    for (uint32_t i = 0; i < instruction->operand_count; i++) {
        has_half |= is_half(operands[i]->type);
        if (instruction->op == IR_STD(Printf) && is_half(operands[i]->type) && operands[i]->type->kind == IR_VECTOR)
            ir_refuse(builder->block->function, "prints a vector of halves, which needs 16-bit floating point");
    }
    if (!has_half || ir_op_has(instruction->op, IR_OP_MOVES)) return NULL;

    switch (instruction->op) {
    case SpvOpFNegate: return change_sign(builder, operands[0], SpvOpBitwiseXor, SIGN);
    case IR_STD(Fabs): return change_sign(builder, operands[0], SpvOpBitwiseAnd, MAGNITUDE);
    case SpvOpIsNormal: return is_normal(builder, operands[0]);
    case IR_STD(Nan): return ir_constant(builder->module, instruction->type, QUIET_NAN);
    case IR_STD(Nextafter): return next_after(builder, operands[0], operands[1]);
    case IR_STD(Fract):
    case IR_STD(Modf):
    case IR_STD(Sincos): return with_second_result(builder, instruction);
    default: return in_float(builder, instruction);
    }
}

/* ir_clean_up() restores the pointers to half that vload_half() and vstore_half() take. */
void ir_emulate_half(ir_module *module) {
    ir_rewrite(module, rewrite, NULL);
    ir_retype(module, as_integer_type);
    ir_clean_up(module);
}
