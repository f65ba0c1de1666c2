/* A checked piece of work. A queue runs it at once, and a graph keeps it to run later. */
#ifndef AMBI_RUNTIME_QUEUE_COMMAND_H
#define AMBI_RUNTIME_QUEUE_COMMAND_H

#include "runtime/kernel/kernel.h"
#include "runtime/memory/box.h"
#include "runtime/memory/buffer.h"

enum { MAX_PATTERN_SIZE = 128, MAX_SHORT_TRANSFER = 64 << 10 };

typedef struct {
    ambi_kernel *kernel;
    const ambi_arg *args; /* as many as the kernel has */
    launch_grid grid;
    binding *binding; /* the kernel's own, or a graph's */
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

/* Inline and in place: clearing the union, or copying the places about, would show in the time of a small transfer. */
static inline void command_set_transfer(command *self, ambi_buffer *buffer, backend_place on_device,
                                        backend_place on_host, ambi_extent extent, bool to_device) {
    self->kind = COMMAND_COPY;
    copy_command *copy = &self->copy;
    copy->buffers[!to_device] = buffer;
    copy->buffers[to_device] = NULL;
    *(to_device ? &copy->bytes.to : &copy->bytes.from) = on_device;
    *(to_device ? &copy->bytes.from : &copy->bytes.to) = on_host;
    copy->bytes.extent = extent;
    copy->is_staged = false;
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

/* The steps of running it: order it before stream_begin(), then note its usage and issue it. */
ambi_status command_order(const command *self, stream *runner);
void command_note_usage(const command *self, usage use);
ambi_status command_issue(const command *self, stream *runner);

/* Adds the kernel's name, and what may have caused it, to the message of a launch that the driver refused. */
void launch_explain_failure(const launch_command *launch) __attribute__((cold));

/* The steps for a launch, inline for repeat.c. */
static inline void launch_note_usage(const launch_command *launch, usage use) {
    ambi_kernel *kernel = launch->kernel;
    usage_note(&kernel->base.usage, use);
    for (const ambi_arg *arg = launch->args, *end = arg + kernel->signature->arg_count; arg < end; arg++) {
        object *used = arg_object(arg);
        if (used)
            usage_note(arg->kind == AMBI_ARG_BUFFER ? &((ambi_buffer *)used)->root->base.usage : &used->usage, use);
    }
    if (kernel->signature->follows_pointers) usage_note(&kernel->base.context->indirect_usage, use);
}

/* `*held_at` is the binding's count of changes when it last held these arguments. It is brought up to date. */
static inline ambi_status launch_issue(const launch_command *launch, ambi_context *context, backend_queue *queue,
                                       backend_event **timed, uint64_t *held_at) {
    binding *bound = launch->binding;
    ambi_status status = AMBI_OK;
    os_lock(&bound->lock);
    if (UNLIKELY(bound->changes != *held_at)) {
        status = binding_set(bound, launch->args, &launch->grid);
        *held_at = status == AMBI_OK ? bound->changes : BINDING_UNKNOWN;
    }
    if (status == AMBI_OK) status = BACKEND(context, launch, queue, bound->handle, &launch->grid.padded, timed);
    os_unlock(&bound->lock);
    if (status != AMBI_OK) launch_explain_failure(launch);
    return status;
}

/* Issues it to a backend's recording instead. */
ambi_status command_record(const command *self, ambi_context *context, backend_queue *recording);

ambi_status command_run(stream *runner, const command *self);

/* Runs a copy to or from host memory, and waits for it. */
ambi_status command_run_and_wait(stream *runner, const command *self);

#endif
