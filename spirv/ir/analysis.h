/* Facts about a module: control flow, calls and addresses. */
#ifndef AMBI_SPIRV_IR_ANALYSIS_H
#define AMBI_SPIRV_IR_ANALYSIS_H

#include "spirv/ir/ir.h"

/* Drops unreachable blocks, puts the rest in reverse postorder, finds predecessors and dominators, and gives each phi
 * one operand for each predecessor, in their order. Call it after changing any branch. */
void ir_order_blocks(ir_function *function);
bool ir_dominates(const ir_block *above, const ir_block *below);

static inline bool ir_is_way_back(const ir_block *from, const ir_block *to) {
    return from->index >= to->index;
}

/* The loop that a block starts. */
typedef struct {
    bool is_loop;
    bool header_leaves, latch_leaves; /* by one of its two ways */
    uint32_t exit_count;              /* at least that of the branches which leave it */
    const ir_block *latch;            /* NULL if there are several ways back, or the one can bypass the header */
} ir_loop;

/* One for each block, by its index. It uses the blocks' `scratch`. */
const ir_loop *ir_find_loops(const ir_function *function);

/* A gate lists the blocks at which one loop is entered, if there are several. Were all branches to them, but for those
 * that they dominate, to pass through one new block, the loop would have one entry. Returns each block's gate or NULL,
 * by its index; or NULL if the function has no gate. */
ir_blocks **ir_find_gates(const ir_function *function);

/* Refuses the kernels that reach a refused function, recursion or an import; keeps only the functions and globals that
 * the others need, callees first; and sums up what each function uses. Call it after changing any call or refusal. */
void ir_order_functions(ir_module *module);
void ir_drop_refused(ir_module *module); /* the same, where nothing but refusals can have changed */
uint32_t ir_instruction_uses(const ir_value *instruction);
uint32_t ir_module_uses(const ir_module *module); /* as of ir_order_functions() */

/* Follows casts and constant access chains back, a bounded number of steps, and adds the bytes passed to `*offset`. */
ir_value *ir_base_pointer(ir_value *pointer, int64_t *offset);

/* The bytes that an access chain adds to its base, if all its indices are constant. */
bool ir_constant_chain_offset(const ir_value *chain, int64_t *offset);

/* Gives the returned mark to the function's variables that are only ever loaded and stored, whole and not volatile. */
uint32_t ir_mark_plain_variables(ir_function *function);

/* The text that a pointer into constant memory leads to, or NULL. */
const char *ir_constant_string(ir_module *module, ir_value *pointer);

#endif
