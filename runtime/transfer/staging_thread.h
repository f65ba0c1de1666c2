/* The host's half of asynchronous staged transfers: a thread that runs tasks in order.
 *
 * It takes no stream's submit lock, because some drivers block the thread that queues a wait until the host event is
 * signalled.
 */
#ifndef AMBI_RUNTIME_TRANSFER_STAGING_THREAD_H
#define AMBI_RUNTIME_TRANSFER_STAGING_THREAD_H

#include "runtime/core/stream.h"
#include "runtime/transfer/pack.h"

/* Wait for `after`, move a chunk, signal `host_event`. It holds a reference to each event; either may be NULL. */
typedef struct staging_task {
    ambi_event *after;
    chunk_move move;
    ambi_event *host_event;
    struct staging_task *next;
} staging_task;

typedef struct staging_thread staging_thread;

/* Runs a task on the calling thread, and drops its references. */
ambi_status staging_task_run(ambi_context *context, staging_task *task);

ambi_status staging_thread_create(ambi_context *context, staging_thread **created);

/* Runs the tasks that are left first. */
void staging_thread_destroy(staging_thread *self);

/* Takes a copy, with references of its own. A task that fails loses the context, as there is no caller to tell. */
ambi_status staging_thread_send(staging_thread *self, const staging_task *task);

#endif
