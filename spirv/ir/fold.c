/* Evaluates instructions on constants. A result that SPIR-V leaves undefined is zero. */
#include "spirv/ir/fold.h"

#include <math.h>

enum { HALF_SIGN = 0x8000, HALF_INFINITY = 0x7c00, HALF_QUIET = 0x200, HALF_ONE_ULP = 1 << 10, MOST_PARTS = 1 << 16 };

double ir_float_value(uint64_t bits, uint32_t width) {
    if (width == 16) {
        int exponent = (int)(bits & HALF_INFINITY) / HALF_ONE_ULP, fraction = (int)(bits % HALF_ONE_ULP);
        double magnitude = exponent ? ldexp(fraction + HALF_ONE_ULP, exponent - 25) : ldexp(fraction, -24);
        if (exponent == 31) magnitude = fraction ? NAN : INFINITY;
        return bits & HALF_SIGN ? -magnitude : magnitude;
    }
    union {
        uint64_t bits;
        double value;
    } wide = {bits};
    union {
        uint32_t bits;
        float value;
    } narrow = {(uint32_t)bits};
    return width == 64 ? wide.value : narrow.value;
}

static uint64_t half_bits(double value) {
    uint64_t sign = signbit(value) ? HALF_SIGN : 0;
    if (isnan(value)) return sign | HALF_INFINITY | HALF_QUIET;
    if (fabs(value) >= 65520) return sign | HALF_INFINITY;
    int exponent = fabs(value) < 0x1p-14 ? -14 : ilogb(value);
    return sign | (uint64_t)((exponent + 14) * HALF_ONE_ULP + (int)nearbyint(ldexp(fabs(value), 10 - exponent)));
}

uint64_t ir_float_bits(double value, uint32_t width) {
    union {
        double value;
        uint64_t bits;
    } wide = {value};
    union {
        float value;
        uint32_t bits;
    } narrow = {(float)value};
    return width == 64 ? wide.bits : width == 32 ? narrow.bits : half_bits(value);
}

ir_value *ir_float_constant(ir_module *module, const ir_type *type, double value) {
    return ir_constant(module, type, ir_float_bits(value, ir_scalar_of(type)->bits));
}

static int64_t signed_remainder(int64_t a, int64_t b, bool takes_divisor_sign) {
    int64_t remainder = b == 0 || b == -1 ? 0 : a % b;
    return takes_divisor_sign && remainder && (remainder < 0) != (b < 0) ? remainder + b : remainder;
}

/* Converting through double would round twice. */
static uint64_t integer_as_float(const ir_value *integer, bool is_signed, uint32_t width) {
    int64_t number = ir_signed_value(integer);
    if (width == 32) return ir_float_bits(is_signed ? (float)number : (float)integer->literal, width);
    return ir_float_bits(is_signed ? (double)number : (double)integer->literal, width);
}

static bool fold_integers(ir_op op, const ir_value *left, const ir_value *right, uint32_t width, uint64_t *result) {
    uint64_t a = left->literal, b = right->literal;
    int64_t signed_a = ir_signed_value(left), signed_b = ir_signed_value(right);
    switch (op) {
    case SpvOpUConvert: *result = a; break;
    case SpvOpSConvert: *result = (uint64_t)signed_a; break;
    case SpvOpConvertUToF:
    case SpvOpConvertSToF: *result = integer_as_float(left, op == SpvOpConvertSToF, width); break;
    case SpvOpSNegate: *result = 0 - a; break;
    case SpvOpNot:
    case SpvOpLogicalNot: *result = ~a; break;
    case SpvOpIAdd: *result = a + b; break;
    case SpvOpISub: *result = a - b; break;
    case SpvOpIMul: *result = a * b; break;
    case SpvOpUDiv: *result = b ? a / b : 0; break;
    case SpvOpUMod: *result = b ? a % b : 0; break;
    case SpvOpSDiv: *result = signed_b == -1 ? 0 - a : signed_b ? (uint64_t)(signed_a / signed_b) : 0; break;
    case SpvOpSRem:
    case SpvOpSMod: *result = (uint64_t)signed_remainder(signed_a, signed_b, op == SpvOpSMod); break;
    case SpvOpShiftLeftLogical: *result = b < 64 ? a << b : 0; break;
    case SpvOpShiftRightLogical: *result = b < 64 ? a >> b : 0; break;
    case SpvOpShiftRightArithmetic: *result = b < 64 ? (uint64_t)(signed_a >> b) : 0; break;
    case SpvOpBitwiseOr:
    case SpvOpLogicalOr: *result = a | b; break;
    case SpvOpBitwiseAnd:
    case SpvOpLogicalAnd: *result = a & b; break;
    case SpvOpBitwiseXor: *result = a ^ b; break;
    case SpvOpIEqual:
    case SpvOpLogicalEqual: *result = a == b; break;
    case SpvOpINotEqual:
    case SpvOpLogicalNotEqual: *result = a != b; break;
    case SpvOpULessThan: *result = a < b; break;
    case SpvOpULessThanEqual: *result = a <= b; break;
    case SpvOpUGreaterThan: *result = a > b; break;
    case SpvOpUGreaterThanEqual: *result = a >= b; break;
    case SpvOpSLessThan: *result = signed_a < signed_b; break;
    case SpvOpSLessThanEqual: *result = signed_a <= signed_b; break;
    case SpvOpSGreaterThan: *result = signed_a > signed_b; break;
    case SpvOpSGreaterThanEqual: *result = signed_a >= signed_b; break;
    default: return false;
    }
    return true;
}

/* A double has more than twice the digits of a float, so rounding the double result again is still right. */
static bool fold_floats(ir_op op, const ir_value *left, const ir_value *right, uint32_t width, uint64_t *result) {
    double a = ir_float_value(left->literal, left->type->bits), b = ir_float_value(right->literal, right->type->bits);
    double value;
    switch (op) {
    case SpvOpConvertFToS: *result = a >= -0x1p63 && a < 0x1p63 ? (uint64_t)(int64_t)a : 0; return true;
    case SpvOpConvertFToU: *result = a > -1 && a < 0x1p64 ? (uint64_t)a : 0; return true;
    case SpvOpFNegate: *result = left->literal ^ UINT64_C(1) << (width - 1); return true;
    case SpvOpFConvert: value = a; break;
    case SpvOpFAdd: value = a + b; break;
    case SpvOpFSub: value = a - b; break;
    case SpvOpFMul: value = a * b; break;
    case SpvOpFDiv: value = a / b; break;
    case SpvOpFRem: value = fmod(a, b); break;
    case SpvOpFMod:
        value = fmod(a, b);
        value = copysign(value != 0 && (value < 0) != (b < 0) ? value + b : value, b);
        break;
    default: return false;
    }
    *result = ir_float_bits(value, width);
    return true;
}

static ir_value *component(ir_module *module, ir_value *value, uint32_t index) {
    if (value->type->kind == IR_VECTOR) return ir_constant_part(module, value, index);
    return value->op == SpvOpUndef ? ir_null(module, value->type) : value;
}

static ir_value *fold_componentwise(ir_module *module, const ir_value *instruction) {
    const ir_type *type = instruction->type, *scalar = ir_scalar_of(type);
    if (!scalar->bits || !instruction->operand_count) return NULL;
    for (uint32_t i = 0; i < instruction->operand_count; i++) {
        const ir_type *given = instruction->operands[i]->type;
        if (given->kind == IR_VECTOR && given->length != ir_components(type)) return NULL;
    }
    ir_value *parts[16];
    for (uint32_t i = 0; i < ir_components(type); i++) {
        ir_value *left = component(module, instruction->operands[0], i);
        ir_value *right = component(module, instruction->operands[instruction->operand_count - 1], i);
        if (left->op != SpvOpConstant || right->op != SpvOpConstant) return NULL;

        uint64_t bits;
        if (instruction->op == SpvOpSelect)
            bits = left->literal ? component(module, instruction->operands[1], i)->literal : right->literal;
        else if (!(left->type->kind == IR_FLOAT ? fold_floats : fold_integers)(instruction->op, left, right,
                                                                               scalar->bits, &bits))
            return NULL;
        parts[i] = ir_constant(module, scalar, bits);
        if (type == scalar) return parts[i];
    }
    return ir_composite_constant(module, type, ir_components(type), parts);
}

static ir_value *fold_bitcast(ir_module *module, const ir_type *type, ir_value *value) {
    uint32_t from = ir_scalar_of(value->type)->bits, to = ir_scalar_of(type)->bits;
    if (from * ir_components(value->type) != to * ir_components(type)) return NULL;
    ir_value *parts[16];
    for (uint32_t i = 0; i < ir_components(type); i++) {
        uint64_t bits = 0;
        for (uint32_t bit = 0; bit < to; bit++)
            bits |= (component(module, value, (i * to + bit) / from)->literal >> (i * to + bit) % from & 1) << bit;
        parts[i] = ir_constant(module, ir_scalar_of(type), bits);
        if (type->kind != IR_VECTOR) return parts[i];
    }
    return ir_composite_constant(module, type, ir_components(type), parts);
}

bool ir_constant_chain_offset(const ir_value *chain, int64_t *offset) {
    const ir_type *type = chain->operands[0]->type->element;
    uint64_t bytes = 0;
    for (uint32_t i = 1; i < chain->operand_count; i++) {
        if (chain->operands[i]->op != SpvOpConstant || chain->operands[i]->type->kind != IR_INT) return false;
        uint64_t index = (uint64_t)ir_signed_value(chain->operands[i]);
        if (i == 1 && ir_op_is_pointer_chain(chain->op)) {
            bytes += index * type->size;
            continue;
        }
        if (!ir_is_composite(type) || (type->kind == IR_STRUCT && index >= type->length)) return false;
        bytes += ir_part_offset(type, index);
        type = ir_part_type(type, index);
    }
    *offset = (int64_t)((uint64_t)*offset + bytes);
    return true;
}

/* `base` is a global, an address, a null pointer or an integer. */
static ir_value *fold_address(ir_module *module, const ir_type *type, ir_value *base, int64_t offset) {
    if (type->kind != IR_POINTER && type->kind != IR_INT) return NULL;
    if (base->type->kind != IR_POINTER && base->type->kind != IR_INT) return NULL;
    ir_value *global = base->flags & IR_GLOBAL ? base : base->operand_count ? base->operands[0] : NULL;
    uint64_t bytes = (global == base ? 0 : base->literal) + (uint64_t)offset;
    if (!global && type->kind == IR_INT) return ir_constant(module, type, bytes);
    if (!global && !bytes) return ir_null(module, type);
    if (global && type->kind == IR_POINTER && type->storage != global->type->storage &&
        type->storage != SpvStorageClassGeneric)
        return NULL;

    ir_value *address = ir_new_value(module, IR_OP_ADDRESS, type, global != NULL, &global);
    address->literal = bytes;
    address->flags = IR_HAS_ADDRESS;
    return address;
}

/* Clang gives each element of an array of structs the pointer types of what that element points to. */
static ir_value *retype_composite(ir_module *module, const ir_value *constant, const ir_type *type) {
    const ir_type *own = constant->type;
    if (own->kind != type->kind || own->length != type->length || own->size != type->size) return NULL;
    if (constant->op == SpvOpConstantNull || constant->op == SpvOpUndef) return ir_null(module, type);
    if (constant->op != SpvOpConstantComposite) return NULL;
    return ir_composite_constant(module, type, constant->operand_count, constant->operands);
}

ir_value *ir_retype_constant(ir_module *module, ir_value *constant, const ir_type *type) {
    if (constant->type == type && !(constant->flags & IR_GLOBAL)) return constant;
    if (type->kind == IR_STRUCT || type->kind == IR_ARRAY) return retype_composite(module, constant, type);
    if (constant->type->kind != IR_POINTER || type->kind != IR_POINTER) return NULL;
    return fold_address(module, type, constant, 0);
}

ir_value *ir_composite_constant(ir_module *module, const ir_type *type, uint32_t count, ir_value *const *parts) {
    if (type->bits && count == 1) return ir_retype_constant(module, parts[0], type); /* a vector of one */
    if (!ir_is_composite(type) || type->length != count) return NULL;
    ir_value *composite = ir_new_value(module, SpvOpConstantComposite, type, count, NULL);
    for (uint32_t i = 0; i < count; i++) {
        composite->operands[i] = ir_retype_constant(module, parts[i], ir_part_type(type, i));
        if (!composite->operands[i]) return NULL;
        composite->flags |= composite->operands[i]->flags & IR_HAS_ADDRESS;
    }
    return composite;
}

static ir_value *fold_extract(ir_module *module, const ir_value *extract) {
    ir_value *part = extract->operands[0];
    for (uint32_t i = 0; i < extract->index_count; i++) {
        if (!ir_is_composite(part->type) || extract->indices[i] >= part->type->length) return NULL;
        part = ir_constant_part(module, part, extract->indices[i]);
    }
    return ir_retype_constant(module, part, extract->type);
}

static ir_value *fold_insert(ir_module *module, const ir_value *insert, ir_value *whole, uint32_t level) {
    if (level == insert->index_count) return insert->operands[0];
    uint64_t index = insert->indices[level], length = whole->type->length;
    if (!ir_is_composite(whole->type) || index >= length || length > MOST_PARTS) return NULL;
    ir_value **parts = IR_NEW(&module->arena, ir_value *, length);
    for (uint64_t i = 0; i < length; i++) parts[i] = ir_constant_part(module, whole, i);
    parts[index] = fold_insert(module, insert, parts[index], level + 1);
    return parts[index] ? ir_composite_constant(module, whole->type, (uint32_t)length, parts) : NULL;
}

static ir_value *fold_shuffle(ir_module *module, const ir_value *shuffle) {
    ir_value *first = shuffle->operands[0], *second = shuffle->operands[1];
    if (first->type->kind != IR_VECTOR || second->type->kind != IR_VECTOR) return NULL;
    ir_value **parts = IR_NEW(&module->arena, ir_value *, shuffle->index_count);
    for (uint32_t i = 0; i < shuffle->index_count; i++) {
        uint64_t index = shuffle->indices[i] == UINT32_MAX ? 0 : shuffle->indices[i], split = first->type->length;
        if (index >= split + second->type->length) return NULL;
        parts[i] = ir_constant_part(module, index < split ? first : second, index < split ? index : index - split);
    }
    return ir_composite_constant(module, shuffle->type, shuffle->index_count, parts);
}

static ir_value *fold(ir_module *module, const ir_value *instruction) {
    ir_value *first = instruction->operands[0];
    int64_t offset = 0;
    if (ir_op_is_access_chain(instruction->op)) {
        bool is_known = first->type->kind == IR_POINTER && ir_constant_chain_offset(instruction, &offset);
        return is_known ? fold_address(module, instruction->type, first, offset) : NULL;
    }
    switch (instruction->op) {
    case SpvOpBitcast:
        if (ir_is_number(first->type) && ir_is_number(instruction->type) && !(first->flags & IR_HAS_ADDRESS))
            return fold_bitcast(module, instruction->type, first);
        return fold_address(module, instruction->type, first, 0);
    case SpvOpPtrCastToGeneric:
    case SpvOpGenericCastToPtr:
    case SpvOpConvertPtrToU:
    case SpvOpConvertUToPtr: return fold_address(module, instruction->type, first, 0);
    case SpvOpCompositeExtract: return fold_extract(module, instruction);
    case SpvOpCompositeInsert: return fold_insert(module, instruction, instruction->operands[1], 0);
    case SpvOpVectorShuffle: return fold_shuffle(module, instruction);
    case SpvOpSelect:
        if (first->op == SpvOpConstant) return instruction->operands[first->literal ? 1 : 2];
        return fold_componentwise(module, instruction);
    default: return fold_componentwise(module, instruction);
    }
}

ir_value *ir_fold(ir_module *module, const ir_value *instruction) {
    ir_value *result = instruction->operand_count ? fold(module, instruction) : NULL;
    return result ? ir_retype_constant(module, result, instruction->type) : NULL;
}
