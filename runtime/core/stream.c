#include "runtime/core/stream.h"

#include "runtime/core/stream_trace.h"

enum { FEW_STREAMS = 4 };

static void event_destroy(object *base) {
    ambi_event *event = (ambi_event *)base;
    if (event->handle) base->context->backend->event_destroy(base->context->driver, event->handle);
}

const object_type event_type = {"event", sizeof(ambi_event), event_destroy, NULL};

static bool has_reached(const stream *self, uint64_t time) {
    uint64_t done = atomic_load(&self->done_time);
    return done >= time || done >= atomic_load(&self->last_time);
}

bool stream_is_idle(const stream *self) {
    return has_reached(self, UINT64_MAX);
}

static ambi_status catch_up(stream *self, uint64_t wait_before_position);

/* ---- Submitting ---- */

static ambi_status throttle(stream *self, uint64_t position) {
    ambi_event *marker;
    TRY(stream_add_marker(self, &marker));
    object_release(&marker->base);
    TRY(catch_up(self, position > MAX_COMMANDS_AHEAD ? position - MAX_COMMANDS_AHEAD : 0));
    object_sweep(self->context);
    return AMBI_OK;
}

ambi_status stream_end_and_throttle(stream *self) {
    uint64_t position = self->commands_at_last_throttle = self->commands;
    os_unlock(&self->submit_lock);
    /* The command is queued, whatever becomes of the housekeeping. */
    return throttle(self, position) == AMBI_ERROR_DEVICE_LOST ? AMBI_ERROR_DEVICE_LOST : AMBI_OK;
}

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

static ambi_status enqueue_marker(stream *self, ambi_status (*end)(stream *, ambi_status), ambi_event **event) {
    ambi_event *marker = object_create(&event_type, self->context);
    if (!marker) return AMBI_ERROR_OUT_OF_HOST_MEMORY;
    marker->stream = self;
    if (self->timing) marker->queued_at = os_nanoseconds();
    marker->time = stream_begin(self).time;
    marker->position = self->commands;
    backend_event *handle = NULL;
    ambi_status status = BACKEND(self->context, add_marker, self->queue, &handle);
    if (status == AMBI_OK) {
        marker->handle = handle;
        append_marker(self, marker);
    }
    status = end(self, status);
    if (status == AMBI_OK)
        *event = marker;
    else
        object_release(&marker->base);
    return status;
}

ambi_status stream_add_marker(stream *self, ambi_event **event) {
    return enqueue_marker(self, stream_end, event);
}

void stream_add_marker_unthrottled(stream *self) {
    ambi_event *marker;
    if (enqueue_marker(self, stream_end_unthrottled, &marker) == AMBI_OK) object_release(&marker->base);
}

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

/* The earliest marker that covers the stream's commands up to `time`, with a reference for the caller; NULL if they are
 * done. A stream whose last command is a marker never gets another here, as the application may be using its queue. */
static ambi_status find_marker(stream *self, uint64_t time, ambi_event **event) {
    uint64_t last_time = atomic_load(&self->last_time);
    if (time > last_time) time = last_time;
    os_lock(&self->event_lock);
    *event = first_marker_from(self, time);
    if (*event) object_retain(&(*event)->base);
    os_unlock(&self->event_lock);
    return *event || has_reached(self, time) ? AMBI_OK : stream_add_marker(self, event);
}

ambi_status stream_wait_event(stream *self, ambi_event *event) {
    if (event->stream && (event->stream == self || atomic_load(&event->stream->done_time) >= event->time))
        return AMBI_OK;
    usage_note(&event->base.usage, stream_begin(self));
    return stream_end(self, BACKEND(self->context, wait, self->queue, event->handle));
}

/* Memory that goes from queue to queue gathers streams that nobody has asked about. Asking is cheaper than a wait. */
static bool has_many_streams(usage use) {
    return __builtin_popcountll(use.streams) > FEW_STREAMS;
}

ambi_status stream_follow(stream *self, usage earlier) {
    FOR_EACH_STREAM(other, self->context, earlier) {
        if (other == self || has_reached(other, earlier.time)) continue;
        if (has_many_streams(earlier)) TRY(stream_poll(other));
        ambi_event *marker;
        TRY(find_marker(other, earlier.time, &marker));
        ambi_status status = marker ? stream_wait_event(self, marker) : AMBI_OK;
        object_release((object *)marker);
        TRY(status);
    }
    return AMBI_OK;
}

/* ---- Progress ---- */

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

/* They leave in the order in which they came. That delays none beyond the commands queued before it was retired. */
static void pass_finished_to_sweep(stream *self) {
    os_lock(&self->event_lock);
    for (object *held; (held = self->first_held) && has_reached(self, atomic_load(&held->usage.time));) {
        self->first_held = held->next_retired;
        _Atomic(object *) *unswept = &self->context->retired.unswept;
        held->next_retired = atomic_load(unswept);
        while (!atomic_compare_exchange_weak(unswept, &held->next_retired, held)) continue;
    }
    os_unlock(&self->event_lock);
}

void stream_hold(stream *self, object *retired) {
    retired->next_retired = NULL;
    os_lock(&self->event_lock);
    if (self->first_held)
        self->last_held->next_retired = retired;
    else
        self->first_held = retired;
    self->last_held = retired;
    os_unlock(&self->event_lock);
    pass_finished_to_sweep(self); /* another thread may have advanced the stream meanwhile */
}

HOT void stream_advance(stream *self, uint64_t done_time) {
    if (self->trace) stream_trace_advance(self->trace, done_time);
    atomic_raise(&self->done_time, done_time);
    for (ambi_event *marker; (marker = pop_done_marker(self));) object_release(&marker->base);
    if (UNLIKELY(self->first_held)) pass_finished_to_sweep(self);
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

/* Notes the markers that are done, and waits for those that were queued before the given position. */
static ambi_status catch_up(stream *self, uint64_t wait_before_position) {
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
    return catch_up(self, 0);
}

/* Needs no memory, but holds up every thread that has a command for the stream. */
static ambi_status drain(stream *self) {
    uint64_t time = stream_begin(self).time;
    TRY(stream_end(self, BACKEND(self->context, drain, self->queue)));
    stream_advance(self, time);
    return AMBI_OK;
}

static ambi_status wait_until(stream *self, uint64_t time) {
    if (has_reached(self, time)) return AMBI_OK;
    ambi_event *marker = NULL;
    ambi_status status = find_marker(self, time, &marker);
    if (status != AMBI_OK) return status == AMBI_ERROR_DEVICE_LOST ? status : drain(self);
    status = marker ? event_wait(marker) : AMBI_OK;
    object_release((object *)marker);
    return status;
}

void stream_note_host_writes(stream *self, host_range range) {
    os_lock(&self->event_lock);
    if (!stream_has_host_writes(self)) self->host_writes = range;
    if (range.start < self->host_writes.start) self->host_writes.start = range.start;
    if (range.end > self->host_writes.end) self->host_writes.end = range.end;
    atomic_raise(&self->host_writes_time, atomic_load(&self->last_time));
    os_unlock(&self->event_lock);
}

host_range stream_host_writes(stream *self) {
    if (!stream_has_host_writes(self)) return (host_range){0, 0};
    os_lock(&self->event_lock);
    host_range range = stream_has_host_writes(self) ? self->host_writes : (host_range){0, 0};
    os_unlock(&self->event_lock);
    return range;
}

ambi_status stream_await_host_writes(stream *self) {
    return wait_until(self, atomic_load(&self->host_writes_time));
}

ambi_status stream_flush(stream *self) {
    if (self->context->backend->flush) return BACKEND(self->context, flush, self->queue);
    ambi_event *marker;
    TRY(find_marker(self, UINT64_MAX, &marker));
    object_release((object *)marker);
    return AMBI_OK;
}

static inline ambi_status wait_for_all(stream *self) {
    if (!self->context->backend->finish) return wait_until(self, UINT64_MAX);
    bool is_ours_alone = !atomic_load(&self->is_exposed);
    if (is_ours_alone && atomic_load(&self->finish_time) == atomic_load(&self->last_time)) return AMBI_OK;
    if (UNLIKELY(process_is_exiting()) && stream_is_idle(self)) return AMBI_OK; /* the driver may be gone */
    /* Under the lock, the command that has this time has reached the driver. */
    os_lock(&self->submit_lock);
    uint64_t time = atomic_load(&self->last_time);
    self->time_is_open = false;
    self->commands_at_last_throttle = self->commands; /* this wait, with its sweep, does all that a marker would */
    os_unlock(&self->submit_lock);
    TRY(BACKEND(self->context, finish, self->queue));
    stream_advance(self, time);
    atomic_store_explicit(&self->finish_time, time, memory_order_release);
    return AMBI_OK;
}

HOT ambi_status stream_finish(stream *self) {
    TRY(wait_for_all(self));
    object_sweep(self->context);
    return AMBI_OK;
}

void stream_finish_at_exit(stream *self) {
    if (stream_is_idle(self) || context_check(self->context) != AMBI_OK) return;
    uint64_t time = atomic_load(&self->last_time);
    if (!self->context->backend->finish || !process_needs_check())
        (void)wait_until(self, time);
    else if (BACKEND(self->context, finish, self->queue) == AMBI_OK)
        stream_advance(self, time);
}

ambi_status stream_finish_or_lose(stream *self) {
    ambi_status status = RETRY_OR_LOSE(self->context, wait_for_all(self));
    object_sweep(self->context);
    return status;
}

/* ---- Usages ---- */

usage usage_pending(const ambi_context *context, usage use) {
    usage pending = {0};
    if (!use.streams || atomic_load(&context->lost)) return pending;
    FOR_EACH_STREAM(each, context, use) {
        if (!has_reached(each, use.time)) pending = usage_merge(pending, stream_until(each, use.time));
    }
    return pending;
}

stream *usage_first_pending(const ambi_context *context, usage use) {
    if (!use.streams || atomic_load(&context->lost)) return NULL;
    FOR_EACH_STREAM(each, context, use) {
        if (!has_reached(each, use.time)) return each;
    }
    return NULL;
}

ambi_status usage_wait(ambi_context *context, usage use) {
    TRY(context_check(context));
    FOR_EACH_STREAM(each, context, use) {
        TRY(wait_until(each, use.time));
        TRY(context_check(context));
    }
    return AMBI_OK;
}

ambi_status usage_poll(ambi_context *context, usage use) {
    FOR_EACH_STREAM(each, context, use) {
        if (has_reached(each, use.time)) continue;
        ambi_event *marker;
        TRY(find_marker(each, use.time, &marker));
        object_release((object *)marker);
        TRY(stream_poll(each));
    }
    return AMBI_OK;
}
