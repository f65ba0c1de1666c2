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

static void move_chunk(ambi_context *context, const chunk_move *move) {
    size_t bytes = extent_bytes(move->part.extent);
    uint64_t start = trace_now();
    crew_run(context->crew, chunk_move_part, move, bytes);
    TRACE_HOST(start, "staging", move->to_packed ? "pack" : "unpack", "{sI}", "bytes", (json_int_t)bytes);
}

ambi_status errand_run(ambi_context *context, errand *task) {
    ambi_status status = context_check(context);
    if (status == AMBI_OK && task->after) status = event_wait(task->after);
    if (status == AMBI_OK) move_chunk(context, &task->move);
    if (task->gate) {
        /* Open it whatever happened, or the lane would hang; but not before the failure can be seen. */
        if (status != AMBI_OK) status = context_lose(context);
        if (context->backend->gate_open(task->gate->handle) != AMBI_OK) status = context_lose(context);
    }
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
