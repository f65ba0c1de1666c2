/* What is particular to the Level Zero backend, on the simulator. The conformance suite covers the rest. */
#include "tests/backends/level_zero/simulator.h"
#include "tests/support/sanitizers/heap.h"
#include "tests/support/tour/tour.h"

#include "awkward.spv.h"

#include <criterion/criterion.h>
#include <time.h>

enum { SMALL = 64, LARGE = 5 << 18 }; /* values: below and above what a copy engine takes */

static void run_tour(void) {
    for (size_t i = 0; i < tour_length; i++) {
        scene self;
        REQUIRE_OK(scene_open(&self));
        cr_expect_eq(tour[i].visit(&self), AMBI_OK, "%s: %s", tour[i].name, ambi_error_message());
        scene_close(&self);
    }
}

Test(simulated, every_operation_gives_the_right_result) {
    run_tour();
}

Test(simulated, every_operation_gives_the_right_result_on_in_order_lists) {
    setenv("AMBI_SIM_DRIVER_VERSION", "1.3.32149", 1);
    run_tour();
}

Test(simulated, a_hang_is_noticed_by_a_caller_that_only_polls) {
    scene self;
    ambi_event *event;
    REQUIRE_OK(scene_open(&self));
    simulator()->fail(AMBI_SIM_FAIL_HANG, 1);
    REQUIRE_OK(scene_event(&self, self.queue, &event));
    ambi_status status = AMBI_OK;
    bool done = false;
    for (int polls = 0; status == AMBI_OK && !done && polls < 600; polls++) {
        status = ambi_event_query(event, &done);
        nanosleep(&(struct timespec){.tv_nsec = 50000000}, NULL);
    }
    cr_expect_eq(status, AMBI_ERROR_DEVICE_LOST);
    scene_close(&self);
}

Test(simulated, a_current_driver_tells_where_the_device_is_and_what_is_free) {
    setenv("AMBI_SIM_DRIVER_VERSION", "1.3.39122", 1);
    setenv("AMBI_SIM_PROFILE", "discrete", 1);
    scene self;
    ambi_buffer *buffer;
    uint64_t before, after;
    REQUIRE_OK(scene_open(&self));
    cr_expect_str_eq(self.device->pci_address, "0000:1a:00.0");
    cr_expect_eq(strncmp(self.device->uuid, "616d6269-2d73-696d-", 19), 0, "%s", self.device->uuid); /* "ambi-sim" */
    cr_expect_eq(self.device->sub_group_sizes, 8 | 16 | 32);
    REQUIRE_OK(ambi_device_get_free_memory(self.device, &before));
    REQUIRE_OK(scene_buffer(&self, AMBI_MEMORY_DEVICE, LARGE, &buffer));
    REQUIRE_OK(ambi_device_get_free_memory(self.device, &after));
    cr_expect(before <= self.device->memory_size && after + LARGE * sizeof(uint32_t) <= before);
    scene_close(&self);
}

static uint64_t barriers_for_ten_fills(const char *driver_version) {
    scene self;
    ambi_buffer *buffer;
    setenv("AMBI_SIM_DRIVER_VERSION", driver_version, 1);
    REQUIRE_OK(scene_open(&self));
    REQUIRE_OK(scene_buffer(&self, AMBI_MEMORY_DEVICE, SMALL, &buffer));
    uint64_t before = simulator()->counts().barriers;
    for (uint32_t i = 1; i <= 10; i++) REQUIRE_OK(ambi_fill(self.queue, buffer, 0, &i, sizeof i, SMALL * sizeof i));
    uint64_t barriers = simulator()->counts().barriers - before;
    REQUIRE_OK(scene_check_buffer(&self, buffer, 0, SMALL, 10, 0));
    scene_close(&self);
    return barriers;
}

Test(simulated, the_last_untrusted_driver_gets_one_barrier_between_commands) {
    cr_expect_eq(barriers_for_ten_fills("1.3.32148"), 9);
}

Test(simulated, a_driver_that_keeps_order_gets_no_barriers) {
    cr_expect_eq(barriers_for_ten_fills("1.3.32149"), 0);
}

Test(simulated, an_old_validation_layer_before_a_new_driver_means_barriers) {
    if (getenv("AMBI_TEST_NEW_LOADER")) cr_skip_test("the new layer accepts the in-order flag");
    setenv("ZE_ENABLE_VALIDATION_LAYER", "1", 1);
    setenv("ZE_ENABLE_PARAMETER_VALIDATION", "1", 1);
    cr_expect_eq(barriers_for_ten_fills("1.3.32149"), 9);
}

static uint64_t copy_engine_commands_for(scene *self, ambi_memory_kind from_kind, ambi_memory_kind to_kind,
                                         size_t count) {
    ambi_buffer *to, *from;
    ambi_kernel *add;
    REQUIRE_OK(scene_kernel(self, "add", &add));
    REQUIRE_OK(scene_buffer(self, to_kind, count, &to));
    REQUIRE_OK(scene_ramp_buffer(self, from_kind, count, &from));
    REQUIRE_OK(AMBI_LAUNCH(self->queue, add, ambi_range_1d(count), from, 1u));
    REQUIRE_OK(ambi_queue_finish(self->queue));

    uint64_t before = simulator()->counts().copy_engine_commands;
    REQUIRE_OK(AMBI_LAUNCH(self->queue, add, ambi_range_1d(count), from, 10u));
    REQUIRE_OK(ambi_copy(self->queue, to, 0, from, 0, count * sizeof(uint32_t)));
    REQUIRE_OK(AMBI_LAUNCH(self->queue, add, ambi_range_1d(count), from, 1000u));
    REQUIRE_OK(AMBI_LAUNCH(self->queue, add, ambi_range_1d(count), to, 100u));
    REQUIRE_OK(ambi_queue_finish(self->queue));
    uint64_t commands = simulator()->counts().copy_engine_commands - before;
    REQUIRE_OK(scene_check_buffer(self, to, 0, count, 111, 1));
    return commands;
}

Test(simulated, behind_a_kernel_only_a_large_write_takes_the_copy_engine_and_stays_in_order) {
    const ambi_memory_kind host = AMBI_MEMORY_HOST, device = AMBI_MEMORY_DEVICE;
    scene self;
    REQUIRE_OK(scene_open(&self));
    cr_expect_eq(copy_engine_commands_for(&self, host, device, LARGE) > 0, !self.device->shares_host_memory);
    cr_expect_eq(copy_engine_commands_for(&self, host, device, SMALL), 0);
    cr_expect_eq(copy_engine_commands_for(&self, device, host, LARGE), 0);
    cr_expect_eq(copy_engine_commands_for(&self, device, device, LARGE), 0);
    scene_close(&self);
}

Test(simulated, a_queue_waits_for_many_events_at_once) {
    enum { EVENTS = 7 };
    scene self;
    ambi_queue *other;
    ambi_kernel *add;
    ambi_buffer *buffers[EVENTS];
    ambi_event *events[EVENTS];
    REQUIRE_OK(scene_open(&self));
    REQUIRE_OK(scene_own_queue(&self, &other));
    REQUIRE_OK(scene_kernel(&self, "add", &add));
    for (int i = 0; i < EVENTS; i++) REQUIRE_OK(scene_ramp_buffer(&self, AMBI_MEMORY_DEVICE, SMALL, &buffers[i]));
    for (uint32_t i = 0; i < EVENTS; i++) {
        REQUIRE_OK(ambi_fill(other, buffers[i], 0, &i, sizeof i, sizeof i));
        REQUIRE_OK(scene_event(&self, other, &events[i]));
    }
    for (int i = EVENTS; i-- > 0;) REQUIRE_OK(ambi_queue_wait_event(self.queue, events[i]));
    for (uint32_t i = EVENTS; i-- > 0;) REQUIRE_OK(scene_check_buffer(&self, buffers[i], 0, 1, i, 0));
    scene_close(&self);
}

/* A Max's driver reads a few bytes on the CPU once the list is done, so they need no pinned memory. */
Test(simulated, a_max_is_given_short_reads_when_its_list_is_done) {
    scene self;
    ambi_kernel *add;
    ambi_buffer *buffer;
    setenv("AMBI_SIM_DEVICE_ID", "3029", 1);
    setenv("AMBI_SIM_DRIVER_VERSION", "1.3.39122", 1);
    REQUIRE_OK(scene_open(&self));
    REQUIRE_OK(scene_kernel(&self, "add", &add));
    REQUIRE_OK(scene_ramp_buffer(&self, AMBI_MEMORY_DEVICE, SMALL, &buffer));
    uint32_t *values = scene_ramp(&self, SMALL, 1000000);
    uint64_t allocations = simulator()->counts().created[AMBI_SIM_ALLOCATION];
    REQUIRE_OK(AMBI_LAUNCH(self.queue, add, ambi_range_1d(SMALL), buffer, 5u));
    for (size_t at = 0; at < SMALL; at += SMALL / 2)
        REQUIRE_OK(ambi_read_async(self.queue, buffer, at * sizeof *values, values + at, SMALL / 2 * sizeof *values));
    REQUIRE_OK(ambi_queue_finish(self.queue));
    scene_check(values, SMALL, 5, 1);
    cr_expect_eq(simulator()->counts().created[AMBI_SIM_ALLOCATION], allocations);
    REQUIRE_OK(AMBI_LAUNCH(self.queue, add, ambi_range_1d(SMALL), buffer, 5u));
    REQUIRE_OK(scene_check_buffer(&self, buffer, 0, SMALL, 10, 1));
    scene_close(&self);
}

static uint64_t lists_for_a_replay(const char *driver_version) {
    scene self;
    ambi_buffer *buffer;
    setenv("AMBI_SIM_DRIVER_VERSION", driver_version, 1);
    REQUIRE_OK(scene_open(&self));
    REQUIRE_OK(scene_buffer(&self, AMBI_MEMORY_DEVICE, 2, &buffer));
    REQUIRE_OK(ambi_graph_begin(self.queue));
    for (uint32_t i = 0; i < 2; i++) REQUIRE_OK(ambi_fill(self.queue, buffer, i * sizeof i, &i, sizeof i, sizeof i));
    REQUIRE_OK(ambi_graph_end(self.queue, NULL, &self.graph));
    uint64_t before = simulator()->counts().created[AMBI_SIM_LIST];
    REQUIRE_OK(ambi_graph_launch(self.queue, self.graph));
    uint64_t lists = simulator()->counts().created[AMBI_SIM_LIST] - before;
    REQUIRE_OK(scene_check_buffer(&self, buffer, 0, 2, 0, 1));
    scene_close(&self);
    return lists;
}

Test(simulated, the_last_driver_that_starts_an_appended_list_early_gets_none) {
    cr_expect_eq(lists_for_a_replay("1.3.33275"), 0);
}

Test(simulated, the_next_driver_gets_one_if_the_loader_can_append_it) {
    cr_expect_eq(lists_for_a_replay("1.3.33276"), getenv("AMBI_TEST_NEW_LOADER") != NULL);
}

static uint64_t now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
}

/* The simulator's counter wraps just after the first timestamp. */
Test(simulated, a_time_across_the_counters_wrap_is_right) {
    enum { PAUSE = 20000000, TICK = 100 };
    scene self;
    ambi_event *start, *end;
    uint64_t elapsed;
    setenv("AMBI_SIM_SEED", "2", 1);
    REQUIRE_OK(scene_open(&self));
    uint64_t began = now();
    REQUIRE_OK(scene_event(&self, self.timing_queue, &start));
    REQUIRE_OK(ambi_event_wait(start));
    nanosleep(&(struct timespec){.tv_nsec = PAUSE}, NULL);
    REQUIRE_OK(scene_event(&self, self.timing_queue, &end));
    REQUIRE_OK(ambi_event_elapsed(start, end, &elapsed));
    cr_expect_geq(elapsed, PAUSE - TICK);
    cr_expect_leq(elapsed, now() - began + TICK);
    scene_close(&self);
}

Test(simulated, a_buffer_over_4_gib_is_right_on_both_sides_with_a_module_built_or_cached_before) {
    setenv("AMBI_CACHE", "", 1);
    for (int run = 0; run < 2; run++) {
        scene self;
        REQUIRE_OK(scene_open(&self));
        REQUIRE_OK(visit_large_buffer(&self));
        scene_close(&self);
    }
    cr_expect_gt(simulator()->counts().native_modules, 0);
}

Test(simulated, a_box_whose_rows_span_over_2_gib_is_copied_in_parts) {
    const ambi_layout far_apart = {.row_pitch = (size_t)600 << 20, .slice_pitch = (size_t)1800 << 20}, packed = {0};
    const ambi_extent extent = {SMALL, 2, 2};
    scene self;
    ambi_buffer *from, *wide, *to;
    REQUIRE_OK(scene_open(&self));
    REQUIRE_OK(scene_ramp_buffer(&self, AMBI_MEMORY_DEVICE, SMALL, &from));
    REQUIRE_OK(scene_buffer(&self, AMBI_MEMORY_DEVICE, (size_t)601 << 20, &wide));
    REQUIRE_OK(scene_buffer(&self, AMBI_MEMORY_DEVICE, SMALL, &to));
    REQUIRE_OK(ambi_copy_box(self.queue, wide, far_apart, from, packed, extent));
    REQUIRE_OK(ambi_copy_box(self.queue, to, packed, wide, far_apart, extent));
    REQUIRE_OK(scene_check_buffer(&self, to, 0, SMALL, 0, 1));
    REQUIRE_OK(scene_check_buffer(&self, wide, (size_t)2400 << 20, SMALL / 4, SMALL / 4 * 3, 1));
    scene_close(&self);
}

/* Ambi's own kernel does those past the patterns that this driver would keep for ever. */
Test(simulated, thousands_of_fills_stay_in_order_and_take_any_pattern_at_any_place) {
    enum { FILLS = 1200, SPAN = 1024 };
    scene self;
    ambi_buffer *buffer;
    REQUIRE_OK(scene_open(&self));
    REQUIRE_OK(scene_buffer(&self, AMBI_MEMORY_DEVICE, FILLS, &buffer));
    for (uint32_t i = 0; i < FILLS; i++)
        REQUIRE_OK(ambi_fill(self.queue, buffer, i * sizeof i, &i, sizeof i, (FILLS - i) * sizeof i));
    REQUIRE_OK(scene_check_buffer(&self, buffer, 0, FILLS, 0, 1));

    unsigned char pattern[128], bytes[SPAN];
    for (size_t i = 0; i < sizeof pattern; i++) pattern[i] = (unsigned char)(i + 1);
    for (size_t period = 2; period <= sizeof pattern; period *= 2) {
        REQUIRE_OK(ambi_fill(self.queue, buffer, 0, "", 1, SPAN));
        REQUIRE_OK(ambi_fill(self.queue, buffer, period, pattern, period, SPAN - 2 * period));
        REQUIRE_OK(ambi_read(self.queue, buffer, 0, bytes, SPAN));
        for (size_t i = 0; i < SPAN; i++)
            cr_assert_eq(bytes[i], i < period || i >= SPAN - period ? 0 : pattern[i % period], "byte %zu", i);
    }
    cr_expect_eq(simulator()->counts().kept_patterns, 1024);
    scene_close(&self);
}

/* That Intel's compiler takes the rewritten module is shown in compiler.c. */
Test(simulated, what_is_rewritten_for_intels_compiler_keeps_its_meaning) {
    static const uint32_t expected[] = {0, 5, 6, 7, 4, 1, 6, 7, 4, 5, 6, 7, 0, 6, 2, 3, 4, 5, 6, 7};
    uint32_t values[COUNT_OF(expected)];
    scene self;
    ambi_kernel *awkward;
    ambi_buffer *buffer;
    REQUIRE_OK(scene_open(&self));
    REQUIRE_OK(ambi_module_load(self.context, awkward_spv, awkward_spv_size, NULL, &self.module));
    REQUIRE_OK(scene_kernel(&self, "awkward", &awkward));
    REQUIRE_OK(scene_ramp_buffer(&self, AMBI_MEMORY_DEVICE, SMALL, &buffer));
    REQUIRE_OK(AMBI_LAUNCH(self.queue, awkward, ambi_range_1d(1), buffer));
    REQUIRE_OK(ambi_read(self.queue, buffer, 8 * sizeof *values, values, sizeof values));
    cr_expect_arr_eq(values, expected, sizeof expected);
    scene_close(&self);
}

/* ---- Flat memory. The long run has a million rounds ---- */

typedef struct {
    scene scene;
    ambi_kernel *add;
    ambi_buffer *counter, *host;
} treadmill;

/* A launch, a replay, and an event that another queue waits for and that is released at once. Now and then, a change
 * of engine. */
static void run_rounds(treadmill *mill, size_t rounds) {
    scene *self = &mill->scene;
    for (size_t round = 0; round < rounds; round++) {
        ambi_event *event;
        REQUIRE_OK(AMBI_LAUNCH(self->queue, mill->add, ambi_range_1d(1), mill->counter, 1u));
        REQUIRE_OK(ambi_graph_launch(self->queue, self->graph));
        if (round % 64 == 0)
            REQUIRE_OK(ambi_copy(self->queue, mill->host, 0, mill->counter, 0, LARGE * sizeof(uint32_t)));
        REQUIRE_OK(ambi_event_record(self->queue, &event));
        REQUIRE_OK(ambi_queue_wait_event(self->timing_queue, event));
        REQUIRE_OK(ambi_event_release(event));
        if (round % 64 == 63) REQUIRE_OK(ambi_queue_finish(self->timing_queue));
    }
    REQUIRE_OK(ambi_queue_finish(self->queue));
    REQUIRE_OK(ambi_queue_finish(self->timing_queue));
}

Test(endurance, launches_replays_and_events_use_flat_memory) {
    enum { WARM_UP = 4096, SLACK = 64 }; /* until the host is as far ahead as the throttle lets it be */
    size_t rounds = getenv("AMBI_TEST_LONG") ? 1000000 : 4096;
    if (getenv("AMBI_TEST_NEW_LOADER")) setenv("AMBI_SIM_DRIVER_VERSION", "1.3.39122", 1); /* which has recordings */
    treadmill mill;
    scene *self = &mill.scene;
    REQUIRE_OK(scene_open(self));
    REQUIRE_OK(scene_kernel(self, "add", &mill.add));
    REQUIRE_OK(scene_ramp_buffer(self, AMBI_MEMORY_DEVICE, LARGE, &mill.counter));
    REQUIRE_OK(scene_buffer(self, AMBI_MEMORY_HOST, LARGE, &mill.host));
    REQUIRE_OK(ambi_graph_begin(self->queue));
    REQUIRE_OK(AMBI_LAUNCH(self->queue, mill.add, ambi_range_1d(1), mill.counter, 2u));
    REQUIRE_OK(ambi_fill(self->queue, mill.counter, sizeof(uint32_t), "", 1, 1));
    REQUIRE_OK(ambi_graph_end(self->queue, NULL, &self->graph));

    run_rounds(&mill, WARM_UP);
    ambi_sim_counts before = simulator()->counts();
    size_t heap_before = heap_in_use();
    run_rounds(&mill, rounds);
    ambi_sim_counts after = simulator()->counts();
    for (int kind = 0; kind < AMBI_SIM_KIND_COUNT; kind++)
        cr_expect_leq(after.created[kind], before.created[kind] + (kind == AMBI_SIM_EVENT ? SLACK : 2), "kind %d",
                      kind);
    cr_expect_leq(heap_in_use(), heap_before + (128 << 10));
    cr_log_info("%zu rounds: %ju events before and %ju after; heap %zu and %zu bytes", rounds,
                before.created[AMBI_SIM_EVENT], after.created[AMBI_SIM_EVENT], heap_before, heap_in_use());
    REQUIRE_OK(scene_check_buffer(self, mill.counter, 0, 1, (uint32_t)(3 * (WARM_UP + rounds)), 0));
    scene_close(self);
}
