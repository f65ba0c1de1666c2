/* The public calls on events, and the time between two. */
#include "runtime/core/callbacks.h"
#include "runtime/queue/elapsed.h"
#include "runtime/queue/queue.h"

ambi_status ambi_event_record(ambi_queue *queue, ambi_event **event) {
    REQUIRE_RESULT(event);
    TRY(queue_enter_unrecorded(queue, __func__));
    TRY(kernel_faults_fetch(queue->stream));
    ambi_event *marker;
    TRY(stream_add_marker(queue->stream, &marker));
    *event = object_publish(&marker->base, AMBI_OK);
    return AMBI_OK;
}

ambi_status ambi_event_wait(ambi_event *event) {
    TRY(handle_check(event, &event_type));
    if (stream_is_done_at_exit(event->stream, event->time)) return AMBI_OK;
    TRY(context_check(event->base.context));
    TRY(event_wait(event));
    object_sweep(event->base.context);
    TRY(context_check(event->base.context));
    return kernel_faults_report(event->stream, event->time);
}

ambi_status ambi_event_query(ambi_event *event, bool *done) {
    REQUIRE(done);
    *done = false;
    TRY(handle_check(event, &event_type));
    if ((*done = stream_is_done_at_exit(event->stream, event->time))) return AMBI_OK;
    TRY(context_check(event->base.context));
    TRY(event_poll(event, done));
    if (*done) object_sweep(event->base.context);
    TRY(context_check(event->base.context));
    return *done ? kernel_faults_report(event->stream, event->time) : AMBI_OK;
}

ambi_status ambi_event_on_done(ambi_event *event, ambi_event_callback *callback, void *data) {
    TRY(handle_enter(event, &event_type));
    REQUIRE(callback);
    return callback_add(event, callback, data);
}

static ambi_status read_tick(ambi_event *event, uint64_t *tick) {
    if (!event->stream->timing)
        return fail(AMBI_ERROR_INVALID_ARGUMENT, "the event has no time; create its queue with AMBI_QUEUE_TIMING");
    const backend_device *facts = event->base.context->device->facts;
    if (facts->nanoseconds_per_tick == 0)
        return fail(AMBI_ERROR_UNSUPPORTED, "the driver of %s has no timer; use the host's clock around a wait",
                    facts->name);
    TRY(event_wait(event));
    /* A driver gives times only for an event that has itself been waited for. */
    TRY(BACKEND(event->base.context, event_wait, event->handle));
    uint64_t unused;
    return BACKEND(event->base.context, event_times, event->handle, &unused, tick);
}

/* A time on the host's clock by which the event was done. Another thread may not have stored it yet. */
static double done_by(const ambi_event *event) {
    uint64_t known = atomic_load(&event->known_done_at);
    return (double)(known ? known : os_nanoseconds());
}

static ambi_status measure(const ambi_event *start, const ambi_event *end, uint64_t ticks, double *span) {
    const backend_device *facts = start->base.context->device->facts;
    if (facts->tick_mask == UINT64_MAX) {
        *span = (double)(int64_t)ticks * facts->nanoseconds_per_tick;
        return AMBI_OK;
    }
    double least = (double)end->queued_at - done_by(start), most = done_by(end) - (double)start->queued_at;
    if (start->stream == end->stream && least < 0) least = 0;
    double period = (double)(facts->tick_mask + 1) * facts->nanoseconds_per_tick;
    if (elapsed_unwrap((double)(ticks & facts->tick_mask) * facts->nanoseconds_per_tick, period, least, most, span))
        return AMBI_OK;
    return fail(AMBI_ERROR_UNSUPPORTED,
                "the counter of %s wraps every %.0f s, and the events were outstanding for too long to tell how often "
                "it did; wait for each event sooner after recording it",
                facts->name, period / 1e9);
}

ambi_status events_measure(ambi_event *start, ambi_event *end, uint64_t *nanoseconds) {
    uint64_t first = 0, last = 0;
    TRY(read_tick(start, &first));
    TRY(read_tick(end, &last));
    double span;
    TRY(measure(start, end, last - first, &span));
    *nanoseconds = span > 0 ? (uint64_t)span : 0;
    return AMBI_OK;
}

ambi_status ambi_event_elapsed(ambi_event *start, ambi_event *end, uint64_t *nanoseconds) {
    REQUIRE(nanoseconds);
    TRY(handle_enter(start, &event_type));
    TRY(handle_check(end, &event_type));
    if (end->base.context != start->base.context)
        return fail(AMBI_ERROR_INVALID_ARGUMENT, "the two events belong to different contexts");
    if (start->stream == end->stream && start->loan == end->loan && end->time < start->time)
        return fail(AMBI_ERROR_INVALID_ARGUMENT, "the end event was recorded before the start event");

    return events_measure(start, end, nanoseconds);
}

ambi_status ambi_event_retain(ambi_event *event) {
    return handle_retain(event, &event_type);
}

ambi_status ambi_event_release(ambi_event *event) {
    return handle_release(event, &event_type);
}
