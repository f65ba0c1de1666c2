/* Two identical Intel cards in capture mode, each seen through both APIs, beside PoCL. */
#include "tests/support/tour/scene.h"

#include <criterion/criterion.h>
#include <stdlib.h>

enum { INTEL = 0x8086, CARDS = 2 };

/* Those of `backend` that are GPUs, or that are not, from the list of all devices. */
static size_t find(ambi_backend backend, bool gpus, const ambi_device_info *found[CARDS]) {
    uint32_t count;
    size_t matches = 0;
    REQUIRE_OK(ambi_device_count(AMBI_BACKEND_AUTO, &count));
    for (uint32_t i = 0; i < count; i++) {
        const ambi_device_info *device;
        REQUIRE_OK(ambi_device_get_info(AMBI_BACKEND_AUTO, i, &device));
        if (device->backend != backend || (device->type <= AMBI_DEVICE_INTEGRATED_GPU) != gpus) continue;
        if (matches < CARDS) found[matches] = device;
        matches++;
    }
    return matches;
}

static const ambi_device_info *selected(ambi_backend backend, const char *device) {
    ambi_context_desc desc = {.size = sizeof desc, .backend = backend, .device = device};
    const ambi_device_info *info;
    REQUIRE_OK(ambi_device_select(&desc, &info));
    return info;
}

Test(selection, identical_cards_stay_two_and_each_is_recognised_in_opencl) {
    const ambi_device_info *level_zero[CARDS], *opencl[CARDS];
    if (find(AMBI_BACKEND_LEVEL_ZERO, true, level_zero) != CARDS || find(AMBI_BACKEND_OPENCL, true, opencl) != CARDS) {
        cr_assert_fail("each API should list %d cards", CARDS);
        return;
    }
    cr_expect_str_eq(level_zero[0]->name, level_zero[1]->name);
    cr_expect_str_neq(level_zero[0]->id, level_zero[1]->id);
    for (size_t i = 0; i < CARDS; i++) {
        cr_expect_null(level_zero[i]->same_as);
        cr_expect_str_eq(opencl[i]->same_as ? opencl[i]->same_as : "nothing", level_zero[i]->id);
    }
}

Test(selection, auto_takes_level_zero_for_the_cards_and_opencl_for_the_rest) {
    const ambi_device_info *best = selected(AMBI_BACKEND_AUTO, NULL);
    cr_expect_str_eq(best->id, "level_zero:0");
    cr_expect_eq(best->vendor_id, INTEL);
    cr_expect_str_eq(selected(AMBI_BACKEND_AUTO, "gpu")->id, "level_zero:0");
    cr_expect_eq(selected(AMBI_BACKEND_AUTO, best->name)->backend, AMBI_BACKEND_LEVEL_ZERO);

    const ambi_device_info *processor = selected(AMBI_BACKEND_AUTO, "cpu");
    cr_expect_eq(processor->backend, AMBI_BACKEND_OPENCL);
    cr_expect_null(processor->same_as);
}

Test(selection, ranks_share_out_the_cards_and_not_their_opencl_twins) {
    static const char *const ids[] = {"level_zero:0", "level_zero:1", "level_zero:0", "level_zero:1"};
    for (size_t rank = 0; rank < COUNT_OF(ids); rank++) {
        setenv("OMPI_COMM_WORLD_LOCAL_RANK", (char[]){(char)('0' + rank), '\0'}, 1);
        cr_expect_str_eq(selected(AMBI_BACKEND_AUTO, "local-rank")->id, ids[rank]);
    }
}

Test(selection, a_card_is_used_through_opencl_when_level_zero_does_not_offer_it) {
    setenv("ZE_ENABLE_ALT_DRIVERS", "libambi-no-such-driver.so", 1);
    const ambi_device_info *best = selected(AMBI_BACKEND_AUTO, NULL);
    cr_expect_eq(best->backend, AMBI_BACKEND_OPENCL);
    cr_expect_eq(best->vendor_id, INTEL);
    cr_expect_neq(best->type, AMBI_DEVICE_CPU);
    cr_expect_null(best->same_as);
}

Test(selection, no_gpu_is_no_device_with_a_remedy) {
    setenv("ZE_ENABLE_ALT_DRIVERS", "libambi-no-such-driver.so", 1);
    uint32_t count;
    cr_expect_eq(ambi_device_count(AMBI_BACKEND_LEVEL_ZERO, &count), AMBI_ERROR_NO_DEVICE);
    cr_expect_not_null(strstr(ambi_error_message(), "intel-opencl-icd"), "%s", ambi_error_message());
}

Test(selection, every_device_of_several_drivers_takes_work) {
    setenv("ZE_ENABLE_ALT_DRIVERS", AMBI_SIMULATOR ",libze_intel_gpu.so.1", 1);
    uint32_t count, simulated = 0;
    REQUIRE_OK(ambi_device_count(AMBI_BACKEND_LEVEL_ZERO, &count));
    cr_assert_eq(count, CARDS + 2);
    for (uint32_t i = 0; i < count; i++) {
        scene on_device;
        ambi_buffer *values;
        ambi_kernel *add;
        setenv("AMBI_DEVICE", (char[]){(char)('0' + i), '\0'}, 1);
        REQUIRE_OK(scene_open(&on_device));
        cr_expect_eq(on_device.device->index, i);
        simulated += on_device.device->is_simulated;
        REQUIRE_OK(scene_kernel(&on_device, "add", &add));
        REQUIRE_OK(scene_ramp_buffer(&on_device, AMBI_MEMORY_DEVICE, 64, &values));
        REQUIRE_OK(AMBI_LAUNCH(on_device.queue, add, ambi_range_1d(64), values, 5u));
        REQUIRE_OK(scene_check_buffer(&on_device, values, 0, 64, 5, 1));
        scene_close(&on_device);
    }
    cr_expect_eq(simulated, 2);
}
