#include "runtime/courier.h"

#include "backends/support/os.h"
#include "runtime/crew.h"
#include "runtime/trace.h"

#include <stdlib.h>

struct courier {
    ambi_context *context;
    os_thread thread;
    os_mutex lock; /* for everything below */
    os_condition changed;
    errand *first;
    errand **end;
    bool stopping;
};

static ambi_status move_chunk(ambi_context *context, const chunk_move *move) {
    size_t bytes = extent_bytes(move->part.extent);
    uint64_t start = trace_now();
    atomic_fetch_add(&context->host_moves, 1);
    if (!atomic_load(&context->lost)) crew_run(context->crew, chunk_move_part, move, bytes);
    atomic_fetch_sub(&context->host_moves, 1);
    TRACE_HOST(start, "staging", move->to_packed ? "pack" : "unpack", "{sI}", "bytes", (json_int_t)bytes);
    return context_check(context);
}

ambi_status errand_run(ambi_context *context, errand *task) {
    ambi_status status = context_check(context);
    if (status == AMBI_OK && task->after) status = INSIST(context, event_wait(task->after));
    if (status == AMBI_OK) status = move_chunk(context, &task->move);
    /* Open it whatever happened, or the lane would hang. By now a failure can be seen. */
    if (task->gate && INSIST(context, context->backend->gate_open(task->gate->handle)) != AMBI_OK)
        status = AMBI_ERROR_DEVICE_LOST;
    object_release((object *)task->after);
    object_release((object *)task->gate);
    task->after = task->gate = NULL;
    return status;
}

static errand *next_errand(courier *self) {
    os_lock(&self->lock);
    while (!self->first && !self->stopping) os_condition_wait(&self->changed, &self->lock);
    errand *task = self->first;
    if (task) self->first = task->next;
    if (!self->first) self->end = &self->first;
    os_unlock(&self->lock);
    return task;
}

static void *run_errands(void *argument) {
    courier *self = argument;
    for (errand *task; (task = next_errand(self)); free(task)) errand_run(self->context, task);
    return NULL;
}

ambi_status courier_send(courier *self, const errand *task) {
    errand *copy = malloc(sizeof *copy);
    if (!copy) return fail_host_memory();
    *copy = *task;
    copy->next = NULL;
    if (copy->after) object_retain(&copy->after->base);
    if (copy->gate) object_retain(&copy->gate->base);
    os_lock(&self->lock);
    *self->end = copy;
    self->end = &copy->next;
    os_condition_wake(&self->changed);
    os_unlock(&self->lock);
    return AMBI_OK;
}

static void courier_free(courier *self) {
    os_condition_destroy(&self->changed);
    os_mutex_destroy(&self->lock);
    free(self);
}

ambi_status courier_create(ambi_context *context, courier **created) {
    courier *self = calloc(1, sizeof *self);
    if (!self) return fail_host_memory();
    self->context = context;
    self->end = &self->first;
    os_mutex_init(&self->lock);
    os_condition_init(&self->changed);
    if (!os_start_thread(&self->thread, run_errands, self)) {
        courier_free(self);
        return fail(AMBI_ERROR_OUT_OF_HOST_MEMORY, "cannot start a thread for asynchronous transfers");
    }
    *created = self;
    return AMBI_OK;
}

void courier_destroy(courier *self) {
    if (!self) return;
    os_lock(&self->lock);
    self->stopping = true;
    os_condition_wake(&self->changed);
    os_unlock(&self->lock);
    os_join_thread(self->thread);
    courier_free(self);
}
