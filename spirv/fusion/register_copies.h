/* A register copy holds one element of a buffer in private variables, which the driver turns into registers. Memory is
 * read only if a load comes before any store, and written once, only if some store ran. That holds whatever the control
 * flow is. */
#ifndef AMBI_SPIRV_FUSION_REGISTER_COPIES_H
#define AMBI_SPIRV_FUSION_REGISTER_COPIES_H

#include "spirv/ir/builder.h"

/* The variables are the fused kernel's. Other functions name them freely, and must be inlined into it. */
typedef struct {
    ir_value *value, *address, *is_held, *is_changed;
    uint32_t alignment; /* the least that any store so far has promised */
    uint64_t forks;     /* branches passed since the address was last made opaque */
} register_copy;

/* Adds the variables, with the type of this access, and initialises them at the kernel's start. */
register_copy register_copy_create(ir_builder *entry, const ir_value *access, ir_value *buffer);

/* These build what replaces a load or a store. */
ir_value *register_copy_load(ir_builder *builder, const register_copy *self, const ir_value *load);
void register_copy_store(ir_builder *builder, register_copy *self, const ir_value *store, ir_value *value);

/* Adds an opaque zero to the address, so that the compiler cannot follow the address further back. */
void register_copy_hide_address(ir_builder *builder, const register_copy *self, ir_value *zero);

/* After the last access. */
void register_copy_write_back(ir_builder *builder, const register_copy *self);

#endif
