/* Cures for the faults of Mesa's compilers: Rusticl's front end, and llvmpipe, its device on the CPU. */
#ifndef AMBI_SPIRV_DRIVERS_MESA_MESA_H
#define AMBI_SPIRV_DRIVERS_MESA_MESA_H

#include "spirv/ir/builder.h"

void mesa_inline_image_functions(ir_module *module);
void mesa_take_bools_as_bytes(ir_module *module);
void mesa_mask_loads(ir_module *module);
void mesa_complete_libclc(ir_module *module);

/* instructions.c */
ir_rewriter mesa_fold_constant_cast, mesa_count_sub_group, mesa_widen_half_fma, mesa_add_zero_product,
    mesa_state_alignment;

ir_rewriter mesa_keep_denormals;

#endif
