/* The operations on warps: the richer ones in terms of the plain ones, and those in terms of a driver's sub-groups. */
#include "spirv/ir/clone.h"
#include "spirv/passes/groups/lanes.h"

/* ---- For a warp that lacks an operation ---- */

/* A lane whose source would lie beyond its segment keeps its own value. */
static ir_value *find_source(const ir_lanes *lanes, const ir_value *shuffle) {
    ir_builder *builder = lanes->builder;
    ir_value *given = ir_build_with_constant(builder, SpvOpBitwiseAnd, shuffle->operands[2], IR_WARP_SIZE - 1);
    ir_value *inside = ir_build_with_constant(builder, SpvOpISub, shuffle->operands[3], 1);
    ir_value *first = ir_lanes_without(lanes, lanes->lane, inside);
    if (shuffle->literal == IR_SHUFFLE_FROM)
        return ir_build_binary(builder, SpvOpBitwiseOr, first,
                               ir_build_binary(builder, SpvOpBitwiseAnd, given, inside));

    static const ir_op steps[] = {
        [IR_SHUFFLE_UP] = SpvOpISub, [IR_SHUFFLE_DOWN] = SpvOpIAdd, [IR_SHUFFLE_XOR] = SpvOpBitwiseXor};
    ir_value *source = ir_build_binary(builder, steps[shuffle->literal], lanes->lane, given);
    ir_value *last = ir_build_binary(builder, SpvOpBitwiseOr, first, inside);
    ir_value *is_near = shuffle->literal == IR_SHUFFLE_UP
                            ? ir_build_compare(builder, SpvOpSGreaterThanEqual, source, first)
                            : ir_build_compare(builder, SpvOpSLessThanEqual, source, last);
    return ir_build_select(builder, is_near, source, lanes->lane);
}

/* One turn for each distinct value. */
static ir_value *match(const ir_lanes *lanes, ir_value *value) {
    ir_builder *builder = lanes->builder;
    ir_value *none = ir_lanes_mask(lanes, 0, NULL), *result = ir_add_variable(builder->block->function, none->type);
    ir_build_store(builder, result, none);
    ir_block *rest = ir_open_gap(builder);
    ir_for left = ir_begin_for(builder, ir_lanes_remaining(lanes), none);
    ir_value *offered = ir_lanes_shuffle(lanes, value, ir_lanes_lowest(lanes, left.value));
    ir_value *is_same = ir_build_compare(builder, SpvOpIEqual, offered, value), *same = ir_lanes_ballot(lanes, is_same);
    ir_build_store(builder, result, ir_build_select(builder, is_same, same, ir_build_load(builder, result)));
    ir_end_for(builder, left, ir_lanes_without(lanes, ir_lanes_without_lowest(lanes, left.value), same));
    ir_close_gap(builder, rest);
    return ir_build_load(builder, result);
}

ir_value *ir_lanes_expand(ir_lanes *lanes, ir_value *operation) {
    const ir_warp *warp = lanes->warp ? lanes->warp : &(ir_warp){0};
    if (operation->operand_count) lanes->active = operation->operands[0];
    switch (operation->op) {
    case IR_OP_WARP_SHUFFLE:
        if (warp->has_shuffle_modes) return NULL;
        return ir_lanes_shuffle(lanes, operation->operands[1], find_source(lanes, operation));
    case IR_OP_WARP_MATCH: return warp->has_match ? NULL : match(lanes, operation->operands[1]);
    case IR_OP_WARP_REDUCE:
        if (warp->has_reductions) return NULL;
        lanes->active = ir_lanes_remaining(lanes);
        return ir_lanes_combine(lanes, (ir_op)operation->literal, SpvGroupOperationReduce, IR_WARP_SIZE,
                                operation->operands[1]);
    default: return NULL;
    }
}

/* ---- A warp that is one of the driver's sub-groups ---- */

static ir_value *ballot_of_driver(ir_builder *builder, ir_value *vote) {
    ir_module *module = builder->module;
    ir_value *predicate = ir_build_compare(builder, SpvOpINotEqual, vote, ir_constant_u32(module, 0));
    ir_value *words = IR_BUILD(builder, SpvOpGroupNonUniformBallot, ir_vector_type(module, vote->type, 4),
                               ir_constant_u32(module, SpvScopeSubgroup), predicate);
    return ir_build_extract(builder, words, 0);
}

/* The lanes of a mask are here together, or the kernel would not have been given this warp. */
static ir_value *lower_to_sub_groups(ir_builder *builder, ir_value *operation, void *context) {
    (void)context;
    if (!(ir_describe_op(operation->op)->uses & IR_USES_WARPS)) return NULL;
    ir_value **operands = operation->operands, *scope = ir_constant_u32(builder->module, SpvScopeSubgroup);
    switch (operation->op) {
    case IR_OP_WARP_ACTIVE: return ballot_of_driver(builder, ir_constant_u32(builder->module, 1));
    case IR_OP_WARP_BALLOT:
        return ir_build_binary(builder, SpvOpBitwiseAnd, ballot_of_driver(builder, operands[1]), operands[0]);
    case IR_OP_WARP_SHUFFLE:
        return IR_BUILD(builder, SpvOpGroupNonUniformShuffle, operation->type, scope, operands[1], operands[2]);
    default:
        return IR_BUILD(builder, SpvOpControlBarrier, NULL, scope, scope,
                        ir_constant_u32(builder->module, IR_FULL_FENCE));
    }
}

const ir_warp *ir_find_warp(const ir_group_target *target) {
    static const ir_warp of_driver = {.lower = lower_to_sub_groups};
    if (target->warp.lower) return &target->warp;
    bool is_possible = ir_driver_has_sub_groups(target->options, IR_USES_BALLOT | IR_USES_SHUFFLE, IR_WARP_SIZE);
    return is_possible ? &of_driver : NULL;
}

void ir_provide_warps(ir_module *module, const ir_group_target *target) {
    uint32_t budget = 0;
    bool has_changed = ir_module_uses(module) & IR_USES_WARPS;
    for (uint32_t i = 0; i < module->kernels.count; i++) {
        const ir_kernel *kernel = module->kernels.items[i];
        if (kernel->refusal || !kernel->function->emulates_warps) continue;
        if (!budget) budget = ir_copying_budget(module);
        ir_flatten_kernel(kernel->function, IR_USES_BARRIERS, &budget); /* of the work-group functions */
        if (!kernel->function->refusal)
            ir_emulate_warps(kernel->function, ir_group_capacity(kernel, target->options->target));
        has_changed = true;
    }
    if (!has_changed) return;
    const ir_warp *warp = ir_find_warp(target);
    if (warp) ir_rewrite(module, warp->lower, NULL);
    ir_clean_up(module);
}
