/* Destroys released objects once the device has finished with them, and keeps the size of those that wait in bounds. */
#include "runtime/core/stream.h"

#include <stdlib.h>

enum {
    BYTES_OF_ANY_OBJECT = 1 << 10, /* about what it and the driver's object take */
    BYTES_PER_COLLECTION = 8 << 20,
    MAX_RETIRED_BYTES = 64 << 20,
};

/* Only the front of the list is looked at. An object may so be kept too long, but never past the commands that were
 * queued before it was retired. */
void stream_release_held(stream *self) {
    os_lock(&self->event_lock);
    for (object *held; (held = self->first_held) && stream_has_reached(self, atomic_load(&held->usage.time));) {
        self->first_held = held->next_retired;
        _Atomic(object *) *unswept = &self->context->retired.unswept;
        held->next_retired = atomic_load(unswept);
        while (!atomic_compare_exchange_weak(unswept, &held->next_retired, held)) continue;
    }
    os_unlock(&self->event_lock);
}

static void stream_hold(stream *self, object *retired) {
    retired->next_retired = NULL;
    os_lock(&self->event_lock);
    if (self->first_held)
        self->last_held->next_retired = retired;
    else
        self->first_held = retired;
    self->last_held = retired;
    os_unlock(&self->event_lock);
    stream_release_held(self); /* another thread may have advanced the stream meanwhile */
}

static void destroy(object *self) {
    self->type->destroy(self);
    free(self);
}

static void retire(object *self, size_t bytes, stream *awaited) {
    retired_objects *retired = &self->context->retired;
    self->retired_bytes = bytes;
    os_lock(&self->context->lock);
    retired->new_usage = usage_merge(retired->new_usage, usage_read(&self->usage));
    retired->new_bytes += bytes;
    retired->bytes += bytes;
    os_unlock(&self->context->lock);
    stream_hold(awaited, self);
}

static stream *find_awaited_stream(object *self) {
    stream *awaited = usage_first_pending(self->context, usage_read(&self->usage));
    if (awaited) usage_skip_to(&self->usage, awaited->number);
    return awaited;
}

void object_release(object *self) {
    if (!self || atomic_fetch_sub(&self->references, 1) != 1) return;
    size_t bytes = self->type->on_last_release ? self->type->on_last_release(self) : 0;
    stream *awaited = self->context && bytes != NEED_NOT_WAIT ? find_awaited_stream(self) : NULL;
    if (awaited)
        retire(self, bytes + BYTES_OF_ANY_OBJECT, awaited);
    else
        destroy(self);
}

HOT void object_sweep(ambi_context *context) {
    if (LIKELY(!atomic_load(&context->retired.unswept)) || process_is_exiting()) return;
    for (object *next = atomic_exchange(&context->retired.unswept, NULL); next;) {
        object *self = next;
        next = self->next_retired;
        stream *awaited = find_awaited_stream(self);
        if (awaited) {
            stream_hold(awaited, self);
        } else {
            context->retired.bytes -= self->retired_bytes;
            destroy(self);
        }
    }
}

/* The newest are never waited for, so the host can prepare one round of a loop while the device runs the one before.
 * A failure here only leaves more for the next time, and a loss has been recorded. */
void object_collect(ambi_context *context) {
    retired_objects *retired = &context->retired;
    if (LIKELY(retired->new_bytes < BYTES_PER_COLLECTION) || process_is_exiting()) return;
    os_lock(&context->lock);
    usage old = usage_pending(context, retired->old_usage);
    usage all = retired->old_usage = usage_merge(old, retired->new_usage);
    retired->new_usage = (usage){0};
    retired->new_bytes = 0;
    os_unlock(&context->lock);

    (void)usage_poll(context, all);
    object_sweep(context);
    if (retired->bytes > MAX_RETIRED_BYTES && usage_wait(context, old) == AMBI_OK) object_sweep(context);
}
