#include "tests/unit/fusion/arithmetic.h"

#include <criterion/criterion.h>
#include <math.h>

typedef union {
    uint32_t bits;
    float value;
} single;

static float as_float(uint64_t bits) {
    return (single){.bits = (uint32_t)bits}.value;
}

static uint64_t bits_of(float value) {
    return (single){.value = value}.bits;
}

int64_t as_signed(uint64_t value, uint32_t bits) {
    return (int64_t)(value << (64 - bits)) >> (64 - bits);
}

static bool is_defined(ir_op op, uint32_t bits, uint64_t a, uint64_t b) {
    int64_t signed_a = as_signed(a, bits), signed_b = as_signed(b, bits);
    switch (op) {
    case SpvOpUDiv:
    case SpvOpUMod: return b != 0;
    case SpvOpSDiv:
    case SpvOpSRem: return b != 0 && !(signed_b == -1 && a == UINT64_C(1) << (bits - 1));
    case SpvOpShiftLeftLogical:
    case SpvOpShiftRightLogical:
    case SpvOpShiftRightArithmetic: return b < bits;
    case IR_STD(UMul24):
    case IR_STD(UMad24): return (a | b) >> 24 == 0;
    case IR_STD(SMul24):
    case IR_STD(SMad24): return signed_a == as_signed(a, 24) && signed_b == as_signed(b, 24);
    default: return true;
    }
}

static uint64_t result_of(ir_op op, uint32_t bits, uint64_t a, uint64_t b, uint64_t c) {
    int64_t signed_a = as_signed(a, bits), signed_b = as_signed(b, bits);
    switch (op) {
    case SpvOpCopyObject:
    case SpvOpUConvert: return a;
    case SpvOpSConvert: return (uint64_t)signed_a;
    case SpvOpSelect: return a ? b : c;
    case SpvOpSNegate: return 0 - a;
    case SpvOpNot: return ~a;
    case SpvOpLogicalNot: return !a;
    case SpvOpIAdd: return a + b;
    case SpvOpISub: return a - b;
    case SpvOpIMul:
    case IR_STD(UMul24):
    case IR_STD(SMul24): return a * b;
    case IR_STD(UMad24):
    case IR_STD(SMad24): return a * b + c;
    case SpvOpUDiv: return a / b;
    case SpvOpUMod: return a % b;
    case SpvOpSDiv: return (uint64_t)(signed_a / signed_b);
    case SpvOpSRem: return (uint64_t)(signed_a % signed_b);
    case SpvOpShiftLeftLogical: return a << b;
    case SpvOpShiftRightLogical: return a >> b;
    case SpvOpShiftRightArithmetic: return (uint64_t)(signed_a >> b);
    case SpvOpBitwiseAnd:
    case SpvOpLogicalAnd: return a & b;
    case SpvOpBitwiseOr:
    case SpvOpLogicalOr: return a | b;
    case SpvOpBitwiseXor: return a ^ b;
    case IR_STD(UMin): return a < b ? a : b;
    case IR_STD(UMax): return a > b ? a : b;
    case IR_STD(SMin): return signed_a < signed_b ? a : b;
    case IR_STD(SMax): return signed_a > signed_b ? a : b;
    case SpvOpIEqual:
    case SpvOpLogicalEqual: return a == b;
    case SpvOpINotEqual:
    case SpvOpLogicalNotEqual: return a != b;
    case SpvOpULessThan: return a < b;
    case SpvOpULessThanEqual: return a <= b;
    case SpvOpUGreaterThan: return a > b;
    case SpvOpUGreaterThanEqual: return a >= b;
    case SpvOpSLessThan: return signed_a < signed_b;
    case SpvOpSLessThanEqual: return signed_a <= signed_b;
    case SpvOpSGreaterThan: return signed_a > signed_b;
    case SpvOpSGreaterThanEqual: return signed_a >= signed_b;
    case SpvOpConvertUToF: return bits_of((float)a);
    case SpvOpConvertSToF: return bits_of((float)signed_a);
    case SpvOpFAdd: return bits_of(as_float(a) + as_float(b));
    case SpvOpFSub: return bits_of(as_float(a) - as_float(b));
    case SpvOpFMul: return bits_of(as_float(a) * as_float(b));
    case IR_STD(Exp): return bits_of(expf(as_float(a)));
    case IR_STD(Floor): return bits_of(floorf(as_float(a)));
    default: cr_assert_fail("the tests cannot calculate instruction 0x%x", op); return 0;
    }
}

bool calculate(ir_op op, uint32_t bits, const uint64_t operands[3], uint64_t *result) {
    if (!is_defined(op, bits, operands[0], operands[1])) return false;
    *result = result_of(op, bits, operands[0], operands[1], operands[2]);
    return true;
}
