#include "spirv/drivers/parting.h"

#include "spirv/drivers/uniform.h"
#include "spirv/ir/clone.h"
#include "spirv/passes/opt/opt.h"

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
            !ir_is_surely_uniform(kernel, branch->operands[0], has_barrier_inside, loops))
            return true;
    }
    return false;
}

bool ir_may_part_before_barrier(ir_function *kernel, uint32_t *budget) {
    if (!(kernel->uses & IR_USES_BARRIERS) || !ir_inline_calls_that_use(kernel, IR_USES_BARRIERS, budget)) return false;
    ir_promote_variables(kernel);
    return has_misleading_branch(kernel);
}
