/* Proves values to be the same for a whole work-group, as far as a short search can. */
#ifndef AMBI_SPIRV_DRIVERS_UNIFORM_H
#define AMBI_SPIRV_DRIVERS_UNIFORM_H

#include "spirv/ir/ir.h"

/* Whether all work-items go round the loop that a block starts equally often. */
typedef bool ir_loop_test(const ir_block *header, const void *context);

/* Whether a value of `function` is surely the same for all work-items on the same iteration. */
bool ir_is_surely_uniform(const ir_function *function, ir_value *value, ir_loop_test *iterates_together,
                          const void *context);

#endif
