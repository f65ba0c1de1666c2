/* A loop with no way out misleads PoCL about the branches before it, even if no work-item ever enters it. Each gets a
 * way out of its function that is never taken, and that the compiler cannot see through. */
#include "spirv/drivers/pocl/pocl.h"
#include "spirv/passes/opt/opt.h"

static uint32_t mark_blocks_that_can_return(const ir_function *function) {
    ir_arena *arena = &function->module->arena;
    uint32_t can_return = ir_new_mark(function->module);
    ir_blocks pending = {0};
    for (uint32_t b = 0; b < function->blocks.count; b++)
        if (!function->blocks.items[b]->last->target_count) IR_PUSH(arena, pending, function->blocks.items[b]);
    while (pending.count) {
        ir_block *block = pending.items[--pending.count];
        if (block->mark == can_return) continue;
        block->mark = can_return;
        for (uint32_t i = 0; i < block->predecessors.count; i++) IR_PUSH(arena, pending, block->predecessors.items[i]);
    }
    return can_return;
}

static void add_way_out(ir_block *header) {
    ir_function *function = header->function;
    ir_value *never = ir_add_variable(function, ir_int_type(function->module, 32));
    ir_value *zero = ir_constant_u32(function->module, 0);
    ir_block *rest = ir_split_before(header->last), *out = ir_add_block(function);
    ir_builder builder = ir_at_end(header);
    ir_build_store(&builder, never, zero)->flags = IR_VOLATILE;
    ir_value *loaded = ir_build_load(&builder, never);
    loaded->flags = IR_VOLATILE;
    ir_build_branch_if(&builder, ir_build_compare(&builder, SpvOpIEqual, loaded, zero), rest, out);
    builder = ir_at_end(out);
    ir_build_return(&builder, function->result->kind == IR_VOID ? NULL : ir_null(function->module, function->result));
}

/* A loop that carries no value may have a test that never changes, which the optimiser then takes out of it. */
static bool may_lose_its_way_out(const ir_block *header, const ir_loop *loop) {
    return header->first->op != SpvOpPhi && !loop->has_barrier;
}

static void open_endless_loops(ir_function *function) {
    const ir_loop *loops = ir_find_loops(function);
    uint32_t can_return = mark_blocks_that_can_return(function), count = function->blocks.count;
    for (uint32_t b = 0; b < count; b++) {
        ir_block *block = function->blocks.items[b];
        if (loops[b].is_loop && (block->mark != can_return || may_lose_its_way_out(block, &loops[b])))
            add_way_out(block);
    }
    if (function->blocks.count > count) ir_order_blocks(function);
}

void pocl_open_endless_loops(ir_module *module) {
    if (!(ir_module_uses(module) & IR_USES_BARRIERS)) return;
    for (uint32_t i = 0; i < module->functions.count; i++) open_endless_loops(module->functions.items[i]);
}
