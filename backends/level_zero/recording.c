/* Recordings: regular command lists, which a replay appends to the queue's own list. */
#include "backends/level_zero/objects.h"

#include <stdlib.h>

ambi_status level_zero_recording_create(backend_context *opaque, backend_queue **created) {
    level_zero_context *context = (level_zero_context *)opaque;
    level_zero_queue *recording = malloc(sizeof *recording);
    if (!recording) return fail_host_memory();
    *recording = (level_zero_queue){.context = context, .is_recording = true};
    ze_command_list_desc_t desc = {.stype = ZE_STRUCTURE_TYPE_COMMAND_LIST_DESC,
                                   .commandQueueGroupOrdinal = context->engines[ENGINE_COMPUTE].ordinal};
    ambi_status status =
        ZE_CALL(zeCommandListCreate, context->handle, context->device, &desc, &recording->lists[ENGINE_COMPUTE]);
    if (status == AMBI_OK)
        *created = (backend_queue *)recording;
    else
        free(recording);
    return status;
}

/* It ends in a barrier, since what follows a replay need not wait for the commands inside it otherwise. */
ambi_status level_zero_recording_close(backend_queue *opaque) {
    level_zero_queue *recording = (level_zero_queue *)opaque;
    TRY(level_zero_command_begin(recording, ENGINE_COMPUTE, NULL));
    return ZE_CALL(zeCommandListClose, level_zero_list(recording));
}

static ambi_status append_recording(level_zero_queue *queue, level_zero_queue *recording) {
    ze_event_handle_t signal;
    TRY(level_zero_single_command_begin(queue, ENGINE_COMPUTE, NULL));
    TRY(level_zero_command_event(queue, &signal));
    if (recording->follows_pointers) atomic_fetch_add(&level_zero_indirect_appends.begun, 1);
    ambi_status status = ZE_CALL(zeCommandListImmediateAppendCommandListsExp, level_zero_list(queue), 1,
                                 &recording->lists[ENGINE_COMPUTE], signal, AWAITED(queue));
    if (recording->follows_pointers) atomic_fetch_add(&level_zero_indirect_appends.ended, 1);
    return status;
}

ambi_status level_zero_replay(backend_queue *opaque, backend_queue *recording) {
    level_zero_queue *queue = (level_zero_queue *)opaque;
    return level_zero_command_end_signalling(queue, append_recording(queue, (level_zero_queue *)recording), NULL);
}
