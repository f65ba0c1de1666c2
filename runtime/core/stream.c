/* Orders a stream's commands after other work, holds back a host that runs too far ahead, and waits for the stream. */
#include "runtime/core/stream.h"

enum { FEW_STREAMS = 4 };

static ambi_status throttle(stream *self, uint64_t position) {
    ambi_event *marker;
    TRY(stream_add_marker(self, &marker));
    object_release(&marker->base);
    TRY(stream_catch_up(self, position > MAX_COMMANDS_AHEAD ? position - MAX_COMMANDS_AHEAD : 0));
    object_sweep(self->context);
    return AMBI_OK;
}

ambi_status stream_end_and_throttle(stream *self) {
    uint64_t position = self->commands_at_last_throttle = self->commands;
    light_lock_release(&self->submit_lock);
    /* The command has been queued, so only the loss of the device is worth reporting. */
    return throttle(self, position) == AMBI_ERROR_DEVICE_LOST ? AMBI_ERROR_DEVICE_LOST : AMBI_OK;
}

ambi_status stream_wait_event(stream *self, ambi_event *event) {
    if (event->stream && (event->stream == self || atomic_load(&event->stream->done_time) >= event->time))
        return AMBI_OK;
    usage_note(&event->base.usage, stream_begin(self));
    return stream_end(self, BACKEND(self->context, wait, self->queue, event->handle));
}

/* Memory that goes from queue to queue inherits many streams, most of them long done. Polling such a stream costs
 * less than making the device wait for it. */
static bool has_many_streams(usage use) {
    return __builtin_popcountll(use.streams) > FEW_STREAMS;
}

ambi_status stream_follow(stream *self, usage earlier) {
    FOR_EACH_STREAM(other, self->context, earlier) {
        if (other == self || stream_has_reached(other, earlier.time)) continue;
        if (has_many_streams(earlier)) TRY(stream_poll(other));
        ambi_event *marker;
        TRY(stream_find_marker(other, earlier.time, &marker));
        ambi_status status = marker ? stream_wait_event(self, marker) : AMBI_OK;
        object_release((object *)marker);
        TRY(status);
    }
    return AMBI_OK;
}

ambi_status stream_drain(stream *self) {
    light_lock_take(&self->submit_lock);
    uint64_t time = atomic_load(&self->last_time);
    if (stream_may_be_lent(self)) { /* another thread has added a marker after all */
        light_lock_release(&self->submit_lock);
        return stream_wait_until(self, time);
    }
    self->time_is_open = false;
    TRY(stream_end_unthrottled(self, BACKEND(self->context, drain, self->queue)));
    stream_advance(self, time);
    return AMBI_OK;
}

ambi_status stream_wait_until(stream *self, uint64_t time) {
    if (stream_has_reached(self, time)) return AMBI_OK;
    ambi_event *marker = NULL;
    ambi_status status = stream_find_marker(self, time, &marker);
    if (status != AMBI_OK) return status == AMBI_ERROR_DEVICE_LOST ? status : stream_drain(self);
    status = marker ? event_wait(marker) : AMBI_OK;
    object_release((object *)marker);
    return status;
}

ambi_status stream_flush(stream *self) {
    if (self->context->backend->flush) return BACKEND(self->context, flush, self->queue);
    ambi_event *marker;
    TRY(stream_find_marker(self, UINT64_MAX, &marker));
    object_release((object *)marker);
    return AMBI_OK;
}

static ambi_status deliver_reads(stream *self, backend_event *fetched) {
    bool is_finished = false;
    TRY(RETRY_OR_LOSE(self->context, BACKEND(self->context, event_wait, fetched)));
    light_lock_take(&self->submit_lock);
    uint64_t time = atomic_load(&self->last_time);
    self->time_is_open = false;
    ambi_status status = BACKEND(self->context, deliver_reads, self->queue, fetched, &is_finished);
    light_lock_release(&self->submit_lock);
    if (is_finished) stream_advance(self, time);
    return status;
}

/* Finishes the reads that the backend holds back. If that fails, the wait that follows has them issued. */
static ambi_status finish_reads(stream *self) {
    ambi_context *context = self->context;
    backend_event *fetched = NULL;
    light_lock_take(&self->submit_lock);
    ambi_status status = BACKEND(context, fetch_reads, self->queue, &fetched);
    light_lock_release(&self->submit_lock);
    if (!fetched) return status;
    status = deliver_reads(self, fetched);
    context->backend->event_destroy(context->driver, fetched);
    return status;
}

static ambi_status wait_for_last_marker(stream *self) {
    uint64_t time = atomic_load(&self->last_time);
    bool may_hold_reads = self->context->backend->fetch_reads && !stream_is_idle(self);
    if (may_hold_reads && finish_reads(self) == AMBI_ERROR_DEVICE_LOST) return AMBI_ERROR_DEVICE_LOST;
    return stream_wait_until(self, time);
}

static inline ambi_status wait_for_all(stream *self) {
    if (!self->context->backend->finish) return wait_for_last_marker(self);
    bool is_ours_alone = !atomic_load(&self->is_exposed);
    if (is_ours_alone && atomic_load(&self->finish_time) == atomic_load(&self->last_time)) return AMBI_OK;
    if (UNLIKELY(process_is_exiting()) && stream_is_idle(self)) return AMBI_OK; /* the driver may be gone */
    /* Under the lock, the command that has this time has reached the driver. */
    light_lock_take(&self->submit_lock);
    uint64_t time = atomic_load(&self->last_time);
    self->time_is_open = false;
    self->commands_at_last_throttle = self->commands; /* a stream that is finished needs no throttling */
    light_lock_release(&self->submit_lock);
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
        (void)stream_wait_until(self, time);
    else if (BACKEND(self->context, finish, self->queue) == AMBI_OK)
        stream_advance(self, time);
}

ambi_status stream_finish_or_lose(stream *self) {
    ambi_status status = RETRY_OR_LOSE(self->context, wait_for_all(self));
    object_sweep(self->context);
    return status;
}

bool stream_is_done_at_exit(const stream *self, uint64_t time) {
    return process_is_interrupted() && !atomic_load(&self->context->lost) &&
           !usage_first_pending(self->context, stream_until(self, time));
}
