/* What a dialect may offer to a kernel that cuts its groups into teams, and whose groups wait for each other. */
#ifndef AMBI_SPIRV_DRIVERS_TEAMS_H
#define AMBI_SPIRV_DRIVERS_TEAMS_H

#include "spirv/ir/ir.h"

typedef struct {
    uint32_t width;         /* a team's work-items start at a multiple of this, and are a multiple of it */
    uint32_t barrier_count; /* beside the whole group's */

    /* Each takes a barrier's number, and how many work-items wait at it. The second also takes a vote, and says whether
     * any of them has voted. */
    ir_intrinsic barrier, vote;

    /* Each takes the address of a word, and orders memory across the device. The first adds 1, and the second loads. */
    ir_intrinsic release, acquire;
} ir_teams;

#endif
