/* The user's queue: a borrowed stream, and the graph that it may be recording. */
#ifndef AMBI_RUNTIME_QUEUE_QUEUE_H
#define AMBI_RUNTIME_QUEUE_QUEUE_H

#include "runtime/core/kernel_faults.h"
#include "runtime/queue/command.h"

struct ambi_queue {
    object base;
    stream *stream;
    _Atomic(ambi_graph *) open_graph; /* that it is recording; or NULL */
    os_mutex graph_lock;              /* for changing that, or what it points to */
};

extern const object_type queue_type;

/* With a reference and no handle. `native` is NULL, or the application's own queue. */
ambi_status queue_create(ambi_context *context, bool timing, void *native, ambi_queue **queue);

/* Runs the command, or adds it to the open graph. */
ambi_status queue_submit(ambi_queue *queue, const command *work);

/* ambi_launch() for arguments that need no check. Neither the kernel nor the buffers need a handle. `parameters` is as
 * in launch_command, and has been read. */
ambi_status queue_launch(ambi_queue *queue, ambi_kernel *kernel, const ambi_range *range, const ambi_arg *args,
                         ambi_parameter **parameters);

/* The same where the range may be a parameter, and an argument a parameter or an address. */
ambi_status queue_launch_with_stand_ins(ambi_queue *queue, ambi_kernel *kernel, const ambi_range *range,
                                        const ambi_arg *args);

/* handle_enter() for a call that a graph cannot hold. */
static inline ambi_status queue_enter_unrecorded(ambi_queue *queue, const char *call) {
    TRY(handle_enter(queue, &queue_type));
    if (!atomic_load(&queue->open_graph)) return AMBI_OK;
    return fail(AMBI_ERROR_INVALID_ARGUMENT,
                "%s cannot be recorded in a graph; call it after ambi_graph_end(), or on another queue", call);
}

/* ambi_event_elapsed() without its checks. */
ambi_status events_measure(ambi_event *start, ambi_event *end, uint64_t *nanoseconds);

#endif
