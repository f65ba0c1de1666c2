/* Some code counts on lanes running in step without saying `volatile`: it reads local memory that it has written, with
 * no barrier between. This makes the accesses to such memory volatile, and so keeps an emulated warp in step there. */
#include "spirv/passes/groups/emulation.h"

/* Each local variable or argument that a pointer leads into has one of 64 bits, and an unknown one has all. */
static uint64_t objects_of(const ir_value *access) {
    if (access->op != SpvOpLoad && access->op != SpvOpStore) return 0;
    const ir_value *base = access->operands[0];
    while (ir_op_is_access_chain(base->op) || ir_op_is_pointer_cast(base->op)) base = base->operands[0];
    if (!ir_points_to(base->type, SpvStorageClassWorkgroup)) return 0;
    return base->block ? UINT64_MAX : UINT64_C(1) << base->id % 64;
}

/* Takes and gives what has been written since the last barrier, and adds to `*reread` what is read of that. */
static uint64_t follow(const ir_block *block, uint64_t written, uint64_t *reread) {
    for (const ir_value *at = block->first; at; at = at->next) {
        if (at->op == SpvOpControlBarrier || at->op == IR_OP_WARP_SYNC) written = 0;
        if (at->op == SpvOpStore) written |= objects_of(at);
        if (at->op == SpvOpLoad) *reread |= written & objects_of(at);
    }
    return written;
}

void ir_mark_reliance_on_lockstep(ir_function *kernel) {
    enum { ROUNDS = 8 }; /* a write is followed round all but one of this many nested loops */
    uint64_t *written = IR_NEW(&kernel->module->arena, uint64_t, kernel->blocks.count), reread = 0;
    for (int round = 0; round < ROUNDS; round++) {
        for (uint32_t b = 0; b < kernel->blocks.count; b++) {
            const ir_block *block = kernel->blocks.items[b];
            uint64_t at_end = follow(block, written[b], &reread);
            for (uint32_t t = 0; t < block->last->target_count; t++) written[block->last->targets[t]->index] |= at_end;
        }
    }
    IR_FOR_INSTRUCTIONS (access, kernel) {
        if (objects_of(access) & reread) access->flags |= IR_VOLATILE;
    }
}
