/* Merging: runs many launches as one, whatever their ranges. Each launch is a task. Tasks that need nothing from each
 * other's groups share a stage, and between stages all groups meet.
 *
 *   spirv_schedule_tasks()  for given buffers      how many tasks can be merged, in which stages and on which groups
 *   spirv_merge()           once for some kernels  a module whose one kernel runs any table of them
 *   spirv_write_table()     for given values       the ranges and arguments of the tasks, in the order of their stages
 *
 * An unrolled kernel has its table built in, but for the values of arguments. It is faster, and serves one schedule.
 *
 * A group of the merged launch is a worker. It is cut into teams, each of which runs one of a task's groups at a time.
 */
#ifndef AMBI_SPIRV_STAGES_STAGES_H
#define AMBI_SPIRV_STAGES_STAGES_H

#include "spirv/fusion/fusion.h"

enum { SPIRV_MAX_TASKS = 256, SPIRV_MAX_MERGED_BUFFERS = 240, SPIRV_MAX_REPLICAS = 16 };

/* ---- What there is to do ---- */

typedef struct {
    spirv_ranged_launch ranged;
    bool range_varies;         /* the schedule is to hold for any range of as many dimensions */
    size_t static_local_bytes; /* as the driver counts them */
} spirv_task;

typedef struct {
    const spirv_task *tasks;
    size_t task_count;
    const spirv_bound_arg *gate; /* or NULL; the tasks run only while its first 32 bits are not 0 */

    const spirv_target *target;
    spirv_format format;
    uint32_t compute_units;
    size_t local_bytes, parameter_bytes;
    bool is_cpu;
    bool takes_large_tasks; /* which would be faster alone */
    bool may_unroll;
} spirv_workload;

/* ---- Schedules ---- */

/* A kernel that tasks run, as the merged kernel holds it. */
typedef struct {
    const spirv_summary *summary;
    uint64_t module_id;
    uint32_t kernel, dimensions;
    bool follows_pointers;
    bool has_partial_warps;

    /* Set by spirv_measure_bodies() or spirv_merge(). */
    uint32_t local_bytes;
    bool has_barriers;
} spirv_body;

/* A small part of a buffer of which every worker but the first has a copy, since it runs all tasks that write there. */
typedef struct {
    uint64_t owner, offset, size;
    uint64_t place; /* in a worker's copies */
} spirv_replica;

/* All that a merged kernel depends on. */
typedef struct {
    spirv_body *bodies;
    uint32_t body_count;
    uint32_t group_size, buffer_count, value_count;
    const spirv_target *target;
    spirv_format format;

    /* The rest is for an unrolled kernel. A schedule leaves the table to its caller. */
    bool is_unrolled;
    spirv_replica replicas[SPIRV_MAX_REPLICAS];
    uint32_t replica_count, replica_bytes;
    const void *table; /* the cells, and then their slots */
    size_t table_size; /* of the cells */
} spirv_recipe;

typedef enum {
    SPIRV_SPREAD,     /* its groups are dealt out to the workers */
    SPIRV_SOLO,       /* one worker runs them all */
    SPIRV_REPLICATED, /* every worker runs them all, on its own replicas */
} spirv_sharing;

typedef struct {
    uint32_t stage;
    uint32_t phase;        /* within a stage, a worker finishes one phase before it starts the next */
    bool overlaps_meeting; /* the next stage needs it, and all later phases, only on the workers that run them */
    spirv_sharing sharing;
    uint32_t first_worker;
    uint32_t awaited;   /* a task of the stage before that kept it out of that stage; otherwise its own number */
    size_t group[3];    /* for a kernel that does not see its groups */
    uint64_t item_work; /* a guess at the instructions that one work-item runs */
} spirv_placement;

typedef struct {
    uint32_t task_count;  /* how many, from the first, can be one launch; may be 0 */
    const char *obstacle; /* why the next cannot join them; NULL if there is no next */

    /* The rest is set only if there are tasks. */
    const spirv_placement *placements; /* of each task */
    const uint32_t *order;             /* of the tasks in the table */
    uint32_t stage_count;
    uint32_t most_workers;
    uint32_t most_turns;       /* that one launch may make of a loop, for a watchdog's sake */
    const void *const *owners; /* of the buffers, in the order of the kernel's parameters */
    uint32_t owner_count;
    spirv_recipe recipe;
} spirv_schedule;

spirv_status spirv_schedule_tasks(const spirv_workload *work, spirv_schedule **schedule, spirv_error *error);
void spirv_schedule_free(spirv_schedule *schedule);

/* ---- The kernel ---- */

/* Its parameters: these, the recipe's buffers, and its values of 64 bits. A kernel that reads a table takes changes for
 * its values, and an unrolled one the tasks' arguments. */
enum {
    SPIRV_MERGED_BUFFER,     /* SPIRV_MEETING_BYTES that start as zeros; then the table, or each worker's replicas */
    SPIRV_MERGED_LOCAL,      /* spirv_table.local_bytes */
    SPIRV_MERGED_TABLE_SIZE, /* of the cells in the buffer, so 0 for an unrolled kernel */
    SPIRV_MERGED_MEETING,    /* 0 unless spirv_table.meets; then 1 and 2 in turn, among the launches on one buffer */
    SPIRV_MERGED_TURNS,      /* how often the stages are run, at most */
    SPIRV_MERGED_OWNERS,
};

enum { SPIRV_CHANGE_COUNT = 8, SPIRV_MEETING_BYTES = 512 };

/* Whether a kernel that was made from one recipe can run the tables of another. */
bool spirv_recipe_covers(const spirv_recipe *made, const spirv_recipe *wanted);

spirv_status spirv_measure_bodies(spirv_recipe *recipe, spirv_error *error);

/* The module can be emitted only as the recipe says, and only while that and the modules of its bodies last. */
spirv_status spirv_merge(spirv_recipe *recipe, spirv_module **module, spirv_error *error);

/* ---- Tables ---- */

/* The kernel adds to each cell the parameter that its slot names: 1 for the first change, and so on through the owners,
 * whose addresses are added. 0 adds nothing. */
enum { SPIRV_FIRST_OWNER_SLOT = 1 + SPIRV_CHANGE_COUNT };

static inline size_t spirv_table_bytes(size_t table_size) {
    return table_size + table_size / sizeof(uint64_t);
}

typedef struct {
    uint64_t *cells;  /* the caller's, with room for spirv_table_bytes(): a byte for each one's slot follows them */
    uint64_t *values; /* likewise, for those of an unrolled kernel */
    uint32_t workers;
    size_t local_bytes;
    bool meets;
} spirv_table;

/* The workload is the schedule's, but for what may vary. `made` is the kernel's recipe. False if the tasks have
 * outgrown the schedule, or the table is not the one that the kernel has built in. */
bool spirv_write_table(const spirv_workload *work, const spirv_schedule *schedule, const spirv_recipe *made,
                       spirv_table *table);

#endif
