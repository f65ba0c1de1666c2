/* Asks the streams of a usage whether it is over, and waits for them. */
#include "runtime/core/stream.h"

HOT void stream_note_new_use(const stream *self, usage_log *log) {
    usage_note(log, stream_so_far(self));
}

/* The submit lock is held. */
void stream_note_if_idle(stream *self) {
    if (stream_is_idle(self) && !atomic_load(&self->is_exposed)) self->context->backend->note_idle(self->queue);
}

usage usage_pending(const ambi_context *context, usage use) {
    usage pending = {0};
    if (!use.streams || atomic_load(&context->lost)) return pending;
    FOR_EACH_STREAM(each, context, use) {
        if (!stream_has_reached(each, use.time)) pending = usage_merge(pending, stream_until(each, use.time));
    }
    return pending;
}

stream *usage_first_pending(const ambi_context *context, usage use) {
    if (!use.streams || atomic_load(&context->lost)) return NULL;
    FOR_EACH_STREAM(each, context, use) {
        if (!stream_has_reached(each, use.time)) return each;
    }
    return NULL;
}

ambi_status usage_wait(ambi_context *context, usage use) {
    TRY(context_check(context));
    FOR_EACH_STREAM(each, context, use) {
        TRY(stream_wait_until(each, use.time));
        TRY(context_check(context));
    }
    return AMBI_OK;
}

ambi_status usage_poll(ambi_context *context, usage use) {
    FOR_EACH_STREAM(each, context, use) {
        if (stream_has_reached(each, use.time)) continue;
        ambi_event *marker;
        TRY(stream_find_marker(each, use.time, &marker));
        object_release((object *)marker);
        TRY(stream_poll(each));
    }
    return AMBI_OK;
}
