/* Writes the rarer instructions in terms of common ones, so that no later pass, writer or driver has to know them. */
#include "spirv/passes/lower/lower.h"

static ir_value *zero_like(ir_builder *builder, const ir_value *value) {
    return ir_constant(builder->module, value->type, 0);
}

/* The remainder takes the dividend's sign; where the divisor's differs, one more divisor mends that. */
static ir_value *expand_modulo(ir_builder *builder, const ir_value *modulo) {
    bool is_float = modulo->op == SpvOpFMod;
    ir_op less = is_float ? SpvOpFOrdLessThan : SpvOpSLessThan;
    ir_value *divisor = modulo->operands[1], *zero = zero_like(builder, modulo);
    ir_value *remainder = ir_build_binary(builder, is_float ? SpvOpFRem : SpvOpSRem, modulo->operands[0], divisor);
    ir_value *is_negative = ir_build_compare(builder, less, remainder, zero);
    ir_value *signs_differ =
        ir_build_binary(builder, SpvOpLogicalNotEqual, is_negative, ir_build_compare(builder, less, divisor, zero));
    ir_value *is_inexact = ir_build_compare(builder, is_float ? SpvOpFOrdNotEqual : SpvOpINotEqual, remainder, zero);
    ir_value *needs_mending = ir_build_binary(builder, SpvOpLogicalAnd, is_inexact, signs_differ);
    ir_value *mended = ir_build_binary(builder, is_float ? SpvOpFAdd : SpvOpIAdd, remainder, divisor);
    ir_value *result = ir_build_select(builder, needs_mending, mended, remainder);
    return is_float ? ir_build_binary(builder, IR_STD(Copysign), result, divisor) : result;
}

static ir_value *expand_bit_reverse(ir_builder *builder, ir_value *value) {
    uint32_t bits = ir_scalar_of(value->type)->bits, width = ir_standard_width(bits);
    const ir_type *type = value->type;
    value = ir_build_resize(builder, ir_shaped_like(builder->module, ir_int_type(builder->module, width), type), value,
                            false);
    for (uint32_t span = 1; span < width; span *= 2) {
        uint64_t low_halves = UINT64_MAX / ((UINT64_C(1) << span) + 1);
        ir_value *low = ir_build_with_constant(builder, SpvOpBitwiseAnd, value, low_halves);
        ir_value *high = ir_build_with_constant(builder, SpvOpShiftRightLogical, value, span);
        high = ir_build_with_constant(builder, SpvOpBitwiseAnd, high, low_halves);
        low = ir_build_with_constant(builder, SpvOpShiftLeftLogical, low, span);
        value = ir_build_binary(builder, SpvOpBitwiseOr, low, high);
    }
    if (width != bits) value = ir_build_with_constant(builder, SpvOpShiftRightLogical, value, width - bits);
    return ir_build_resize(builder, type, value, false);
}

/* An empty field would need shifts by the whole width, so it is a case of its own. */
static ir_value *expand_bit_field(ir_builder *builder, const ir_value *field) {
    const ir_type *type = field->type, *scalar = ir_scalar_of(type);
    ir_value *base = field->operands[0], *zero = zero_like(builder, field);
    ir_value *offset = ir_build_resize(builder, scalar, field->operands[field->operand_count - 2], false);
    ir_value *count = ir_build_resize(builder, scalar, field->operands[field->operand_count - 1], false);
    offset = ir_build_splat(builder, type, offset);
    count = ir_build_splat(builder, type, count);
    ir_value *is_empty = ir_build_compare(builder, SpvOpIEqual, count, zero);
    ir_value *unused = ir_build_binary(builder, SpvOpISub, ir_constant(builder->module, type, scalar->bits), count);

    if (field->op != SpvOpBitFieldInsert) {
        ir_value *above = ir_build_binary(builder, SpvOpISub, unused, offset);
        ir_value *at_top = ir_build_binary(builder, SpvOpShiftLeftLogical, base, above);
        ir_op shift = field->op == SpvOpBitFieldSExtract ? SpvOpShiftRightArithmetic : SpvOpShiftRightLogical;
        return ir_build_select(builder, is_empty, zero, ir_build_binary(builder, shift, at_top, unused));
    }
    ir_value *mask = ir_constant(builder->module, type, UINT64_MAX);
    mask = ir_build_binary(builder, SpvOpShiftRightLogical, mask, unused);
    mask = ir_build_binary(builder, SpvOpShiftLeftLogical, mask, offset);
    ir_value *inserted = ir_build_binary(builder, SpvOpShiftLeftLogical, field->operands[1], offset);
    ir_value *changes = ir_build_binary(builder, SpvOpBitwiseXor, base, inserted);
    changes = ir_build_binary(builder, SpvOpBitwiseAnd, changes, mask);
    return ir_build_select(builder, is_empty, base, ir_build_binary(builder, SpvOpBitwiseXor, base, changes));
}

static ir_value *expand_pair(ir_builder *builder, const ir_value *pair) {
    ir_value *a = pair->operands[0], *b = pair->operands[1], *low, *high;
    if (pair->op == SpvOpUMulExtended || pair->op == SpvOpSMulExtended) {
        low = ir_build_binary(builder, SpvOpIMul, a, b);
        high = ir_build_binary(builder, pair->op == SpvOpUMulExtended ? IR_STD(UMul_hi) : IR_STD(SMul_hi), a, b);
    } else {
        bool is_sum = pair->op == SpvOpIAddCarry;
        low = ir_build_binary(builder, is_sum ? SpvOpIAdd : SpvOpISub, a, b);
        ir_value *wrapped = ir_build_compare(builder, SpvOpULessThan, is_sum ? low : a, b);
        high = ir_build_select(builder, wrapped, ir_constant(builder->module, a->type, 1), zero_like(builder, a));
    }
    return IR_BUILD(builder, SpvOpCompositeConstruct, pair->type, low, high);
}

static ir_value *expand_integer_dot(ir_builder *builder, const ir_value *dot) {
    bool is_signed = ir_op_has(dot->op, IR_OP_SIGNED), is_mixed = dot->op == SpvOpSUDot || dot->op == SpvOpSUDotAccSat;
    ir_value *a = dot->operands[0], *b = dot->operands[1], *sum = zero_like(builder, dot);
    if (a->type->kind != IR_VECTOR) {
        const ir_type *bytes = ir_vector_type(builder->module, ir_int_type(builder->module, 8), 4);
        a = ir_build_bitcast(builder, bytes, a);
        b = ir_build_bitcast(builder, bytes, b);
    }
    for (uint32_t i = 0; i < ir_components(a->type); i++) {
        ir_value *left = ir_build_resize(builder, dot->type, ir_build_extract(builder, a, i), is_signed);
        ir_value *right = ir_build_resize(builder, dot->type, ir_build_extract(builder, b, i), is_signed && !is_mixed);
        sum = ir_build_binary(builder, SpvOpIAdd, sum, ir_build_binary(builder, SpvOpIMul, left, right));
    }
    if (dot->operand_count == 2) return sum;
    return ir_build_binary(builder, is_signed ? IR_STD(SAdd_sat) : IR_STD(UAdd_sat), sum, dot->operands[2]);
}

/* OpenCL C's dot() stops at four components. */
static ir_value *expand_long_dot(ir_builder *builder, const ir_value *dot) {
    uint32_t count = ir_components(dot->operands[0]->type);
    if (count > 1 && count <= 4) return NULL;
    ir_value *products = ir_build_binary(builder, SpvOpFMul, dot->operands[0], dot->operands[1]);
    ir_value *sum = ir_build_component(builder, products, 0);
    for (uint32_t i = 1; i < count; i++)
        sum = ir_build_binary(builder, SpvOpFAdd, sum, ir_build_extract(builder, products, i));
    return sum;
}

/* LLVM's own backend passes the integers of OpenCL C's any() and all() straight through. */
static ir_value *expand_any_or_all(ir_builder *builder, ir_value *test) {
    ir_value **operand = &test->operands[0];
    if (ir_is((*operand)->type, IR_INT))
        *operand = ir_build_compare(builder, SpvOpSLessThan, *operand, zero_like(builder, *operand));
    return (*operand)->type->kind == IR_VECTOR ? NULL : *operand;
}

static ir_value *gather_bits(ir_builder *builder, ir_value *value) {
    const ir_type *word = ir_int_type(builder->module, 64), *scalar = ir_scalar_of(value->type);
    ir_value *zero = ir_constant(builder->module, word, 0), *all = zero;
    for (uint32_t i = 0; i < ir_components(value->type); i++) {
        ir_value *part = ir_build_component(builder, value, i);
        if (scalar->kind == IR_BOOL)
            part = ir_build_select(builder, part, ir_constant(builder->module, word, 1), zero);
        else
            part = ir_build_bitcast(builder, ir_int_type(builder->module, scalar->bits), part);
        part = ir_build_resize(builder, word, part, false);
        part = ir_build_with_constant(builder, SpvOpShiftLeftLogical, part, (uint64_t)i * scalar->bits);
        all = ir_build_binary(builder, SpvOpBitwiseOr, all, part);
    }
    return all;
}

static ir_value *scatter_bits(ir_builder *builder, const ir_type *type, ir_value *all) {
    const ir_type *scalar = ir_scalar_of(type);
    ir_value *parts[16] = {0};
    for (uint32_t i = 0; i < ir_components(type); i++) {
        ir_value *part = ir_build_with_constant(builder, SpvOpShiftRightLogical, all, (uint64_t)i * scalar->bits);
        if (scalar->kind == IR_BOOL) {
            part = ir_build_with_constant(builder, SpvOpBitwiseAnd, part, 1);
            parts[i] = ir_build_compare(builder, SpvOpINotEqual, part, zero_like(builder, part));
        } else {
            part = ir_build_resize(builder, ir_int_type(builder->module, scalar->bits), part, false);
            parts[i] = ir_build_bitcast(builder, scalar, part);
        }
    }
    return ir_build_vector(builder, type, parts);
}

/* Leaves only casts between two pointers, and between numbers that fill their storage. */
static ir_value *expand_bitcast(ir_builder *builder, const ir_value *cast) {
    ir_value *value = cast->operands[0];
    const ir_type *from = value->type, *to = cast->type, *size = ir_size_type(builder->module);
    if (from == to || (from->kind == IR_POINTER && to->kind == IR_POINTER)) return NULL;
    if (from->kind == IR_POINTER)
        return ir_build_bitcast(builder, to, IR_BUILD(builder, SpvOpConvertPtrToU, size, value));
    if (to->kind == IR_POINTER)
        return IR_BUILD(builder, SpvOpConvertUToPtr, to, ir_build_bitcast(builder, size, value));
    if (!from->holds_bool && !to->holds_bool && !((from->uses | to->uses) & IR_USES_ODD_WIDTHS)) return NULL;
    if (ir_scalar_of(from)->bits * ir_components(from) <= 64)
        return scatter_bits(builder, to, gather_bits(builder, value));
    ir_refuse(builder->block->function,
              "reinterprets a long vector of odd-sized integers, which Ambi does not support");
    return NULL;
}

static ir_value *expand_pointer_difference(ir_builder *builder, const ir_value *difference) {
    const ir_type *size = ir_size_type(builder->module);
    uint64_t stride = difference->operands[0]->type->element->size;
    ir_value *left = IR_BUILD(builder, SpvOpConvertPtrToU, size, difference->operands[0]);
    ir_value *right = IR_BUILD(builder, SpvOpConvertPtrToU, size, difference->operands[1]);
    ir_value *bytes = ir_build_binary(builder, SpvOpISub, left, right);
    return ir_build_resize(builder, difference->type,
                           ir_build_with_constant(builder, SpvOpSDiv, bytes, stride ? stride : 1), true);
}

/* Floats move through atomics as integers, and a flag is an integer that is 0 or 1. */
static ir_value *expand_atomic(ir_builder *builder, ir_value *atomic) {
    ir_value **operands = atomic->operands;
    const ir_type *stored = operands[0]->type->element;
    bool is_flag = atomic->op == SpvOpAtomicFlagTestAndSet || atomic->op == SpvOpAtomicFlagClear;
    if (!is_flag && stored->kind != IR_FLOAT) return NULL;

    const ir_type *integer = ir_int_type(builder->module, stored->bits);
    ir_value *pointer = ir_build_pointer_to(builder, integer, operands[0]), *zero = ir_null(builder->module, integer);
    if (atomic->op == SpvOpAtomicCompareExchange) {
        ir_value *desired = ir_build_bitcast(builder, integer, operands[4]),
                 *expected = ir_build_bitcast(builder, integer, operands[5]);
        ir_value *found =
            IR_BUILD(builder, atomic->op, integer, pointer, operands[1], operands[2], operands[3], desired, expected);
        return ir_build_bitcast(builder, stored, found);
    }
    if (atomic->op == SpvOpAtomicLoad)
        return ir_build_bitcast(builder, stored,
                                IR_BUILD(builder, atomic->op, integer, pointer, operands[1], operands[2]));
    ir_value *value = is_flag ? ir_constant(builder->module, integer, atomic->op == SpvOpAtomicFlagTestAndSet)
                              : ir_build_bitcast(builder, integer, operands[3]);
    if (atomic->type->kind == IR_VOID)
        return IR_BUILD(builder, SpvOpAtomicStore, NULL, pointer, operands[1], operands[2], value);
    ir_value *old = IR_BUILD(builder, SpvOpAtomicExchange, integer, pointer, operands[1], operands[2], value);
    return is_flag ? ir_build_compare(builder, SpvOpINotEqual, old, zero) : ir_build_bitcast(builder, stored, old);
}

static ir_value *expand_bit_count(ir_builder *builder, const ir_value *count) {
    ir_value *value = count->operands[0];
    return ir_build_resize(builder, count->type, IR_BUILD(builder, IR_STD(Popcount), value->type, value), false);
}

/* A bfloat16 is the upper half of a float. This rounds to nearest even, and keeps a NaN one. */
static ir_value *expand_to_bfloat16(ir_builder *builder, const ir_value *conversion) {
    ir_module *module = builder->module;
    const ir_type *words = ir_shaped_like(module, ir_int_type(module, 32), conversion->type);
    const ir_type *floats = ir_shaped_like(module, ir_float_type(module, 32), conversion->type);
    ir_value *number = IR_BUILD(builder, SpvOpFConvert, floats, conversion->operands[0]);
    ir_value *bits = ir_build_bitcast(builder, words, number);
    ir_value *upper = ir_build_with_constant(builder, SpvOpShiftRightLogical, bits, 16);
    ir_value *bias = ir_build_with_constant(builder, SpvOpBitwiseAnd, upper, 1);
    bias = ir_build_with_constant(builder, SpvOpIAdd, bias, 0x7fff);
    ir_value *rounded = ir_build_binary(builder, SpvOpIAdd, bits, bias);
    rounded = ir_build_with_constant(builder, SpvOpShiftRightLogical, rounded, 16);
    ir_value *quiet = ir_build_with_constant(builder, SpvOpBitwiseOr, upper, 0x40);
    ir_value *magnitude = ir_build_with_constant(builder, SpvOpBitwiseAnd, bits, 0x7fffffff);
    ir_value *is_nan = ir_build_compare(builder, SpvOpUGreaterThan, magnitude, ir_constant(module, words, 0x7f800000));
    return ir_build_resize(builder, conversion->type, ir_build_select(builder, is_nan, quiet, rounded), false);
}

/* To 10 bits of mantissa, with ties to even. */
static ir_value *expand_to_tf32(ir_builder *builder, const ir_value *rounding) {
    ir_value *number = rounding->operands[0];
    if (ir_scalar_of(number->type)->bits != 32) return number;
    const ir_type *words = ir_shaped_like(builder->module, ir_int_type(builder->module, 32), number->type);
    ir_value *bits = ir_build_bitcast(builder, words, number);
    ir_value *kept = ir_build_with_constant(builder, SpvOpShiftRightLogical, bits, 13);
    ir_value *bias = ir_build_with_constant(builder, SpvOpBitwiseAnd, kept, 1);
    bits = ir_build_binary(builder, SpvOpIAdd, ir_build_with_constant(builder, SpvOpIAdd, bits, 0xfff), bias);
    bits = ir_build_with_constant(builder, SpvOpBitwiseAnd, bits, 0xffffe000);
    return ir_build_select(builder, ir_build_compare(builder, SpvOpUnordered, number, number), number,
                           ir_build_bitcast(builder, number->type, bits));
}

static ir_value *expand_from_bfloat16(ir_builder *builder, const ir_value *conversion) {
    ir_module *module = builder->module;
    const ir_type *words = ir_shaped_like(module, ir_int_type(module, 32), conversion->type);
    ir_value *bits = ir_build_resize(builder, words, conversion->operands[0], false);
    bits = ir_build_with_constant(builder, SpvOpShiftLeftLogical, bits, 16);
    ir_value *number = ir_build_bitcast(builder, ir_shaped_like(module, ir_float_type(module, 32), words), bits);
    return IR_BUILD(builder, SpvOpFConvert, conversion->type, number);
}

ir_value *ir_expand(ir_builder *builder, ir_value *instruction) {
    ir_value **operands = instruction->operands;
    switch (instruction->op) {
    case SpvOpSMod:
    case SpvOpFMod: return expand_modulo(builder, instruction);
    case SpvOpBitCount: return expand_bit_count(builder, instruction);
    case SpvOpBitReverse: return expand_bit_reverse(builder, operands[0]);
    case SpvOpBitFieldInsert:
    case SpvOpBitFieldSExtract:
    case SpvOpBitFieldUExtract: return expand_bit_field(builder, instruction);
    case SpvOpIAddCarry:
    case SpvOpISubBorrow:
    case SpvOpUMulExtended:
    case SpvOpSMulExtended: return expand_pair(builder, instruction);
    case SpvOpSDot:
    case SpvOpUDot:
    case SpvOpSUDot:
    case SpvOpSDotAccSat:
    case SpvOpUDotAccSat:
    case SpvOpSUDotAccSat: return expand_integer_dot(builder, instruction);
    case SpvOpDot: return expand_long_dot(builder, instruction);
    case SpvOpAny:
    case SpvOpAll: return expand_any_or_all(builder, instruction);
    case SpvOpBitcast: return expand_bitcast(builder, instruction);
    case IR_NEWER(ConvertFToBF16INTEL): return expand_to_bfloat16(builder, instruction);
    case IR_NEWER(ConvertBF16ToFINTEL): return expand_from_bfloat16(builder, instruction);
    case IR_NEWER(RoundFToTF32INTEL): return expand_to_tf32(builder, instruction);
    case SpvOpPtrDiff: return expand_pointer_difference(builder, instruction);
    case SpvOpSizeOf: return ir_constant(builder->module, instruction->type, operands[0]->type->element->size);
    case SpvOpAtomicLoad:
    case SpvOpAtomicStore:
    case SpvOpAtomicExchange:
    case SpvOpAtomicCompareExchange:
    case SpvOpAtomicFlagTestAndSet:
    case SpvOpAtomicFlagClear: return expand_atomic(builder, instruction);

    case SpvOpAtomicCompareExchangeWeak:
        instruction->op = SpvOpAtomicCompareExchange;
        return expand_atomic(builder, instruction);
    case SpvOpLessOrGreater: instruction->op = SpvOpFOrdNotEqual; return NULL;
    case SpvOpVectorTimesScalar:
        instruction->op = SpvOpFMul;
        operands[1] = ir_build_splat(builder, instruction->type, operands[1]);
        return NULL;
    case SpvOpShiftLeftLogical:
    case SpvOpShiftRightLogical:
    case SpvOpShiftRightArithmetic:
        operands[1] = ir_build_resize(builder, instruction->type, operands[1], false);
        return NULL;
    default: return NULL;
    }
}
