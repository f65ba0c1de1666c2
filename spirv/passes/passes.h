/* The passes. Each takes a checked module and leaves one; pipeline.c lists them in order. */
#ifndef AMBI_SPIRV_PASSES_PASSES_H
#define AMBI_SPIRV_PASSES_PASSES_H

#include "spirv/ir/analysis.h"
#include "spirv/ir/builder.h"
#include "spirv/ir/check.h"

/* ---- The two halves of the pipeline ---- */

/* From what the reader or a builder made to the form that reflection and all other passes expect. */
void ir_prepare(ir_module *module);

/* From there to what the options' format and target can express. What the result points to is in the module's
 * `results`. */
spirv_output ir_emit(ir_module *module, const spirv_options *options);

/* ---- For every target ---- */

/* Each says whether it has changed anything. */
bool ir_separate_kernels(ir_module *module);
bool ir_unwrap_kernels(ir_module *module);
bool ir_mark_contraction(ir_module *module);

void ir_mend_llvm_helper(ir_function *function); /* before its blocks are ordered */
void ir_grow_variables(ir_function *function);
void ir_promote_variables(ir_function *function);
void ir_simplify(ir_function *function);
void ir_pad_vectors(ir_module *module);
void ir_resolve_choices(ir_module *module);
void ir_widen_integers(ir_module *module);
void ir_align_local_parameters(ir_module *module);
void ir_localize_private_globals(ir_module *module);

/* These take one instruction, so that they can share a walk. The first two give its replacement, or NULL. */
ir_value *ir_lower_built_in(ir_builder *builder, ir_value *instruction);
ir_value *ir_expand(ir_builder *builder, ir_value *instruction);
void ir_refuse_built_in_address(const ir_value *instruction);
void ir_mend_copy(ir_value *copy);

/* Checks and simplifies what a pass has left, and brings the order of functions up to date. */
void ir_settle(ir_module *module);

/* ---- For what a target lacks ---- */

void ir_refuse_unsupported(ir_module *module, const spirv_options *options);
void ir_refuse_unconstructed(ir_module *module); /* after every other refusal */
void ir_resolve_generic_pointers(ir_module *module);
void ir_tag_generic_pointers(ir_module *module, const spirv_target *target);
void ir_lower_private_atomics(ir_module *module);
void ir_emulate_half(ir_module *module);
void ir_emulate_float_atomics(ir_module *module);
void ir_provide_work_group_functions(ir_module *module, const spirv_options *options);
uint32_t ir_provide_sub_groups(ir_module *module, const spirv_options *options); /* their size; 0 for the driver's */
bool ir_has_warps(const spirv_options *options);
void ir_pass_down_locals(ir_module *module);
void ir_pin_edge_values(ir_module *module);
void ir_lower_for_binary(ir_module *module);
void ir_avoid_intel_faults(ir_module *module);
void ir_suit_nvidia(ir_module *module);
void ir_suit_pocl(ir_module *module);

/* ---- Hidden parameters: see spirv_options ---- */

void ir_add_buffer_offsets(ir_module *module);
void ir_add_range_guard(ir_module *module);

/* The layout comes before any kernel is left out, so that every output of a module can share one buffer. */
typedef struct ir_state ir_state;
ir_state *ir_lay_out_state(ir_module *module, const spirv_target *target, spirv_output *output); /* NULL if none */
void ir_add_state_buffer(ir_module *module, const ir_state *state);

/* ---- Tools for passes ---- */

ir_value *ir_build_local_index(ir_builder *builder);

/* Changes every type that `change` maps to another, also inside other types. `change` sees parts before wholes, and
 * must keep sizes and alignments. */
void ir_retype(ir_module *module, const ir_type *(*change)(ir_module *module, const ir_type *type));

/* Hands the globals that `selects` picks from kernels down to their callees, as extra parameters. `provide` gives what
 * stands for one in a kernel. */
typedef struct {
    bool (*selects)(const ir_value *global);
    ir_value *(*provide)(ir_function *kernel, ir_value *global);
} ir_handover;
void ir_pass_down(ir_module *module, ir_handover handover);

/* Stands for a kernel's parameter, counted from the last, in any function; ir_pass_down_placeholders() binds it. */
ir_value *ir_placeholder(ir_module *module, const ir_type *type, uint32_t from_last);
void ir_pass_down_placeholders(ir_module *module);

#endif
