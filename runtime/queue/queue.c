/* The public calls on queues and events. */
#include "runtime/queue/queue.h"

#include "runtime/api/descriptor.h"
#include "runtime/queue/elapsed.h"
#include "runtime/transfer/staging.h"

static void queue_destroy(object *base) {
    ambi_queue *queue = (ambi_queue *)base;
    object_release((object *)atomic_load(&queue->open_graph));
    os_mutex_destroy(&queue->graph_lock);
    if (queue->stream) stream_give_back(queue->stream);
}

const object_type queue_type = {"queue", sizeof(ambi_queue), queue_destroy, NULL};

ambi_status queue_create(ambi_context *context, bool timing, void *native, ambi_queue **queue) {
    ambi_queue *self = object_create(&queue_type, context);
    if (!self) return AMBI_ERROR_OUT_OF_HOST_MEMORY;
    os_mutex_init(&self->graph_lock);
    ambi_status status = stream_borrow(context, timing, native, &self->stream);
    if (status == AMBI_OK && !self->stream->staging) status = staging_create(self->stream);
    if (status == AMBI_OK)
        *queue = self;
    else
        object_release(&self->base);
    return status;
}

ambi_status ambi_queue_create(ambi_context *context, const ambi_queue_desc *desc, ambi_queue **queue) {
    REQUIRE_RESULT(queue);
    TRY(handle_enter(context, &context_type));
    ambi_queue_desc wanted;
    TRY(DESCRIPTOR_READ(ambi_queue_desc, &wanted, desc));
    TRY(descriptor_check_flags(wanted.flags, AMBI_QUEUE_TIMING, "ambi_queue_desc"));

    TRY(queue_create(context, wanted.flags & AMBI_QUEUE_TIMING, NULL, queue));
    object_publish(&(*queue)->base, AMBI_OK);
    return AMBI_OK;
}

ambi_status ambi_queue_retain(ambi_queue *queue) {
    return handle_retain(queue, &queue_type);
}

ambi_status ambi_queue_release(ambi_queue *queue) {
    return handle_release(queue, &queue_type);
}

ambi_status ambi_queue_flush(ambi_queue *queue) {
    TRY(handle_enter(queue, &queue_type));
    return stream_flush(queue->stream);
}

/* An exit handler may wait for work. After a signal its thread is refused, but the work is usually known to be done. */
static bool is_done_at_exit(const stream *runner, uint64_t time) {
    return process_is_interrupted() && !atomic_load(&runner->context->lost) &&
           !usage_first_pending(runner->context, stream_until(runner, time));
}

HOT ambi_status ambi_queue_finish(ambi_queue *queue) {
    ambi_status status = queue_enter_unrecorded(queue, __func__);
    if (UNLIKELY(status != AMBI_OK))
        return status == AMBI_ERROR_DEVICE_LOST && is_done_at_exit(queue->stream, UINT64_MAX) ? AMBI_OK : status;
    TRY(stream_finish(queue->stream));
    return context_check(queue->base.context); /* a background transfer may have lost the device */
}

ambi_status ambi_queue_wait_event(ambi_queue *queue, ambi_event *event) {
    TRY(queue_enter_unrecorded(queue, __func__));
    TRY(handle_check_in(queue->base.context, event, &event_type));
    TRY(stream_wait_event(queue->stream, event));
    /* What the other stream has yet to write to host memory now comes before this stream's commands too. */
    host_range unwritten = stream_host_writes(event->stream);
    if (unwritten.end) stream_note_host_writes(queue->stream, unwritten);
    return AMBI_OK;
}

ambi_status ambi_event_record(ambi_queue *queue, ambi_event **event) {
    REQUIRE_RESULT(event);
    TRY(queue_enter_unrecorded(queue, __func__));
    ambi_event *marker;
    TRY(stream_add_marker(queue->stream, &marker));
    *event = object_publish(&marker->base, AMBI_OK);
    return AMBI_OK;
}

ambi_status ambi_event_wait(ambi_event *event) {
    TRY(handle_check(event, &event_type));
    if (is_done_at_exit(event->stream, event->time)) return AMBI_OK;
    TRY(context_check(event->base.context));
    TRY(event_wait(event));
    object_sweep(event->base.context);
    return context_check(event->base.context);
}

ambi_status ambi_event_query(ambi_event *event, bool *done) {
    REQUIRE(done);
    *done = false;
    TRY(handle_check(event, &event_type));
    if ((*done = is_done_at_exit(event->stream, event->time))) return AMBI_OK;
    TRY(context_check(event->base.context));
    TRY(event_poll(event, done));
    if (*done) object_sweep(event->base.context);
    return context_check(event->base.context);
}

static ambi_status read_tick(ambi_event *event, uint64_t *tick) {
    if (!event->stream->timing)
        return fail(AMBI_ERROR_INVALID_ARGUMENT, "the event has no time; create its queue with AMBI_QUEUE_TIMING");
    TRY(event_wait(event));
    /* Knowing that a later marker is done is not the same to a driver as having waited for this one. */
    TRY(BACKEND(event->base.context, event_wait, event->handle));
    uint64_t unused;
    return BACKEND(event->base.context, event_times, event->handle, &unused, tick);
}

/* Another thread may be in the middle of noting it. */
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

ambi_status ambi_event_elapsed(ambi_event *start, ambi_event *end, uint64_t *nanoseconds) {
    REQUIRE(nanoseconds);
    TRY(handle_enter(start, &event_type));
    TRY(handle_check(end, &event_type));
    if (end->base.context != start->base.context)
        return fail(AMBI_ERROR_INVALID_ARGUMENT, "the two events belong to different contexts");
    if (start->stream == end->stream && end->time < start->time)
        return fail(AMBI_ERROR_INVALID_ARGUMENT, "the end event was recorded before the start event");

    uint64_t first = 0, last = 0;
    TRY(read_tick(start, &first));
    TRY(read_tick(end, &last));
    double span;
    TRY(measure(start, end, last - first, &span));
    *nanoseconds = span > 0 ? (uint64_t)span : 0;
    return AMBI_OK;
}

ambi_status ambi_event_retain(ambi_event *event) {
    return handle_retain(event, &event_type);
}

ambi_status ambi_event_release(ambi_event *event) {
    return handle_release(event, &event_type);
}
