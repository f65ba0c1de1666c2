/* Decides for each kernel whether it gets the driver's sub-groups or Ambi's, and of which size. Only what the kernel
 * itself uses and requires counts. */
#include "spirv/ir/clone.h"
#include "spirv/passes/lower/lower.h"

/* Relative shuffles are an extension of their own, and a broadcast from a variable lane came only with SPIR-V 1.5. */
static ir_value *use_plain_shuffle(ir_builder *builder, ir_value *instruction, void *context) {
    const spirv_options *options = context;
    ir_op op = instruction->op;
    if (op == SpvOpGroupNonUniformShuffleUp || op == SpvOpGroupNonUniformShuffleDown) {
        ir_value *lane = ir_build_built_in(builder, SpvBuiltInSubgroupLocalInvocationId, NULL);
        ir_value *distance = ir_build_resize(builder, lane->type, instruction->operands[2], false);
        instruction->operands[2] =
            ir_build_binary(builder, op == SpvOpGroupNonUniformShuffleUp ? SpvOpISub : SpvOpIAdd, lane, distance);
        instruction->op = SpvOpGroupNonUniformShuffle;
    }
    bool is_before_1_5 = options->format == SPIRV_FORMAT_BINARY && options->target->spirv_version < SPIRV_VERSION(1, 5);
    if (op == SpvOpGroupNonUniformBroadcast && is_before_1_5 && !ir_is_constant(instruction->operands[2]))
        instruction->op = SpvOpGroupNonUniformShuffle;
    return NULL;
}

static bool has_own_sub_groups(uint32_t uses, const spirv_options *options) {
    static const struct {
        uint32_t use, feature;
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
    return target->features & SPIRV_FEATURE_SUB_GROUPS;
}

/* A warp can be cut into sub-groups of any power of two. */
static uint32_t choose_width(const ir_kernel *kernel, const spirv_options *options, const ir_warp *warp) {
    if (has_own_sub_groups(kernel->function->uses, options)) return 0;
    if (!warp) return 1;
    return kernel->sub_group_size && warp->size % kernel->sub_group_size == 0 ? kernel->sub_group_size : warp->size;
}

/* A kernel that never looks at its sub-groups cannot tell what size they are. */
static void honor_required_size(ir_module *module, ir_kernel *kernel, const spirv_options *options, uint32_t width) {
    uint32_t size = kernel->sub_group_size;
    bool can_ask = options->format != SPIRV_FORMAT_BINARY || options->target->spirv_version >= SPIRV_VERSION(1, 1);
    if (!size || (!width && can_ask && !(size & (size - 1)) && (options->target->sub_group_sizes & size))) return;
    kernel->sub_group_size = 0;
    if (size != width && (kernel->function->uses & IR_USES_SUB_GROUPS))
        kernel->refusal = ir_format(
            &module->arena, "requires sub-groups of %u work-items, a size that it cannot have on this device", size);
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

void ir_choose_sub_group_sizes(ir_module *module, const spirv_options *options, const ir_warp *warp) {
    if (ir_module_uses(module) & (IR_USES_BALLOT | IR_USES_SHUFFLE)) {
        ir_rewrite(module, use_plain_shuffle, (void *)options);
        ir_order_functions(module);
    }
    ir_table versions = {0};
    uint32_t claimed = ir_new_mark(module);
    for (uint32_t i = 0; i < module->kernels.count; i++) {
        ir_kernel *kernel = module->kernels.items[i];
        if (kernel->refusal) continue;
        ir_function *function = kernel->function;
        function->sub_group_width = choose_width(kernel, options, warp);
        honor_required_size(module, kernel, options, function->sub_group_width);
        if (function->uses & IR_USES_SUB_GROUPS) hand_down_width(&versions, function, claimed);
    }
    if (ir_module_uses(module) & IR_USES_SUB_GROUPS) ir_order_functions(module);
}
