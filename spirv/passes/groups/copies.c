/* Provides asynchronous copies as loops that the work-items share. A driver's own may hide a barrier, which the passes
 * that move barriers would not see. */
#include "spirv/passes/groups/lanes.h"

static void copy_in_a_loop(ir_builder *builder, const ir_value *copy) {
    uint32_t width = builder->block->function->sub_group_width;
    bool is_of_sub_group = copy->operands[0]->literal == SpvScopeSubgroup;
    ir_lanes lanes = ir_find_lanes(builder, NULL, is_of_sub_group ? width : 1);
    ir_value *to = copy->operands[1], *from = copy->operands[2], *count = copy->operands[3];
    ir_value *own = ir_build_resize(builder, count->type, is_of_sub_group ? lanes.lane : lanes.index, false);
    ir_value *step = ir_build_resize(builder, count->type, is_of_sub_group ? lanes.size : lanes.total, false);
    ir_value *stride = ir_build_resize(builder, count->type, copy->operands[4], false);

    ir_block *rest = ir_open_gap(builder);
    ir_for index = ir_begin_for(builder, ir_build_binary(builder, IR_STD(UMin), own, count), count);
    ir_value *far = ir_build_binary(builder, SpvOpIMul, index.value, stride);
    bool gathers = ir_points_to(to->type, SpvStorageClassWorkgroup);
    from = ir_build_slot(builder, from->type->element, from, gathers ? far : index.value);
    to = ir_build_slot(builder, to->type->element, to, gathers ? index.value : far);
    ir_value *element = ir_build_load(builder, from);
    element->line = copy->line;
    ir_build_store(builder, to, element);
    ir_value *next = ir_build_binary(builder, SpvOpIAdd, index.value, step);
    ir_end_for(builder, index, ir_build_binary(builder, IR_STD(UMin), next, count));
    ir_close_gap(builder, rest);
}

static void provide_in(ir_function *function) {
    ir_values found = ir_list_instructions(function, IR_USES_ASYNCHRONOUS_COPIES);
    for (uint32_t i = found.count; i-- > 0;) {
        ir_value *instruction = found.items[i], *scope = instruction->operands[0];
        if (scope->literal == SpvScopeSubgroup && !function->sub_group_width) continue;
        ir_builder builder = ir_before(instruction);
        if (instruction->op == SpvOpGroupAsyncCopy) {
            copy_in_a_loop(&builder, instruction);
            ir_replace(instruction, ir_null(builder.module, instruction->type));
        } else {
            IR_BUILD(&builder, SpvOpControlBarrier, NULL, scope, scope, ir_constant_u32(builder.module, IR_FULL_FENCE));
            ir_remove(instruction);
        }
    }
    ir_update_function(function);
    ir_order_blocks(function);
}

/* A copy and the wait for it may be in different functions, so all of them get the same. */
void ir_provide_copies(ir_module *module, const ir_group_target *target) {
    bool is_needed =
        target->options->checks_bounds || spirv_has_fault(target->options->target, SPIRV_FAULT_BARRIER_CHOICE);
    for (uint32_t i = 0; i < module->functions.count; i++) {
        const ir_function *function = module->functions.items[i];
        bool has_provided_sub_groups = function->sub_group_width && (function->uses & IR_USES_SUB_GROUPS);
        is_needed |=
            (function->uses & IR_USES_ASYNCHRONOUS_COPIES) && (function->emulates_warps || has_provided_sub_groups);
    }
    if (!is_needed) return;
    for (uint32_t i = 0; i < module->functions.count; i++) provide_in(module->functions.items[i]);
    ir_clean_up(module);
}
