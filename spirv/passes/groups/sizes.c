/* Decides for each kernel whether it gets the driver's sub-groups, ones cut from the hardware's warps, or emulated
 * ones, and of which size. Only what the kernel itself uses and requires counts. */
#include "spirv/ir/clone.h"
#include "spirv/passes/groups/emulation.h"

void ir_require_warps(ir_module *module) {
    const ir_uses lockstep = IR_USES_CUDA | IR_USES_LOCAL_VOLATILES | IR_USES_GROUPS;
    for (uint32_t i = 0; i < module->kernels.count; i++) {
        ir_kernel *kernel = module->kernels.items[i];
        ir_uses uses = kernel->function->uses;
        if (kernel->refusal || (!(uses & IR_USES_WARPS) && (uses & lockstep) != lockstep)) continue;
        if (!kernel->sub_group_size) kernel->sub_group_size = IR_WARP_SIZE;
        if (kernel->sub_group_size != IR_WARP_SIZE && (uses & IR_USES_WARPS))
            ir_refuse(kernel->function, "uses warps of 32 work-items, but requires sub-groups of %u",
                      kernel->sub_group_size);
    }
    ir_drop_refused(module);
}

uint32_t ir_group_capacity(const ir_kernel *kernel, const spirv_target *target) {
    uint32_t items = spirv_largest_group(target);
    double required = (double)kernel->group_size[0] * kernel->group_size[1] * kernel->group_size[2];
    if (required > 0 && required < items) items = (uint32_t)required;
    return items + -items % IR_LARGEST_SUB_GROUP;
}

void ir_flatten_kernel(ir_function *kernel, ir_uses uses, uint32_t *budget) {
    for (uses &= kernel->uses; uses; uses &= uses - 1) {
        if (!ir_inline_calls_that_use(kernel, uses & -uses, budget))
            ir_refuse(kernel,
                      "has too many calls to functions with barriers, atomics or group functions to inline them all, "
                      "as this device needs");
    }
    ir_promote_variables(kernel);
}

/* ---- What the hardware cannot be trusted with ---- */

/* Whether an instruction that `is_wanted` may run for only a part of a work-group. */
static bool may_part_at(const ir_function *kernel, bool (*is_wanted)(const ir_value *instruction)) {
    const bool *diverges = ir_find_divergence(kernel, SpvScopeWorkgroup, false);
    IR_FOR_INSTRUCTIONS (instruction, kernel) {
        if (diverges[instruction->block->index] && is_wanted(instruction)) return true;
    }
    return false;
}

static bool is_barrier(const ir_value *instruction) {
    return (ir_instruction_uses(instruction) & (IR_USES_BARRIERS | IR_USES_WORK_GROUP_FUNCTIONS)) &&
           instruction->operands[0]->literal == SpvScopeWorkgroup;
}

static bool is_open_to_some(const ir_value *instruction) {
    return is_barrier(instruction) && ir_describe_op(instruction->op)->uses != IR_USES_GROUPS &&
           !(instruction->flags & IR_WHOLE_GROUP);
}

static bool has_masked_operation(const ir_block *block) {
    for (const ir_value *at = block->first; at; at = at->next)
        if ((ir_describe_op(at->op)->uses & IR_USES_WARPS) && at->op != IR_OP_WARP_ACTIVE) return true;
    return false;
}

/* Whether lanes on different sides of a branch could wait for each other. Hardware that keeps its lanes in step runs
 * one side after the other. */
static bool may_meet_across_branches(const ir_function *kernel) {
    const bool *diverges = ir_find_divergence(kernel, SpvScopeSubgroup, false);
    uint32_t reached = 0; /* the mark of the blocks that the last operation leads to, if that was in a divergent one */
    const ir_span *spans = ir_lay_out_blocks(kernel, ir_find_loops(kernel));
    for (const ir_block *const *at = ir_blocks_by_position(kernel, spans); *at; at++) {
        const ir_block *block = *at;
        if (has_masked_operation(block)) {
            if (reached && diverges[block->index] && block->mark != reached) return true;
            reached = diverges[block->index] ? ir_new_mark(kernel->module) : 0;
        } else if (block->mark != reached) {
            continue;
        }
        for (uint32_t t = 0; t < block->last->target_count; t++) block->last->targets[t]->mark = reached;
    }
    return false;
}

/* ---- The choice ---- */

bool ir_driver_has_sub_groups(const spirv_options *options, ir_uses uses, uint32_t size) {
    static const struct {
        ir_uses use;
        uint32_t feature;
    } families[] = {
        {IR_USES_VOTE, SPIRV_FEATURE_SUB_GROUP_VOTE},
        {IR_USES_BALLOT, SPIRV_FEATURE_SUB_GROUP_BALLOT},
        {IR_USES_SHUFFLE, SPIRV_FEATURE_SUB_GROUP_SHUFFLE},
        {IR_USES_GROUP_ARITHMETIC, SPIRV_FEATURE_SUB_GROUP_ARITHMETIC},
    };
    const spirv_target *target = options->target;
    bool is_too_old = options->format == SPIRV_FORMAT_BINARY && target->spirv_version < SPIRV_VERSION(1, 3);
    for (size_t i = 0; i < IR_LENGTH(families); i++) {
        if ((uses & families[i].use) && (is_too_old || !(target->features & families[i].feature))) return false;
    }
    if ((uses & IR_USES_INTEL_SUB_GROUPS) && !(target->features & SPIRV_FEATURE_INTEL_SUB_GROUPS)) return false;
    bool can_ask = options->format != SPIRV_FORMAT_BINARY || target->spirv_version >= SPIRV_VERSION(1, 1);
    if (size && spirv_has_fault(target, SPIRV_FAULT_SUB_GROUPS_BY_ROW)) return false;
    if (size && (!can_ask || (size & (size - 1)) || !(target->sub_group_sizes & size))) return false;
    return !(uses & IR_USES_WARPS) && (target->features & SPIRV_FEATURE_SUB_GROUPS);
}

/* NVIDIA's lanes are free, and CUDA code may count on that. */
static bool needs_free_lanes(ir_function *kernel, const ir_warp *warp, uint32_t *budget) {
    if (!(kernel->uses & (IR_USES_CUDA | IR_USES_WARPS)) || (warp && warp->has_free_lanes)) return false;
    const ir_uses at_risk = IR_USES_BARRIERS | IR_USES_WARPS | IR_USES_ATOMICS;
    if (!(kernel->uses & at_risk)) return false;
    ir_flatten_kernel(kernel, at_risk, budget);
    return may_part_at(kernel, is_barrier) || may_meet_across_branches(kernel) || ir_has_waiting_loop(kernel, true);
}

/* A kernel that requires no size gets that of a warp. Code that makes assumptions is likeliest to assume this. */
static void choose(ir_kernel *kernel, const ir_group_target *target, uint32_t *budget) {
    ir_function *function = kernel->function;
    const ir_warp *warp = ir_find_warp(target);
    uint32_t size = kernel->sub_group_size, width = size ? size : IR_WARP_SIZE;
    bool must_emulate = needs_free_lanes(function, warp, budget);
    if (!must_emulate && ir_driver_has_sub_groups(target->options, function->uses, size)) return;

    kernel->sub_group_size = 0;
    function->sub_group_width = width;
    bool can_tell = (function->uses & IR_USES_SUB_GROUPS) || (size && (function->uses & IR_USES_LOCAL_VOLATILES));
    if (!can_tell && !must_emulate) return;
    if (width > IR_LARGEST_SUB_GROUP || (width & (width - 1))) {
        ir_refuse(function, "requires sub-groups of %u work-items, a size that it cannot have on this device", size);
    } else if (must_emulate || !warp || width > IR_WARP_SIZE) {
        if (!spirv_largest_group(target->options->target))
            ir_refuse(function, "needs sub-groups of %u work-items", width);
        function->emulates_warps = true;
        ir_flatten_kernel(function, IR_USES_GROUPS | IR_USES_LOCAL_VOLATILES, budget);
        if (function->uses & IR_USES_SUB_GROUPS) ir_mark_reliance_on_lockstep(function);
    } else if (warp != &target->warp) {
        kernel->sub_group_size = IR_WARP_SIZE;
    }
}

/* MLIR writes OpGroupNonUniform instructions for whole work-groups. They are provided for all work-items or none. */
static void refuse_partial_groups(ir_function *kernel, uint32_t *budget) {
    if (!(kernel->uses & IR_USES_WORK_GROUP_FUNCTIONS) || !(kernel->uses & (IR_USES_GROUP_ARITHMETIC | IR_USES_VOTE)))
        return;
    ir_flatten_kernel(kernel, IR_USES_WORK_GROUP_FUNCTIONS, budget);
    if (may_part_at(kernel, is_open_to_some))
        ir_refuse(kernel,
                  "has an OpGroupNonUniform instruction of a whole work-group that some work-items may not reach");
}

/* The first width that asks for a function gets the original, and each other width gets a copy. */
static ir_function *version_for(ir_table *versions, ir_function *function, uint32_t width, uint32_t claimed) {
    if (function->mark != claimed) {
        function->mark = claimed;
        function->sub_group_width = width;
        function->scratch = function;
    }
    if (function->sub_group_width == width) return function;
    ir_function *original = function->scratch;
    if (original->sub_group_width == width) return original;
    uint32_t key[] = {original->id, width};
    void **copy = ir_table_slot(&function->module->arena, versions, key, sizeof key);
    if (!*copy) {
        *copy = version_for(versions, ir_clone_function(original), width, claimed);
        ((ir_function *)*copy)->scratch = original;
    }
    return *copy;
}

/* Kernels of different widths get copies of their own of the functions that use sub-groups. */
static void hand_down_width(ir_table *versions, ir_function *function, uint32_t claimed) {
    IR_FOR_INSTRUCTIONS (call, function) {
        if (call->op != SpvOpFunctionCall || !(call->callee->uses & IR_USES_SUB_GROUPS)) continue;
        uint32_t count = function->module->functions.count;
        bool was_claimed = call->callee->mark == claimed;
        call->callee = version_for(versions, call->callee, function->sub_group_width, claimed);
        if (!was_claimed || function->module->functions.count > count) hand_down_width(versions, call->callee, claimed);
    }
}

void ir_choose_sub_groups(ir_module *module, const ir_group_target *target) {
    bool matters = ir_module_uses(module) &
                   (IR_USES_SUB_GROUPS | IR_USES_WORK_GROUP_FUNCTIONS | IR_USES_LOCAL_VOLATILES | IR_USES_CUDA);
    uint32_t budget = matters ? ir_copying_budget(module) : 0;
    for (uint32_t i = 0; i < module->kernels.count; i++) {
        ir_kernel *kernel = module->kernels.items[i];
        if (kernel->refusal) continue;
        refuse_partial_groups(kernel->function, &budget);
        choose(kernel, target, &budget);
    }
    if (!matters) return;
    ir_table versions = {0};
    uint32_t claimed = ir_new_mark(module);
    for (uint32_t i = 0; i < module->kernels.count; i++) {
        const ir_kernel *kernel = module->kernels.items[i];
        if (!kernel->refusal) hand_down_width(&versions, kernel->function, claimed);
    }
    ir_order_functions(module);
}
