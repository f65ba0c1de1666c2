/* The pass that cures each fault, in the order that they run. Faults with no row here are cured by a dialect's hooks,
 * or by the code that asks spirv_has_fault() for them. */
#include "spirv/drivers/workarounds.h"
#include "spirv/drivers/compilers.h"
#include "spirv/drivers/denormals.h"
#include "spirv/drivers/intel/intel.h"
#include "spirv/drivers/library.h"
#include "spirv/drivers/loop_entries.h"
#include "spirv/drivers/mesa/mesa.h"
#include "spirv/drivers/null_address.h"
#include "spirv/drivers/nvidia/nvidia.h"
#include "spirv/drivers/pocl/pocl.h"

typedef struct {
    spirv_fault fault;
    void (*pass)(ir_module *module);
    ir_rewriter *rewriter; /* in place of a pass, where one instruction at a time will do */
} workaround;

static const workaround for_any_format[] = {
    {SPIRV_FAULT_KEEPS_DENORMALS, .pass = ir_flush_denormals},
    {SPIRV_FAULT_ENDLESS_LOOP, .pass = pocl_open_endless_loops},
    {SPIRV_FAULT_EARLY_RETURN, .pass = pocl_part_early_returns},
    {SPIRV_FAULT_BARRIER_CHOICE, .pass = pocl_unify_barriers},
    {SPIRV_FAULT_WRONG_LANES, .pass = intel_keep_from_vectoriser},
    {SPIRV_FAULT_SEVERAL_ENTRIES, .pass = ir_give_loops_one_entry},
    {SPIRV_FAULT_GROUP_SHARES_COUNTER, .pass = pocl_unshare_loop_variables},
    {SPIRV_FAULT_LOCAL_MADE_PRIVATE, .pass = pocl_keep_locals_shared},
    {SPIRV_FAULT_SAVED_IDS, .pass = pocl_renew_ids},
    {SPIRV_FAULT_MISJUDGED_MAD_SAT, .rewriter = ir_expand_mad_sat},
    {SPIRV_FAULT_SIGNED_MAGNITUDE, .rewriter = pocl_subtract_unsigned},
    {SPIRV_FAULT_JOINED_COMPARISONS, .pass = pocl_chain_comparisons},
    {SPIRV_FAULT_FOLDED_EXTREMES, .rewriter = pocl_hide_extremes},
    {SPIRV_FAULT_LATE_RELOAD, .pass = pocl_prevent_reloads},
    {SPIRV_FAULT_CONFUSED_IMAGES, .pass = mesa_inline_image_functions},
    {SPIRV_FAULT_CONSTANT_VECTOR_CAST, .rewriter = mesa_fold_constant_cast},
    {SPIRV_FAULT_FULL_LAST_SUB_GROUP, .rewriter = mesa_count_sub_group},
    {SPIRV_FAULT_FMA_OF_ZERO, .rewriter = mesa_add_zero_product},
    {SPIRV_FAULT_LIBRARY_FLUSHES, .rewriter = mesa_keep_denormals},
    {SPIRV_FAULT_HALF_FMA, .rewriter = mesa_widen_half_fma},
    {SPIRV_FAULT_HALF_FRACTION, .rewriter = intel_mend_half_fraction},
    {SPIRV_FAULT_FLOAT_SHUFFLE, .rewriter = intel_shuffle_bits},
    {SPIRV_FAULT_THREE_HALVES, .rewriter = ir_store_three_halves},
    {SPIRV_FAULT_UNREACHED_LOAD, .pass = mesa_mask_loads},
    {SPIRV_FAULT_INCOMPLETE_LIBCLC, .pass = mesa_complete_libclc},
};

/* Only OpenCL C makes a null pointer the address 0. From SPIR-V a driver chooses its own. */
static const workaround for_opencl_c[] = {
    {SPIRV_FAULT_LOCAL_AT_NULL, .pass = ir_keep_locals_off_null},
    {SPIRV_FAULT_PRIVATE_AT_NULL, .pass = ir_keep_privates_off_null},
};

static const workaround for_ptx[] = {
    {SPIRV_FAULT_VECTOR_QUOTIENT, .rewriter = nvidia_divide_by_component},
    {SPIRV_FAULT_CHAINED_SATURATION, .rewriter = nvidia_saturate_by_minimum},
    {SPIRV_FAULT_BYTE_OF_VECTOR, .rewriter = nvidia_shift_byte_out},
    {SPIRV_FAULT_SHORT_NEGATION, .rewriter = nvidia_negate_in_32_bits},
    {SPIRV_FAULT_TIMID_UNROLLING, .pass = nvidia_hint_unrolling},
    {SPIRV_FAULT_NARROW_LOCAL_ACCESSES, .pass = nvidia_align_tiles},
    {SPIRV_FAULT_WARP_SHARES_COUNTER, .pass = nvidia_unshare_loop_variables},
    {SPIRV_FAULT_CONTRACTS_ANYWAY, .pass = nvidia_round_products},
};

static const workaround for_readers[] = {
    {SPIRV_FAULT_SHARED_STRUCT_ARGUMENT, .pass = pocl_copy_struct_arguments},
    {SPIRV_FAULT_BOOL_PARAMETER, .pass = mesa_take_bools_as_bytes},
    {SPIRV_FAULT_CONSTRUCTED_COMPOSITE, .rewriter = intel_construct_by_inserting},
    {SPIRV_FAULT_NESTED_INDICES, .rewriter = intel_index_by_steps},
    {SPIRV_FAULT_VECTOR_LOGIC, .rewriter = intel_split_logic},
    {SPIRV_FAULT_VECTOR_COLLECTIVE, .rewriter = intel_split_collective},
    {SPIRV_FAULT_TYPED_GENERIC_QUERY, .rewriter = intel_query_byte_pointer},
    {SPIRV_FAULT_UNSIZED_COPY, .rewriter = intel_give_copy_size},
    {SPIRV_FAULT_UNSTATED_ALIGNMENT, .rewriter = mesa_state_alignment},
    {SPIRV_FAULT_PARALLEL_EDGES, .pass = intel_join_parallel_edges},
};

static void apply(ir_module *module, const spirv_target *target, const workaround *list, size_t count) {
    for (const workaround *row = list; row < list + count; row++) {
        if (!spirv_has_fault(target, row->fault)) continue;
        if (row->pass)
            row->pass(module);
        else
            ir_rewrite(module, row->rewriter, NULL);
    }
}

static bool speaks_ptx(const spirv_options *options) {
    return options->format == SPIRV_FORMAT_OPENCL_C && options->target->dialect == SPIRV_DIALECT_PTX;
}

ir_dialect ir_choose_dialect(const spirv_options *options) {
    static const c_hooks none;
    static const ir_matrix_unit no_unit;
    if (speaks_ptx(options))
        return (ir_dialect){&nvidia_hooks,         nvidia_warp(options->target), true,
                            nvidia_add_atomically, &nvidia_tensor_cores,         &nvidia_teams};
    bool has_engines =
        options->format == SPIRV_FORMAT_BINARY && (options->target->features & SPIRV_FEATURE_INTEL_MATRICES);
    return (ir_dialect){.hooks = &none, .matrix_unit = has_engines ? &intel_matrix_engines : &no_unit};
}

bool spirv_fast_matrix_shape(const spirv_target *target, uint32_t index, spirv_matrix_shape *shape) {
    spirv_format format = target->dialect == SPIRV_DIALECT_PTX ? SPIRV_FORMAT_OPENCL_C : SPIRV_FORMAT_BINARY;
    const ir_matrix_unit *unit = ir_choose_dialect(&(spirv_options){.format = format, .target = target}).matrix_unit;
    return unit->list && unit->list(target, index, shape);
}

static bool asks_for_address_space(const ir_module *module) {
    for (uint32_t i = 0; i < module->functions.count; i++) {
        if (!(module->functions.items[i]->uses & IR_USES_GENERIC)) continue;
        IR_FOR_INSTRUCTIONS (query, module->functions.items[i])
            if (query->op == SpvOpGenericCastToPtrExplicit || query->op == SpvOpGenericPtrMemSemantics) return true;
    }
    return false;
}

uint32_t ir_usable_features(const ir_module *module, const spirv_target *target) {
    bool is_confused = spirv_has_fault(target, SPIRV_FAULT_ONE_ADDRESS_SPACE) && asks_for_address_space(module);
    return target->features & ~(is_confused ? (uint32_t)SPIRV_FEATURE_GENERIC_POINTERS : 0);
}

const char *ir_fit_to_group(ir_arena *arena, const spirv_options *options) {
    bool must_fit = options->fitted_group && spirv_has_fault(options->target, SPIRV_FAULT_GREEDY_REGISTERS);
    return must_fit ? nvidia_fit_registers(arena, options->fitted_group) : "";
}

void ir_avoid_compiler_faults(ir_module *module, const spirv_options *options) {
    apply(module, options->target, for_any_format, IR_LENGTH(for_any_format));
    if (options->format == SPIRV_FORMAT_OPENCL_C) apply(module, options->target, for_opencl_c, IR_LENGTH(for_opencl_c));
    if (!speaks_ptx(options)) return;
    apply(module, options->target, for_ptx, IR_LENGTH(for_ptx));
    nvidia_enlarge_local_memory(module, options);
}

void ir_avoid_reader_faults(ir_module *module, const spirv_target *target) {
    apply(module, target, for_readers, IR_LENGTH(for_readers));
}
