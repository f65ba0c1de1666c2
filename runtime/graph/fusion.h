/* Replaces runs of a graph's launches by fused kernels. Nothing here fails: what cannot be fused stays as it is. */
#ifndef AMBI_RUNTIME_GRAPH_FUSION_H
#define AMBI_RUNTIME_GRAPH_FUSION_H

#include "runtime/queue/graph_command.h"
#include "spirv/fusion/fusion.h"

/* An object of its own, since replays may still be queued when an update replaces it. */
typedef struct fused_launch {
    object base;
    command work;
    size_t span;           /* the commands that it stands for */
    ambi_arg *args;        /* borrowed from those commands */
    spirv_source *sources; /* of all but the last */
    own_bindings own;
} fused_launch;

static inline const command *step_work(const graph_command *self) {
    return self->fused ? &self->fused->work : &self->work;
}

static inline size_t step_span(const graph_command *self) {
    return self->fused ? self->fused->span : 1;
}

/* After an argument has been set. The graph must not be replayed before fusion_update(). */
void fusion_note_update(graph_command *changed, size_t index);

/* Sees to the commands that are new or have changed. */
void fusion_update(graph_command *commands, size_t count);

#endif
