/* The order of the passes, from the reader to the two writers. */
#include "spirv/pipeline.h"
#include "spirv/drivers/workarounds.h"
#include "spirv/passes/abi/abi.h"
#include "spirv/passes/bounds/bounds.h"
#include "spirv/passes/generic/generic.h"
#include "spirv/passes/groups/groups.h"
#include "spirv/passes/lower/lower.h"
#include "spirv/passes/matrices/matrices.h"
#include "spirv/passes/repair/repair.h"
#include "spirv/print/dump.h"
#include "spirv/print/print.h"
#include "spirv/write/write.h"

#include <string.h>

/* ---- Running a list of passes ---- */

/* What a pass may depend on. Those after the first two are the options of the same names. */
enum {
    BINARY = 1 << 0,
    OPENCL_C = 1 << 1,
    BUFFER_OFFSETS = 1 << 2,
    RANGE_GUARD = 1 << 3,
    DIMENSIONS = 1 << 4,
    GATE = 1 << 5,
    CHECKS_BOUNDS = 1 << 6,
};

typedef struct {
    ir_module *module;
    const spirv_options *options;
    uint32_t facts;    /* of the list above */
    uint32_t features; /* those of the target that the format can use */
    spirv_output output;
} translation;

typedef struct {
    const char *name;
    void (*run)(ir_module *module);
    void (*run_with)(translation *job); /* in place of `run`, for a pass that needs more than the module */
    ir_uses if_used;
    uint32_t only_for; /* a fact */
    uint32_t unless_feature;
    void (*run_on_groups)(ir_module *module, const ir_group_target *target); /* in place of `run` too */
} pass;

static void show_to_watcher(ir_module *module, const char *after) {
    const spirv_watcher *watcher = module->watcher;
    if (watcher && watcher->show) watcher->show(watcher->context, after, ir_dump(module));
}

static void check_for_watcher(ir_module *module, const char *after) {
    for (uint32_t i = 0; module->watcher && module->watcher->checks && i < module->functions.count; i++) {
        const ir_function *function = module->functions.items[i];
        const char *problem = function->refusal ? NULL : ir_find_broken_structure(function);
        if (problem) ir_fail(&module->arena, SPIRV_INVALID, "after the pass '%s', %s", after, problem);
    }
}

static void run_passes(translation *job, const pass *passes, size_t count) {
    for (const pass *next = passes; next < passes + count; next++) {
        if ((next->only_for & ~job->facts) || (next->unless_feature & job->features)) continue;
        if (next->if_used && !(ir_module_uses(job->module) & next->if_used)) continue;
        if (next->run)
            next->run(job->module);
        else if (next->run_on_groups)
            next->run_on_groups(job->module, &(ir_group_target){job->options, ir_choose_dialect(job->options).warp});
        else
            next->run_with(job);
        show_to_watcher(job->module, next->name);
        check_for_watcher(job->module, next->name);
    }
}

/* ---- Preparing ---- */

static ir_value *to_core(ir_builder *builder, ir_value *instruction, void *context) {
    (void)context;
    ir_value *lowered = ir_lower_built_in(builder, instruction);
    if (!lowered) lowered = ir_expand_group_instruction(builder, instruction);
    return lowered ? lowered : ir_expand(builder, instruction);
}

/* A large function does not fit in the processor's cache, so steps share a walk where they can. */
static void normalize_function(ir_function *function) {
    ir_mend_llvm_helper(function);
    ir_mend_matrix_instructions(function);
    ir_order_blocks(function);
    ir_check_function(function);
    if (function->refusal) return;
    ir_find_math(function);
    ir_size_pointer_arrays(function);
    ir_restore_traps(function);
    ir_simplify(function);
    ir_promote_variables(function);
    ir_rewrite_function(function, to_core, NULL);
    ir_simplify(function);
    IR_FOR_INSTRUCTIONS (instruction, function) {
        ir_refuse_built_in_address(instruction);
        ir_mend_copy(instruction);
    }
}

static void normalize(ir_module *module) {
    for (uint32_t i = 0; i < module->functions.count; i++) {
        if (module->functions.items[i]->blocks.count) normalize_function(module->functions.items[i]);
    }
    ir_unroll_nested_calls(module);
    ir_order_functions(module);
}

/* In a module that stays linkable, the modes for floats remain their kernel's. */
static void tidy_kernels(ir_module *module) {
    if (ir_separate_kernels(module)) ir_order_functions(module);
    bool has_modes = !module->stays_linkable && ir_hand_down_float_modes(module);
    if (ir_unwrap_kernels(module) || has_modes) ir_order_functions(module);
}

static const pass preparation[] = {
    {"normalize", .run = normalize},
    {"use-literal-strings", ir_use_literal_strings, .if_used = IR_USES_PRINTF | IR_USES_KERNEL_FAULTS},
    {"tidy-kernels", .run = tidy_kernels},
    {"split-matrices", ir_split_matrices, .if_used = IR_USES_MATRICES},
    {"require-warps", ir_require_warps, .if_used = IR_USES_WARPS | IR_USES_LOCAL_VOLATILES},
    {"add-dynamic-locals", .run = ir_add_dynamic_locals},
};

void ir_prepare(ir_module *module) {
    show_to_watcher(module, "read");
    run_passes(&(translation){.module = module}, preparation, IR_LENGTH(preparation));
}

/* ---- Lowering ---- */

/* The constructors count only in a build that is for them. */
static void settle_math(translation *job) {
    const ir_kernels *kernels = &job->module->kernels;
    const uint32_t *chosen = job->options->only_kernel;
    uint32_t math = 0, demanded = job->options->math & SPIRV_MATH_ROUNDED_DIVISION;
    for (uint32_t i = 0; i < kernels->count; i++) {
        bool is_left_out = kernels->items[i]->refusal || (chosen && *chosen < kernels->count && i != *chosen);
        if (!is_left_out) math = ir_join_math(math, ir_kernel_math(kernels->items[i]));
    }
    job->module->math = job->output.math = (math | demanded) & SPIRV_MATH_ALL;
}

static void add_setup(translation *job) {
    bool moves_variables = job->options->variables && !(job->features & SPIRV_FEATURE_PROGRAM_VARIABLES);
    ir_function *relocation =
        moves_variables ? ir_lay_out_variables(job->module, job->options->target, &job->output.variables) : NULL;
    ir_add_setup(job->module, relocation);
}

static void refuse_unsupported(translation *job) {
    ir_refuse_unsupported(job->module, job->options);
}

static void emulate_float_atomics(translation *job) {
    ir_rewriter *native = ir_choose_dialect(job->options).float_atomics;
    if (native) ir_rewrite(job->module, native, (void *)job->options->target);
    ir_emulate_float_atomics(job->module);
}

/* Unsafe math would undo the mending, and leaves the choice of a reciprocal to the driver. */
static void lower_divisions(translation *job) {
    uint32_t math = job->module->math;
    bool is_safe = !(math & SPIRV_MATH_UNSAFE), has_option = job->features & SPIRV_FEATURE_ROUNDED_DIVISION;
    ir_lower_divisions(job->module, (ir_division_rules){
                                        .mends = is_safe && !has_option && (math & SPIRV_MATH_ROUNDED_DIVISION),
                                        .inverts = is_safe && (job->facts & OPENCL_C),
                                    });
}

static void drop_assumptions(ir_module *module) {
    ir_rewrite(module, ir_drop_assumption, NULL);
}

static void multiply_matrices(translation *job) {
    ir_multiply_matrices(job->module, job->options->target, ir_choose_dialect(job->options).matrix_unit);
}

/* A check of bounds sees only plain accesses. */
static void transfer_matrices(translation *job) {
    static const ir_matrix_unit none;
    ir_transfer_matrices(job->module, job->options->target,
                         job->facts & CHECKS_BOUNDS ? &none : ir_choose_dialect(job->options).matrix_unit);
}

static void add_variables_buffer(translation *job) {
    if (job->output.variables.size) ir_add_variables_buffer(job->module);
}

static void lower_kernel_faults(translation *job) {
    ir_lower_kernel_faults(job->module, job->options->kernel_faults,
                           ir_choose_dialect(job->options).exits_free_barriers);
}

static void avoid_compiler_faults(translation *job) {
    ir_avoid_compiler_faults(job->module, job->options);
}

static void avoid_reader_faults(translation *job) {
    ir_avoid_reader_faults(job->module, job->options->target);
}

/* The constructors and the setup have come this far in any case, since their refusal is that of others too. */
static void keep_chosen_kernel(translation *job) {
    const uint32_t *chosen = job->options->only_kernel;
    if (!chosen) return;
    for (uint32_t i = 0; i < job->module->kernels.count; i++) {
        if (i != *chosen) job->module->kernels.items[i]->refusal = IR_NOT_ASKED_FOR;
    }
    ir_drop_refused(job->module);
}

static const pass for_a_driver[] = {
    {"settle-math", .run_with = settle_math},
    {"assume-alignments", ir_assume_alignments, .only_for = OPENCL_C},
    {"drop-assumptions", drop_assumptions, .only_for = BINARY},
    {"doubt-assumptions", drop_assumptions, .only_for = CHECKS_BOUNDS}, /* a driver would drop checks for them */
    {"narrow-doubles", ir_narrow_doubles, .if_used = IR_USES_DOUBLE, .unless_feature = SPIRV_FEATURE_FP64},
    {"add-setup", .run_with = add_setup},
    {"refuse-unsupported", .run_with = refuse_unsupported},
    {"localize-private-globals", .run = ir_localize_private_globals},
    {"resolve-image-choices", ir_resolve_image_choices, .if_used = IR_USES_IMAGES},
    {"pad-odd-vectors", ir_pad_odd_vectors, .if_used = IR_USES_ODD_LENGTHS},
    {"widen-odd-integers", ir_widen_odd_integers, .if_used = IR_USES_ODD_WIDTHS},
    {"choose-sub-groups", .run_on_groups = ir_choose_sub_groups},
    {"multiply-matrices", .run_with = multiply_matrices, .if_used = IR_USES_MATRICES},
    {"provide-copies", .run_on_groups = ir_provide_copies, .if_used = IR_USES_ASYNCHRONOUS_COPIES},
    {"provide-sub-groups", .run_on_groups = ir_provide_sub_groups, .if_used = IR_USES_SUB_GROUPS},
    {"provide-work-group-functions", .run_on_groups = ir_provide_work_group_functions,
     .if_used = IR_USES_WORK_GROUP_FUNCTIONS},
    {"lower-divisions", .run_with = lower_divisions},
    {"narrow-stored-pointers", ir_narrow_stored_pointers, .if_used = IR_USES_GENERIC,
     .unless_feature = SPIRV_FEATURE_GENERIC_POINTERS},
    {"resolve-generic-pointers", ir_resolve_generic_pointers, .if_used = IR_USES_GENERIC,
     .unless_feature = SPIRV_FEATURE_GENERIC_POINTERS},
    {"transfer-matrices", .run_with = transfer_matrices, .if_used = IR_USES_MATRICES},
    {"check-bounds", ir_check_bounds, .only_for = CHECKS_BOUNDS},
    {"tag-generic-pointers", ir_tag_generic_pointers, .if_used = IR_USES_GENERIC,
     .unless_feature = SPIRV_FEATURE_GENERIC_POINTERS},
    {"emulate-float-atomics", .run_with = emulate_float_atomics, .if_used = IR_USES_ATOMICS,
     .unless_feature = SPIRV_FEATURE_FLOAT_ATOMICS},
    {"lower-private-atomics", ir_lower_private_atomics, .if_used = IR_USES_ATOMICS},
    {"emulate-half", ir_emulate_half, .if_used = IR_USES_HALF, .unless_feature = SPIRV_FEATURE_FP16},
    {"align-local-parameters", .run = ir_align_local_parameters},
    {"add-buffer-offsets", ir_add_buffer_offsets, .only_for = BUFFER_OFFSETS},
    {"add-range-guard", ir_add_range_guard, .only_for = RANGE_GUARD},
    {"add-gate", ir_add_gate, .only_for = GATE},
    {"add-dimensions", ir_add_dimensions, .only_for = DIMENSIONS},
    {"add-variables-buffer", .run_with = add_variables_buffer},
    {"lower-kernel-faults", .run_with = lower_kernel_faults, .if_used = IR_USES_KERNEL_FAULTS},
    {"provide-warps", .run_on_groups = ir_provide_warps},
    {"pass-down-locals", ir_pass_down_locals, .only_for = OPENCL_C},
    {"pin-edge-values", .run = ir_pin_edge_values},
    {"avoid-compiler-faults", .run_with = avoid_compiler_faults},
    {"clean-up", .run = ir_clean_up},
    {"lower-to-older-spirv", ir_lower_to_older_spirv, .only_for = BINARY},
    {"avoid-reader-faults", .run_with = avoid_reader_faults, .only_for = BINARY},
    {"refuse-inexpressible", c_refuse_inexpressible, .only_for = OPENCL_C},
    {"refuse-unconstructed", .run = ir_refuse_unconstructed},
    {"keep-chosen-kernel", .run_with = keep_chosen_kernel},
    {"name-kernels", .run = ir_name_kernels},
};

/* Only what makes the module valid SPIR-V. The passes for odd sizes must see the refused kernels' parameters, and may
 * refuse more kernels. */
static const pass for_a_linked_file[] = {
    {"refuse-unsupported", .run_with = refuse_unsupported},
    {"resolve-image-choices", ir_resolve_image_choices, .if_used = IR_USES_IMAGES},
    {"copy-private-tables", .run = ir_copy_private_tables},
    {"import-matrix-operations", ir_import_matrix_operations, .if_used = IR_USES_MATRICES},
    {"keep-refusals", .run = ir_keep_refusals},
    {"pad-odd-vectors", ir_pad_odd_vectors, .if_used = IR_USES_ODD_LENGTHS},
    {"widen-odd-integers", ir_widen_odd_integers, .if_used = IR_USES_ODD_WIDTHS},
    {"keep-new-refusals", .run = ir_keep_refusals},
    {"lower-to-older-spirv", .run = ir_lower_to_older_spirv},
    {"keep-kernel-names", .run = ir_keep_kernel_names},
};

static spirv_output lower(ir_module *module, const spirv_options *options) {
    translation job = {.module = module, .options = options, .features = ir_usable_features(module, options->target)};
    job.facts = options->format == SPIRV_FORMAT_BINARY ? BINARY : OPENCL_C;
    if (options->buffer_offsets) job.facts |= BUFFER_OFFSETS;
    if (options->range_guard) job.facts |= RANGE_GUARD;
    if (options->gate) job.facts |= GATE;
    if (options->dimensions) job.facts |= DIMENSIONS;
    if (options->checks_bounds) job.facts |= CHECKS_BOUNDS;
    if (options->checks_bounds) job.features &= ~(uint32_t)SPIRV_FEATURE_GENERIC_POINTERS; /* checks need the tags */
    if (job.facts & OPENCL_C) job.features &= ~(uint32_t)(SPIRV_FEATURE_GENERIC_POINTERS | SPIRV_FEATURE_FLOAT_ATOMICS);
    if (module->stays_linkable)
        run_passes(&job, for_a_linked_file, IR_LENGTH(for_a_linked_file));
    else
        run_passes(&job, for_a_driver, IR_LENGTH(for_a_driver));
    return job.output;
}

void ir_provide_groups(ir_module *module, const spirv_options *options) {
    translation job = {.module = module, .options = options};
    for (size_t i = 0; i < IR_LENGTH(for_a_driver); i++) {
        if (for_a_driver[i].run_on_groups) run_passes(&job, &for_a_driver[i], 1);
    }
}

/* ---- The output ---- */

static const char *keep_text(ir_module *module, const char *text) {
    return text ? ir_duplicate(module->results, text, strlen(text) + 1, 1) : NULL;
}

static spirv_emitted_kernel describe_kernel(ir_module *module, const ir_kernel *kernel) {
    if (kernel->refusal) return (spirv_emitted_kernel){.refusal = keep_text(module, kernel->refusal)};
    const ir_function *function = kernel->function;
    uint32_t count = function->parameters.count, own_count = count - function->hidden.count;
    spirv_parameter *parameters = IR_NEW(module->results, spirv_parameter, count);
    for (uint32_t i = 0; i < count; i++) {
        bool is_offset = function->parameters.items[i]->flags & IR_LOCAL_OFFSET;
        spirv_parameter own = {is_offset ? SPIRV_PARAMETER_LOCAL_OFFSET : SPIRV_PARAMETER_ARGUMENT, i};
        parameters[i] = i < own_count ? own : function->hidden.items[i - own_count];
    }
    return (spirv_emitted_kernel){keep_text(module, kernel->entry),
                                  keep_text(module, kernel->kept_refusal),
                                  function->sub_group_width,
                                  parameters,
                                  count,
                                  function->local_size};
}

spirv_output ir_emit(ir_module *module, const spirv_options *options) {
    const spirv_target *target = options->target;
    if (target->address_bits && target->address_bits != module->address_bits)
        ir_fail(&module->arena, SPIRV_UNSUPPORTED,
                "the module has %u-bit addresses, but the device has %u-bit ones; compile it with --target=spirv%u",
                module->address_bits, target->address_bits, target->address_bits);

    uint32_t kernel_count = module->kernels.count;
    for (uint32_t i = 0; options->kernel_titles && i < kernel_count; i++)
        module->kernels.items[i]->title = options->kernel_titles[i];
    spirv_output output = lower(module, options);
    ir_buffer code = options->format == SPIRV_FORMAT_BINARY
                         ? ir_write(module, target)
                         : ir_print(module, target, ir_choose_dialect(options).hooks);
    output.code = ir_duplicate(module->results, code.data, code.size + 1, 1);
    output.size = code.size;
    /* Without it, Intel's CPU driver looks for OpenCL 1.2's functions even for SPIR-V with generic pointers. */
    bool needs_language = options->format == SPIRV_FORMAT_OPENCL_C || (ir_module_uses(module) & IR_USES_GENERIC);
    const char *language = needs_language ? ir_print_build_options(module, target) : "";
    uint32_t unknown = target->features & SPIRV_FEATURE_ROUNDED_DIVISION ? 0 : SPIRV_MATH_ROUNDED_DIVISION;
    output.build_options = ir_format(module->results, "%s%s%s", ir_fit_to_group(&module->arena, options),
                                     spirv_spell_math(output.math & ~unknown).text, language);

    spirv_emitted_kernel *kernels = IR_NEW(module->results, spirv_emitted_kernel, kernel_count);
    for (uint32_t i = 0; i < kernel_count; i++) kernels[i] = describe_kernel(module, module->kernels.items[i]);
    if (module->setup) output.setup = describe_kernel(module, module->setup);
    output.kernels = kernels;
    return output;
}
