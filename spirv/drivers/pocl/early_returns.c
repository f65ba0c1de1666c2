/* Where a whole group may return before a kernel's barriers, PoCL joins that return with the kernel's end. A branch
 * after the last barrier, such as `if (first) *sum = ...`, then counts as the same for all work-items, and the kernel
 * is wrong or never ends. A barrier at the end keeps the two apart. */
#include "spirv/analysis/analysis.h"
#include "spirv/drivers/pocl/pocl.h"
#include "spirv/drivers/uniform.h"
#include "spirv/passes/opt/opt.h"

enum { COLLECTIVES = IR_USES_SUB_GROUPS | IR_USES_WORK_GROUP_FUNCTIONS };

static bool no_loop_does(const ir_block *header, const void *unused) {
    (void)header, (void)unused;
    return false;
}

typedef struct {
    bool only_returns;
    bool may_wait; /* a way from its start leads to a barrier */
} outlook;

/* The blocks are in order, so a loop with a barrier is known by its header. */
static const outlook *find_outlooks(const ir_function *kernel) {
    const ir_loop *loops = ir_find_loops(kernel);
    outlook *outlooks = IR_NEW(&kernel->module->arena, outlook, kernel->blocks.count);
    for (uint32_t b = kernel->blocks.count; b-- > 0;) {
        const ir_block *block = kernel->blocks.items[b];
        const ir_value *last = block->last;
        bool goes_on_to_return = last->op == SpvOpBranch && outlooks[last->targets[0]->index].only_returns;
        outlooks[b].only_returns = block->first == last && (last->op == SpvOpReturn || goes_on_to_return);
        outlooks[b].may_wait = ir_runs_barrier(block);
        for (uint32_t t = 0; t < last->target_count; t++) {
            uint32_t next = last->targets[t]->index;
            outlooks[b].may_wait |= next > b ? outlooks[next].may_wait : loops[next].has_barrier;
        }
    }
    return outlooks;
}

/* Gives the early returns a block of their own, and gives that; or NULL if there are none. The driver's collectives
 * may be anywhere, and only at the kernel's entry is it certain that the whole group takes a branch. */
static ir_block *part_early_returns(ir_function *kernel) {
    const outlook *outlooks = find_outlooks(kernel);
    bool has_collectives = kernel->uses & COLLECTIVES;
    ir_block *early = NULL;
    for (uint32_t b = 0, count = has_collectives ? 1 : kernel->blocks.count; b < count; b++) {
        ir_value *branch = kernel->blocks.items[b]->last;
        if (branch->op != SpvOpBranchConditional) continue;
        uint32_t leaving = outlooks[branch->targets[1]->index].only_returns;
        bool is_early = outlooks[branch->targets[leaving]->index].only_returns &&
                        (has_collectives || outlooks[branch->targets[!leaving]->index].may_wait);
        if (!is_early || !ir_is_surely_uniform(kernel, branch->operands[0], no_loop_does, NULL)) continue;
        if (!early) early = ir_add_block(kernel);
        branch->targets[leaving] = early;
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
    const ir_uses waits = IR_USES_BARRIERS | COLLECTIVES;
    if (!(ir_module_uses(module) & waits)) return;
    for (uint32_t i = 0; i < module->functions.count; i++) {
        ir_function *kernel = module->functions.items[i];
        if (kernel->is_kernel && (kernel->uses & waits)) close_with_barrier(kernel);
    }
    ir_order_functions(module);
}
