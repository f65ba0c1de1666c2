/* Finds where the lanes of an emulated warp must wait for each other, and in which order they go on. */
#ifndef AMBI_SPIRV_PASSES_GROUPS_STOPS_H
#define AMBI_SPIRV_PASSES_GROUPS_STOPS_H

#include "spirv/ir/ir.h"

/* Adds an IR_OP_WARP_ACTIVE wherever code may rely on lanes that run in step, around volatile accesses to local memory.
 */
void ir_add_lockstep(ir_function *kernel);

/* Gives the kernel's operations on warps, and then its barriers. It adds the stops that loops need. Of lanes that wait
 * at several stops, those at the first in this list should go on first. */
ir_values ir_rank_stops(ir_function *kernel);

bool ir_is_stop(const ir_value *instruction);

#endif
