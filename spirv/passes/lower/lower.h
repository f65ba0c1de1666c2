/* Passes that supply what a target lacks, or refuse the kernels that need it. */
#ifndef AMBI_SPIRV_PASSES_LOWER_LOWER_H
#define AMBI_SPIRV_PASSES_LOWER_LOWER_H

#include "spirv/passes/opt/opt.h"

/* These take one instruction, so that they can share a walk. The first two give its replacement, or NULL. */
ir_value *ir_lower_built_in(ir_builder *builder, ir_value *instruction);
ir_value *ir_expand(ir_builder *builder, ir_value *instruction);
void ir_refuse_built_in_address(const ir_value *instruction);

void ir_narrow_doubles(ir_module *module);
void ir_refuse_unsupported(ir_module *module, const spirv_options *options);
void ir_emulate_float_atomics(ir_module *module);
void ir_lower_private_atomics(ir_module *module);
void ir_emulate_half(ir_module *module);
void ir_pin_edge_values(ir_module *module);
void ir_lower_to_older_spirv(ir_module *module);
ir_value *ir_compare_addresses(ir_builder *builder, const ir_value *comparison); /* of pointers, as integers */

typedef struct {
    bool mends, inverts;
} ir_division_rules;
void ir_lower_divisions(ir_module *module, ir_division_rules rules);

ir_value *ir_build_local_index(ir_builder *builder);

/* Takes three floats that were halves, and gives a float that rounds to the half which fma() would give. */
ir_value *ir_build_half_fma(ir_builder *builder, ir_value *const *operands);

#endif
