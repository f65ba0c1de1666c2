/* Facts about a module: its loops, where its pointers lead, and its math modes. */
#ifndef AMBI_SPIRV_ANALYSIS_ANALYSIS_H
#define AMBI_SPIRV_ANALYSIS_ANALYSIS_H

#include "spirv/ir/order.h"

/* Describes the loop, if any, of which a block is the header. */
typedef struct {
    bool is_loop;
    bool has_barrier;          /* in one of its blocks; callees do not count */
    bool latch_leaves;         /* the latch ends in a test that can leave the loop */
    uint32_t exit_count;       /* never less than the number of branches that leave it */
    const ir_block *latch;     /* where its one back edge starts; NULL if it has several, or can be entered elsewhere */
    const ir_value *only_exit; /* its only branch out, if that ends the header or the latch; otherwise NULL */
    const ir_block *outer;     /* for any block: the header of the innermost other loop that holds it, or NULL */
} ir_loop;

bool ir_has_barrier(const ir_block *block);
bool ir_runs_barrier(const ir_block *block); /* its own, or a callee's */

static inline bool ir_is_group_barrier(const ir_value *instruction) {
    return instruction->op == SpvOpControlBarrier && instruction->operands[0]->literal == SpvScopeWorkgroup;
}

/* One for each block, by its index. It uses the blocks' `scratch`. */
const ir_loop *ir_find_loops(const ir_function *function);

/* The iterations, to within one, of a loop whose test counts up to a constant; otherwise 0. */
uint64_t ir_count_trips(const ir_block *header, const ir_value *test);

/* Gives each block, by its index, a position in an order that keeps every loop in one piece, and in which only back
 * edges go back. `last` is the position of the last block of the loop that it heads, or else its own. */
typedef struct {
    uint32_t first, last;
} ir_span;
const ir_span *ir_lay_out_blocks(const ir_function *function, const ir_loop *loops);
const ir_block *const *ir_blocks_by_position(const ir_function *function, const ir_span *spans); /* and then NULL */

/* Says of each block, by its index, whether some work-items of a work-group or a sub-group may be there without the
 * others. It is false only where that is certain. `is_entered_apart` says the same of the function. */
const bool *ir_find_divergence(const ir_function *function, SpvScope scope, bool is_entered_apart);

/* Finds the loops that can be entered at several blocks. For each such block, by its index, the result lists all the
 * entries of its loop; it has NULL for other blocks, and is NULL if there is no such loop. */
ir_blocks **ir_find_shared_entries(const ir_function *function);

/* Follows casts and constant access chains back, a bounded number of steps, and adds the bytes passed to `*offset`. */
ir_value *ir_base_pointer(ir_value *pointer, int64_t *offset);

/* The same, through any access chain. */
ir_value *ir_root_pointer(ir_value *pointer);

/* Whether an integer or an address is sure to be a multiple of a power of two. False if that is hard to tell. */
bool ir_is_multiple_of(const ir_value *value, uint32_t power);

/* Gives the returned mark to the function's variables that are only ever loaded and stored, whole and not volatile. */
uint32_t ir_mark_plain_variables(ir_function *function);

/* Whether one of `declared_globals` is among spirv_reflection.variables, and whether it is fixed there. */
bool ir_is_named_variable(const ir_value *global);
bool ir_is_fixed_variable(const ir_value *global);

/* The text that a pointer into a constant or a read-only global leads to, or NULL. */
const char *ir_constant_string(ir_module *module, ir_value *pointer);

/* The scalar type of the floats that an instruction computes with; NULL if it has none, or only moves them. */
const ir_type *ir_float_type_of(const ir_value *instruction);

/* Sets the function's own `math`, once it is checked. */
void ir_find_math(ir_function *function);

/* What the kernel is to be built with, and IR_MATH_MATTERS; or 0. Contraction is in the code instead. */
uint32_t ir_kernel_math(const ir_kernel *kernel);

#endif
