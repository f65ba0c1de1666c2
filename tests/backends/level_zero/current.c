/* What Intel's current driver showed over the stand-in for i915, on the simulator, where results can be checked too. */
#include "tests/backends/level_zero/simulator.h"
#include "tests/support/tour/scene.h"

#include <criterion/criterion.h>
#include <sys/mman.h>

enum { COUNT = 1024, SIZE = COUNT * sizeof(uint32_t), MOST = 10 << 20 };

static const size_t counts[] = {1, 256, 1 << 18, 1 << 20, MOST}; /* on both sides of each of the driver's limits */

static scene self;
static ambi_kernel *add;
static ambi_buffer *busy;

static void open_on_current_driver(void) {
    setenv("AMBI_SIM_DRIVER_VERSION", "1.3.39122", 1);
    REQUIRE_OK(scene_open(&self));
    REQUIRE_OK(scene_kernel(&self, "add", &add));
    REQUIRE_OK(scene_ramp_buffer(&self, AMBI_MEMORY_DEVICE, COUNT, &busy));
}

static void close_scene(void) {
    scene_close(&self);
}

TestSuite(current, .init = open_on_current_driver, .fini = close_scene);

static void need_new_loader(void) {
    if (getenv("AMBI_TEST_NEW_LOADER")) return;
    close_scene(); /* a skip leaves that out */
    cr_skip_test("the old loader lacks the call");
}

static void launch(ambi_buffer *buffer, uint32_t amount) {
    REQUIRE_OK(AMBI_LAUNCH(self.queue, add, ambi_range_1d(COUNT), buffer, amount));
}

/* The simulator runs nothing until something waits for it. */
#define EXPECT_NO_STALL(...)                                                                                           \
    do {                                                                                                               \
        launch(busy, 0);                                                                                               \
        uint64_t stalls = simulator()->counts().stalls;                                                                \
        __VA_ARGS__;                                                                                                   \
        cr_expect_eq(simulator()->counts().stalls, stalls, "%s", #__VA_ARGS__);                                        \
    } while (0)

static void record_launches(ambi_buffer *buffer, int launches) {
    ambi_graph_desc desc = {.size = sizeof desc, .flags = AMBI_GRAPH_NO_FUSION};
    REQUIRE_OK(ambi_graph_begin(self.queue));
    for (int i = 0; i < launches; i++) launch(buffer, 1);
    REQUIRE_OK(ambi_graph_end(self.queue, &desc, &self.graph));
}

/* ---- Transfers. A wait on the device for the host would be a breach ---- */

Test(current, asynchronous_transfers_keep_their_order_and_wait_for_nothing) {
    ambi_buffer *first, *second;
    REQUIRE_OK(scene_buffer(&self, AMBI_MEMORY_DEVICE, MOST, &first));
    REQUIRE_OK(scene_buffer(&self, AMBI_MEMORY_DEVICE, MOST, &second));
    for (uint32_t i = 0; i < COUNT_OF(counts); i++) {
        size_t size = counts[i] * sizeof(uint32_t);
        uint32_t *source = scene_ramp(&self, counts[i], 10 + i), *between = scene_ramp(&self, counts[i], 0);
        EXPECT_NO_STALL(REQUIRE_OK(ambi_write_async(self.queue, first, 0, source, size)));
        EXPECT_NO_STALL(REQUIRE_OK(ambi_read_async(self.queue, first, 0, between, size)));
        EXPECT_NO_STALL(REQUIRE_OK(ambi_write_async(self.queue, second, 0, between, size)));
        REQUIRE_OK(ambi_read(self.queue, second, 0, source, size));
        scene_check(source, counts[i], 10 + i, 1);
    }
}

/* With a second queue, the first takes the copy engine. */
Test(current, small_transfers_in_a_row_put_no_region_on_the_copy_engine) {
    ambi_queue *other;
    ambi_buffer *buffer;
    REQUIRE_OK(scene_own_queue(&self, &other));
    REQUIRE_OK(scene_buffer(&self, AMBI_MEMORY_DEVICE, 2 * (size_t)COUNT, &buffer));
    for (uint32_t half = 0; half < 2; half++)
        REQUIRE_OK(ambi_write_async(other, buffer, half * (size_t)SIZE, scene_ramp(&self, COUNT, half * COUNT), SIZE));
    REQUIRE_OK(ambi_queue_finish(other));
    REQUIRE_OK(scene_check_buffer(&self, buffer, 0, 2 * (size_t)COUNT, 0, 1));
}

Test(current, a_wrapped_copy_waits_for_a_kernel_that_has_its_address) {
    ambi_buffer *wrapped, *table;
    ambi_kernel *add_through;
    uint64_t address;
    uint32_t *values = scene_ramp(&self, COUNT, 0);
    REQUIRE_OK(scene_kernel(&self, "add_through", &add_through));
    REQUIRE_OK(scene_buffer(&self, AMBI_MEMORY_DEVICE, 2, &table));
    for (uint32_t round = 1; round <= 16; round++) { /* the simulator orders the queues anew each time */
        REQUIRE_OK(ambi_buffer_wrap(self.context, values, SIZE, &wrapped));
        REQUIRE_OK(ambi_buffer_get_address(wrapped, &address));
        REQUIRE_OK(ambi_write(self.queue, table, 0, &address, sizeof address));
        REQUIRE_OK(AMBI_LAUNCH(self.queue, add_through, ambi_range_2d(COUNT, 1), table, 40u));
        REQUIRE_OK(ambi_buffer_release(wrapped));
        scene_check(values, COUNT, 40 * round, 1);
    }
}

Test(current, a_wrapped_copy_comes_back_without_a_wait) {
    ambi_buffer *wrapped;
    void *address;
    uint32_t *values = scene_ramp(&self, COUNT, 0);
    REQUIRE_OK(ambi_buffer_wrap(self.context, values, SIZE, &wrapped));
    launch(wrapped, 5);
    EXPECT_NO_STALL(REQUIRE_OK(ambi_map_async(self.queue, wrapped, 0, SIZE, AMBI_ACCESS_READ, &address)));
    REQUIRE_OK(ambi_queue_finish(self.queue));
    scene_check(address, COUNT, 5, 1);
    REQUIRE_OK(ambi_unmap(self.queue, wrapped, address));

    record_launches(wrapped, 2);
    REQUIRE_OK(ambi_buffer_release(wrapped));
    EXPECT_NO_STALL(REQUIRE_OK(ambi_graph_launch(self.queue, self.graph)));
    REQUIRE_OK(ambi_queue_finish(self.queue));
    scene_check(values, COUNT, 7, 1);
}

Test(current, wrapped_memory_that_is_read_only_is_not_written) {
    ambi_buffer *wrapped;
    void *address;
    uint32_t *values = scene_ramp(&self, COUNT, 0);
    cr_assert_eq(mprotect(values, SIZE, PROT_READ), 0);
    REQUIRE_OK(ambi_buffer_wrap(self.context, values, SIZE, &wrapped));
    launch(wrapped, 0);
    REQUIRE_OK(ambi_map_async(self.queue, wrapped, 0, SIZE, AMBI_ACCESS_READ, &address));
    REQUIRE_OK(ambi_queue_finish(self.queue));
    scene_check(address, COUNT, 0, 1);
    REQUIRE_OK(ambi_unmap(self.queue, wrapped, address));
    REQUIRE_OK(ambi_buffer_release(wrapped));
}

Test(current, transfers_do_not_queue_behind_another_queues_kernel) {
    ambi_queue *other;
    ambi_buffer *buffer;
    REQUIRE_OK(scene_own_queue(&self, &other));
    REQUIRE_OK(scene_buffer(&self, AMBI_MEMORY_DEVICE, MOST, &buffer));
    ambi_sim_counts before = simulator()->counts();
    for (uint32_t i = 0; i < COUNT_OF(counts); i++) {
        uint32_t *source = scene_ramp(&self, counts[i], 10 + i), *result = scene_ramp(&self, counts[i], 0);
        launch(busy, 0);
        REQUIRE_OK(ambi_write_async(other, buffer, 0, source, counts[i] * sizeof *source));
        REQUIRE_OK(ambi_read(other, buffer, 0, result, counts[i] * sizeof *result));
        scene_check(result, counts[i], 10 + i, 1);
    }
    ambi_sim_counts after = simulator()->counts();
    cr_expect_eq(after.delayed_transfers, before.delayed_transfers);
    cr_expect_geq(after.copy_engine_commands - before.copy_engine_commands, 2 * COUNT_OF(counts));
}

Test(current, a_round_trip_is_three_submissions) {
    uint32_t *values = scene_ramp(&self, COUNT, 0);
    for (int round = 0; round < 2; round++) { /* the first prepares the lists */
        uint64_t before = simulator()->counts().submissions;
        REQUIRE_OK(ambi_write(self.queue, busy, 0, values, SIZE));
        launch(busy, 3);
        REQUIRE_OK(ambi_read(self.queue, busy, 0, values, SIZE));
        if (round > 0) cr_expect_eq(simulator()->counts().submissions - before, 3);
    }
    scene_check(values, COUNT, 6, 1);
}

Test(current, a_mapped_address_past_4_gib_can_be_the_hosts_side_of_a_transfer) {
    const size_t far = (size_t)4 << 30;
    ambi_buffer *large;
    void *address;
    REQUIRE_OK(scene_buffer(&self, AMBI_MEMORY_HOST, far / sizeof(uint32_t) + COUNT, &large));
    REQUIRE_OK(ambi_map(self.queue, large, far, SIZE, AMBI_ACCESS_WRITE, &address));
    launch(busy, 2);
    REQUIRE_OK(ambi_read_async(self.queue, busy, 0, address, SIZE));
    REQUIRE_OK(ambi_queue_finish(self.queue));
    scene_check(address, COUNT, 2, 1);
    REQUIRE_OK(ambi_unmap(self.queue, large, address));
}

/* ---- Memory ---- */

Test(current, freeing_idle_memory_waits_for_nothing) {
    ambi_buffer *idle;
    REQUIRE_OK(ambi_buffer_create(self.context, AMBI_MEMORY_DEVICE, (size_t)self.device->memory_size / 3, &idle));
    uint64_t allocations = simulator()->counts().live[AMBI_SIM_ALLOCATION];
    EXPECT_NO_STALL(REQUIRE_OK(ambi_buffer_release(idle)));
    cr_expect_lt(simulator()->counts().live[AMBI_SIM_ALLOCATION], allocations);
}

Test(current, the_patterns_of_fills_are_freed) {
    enum { FILLS = 2500 };
    need_new_loader();
    for (uint32_t i = 1; i <= FILLS; i++) REQUIRE_OK(ambi_fill(self.queue, busy, 0, &i, sizeof i, sizeof i));
    cr_expect_leq(simulator()->counts().kept_patterns, 1024);
    REQUIRE_OK(scene_check_buffer(&self, busy, 0, 1, FILLS, 0));
}

/* ---- Graphs ---- */

Test(current, a_graph_that_is_updated_before_each_replay_makes_no_lists) {
    enum { ROUNDS = 100 };
    record_launches(busy, 2);
    uint64_t lists = simulator()->counts().created[AMBI_SIM_LIST];
    for (uint32_t i = 0; i < ROUNDS; i++) {
        ambi_arg amount = AMBI_ARG(i);
        REQUIRE_OK(ambi_graph_set_arg(self.graph, 0, 1, &amount));
        REQUIRE_OK(ambi_graph_launch(self.queue, self.graph));
    }
    cr_expect_eq(simulator()->counts().created[AMBI_SIM_LIST], lists);
    REQUIRE_OK(scene_check_buffer(&self, busy, 0, COUNT, ROUNDS * (ROUNDS + 1) / 2, 1));
}

Test(current, stale_recordings_do_not_pile_up) {
    enum { ROUNDS = 100 };
    need_new_loader();
    record_launches(busy, 2);
    uint64_t lists = simulator()->counts().live[AMBI_SIM_LIST];
    for (uint32_t i = 0; i < ROUNDS; i++) {
        ambi_arg amount = AMBI_ARG(i);
        REQUIRE_OK(ambi_graph_set_arg(self.graph, 0, 1, &amount));
        for (int replay = 0; replay < 2; replay++) REQUIRE_OK(ambi_graph_launch(self.queue, self.graph));
        cr_assert_leq(simulator()->counts().live[AMBI_SIM_LIST], lists + 1);
    }
    REQUIRE_OK(scene_check_buffer(&self, busy, 0, COUNT, ROUNDS * (ROUNDS + 1), 1));
}

Test(current, a_replay_is_one_submission_and_many_in_a_row_wait_for_nothing) {
    enum { LAUNCHES = 5, REPLAYS = 12 };
    need_new_loader();
    record_launches(busy, LAUNCHES);
    uint64_t before = simulator()->counts().submissions;
    REQUIRE_OK(ambi_graph_launch(self.queue, self.graph));
    cr_expect_eq(simulator()->counts().submissions - before, 1);
    EXPECT_NO_STALL(for (int i = 1; i < REPLAYS; i++) REQUIRE_OK(ambi_graph_launch(self.queue, self.graph)));
    REQUIRE_OK(scene_check_buffer(&self, busy, 0, COUNT, LAUNCHES * REPLAYS, 1));
}
