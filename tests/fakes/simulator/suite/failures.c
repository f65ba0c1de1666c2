/* Injected failures. */
#include "rig.h"

static ze_result_t try_small_allocation(void) {
    void *address;
    return try_device_memory(4, 0, false, &address);
}

/* The rig's context and list are calls 1 and 2. */
SCENARIO(failures, out_of_memory_by_setting, "AMBI_SIM_FAIL=oom:4") {
    OK(try_small_allocation());
    CHECK(try_small_allocation() == ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY);
    OK(try_small_allocation());
}

SCENARIO(failures, lost_by_setting, "AMBI_SIM_FAIL=lost:3") {
    CHECK(try_small_allocation() == ZE_RESULT_ERROR_DEVICE_LOST);
    CHECK(try_small_allocation() == ZE_RESULT_ERROR_DEVICE_LOST);
}

SCENARIO(failures, a_failed_append_leaves_nothing_behind, DEFAULTS) {
    ze_event_handle_t done = make_event();
    rig.simulator->fail(AMBI_SIM_FAIL_OOM, 1);
    CHECK(rig.simulator->is_armed());
    CHECK(zeCommandListAppendBarrier(rig.list, done, 0, NULL) == ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY);
    CHECK(!rig.simulator->is_armed());
    OK(zeCommandListAppendBarrier(rig.list, done, 0, NULL));
    OK(zeEventHostSynchronize(done, FOREVER));
}

/* The rig is taken down with the fill unfinished, which a lost device allows. */
SCENARIO(failures, after_a_loss_only_a_new_context_works, DEFAULTS) {
    ze_event_handle_t done = make_event();
    fill(rig.list, device_memory(4), 7, 4, done);
    rig.simulator->fail(AMBI_SIM_FAIL_LOST, 1);
    CHECK(zeEventHostSynchronize(done, FOREVER) == ZE_RESULT_ERROR_DEVICE_LOST);
    CHECK(zeCommandListAppendBarrier(rig.list, NO_EVENTS) == ZE_RESULT_ERROR_DEVICE_LOST);
    CHECK(zeContextGetStatus(rig.context) == ZE_RESULT_ERROR_DEVICE_LOST);
    CHECK(zeDeviceGetStatus(rig.device) == ZE_RESULT_ERROR_DEVICE_LOST);
    rig_take_down();

    OK(zeDeviceGetStatus(rig.device));
    rig_set_up();
    int *memory = device_memory(4);
    fill(rig.list, memory, 7, 4, NULL);
    CHECK(read_int(memory) == 7);
}

SCENARIO(failures, only_a_blocking_wait_finds_a_hang, DEFAULTS) {
    ze_event_handle_t done = make_event();
    rig.simulator->fail(AMBI_SIM_FAIL_HANG, 1);
    OK(zeCommandListAppendBarrier(rig.list, done, 0, NULL));
    for (int i = 0; i < 100; i++) CHECK(zeEventQueryStatus(done) == ZE_RESULT_NOT_READY);
    OK(zeContextGetStatus(rig.context));
    CHECK(zeEventHostSynchronize(done, FOREVER) == ZE_RESULT_ERROR_DEVICE_LOST);
}
