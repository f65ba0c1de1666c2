/* When commands run, and in what order. */
#include "rig.h"

#include <stdio.h>

enum { SEED_COUNT = 8 };

SCENARIO(ordering, work_waits_until_something_waits_for_it, DEFAULTS) {
    int *memory = host_memory(4);
    *memory = 0;
    fill(rig.list, memory, 7, 4, NULL);
    barrier(rig.list);
    CHECK(*memory == 0);
    finish(rig.list);
    CHECK(*memory == 7);
}

SCENARIO(ordering, a_poll_makes_progress_but_not_at_once, DEFAULTS) {
    int *memory = host_memory(4);
    ze_event_handle_t done = make_event();
    fill(rig.list, memory, 7, 4, done);
    CHECK(zeEventQueryStatus(done) == ZE_RESULT_NOT_READY);
    for (int polls = 0; zeEventQueryStatus(done) == ZE_RESULT_NOT_READY; polls++) CHECK(polls < 10);
    CHECK(*memory == 7);
}

SCENARIO(ordering, a_synchronous_list_finishes_each_command, DEFAULTS) {
    ze_command_queue_desc_t desc = {.stype = ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC,
                                    .mode = ZE_COMMAND_QUEUE_MODE_SYNCHRONOUS};
    ze_command_list_handle_t list;
    OK(zeCommandListCreateImmediate(rig.context, rig.device, &desc, &list));
    int *memory = host_memory(4);
    fill(adopt(AMBI_SIM_LIST, list), memory, 7, 4, NULL);
    CHECK(*memory == 7);
}

/* ---- Copies and fills: what they touch is known, so a missing dependency is a breach ---- */

static void fill_then_copy(ze_command_list_handle_t list, bool with_barrier) {
    int *source = device_memory(4), *result = host_memory(4);
    fill(list, source, 7, 4, NULL);
    if (with_barrier) barrier(list);
    copy(list, result, source, 4);
    finish(list);
    CHECK(*result == 7);
}

TWINS(ordering, missing_barrier, DEFAULTS, "ordering: *MemoryFill and *MemoryCopy") {
    fill_then_copy(rig.list, !wrong);
}

static void use_in_order_flag(bool wrong) {
    (void)wrong;
    fill_then_copy(make_immediate_list(QUEUE_FLAG_IN_ORDER), false);
}

static void replay_in_order_list(bool wrong) {
    (void)wrong;
    int *memory = host_memory(4);
    ze_command_queue_handle_t queue = make_queue();
    ze_command_list_handle_t list = make_list(LIST_FLAG_IN_ORDER);
    fill(list, memory, 1, 4, NULL);
    fill(list, memory, 2, 4, NULL);
    OK(zeCommandListClose(list));
    submit(queue, list, NULL);
    OK(zeCommandQueueSynchronize(queue, FOREVER));
    CHECK(*memory == 2);
}

Test(ordering, in_order_flags_need_a_recent_driver) {
    expect_breach(use_in_order_flag, "AMBI_SIM_DRIVER_VERSION=1.6.32148", "ordering: ");
    expect_pass(use_in_order_flag, RECENT_DRIVER);
    expect_breach(replay_in_order_list, DEFAULTS, "ordering: ");
    expect_pass(replay_in_order_list, RECENT_DRIVER);
}

static void use_a_barrier(bool wrong) {
    (void)wrong;
    fill_then_copy(rig.list, true);
}

Test(ordering, barriers_can_be_dropped) {
    expect_breach(use_a_barrier, "AMBI_SIM_DROP_BARRIERS=1", "ordering: ");
    expect_pass(use_a_barrier, "AMBI_SIM_DROP_BARRIERS=0");
}

TWINS(ordering, missing_event_between_lists, DEFAULTS, "ordering: ") {
    int *source = device_memory(4), *result = host_memory(4);
    ze_event_handle_t filled = make_event();
    rig.group = COPY_GROUP;
    ze_command_list_handle_t copier = make_immediate_list(0);
    fill(rig.list, source, 7, 4, filled);
    OK(zeCommandListAppendMemoryCopy(copier, result, source, 4, NULL, wrong ? 0 : 1, &filled));
    finish(copier);
    CHECK(*result == 7 && rig.simulator->counts().copy_engine_commands == 2);
}

TWINS(ordering, missing_barrier_between_submissions, DEFAULTS, "ordering: ") {
    int *memory = host_memory(4);
    ze_command_queue_handle_t queue = make_queue();
    for (int value = 1; value <= 2; value++) {
        ze_command_list_handle_t list = make_list(0);
        if (!wrong) barrier(list);
        fill(list, memory, value, 4, NULL);
        OK(zeCommandListClose(list));
        submit(queue, list, NULL);
    }
    OK(zeCommandQueueSynchronize(queue, FOREVER));
    CHECK(*memory == 2);
}

/* ---- What an event proves ---- */

TWINS(ordering, a_barrier_with_events_skips_earlier_work, DEFAULTS, "lifetime: the allocation") {
    int *memory = device_memory(4);
    ze_event_handle_t ready = make_event(), done = make_event();
    OK(zeEventHostSignal(ready));
    fill(rig.list, memory, 7, 4, NULL);
    if (!wrong) OK(zeCommandListAppendWaitOnEvents(rig.list, 1, &ready));
    OK(zeCommandListAppendBarrier(rig.list, done, wrong ? 1 : 0, &ready));
    OK(zeEventHostSynchronize(done, FOREVER));
    destroy(memory);
}

TWINS(ordering, a_bare_signal_skips_earlier_work, DEFAULTS, "lifetime: the allocation") {
    int *memory = device_memory(4);
    ze_event_handle_t done = make_event();
    fill(rig.list, memory, 7, 4, NULL);
    if (!wrong) barrier(rig.list);
    OK(zeCommandListAppendSignalEvent(rig.list, done));
    OK(zeEventHostSynchronize(done, FOREVER));
    destroy(memory);
}

/* ---- Kernels: a missing dependency shows in the result ---- */

static void print_order_of_four_kernels(bool wrong) {
    int *number = host_memory(4);
    *number = 0;
    ze_kernel_handle_t kernel = make_kernel("append_digit");
    set_pointer(kernel, 0, number);
    for (int digit = 1; digit <= 4; digit++) {
        set_int(kernel, 1, digit);
        launch(rig.list, kernel, 1);
        if (!wrong) barrier(rig.list);
    }
    finish(rig.list);
    printf("%d", *number);
}

static outcome run_with_seed(void (*scenario)(bool), bool wrong, int seed) {
    char setting[32];
    snprintf(setting, sizeof setting, "AMBI_SIM_SEED=%d", seed);
    outcome result = run_child(scenario, wrong, setting);
    cr_assert_eq(result.exit_status, 0, "%s", result.output);
    return result;
}

Test(ordering, the_seed_decides_the_order_of_independent_kernels) {
    outcome first = run_with_seed(print_order_of_four_kernels, true, 1);
    cr_expect_str_eq(run_with_seed(print_order_of_four_kernels, true, 1).output, first.output);
    int like_the_first = 0, as_appended = 0;
    for (int seed = 1; seed <= SEED_COUNT; seed++) {
        outcome result = run_with_seed(print_order_of_four_kernels, true, seed);
        like_the_first += strcmp(result.output, first.output) == 0;
        as_appended += strcmp(result.output, "1234") == 0;
        cr_expect_str_eq(run_with_seed(print_order_of_four_kernels, false, seed).output, "1234");
    }
    cr_expect_lt(like_the_first, SEED_COUNT);
    cr_expect_lt(as_appended, SEED_COUNT / 2);
}

static void print_whether_another_list_ran(bool wrong) {
    (void)wrong;
    int *memory = host_memory(4);
    ze_command_list_handle_t other = make_immediate_list(0);
    fill(other, memory, 7, 4, NULL);
    finish(rig.list);
    printf("%s", *memory == 7 ? "early" : "late");
    finish(other);
}

Test(ordering, work_that_nobody_waits_for_may_be_early_or_late) {
    int early = 0;
    for (int seed = 1; seed <= SEED_COUNT; seed++)
        early += strcmp(run_with_seed(print_whether_another_list_ran, false, seed).output, "early") == 0;
    cr_expect(early > 0 && early < SEED_COUNT, "early with %d seeds", early);
}
