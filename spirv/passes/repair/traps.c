/* Producers drop a trap, and leave only the OpUnreachable after it, for which a driver would remove the branch that
 * leads there. This puts the trap back. `ambi compile` keeps those of CUDA source, so there it is only a hint. */
#include "spirv/passes/repair/repair.h"

/* That is how compilers say that a switch has a case for every value. */
static bool is_only_a_default(const ir_block *block) {
    for (uint32_t p = 0; p < block->predecessors.count; p++) {
        const ir_value *branch = block->predecessors.items[p]->last;
        if (branch->op != SpvOpSwitch) return false;
        for (uint32_t t = 1; t < branch->target_count; t++) {
            if (branch->targets[t] == block) return false;
        }
    }
    return block->predecessors.count && block->first == block->last;
}

void ir_restore_traps(ir_function *function) {
    if (function->module->stays_linkable || function->is_cuda) return;
    for (uint32_t b = 0; b < function->blocks.count; b++) {
        ir_value *end = function->blocks.items[b]->last;
        if (end->op != SpvOpUnreachable || is_only_a_default(end->block)) continue;
        if (end->previous && end->previous->op == IR_OP_KERNEL_FAULT) continue;
        ir_builder builder = ir_before(end);
        ir_build_kernel_fault(&builder, SPIRV_TRAP, "");
    }
}
