/* Recordings: regular command lists, which two events splice into a queue's order.
 *
 *     the queue's list:  ... signal `started`                       wait `finished` ...
 *     the recording:         wait `started`, commands, signal `finished`
 *
 * The three are submitted in that order, since they may all land on one engine, where a wait holds up all behind it.
 */
#include "backends/level_zero/objects.h"

#include <stdlib.h>

typedef struct {
    level_zero_queue queue;             /* its compute list is the regular list */
    ze_command_queue_handle_t executor; /* of its own, so that waiting for it waits for nothing else */
    level_zero_event *started;
    level_zero_event *finished;
    bool has_run; /* since its events were last reset */
} level_zero_recording;

static ambi_status open_recording(level_zero_recording *recording) {
    level_zero_context *context = recording->queue.context;
    TRY(level_zero_event_take(context, EVENT_EXTERNAL, &recording->started));
    TRY(level_zero_event_take(context, EVENT_EXTERNAL, &recording->finished));

    ze_command_queue_desc_t executor_desc = {.stype = ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC,
                                             .ordinal = context->compute_ordinal,
                                             .mode = ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS};
    ze_command_queue_handle_t executor = NULL;
    TRY(ZE_CALL(zeCommandQueueCreate, context->handle, context->device, &executor_desc, &executor));
    recording->executor = executor;

    ze_command_list_desc_t list_desc = {.stype = ZE_STRUCTURE_TYPE_COMMAND_LIST_DESC,
                                        .commandQueueGroupOrdinal = context->compute_ordinal};
    ze_command_list_handle_t list = NULL;
    TRY(ZE_CALL(zeCommandListCreate, context->handle, context->device, &list_desc, &list));
    recording->queue.lists[ENGINE_COMPUTE] = list;
    return ZE_CALL(zeCommandListAppendWaitOnEvents, list, 1, &recording->started->handle);
}

ambi_status level_zero_recording_create(backend_context *context, backend_queue **created) {
    level_zero_recording *recording = malloc(sizeof *recording);
    if (!recording) return fail_host_memory();
    *recording = (level_zero_recording){.queue = {.context = (level_zero_context *)context, .is_recording = true}};
    ambi_status status = open_recording(recording);
    if (status == AMBI_OK)
        *created = (backend_queue *)recording;
    else
        level_zero_recording_destroy(&recording->queue);
    return status;
}

ambi_status level_zero_recording_close(backend_queue *opaque) {
    level_zero_recording *recording = (level_zero_recording *)opaque;
    TRY(level_zero_signal(&recording->queue, recording->finished));
    return ZE_CALL(zeCommandListClose, level_zero_list(&recording->queue));
}

void level_zero_recording_destroy(level_zero_queue *queue) {
    level_zero_recording *recording = (level_zero_recording *)queue;
    if (recording->has_run) ZE_RELEASE(zeCommandQueueSynchronize, recording->executor, UINT64_MAX);
    level_zero_queue_clear(queue);
    if (recording->executor) ZE_RELEASE(zeCommandQueueDestroy, recording->executor);
    level_zero_event_release(recording->started);
    level_zero_event_release(recording->finished);
    free(recording);
}

/* The last replay's commands are done, but only its executor knows when the engine has left the list. */
static ambi_status rewind_recording(level_zero_recording *recording) {
    if (!recording->has_run) return AMBI_OK;
    TRY(ZE_CALL(zeCommandQueueSynchronize, recording->executor, UINT64_MAX));
    TRY(level_zero_event_reset(recording->started));
    TRY(level_zero_event_reset(recording->finished));
    recording->has_run = false;
    return AMBI_OK;
}

static ambi_status splice_into(level_zero_queue *queue, level_zero_recording *recording) {
    TRY(level_zero_signal(queue, recording->started));
    recording->has_run = true;
    TRY(ZE_CALL(zeCommandQueueExecuteCommandLists, recording->executor, 1, &recording->queue.lists[ENGINE_COMPUTE],
                NULL));
    TRY(level_zero_wait((backend_queue *)queue, (backend_event *)recording->finished));

    /* The driver prints the kernels' output in this wait. */
    return recording->queue.prints ? ZE_CALL(zeCommandQueueSynchronize, recording->executor, UINT64_MAX) : AMBI_OK;
}

ambi_status level_zero_replay(backend_queue *opaque_queue, backend_queue *opaque_recording) {
    level_zero_queue *queue = (level_zero_queue *)opaque_queue;
    level_zero_recording *recording = (level_zero_recording *)opaque_recording;
    TRY(rewind_recording(recording));
    ambi_status status = splice_into(queue, recording);
    return status == AMBI_OK ? AMBI_OK : level_zero_command_end(queue, status, NULL);
}
