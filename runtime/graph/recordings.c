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

static bool is_running(recording *self) {
    return self && usage_first_pending(self->base.context, usage_read(&self->base.usage));
}

/* A single step costs no more by itself. A driver prints only what a launch of its own wrote, and a kernel that may
 * fault takes the record of the stream that runs it. */
static bool is_worth_recording(const ambi_graph *graph) {
    size_t steps = 0;
    FOR_EACH_STEP(step, graph) {
        const command *work = step_work(step);
        const spirv_kernel *signature = work->kind == COMMAND_LAUNCH ? work->launch.kernel->signature : NULL;
        if (signature && (signature->prints || signature->may_fault)) return false;
        steps++;
    }
    return steps > 1;
}

ambi_status recordings_find(ambi_graph *self, const stream *runner, recording **found) {
    ambi_context *context = self->base.context;
    *found = NULL;
    /* A recording has no times for its single commands, and may not suit the engine of an application's queue. */
    if (!context->device->facts->has_recordings || runner->trace || runner->adopted) return AMBI_OK;
    /* A graph that is updated before each replay would use each recording once. */
    bool was_updated = self->was_updated;
    self->was_updated = false;
    if (was_updated || !is_worth_recording(self)) return AMBI_OK;

    if (is_running(self->recordings[self->turn])) self->turn = (self->turn + 1) % RECORDINGS;
    recording *next = self->recordings[self->turn];
    if (is_running(next)) TRY(usage_poll(context, usage_read(&next->base.usage)));
    if (next) {
        if (!is_running(next)) *found = next;
        return AMBI_OK;
    }

    /* Each takes a megabyte or two, so those from before an update have to end before more are made. */
    TRY(usage_poll(context, self->dropped));
    self->dropped = usage_pending(context, self->dropped);
    if (self->dropped.streams) return AMBI_OK;
    object_sweep(context);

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
    self->was_updated = true;
    for (int i = 0; i < RECORDINGS; i++) {
        if (!self->recordings[i]) continue;
        self->dropped = usage_merge(self->dropped, usage_read(&self->recordings[i]->base.usage));
        object_release(&self->recordings[i]->base);
        self->recordings[i] = NULL;
    }
}
