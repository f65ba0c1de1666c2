/* The public calls on queues and events. */
#include "runtime/queue.h"

#include "runtime/descriptor.h"
#include "runtime/staging.h"

static void queue_destroy(object *base) {
    ambi_queue *queue = (ambi_queue *)base;
    object_release((object *)atomic_load(&queue->recording));
    os_mutex_destroy(&queue->recording_lock);
    if (queue->lane) lane_give_back(queue->lane);
}

const object_type queue_type = {"queue", sizeof(ambi_queue), queue_destroy, NULL};

ambi_status queue_create(ambi_context *context, bool timing, void *native, ambi_queue **queue) {
    ambi_queue *self = object_create(&queue_type, context);
    if (!self) return AMBI_ERROR_OUT_OF_HOST_MEMORY;
    os_mutex_init(&self->recording_lock);
    ambi_status status = lane_borrow(context, timing, native, &self->lane);
    if (status == AMBI_OK && !self->lane->staging) status = staging_create(self->lane);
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
    return lane_flush(queue->lane);
}

HOT ambi_status ambi_queue_finish(ambi_queue *queue) {
    TRY(queue_enter_unrecorded(queue, __func__));
    TRY(lane_finish(queue->lane));
    return context_check(queue->base.context); /* a background transfer may have lost the device */
}

ambi_status ambi_queue_wait_event(ambi_queue *queue, ambi_event *event) {
    TRY(queue_enter_unrecorded(queue, __func__));
    TRY(handle_check_in(queue->base.context, event, &event_type));
    TRY(lane_wait_event(queue->lane, event));
    /* What the other lane has yet to write to host memory now comes before this lane's commands too. */
    host_range unwritten = lane_host_writes(event->lane);
    if (unwritten.end) lane_note_host_writes(queue->lane, unwritten);
    return AMBI_OK;
}

ambi_status ambi_event_record(ambi_queue *queue, ambi_event **event) {
    REQUIRE_RESULT(event);
    TRY(queue_enter_unrecorded(queue, __func__));
    ambi_event *mark;
    TRY(lane_mark(queue->lane, &mark));
    *event = object_publish(&mark->base, AMBI_OK);
    return AMBI_OK;
}

ambi_status ambi_event_wait(ambi_event *event) {
    TRY(handle_enter(event, &event_type));
    TRY(event_wait(event));
    object_sweep(event->base.context);
    return context_check(event->base.context);
}

ambi_status ambi_event_query(ambi_event *event, bool *done) {
    REQUIRE(done);
    *done = false;
    TRY(handle_enter(event, &event_type));
    TRY(event_poll(event, done));
    if (*done) object_sweep(event->base.context);
    return context_check(event->base.context);
}

static ambi_status read_tick(ambi_event *event, uint64_t *tick) {
    if (!event->lane->timing)
        return fail(AMBI_ERROR_INVALID_ARGUMENT, "the event has no time; create its queue with AMBI_QUEUE_TIMING");
    TRY(event_wait(event));
    /* Knowing that a later mark is done is not the same to a driver as having waited for this one. */
    TRY(BACKEND(event->base.context, event_wait, event->handle));
    uint64_t unused;
    return BACKEND(event->base.context, event_times, event->handle, &unused, tick);
}

ambi_status ambi_event_elapsed(ambi_event *start, ambi_event *end, uint64_t *nanoseconds) {
    REQUIRE(nanoseconds);
    TRY(handle_enter(start, &event_type));
    TRY(handle_check(end, &event_type));
    if (end->base.context != start->base.context)
        return fail(AMBI_ERROR_INVALID_ARGUMENT, "the two events belong to different contexts");
    bool same_lane = start->lane == end->lane;
    if (same_lane && end->time < start->time)
        return fail(AMBI_ERROR_INVALID_ARGUMENT, "the end event was recorded before the start event");

    uint64_t first = 0, last = 0;
    TRY(read_tick(start, &first));
    TRY(read_tick(end, &last));
    const backend_device *facts = start->base.context->device->facts;
    uint64_t ticks = (last - first) & facts->tick_mask;
    /* Where the order is not certain, a span of over half the counter's range is a small negative one. */
    if ((!same_lane || facts->tick_mask == UINT64_MAX) && ticks > facts->tick_mask / 2) ticks = 0;
    *nanoseconds = (uint64_t)((double)ticks * facts->nanoseconds_per_tick);
    return AMBI_OK;
}

ambi_status ambi_event_retain(ambi_event *event) {
    return handle_retain(event, &event_type);
}

ambi_status ambi_event_release(ambi_event *event) {
    return handle_release(event, &event_type);
}
