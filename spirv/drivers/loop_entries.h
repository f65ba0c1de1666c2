/* Some compilers crash on, or drop instructions from, a loop that can be entered at several blocks. */
#ifndef AMBI_SPIRV_DRIVERS_LOOP_ENTRIES_H
#define AMBI_SPIRV_DRIVERS_LOOP_ENTRIES_H

#include "spirv/ir/ir.h"

/* Sends the branches into such a loop through one new block, which switches to the entry that was meant. */
void ir_give_loops_one_entry(ir_module *module);

#endif
