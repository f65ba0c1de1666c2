/* A checked piece of work. A queue runs it at once, and a graph keeps it to run later. */
#ifndef AMBI_RUNTIME_QUEUE_COMMAND_H
#define AMBI_RUNTIME_QUEUE_COMMAND_H

#include "runtime/kernel/kernel.h"

enum { MAX_PATTERN_SIZE = 128 };

typedef struct {
    ambi_kernel *kernel;
    const ambi_arg *args; /* as many as the kernel has */
    launch_grid grid;
    binding *binding; /* the kernel's own, or a graph's */
    /* Set only for a graph: the parameter that each argument follows, and then the range; or NULL if none does. */
    ambi_parameter **parameters;
} launch_command;

typedef struct {
    ambi_buffer *buffers[2]; /* destination and source; NULL for host memory */
    backend_copy bytes;
    bool is_staged; /* the host memory is Ambi's own */
} copy_command;

typedef struct {
    ambi_buffer *buffer;
    size_t offset; /* in its root */
    size_t size;
    size_t pattern_size;
    unsigned char pattern[MAX_PATTERN_SIZE];
} fill_command;

typedef struct {
    enum { COMMAND_LAUNCH, COMMAND_COPY, COMMAND_FILL } kind;
    union {
        launch_command launch;
        copy_command copy;
        fill_command fill;
    };
} command;

/* Fills in a copy between a buffer and the host. It sets each field where it lies, since clearing or copying the
 * structs would slow small transfers. */
static inline void command_set_transfer(command *self, ambi_buffer *buffer, backend_place on_device,
                                        backend_place on_host, ambi_extent extent, bool to_device) {
    self->kind = COMMAND_COPY;
    copy_command *copy = &self->copy;
    copy->buffers[!to_device] = buffer;
    copy->buffers[to_device] = NULL;
    *(to_device ? &copy->bytes.to : &copy->bytes.from) = on_device;
    *(to_device ? &copy->bytes.from : &copy->bytes.to) = on_host;
    copy->bytes.extent = extent;
    copy->bytes.is_awaited = copy->is_staged = false;
    if (!extent_is_linear(extent)) copy->bytes = copy_simplify(copy->bytes);
}

host_range place_host_range(const backend_place *place, ambi_extent extent);

static inline bool command_writes_host(const command *self) {
    return self->kind == COMMAND_COPY && !self->copy.buffers[0];
}

/* Calls `visit` for each buffer that it touches, until one call fails. */
typedef ambi_status buffer_visitor(buffer_use use, void *argument);
ambi_status command_visit_buffers(const command *self, buffer_visitor *visit, void *argument);

/* buffer_check_access() for each of them. */
ambi_status command_check_access(const command *self);

/* Orders it, and issues it between stream_begin() and stream_end(). */
ambi_status command_run(stream *runner, const command *self);

/* buffer_order() for each of its buffers. */
ambi_status command_order(const command *self, stream *runner);

/* Notes its usage, and gives it to the backend. */
ambi_status command_issue(const command *self, stream *runner);

/* Gives it to a backend's recording instead. Each replay of that then notes its usage. */
ambi_status command_record(const command *self, ambi_context *context, backend_queue *recording);
void command_note_usage(const command *self, const stream *runner);

/* Takes `timed`, the event that has the times of the command that was just issued. */
void command_trace(const command *self, stream *runner, backend_event *timed, uint64_t queued_at);

/* ---- The steps for a launch ---- */

void launch_note_usage(const launch_command *launch, const stream *runner);

/* Also notes its usage, unless `runner` is NULL. */
ambi_status launch_issue(const launch_command *launch, backend_queue *queue, const stream *runner,
                         backend_event **timed);

/* ---- The steps for a copy, inline for small blocking transfers ---- */

ambi_status copy_await_source(const copy_command *copy, stream *runner);

static inline ambi_status copy_order(const copy_command *copy, stream *runner) {
    for (size_t i = 0; i < COUNT_OF(copy->buffers); i++)
        if (copy->buffers[i] && !buffer_is_ordered(copy->buffers[i], runner))
            TRY(buffer_order(copy->buffers[i], runner));
    return AMBI_OK;
}

/* Some drivers copy the source of a write inside the call, even if an earlier read has yet to fill it. */
static inline ambi_status copy_guard_source(const copy_command *copy, stream *runner) {
    return LIKELY(!stream_has_host_writes(runner)) || copy->buffers[1] ? AMBI_OK : copy_await_source(copy, runner);
}

static inline void copy_note_usage(const copy_command *copy, const stream *runner) {
    for (size_t i = 0; i < COUNT_OF(copy->buffers); i++)
        if (copy->buffers[i]) usage_note(&copy->buffers[i]->root->base.usage, stream_so_far(runner));
}

#endif
