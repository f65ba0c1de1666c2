/* Merges runs of a graph's launches, fused or not, and its small copies and fills, into one launch each. Nothing here
 * fails, but for a replay: what cannot be merged stays as it is. */
#ifndef AMBI_RUNTIME_GRAPH_MERGING_H
#define AMBI_RUNTIME_GRAPH_MERGING_H

#include "runtime/graph/fusion.h"
#include "spirv/stages/stages.h"

/* A context keeps these by their recipes. */
typedef struct {
    object base;
    ambi_kernel *kernel; /* NULL if the driver refused it, which it would do again */
    spirv_recipe recipe; /* its bodies' summaries are good only until the kernel is built */
} merged_kernel;

/* Of whether a merged launch is faster than its parts. */
typedef struct {
    bool is_open, has_lost;
    unsigned replays, samples;
    uint64_t best[2];          /* nanoseconds, merged and not */
    ambi_event *markers[2];    /* around the sample that is yet to be read; or NULL */
    uint64_t host_nanoseconds; /* that it took to issue */
} merged_trial;

/* The table on the device, for one stream. */
typedef struct table_copy {
    const stream *runner;
    ambi_buffer *buffer;
    struct table_image *image; /* NULL if the buffer's contents are not known */
    uint64_t version;          /* of the table that the image and the changes add up to */
    uint64_t changes[SPIRV_CHANGE_COUNT];
    uint32_t meetings;
    struct table_copy *next;
} table_copy;

typedef struct merged_launch {
    graph_step step;
    merged_kernel *code;
    spirv_schedule *schedule;
    uint32_t turns;     /* the most that it makes, if it stands for the whole turn of a loop; otherwise 1 */
    spirv_table table;  /* for the present values */
    uint64_t version;   /* of the table */
    table_copy *copies; /* one for each stream that has run it */
    merged_trial trial;
} merged_launch;

static inline merged_launch *merged_of(const graph_command *head) {
    return (merged_launch *)head->merged;
}

/* An unrolled kernel has its table built in. */
static inline size_t table_size_on_device(const merged_launch *self) {
    return self->code->recipe.is_unrolled ? 0 : self->schedule->recipe.table_size;
}

/* As fusion_note_update(). */
void merging_note_update(ambi_graph *graph, graph_command *changed, size_t index);

/* After fusion_update(). */
void merging_update(ambi_graph *graph);

/* Orders and issues the merged launch that starts at a command. */
ambi_status merging_issue(ambi_graph *graph, const graph_command *head, stream *runner);

/* ---- Between the files of this folder ---- */

/* Consecutive parts. Each is one task. */
typedef struct {
    ambi_graph *graph;
    graph_command *first, *end;
} part_run;

#define FOR_EACH_PART(part, run)                                                                                       \
    for (graph_command * (part) = (run).first; (part) < (run).end; (part) += part_span(part))

/* NULL for a transfer that has none. */
static inline const launch_command *launch_of(const ambi_graph *graph, const graph_command *part) {
    if (part->work.kind == COMMAND_LAUNCH) return &part_work(part)->launch;
    return part->as_launch ? &graph->transfers->commands[part->as_launch - 1].work.launch : NULL;
}

/* Whether a schedule has to hold for any value of it. */
static inline bool argument_varies(const graph_command *self, size_t index) {
    return graph_command_parameter(self, index) || (index < 64 && (self->set_values >> index & 1));
}

/* describe.c. The caller frees work->tasks, also after a failure. */
ambi_status merging_describe(part_run self, spirv_workload *work);

/* merged_kernels.c. Finds or builds a kernel that covers the recipe, and gives a reference to it. */
ambi_status merged_kernel_get(ambi_context *context, const spirv_recipe *recipe, merged_kernel **found);

/* merged_launch.c. The first sets head->merged, which after a failure is only fit to be dropped. It takes the schedule
 * in any case. The second is false if the tasks have outgrown their schedule. */
ambi_status merged_launch_install(ambi_graph *graph, graph_command *head, size_t span, const spirv_workload *work,
                                  spirv_schedule *schedule);
bool merged_launch_refresh(merged_launch *self, const spirv_workload *work);
ambi_status merged_launch_run(ambi_graph *graph, merged_launch *self, stream *runner);

/* command_run(), which also notes the use of the graph, and of the step unless that is NULL. */
ambi_status step_run(ambi_graph *graph, graph_step *step, const command *work, stream *runner);

/* table_copies.c. The first gives the runner's copy, which it brings up to date. After the second, a copy is written
 * anew before its next use. */
ambi_status table_copy_get(merged_launch *self, stream *runner, table_copy **found);
void table_copy_forget(table_copy *copy);
void table_copies_release(merged_launch *self);

/* trial.c */
void trial_drop_sample(merged_trial *self);

#endif
