/* A command of a graph, which owns its arguments. */
#ifndef AMBI_RUNTIME_QUEUE_GRAPH_COMMAND_H
#define AMBI_RUNTIME_QUEUE_GRAPH_COMMAND_H

#include "runtime/queue/command.h"

/* What has happened to a command since fusion last saw it. */
typedef enum { CHANGE_NONE, CHANGE_OF_VALUE, CHANGE_OF_PROOF } command_change;

/* A launch's own, for each variant that it has needed. All are kept, since queued replays may use any. */
typedef struct {
    binding *variants[VARIANTS];
} own_bindings;

typedef struct {
    command work;
    size_t number;  /* of a launch, as ambi_graph_set_arg() counts: the two of one expression have the same */
    ambi_arg *args; /* a launch's; the bytes of each value that is passed by pointer are the command's too */
    own_bindings own;
    command_change change;
    struct fused_launch *fused; /* runs instead of this command and the next few; or NULL */
} graph_command;

static inline bool graph_command_runs_kernel(const graph_command *self) {
    return self->work.kind == COMMAND_LAUNCH && !self->work.launch.grid.is_empty;
}

/* A command ends in two steps, after a failure too. The first need not wait for its replays: they have left their usage
 * on each argument. */
ambi_status graph_command_init(graph_command *self, const command *work);
void graph_command_drop_arguments(graph_command *self);
void graph_command_clear(graph_command *self);

/* A failure changes nothing. */
ambi_status graph_command_set_arg(graph_command *self, size_t index, const ambi_arg *arg);

/* Without recordings in the backend, a launch gets a binding to itself, so that a replay sets no argument. */
ambi_status launch_take_own_binding(launch_command *launch, own_bindings *own);
void own_bindings_destroy(own_bindings *own);

#endif
