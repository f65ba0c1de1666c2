/* If a branch can decide which barrier comes next, or whether any does, PoCL assumes that the whole group takes it the
 * same way. That is not always so: in `if (first) { if (broken) return; }` before a barrier, work-items may differ on
 * `first`. A kernel with such a branch becomes one loop with one barrier, in which each iteration runs from where the
 * last one stopped to the next place that had a barrier. That is slower, so the other kernels are left alone. */
#include "spirv/drivers/pocl/pocl.h"
#include "spirv/ir/clone.h"
#include "spirv/ir/limits.h"
#include "spirv/passes/opt/opt.h"

/* ---- Finding such a branch ---- */

enum { MOST_ROUNDS = 32 }; /* which keeps the time linear; a kernel that needs more counts as having one */

/* What lies ahead of a block's start. A stop is a barrier or the kernel's end. */
typedef struct {
    uint64_t next_stops; /* bit 0 for the end; barriers share the others */
    /* The last block that every way from here passes, up to a stop. NULL while no way is known to reach one. */
    const ir_block *meeting;
    bool has_barrier, is_final;
} lookahead;

static void begin_lookaheads(const ir_function *kernel, const ir_loop *loops, lookahead *lookaheads) {
    const ir_block *end = NULL;
    uint32_t barrier_count = 0;
    for (uint32_t b = 0; b < kernel->blocks.count; b++) {
        const ir_block *block = kernel->blocks.items[b];
        if (ir_has_barrier(block)) {
            lookaheads[b] = (lookahead){UINT64_C(2) << barrier_count++ % 63, block, true, true};
        } else if (!block->last->target_count) {
            if (!end) end = block;
            lookaheads[b] = (lookahead){1, end, .is_final = true};
        } else if (loops[b].has_barrier) { /* PoCL adds a barrier of its own at the start of such a loop */
            lookaheads[b] = (lookahead){0, block, .is_final = true};
        }
    }
}

static bool update_lookahead(lookahead *lookaheads, const ir_block *block) {
    lookahead *own = &lookaheads[block->index], old = *own;
    if (own->has_barrier) return false;
    const ir_block *meeting = NULL;
    for (uint32_t t = 0; t < block->last->target_count; t++) {
        const lookahead *next = &lookaheads[block->last->targets[t]->index];
        own->next_stops |= next->next_stops;
        if (next->meeting) meeting = !meeting || meeting == next->meeting ? next->meeting : block;
    }
    if (!own->is_final) own->meeting = meeting;
    own->is_final |= meeting == block;
    return own->next_stops != old.next_stops || own->meeting != old.meeting;
}

/* Only such a branch can differ between work-items: in a correct kernel, all take the same one of several paths that
 * have no stop in common. */
static bool paths_part_but_share_a_stop(const lookahead *lookaheads, const ir_value *branch) {
    uint64_t stops = 0;
    bool parts = false, shares = false;
    uint32_t seen = ir_new_mark(branch->block->function->module);
    for (uint32_t t = 0; t < branch->target_count; t++) {
        ir_block *target = branch->targets[t];
        if (target->mark == seen) continue;
        target->mark = seen;
        parts |= lookaheads[target->index].meeting != lookaheads[branch->targets[0]->index].meeting;
        shares |= stops & lookaheads[target->index].next_stops;
        stops |= lookaheads[target->index].next_stops;
    }
    return parts && shares;
}

static bool has_barrier_inside(const ir_block *header, const void *loops) {
    return ((const ir_loop *)loops)[header->index].has_barrier;
}

static bool has_misleading_branch(const ir_function *kernel) {
    const ir_loop *loops = ir_find_loops(kernel);
    lookahead *lookaheads = IR_NEW(&kernel->module->arena, lookahead, kernel->blocks.count);
    begin_lookaheads(kernel, loops, lookaheads);
    for (uint32_t round = 0, changes = 1; changes; round++) {
        if (round == MOST_ROUNDS) return true;
        changes = 0;
        for (uint32_t b = kernel->blocks.count; b-- > 0;)
            changes += update_lookahead(lookaheads, kernel->blocks.items[b]);
    }
    for (uint32_t b = 0; b < kernel->blocks.count; b++) {
        const ir_value *branch = kernel->blocks.items[b]->last;
        if (paths_part_but_share_a_stop(lookaheads, branch) &&
            !pocl_is_uniform(kernel, branch->operands[0], has_barrier_inside, loops))
            return true;
    }
    return false;
}

/* ---- The loop ---- */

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
        if (instruction->op == SpvOpControlBarrier) IR_PUSH(&kernel->module->arena, barriers, instruction);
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

static void make_one_loop(ir_function *kernel) {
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

void pocl_unify_barriers(ir_module *module) {
    if (!(ir_module_uses(module) & IR_USES_BARRIERS)) return;
    uint32_t budget = IR_COPYING_ALLOWANCE;
    for (uint32_t i = 0; i < module->functions.count; i++)
        budget += IR_COPYING_FACTOR * ir_count_instructions(module->functions.items[i]);
    for (uint32_t i = 0; i < module->functions.count; i++) {
        ir_function *kernel = module->functions.items[i];
        /* The driver's own collectives hold barriers that this pass cannot move. */
        bool has_collectives = kernel->uses & (IR_USES_SUB_GROUPS | IR_USES_WORK_GROUP_FUNCTIONS);
        if (!kernel->is_kernel || !(kernel->uses & IR_USES_BARRIERS) || has_collectives) continue;
        if (!ir_inline_calls_that_use(kernel, IR_USES_BARRIERS, &budget)) continue;
        ir_promote_variables(kernel);
        if (has_misleading_branch(kernel)) make_one_loop(kernel);
    }
    ir_order_functions(module);
}
