/* Finds what rules a kernel out of fusion, and how much freedom the driver's compiler has with its floats. */
#include "spirv/fusion/summary.h"

static const struct {
    uint32_t use;
    const char *refusal;
} refused_uses[] = {
    {IR_USES_PRINTF, "calls printf"},
    {IR_USES_KERNEL_FAULTS, "can fail an assertion or trap"},
    {IR_USES_IMAGES, "uses images"},
    {IR_USES_SUB_GROUPS, "uses sub-groups"},
};

static const char *refuse_operand(const ir_value *operand) {
    if (ir_points_to(operand->type, SpvStorageClassWorkgroup)) return "uses local memory";
    if (operand->type->holds_handle) return "uses images, samplers or events";
    bool is_variable = (operand->flags & IR_GLOBAL) && operand->type->storage != SpvStorageClassUniformConstant;
    return is_variable ? "uses program-scope variables" : NULL;
}

static const char *refuse_instruction(const ir_value *instruction) {
    ir_op op = instruction->op;
    if (ir_op_has(op, IR_OP_ATOMIC)) return "uses atomics";
    if (op == SpvOpControlBarrier || op == SpvOpMemoryBarrier) return "has a barrier or a fence";
    if (ir_describe_op(op)->uses & IR_USES_GROUPS) return "calls functions of a whole group";
    if (instruction->flags & IR_VOLATILE) return "has a volatile access";
    for (uint32_t i = 0; i < instruction->operand_count; i++) {
        if (refuse_operand(instruction->operands[i])) return refuse_operand(instruction->operands[i]);
    }
    return NULL;
}

static const char *refuse_function(const ir_function *function) {
    for (size_t i = 0; i < IR_LENGTH(refused_uses); i++) {
        if (function->uses & refused_uses[i].use) return refused_uses[i].refusal;
    }
    IR_FOR_INSTRUCTIONS (instruction, function) {
        if (refuse_instruction(instruction)) return refuse_instruction(instruction);
    }
    for (uint32_t i = 0; i < function->parameters.count; i++) {
        if (refuse_operand(function->parameters.items[i])) return refuse_operand(function->parameters.items[i]);
    }
    return NULL;
}

/* ---- Floats ---- */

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

/* Contraction is switched for a whole kernel, so kernels to which it matters must agree on it. */
static void find_rounding_freedom(const ir_function *function, spirv_summary *summary) {
    bool has_strict = false, has_loose = false, has_product = false, has_pair = false;
    IR_FOR_INSTRUCTIONS (instruction, function) {
        bool is_strict = instruction->flags & IR_NO_CONTRACTION;
        has_strict |= is_strict;
        has_loose |= !is_strict && (instruction->op == SpvOpFMul || is_sum(instruction));
        has_product |= instruction->op == SpvOpFMul || fusion_is_approximation(instruction);
        has_pair |= may_add_to_operands(instruction) && takes_possible_product(instruction);
        summary->is_inexact |= fusion_is_approximation(instruction) || (instruction->flags & IR_MAY_TRANSFORM);
    }
    bool may_contract = has_loose && has_product && has_pair;
    if (has_strict && may_contract) summary->refusal = "allows contraction in some places only";
    summary->contraction = has_strict     ? CONTRACTION_FORBIDDEN
                           : may_contract ? CONTRACTION_ALLOWED
                                          : CONTRACTION_IRRELEVANT;
    summary->is_inexact |= may_contract || (function->math & (SPIRV_MATH_UNSAFE | SPIRV_MATH_MAD));
}

const char *fusion_agree_on_math(const spirv_kernel **agreed, const spirv_kernel *next) {
    if (!next->computes_with_floats) return NULL;
    if (*agreed && (*agreed)->math != next->math) return "the kernels have different math options";
    *agreed = next;
    return NULL;
}

void fusion_check_eligibility(ir_function *flat, spirv_summary *summary) {
    summary->refusal = refuse_function(flat);
    if (summary->refusal) return;
    find_rounding_freedom(flat, summary);
    summary->demands = demands_measure(flat);
}
