#include "runtime/graph/recordings.h"

static void recording_destroy(object *base) {
    recording *self = (recording *)base;
    if (self->handle) base->context->backend->queue_destroy(self->handle);
}

static size_t recording_on_last_release(object *base) {
    return BYTES_OF_A_RECORDING + ((recording *)base)->steps * BYTES_OF_A_STEP;
}

static const object_type recording_type = {"recording", sizeof(recording), recording_destroy,
                                           recording_on_last_release};

static ambi_status recording_fill(recording *self, const ambi_graph *graph) {
    ambi_context *context = graph->base.context;
    backend_queue *handle;
    TRY(BACKEND(context, recording_create, context->driver, &handle));
    self->handle = handle;
    self->steps = graph->count;
    FOR_EACH_STEP(step, graph) TRY(command_record(step_work(step), context, handle));
    return BACKEND(context, recording_close, handle);
}

static bool is_idle(recording *self) {
    return self && !usage_pending(self->base.context, usage_read(&self->base.usage)).streams;
}

ambi_status recordings_find_idle(ambi_graph *self, recording **found) {
    if (!is_idle(self->recordings[self->turn])) self->turn = (self->turn + 1) % RECORDINGS;
    *found = self->recordings[self->turn];
    if (*found) return usage_wait(self->base.context, usage_read(&(*found)->base.usage));

    *found = object_create(&recording_type, self->base.context);
    if (!*found) return AMBI_ERROR_OUT_OF_HOST_MEMORY;
    ambi_status status = recording_fill(*found, self);
    if (status == AMBI_OK)
        self->recordings[self->turn] = *found;
    else
        object_release(&(*found)->base);
    return status;
}

void recordings_drop(ambi_graph *self) {
    for (int i = 0; i < RECORDINGS; i++) {
        object_release((object *)self->recordings[i]);
        self->recordings[i] = NULL;
    }
}
