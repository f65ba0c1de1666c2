/* What is particular to the Level Zero backend, on the simulator. The conformance suite covers the rest. */
#include "tests/backends/level_zero/simulator.h"
#include "tests/support/sanitizers/heap.h"
#include "tests/support/tour/tour.h"

#include "awkward.spv.h"

#include <criterion/criterion.h>
#include <time.h>

enum { SMALL = 64, LARGE = 1 << 20 }; /* values: below and above what a copy engine takes */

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

static uint64_t copy_engine_commands_for(scene *self, ambi_memory_kind to_kind, size_t count) {
    ambi_buffer *to, *from;
    ambi_kernel *add;
    REQUIRE_OK(scene_kernel(self, "add", &add));
    REQUIRE_OK(scene_buffer(self, to_kind, count, &to));
    REQUIRE_OK(scene_ramp_buffer(self, AMBI_MEMORY_DEVICE, count, &from));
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

Test(simulated, only_large_copies_across_the_bus_take_the_copy_engine_and_stay_in_order) {
    scene self;
    REQUIRE_OK(scene_open(&self));
    cr_expect_eq(copy_engine_commands_for(&self, AMBI_MEMORY_HOST, LARGE) > 0, !self.device->shares_host_memory);
    cr_expect_eq(copy_engine_commands_for(&self, AMBI_MEMORY_HOST, SMALL), 0);
    cr_expect_eq(copy_engine_commands_for(&self, AMBI_MEMORY_DEVICE, LARGE), 0);
    scene_close(&self);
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

Test(simulated, fills_stay_in_order_when_their_list_is_renewed) {
    enum { FILLS = 2500 };
    scene self;
    ambi_buffer *buffer;
    REQUIRE_OK(scene_open(&self));
    REQUIRE_OK(scene_buffer(&self, AMBI_MEMORY_DEVICE, FILLS, &buffer));
    ambi_sim_counts before = simulator()->counts();
    for (uint32_t i = 0; i < FILLS; i++)
        REQUIRE_OK(ambi_fill(self.queue, buffer, i * sizeof i, &i, sizeof i, (FILLS - i) * sizeof i));
    ambi_sim_counts after = simulator()->counts();
    cr_expect_gt(after.created[AMBI_SIM_LIST], before.created[AMBI_SIM_LIST]);
    cr_expect_eq(after.live[AMBI_SIM_LIST], before.live[AMBI_SIM_LIST]);
    REQUIRE_OK(scene_check_buffer(&self, buffer, 0, FILLS, 0, 1));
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
