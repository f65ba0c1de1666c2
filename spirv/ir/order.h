/* Keeps blocks and functions in the order that every pass relies on. */
#ifndef AMBI_SPIRV_IR_ORDER_H
#define AMBI_SPIRV_IR_ORDER_H

#include "spirv/ir/ir.h"

/* Drops unreachable blocks, puts the rest in reverse postorder, finds predecessors and dominators, and gives each phi
 * one operand for each predecessor, in their order. Call it after changing any branch. */
void ir_order_blocks(ir_function *function);
bool ir_dominates(const ir_block *above, const ir_block *below);

static inline bool ir_is_back_edge(const ir_block *from, const ir_block *to) {
    return from->index >= to->index;
}

/* Refuses the kernels that reach a refused function, recursion or an import; keeps only the functions and globals that
 * the others and the exports need, callees first; and sums up what each function uses. Call it after changing any call
 * or refusal. */
void ir_order_functions(ir_module *module);
void ir_drop_refused(ir_module *module); /* the same, where nothing but refusals can have changed */
ir_uses ir_instruction_uses(const ir_value *instruction);
ir_values ir_list_instructions(const ir_function *function, ir_uses uses); /* those with any of these uses */
bool ir_touches_local_memory(const ir_value *instruction);                 /* or generic */
ir_uses ir_module_uses(const ir_module *module);                           /* as of ir_order_functions() */

/* Marks the functions that have an instruction that passes the test, or call one that does. Returns the mark, or 0 if
 * there is none. */
typedef bool ir_instruction_test(const ir_value *instruction, const void *context);
uint32_t ir_mark_functions_with(ir_module *module, ir_instruction_test *test, const void *context);

#endif
