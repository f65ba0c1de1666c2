/* Recordings: regular command lists, which a replay appends to the queue's own list. */
#include "backends/level_zero/objects.h"

#include <stdlib.h>

ambi_status level_zero_recording_create(backend_context *opaque, bool is_mutable, backend_queue **created) {
    level_zero_context *context = (level_zero_context *)opaque;
    level_zero_queue *recording = malloc(sizeof *recording);
    if (!recording) return fail_host_memory();
    *recording = (level_zero_queue){.context = context, .is_recording = true};
    level_zero_flags_desc mutable = {.stype = LEVEL_ZERO_STRUCTURE_TYPE_MUTABLE_LIST};
    ze_command_list_desc_t desc = {.stype = ZE_STRUCTURE_TYPE_COMMAND_LIST_DESC,
                                   .pNext = is_mutable ? &mutable : NULL,
                                   .commandQueueGroupOrdinal = context->engines[ENGINE_COMPUTE].ordinal};
    ambi_status status =
        ZE_CALL(zeCommandListCreate, context->handle, context->device, &desc, &recording->lists[ENGINE_COMPUTE]);
    if (status == AMBI_OK)
        *created = (backend_queue *)recording;
    else
        free(recording);
    return status;
}

/* The barrier before the launch comes first, since the name goes to the very next command. */
ambi_status level_zero_recording_name_launch(backend_queue *opaque, uint64_t *name) {
    level_zero_queue *recording = (level_zero_queue *)opaque;
    level_zero_flags_desc desc = {LEVEL_ZERO_STRUCTURE_TYPE_MUTABLE_COMMAND, NULL, LEVEL_ZERO_MUTABLE_ARGUMENTS};
    TRY(level_zero_command_begin(recording, ENGINE_COMPUTE, NULL));
    return ZE_CALL(zeCommandListGetNextCommandIdExp, level_zero_list(recording), &desc, name);
}

/* Only values, because for a buffer Intel's drivers change the address and leave any surface state as it was. */
ambi_status level_zero_recording_set_value(backend_queue *recording, uint64_t name, uint32_t index, const void *value,
                                           size_t size) {
    level_zero_mutated_argument argument = {LEVEL_ZERO_STRUCTURE_TYPE_MUTATED_ARGUMENT, NULL, name, index, size, value};
    level_zero_flags_desc mutations = {.stype = LEVEL_ZERO_STRUCTURE_TYPE_MUTATIONS, .pNext = &argument};
    return ZE_CALL(zeCommandListUpdateMutableCommandsExp, level_zero_list((level_zero_queue *)recording), &mutations);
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
    return ZE_APPEND(zeCommandListImmediateAppendCommandListsExp, level_zero_list(queue), 1,
                     &recording->lists[ENGINE_COMPUTE], signal, AWAITED(queue));
}

ambi_status level_zero_replay(backend_queue *opaque, backend_queue *recording) {
    level_zero_queue *queue = (level_zero_queue *)opaque;
    return level_zero_command_end_signalling(queue, append_recording(queue, (level_zero_queue *)recording), NULL);
}
