/* Replaces runs of a graph's launches by fused kernels. Nothing here fails: what cannot be fused stays as it is. */
#ifndef AMBI_RUNTIME_FUSION_H
#define AMBI_RUNTIME_FUSION_H

#include "runtime/node.h"
#include "spirv/fusion/fusion.h"

/* An object of its own, since replays may still be queued when an update replaces it. */
typedef struct fused_launch {
    object base;
    command order;
    size_t span;           /* the nodes that it stands for */
    ambi_arg *args;        /* borrowed from those nodes */
    spirv_source *sources; /* of all but the last */
    own_bindings own;
} fused_launch;

static inline const command *node_command(const node *self) {
    return self->fused ? &self->fused->order : &self->order;
}

static inline size_t node_span(const node *self) {
    return self->fused ? self->fused->span : 1;
}

/* After an argument has been set. The graph must not be replayed before fusion_update(). */
void fusion_note_update(node *changed, size_t index);

/* Sees to the nodes that are new or have changed. */
void fusion_update(node *nodes, size_t count);

#endif
