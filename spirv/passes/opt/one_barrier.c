/* Makes a kernel one loop with one barrier, in which each iteration runs from where the last one stopped to the next
 * place that had a barrier. Work-items that stop at different places then still meet. */
#include "spirv/passes/opt/opt.h"

enum { FINISHED }; /* the other values of `place` number the blocks where an iteration can resume */

typedef struct {
    ir_function *kernel;
    ir_value *place;
    ir_block *barrier;
    ir_blocks resumes; /* by `place` */
} one_loop;

static void end_iteration(const one_loop *self, ir_block *block, uint32_t place) {
    ir_builder builder = ir_at_end(block);
    ir_build_store(&builder, self->place, ir_constant_u32(builder.module, place));
    ir_build_branch(&builder, self->barrier);
}

/* Leaves each barrier at the end of a block, just before a branch. */
static ir_values isolate_barriers(ir_function *kernel) {
    ir_values barriers = {0};
    IR_FOR_INSTRUCTIONS (instruction, kernel) {
        if (ir_is_group_barrier(instruction)) IR_PUSH(&kernel->module->arena, barriers, instruction);
    }
    for (uint32_t i = barriers.count; i-- > 0;) { /* backwards, so that each instruction moves at most once */
        ir_builder builder = ir_at_end(barriers.items[i]->block);
        ir_build_branch(&builder, ir_split_before(barriers.items[i]->next));
    }
    return barriers;
}

static void end_iteration_at(one_loop *self, ir_value *barrier) {
    ir_block *block = barrier->block;
    ir_builder builder = ir_before(barrier);
    const ir_value *scope = barrier->operands[1];
    if (scope->op != SpvOpConstant || scope->literal < SpvScopeWorkgroup)
        IR_BUILD(&builder, SpvOpMemoryBarrier, NULL, barrier->operands[1], barrier->operands[2]);
    IR_PUSH(&builder.module->arena, self->resumes, block->last->targets[0]);
    ir_remove(barrier);
    ir_remove(block->last);
    end_iteration(self, block, self->resumes.count - 1);
}

static void close_loop(const one_loop *self) {
    ir_module *module = self->kernel->module;
    ir_block *iteration = ir_add_block(self->kernel), *end = ir_add_block(self->kernel);
    ir_builder builder = ir_at_end(ir_add_entry_block(self->kernel));
    ir_build_store(&builder, self->place, ir_constant_u32(module, FINISHED + 1));
    ir_build_branch(&builder, iteration);

    builder = ir_at_end(iteration);
    uint64_t *places = IR_NEW(&module->arena, uint64_t, self->resumes.count);
    for (uint32_t i = 0; i < self->resumes.count; i++) places[i] = i;
    ir_build_switch(&builder, ir_build_load(&builder, self->place), self->resumes.count, self->resumes.items,
                    places + 1);

    builder = ir_at_end(self->barrier);
    ir_build_barrier(&builder, SpvMemorySemanticsAcquireReleaseMask | SpvMemorySemanticsWorkgroupMemoryMask |
                                   SpvMemorySemanticsCrossWorkgroupMemoryMask);
    ir_value *place = ir_build_load(&builder, self->place);
    ir_build_branch_if(&builder, ir_build_compare(&builder, SpvOpIEqual, place, ir_constant_u32(module, FINISHED)), end,
                       iteration);
    builder = ir_at_end(end);
    ir_build_return(&builder, NULL);
}

void ir_use_one_barrier(ir_function *kernel) {
    ir_arena *arena = &kernel->module->arena;
    one_loop self = {kernel, .place = ir_add_variable(kernel, ir_int_type(kernel->module, 32))};
    ir_values barriers = isolate_barriers(kernel);
    ir_demote_values(kernel);

    uint32_t count = kernel->blocks.count;
    self.barrier = ir_add_block(kernel);
    IR_PUSH(arena, self.resumes, self.barrier);
    IR_PUSH(arena, self.resumes, kernel->blocks.items[0]);
    for (uint32_t b = 0; b < count; b++) {
        ir_block *block = kernel->blocks.items[b];
        if (block->last->target_count) continue;
        ir_remove(block->last);
        end_iteration(&self, block, FINISHED);
    }
    for (uint32_t i = 0; i < barriers.count; i++) end_iteration_at(&self, barriers.items[i]);
    close_loop(&self);
    ir_order_blocks(kernel);
    ir_promote_variables(kernel);
}
