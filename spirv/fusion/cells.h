/* Keeps a place in a buffer in private variables, which the driver turns into registers. Memory is read only if a load
 * comes before any store, and written once, only if some store ran. That holds whatever the control flow is. */
#ifndef AMBI_SPIRV_FUSION_CELLS_H
#define AMBI_SPIRV_FUSION_CELLS_H

#include "spirv/ir/builder.h"

/* The variables are the fused kernel's. Other functions name them freely, and must be inlined into it. */
typedef struct {
    ir_value *value, *address, *is_held, *is_changed;
    uint32_t alignment; /* that every store so far has promised */
    uint64_t forks;     /* of the paths that the address has taken since it was last veiled */
} cell;

/* For accesses of this size, at the kernel's start. */
cell cell_create(ir_builder *entry, const ir_value *access, ir_value *buffer);

/* What stands for an access. */
ir_value *cell_build_load(ir_builder *builder, const cell *self, const ir_value *load);
void cell_build_store(ir_builder *builder, cell *self, const ir_value *store, ir_value *value);

/* Adds an integer to the address that is 0, which the compiler cannot know. */
void cell_build_address_veil(ir_builder *builder, const cell *self, ir_value *zero);

/* After the last access. */
void cell_build_write_back(ir_builder *builder, const cell *self);

#endif
