/* The public calls on queues. */
#include "runtime/queue/queue.h"

#include "runtime/api/descriptor.h"
#include "runtime/memory/pinned.h"
#include "runtime/queue/census.h"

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
    if (status == AMBI_OK && !self->stream->pinned) status = pinned_create(self->stream);
    if (status == AMBI_OK)
        *queue = self;
    else
        object_release(&self->base);
    return status;
}

ambi_status queue_submit(ambi_queue *queue, const command *work) {
    if (!atomic_load(&queue->open_graph)) return command_run(queue->stream, work);
    os_lock(&queue->graph_lock);
    ambi_graph *graph = atomic_load(&queue->open_graph);
    ambi_status status = graph ? graph_add(graph, work) : command_run(queue->stream, work);
    if (graph && status == AMBI_OK) census_count(graph, graph->count - 1, false);
    os_unlock(&queue->graph_lock);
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

HOT ambi_status ambi_queue_finish(ambi_queue *queue) {
    ambi_status status = queue_enter_unrecorded(queue, __func__);
    if (UNLIKELY(status != AMBI_OK))
        return status == AMBI_ERROR_DEVICE_LOST && stream_is_done_at_exit(queue->stream, UINT64_MAX) ? AMBI_OK : status;
    TRY(stream_finish(queue->stream));
    TRY(context_check(queue->base.context)); /* a background transfer may have lost the device */
    return kernel_faults_check(queue->stream);
}

ambi_status ambi_queue_wait_event(ambi_queue *queue, ambi_event *event) {
    TRY(queue_enter_unrecorded(queue, __func__));
    TRY(handle_check_in(queue->base.context, event, &event_type));
    TRY(stream_wait_event(queue->stream, event));
    kernel_faults_follow(queue->stream, event);
    /* What the other stream has yet to write to host memory now comes before this stream's commands too. */
    host_range unwritten = stream_host_writes(event->stream);
    if (unwritten.end) stream_note_host_writes(queue->stream, unwritten);
    return AMBI_OK;
}
