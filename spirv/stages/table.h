/* The table as the merged kernel reads it, and the arithmetic that the schedule and the table agree on.
 *
 * It is a table_head and then the stages. A stage is a stage_head and then a row for each task: a row_head, a row_axis
 * for each dimension, and the arguments. Places are bytes from the table's start. */
#ifndef AMBI_SPIRV_STAGES_TABLE_H
#define AMBI_SPIRV_STAGES_TABLE_H

#include "spirv/fusion/summary.h"
#include "spirv/stages/stages.h"

/* The kernel reads four fields at a time, so those that it needs together are together. */
enum { TABLE_ALIGNMENT = 16, CELL_SIZE = 8, LOCAL_ALIGNMENT = 128 };

typedef struct {
    uint64_t gate;
    uint32_t workers, unused;
} table_head;

typedef struct {
    uint32_t end;
    uint32_t workers; /* that take part, from the first on */
    uint32_t arrival; /* the place from which on its rows overlap the meeting */
    uint32_t unused;
} stage_head;

typedef struct {
    uint32_t end;
    uint32_t waits;                  /* for the worker's earlier tasks */
    uint32_t first_item, item_count; /* of the worker's work-items, those that are in its teams */

    uint32_t first_worker, worker_mask; /* (worker - first) & mask is the first group that a worker runs */
    uint32_t is_spread;                 /* otherwise only a worker with group 0 runs any, and it runs all */
    uint32_t groups;

    uint32_t body, teams;
    uint32_t team_width, width_reciprocal;

    uint32_t group_items; /* the rest of a team is idle */
    uint32_t first_barrier;
    uint32_t local_start, local_stride; /* of the teams' local memory */
} row_head;

typedef struct {
    uint32_t size, offset, group, groups;
} row_axis;

/* item * width_reciprocal >> this is the item's team. It is exact in groups of up to MAX_MERGED_GROUP. */
enum { RECIPROCAL_BITS = 20, MAX_MERGED_GROUP = 1024 };

/* A worker's local memory: the variables of meeting.c; the slots' values and a copy of the table, unless the kernel is
 * unrolled; and the teams' own. */
enum { LOCAL_SLOTS = 32 };

enum { WARP = 32 };

static inline uint64_t divide_up(uint64_t amount, uint64_t divisor) {
    return (amount + divisor - 1) / divisor;
}

static inline uint64_t round_up(uint64_t amount, uint64_t multiple) {
    return divide_up(amount, multiple) * multiple;
}

static inline uint64_t least_of(uint64_t a, uint64_t b) {
    return a < b ? a : b;
}

static inline uint64_t most_of(uint64_t a, uint64_t b) {
    return a > b ? a : b;
}

static inline uint64_t table_place_in_local(uint32_t buffer_count) {
    return round_up(LOCAL_SLOTS + (SPIRV_FIRST_OWNER_SLOT + buffer_count) * CELL_SIZE, LOCAL_ALIGNMENT);
}

static inline uint64_t cells_of_value(const spirv_arg *arg) {
    return arg->kind == SPIRV_ARG_BUFFER || arg->kind == SPIRV_ARG_LOCAL ? 0 : divide_up(arg->size, CELL_SIZE);
}

/* In its row. An index equal to the count gives the row's size. */
uint32_t row_place_of_argument(const spirv_kernel *signature, uint32_t dimensions, uint32_t index);

/* A task's range in the groups that it is run in. */
typedef struct {
    spirv_ranged_launch ranged;
    uint64_t counts[3], groups, group_items;
} task_shape;

task_shape task_shape_of(const spirv_task *task, const spirv_placement *placement);

/* The instructions that one work-item runs, by the present values of the arguments. */
uint64_t task_guess_work(const task_shape *shape);

/* Why a task is too large to be merged, or NULL. `nanoseconds` gets a guess at its time. */
const char *task_find_excess(const spirv_workload *work, const spirv_schedule *schedule, const task_shape *shape,
                             uint64_t item_work, uint64_t *nanoseconds);

/* One team's local memory, whose first bytes are those of the kernel's variables. */
uint64_t task_local_bytes(const spirv_task *task, uint64_t static_bytes);

/* NULL if the recipe lacks it. */
const spirv_body *recipe_find_body(const spirv_recipe *recipe, spirv_body wanted);
spirv_body body_of(const spirv_task *task);

/* A display's watchdog allows two seconds or more, and the guesses may be far too low. */
enum { MOST_NANOSECONDS = 20 * 1000 * 1000 };

#endif
