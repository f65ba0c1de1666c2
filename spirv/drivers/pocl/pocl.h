/* Cures for the faults of PoCL's compiler (3.1 and 7.1). It runs a work-group as loops over its work-items, one loop
 * from each barrier to the next, and goes wrong where it misjudges what is the same for all of them. */
#ifndef AMBI_SPIRV_DRIVERS_POCL_POCL_H
#define AMBI_SPIRV_DRIVERS_POCL_POCL_H

#include "spirv/ir/builder.h"

void pocl_open_endless_loops(ir_module *module);
void pocl_part_early_returns(ir_module *module);
void pocl_unify_barriers(ir_module *module);
void pocl_unshare_loop_variables(ir_module *module);
void pocl_copy_struct_arguments(ir_module *module);
void pocl_keep_locals_shared(ir_module *module);
void pocl_prevent_reloads(ir_module *module);
void pocl_renew_ids(ir_module *module);
void pocl_chain_comparisons(ir_module *module);
ir_rewriter pocl_hide_extremes, pocl_subtract_unsigned;

ir_value *pocl_build_opaque_zero(ir_builder *builder); /* of 32 bits, which seems to differ between work-items */

/* From a side of the work-group. PoCL learns that it is 0 only once it has made its loops. */
ir_value *pocl_build_late_zero(ir_builder *builder, ir_value *group_size);

#endif
