/* Events: reuse, scope, waits that cannot end, and timestamps. */
#include "rig.h"

#define TIMED (ZE_EVENT_POOL_FLAG_HOST_VISIBLE | ZE_EVENT_POOL_FLAG_KERNEL_TIMESTAMP)

static void signal_and_wait(ze_event_handle_t event) {
    OK(zeCommandListAppendBarrier(rig.list, event, 0, NULL));
    OK(zeEventHostSynchronize(event, FOREVER));
}

TWINS(events, reused_without_a_reset, DEFAULTS, "event-reuse: *nothing has reset it") {
    ze_event_handle_t event = make_event();
    signal_and_wait(event);
    if (!wrong) OK(zeEventHostReset(event));
    signal_and_wait(event);
}

TWINS(events, signalled_twice_by_the_host, DEFAULTS, "event-reuse: *signalled already") {
    ze_event_handle_t event = make_event();
    OK(zeEventHostSignal(event));
    if (!wrong) OK(zeEventHostReset(event));
    OK(zeEventHostSignal(event));
}

static ze_event_handle_t recycled_event(ze_command_queue_flags_t flags_of_its_list) {
    ze_event_handle_t event = make_event();
    rig.list = make_immediate_list(flags_of_its_list);
    signal_and_wait(event);
    OK(zeEventHostReset(event));
    return event;
}

TWINS(events, counter_signalled_by_the_host, RECENT_DRIVER, "event-reuse: the host signals *a counter") {
    OK(zeEventHostSignal(recycled_event(wrong ? QUEUE_FLAG_IN_ORDER : 0)));
}

TWINS(events, counter_made_by_a_bare_signal, RECENT_DRIVER, "event-reuse: a regular list waits *a counter") {
    ze_event_handle_t event = make_event();
    ze_command_list_handle_t list = make_immediate_list(wrong ? QUEUE_FLAG_IN_ORDER : 0);
    OK(zeCommandListAppendSignalEvent(list, event));
    OK(zeCommandListAppendWaitOnEvents(make_list(0), 1, &event));
    finish(list);
}

TWINS(events, counter_in_a_regular_list, RECENT_DRIVER, "event-reuse: a regular list waits *a counter") {
    ze_event_handle_t event = recycled_event(wrong ? QUEUE_FLAG_IN_ORDER : 0);
    OK(zeCommandListAppendWaitOnEvents(make_list(0), 1, &event));
}

TWINS(events, reset_before_its_signaller_is_done, DEFAULTS, "event-reuse: the event * is reset") {
    ze_event_handle_t event = make_event();
    OK(zeCommandListAppendBarrier(rig.list, event, 0, NULL));
    if (!wrong) OK(zeEventHostSynchronize(event, FOREVER));
    OK(zeEventHostReset(event));
}

/* The host has seen the event signalled, but perhaps not the end of another list's wait for it. */
static ze_event_handle_t event_with_a_waiter(bool finishes_waiter) {
    ze_event_handle_t event = make_event();
    ze_command_list_handle_t waiter = make_immediate_list(0);
    OK(zeCommandListAppendWaitOnEvents(waiter, 1, &event));
    signal_and_wait(event);
    if (finishes_waiter) finish(waiter);
    return event;
}

TWINS(events, reset_before_a_waiter_is_done, DEFAULTS, "event-reuse: the event * is reset") {
    OK(zeEventHostReset(event_with_a_waiter(!wrong)));
}

TWINS(events, destroyed_before_a_waiter_is_done, DEFAULTS, "lifetime: the event * is destroyed") {
    destroy(event_with_a_waiter(!wrong));
}

TWINS(events, two_in_one_slot, DEFAULTS, "event-reuse: another event has index 0") {
    ze_event_pool_handle_t pool = make_event_pool(0, 2);
    for (uint32_t i = 0; i < 2; i++) {
        ze_event_handle_t event;
        OK(zeEventCreate(pool, &(ze_event_desc_t){.stype = ZE_STRUCTURE_TYPE_EVENT_DESC, .index = wrong ? 0 : i},
                         &event));
        adopt(AMBI_SIM_EVENT, event);
    }
}

/* ---- Scope ---- */

TWINS(events, host_waits_on_a_device_pool, DEFAULTS, "event-scope: *not HOST_VISIBLE") {
    signal_and_wait(make_event_with(wrong ? 0 : ZE_EVENT_POOL_FLAG_HOST_VISIBLE, ZE_EVENT_SCOPE_FLAG_HOST));
}

/* Device scope is enough to learn that work on device memory is over. */
TWINS(events, host_reads_without_host_scope, DEFAULTS, "event-scope: the host waits for results") {
    fill(rig.list, wrong ? host_memory(4) : device_memory(4), 7, 4, NULL);
    signal_and_wait(make_event_with(ZE_EVENT_POOL_FLAG_HOST_VISIBLE, ZE_EVENT_SCOPE_FLAG_DEVICE));
}

static void wait_in_another_list(ze_event_scope_flags_t scope, ze_device_handle_t device) {
    ze_event_handle_t event = make_event_with(0, scope);
    rig.device = device;
    ze_command_list_handle_t waiter = make_immediate_list(0);
    OK(zeCommandListAppendBarrier(rig.list, event, 0, NULL));
    OK(zeCommandListAppendWaitOnEvents(waiter, 1, &event));
    finish(waiter);
}

TWINS(events, another_queue_without_device_scope, DEFAULTS, "event-scope: *another queue") {
    wait_in_another_list(wrong ? 0 : ZE_EVENT_SCOPE_FLAG_DEVICE, rig.devices[0]);
}

TWINS(events, another_device_without_host_scope, DEFAULTS, "event-scope: *another device") {
    wait_in_another_list(wrong ? ZE_EVENT_SCOPE_FLAG_DEVICE : ZE_EVENT_SCOPE_FLAG_HOST, rig.devices[1]);
}

SCENARIO(events, no_scope_is_enough_inside_a_list, DEFAULTS) {
    int *memory = device_memory(8);
    ze_event_handle_t filled = make_event_with(0, 0);
    fill(rig.list, memory, 7, 4, filled);
    OK(zeCommandListAppendMemoryCopy(rig.list, memory + 1, memory, 4, NULL, 1, &filled));
    CHECK(read_int(memory + 1) == 7);
}

/* ---- Waits that cannot end ---- */

TWINS(events, nothing_will_signal_it, IMPATIENT, "deadlock: *zeEventHostSynchronize") {
    ze_event_handle_t event = make_event();
    CHECK(zeEventHostSynchronize(event, wrong ? FOREVER : 1000) == ZE_RESULT_NOT_READY);
}

static void signal_after_appending_the_wait(bool wrong) {
    (void)wrong;
    ze_event_handle_t gate = make_event();
    OK(zeCommandListAppendWaitOnEvents(rig.list, 1, &gate));
    OK(zeEventHostSignal(gate));
    finish(rig.list);
}

Test(events, the_old_integrated_driver_blocks_in_an_append) {
    expect_breach(signal_after_appending_the_wait, IMPATIENT INTEGRATED, "deadlock: *zeCommandListAppendWaitOnEvents");
    expect_pass(signal_after_appending_the_wait, IMPATIENT INTEGRATED RECENT_DRIVER);
    expect_pass(signal_after_appending_the_wait, IMPATIENT);
}

TWINS(events, outlives_its_immediate_list, RECENT_DRIVER, "lifetime: the immediate list that signalled the event") {
    ze_event_handle_t event = make_event();
    ze_command_list_handle_t list = make_immediate_list(0);
    OK(zeCommandListAppendBarrier(list, event, 0, NULL));
    finish(list);
    if (!wrong) OK(zeEventHostSynchronize(event, 0));
    destroy(list);
    OK(zeEventHostReset(event));
}

/* ---- Timestamps ---- */

TWINS(events, timestamps_need_their_pool, DEFAULTS, "timestamp: ") {
    ze_event_handle_t event = wrong ? make_event() : make_event_with(TIMED, ZE_EVENT_SCOPE_FLAG_HOST);
    ze_kernel_timestamp_result_t timestamps;
    CHECK(zeEventQueryKernelTimestamp(event, &timestamps) == ZE_RESULT_NOT_READY);
}

static ze_kernel_timestamp_data_t time_a_fill(void) {
    ze_event_handle_t event = make_event_with(TIMED, ZE_EVENT_SCOPE_FLAG_HOST);
    fill(rig.list, device_memory(4096), 7, 4096, event);
    OK(zeEventHostSynchronize(event, FOREVER));
    ze_kernel_timestamp_result_t timestamps;
    OK(zeEventQueryKernelTimestamp(event, &timestamps));
    return timestamps.global;
}

SCENARIO(events, the_counter_wraps_during_the_first_command, "AMBI_SIM_SEED=1") {
    ze_device_properties_t device = {.stype = ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES};
    OK(zeDeviceGetProperties(rig.device, &device));
    ze_kernel_timestamp_data_t first = time_a_fill();
    CHECK(device.kernelTimestampValidBits < 32);
    CHECK(first.kernelStart == (UINT64_C(1) << device.kernelTimestampValidBits) - 1);
    CHECK(first.kernelEnd < first.kernelStart);
}

SCENARIO(events, the_counter_wraps_after_the_first_command, "AMBI_SIM_SEED=2") {
    ze_kernel_timestamp_data_t first = time_a_fill(), second = time_a_fill();
    CHECK(first.kernelStart < first.kernelEnd && second.kernelStart < second.kernelEnd);
    CHECK(second.kernelStart < first.kernelEnd);
}
