/* Writes the rarer group instructions in terms of common ones, so that no later pass, writer or driver has to know
 * them. */
#include "spirv/passes/groups/groups.h"

static const struct {
    ir_op rare, common;
} equivalents[] = {
    {SpvOpGroupIMulKHR, SpvOpGroupNonUniformIMul},
    {SpvOpGroupFMulKHR, SpvOpGroupNonUniformFMul},
    {SpvOpGroupBitwiseAndKHR, SpvOpGroupNonUniformBitwiseAnd},
    {SpvOpGroupBitwiseOrKHR, SpvOpGroupNonUniformBitwiseOr},
    {SpvOpGroupBitwiseXorKHR, SpvOpGroupNonUniformBitwiseXor},
    {SpvOpGroupLogicalAndKHR, SpvOpGroupNonUniformBitwiseAnd},
    {SpvOpGroupLogicalOrKHR, SpvOpGroupNonUniformBitwiseOr},
    {SpvOpGroupLogicalXorKHR, SpvOpGroupNonUniformBitwiseXor},
    {SpvOpGroupNonUniformLogicalAnd, SpvOpGroupNonUniformBitwiseAnd},
    {SpvOpGroupNonUniformLogicalOr, SpvOpGroupNonUniformBitwiseOr},
    {SpvOpGroupNonUniformLogicalXor, SpvOpGroupNonUniformBitwiseXor},
};

ir_value *ir_build_on_integers(ir_builder *builder, const ir_value *collective, ir_op op) {
    const ir_type *words = ir_shaped_like(builder->module, ir_int_type(builder->module, 32), collective->type);
    ir_value *zero = ir_constant(builder->module, words, 0);
    ir_value *number = ir_build_select(builder, collective->operands[1], ir_constant(builder->module, words, 1), zero);
    ir_value *result = ir_build_copy(builder, collective);
    result->op = op;
    result->type = words;
    result->operands[1] = number;
    return ir_build_compare(builder, SpvOpINotEqual, result, zero);
}

static ir_value *find_source(ir_builder *builder, const ir_value *move) {
    ir_value *lane = ir_build_built_in(builder, SpvBuiltInSubgroupLocalInvocationId, NULL);
    ir_value *given = ir_build_resize(builder, lane->type, move->operands[2], false);
    switch (move->op) {
    case SpvOpGroupNonUniformShuffleUp: return ir_build_binary(builder, SpvOpISub, lane, given);
    case SpvOpGroupNonUniformShuffleDown: return ir_build_binary(builder, SpvOpIAdd, lane, given);
    case SpvOpGroupNonUniformQuadSwap:
        return ir_build_binary(builder, SpvOpBitwiseXor, lane, ir_build_with_constant(builder, SpvOpIAdd, given, 1));
    case SpvOpGroupNonUniformQuadBroadcast:
        return ir_build_binary(builder, SpvOpIAdd, ir_build_with_constant(builder, SpvOpBitwiseAnd, lane, ~3U), given);
    default: break;
    }
    ir_value *cluster = move->operand_count > 3 ? ir_build_resize(builder, lane->type, move->operands[3], false)
                                                : ir_build_built_in(builder, SpvBuiltInSubgroupMaxSize, NULL);
    ir_value *changed =
        ir_build_binary(builder, SpvOpBitwiseXor, lane, ir_build_binary(builder, SpvOpIAdd, lane, given));
    changed =
        ir_build_binary(builder, SpvOpBitwiseAnd, changed, ir_build_with_constant(builder, SpvOpISub, cluster, 1));
    return ir_build_binary(builder, SpvOpBitwiseXor, lane, changed);
}

ir_value *ir_expand_group_instruction(ir_builder *builder, ir_value *instruction) {
    ir_value **operands = instruction->operands;
    switch (instruction->op) {
    case SpvOpGroupNonUniformShuffleUp:
    case SpvOpGroupNonUniformShuffleDown:
    case SpvOpGroupNonUniformQuadSwap:
    case SpvOpGroupNonUniformQuadBroadcast:
    case SpvOpGroupNonUniformRotateKHR:
        return IR_BUILD(builder, SpvOpGroupNonUniformShuffle, instruction->type, operands[0], operands[1],
                        find_source(builder, instruction));
    case SpvOpGroupNonUniformBroadcast: /* from a variable lane, it came only with SPIR-V 1.5 */
        if (!ir_is_constant(operands[2])) instruction->op = SpvOpGroupNonUniformShuffle;
        return NULL;
    default: break;
    }
    for (size_t i = 0; instruction->op >= SpvOpGroupNonUniformLogicalAnd && i < IR_LENGTH(equivalents); i++) {
        if (equivalents[i].rare != instruction->op) continue;
        if (ir_describe_op(instruction->op)->uses == IR_USES_GROUPS) instruction->flags |= IR_WHOLE_GROUP;
        if (instruction->type->holds_bool) return ir_build_on_integers(builder, instruction, equivalents[i].common);
        instruction->op = equivalents[i].common;
    }
    return NULL;
}
