/* Command lists, and the commands that only synchronise. */
#include "list.h"

#include "context.h"
#include "mutation.h"
#include "schedule.h"
#include "settings.h"

static ze_result_t simCommandListCreate(ze_context_handle_t context_handle, ze_device_handle_t device_handle,
                                        const ze_command_list_desc_t *desc, ze_command_list_handle_t *handle) {
    SIM_CALL();
    sim_context *context = object_find(AMBI_SIM_CONTEXT, context_handle);
    const sim_device *device = device_find(device_handle);
    REQUIRE_STRUCTURE(desc, COMMAND_LIST_DESC);
    REQUIRE_FLAGS(desc->flags, 2 * LIST_FLAG_IN_ORDER - 1);
    const sim_engine *engine = device_engine(device, desc->commandQueueGroupOrdinal);
    ze_result_t result = context_admit(context, ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY);
    if (result != ZE_RESULT_SUCCESS) return result;

    sim_list *list = object_create(AMBI_SIM_LIST, sizeof *list, &context->object, device);
    list->engine = engine;
    list->is_mutable = mutation_is_requested(desc->pNext);
    list->is_in_order = settings.is_recent_driver && (desc->flags & LIST_FLAG_IN_ORDER);
    *handle = list->object.handle;
    return ZE_RESULT_SUCCESS;
}

static ze_result_t simCommandListCreateImmediate(ze_context_handle_t context_handle, ze_device_handle_t device_handle,
                                                 const ze_command_queue_desc_t *desc,
                                                 ze_command_list_handle_t *handle) {
    SIM_CALL();
    sim_context *context = object_find(AMBI_SIM_CONTEXT, context_handle);
    const sim_device *device = device_find(device_handle);
    schedule_check_queue_desc(device, desc);
    ze_result_t result = context_admit(context, ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY);
    if (result != ZE_RESULT_SUCCESS) return result;

    sim_list *list = object_create(AMBI_SIM_LIST, sizeof *list, &context->object, device);
    schedule_open_stream(&list->stream, &list->object, desc);
    list->engine = list->stream.engine;
    list->is_immediate = true;
    list->is_in_order = settings.is_recent_driver && (desc->flags & QUEUE_FLAG_IN_ORDER);
    *handle = list->object.handle;
    return ZE_RESULT_SUCCESS;
}

static void drop_commands(sim_list *list) {
    for (size_t i = 0; i < list->command_count; i++) command_release(list->commands[i]);
    free(list->commands);
    list->commands = NULL;
    list->command_count = 0;
}

static ze_result_t simCommandListDestroy(ze_command_list_handle_t handle) {
    SIM_CALL();
    sim_list *list = object_claim(AMBI_SIM_LIST, handle);
    if (!settings.is_current_driver) counts.kept_patterns -= list->patterns; /* a current one loses them */
    object_destroy(&list->object);
    drop_commands(list);
    return ZE_RESULT_SUCCESS;
}

static ze_result_t simCommandListReset(ze_command_list_handle_t handle) {
    SIM_CALL();
    sim_list *list = object_claim(AMBI_SIM_LIST, handle);
    if (list->object.context->health == CONTEXT_LOST) return ZE_RESULT_ERROR_DEVICE_LOST;
    object_require_idle(&list->object, RULE_LIST_STATE, "reset");
    drop_commands(list);
    list->is_closed = false;
    return ZE_RESULT_SUCCESS;
}

static ze_result_t simCommandListClose(ze_command_list_handle_t handle) {
    SIM_CALL();
    sim_list *list = list_claim_open(handle);
    ze_result_t result = context_admit(list->object.context, ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY);
    list->is_closed = result == ZE_RESULT_SUCCESS && !list->is_immediate;
    return result;
}

/* ---- Appending ---- */

sim_list *list_claim_open(ze_command_list_handle_t handle) {
    sim_list *list = object_claim(AMBI_SIM_LIST, handle);
    REQUIRE(!list->is_closed, RULE_LIST_STATE, "the command list is closed");
    return list;
}

/* A regular list would go on waiting for the count that the event stood for when it was recorded. */
static void note_event_kinds(const sim_list *list, const sim_command *command) {
    sim_event *signals = command->signals;
    if (signals && !list->is_immediate && !signals->is_counter) signals->is_plain = true;
    if (signals && list->is_immediate && list->is_in_order && !signals->is_plain) signals->is_counter = true;
    for (uint32_t i = 0; !list->is_immediate && i < command->wait_count; i++) {
        REQUIRE(!command->waits[i]->is_counter, RULE_EVENT_REUSE,
                "a regular list waits for an event that an in-order list has made a counter");
        command->waits[i]->is_plain = true;
    }
}

sim_command *list_make_command(const sim_list *list, sim_dependencies dependencies) {
    sim_command *command = command_create(list->object.context, list->object.device, dependencies);
    command->follows_earlier = list->is_in_order && !settings.drops_barriers;
    note_event_kinds(list, command);
    return command;
}

sim_command *list_make_transfer(const sim_list *list, sim_dependencies dependencies) {
    REQUIRE(list->engine->copies, RULE_ENGINE, "a copy or fill is appended to a list of a group that only computes");
    return list_make_command(list, dependencies);
}

/* On integrated GPUs, driver 22.43 finishes each command inside the append call. Doing the same would forgive every
 * missing barrier, so only the harmful half is simulated: the call blocks until the command could start. */
static ze_result_t stall_like_old_driver(const sim_command *command) {
    if (settings.is_discrete || settings.is_recent_driver) return ZE_RESULT_SUCCESS;
    ze_result_t result = ZE_RESULT_SUCCESS;
    for (uint32_t i = 0; i < command->wait_count && result == ZE_RESULT_SUCCESS; i++)
        result = schedule_stall_on(command->waits[i]);
    return result;
}

static ze_result_t submit_immediately(sim_list *list, sim_command *command) {
    ze_result_t result = stall_like_old_driver(command);
    if (result != ZE_RESULT_SUCCESS) return result;
    if (command->signals) event_remember_list(command->signals, &list->object);
    counts.submissions++;
    list->appends++;
    stream_submit(&list->stream, command, NULL);
    return schedule_after_submission(&list->stream);
}

ze_result_t list_append(sim_list *list, sim_command *command) {
    ze_result_t result = context_admit(list->object.context, ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY);
    if (result == ZE_RESULT_SUCCESS && !list->is_immediate) {
        command->is_mutable = list->next_is_mutable;
        list->next_is_mutable = false;
        list->commands = grow(list->commands, list->command_count, sizeof *list->commands);
        list->commands[list->command_count++] = command;
        return ZE_RESULT_SUCCESS;
    }
    if (result == ZE_RESULT_SUCCESS) result = submit_immediately(list, command);
    command_release(command);
    return result;
}

/* With events to wait for, a barrier does not wait for earlier commands. */
static ze_result_t simCommandListAppendBarrier(ze_command_list_handle_t handle, ze_event_handle_t signal,
                                               uint32_t wait_count, ze_event_handle_t *waits) {
    SIM_CALL();
    sim_list *list = list_claim_open(handle);
    sim_command *command = list_make_command(list, (sim_dependencies){signal, wait_count, waits});
    bool is_dropped = settings.drops_barriers && !signal && wait_count == 0;
    command->follows_earlier |= wait_count == 0 && !is_dropped;
    command->holds_later = !is_dropped;
    counts.barriers++;
    return list_append(list, command);
}

static ze_result_t simCommandListAppendWaitOnEvents(ze_command_list_handle_t handle, uint32_t count,
                                                    ze_event_handle_t *events) {
    SIM_CALL();
    sim_list *list = list_claim_open(handle);
    REQUIRE(count > 0, RULE_ARGUMENT, "a wait for no events");
    sim_command *command = list_make_command(list, (sim_dependencies){NULL, count, events});
    command->holds_later = true;
    return list_append(list, command);
}

/* Neither a signal nor a reset waits for earlier commands. */
static ze_result_t simCommandListAppendSignalEvent(ze_command_list_handle_t handle, ze_event_handle_t event) {
    SIM_CALL();
    sim_list *list = list_claim_open(handle);
    REQUIRE(event, RULE_ARGUMENT, "a signal of no event");
    sim_command *command = list_make_command(list, (sim_dependencies){.signal = event});
    command->has_duration = false;
    return list_append(list, command);
}

static ze_result_t simCommandListAppendEventReset(ze_command_list_handle_t handle, ze_event_handle_t event) {
    SIM_CALL();
    sim_list *list = list_claim_open(handle);
    sim_command *command = list_make_command(list, (sim_dependencies){0});
    command->resets = command_use_event(command, event);
    return list_append(list, command);
}

void list_submit(ze_command_list_handle_t handle, sim_stream *stream) {
    sim_list *list = object_find(AMBI_SIM_LIST, handle);
    object_require_usable(&list->object, stream->owner->context, stream->owner->device);
    REQUIRE(!list->is_immediate, RULE_LIST_STATE, "an immediate list is submitted");
    REQUIRE(list->is_closed, RULE_LIST_STATE, "the command list is not closed");
    REQUIRE(list->engine == stream->engine, RULE_ENGINE, "the list and the queue are of different queue groups");
    object_require_idle(&list->object, RULE_LIST_STATE, "submitted again");
    for (size_t i = 0; i < list->command_count; i++) stream_submit(stream, list->commands[i], &list->object);
}

/* ---- Calls that are newer than the headers ---- */

static sim_list *claim_immediate(ze_command_list_handle_t handle) {
    sim_list *list = object_claim(AMBI_SIM_LIST, handle);
    REQUIRE(list->is_immediate, RULE_LIST_STATE, "the command list is not an immediate one");
    return list;
}

static ze_result_t simCommandListHostSynchronize(ze_command_list_handle_t handle, uint64_t timeout) {
    SIM_CALL();
    sim_list *list = claim_immediate(handle);
    ze_result_t result = schedule_wait_for_stream(&list->stream, timeout);
    if (result != ZE_RESULT_SUCCESS || !settings.is_current_driver) return result;
    counts.kept_patterns -= list->patterns;
    list->patterns = 0;
    return ZE_RESULT_SUCCESS;
}

/* The regular lists lie between two commands, of which the first waits and the second signals. */
static ze_result_t simCommandListImmediateAppendCommandListsExp(ze_command_list_handle_t handle, uint32_t count,
                                                                ze_command_list_handle_t *lists,
                                                                ze_event_handle_t signal, uint32_t wait_count,
                                                                ze_event_handle_t *waits) {
    SIM_CALL();
    sim_list *list = claim_immediate(handle);
    ze_result_t result = context_admit(list->object.context, ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY);
    if (result != ZE_RESULT_SUCCESS) return result;
    sim_command *first = list_make_command(list, (sim_dependencies){NULL, wait_count, waits});
    first->holds_later = true;
    stream_submit(&list->stream, first, NULL);
    command_release(first);
    for (uint32_t i = 0; i < count; i++) list_submit(lists[i], &list->stream);
    sim_command *last = list_make_command(list, (sim_dependencies){.signal = signal});
    result = submit_immediately(list, last);
    command_release(last);
    return result;
}

typedef struct {
    ze_command_list_dditable_t of_1_4;
    __typeof__(simCommandListHostSynchronize) *host_synchronize;
} list_table_1_6;

typedef struct {
    void *create_clone;
    __typeof__(simCommandListImmediateAppendCommandListsExp) *append_lists;
    __typeof__(simCommandListGetNextCommandIdExp) *get_next_command_id;
    __typeof__(simCommandListUpdateMutableCommandsExp) *update_commands;
} experimental_table_1_9;

ZE_DLLEXPORT ze_result_t zeGetCommandListExpProcAddrTable(ze_api_version_t version, experimental_table_1_9 *table);
ze_result_t zeGetCommandListExpProcAddrTable(ze_api_version_t version, experimental_table_1_9 *table) {
    (void)version;
    table->append_lists = simCommandListImmediateAppendCommandListsExp;
    table->get_next_command_id = simCommandListGetNextCommandIdExp;
    table->update_commands = simCommandListUpdateMutableCommandsExp;
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeGetCommandListProcAddrTable(ze_api_version_t version, ze_command_list_dditable_t *pDdiTable) {
    if (version >= ZE_MAKE_VERSION(1, 6))
        ((list_table_1_6 *)pDdiTable)->host_synchronize = simCommandListHostSynchronize;
    *pDdiTable = (ze_command_list_dditable_t){
        .pfnCreate = simCommandListCreate,
        .pfnCreateImmediate = simCommandListCreateImmediate,
        .pfnDestroy = simCommandListDestroy,
        .pfnReset = simCommandListReset,
        .pfnClose = simCommandListClose,
        .pfnAppendBarrier = simCommandListAppendBarrier,
        .pfnAppendWaitOnEvents = simCommandListAppendWaitOnEvents,
        .pfnAppendSignalEvent = simCommandListAppendSignalEvent,
        .pfnAppendEventReset = simCommandListAppendEventReset,
    };
    transfer_fill_table(pDdiTable);
    image_copy_fill_table(pDdiTable);
    launch_fill_table(pDdiTable);
    return ZE_RESULT_SUCCESS;
}
