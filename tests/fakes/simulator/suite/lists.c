/* Regular lists, queues and fences. */
#include "rig.h"

typedef struct {
    int *memory;
    ze_command_queue_handle_t queue;
    ze_fence_handle_t fence;
    ze_command_list_handle_t list; /* open; it fills the memory with 7 */
} recording;

static recording record(ze_event_handle_t signal) {
    recording made = {.memory = host_memory(4)};
    made.queue = make_queue();
    made.fence = make_fence(made.queue);
    made.list = make_list(0);
    fill(made.list, made.memory, 7, 4, signal);
    return made;
}

static recording record_and_submit(ze_event_handle_t signal, bool waits) {
    recording made = record(signal);
    OK(zeCommandListClose(made.list));
    submit(made.queue, made.list, made.fence);
    if (waits) OK(zeFenceHostSynchronize(made.fence, FOREVER));
    return made;
}

static void replay(const recording *made, ze_fence_handle_t fence) {
    submit(made->queue, made->list, fence);
    OK(zeCommandQueueSynchronize(made->queue, FOREVER));
}

SCENARIO(lists, replayed_many_times_with_its_own_reset, DEFAULTS) {
    ze_event_handle_t filled = make_event_with(0, 0);
    int *result = host_memory(4);
    recording made = record(filled);
    OK(zeCommandListAppendMemoryCopy(made.list, result, made.memory, 4, NULL, 1, &filled));
    barrier(made.list);
    OK(zeCommandListAppendEventReset(made.list, filled));
    OK(zeCommandListClose(made.list));
    for (int i = 0; i < 100; i++) {
        *made.memory = *result = 0;
        submit(made.queue, made.list, made.fence);
        CHECK(zeFenceQueryStatus(made.fence) == ZE_RESULT_NOT_READY);
        OK(zeFenceHostSynchronize(made.fence, FOREVER));
        OK(zeFenceReset(made.fence));
        CHECK(*result == 7);
    }
}

TWINS(lists, submitted_while_open, DEFAULTS, "list-state: *not closed") {
    recording made = record(NULL);
    if (!wrong) OK(zeCommandListClose(made.list));
    replay(&made, NULL);
}

TWINS(lists, appended_to_while_closed, DEFAULTS, "list-state: *is closed") {
    recording made = record(NULL);
    OK(zeCommandListClose(made.list));
    if (!wrong) OK(zeCommandListReset(made.list));
    barrier(made.list);
}

TWINS(lists, immediate_list_on_a_queue, DEFAULTS, "list-state: an immediate list") {
    recording made = record_and_submit(NULL, true);
    if (wrong) made.list = rig.list;
    replay(&made, NULL);
}

TWINS(lists, submitted_while_running, DEFAULTS, "list-state: *submitted again") {
    recording made = record_and_submit(NULL, !wrong);
    replay(&made, NULL);
}

TWINS(lists, reset_while_running, DEFAULTS, "list-state: *is reset") {
    OK(zeCommandListReset(record_and_submit(NULL, !wrong).list));
}

TWINS(lists, destroyed_while_running, DEFAULTS, "lifetime: the command list") {
    destroy(record_and_submit(NULL, !wrong).list);
}

TWINS(lists, queue_destroyed_while_running, DEFAULTS, "lifetime: the command queue") {
    recording made = record_and_submit(NULL, true);
    destroy(made.fence);
    submit(made.queue, made.list, NULL);
    if (!wrong) OK(zeCommandQueueSynchronize(made.queue, FOREVER));
    destroy(made.queue);
}

TWINS(lists, fence_destroyed_while_running, DEFAULTS, "lifetime: the fence") {
    destroy(record_and_submit(NULL, !wrong).fence);
}

TWINS(lists, replayed_without_resetting_its_event, DEFAULTS, "event-reuse: *the event again") {
    ze_event_handle_t event = make_event();
    recording made = record_and_submit(event, true);
    if (!wrong) OK(zeEventHostReset(event));
    replay(&made, NULL);
}

TWINS(lists, fence_reused_without_a_reset, DEFAULTS, "event-reuse: *the fence again") {
    recording made = record_and_submit(NULL, true);
    if (!wrong) OK(zeFenceReset(made.fence));
    replay(&made, made.fence);
}

TWINS(lists, replayed_after_its_memory_is_freed, DEFAULTS, "lifetime: *recorded the allocation") {
    recording made = record_and_submit(NULL, true);
    destroy(made.memory);
    if (wrong) replay(&made, NULL);
}

TWINS(lists, fence_of_another_queue, DEFAULTS, "ownership: the fence") {
    recording made = record_and_submit(NULL, true);
    replay(&made, make_fence(wrong ? make_queue() : made.queue));
}

TWINS(lists, queue_of_another_group, DEFAULTS, "engine: *different queue groups") {
    recording made = record_and_submit(NULL, true);
    rig.group = wrong ? COPY_GROUP : COMPUTE_GROUP;
    made.queue = make_queue();
    replay(&made, NULL);
}

TWINS(lists, group_that_does_not_exist, INTEGRATED, "engine: there is no queue group 1") {
    rig.group = wrong ? 1 : 0;
    make_immediate_list(0);
}
