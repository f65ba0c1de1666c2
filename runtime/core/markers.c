/* A stream's list of markers, from which it learns how far the device has got. */
#include "runtime/core/stream.h"
#include "runtime/core/stream_trace.h"

static void append_marker(stream *self, ambi_event *marker) {
    object_retain(&marker->base);
    os_lock(&self->event_lock);
    marker->previous = self->newest;
    if (self->newest)
        self->newest->next = marker;
    else
        self->oldest = marker;
    self->newest = marker;
    os_unlock(&self->event_lock);
}

/* The submit lock is held. */
static ambi_status queue_marker(stream *self, ambi_event **event) {
    self->time_is_open = false;
    uint64_t time = stream_take_new_time(self).time;
    ambi_event *marker = object_create(&event_type, self->context);
    if (!marker) return AMBI_ERROR_OUT_OF_HOST_MEMORY;
    marker->stream = self;
    marker->time = time;
    if (self->timing) marker->queued_at = os_nanoseconds();
    marker->position = self->commands;
    marker->loan = self->loan;
    backend_event *handle = NULL;
    ambi_status status = BACKEND(self->context, add_marker, self->queue, &handle);
    if (status != AMBI_OK) {
        object_release(&marker->base);
        return status;
    }
    marker->handle = handle;
    append_marker(self, marker);
    *event = marker;
    return AMBI_OK;
}

ambi_status stream_add_marker(stream *self, ambi_event **event) {
    ambi_event *marker = NULL;
    light_lock_take(&self->submit_lock);
    ambi_status status = stream_end(self, queue_marker(self, &marker));
    if (status == AMBI_OK)
        *event = marker;
    else
        object_release((object *)marker);
    return status;
}

ambi_status stream_add_marker_unthrottled(stream *self) {
    ambi_event *marker = NULL;
    light_lock_take(&self->submit_lock);
    ambi_status status = stream_end_unthrottled(self, queue_marker(self, &marker));
    object_release((object *)marker);
    return status;
}

/* Under event_lock. The list can hold thousands, so this starts from the nearer end. */
static ambi_event *first_marker_from(const stream *self, uint64_t time) {
    ambi_event *early = self->oldest, *late = self->newest;
    if (!late || late->time < time) return NULL;
    if (time <= early->time + (late->time - early->time) / 2) {
        while (early->time < time) early = early->next;
        return early;
    }
    while (late->previous->time >= time) late = late->previous; /* the oldest is too early, and stops this */
    return late;
}

/* Whether the commands up to `time` are done or have a marker, which is then retained for the caller. */
static bool is_covered(stream *self, uint64_t time, ambi_event **event) {
    os_lock(&self->event_lock);
    *event = first_marker_from(self, time);
    if (*event) object_retain(&(*event)->base);
    os_unlock(&self->event_lock);
    return *event || stream_has_reached(self, time);
}

/* It looks again under the submit lock, since another thread may have added the marker and then given the queue to the
 * application. For the same reason it does not throttle, which adds a marker after letting go of the lock. */
ambi_status stream_find_marker(stream *self, uint64_t time, ambi_event **event) {
    uint64_t last_time = atomic_load(&self->last_time);
    if (time > last_time) time = last_time;
    if (is_covered(self, time, event)) return AMBI_OK;
    light_lock_take(&self->submit_lock);
    if (!is_covered(self, time, event)) return stream_end_unthrottled(self, queue_marker(self, event));
    light_lock_release(&self->submit_lock);
    return AMBI_OK;
}

bool stream_may_be_lent(stream *self) {
    if (!self->context->backend->has_one_thread_queues || !atomic_load(&self->is_exposed)) return false;
    ambi_event *marker;
    bool ends_in_marker = is_covered(self, atomic_load(&self->last_time), &marker);
    object_release((object *)marker);
    return ends_in_marker;
}

/* Takes the oldest marker off the list if it is done, along with the list's reference. */
static ambi_event *pop_done_marker(stream *self) {
    if (!self->oldest) return NULL;
    os_lock(&self->event_lock);
    ambi_event *marker = self->oldest;
    if (marker && marker->time <= atomic_load(&self->done_time)) {
        if (self->timing) marker->known_done_at = os_nanoseconds();
        self->oldest = marker->next;
        if (!self->oldest) self->newest = NULL;
    } else {
        marker = NULL;
    }
    os_unlock(&self->event_lock);
    return marker;
}

HOT void stream_advance(stream *self, uint64_t done_time) {
    if (self->trace) stream_trace_advance(self->trace, done_time);
    atomic_raise(&self->done_time, done_time);
    for (ambi_event *marker; (marker = pop_done_marker(self));) object_release(&marker->base);
    if (UNLIKELY(self->first_held)) stream_release_held(self);
}

ambi_status stream_catch_up(stream *self, uint64_t wait_before_position) {
    for (bool done = true; done;) {
        os_lock(&self->event_lock);
        ambi_event *marker = self->oldest;
        if (marker) object_retain(&marker->base);
        os_unlock(&self->event_lock);
        if (!marker) break;
        ambi_status status = marker->position < wait_before_position ? event_wait(marker) : event_poll(marker, &done);
        object_release(&marker->base);
        TRY(status);
    }
    return AMBI_OK;
}

ambi_status stream_poll(stream *self) {
    return stream_catch_up(self, 0);
}
