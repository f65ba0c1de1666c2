/* A plan with the parts that only fuse.c needs. It holds no size, address or value, so one fused kernel serves many
 * sets of arguments. */
#ifndef AMBI_SPIRV_FUSION_PLAN_H
#define AMBI_SPIRV_FUSION_PLAN_H

#include "spirv/fusion/summary.h"

typedef struct {
    const spirv_summary *summary;
    uint32_t *parameters; /* for each argument: the fused kernel's parameter */
    bool *rereads;        /* for each argument: it reads, from memory, what an earlier member may have written */
    uint32_t *copies;     /* for each access: its register copy, counted from 1; 0 if it goes to memory */
} plan_member;

typedef struct {
    spirv_plan plan; /* comes first, so that a pointer to it leads here */
    plan_member *members;
    bool *is_unaliased; /* for each parameter */
} full_plan;

#endif
