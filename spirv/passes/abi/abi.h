/* Passes that decide what a driver sees of a kernel: its name and its parameters. */
#ifndef AMBI_SPIRV_PASSES_ABI_ABI_H
#define AMBI_SPIRV_PASSES_ABI_ABI_H

#include "spirv/passes/repair/repair.h"

/* ---- Hidden parameters: see spirv_options ---- */

void ir_add_buffer_offsets(ir_module *module);
void ir_add_range_guard(ir_module *module);
void ir_add_gate(ir_module *module);
void ir_add_dimensions(ir_module *module);

ir_value *ir_add_hidden_parameter(ir_function *kernel, spirv_parameter parameter); /* unless it has that one */

/* Stands for a hidden parameter in any function. ir_pass_down_hidden_values() then gives it to each kernel that needs
 * it and lacks it. */
ir_value *ir_hidden_value(ir_module *module, spirv_parameter parameter);
void ir_pass_down_hidden_values(ir_module *module);

/* With `records`, kernels that may fault take a record; otherwise they print. `exits_free_barriers` says that a barrier
 * does not wait for a work-item that has left the kernel. */
void ir_lower_kernel_faults(ir_module *module, bool records, bool exits_free_barriers);

/* These fill in a spirv_kernel_fault. The first counts the work-item, and is then ir_begin_if() it is the first. */
ir_block *ir_begin_first_fault(ir_builder *builder, ir_value *record, ir_value *kind, ir_value *kernel_name);
ir_value *ir_build_fault_field(ir_builder *builder, ir_value *record, const ir_type *type, size_t offset);
void ir_store_fault_field(ir_builder *builder, ir_value *record, size_t offset, ir_value *value);
void ir_copy_fault_text(ir_builder *builder, ir_value *record, size_t offset, ir_value *text);

/* ---- Program-scope variables ---- */

/* The layout comes before every other pass. It gives a function for the setup to call first, or NULL. */
ir_function *ir_lay_out_variables(ir_module *module, const spirv_target *target, spirv_variables *variables);
void ir_add_variables_buffer(ir_module *module);

void ir_add_setup(ir_module *module, ir_function *relocation);
void ir_refuse_unconstructed(ir_module *module); /* after every other refusal */

/* ---- What only a kernel can declare ---- */

/* Hands the globals that `selects` picks from kernels down to their callees, as extra parameters. `provide` gives what
 * stands for one in a kernel. */
typedef struct {
    bool (*selects)(const ir_value *global);
    ir_value *(*provide)(ir_function *kernel, ir_value *global);
} ir_handover;
void ir_pass_down(ir_module *module, ir_handover handover);
bool ir_has_global(const ir_module *module, bool (*selects)(const ir_value *global));

void ir_add_dynamic_locals(ir_module *module);
void ir_pass_down_locals(ir_module *module);
void ir_localize_private_globals(ir_module *module);
void ir_copy_private_tables(ir_module *module); /* in place of the last, for a module that stays linkable */

/* The local variables that a kernel names, laid end to end. */
typedef struct {
    ir_values variables;
    uint64_t *offsets, size;
} ir_local_layout;
ir_local_layout ir_lay_out_locals(const ir_function *kernel);

/* Turns the kernel's local arguments into offsets in a new variable of this size. False if it has none. */
bool ir_move_local_arguments(ir_function *kernel, uint64_t size);

/* Sets each kernel's `entry`: its own name if OpenCL C allows it and no other kernel has it. */
void ir_name_kernels(ir_module *module);

/* ---- For a module that stays linkable ---- */

/* Gives each refused kernel and export a body that only says why: see IR_REFUSAL_PREFIX. */
void ir_keep_refusals(ir_module *module);

/* Sets each kernel's `entry` to its name, with a number if that repeats, as a constructor's may. */
void ir_keep_kernel_names(ir_module *module);

#endif
