/* The parts of ir_emulate_warps(). A stop is an operation on a warp, or a barrier. */
#ifndef AMBI_SPIRV_PASSES_GROUPS_EMULATION_H
#define AMBI_SPIRV_PASSES_GROUPS_EMULATION_H

#include "spirv/passes/groups/lanes.h"
#include "spirv/passes/opt/one_barrier.h"

/* ---- reliance.c ---- */

void ir_mark_reliance_on_lockstep(ir_function *kernel); /* before Ambi adds local memory of its own */

/* ---- stops.c ---- */

bool ir_is_stop(const ir_value *instruction);

/* Whether a loop waits for another work-item; with `for_lock`, only by trying to take a lock. */
bool ir_has_waiting_loop(const ir_function *kernel, bool for_lock);

/* Adds an IR_OP_WARP_ACTIVE wherever code may rely on lanes that run in step: around volatile accesses to local memory.
 */
void ir_add_lockstep(ir_function *kernel);

/* Adds the stops that loops need, and lists all of them, barriers last. Of lanes that wait at several stops, those at
 * the first in the list should go on first. */
ir_values ir_rank_stops(ir_function *kernel);

/* ---- turns.c ---- */

void ir_take_turns(ir_function *kernel, uint32_t capacity);

/* ---- emulation.c: arrays in local memory ---- */

ir_value *ir_lanes_load(const ir_lanes *lanes, ir_value *array, ir_value *lane);

/* The mask of the lanes whose element compares so with `value`. It adds a loop. */
ir_value *ir_lanes_where(const ir_lanes *lanes, ir_value *array, ir_op comparison, ir_value *value);

#endif
