/* Generic pointers, for a target that has none. The passes run in this order. */
#ifndef AMBI_SPIRV_PASSES_GENERIC_GENERIC_H
#define AMBI_SPIRV_PASSES_GENERIC_GENERIC_H

#include "spirv/passes/opt/opt.h"

void ir_narrow_stored_pointers(ir_module *module);
void ir_resolve_generic_pointers(ir_module *module);
void ir_tag_generic_pointers(ir_module *module);

/* A generic pointer that stays has its space in the top bits of its address. */
enum { IR_TAG_SHIFT = 61 };
uint64_t ir_tag_for(SpvStorageClass storage);
ir_value *ir_build_tag_test(ir_builder *builder, ir_value *pointer, SpvStorageClass storage);

static inline bool ir_is_generic(const ir_type *type) {
    return ir_points_to(type, SpvStorageClassGeneric);
}

#endif
