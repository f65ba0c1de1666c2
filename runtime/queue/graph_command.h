/* The commands that a queue records into a graph. Each owns its arguments. graph/ fuses and replays them.
 *
 * A graph is one flat list, into which other graphs are copied. A loop is a stretch of it that holds only launches:
 * see graph/loops.c. */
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

/* A graph and the copies of it in others share this. */
typedef struct {
    object base;
    ambi_buffer *state;         /* a spirv_loop_state */
    atomic_bool is_left_closed; /* by the work that has been queued; not at first, nor after a failed replay */
    uint32_t max_turns;
    backend_pinned seen; /* where the host gets a copy of the state */
} graph_loop;

typedef struct {
    command work;
    size_t number;  /* of a launch, as ambi_graph_set_arg() counts: the two of one expression have the same */
    ambi_arg *args; /* a launch's, and a spare for its gate; the bytes of values passed by pointer are its own too */
    own_bindings own;
    command_change change;
    uint64_t last_value_change; /* the graph's `value_changes` after its own last one; or 0 */
    bool stays_separate;
    struct fused_launch *fused; /* runs instead of this command and the next few; or NULL */

    /* These are graph/merging.c's. */
    struct graph_step *merged; /* runs instead of this command, or its fused launch, and the next few; or NULL */
    uint64_t set_values;       /* a bit for each argument that has been set to another value */
    size_t as_launch;          /* of a copy or a fill: its place in the graph's `transfers`, counted from 1; or 0 */
    unsigned unrollings;       /* the unrolled kernels that `merged` has had */
    bool is_regrouped;         /* `fused` has changed */
    bool is_faster_alone;

    ambi_buffer *gate;  /* the state of the innermost loop around it, or NULL. It is to run only while that is open. */
    graph_loop *loop;   /* with a reference, if a loop's turn starts with it; otherwise NULL */
    size_t loop_length; /* the commands of that turn */
} graph_command;

static inline bool graph_command_runs_kernel(const graph_command *self) {
    return self->work.kind == COMMAND_LAUNCH && !self->work.launch.grid.is_empty;
}

/* The places where it may hold a buffer: a launch's arguments, a copy's destination and source, or a fill's one. */
size_t graph_command_count_places(const graph_command *self);
ambi_buffer *graph_command_buffer(const graph_command *self, size_t place); /* or NULL */

/* The place holds a buffer. It takes over the reference to another, which has the same offset and size. */
void graph_command_replace_buffer(graph_command *self, size_t place, ambi_buffer *buffer);

/* The parameter that an argument of a launch follows, or NULL. The index after the last argument's is the range's. */
static inline ambi_parameter *graph_command_parameter(const graph_command *self, size_t index) {
    return self->work.launch.parameters ? self->work.launch.parameters[index] : NULL;
}

static inline ambi_parameter *graph_command_range_parameter(const graph_command *self) {
    return graph_command_parameter(self, self->work.launch.kernel->arg_count);
}

/* A recording cannot be queued again while it runs, so replays take turns among a few. */
enum { RECORDINGS = 4 };

struct ambi_graph {
    object base;
    os_mutex lock; /* for everything below, once the graph is the user's */
    graph_command *commands;
    size_t count;
    size_t capacity;
    size_t launches;               /* as the user counts them */
    size_t *launch_starts;         /* the index of each one's first command; with room for `capacity` */
    bool may_read_old_temporaries; /* since an argument was set, so that they need memory of their own */
    bool writes_host;
    bool has_loops;
    bool has_temporaries;
    bool fuses;
    bool has_merged;
    bool has_schedule;               /* that holds for its present arguments */
    ambi_graph *transfers;           /* launches that merged launches run in place of its copies and fills; or NULL */
    bool has_changes;                /* since its steps were last made ready */
    bool was_updated;                /* since its last replay, so that its recordings were dropped */
    bool is_immutable;               /* the backend has refused it a mutable recording */
    uint64_t value_changes;          /* that a mutable recording can follow */
    struct buffer_census *census;    /* while it is being recorded; or NULL */
    struct parameter_uses *followed; /* once it is the user's; or NULL */
    struct recording *recordings[RECORDINGS];
    usage dropped; /* of the recordings that updates have made stale */
    unsigned current_recording;
};

/* A launch that these add needs launch_replan() before it can run. */
ambi_status graph_add(ambi_graph *self, const command *work);

/* Adds a copy of another graph's command, with its place in any loop. */
ambi_status graph_add_copy(ambi_graph *self, const graph_command *original);

/* The same for all of its commands. A failure adds none. */
ambi_status graph_add_graph(ambi_graph *self, const ambi_graph *other);

/* A command is destroyed in two steps. The first need not wait for its replays, which have noted their usage on each
 * argument. */
void graph_command_drop_arguments(graph_command *self);
void graph_command_clear(graph_command *self);

/* A failure changes nothing. */
ambi_status graph_command_set_arg(graph_command *self, size_t index, const ambi_arg *arg);

/* Plans a recorded launch for its present arguments and gate, over `range` or with NULL the range that it has. A
 * failure changes nothing. */
ambi_status launch_replan(launch_command *launch, const ambi_range *range, own_bindings *own);

/* The same for a command whose arguments are new, and so may take too much local memory. */
ambi_status graph_command_rebind(graph_command *self);

/* Without recordings in the backend, a launch gets a binding to itself, so that a replay sets no argument. */
ambi_status launch_take_own_binding(launch_command *launch, own_bindings *own);
void own_bindings_destroy(own_bindings *own);

#endif
