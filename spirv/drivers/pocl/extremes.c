/* PoCL's library converts some arguments to integers without a test of their range. That is harmless at run time. But
 * if LLVM sees on some path that the argument is NaN or huge, it takes that path for one that never runs. So those
 * values alone are hidden from it, and ordinary constants still fold. */
#include "spirv/drivers/pocl/pocl.h"
#include "spirv/ir/fold.h"

#include <math.h>

static bool converts_with_rounding(const ir_value *instruction) {
    bool converts = instruction->op == SpvOpConvertFToS || instruction->op == SpvOpConvertFToU;
    return converts && (instruction->flags & IR_ROUNDED) && instruction->literal != SpvFPRoundingModeRTZ;
}

static bool minds_huge_numbers(const ir_value *instruction) {
    return instruction->op == IR_STD(Rint) || instruction->op == IR_STD(Native_tan) ||
           converts_with_rounding(instruction);
}

static bool minds_nan(const ir_value *instruction) {
    static const ir_op functions[] = {
        IR_STD(Ceil),        IR_STD(Floor),        IR_STD(Round),       IR_STD(Trunc),      IR_STD(Modf),
        IR_STD(Sinh),        IR_STD(Tanh),         IR_STD(Expm1),       IR_STD(Pow),        IR_STD(Pown),
        IR_STD(Rootn),       IR_STD(Exp),          IR_STD(Exp2),        IR_STD(Exp10),      IR_STD(Powr),
        IR_STD(Half_exp),    IR_STD(Half_exp2),    IR_STD(Half_exp10),  IR_STD(Half_powr),  IR_STD(Native_exp),
        IR_STD(Native_exp2), IR_STD(Native_exp10), IR_STD(Native_powr), IR_STD(Native_sin), IR_STD(Native_cos),
    };
    for (size_t i = 0; i < IR_LENGTH(functions); i++)
        if (instruction->op == functions[i]) return true;
    return false;
}

/* PoCL finds out about the other zeros of this folder in the end, but it never knows a group's id. */
static ir_value *hide(ir_builder *builder, ir_value *number) {
    ir_value *group = ir_build_built_in(builder, SpvBuiltInWorkgroupId, ir_constant_u32(builder->module, 0));
    return ir_build_on_bits(builder, SpvOpBitwiseXor, number, ir_build_with_constant(builder, IR_STD(SMin), group, 0));
}

static ir_value *hide_unless_small(ir_builder *builder, ir_value *number) {
    ir_value *size = IR_BUILD(builder, IR_STD(Fabs), number->type, number);
    ir_value *limit = ir_float_constant(builder->module, number->type, 0x1p20);
    ir_value *is_small = ir_build_compare(builder, SpvOpFOrdLessThan, size, limit);
    return ir_build_select(builder, is_small, number, hide(builder, number));
}

/* This is the cheaper of the two, since one hidden NaN serves every call. */
static ir_value *hide_if_nan(ir_builder *builder, ir_value *number) {
    ir_value *is_number = ir_build_compare(builder, SpvOpFOrdEqual, number, number);
    ir_value *hidden_nan = hide(builder, ir_float_constant(builder->module, number->type, NAN));
    return ir_build_select(builder, is_number, number, hidden_nan);
}

ir_value *pocl_hide_extremes(ir_builder *builder, ir_value *instruction, void *context) {
    (void)context;
    bool minds_huge = minds_huge_numbers(instruction);
    if (!minds_huge && !minds_nan(instruction)) return NULL;
    for (uint32_t i = 0; i < instruction->operand_count; i++) {
        ir_value **operand = &instruction->operands[i];
        if (ir_is((*operand)->type, IR_FLOAT))
            *operand = (minds_huge ? hide_unless_small : hide_if_nan)(builder, *operand);
    }
    return NULL;
}
