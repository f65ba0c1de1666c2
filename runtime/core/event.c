/* Events: the markers of streams, and those that the host completes. */
#include "runtime/core/stream.h"

static void event_destroy(object *base) {
    ambi_event *event = (ambi_event *)base;
    if (event->handle) base->context->backend->event_destroy(base->context->driver, event->handle);
}

const object_type event_type = {"event", sizeof(ambi_event), event_destroy, NULL};

ambi_status host_event_create(ambi_context *context, ambi_event **host_event) {
    ambi_event *self = object_create(&event_type, context);
    if (!self) return AMBI_ERROR_OUT_OF_HOST_MEMORY;
    backend_event *handle;
    ambi_status status = BACKEND(context, host_event_create, context->driver, &handle);
    if (status != AMBI_OK) {
        object_release(&self->base);
        return status;
    }
    self->handle = handle;
    *host_event = self;
    return AMBI_OK;
}

ambi_status event_wait(ambi_event *event) {
    if (atomic_load(&event->stream->done_time) >= event->time) return AMBI_OK;
    TRY(BACKEND(event->base.context, event_wait, event->handle));
    stream_advance(event->stream, event->time);
    return AMBI_OK;
}

ambi_status event_poll(ambi_event *event, bool *done) {
    *done = atomic_load(&event->stream->done_time) >= event->time;
    if (!*done) TRY(BACKEND(event->base.context, event_poll, event->handle, done));
    if (*done) stream_advance(event->stream, event->time);
    return AMBI_OK;
}
