/* The commands that a queue records into a graph. Each owns its arguments. graph/ fuses and replays them. */
#ifndef AMBI_RUNTIME_QUEUE_GRAPH_COMMAND_H
#define AMBI_RUNTIME_QUEUE_GRAPH_COMMAND_H

#include "runtime/queue/command.h"

/* What has happened to a command since fusion last saw it: nothing; a new value that is only passed on; or a change
 * on which the proof that it may be fused depends. */
typedef enum { CHANGE_NONE, CHANGE_OF_VALUE, CHANGE_OF_PROOF } command_change;

/* Bindings that one recorded launch has to itself, for each variant that it has needed. All are kept, since queued
 * replays may use any. */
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

/* A recording cannot be queued again while it runs, so replays take turns among a few. */
enum { RECORDINGS = 4 };

struct ambi_graph {
    object base;
    os_mutex lock; /* for everything below, once the graph is the user's */
    graph_command *commands;
    size_t count;
    size_t capacity;
    size_t launches;       /* as the user counts them */
    size_t *launch_starts; /* the index of each one's first command; with room for `capacity` */
    bool writes_host;
    bool fuses;
    bool has_changes; /* since fusion last saw the commands */
    bool was_updated; /* since its last replay */
    struct recording *recordings[RECORDINGS];
    usage dropped; /* of the recordings that updates have made stale */
    unsigned turn;
};

ambi_status graph_add(ambi_graph *self, const command *work);

/* A command is destroyed in two steps. The first need not wait for its replays, which have noted their usage on each
 * argument. */
void graph_command_drop_arguments(graph_command *self);
void graph_command_clear(graph_command *self);

/* A failure changes nothing. */
ambi_status graph_command_set_arg(graph_command *self, size_t index, const ambi_arg *arg);

/* Without recordings in the backend, a launch gets a binding to itself, so that a replay sets no argument. */
ambi_status launch_take_own_binding(launch_command *launch, own_bindings *own);
void own_bindings_destroy(own_bindings *own);

#endif
