/* The order of the passes, from the reader to the two writers. */
#include "spirv/pipeline.h"
#include "spirv/drivers/workarounds.h"
#include "spirv/passes/abi/abi.h"
#include "spirv/passes/lower/lower.h"
#include "spirv/passes/repair/repair.h"
#include "spirv/print/print.h"
#include "spirv/write/write.h"

#include <string.h>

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
    ir_size_pointer_arrays(function);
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
    for (uint32_t i = 0; i < module->functions.count; i++) {
        if (module->functions.items[i]->blocks.count) normalize(module->functions.items[i]);
    }
    ir_order_functions(module);
    if (ir_separate_kernels(module)) ir_order_functions(module);
    bool has_marked = ir_mark_contraction(module);
    if (ir_unwrap_kernels(module) || has_marked) ir_order_functions(module);
}

static bool uses(const ir_module *module, uint32_t what) {
    return ir_module_uses(module) & what;
}

static void lower(ir_module *module, const spirv_options *options, spirv_output *output) {
    bool is_binary = options->format == SPIRV_FORMAT_BINARY;
    uint32_t features = options->target->features;
    if (!is_binary) features &= ~(uint32_t)(SPIRV_FEATURE_GENERIC_POINTERS | SPIRV_FEATURE_FLOAT_ATOMICS);

    bool moves_variables = options->variables && !(features & SPIRV_FEATURE_PROGRAM_VARIABLES);
    ir_add_setup(module, moves_variables ? ir_lay_out_variables(module, &output->variables) : NULL);
    ir_refuse_unsupported(module, options);
    ir_localize_private_globals(module);
    if (uses(module, IR_USES_IMAGES)) ir_resolve_image_choices(module);
    if (uses(module, IR_USES_ODD_LENGTHS)) ir_pad_odd_vectors(module);
    if (uses(module, IR_USES_ODD_WIDTHS)) ir_widen_odd_integers(module);
    const ir_warp *warp = ir_choose_dialect(options).warp;
    ir_provide_sub_groups(module, options, warp);
    if (!(features & SPIRV_FEATURE_GROUP_COLLECTIVES) && uses(module, IR_USES_WORK_GROUP_FUNCTIONS))
        ir_provide_work_group_functions(module, options->target, warp);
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
    if (options->dimensions) ir_add_dimensions(module);
    if (output->variables.size) ir_add_variables_buffer(module);
    if (!is_binary) ir_pass_down_locals(module);
    if (!is_binary) ir_pin_edge_values(module);
    ir_avoid_compiler_faults(module, options);
    ir_settle(module);
    if (is_binary) ir_lower_to_older_spirv(module);
    if (is_binary) ir_avoid_reader_faults(module, options->target);
    if (!is_binary) c_refuse_inexpressible(module);
    ir_refuse_unconstructed(module);
}

/* The constructors and the setup have come this far in any case, since their refusal is that of others too. */
static void keep_only(ir_module *module, uint32_t index) {
    for (uint32_t i = 0; i < module->kernels.count; i++) {
        if (i != index) module->kernels.items[i]->refusal = IR_NOT_ASKED_FOR;
    }
    ir_drop_refused(module);
}

static const char *keep_text(ir_module *module, const char *text) {
    return text ? ir_duplicate(module->results, text, strlen(text) + 1, 1) : NULL;
}

static spirv_emitted_kernel describe_kernel(ir_module *module, const ir_kernel *kernel) {
    if (kernel->refusal) return (spirv_emitted_kernel){.refusal = keep_text(module, kernel->refusal)};
    const ir_function *function = kernel->function;
    uint32_t count = function->parameters.count, own_count = count - function->hidden.count;
    spirv_parameter *parameters = IR_NEW(module->results, spirv_parameter, count);
    for (uint32_t i = 0; i < count; i++)
        parameters[i] =
            i < own_count ? (spirv_parameter){SPIRV_PARAMETER_ARGUMENT, i} : function->hidden.items[i - own_count];
    return (spirv_emitted_kernel){keep_text(module, kernel->entry), NULL, function->sub_group_width, parameters, count};
}

spirv_output ir_emit(ir_module *module, const spirv_options *options) {
    const spirv_target *target = options->target;
    if (target->address_bits && target->address_bits != module->address_bits)
        ir_fail(&module->arena, SPIRV_UNSUPPORTED,
                "the module has %u-bit addresses, but the device has %u-bit ones; compile it with --target=spirv%u",
                module->address_bits, target->address_bits, target->address_bits);

    spirv_output output = {0};
    uint32_t kernel_count = module->kernels.count;
    lower(module, options, &output);
    if (options->only_kernel) keep_only(module, *options->only_kernel);
    ir_name_kernels(module);
    ir_buffer code = options->format == SPIRV_FORMAT_BINARY
                         ? ir_write(module, target)
                         : ir_print(module, target, ir_choose_dialect(options).hooks);
    output.code = ir_duplicate(module->results, code.data, code.size + 1, 1);
    output.size = code.size;
    /* Without it, Intel's CPU driver looks for OpenCL 1.2's functions even for SPIR-V with generic pointers. */
    bool needs_language = options->format == SPIRV_FORMAT_OPENCL_C || uses(module, IR_USES_GENERIC);
    output.build_options = needs_language ? ir_print_build_options(module, target) : "";

    spirv_emitted_kernel *kernels = IR_NEW(module->results, spirv_emitted_kernel, kernel_count);
    for (uint32_t i = 0; i < kernel_count; i++) kernels[i] = describe_kernel(module, module->kernels.items[i]);
    if (module->setup) output.setup = describe_kernel(module, module->setup);
    output.kernels = kernels;
    return output;
}
