/* The kernel that counts the turns of a graph's loop, and decides whether there is another. */
#ifndef AMBI_SPIRV_TURN_KERNEL_H
#define AMBI_SPIRV_TURN_KERNEL_H

#include "spirv/spirv.h"

typedef struct {
    uint32_t is_open; /* first, so that the state can be a gate: see spirv_options */
    uint32_t turns;
} spirv_loop_state;

/* For one work-item. `turns` may be `state`, if nobody wants the count. The output is SPIR-V.
 *
 *     kernel void loop_turn(global spirv_loop_state *state, global uint *condition, global uint *turns,
 *                           uint max_turns, uint enters) {
 *         *turns = state->turns = enters ? 0 : state->turns + 1;
 *         state->is_open = state->turns < max_turns && *condition != 0;
 *     }
 */
spirv_status spirv_emit_turn_kernel(const spirv_target *target, spirv_output **output, spirv_error *error);

#endif
