#include "runtime/transfer/staging_thread.h"

#include "base/os.h"
#include "runtime/trace/trace.h"
#include "runtime/transfer/copy_threads.h"

#include <stdlib.h>

struct staging_thread {
    ambi_context *context;
    os_thread thread;
    os_mutex lock; /* for everything below */
    os_condition changed;
    staging_task *first;
    staging_task **end;
    bool stopping;
};

static ambi_status move_chunk(ambi_context *context, const chunk_move *move) {
    size_t bytes = extent_bytes(move->part.extent);
    uint64_t start = trace_now();
    atomic_fetch_add(&context->host_moves, 1);
    if (!atomic_load(&context->lost)) copy_threads_run(context->copy_threads, chunk_move_part, move, bytes);
    atomic_fetch_sub(&context->host_moves, 1);
    TRACE_HOST(start, "staging", move->to_packed ? "pack" : "unpack", "{sI}", "bytes", (json_int_t)bytes);
    return context_check(context);
}

ambi_status staging_task_run(ambi_context *context, staging_task *task) {
    ambi_status status = context_check(context);
    if (status == AMBI_OK && task->after) status = RETRY_OR_LOSE(context, event_wait(task->after));
    if (status == AMBI_OK) status = move_chunk(context, &task->move);
    /* Signal it whatever happened, or the stream would hang. A failure has lost the context by now, so waiters see it.
     */
    if (task->host_event &&
        RETRY_OR_LOSE(context, context->backend->host_event_signal(task->host_event->handle)) != AMBI_OK)
        status = AMBI_ERROR_DEVICE_LOST;
    object_release((object *)task->after);
    object_release((object *)task->host_event);
    task->after = task->host_event = NULL;
    return status;
}

static staging_task *next_task(staging_thread *self) {
    os_lock(&self->lock);
    while (!self->first && !self->stopping) os_condition_wait(&self->changed, &self->lock);
    staging_task *task = self->first;
    if (task) self->first = task->next;
    if (!self->first) self->end = &self->first;
    os_unlock(&self->lock);
    return task;
}

static void *run_tasks(void *argument) {
    staging_thread *self = argument;
    for (staging_task *task; (task = next_task(self)); free(task)) staging_task_run(self->context, task);
    return NULL;
}

ambi_status staging_thread_send(staging_thread *self, const staging_task *task) {
    staging_task *copy = malloc(sizeof *copy);
    if (!copy) return fail_host_memory();
    *copy = *task;
    copy->next = NULL;
    if (copy->after) object_retain(&copy->after->base);
    if (copy->host_event) object_retain(&copy->host_event->base);
    os_lock(&self->lock);
    *self->end = copy;
    self->end = &copy->next;
    os_condition_wake(&self->changed);
    os_unlock(&self->lock);
    return AMBI_OK;
}

static void staging_thread_free(staging_thread *self) {
    os_condition_destroy(&self->changed);
    os_mutex_destroy(&self->lock);
    free(self);
}

ambi_status staging_thread_create(ambi_context *context, staging_thread **created) {
    staging_thread *self = calloc(1, sizeof *self);
    if (!self) return fail_host_memory();
    self->context = context;
    self->end = &self->first;
    os_mutex_init(&self->lock);
    os_condition_init(&self->changed);
    if (!os_start_thread(&self->thread, run_tasks, self)) {
        staging_thread_free(self);
        return fail(AMBI_ERROR_OUT_OF_HOST_MEMORY, "cannot start a thread for asynchronous transfers");
    }
    *created = self;
    return AMBI_OK;
}

void staging_thread_destroy(staging_thread *self) {
    if (!self) return;
    os_lock(&self->lock);
    self->stopping = true;
    os_condition_wake(&self->changed);
    os_unlock(&self->lock);
    os_join_thread(self->thread);
    staging_thread_free(self);
}
