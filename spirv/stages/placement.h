/* Puts tasks in stages and on workers. */
#ifndef AMBI_SPIRV_STAGES_PLACEMENT_H
#define AMBI_SPIRV_STAGES_PLACEMENT_H

#include "spirv/stages/dependences.h"

typedef struct {
    const spirv_task *task;
    spirv_placement *placement;
    task_touches touches;
    uint32_t workers; /* that it takes if it is spread */
    bool is_tiny;     /* one worker is done with it sooner than all can meet */
    bool may_be_solo; /* it is tiny, or has only one group anyway */
    bool is_slow;     /* it had better not share its workers */
} placed_task;

typedef struct {
    ir_arena *arena;
    uint32_t most_workers;
    task_touches gate;
    placed_task *tasks;
    uint32_t count;
    uint32_t free_workers[SPIRV_MAX_TASKS + 1]; /* for each stage, the first that no slow task has */
} placer;

/* replicas.c. Fills in the recipe's replicas, marks the touches of them, and gives their writers SPIRV_REPLICATED. */
void choose_replicas(placer *places, const spirv_workload *work, spirv_schedule *schedule);

/* placement.c */
void place_tasks(placer *self);

#endif
