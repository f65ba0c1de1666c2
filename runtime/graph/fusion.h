/* Replaces runs of a graph's launches by fused kernels. Nothing here fails: what cannot be fused stays as it is. */
#ifndef AMBI_RUNTIME_GRAPH_FUSION_H
#define AMBI_RUNTIME_GRAPH_FUSION_H

#include "runtime/queue/overwritten.h"
#include "spirv/fusion/fusion.h"

/* A launch that stands for several commands. It is an object of its own, since replays may still be queued when an
 * update replaces it. */
typedef struct graph_step {
    object base;
    command work;
    size_t span;    /* the commands that it stands for */
    ambi_arg *args; /* borrowed from those commands, and a spare for its gate */
    own_bindings own;
} graph_step;

typedef struct fused_launch {
    graph_step step;
    spirv_source *sources; /* where each argument but the last comes from */
} fused_launch;

/* A part is a command, or the fused launch that starts with it. */
static inline const command *part_work(const graph_command *self) {
    return self->fused ? &self->fused->step.work : &self->work;
}

static inline size_t part_span(const graph_command *self) {
    return self->fused ? self->fused->step.span : 1;
}

/* A step is a part, or the merged launch that starts with it. */
static inline const command *step_work(const graph_command *self) {
    return self->merged ? &self->merged->work : part_work(self);
}

static inline size_t step_span(const graph_command *self) {
    return self->merged ? self->merged->span : part_span(self);
}

/* The commands that a replay issues. */
#define FOR_EACH_STEP(step, graph)                                                                                     \
    for (const graph_command *(step) = (graph)->commands; (step) < (graph)->commands + (graph)->count;                 \
         (step) += step_span(step))

/* After an argument has been set, or with the index after the last the range. The graph must not be replayed before
 * fusion_update(). */
void fusion_note_update(graph_command *changed, size_t index);

/* Fuses the commands that are new or have changed, or parts them again. */
void fusion_update(graph_command *commands, size_t count);

/* ---- Between the files of this folder ---- */

static inline ambi_kernel *kernel_of(const graph_command *self) {
    return self->work.launch.kernel;
}

static inline const launch_grid *grid_of(const graph_command *self) {
    return &self->work.launch.grid;
}

/* To the log and the trace. */
bool fusion_is_reported(void);
void fusion_report(const char *format, ...) PRINTF_LIKE(1);

/* describe.c. `args` has room for the arguments of all the launches. */
ambi_status fusion_describe_launches(const graph_command *commands, size_t count, spirv_launch *launches,
                                     spirv_bound_arg *args);
spirv_sequence fusion_describe_range(const graph_command *first);

/* fused_launch.c. The first sets members->fused, which after a failure is only fit to be dropped. */
ambi_status fused_launch_install(const spirv_plan *plan, graph_command *members);
void fused_launch_gather_args(fused_launch *self, const graph_command *members);
void fused_launches_drop(graph_command *commands, size_t count);

/* fused_kernels.c. Finds or builds the plan's kernel, and gives a reference to it. `title` is as in module_label. */
ambi_status fused_kernel_get(ambi_context *context, const spirv_plan *plan, const char *title, ambi_kernel **kernel);

#endif
