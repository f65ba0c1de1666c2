/* Facts about a module: its loops, and where its pointers lead. */
#ifndef AMBI_SPIRV_ANALYSIS_ANALYSIS_H
#define AMBI_SPIRV_ANALYSIS_ANALYSIS_H

#include "spirv/ir/order.h"

/* The loop that a block starts. */
typedef struct {
    bool is_loop;
    bool has_barrier;                 /* in a block of its own, not in a callee */
    bool header_leaves, latch_leaves; /* by one of its two ways */
    uint32_t exit_count;              /* at least that of the branches which leave it */
    const ir_block *latch;            /* NULL if there are several ways back, or the one can bypass the header */
} ir_loop;

bool ir_has_barrier(const ir_block *block);

/* One for each block, by its index. It uses the blocks' `scratch`. */
const ir_loop *ir_find_loops(const ir_function *function);

/* Finds the loops that can be entered at several blocks. For each such block, by its index, the result lists all the
 * entries of its loop; it has NULL for other blocks, and is NULL if there is no such loop. */
ir_blocks **ir_find_shared_entries(const ir_function *function);

/* Follows casts and constant access chains back, a bounded number of steps, and adds the bytes passed to `*offset`. */
ir_value *ir_base_pointer(ir_value *pointer, int64_t *offset);

/* Gives the returned mark to the function's variables that are only ever loaded and stored, whole and not volatile. */
uint32_t ir_mark_plain_variables(ir_function *function);

/* The text that a pointer into constant memory leads to, or NULL. */
const char *ir_constant_string(ir_module *module, ir_value *pointer);

#endif
