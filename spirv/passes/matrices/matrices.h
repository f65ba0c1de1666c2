/* Passes for a sub-group's matrices. Those that are values first become fragments: private arrays, with a lane's
 * elements. Device headers write fragments from the start. The few operations on fragments then go to a driver's own
 * instructions, or become plain code. */
#ifndef AMBI_SPIRV_PASSES_MATRICES_MATRICES_H
#define AMBI_SPIRV_PASSES_MATRICES_MATRICES_H

#include "spirv/passes/matrices/form.h"

/* A load or a store. */
typedef struct {
    ir_fragment fragment;
    ir_value *memory;
    ir_value *stride; /* in elements */
    bool is_along;    /* its lines in memory are those of the fragment; otherwise they cross them */
} ir_transfer;

/* The hardware's instructions. Any function may be NULL. */
typedef struct {
    /* The smallest shape that fills an instruction, for each pair of types. False past the last. */
    bool (*list)(const spirv_target *target, uint32_t index, spirv_matrix_shape *shape);

    /* sum += a * b, where a listed shape has their types, their lanes and a depth that divides theirs. */
    void (*multiply)(ir_builder *builder, const spirv_matrix_shape *shape, const ir_fragment *a, const ir_fragment *b,
                     const ir_fragment *sum);

    /* For a matrix without padding, whose lines in memory are aligned to 16 bytes. False if it builds nothing. */
    bool (*load)(ir_builder *builder, const spirv_target *target, const ir_transfer *transfer);

    /* What replaces an operation on copies, or NULL. Its context is the target. */
    ir_rewriter *copy;
} ir_matrix_unit;

/* While a module is prepared: the first before a function is checked, and the second for whole kernels. */
void ir_mend_matrix_instructions(ir_function *function);
void ir_split_matrices(ir_module *module);

/* For a driver: the first once sub-groups are chosen, and the second once address spaces are known. */
void ir_multiply_matrices(ir_module *module, const spirv_target *target, const ir_matrix_unit *unit);
void ir_transfer_matrices(ir_module *module, const spirv_target *target, const ir_matrix_unit *unit);

/* For a linked file. */
void ir_import_matrix_operations(ir_module *module);

/* ---- Between these passes ---- */

/* For a kernel that calls nothing with matrices. */
void ir_turn_values_to_fragments(ir_function *kernel, uint32_t lanes);

#endif
