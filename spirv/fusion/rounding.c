/* Finds how much freedom the driver's compiler has with a kernel's floats, which must round as they do alone.
 *
 * Contraction and math options are set for a whole kernel, so those that are joined must agree on them. With unsafe
 * math the compiler also reorders sums and products, in a way that depends on the code around them. */
#include "spirv/fusion/summary.h"

bool fusion_is_approximation(const ir_value *instruction) {
    static const ir_op one_step[] = {
        IR_STD(Fabs),   IR_STD(Ceil), IR_STD(Floor), IR_STD(Rint),     IR_STD(Trunc),       IR_STD(Fmax),
        IR_STD(Fmin),   IR_STD(Fma),  IR_STD(Mad),   IR_STD(Sign),     IR_STD(FMax_common), IR_STD(FMin_common),
        IR_STD(FClamp), IR_STD(Step), IR_STD(Nan),   IR_STD(Copysign),
    };
    ir_op op = instruction->op;
    if (op == SpvOpFDiv || op == SpvOpFRem || op == SpvOpDot) return true;
    if (op < IR_OP_FIRST_STD || !ir_is(instruction->type, IR_FLOAT)) return false;
    for (size_t i = 0; i < IR_LENGTH(one_step); i++) {
        if (op == one_step[i]) return false;
    }
    return !ir_op_has(op, IR_OP_MOVES | IR_OP_READS);
}

static bool is_sum(const ir_value *instruction) {
    return instruction->op == SpvOpFAdd || instruction->op == SpvOpFSub;
}

static bool may_add_to_operands(const ir_value *instruction) {
    ir_op op = instruction->op;
    bool only_scales = op == SpvOpFDiv || op == IR_STD(Sqrt) || op == IR_STD(Rsqrt);
    return is_sum(instruction) || (fusion_is_approximation(instruction) && !only_scales);
}

static bool takes_possible_product(const ir_value *instruction) {
    for (uint32_t i = 0; i < instruction->operand_count; i++) {
        const ir_value *operand = instruction->operands[i];
        ir_op op = operand->op;
        if (!operand->block || !ir_is(operand->type, IR_FLOAT)) continue;
        if (op == SpvOpLoad && ir_points_to(operand->operands[0]->type, SpvStorageClassCrossWorkgroup)) continue;
        bool passes_on = ir_op_has(op, IR_OP_MOVES) || op == SpvOpFNegate || op == SpvOpFConvert;
        if (op == SpvOpFMul || passes_on || fusion_is_approximation(operand)) return true;
    }
    return false;
}

void fusion_check_rounding(const ir_function *flat, spirv_summary *summary) {
    bool has_strict = false, has_loose = false, has_product = false, has_pair = false;
    IR_FOR_INSTRUCTIONS (instruction, flat) {
        bool is_strict = instruction->flags & IR_NO_CONTRACTION;
        has_strict |= is_strict;
        has_loose |= !is_strict && (instruction->op == SpvOpFMul || is_sum(instruction));
        has_product |= instruction->op == SpvOpFMul || fusion_is_approximation(instruction);
        has_pair |= may_add_to_operands(instruction) && takes_possible_product(instruction);
        summary->is_inexact |= fusion_is_approximation(instruction) || (instruction->flags & IR_MAY_TRANSFORM);
    }
    bool may_contract = has_loose && has_product && has_pair;
    if (has_strict && may_contract)
        summary->refusal = summary->merge_refusal = "allows contraction in some places only";
    if (flat->math & SPIRV_MATH_UNSAFE)
        summary->refusal = summary->merge_refusal = "allows unsafe math, so it may round differently in another kernel";
    summary->contraction = has_strict     ? CONTRACTION_FORBIDDEN
                           : may_contract ? CONTRACTION_ALLOWED
                                          : CONTRACTION_IRRELEVANT;
    summary->is_inexact |= may_contract || (flat->math & SPIRV_MATH_MAD);
}

const char *fusion_agree_on_rounding(rounding_modes *agreed, const spirv_summary *next, bool minds_contraction) {
    if (minds_contraction && next->contraction != CONTRACTION_IRRELEVANT) {
        if (agreed->contraction != CONTRACTION_IRRELEVANT && agreed->contraction != next->contraction)
            return "one kernel lets the driver contract products with sums, and another forbids it";
        agreed->contraction = next->contraction;
    }
    if (!next->signature->computes_with_floats) return NULL;
    if (agreed->has_math && agreed->math != next->signature->math) return "the kernels have different math options";
    agreed->has_math = true;
    agreed->math = next->signature->math;
    return NULL;
}
