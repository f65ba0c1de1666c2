/* Where a whole group may return before a kernel's barriers, PoCL joins that return with the kernel's end. A branch
 * after the last barrier, such as `if (first) *sum = ...`, then counts as the same for all work-items, and the kernel
 * is wrong or never ends. A barrier at the end keeps the two apart. */
#include "spirv/analysis/analysis.h"
#include "spirv/drivers/pocl/pocl.h"
#include "spirv/passes/opt/opt.h"

static bool no_loop_does(const ir_block *header, const void *unused) {
    (void)header, (void)unused;
    return false;
}

static bool only_returns(const ir_block *block) {
    return block->first == block->last && block->last->op == SpvOpReturn;
}

/* Gives the tests at the start of the kernel a return of their own, and gives that; or NULL if there are none. */
static ir_block *part_early_returns(ir_function *kernel) {
    ir_block *early = NULL;
    for (ir_block *block = kernel->blocks.items[0], *next; !ir_has_barrier(block); block = next) {
        ir_value *branch = block->last;
        uint32_t leaving = branch->target_count == 2 && only_returns(branch->targets[1]);
        if (branch->op == SpvOpBranchConditional && only_returns(branch->targets[leaving]) &&
            pocl_is_uniform(kernel, branch->operands[0], no_loop_does, NULL)) {
            if (!early) early = ir_add_block(kernel);
            branch->targets[leaving] = early;
            next = branch->targets[!leaving];
        } else if (branch->op == SpvOpBranch) {
            next = branch->targets[0];
        } else {
            break;
        }
        if (next->index <= block->index) break;
    }
    return early;
}

static void close_with_barrier(ir_function *kernel) {
    uint32_t count = kernel->blocks.count;
    ir_block *early_end = part_early_returns(kernel);
    if (!early_end) return;
    ir_builder early = ir_at_end(early_end), end = ir_at_end(ir_add_block(kernel));
    ir_build_return(&early, NULL);
    ir_build_barrier(&end, SpvMemorySemanticsWorkgroupMemoryMask | SpvMemorySemanticsAcquireReleaseMask);
    ir_build_return(&end, NULL);
    for (uint32_t b = 0; b < count; b++) {
        ir_block *block = kernel->blocks.items[b];
        if (block->last->op != SpvOpReturn) continue;
        ir_remove(block->last);
        ir_builder builder = ir_at_end(block);
        ir_build_branch(&builder, end.block);
    }
    ir_order_blocks(kernel);
}

void pocl_part_early_returns(ir_module *module) {
    const uint32_t waits = IR_USES_BARRIERS | IR_USES_SUB_GROUPS | IR_USES_WORK_GROUP_FUNCTIONS;
    if (!(ir_module_uses(module) & waits)) return;
    for (uint32_t i = 0; i < module->functions.count; i++) {
        ir_function *kernel = module->functions.items[i];
        if (kernel->is_kernel && (kernel->uses & waits)) close_with_barrier(kernel);
    }
    ir_order_functions(module);
}
