/* Copies code within a module. To bring functions of several binaries together, read them into one module. */
#ifndef AMBI_SPIRV_IR_CLONE_H
#define AMBI_SPIRV_IR_CLONE_H

#include "spirv/ir/ir.h"

/* The copy's blocks are in order. */
ir_function *ir_clone_function(const ir_function *original);

ir_function *ir_wrap_function(ir_function *inner); /* a function like it, which only calls it */

/* Replaces every call in `function` by its callee's body, to any depth. Gives up, leaving calls and returning false,
 * once it has copied `budget` instructions. */
bool ir_inline_calls(ir_function *function, uint32_t budget);

/* The same, for the callees that have all of these uses. What it copies is taken off the budget. */
bool ir_inline_calls_that_use(ir_function *function, ir_uses uses, uint32_t *budget);

uint32_t ir_count_instructions(const ir_function *function);
uint32_t ir_copying_budget(const ir_module *module); /* the instructions that a pass may add */

#endif
