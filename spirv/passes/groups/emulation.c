/* Emulates warps in local memory. Where a whole work-group reaches every operation together, barriers are enough, and
 * that is done here. Other kernels take turns. */
#include "spirv/passes/groups/emulation.h"

/* A CPU's compiler copies the rest of a kernel for each barrier that may be skipped, while turns have only two. */
enum { MOST_STOPS = 64, MOST_SKIPPABLE_BLOCKS = 6 };

ir_value *ir_lanes_load(const ir_lanes *lanes, ir_value *array, ir_value *lane) {
    ir_value *index = ir_build_binary(lanes->builder, SpvOpIAdd, lanes->start, lane);
    return ir_build_load(lanes->builder, ir_build_element(lanes->builder, array, index));
}

ir_value *ir_lanes_where(const ir_lanes *lanes, ir_value *array, ir_op comparison, ir_value *value) {
    ir_builder *builder = lanes->builder;
    ir_value *none = ir_lanes_mask(lanes, 0, NULL), *found = ir_add_variable(builder->block->function, none->type);
    ir_build_store(builder, found, none);
    ir_for lane = ir_begin_for(builder, ir_constant_u32(builder->module, 0), lanes->size);
    ir_value *holds = ir_build_compare(builder, comparison, ir_lanes_load(lanes, array, lane.value), value);
    ir_value *bit = ir_build_select(builder, holds, ir_lanes_mask(lanes, 1, lane.value), none);
    ir_build_store(builder, found, ir_build_binary(builder, SpvOpBitwiseOr, ir_build_load(builder, found), bit));
    ir_end_for(builder, lane, NULL);
    return ir_build_load(builder, found);
}

/* ---- With barriers ---- */

typedef struct {
    ir_value *words, *votes; /* for each work-item, and for each warp */
} exchange;

static ir_value *shuffle(const exchange *self, const ir_lanes *lanes, ir_value *source) {
    ir_value *word = ir_lanes_load(lanes, self->words, source), *is_there = ir_lanes_has(lanes, lanes->present, source);
    ir_build_full_barrier(lanes->builder);
    return ir_build_select(lanes->builder, is_there, word, ir_null(lanes->builder->module, word->type));
}

static ir_value *ballot(const exchange *self, const ir_lanes *lanes, ir_value *mask) {
    ir_builder *builder = lanes->builder;
    ir_value *zero = ir_constant_u32(builder->module, 0), *votes = ir_build_element(builder, self->votes, lanes->id);
    ir_block *rest = ir_open_gap(builder);
    ir_block *after = ir_begin_if(builder, ir_build_compare(builder, SpvOpIEqual, lanes->lane, zero));
    ir_build_store(builder, votes, ir_lanes_where(lanes, self->words, SpvOpINotEqual, zero));
    ir_continue_in(builder, after);
    ir_close_gap(builder, rest);
    ir_build_full_barrier(builder);
    return ir_build_binary(builder, SpvOpBitwiseAnd, ir_build_load(builder, votes), mask);
}

static void lower_with_barriers(const exchange *self, ir_value *stop) {
    ir_builder builder = ir_before(stop);
    ir_lanes lanes = ir_find_lanes(&builder, NULL, builder.block->function->sub_group_width);
    if (stop->operand_count > 1)
        ir_build_store(&builder, ir_build_element(&builder, self->words, lanes.index), stop->operands[1]);
    ir_build_full_barrier(&builder);
    lanes = ir_find_lanes(&builder, NULL, lanes.width); /* afresh, which is cheaper than keeping them over a barrier */
    switch (stop->op) {
    case IR_OP_WARP_SHUFFLE: ir_replace(stop, shuffle(self, &lanes, stop->operands[2])); break;
    case IR_OP_WARP_BALLOT: ir_replace(stop, ballot(self, &lanes, stop->operands[0])); break;
    case IR_OP_WARP_ACTIVE: ir_replace(stop, lanes.present); break;
    default: ir_remove(stop); break;
    }
}

static void use_barriers(ir_function *kernel, ir_values stops, uint32_t capacity) {
    ir_module *module = kernel->module;
    exchange self = {
        ir_add_local_array(module, ir_int_type(module, 32), capacity),
        ir_add_local_array(module, ir_mask_type(module, kernel->sub_group_width), capacity / kernel->sub_group_width)};
    for (uint32_t i = stops.count; i-- > 0;) lower_with_barriers(&self, stops.items[i]);
    ir_update_function(kernel);
    ir_order_blocks(kernel);
    ir_promote_variables(kernel);
}

/* ---- The choice ---- */

static bool are_few(const ir_function *kernel, ir_values stops) {
    if (stops.count > MOST_STOPS) return false;
    const ir_block *end = kernel->blocks.items[kernel->blocks.count - 1];
    while (end->last->op != SpvOpReturn && end->index) end = kernel->blocks.items[end->index - 1];
    uint32_t skippable = 0;
    for (uint32_t i = 0; i < stops.count; i++) {
        const ir_block *block = stops.items[i]->block;
        skippable += (!i || block != stops.items[i - 1]->block) && !ir_dominates(block, end);
    }
    return skippable <= MOST_SKIPPABLE_BLOCKS;
}

void ir_emulate_warps(ir_function *kernel, uint32_t capacity) {
    ir_add_lockstep(kernel);
    const bool *diverges = ir_find_divergence(kernel, SpvScopeWorkgroup, false);
    bool may_part = ir_has_waiting_loop(kernel, false);
    IR_FOR_INSTRUCTIONS (stop, kernel) may_part |= ir_is_stop(stop) && diverges[stop->block->index];
    ir_values stops = ir_list_instructions(kernel, IR_USES_WARPS);
    if (may_part || !are_few(kernel, stops))
        ir_take_turns(kernel, capacity);
    else if (stops.count)
        use_barriers(kernel, stops, capacity);
}
