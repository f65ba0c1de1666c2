/* PoCL's library converts some arguments to integers without a test of their range. That is harmless at run time. But
 * if LLVM sees on some path that the argument is NaN or huge, it takes that path for one that never runs. */
#include "spirv/drivers/pocl/pocl.h"
#include "spirv/ir/fold.h"

enum { LEAST_EXTREME = 1 << 20 };

static bool converts_unchecked(const ir_value *instruction) {
    static const ir_op functions[] = {
        IR_STD(Ceil),       IR_STD(Floor),       IR_STD(Rint),         IR_STD(Round),       IR_STD(Trunc),
        IR_STD(Modf),       IR_STD(Sinh),        IR_STD(Tanh),         IR_STD(Expm1),       IR_STD(Pow),
        IR_STD(Pown),       IR_STD(Rootn),       IR_STD(Exp),          IR_STD(Exp2),        IR_STD(Exp10),
        IR_STD(Powr),       IR_STD(Half_exp),    IR_STD(Half_exp2),    IR_STD(Half_exp10),  IR_STD(Half_powr),
        IR_STD(Native_exp), IR_STD(Native_exp2), IR_STD(Native_exp10), IR_STD(Native_powr), IR_STD(Native_sin),
        IR_STD(Native_cos), IR_STD(Native_tan),
    };
    if (instruction->op == SpvOpConvertFToS || instruction->op == SpvOpConvertFToU)
        return (instruction->flags & IR_ROUNDED) && instruction->literal != SpvFPRoundingModeRTZ;
    for (size_t i = 0; i < IR_LENGTH(functions); i++)
        if (instruction->op == functions[i]) return true;
    return false;
}

/* Ordinary constants must still fold. PoCL finds out about every other zero of this folder, but never a group's id. */
static ir_value *hide_if_extreme(ir_builder *builder, ir_value *number) {
    const ir_type *type = number->type;
    ir_value *group = ir_build_built_in(builder, SpvBuiltInWorkgroupId, ir_constant_u32(builder->module, 0));
    ir_value *zero = ir_build_with_constant(builder, IR_STD(SMin), group, 0);
    ir_value *limit = ir_constant(builder->module, type, ir_float_bits(LEAST_EXTREME, ir_scalar_of(type)->bits));
    ir_value *size = IR_BUILD(builder, IR_STD(Fabs), type, number);
    ir_value *is_ordinary = ir_build_compare(builder, SpvOpFOrdLessThan, size, limit);
    return ir_build_select(builder, is_ordinary, number, ir_build_on_bits(builder, SpvOpBitwiseXor, number, zero));
}

ir_value *pocl_hide_extremes(ir_builder *builder, ir_value *instruction, void *context) {
    (void)context;
    if (!converts_unchecked(instruction)) return NULL;
    for (uint32_t i = 0; i < instruction->operand_count; i++)
        if (ir_is(instruction->operands[i]->type, IR_FLOAT))
            instruction->operands[i] = hide_if_extreme(builder, instruction->operands[i]);
    return NULL;
}
