/* In-order queues, made of immediate command lists whose commands would otherwise overlap.
 *
 * Within a list, a barrier separates each command from the next. From one engine's list to the other's, an event does.
 * Such an event may be reused only when both its signal and the wait for it are past, which any later marker proves: so
 * it is attached to the next marker, and the two are released together.
 */
#include "backends/level_zero/objects.h"

#include <stdlib.h>

/* ---- Lists ---- */

static ambi_status create_list(level_zero_queue *queue, level_zero_engine engine, ze_command_list_handle_t *list) {
    const level_zero_context *context = queue->context;
    ze_command_queue_desc_t desc = {
        .stype = ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC,
        .ordinal = engine == ENGINE_COPY ? context->copy_ordinal : context->compute_ordinal,
        .flags = queue->keeps_order ? LEVEL_ZERO_QUEUE_FLAG_IN_ORDER : 0,
        .mode = ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS,
    };
    ze_command_list_handle_t created = NULL;
    ze_result_t result = ze.zeCommandListCreateImmediate(context->handle, context->device, &desc, &created);
    if (result == ZE_RESULT_ERROR_INVALID_ENUMERATION && queue->keeps_order) {
        queue->keeps_order = false; /* an old validation layer stands before the driver */
        return create_list(queue, engine, list);
    }
    TRY(level_zero_status("zeCommandListCreateImmediate", result));
    *list = created;
    return AMBI_OK;
}

/* ---- Ordering ---- */

static ambi_status append_barrier(level_zero_queue *queue, ze_event_handle_t signal) {
    TRY(ZE_CALL(zeCommandListAppendBarrier, level_zero_list(queue), signal, 0, NULL));
    queue->needs_barrier = false;
    queue->needs_marker = true;
    return AMBI_OK;
}

ambi_status level_zero_signal(level_zero_queue *queue, level_zero_event *event) {
    level_zero_event_join_list(event, queue);
    return append_barrier(queue, event->handle);
}

static ambi_status signal_new_event(level_zero_queue *queue, event_use use, level_zero_event **signalled) {
    level_zero_event *event = NULL;
    TRY(level_zero_event_take(queue->context, use, &event));
    ambi_status status = level_zero_signal(queue, event);
    if (status == AMBI_OK)
        *signalled = event;
    else
        level_zero_event_release(event);
    return status;
}

static void release_with_next_marker(level_zero_queue *queue, level_zero_event *event) {
    event->next = queue->unattached;
    queue->unattached = event;
}

static ambi_status switch_engine(level_zero_queue *queue, level_zero_engine engine) {
    if (queue->engine == engine) return AMBI_OK;
    if (!queue->lists[engine]) TRY(create_list(queue, engine, &queue->lists[engine]));
    level_zero_event *handover = NULL;
    TRY(signal_new_event(queue, EVENT_ORDERING, &handover));
    release_with_next_marker(queue, handover);
    TRY(ZE_CALL(zeCommandListAppendWaitOnEvents, queue->lists[engine], 1, &handover->handle));
    queue->engine = engine;
    return AMBI_OK;
}

ambi_status level_zero_drain(backend_queue *opaque) {
    level_zero_queue *queue = (level_zero_queue *)opaque;
    TRY(level_zero_event_reset(queue->drained));
    TRY(level_zero_signal(queue, queue->drained));
    TRY(level_zero_event_wait((backend_event *)queue->drained));
    level_zero_event_release_all(queue->unattached);
    queue->unattached = NULL;
    queue->needs_marker = false;
    return AMBI_OK;
}

/* The caller takes a failed command as never queued, and may free what it names. So any part that did get queued has
 * to finish first. */
static ambi_status abandon_command(level_zero_queue *queue, ambi_status status) {
    if (queue->is_recording || status == AMBI_ERROR_DEVICE_LOST) return status;
    TRY(level_zero_drain((backend_queue *)queue));
    return status;
}

/* ---- Commands ---- */

/* A timed command lies between two barriers with timestamps, since it may take several appends. */
ambi_status level_zero_command_begin(level_zero_queue *queue, level_zero_engine engine, backend_event **timed) {
    if (timed) *timed = NULL;
    TRY(switch_engine(queue, engine));
    if (timed) {
        level_zero_event *start = NULL;
        TRY(signal_new_event(queue, EVENT_TIMING, &start));
        *timed = (backend_event *)start;
    }
    return queue->needs_barrier && !queue->keeps_order ? append_barrier(queue, NULL) : AMBI_OK;
}

static ambi_status end_timing(level_zero_queue *queue, ambi_status status, backend_event **timed) {
    level_zero_event *start = (level_zero_event *)*timed;
    level_zero_event *end = NULL;
    if (status == AMBI_OK) status = signal_new_event(queue, EVENT_TIMING, &end);
    if (end)
        end->start = start;
    else if (start)
        release_with_next_marker(queue, start);
    *timed = (backend_event *)end;
    return status;
}

ambi_status level_zero_command_end(level_zero_queue *queue, ambi_status status, backend_event **timed) {
    queue->needs_barrier = true;
    queue->needs_marker = true;
    if (timed) status = end_timing(queue, status, timed);
    return status == AMBI_OK ? AMBI_OK : abandon_command(queue, status);
}

/* Not a barrier with a wait event, which would wait for that event instead of the list's earlier commands. If there is
 * no memory for the wait, the host waits instead: callers have often started work that only this orders. */
ambi_status level_zero_wait(backend_queue *opaque, backend_event *event) {
    level_zero_queue *queue = (level_zero_queue *)opaque;
    ambi_status status =
        ZE_CALL(zeCommandListAppendWaitOnEvents, level_zero_list(queue), 1, &((level_zero_event *)event)->handle);
    queue->needs_marker = true;
    return status == AMBI_OK || status == AMBI_ERROR_DEVICE_LOST ? status : level_zero_event_wait(event);
}

ambi_status level_zero_add_marker(backend_queue *opaque, backend_event **event) {
    level_zero_queue *queue = (level_zero_queue *)opaque;
    if (queue->timing) TRY(switch_engine(queue, ENGINE_COMPUTE)); /* so that any two markers are read off one clock */
    level_zero_event *marker = NULL;
    TRY(signal_new_event(queue, queue->timing ? EVENT_TIMING : EVENT_ORDERING, &marker));
    marker->attached = queue->unattached;
    queue->unattached = NULL;
    queue->needs_marker = false;
    *event = (backend_event *)marker;
    return AMBI_OK;
}

/* ---- Lifetime ---- */

ambi_status level_zero_queue_open(level_zero_queue shape, backend_queue **created) {
    level_zero_queue *queue = malloc(sizeof *queue);
    if (!queue) return fail_host_memory();
    *queue = shape;
    ambi_status status = level_zero_event_take(queue->context, EVENT_ORDERING, &queue->drained);
    if (status == AMBI_OK && !queue->is_adopted)
        status = create_list(queue, ENGINE_COMPUTE, &queue->lists[ENGINE_COMPUTE]);
    if (status == AMBI_OK)
        *created = (backend_queue *)queue;
    else
        level_zero_queue_destroy((backend_queue *)queue);
    return status;
}

ambi_status level_zero_queue_create(backend_context *opaque, bool timing, backend_queue **created) {
    level_zero_context *context = (level_zero_context *)opaque;
    level_zero_queue shape = {.context = context, .timing = timing, .keeps_order = context->keeps_order};
    return level_zero_queue_open(shape, created);
}

ambi_status level_zero_renew_list(level_zero_queue *queue) {
    TRY(level_zero_drain((backend_queue *)queue));
    ze_command_list_handle_t old = queue->lists[ENGINE_COMPUTE];
    TRY(create_list(queue, ENGINE_COMPUTE, &queue->lists[ENGINE_COMPUTE]));
    level_zero_events_leave_list(queue, ENGINE_COMPUTE);
    ZE_RELEASE(zeCommandListDestroy, old);
    queue->pattern_fills = 0;
    return AMBI_OK;
}

void level_zero_queue_clear(level_zero_queue *queue) {
    for (level_zero_engine engine = ENGINE_COMPUTE; engine < ENGINE_COUNT; engine++) {
        level_zero_events_leave_list(queue, engine);
        bool is_ours = engine != ENGINE_COMPUTE || !queue->is_adopted;
        if (queue->lists[engine] && is_ours) ZE_RELEASE(zeCommandListDestroy, queue->lists[engine]);
    }
    level_zero_event_release_all(queue->unattached);
    level_zero_event_release(queue->drained);
    if (queue->scratch) level_zero_memory_destroy((backend_context *)queue->context, queue->scratch);
}

void level_zero_queue_destroy(backend_queue *opaque) {
    level_zero_queue *queue = (level_zero_queue *)opaque;
    if (queue->is_recording) {
        level_zero_recording_destroy(queue);
        return;
    }
    /* A marker that failed half-way leaves a barrier that the runtime knows nothing of. */
    if (queue->needs_marker && !level_zero_is_unloaded()) (void)level_zero_drain(opaque);
    level_zero_queue_clear(queue);
    free(queue);
}
