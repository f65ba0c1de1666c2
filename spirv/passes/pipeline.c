/* The order of the passes, from the reader to the two writers. */
#include "spirv/names.h"
#include "spirv/passes/passes.h"
#include "spirv/print/print.h"
#include "spirv/write/write.h"

#include <string.h>

static void for_each_function(ir_module *module, void (*pass)(ir_function *function)) {
    for (uint32_t i = 0; i < module->functions.count; i++) {
        if (module->functions.items[i]->blocks.count) pass(module->functions.items[i]);
    }
}

static void settle(ir_function *function) {
    ir_check_function(function);
    ir_simplify(function);
}

void ir_settle(ir_module *module) {
    for_each_function(module, settle);
    ir_order_functions(module);
}

static ir_value *to_core(ir_builder *builder, ir_value *instruction, void *context) {
    (void)context;
    ir_value *lowered = ir_lower_built_in(builder, instruction);
    return lowered ? lowered : ir_expand(builder, instruction);
}

/* A large function does not fit in the processor's cache, so steps share a walk where they can. */
static void normalize(ir_function *function) {
    ir_mend_llvm_helper(function);
    ir_order_blocks(function);
    ir_check_function(function);
    if (function->refusal) return;
    ir_grow_variables(function);
    ir_simplify(function);
    ir_promote_variables(function);
    ir_rewrite_function(function, to_core, NULL);
    ir_simplify(function);
    IR_FOR_INSTRUCTIONS (instruction, function) {
        ir_refuse_built_in_address(instruction);
        ir_mend_copy(instruction);
    }
}

void ir_prepare(ir_module *module) {
    for_each_function(module, normalize);
    ir_order_functions(module);
    if (ir_separate_kernels(module)) ir_order_functions(module);
    bool has_marked = ir_mark_contraction(module);
    if (ir_unwrap_kernels(module) || has_marked) ir_order_functions(module);
}

static bool uses(const ir_module *module, uint32_t what) {
    return ir_module_uses(module) & what;
}

/* Gives the size of the sub-groups that it provides. */
static uint32_t lower(ir_module *module, const spirv_options *options, spirv_output *output) {
    bool is_binary = options->format == SPIRV_FORMAT_BINARY;
    uint32_t features = options->target->features;
    if (!is_binary) features &= ~(uint32_t)(SPIRV_FEATURE_GENERIC_POINTERS | SPIRV_FEATURE_FLOAT_ATOMICS);

    bool moves_state = options->state_buffer && !(features & SPIRV_FEATURE_PROGRAM_VARIABLES);
    const ir_state *state = moves_state ? ir_lay_out_state(module, options->target, output) : NULL;
    ir_refuse_unsupported(module, options);
    ir_localize_private_globals(module);
    if (uses(module, IR_USES_IMAGES)) ir_resolve_choices(module);
    if (uses(module, IR_USES_ODD_LENGTHS)) ir_pad_vectors(module);
    if (uses(module, IR_USES_ODD_WIDTHS)) ir_widen_integers(module);
    uint32_t sub_group_size = ir_provide_sub_groups(module, options);
    if (!(features & SPIRV_FEATURE_GROUP_COLLECTIVES) && uses(module, IR_USES_WORK_GROUP_FUNCTIONS))
        ir_provide_work_group_functions(module, options);
    if (!(features & SPIRV_FEATURE_FLOAT_ATOMICS) && uses(module, IR_USES_ATOMICS)) ir_emulate_float_atomics(module);
    if (!(features & SPIRV_FEATURE_GENERIC_POINTERS)) {
        if (uses(module, IR_USES_GENERIC)) ir_resolve_generic_pointers(module);
        if (uses(module, IR_USES_GENERIC)) ir_tag_generic_pointers(module, options->target);
    }
    if (uses(module, IR_USES_ATOMICS)) ir_lower_private_atomics(module);
    if (!(features & SPIRV_FEATURE_FP16) && uses(module, IR_USES_HALF)) ir_emulate_half(module);
    ir_align_local_parameters(module);
    if (options->buffer_offsets) ir_add_buffer_offsets(module);
    if (options->range_guard) ir_add_range_guard(module);
    if (state) ir_add_state_buffer(module, state);
    if (!is_binary) ir_pass_down_locals(module);
    if (!is_binary) ir_pin_edge_values(module);
    if (!is_binary && (features & SPIRV_FEATURE_INLINE_PTX)) ir_suit_nvidia(module);
    if ((features & SPIRV_FEATURE_POCL) && uses(module, IR_USES_GROUPS)) ir_suit_pocl(module);
    ir_settle(module);
    if (is_binary) ir_lower_for_binary(module);
    if (is_binary) ir_avoid_intel_faults(module);
    if (!is_binary) c_refuse_inexpressible(module);
    ir_refuse_unconstructed(module);
    return sub_group_size;
}

static const char *keep_text(ir_module *module, const char *text) {
    return text ? ir_duplicate(module->results, text, strlen(text) + 1, 1) : NULL;
}

spirv_output ir_emit(ir_module *module, const spirv_options *options) {
    const spirv_target *target = options->target;
    if (target->address_bits && target->address_bits != module->address_bits)
        ir_fail(&module->arena, SPIRV_UNSUPPORTED,
                "the module has %u-bit addresses, but the device has %u-bit ones; compile it with --target=spirv%u",
                module->address_bits, target->address_bits, target->address_bits);

    spirv_output output = {0};
    uint32_t sub_group_size = lower(module, options, &output);
    ir_name_kernels(module);
    ir_buffer code = options->format == SPIRV_FORMAT_BINARY ? ir_write(module, target) : ir_print(module, target);
    output.code = ir_duplicate(module->results, code.data, code.size + 1, 1);
    output.size = code.size;
    /* Without it, Intel's CPU driver looks for OpenCL 1.2's functions even for SPIR-V with generic pointers. */
    bool needs_language = options->format == SPIRV_FORMAT_OPENCL_C || uses(module, IR_USES_GENERIC);
    output.build_options = needs_language ? ir_print_build_options(module, target) : "";

    spirv_emitted_kernel *kernels = IR_NEW(module->results, spirv_emitted_kernel, module->kernels.count);
    for (uint32_t i = 0; i < module->kernels.count; i++) {
        const ir_kernel *kernel = module->kernels.items[i];
        kernels[i].entry = kernel->refusal ? NULL : keep_text(module, kernel->entry);
        kernels[i].refusal = keep_text(module, kernel->refusal);
        kernels[i].sub_group_size = sub_group_size;
    }
    output.kernels = kernels;
    return output;
}
