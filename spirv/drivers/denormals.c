/* To OpenCL, -cl-denorms-are-zero is only a permission. Ambi also passes on by it what CUDA's -ftz and SPIR-V's
 * DenormFlushToZero demand. So here the operands and the results of arithmetic are flushed as integers, which no math
 * option lets a compiler undo. */
#include "spirv/drivers/denormals.h"
#include "spirv/analysis/analysis.h"
#include "spirv/passes/lower/lower.h"

enum { EXPONENT = 0x7f800000 };

ir_value *ir_build_flushed(ir_builder *builder, ir_value *floats) {
    ir_module *module = builder->module;
    const ir_type *words = ir_shaped_like(module, ir_int_type(module, 32), floats->type);
    ir_value *bits = ir_build_bitcast(builder, words, floats);
    ir_value *exponent = ir_build_with_constant(builder, SpvOpBitwiseAnd, bits, EXPONENT);
    ir_value *sign = ir_build_with_constant(builder, SpvOpBitwiseAnd, bits, UINT32_C(1) << 31);
    ir_value *is_tiny = ir_build_compare(builder, SpvOpIEqual, exponent, ir_null(module, words));
    return ir_build_bitcast(builder, floats->type, ir_build_select(builder, is_tiny, sign, bits));
}

static bool is_single(const ir_type *type) {
    return ir_is(type, IR_FLOAT) && ir_scalar_of(type)->bits == 32;
}

/* nextafter() is left alone, or it could never get away from 0. */
static bool is_arithmetic(const ir_value *instruction) {
    return ir_float_type_of(instruction) && !ir_op_has(instruction->op, IR_OP_ATOMIC | IR_OP_READS) &&
           instruction->op != IR_STD(Nextafter);
}

static bool may_be_denormal(const ir_value *value, uint32_t flushed) {
    if (!is_single(value->type) || value->mark == flushed) return false;
    if (value->op == SpvOpConstant) return !(value->literal & EXPONENT);
    return value->op != SpvOpConvertSToF && value->op != SpvOpConvertUToF;
}

/* `context` points to the mark of the results that have been flushed. */
static ir_value *flush_around(ir_builder *builder, ir_value *instruction, void *context) {
    uint32_t flushed = *(const uint32_t *)context;
    if (!is_arithmetic(instruction)) return NULL;
    for (uint32_t i = 0; i < instruction->operand_count; i++) {
        ir_value **operand = &instruction->operands[i];
        if (may_be_denormal(*operand, flushed)) *operand = ir_build_flushed(builder, *operand);
    }
    if (!may_be_denormal(instruction, flushed)) return NULL;
    ir_value *result = ir_build_flushed(builder, ir_build_copy(builder, instruction));
    result->mark = flushed;
    return result;
}

void ir_flush_denormals(ir_module *module) {
    if (!(module->math & SPIRV_MATH_FLUSH_DENORMALS)) return;
    ir_emulate_float_atomics(module); /* the driver's own would store their sums as they are */
    uint32_t flushed = ir_new_mark(module);
    ir_rewrite(module, flush_around, &flushed);
}
