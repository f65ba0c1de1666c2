#include "spirv/passes/opt/one_barrier.h"
#include "spirv/passes/opt/opt.h"

ir_values ir_list_barriers(const ir_function *kernel) {
    ir_values barriers = {0};
    IR_FOR_INSTRUCTIONS (instruction, kernel) {
        if (ir_is_group_barrier(instruction)) IR_PUSH(&kernel->module->arena, barriers, instruction);
    }
    return barriers;
}

void ir_build_full_barrier(ir_builder *builder) {
    bool writes_images = builder->block->function->uses & IR_USES_READ_WRITE_IMAGES;
    ir_build_barrier(builder, IR_FULL_FENCE | (writes_images ? SpvMemorySemanticsImageMemoryMask : 0));
}

/* Leaves each barrier at the end of a block, just before a branch. */
static void isolate_barriers(ir_function *kernel) {
    ir_values barriers = ir_list_barriers(kernel);
    for (uint32_t i = barriers.count; i-- > 0;) { /* backwards, so that each instruction moves at most once */
        ir_builder builder = ir_at_end(barriers.items[i]->block);
        ir_build_branch(&builder, ir_split_before(barriers.items[i]->next));
    }
}

static void pause_at_end(const ir_one_loop *loop, ir_block *block, uint32_t place) {
    ir_remove(block->last);
    ir_builder builder = ir_at_end(block);
    ir_build_store(&builder, loop->place, ir_constant_u32(builder.module, place));
    ir_build_branch(&builder, loop->meeting);
}

/* Gives the block that comes after the barrier. */
static ir_block *pause_at(const ir_one_loop *loop, ir_value *barrier, uint32_t place) {
    ir_block *block = barrier->block, *after = block->last->targets[0];
    ir_builder builder = ir_before(barrier);
    const ir_value *scope = barrier->operands[1];
    if (scope->op != SpvOpConstant || scope->literal < SpvScopeWorkgroup)
        IR_BUILD(&builder, SpvOpMemoryBarrier, NULL, barrier->operands[1], barrier->operands[2]);
    ir_remove(barrier);
    pause_at_end(loop, block, place);
    return after;
}

ir_one_loop ir_open_one_loop(ir_function *kernel, ir_values barriers) {
    ir_module *module = kernel->module;
    isolate_barriers(kernel);
    uint32_t first_value = kernel->variables.count;
    ir_demote_values(kernel);

    uint32_t block_count = kernel->blocks.count;
    ir_one_loop loop = {
        .finished = barriers.count + 1, .first_value = first_value, .value_end = kernel->variables.count};
    loop.place = ir_add_variable(kernel, ir_int_type(module, 32));
    loop.next = ir_add_variable(kernel, ir_int_type(module, 32));
    loop.meeting = ir_add_block(kernel);
    for (uint32_t b = 0; b < block_count; b++) {
        if (!kernel->blocks.items[b]->last->target_count) pause_at_end(&loop, kernel->blocks.items[b], loop.finished);
    }

    ir_block **targets = IR_NEW(&module->arena, ir_block *, barriers.count + 2);
    uint64_t *places = IR_NEW(&module->arena, uint64_t, barriers.count + 1);
    targets[0] = loop.meeting;
    targets[1] = kernel->blocks.items[0];
    for (uint32_t place = 1; place <= barriers.count; place++) {
        targets[place + 1] = pause_at(&loop, barriers.items[place - 1], place);
        places[place] = place;
    }
    loop.dispatch = ir_add_block(kernel);
    ir_builder builder = ir_at_end(loop.dispatch);
    ir_build_switch(&builder, ir_build_load(&builder, loop.next), barriers.count + 2, targets, places);

    loop.entry = ir_add_entry_block(kernel);
    builder = ir_at_end(loop.entry);
    ir_build_store(&builder, loop.next, ir_constant_u32(module, 0));
    ir_build_branch(&builder, loop.dispatch);
    return loop;
}

void ir_close_one_loop(const ir_one_loop *loop, ir_builder *builder, ir_value *is_over, ir_value *next) {
    ir_function *kernel = builder->block->function;
    ir_build_store(builder, loop->next, next);
    ir_block *end = ir_add_block(kernel);
    ir_build_branch_if(builder, is_over, end, loop->dispatch);
    *builder = ir_at_end(end);
    ir_build_return(builder, NULL);
    ir_order_blocks(kernel);
}

ir_one_loop ir_make_one_loop(ir_function *kernel) {
    ir_one_loop loop = ir_open_one_loop(kernel, ir_list_barriers(kernel));
    ir_builder builder = ir_at_end(loop.meeting);
    ir_build_full_barrier(&builder);
    ir_value *place = ir_build_load(&builder, loop.place), *finished = ir_constant_u32(builder.module, loop.finished);
    ir_close_one_loop(&loop, &builder, ir_build_compare(&builder, SpvOpIEqual, place, finished), place);
    return loop;
}

void ir_use_one_barrier(ir_function *kernel) {
    ir_make_one_loop(kernel);
    ir_promote_variables(kernel);
}
