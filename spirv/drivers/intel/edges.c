/* A phi has one value for each parent in SPIR-V, but one for each edge in LLVM, and the compiler does not convert. So
 * where several edges lead from one block to the same phis, they meet in a block of their own first. */
#include "spirv/analysis/analysis.h"
#include "spirv/drivers/intel/intel.h"

static ir_block *add_detour(ir_block *from, ir_block *to) {
    ir_block *detour = ir_add_block(from->function);
    ir_builder builder = ir_at_end(detour);
    ir_build_branch(&builder, to);
    for (ir_value *phi = to->first; phi->op == SpvOpPhi; phi = phi->next) {
        for (uint32_t i = 0; i < phi->target_count; i++) {
            if (phi->targets[i] == from) phi->targets[i] = detour;
        }
    }
    return detour;
}

static void join_parallel_edges(ir_block *block) {
    ir_value *branch = block->last;
    uint32_t seen = ir_new_mark(block->function->module);
    for (uint32_t i = 0; i < branch->target_count; i++) {
        ir_block *target = branch->targets[i];
        if (target->mark != seen)
            target->scratch = NULL;
        else if (!target->scratch && target->first->op == SpvOpPhi)
            target->scratch = add_detour(block, target);
        target->mark = seen;
    }
    for (uint32_t i = 0; i < branch->target_count; i++) {
        if (branch->targets[i]->scratch) branch->targets[i] = branch->targets[i]->scratch;
    }
}

void intel_join_parallel_edges(ir_module *module) {
    for (uint32_t i = 0; i < module->functions.count; i++) {
        ir_function *function = module->functions.items[i];
        uint32_t count = function->blocks.count;
        for (uint32_t j = 0; j < count; j++) join_parallel_edges(function->blocks.items[j]);
        if (function->blocks.count > count) ir_order_blocks(function);
    }
}
