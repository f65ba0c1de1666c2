/* In-order queues, made of immediate command lists whose commands would otherwise overlap.
 *
 * Within a list, a barrier separates each command from the next. From one engine's list to the other's, an event does.
 * Such an event may be reused only when both its signal and the wait for it are past, which any later marker proves: so
 * it is attached to the next marker, and the two are released together. A wait, for such an event or for another queue,
 * is left to the next command.
 */
#include "backends/level_zero/objects.h"

#include <stdlib.h>

/* ---- Lists ---- */

static ambi_status create_list(level_zero_queue *queue, level_zero_engine engine, ze_command_list_handle_t *list) {
    const level_zero_context *context = queue->context;
    engine_group group = context->engines[engine];
    ze_command_queue_desc_t desc = {
        .stype = ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC,
        .ordinal = group.ordinal,
        .index = queue->number % group.count,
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

static void note_append(level_zero_queue *queue) {
    queue->is_idle = queue->ends_in_event = false;
    queue->needs_marker = true;
}

void level_zero_note_idle(backend_queue *opaque) {
    level_zero_queue *queue = (level_zero_queue *)opaque;
    queue->is_idle = true;
    queue->needs_barrier = false;
}

static ambi_status append_awaited(level_zero_queue *queue) {
    if (queue->awaited_count == 0) return AMBI_OK;
    TRY(ZE_APPEND(zeCommandListAppendWaitOnEvents, level_zero_list(queue), AWAITED(queue)));
    note_append(queue);
    queue->awaited_count = 0;
    return AMBI_OK;
}

/* `signal` may be NULL. It leaves `awaited` to the next command. */
static ambi_status append_barrier(level_zero_queue *queue, level_zero_event *signal) {
    if (signal) level_zero_event_join_list(signal, queue);
    TRY(ZE_APPEND(zeCommandListAppendBarrier, level_zero_list(queue), signal ? signal->handle : NULL, 0, NULL));
    note_append(queue);
    queue->needs_barrier = false;
    return AMBI_OK;
}

static ambi_status signal_new_event(level_zero_queue *queue, event_use use, level_zero_event **signalled) {
    level_zero_event *event = NULL;
    TRY(level_zero_event_take(queue->context, use, &event));
    ambi_status status = append_barrier(queue, event);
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

static ambi_status end_in_event(level_zero_queue *queue) {
    if (queue->ends_in_event) return AMBI_OK;
    level_zero_event *event = NULL;
    TRY(signal_new_event(queue, EVENT_ORDERING, &event));
    release_with_next_marker(queue, event);
    return AMBI_OK;
}

static ambi_status switch_engine(level_zero_queue *queue, level_zero_engine engine) {
    if (queue->engine == engine) return AMBI_OK;
    if (!queue->lists[engine]) TRY(create_list(queue, engine, &queue->lists[engine]));
    if (queue->awaited_count == MAX_AWAITED) TRY(append_awaited(queue));
    if (!queue->is_idle) {
        TRY(end_in_event(queue));
        queue->awaited[queue->awaited_count++] = queue->unattached->handle;
        note_append(queue);
        queue->needs_barrier = false;
    }
    queue->engine = engine;
    return AMBI_OK;
}

/* A wait on the copy engine would hold up the transfers of all queues. */
static ambi_status await_on_compute_engine(level_zero_queue *queue) {
    TRY(switch_engine(queue, ENGINE_COMPUTE));
    return append_awaited(queue);
}

ambi_status level_zero_await_something(level_zero_queue *queue) {
    level_zero_event **passed = &queue->passed[queue->engine];
    if (queue->awaited_count > 0) return AMBI_OK;
    if (!*passed) TRY(signal_new_event(queue, EVENT_ORDERING, passed));
    queue->awaited[queue->awaited_count++] = (*passed)->handle;
    return AMBI_OK;
}

static ambi_status await_drained(level_zero_queue *queue) {
    if (queue->is_draining) TRY(level_zero_event_wait((backend_event *)queue->drained));
    queue->is_draining = false;
    return AMBI_OK;
}

/* If the last wait failed, its event is still in use and may not be reset yet. */
static ambi_status drain_lists(level_zero_queue *queue) {
    TRY(await_drained(queue));
    TRY(append_awaited(queue));
    TRY(level_zero_event_reset(queue->drained));
    TRY(append_barrier(queue, queue->drained));
    queue->is_draining = true;
    TRY(await_drained(queue));
    level_zero_event_release_all(queue->unattached);
    queue->unattached = NULL;
    queue->needs_marker = false;
    return AMBI_OK;
}

ambi_status level_zero_drain(backend_queue *opaque) {
    TRY(drain_lists((level_zero_queue *)opaque));
    return level_zero_drain_held_reads((level_zero_queue *)opaque);
}

/* The caller takes a failed command as never queued, and may free what it names. So any part that did get queued has
 * to finish first. */
static ambi_status abandon_command(level_zero_queue *queue, ambi_status status) {
    if (queue->is_recording || status == AMBI_ERROR_DEVICE_LOST) return status;
    TRY(drain_lists(queue));
    return status;
}

/* ---- Commands ---- */

/* A timed command lies between two barriers with timestamps, since it may take several appends. */
ambi_status level_zero_single_command_begin(level_zero_queue *queue, level_zero_engine engine, backend_event **timed) {
    if (timed) *timed = NULL;
    TRY(level_zero_issue_held_reads(queue));
    TRY(switch_engine(queue, engine));
    if (timed) {
        level_zero_event *start = NULL;
        TRY(append_awaited(queue));
        TRY(signal_new_event(queue, EVENT_TIMING, &start));
        *timed = (backend_event *)start;
    }
    return queue->needs_barrier && !queue->keeps_order ? append_barrier(queue, NULL) : AMBI_OK;
}

ambi_status level_zero_command_begin(level_zero_queue *queue, level_zero_engine engine, backend_event **timed) {
    TRY(level_zero_single_command_begin(queue, engine, timed));
    return append_awaited(queue);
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
    note_append(queue);
    queue->needs_barrier = true;
    if (status == AMBI_OK) queue->awaited_count = 0;
    if (timed) status = end_timing(queue, status, timed);
    return status == AMBI_OK ? AMBI_OK : abandon_command(queue, status);
}

ambi_status level_zero_command_event(level_zero_queue *queue, ze_event_handle_t *event) {
    level_zero_event *taken = NULL;
    TRY(level_zero_event_take(queue->context, EVENT_ORDERING, &taken));
    level_zero_event_join_list(taken, queue);
    release_with_next_marker(queue, taken);
    *event = taken->handle;
    return AMBI_OK;
}

ambi_status level_zero_command_end_signalling(level_zero_queue *queue, ambi_status status, backend_event **timed) {
    TRY(level_zero_command_end(queue, status, timed));
    queue->ends_in_event = !timed;
    return AMBI_OK;
}

/* The next command does the waiting, on its own engine. One place is left for a change of engine. */
static ambi_status add_awaited(level_zero_queue *queue, const level_zero_event *event) {
    TRY(level_zero_issue_held_reads(queue));
    if (queue->awaited_count >= MAX_AWAITED - 1) TRY(await_on_compute_engine(queue));
    queue->awaited[queue->awaited_count++] = event->handle;
    return queue->is_exposed ? await_on_compute_engine(queue) : AMBI_OK;
}

/* If there is no memory for the wait, the host waits instead: callers have often started work that only this orders. */
ambi_status level_zero_wait(backend_queue *opaque, backend_event *event) {
    ambi_status status = add_awaited((level_zero_queue *)opaque, (level_zero_event *)event);
    return status == AMBI_OK || status == AMBI_ERROR_DEVICE_LOST ? status : level_zero_event_wait(event);
}

/* All of them are on the compute engine, so that any two are read off one clock. */
static ambi_status end_in_timestamp(level_zero_queue *queue) {
    level_zero_event *event = NULL;
    TRY(await_on_compute_engine(queue));
    TRY(signal_new_event(queue, EVENT_TIMING, &event));
    release_with_next_marker(queue, event);
    return AMBI_OK;
}

ambi_status level_zero_add_marker(backend_queue *opaque, backend_event **event) {
    level_zero_queue *queue = (level_zero_queue *)opaque;
    TRY(level_zero_issue_held_reads(queue));
    if (queue->awaited_count > 0) TRY(await_on_compute_engine(queue));
    TRY(queue->timing ? end_in_timestamp(queue) : end_in_event(queue));
    level_zero_event *marker = queue->unattached;
    marker->attached = marker->next;
    queue->unattached = NULL;
    queue->needs_marker = queue->ends_in_event = false;
    *event = (backend_event *)marker;
    return AMBI_OK;
}

/* ---- Lifetime ---- */

ambi_status level_zero_queue_open(level_zero_queue shape, backend_queue **created) {
    level_zero_queue *queue = malloc(sizeof *queue);
    if (!queue) return fail_host_memory();
    *queue = shape;
    queue->number = atomic_fetch_add(&queue->context->queues_created, 1);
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

void level_zero_queue_destroy(backend_queue *opaque) {
    level_zero_queue *queue = (level_zero_queue *)opaque;
    /* A marker that failed half-way leaves a barrier that the runtime knows nothing of. */
    if (queue->needs_marker && !queue->is_recording && !level_zero_is_unloaded()) (void)drain_lists(queue);
    for (level_zero_engine engine = ENGINE_COMPUTE; engine < ENGINE_COUNT; engine++) {
        level_zero_events_leave_list(queue, engine);
        bool is_ours = engine != ENGINE_COMPUTE || !queue->is_adopted;
        if (queue->lists[engine] && is_ours) ZE_RELEASE(zeCommandListDestroy, queue->lists[engine]);
        level_zero_event_release(queue->passed[engine]);
    }
    level_zero_event_release_all(queue->unattached);
    level_zero_event_release(queue->drained);
    if (queue->scratch) level_zero_memory_destroy((backend_context *)queue->context, queue->scratch);
    if (queue->held.pinned.host) level_zero_unpin((backend_context *)queue->context, queue->held.pinned);
    free(queue);
}
