/* A command of a graph, which owns its arguments. */
#ifndef AMBI_RUNTIME_NODE_H
#define AMBI_RUNTIME_NODE_H

#include "runtime/command.h"

/* What has happened to a node since fusion last saw it. */
typedef enum { CHANGE_NONE, CHANGE_OF_VALUE, CHANGE_OF_PROOF } node_change;

/* A launch's own, for each variant that it has needed. All are kept, since queued replays may use any. */
typedef struct {
    binding *variants[VARIANTS];
} own_bindings;

typedef struct {
    command order;
    size_t number;  /* of a launch, as ambi_graph_set_arg() counts: the two of one expression have the same */
    ambi_arg *args; /* a launch's; the bytes of each value that is passed by pointer are the node's too */
    own_bindings own;
    node_change change;
    struct fused_launch *fused; /* runs instead of this node and the next few; or NULL */
} node;

static inline bool node_runs_kernel(const node *self) {
    return self->order.kind == COMMAND_LAUNCH && !self->order.launch.grid.is_empty;
}

/* A node ends in two steps, after a failure too. The first need not wait for its replays: they have left their usage on
 * each argument. */
ambi_status node_init(node *self, const command *order);
void node_drop_arguments(node *self);
void node_clear(node *self);

/* A failure changes nothing. */
ambi_status node_set_arg(node *self, size_t index, const ambi_arg *arg);

/* Without recordings in the backend, a launch gets a binding to itself, so that a replay sets no argument. */
ambi_status launch_take_own_binding(launch_command *launch, own_bindings *own);
void own_bindings_destroy(own_bindings *own);

#endif
