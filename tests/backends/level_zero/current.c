/* What Intel's current driver showed over the stand-in for i915, on the simulator, where results can be checked too. */
#include "tests/backends/level_zero/simulator.h"
#include "tests/support/tour/scene.h"

#include <criterion/criterion.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <unistd.h>

enum { COUNT = 1024, SIZE = COUNT * sizeof(uint32_t), MOST = 10 << 20 };

static const size_t counts[] = {1, 256, 1 << 18, 1 << 20, MOST}; /* on both sides of each of the driver's limits */

static scene self;
static ambi_kernel *add;
static ambi_buffer *busy;
static int interruptions;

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

Test(current, only_the_writable_pages_of_wrapped_memory_come_back_and_without_a_wait) {
    ambi_buffer *wrapped;
    ambi_kernel *add_at;
    void *address;
    uint32_t *values = scene_ramp(&self, 3 * (size_t)COUNT, 0);
    cr_assert_eq(mprotect(values, SIZE, PROT_READ), 0);
    cr_assert_eq(mprotect(values + 2 * (size_t)COUNT, SIZE, PROT_READ), 0);
    REQUIRE_OK(scene_kernel(&self, "add_at", &add_at));
    REQUIRE_OK(ambi_buffer_wrap(self.context, values, 3 * (size_t)SIZE, &wrapped));
    REQUIRE_OK(AMBI_LAUNCH(self.queue, add_at, ambi_range_1d(COUNT), wrapped, (uint64_t)COUNT, 5u));
    EXPECT_NO_STALL(REQUIRE_OK(ambi_map_async(self.queue, wrapped, 0, 3 * (size_t)SIZE, AMBI_ACCESS_READ, &address)));
    REQUIRE_OK(ambi_queue_finish(self.queue));
    for (uint32_t page = 0; page < 3; page++)
        scene_check((uint32_t *)address + (size_t)page * COUNT, COUNT, page * COUNT + (page == 1 ? 5 : 0), 1);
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

/* ---- Reads that are held back ---- */

Test(current, short_reads_before_a_finish_pin_nothing) {
    enum { READS = 4, PART = COUNT / READS };
    ambi_queue *other;
    ambi_buffer *buffer;
    uint32_t *values = scene_ramp(&self, COUNT, 1000000);
    REQUIRE_OK(scene_own_queue(&self, &other));
    REQUIRE_OK(scene_ramp_buffer(&self, AMBI_MEMORY_DEVICE, COUNT, &buffer));
    REQUIRE_OK(AMBI_LAUNCH(other, add, ambi_range_1d(COUNT), buffer, 7u));
    launch(busy, 0);
    uint64_t delayed = simulator()->counts().delayed_transfers;
    REQUIRE_OK(ambi_read_async(other, buffer, SIZE - 12, values, 12)); /* the next one overwrites it */
    for (size_t at = 0; at < COUNT; at += PART)
        REQUIRE_OK(ambi_read_async(other, buffer, at * sizeof *values, values + at, PART * sizeof *values));
    REQUIRE_OK(ambi_queue_finish(other));
    cr_expect_eq(simulator()->counts().delayed_transfers, delayed);
    scene_check(values, COUNT, 7, 1);
}

Test(current, more_short_reads_than_are_held_all_arrive) {
    uint32_t *values = scene_ramp(&self, 40, 1000000);
    for (size_t i = 0; i < 40; i++) {
        if (i % 20 == 0) launch(busy, i == 0);
        REQUIRE_OK(ambi_read_async(self.queue, busy, i * sizeof *values, values + i, sizeof *values));
    }
    REQUIRE_OK(ambi_queue_finish(self.queue));
    scene_check(values, 40, 1, 1);
}

Test(current, a_held_read_comes_before_the_next_owner_of_its_memory_and_outlives_its_queue) {
    ambi_queue *reader;
    ambi_buffer *old, *successor;
    uint32_t *values = scene_ramp(&self, COUNT, 1000000);
    uint64_t addresses[2];
    for (int releases_queue = 0; releases_queue < 2; releases_queue++) {
        REQUIRE_OK(ambi_queue_create(self.context, NULL, &reader));
        REQUIRE_OK(ambi_buffer_create(self.context, AMBI_MEMORY_DEVICE, SIZE, &old));
        REQUIRE_OK(ambi_buffer_get_address(old, &addresses[0]));
        REQUIRE_OK(ambi_fill(reader, old, 0, &releases_queue, sizeof releases_queue, SIZE));
        REQUIRE_OK(ambi_read_async(reader, old, 0, values, SIZE));
        REQUIRE_OK(ambi_buffer_release(old));
        if (releases_queue) REQUIRE_OK(ambi_queue_release(reader));

        REQUIRE_OK(scene_ramp_buffer(&self, AMBI_MEMORY_DEVICE, COUNT, &successor));
        REQUIRE_OK(ambi_buffer_get_address(successor, &addresses[1]));
        cr_assert_eq(addresses[0], addresses[1]);
        REQUIRE_OK(ambi_queue_finish(self.queue));
        scene_check(values, COUNT, (uint32_t)releases_queue, 0);
        if (!releases_queue) REQUIRE_OK(ambi_queue_release(reader));
    }
}

static uint32_t *between, *later;

static void pass_it_on(void) {
    REQUIRE_OK(ambi_write_async(self.queue, busy, SIZE / 2, between, SIZE / 2));
    REQUIRE_OK(ambi_read_async(self.queue, busy, SIZE / 2, later, SIZE / 2));
    interruptions++;
}

Test(current, commands_that_are_queued_during_a_finish_see_what_a_held_read_brings) {
    between = scene_ramp(&self, COUNT / 2, 1000000);
    later = scene_ramp(&self, COUNT / 2, 1000000);
    launch(busy, 3);
    REQUIRE_OK(ambi_read_async(self.queue, busy, 0, between, SIZE / 2));
    simulator()->interrupt("zeEventHostSynchronize", pass_it_on);
    REQUIRE_OK(ambi_queue_finish(self.queue));
    cr_assert_eq(interruptions, 1);
    scene_check(between, COUNT / 2, 3, 1);
    REQUIRE_OK(ambi_queue_finish(self.queue));
    scene_check(later, COUNT / 2, 3, 1);
}

/* ---- Memory ---- */

Test(current, freeing_idle_memory_waits_for_nothing) {
    ambi_buffer *idle;
    REQUIRE_OK(ambi_buffer_create(self.context, AMBI_MEMORY_DEVICE, (size_t)self.device->memory_size / 3, &idle));
    uint64_t allocations = simulator()->counts().live[AMBI_SIM_ALLOCATION];
    EXPECT_NO_STALL(REQUIRE_OK(ambi_buffer_release(idle)));
    cr_expect_lt(simulator()->counts().live[AMBI_SIM_ALLOCATION], allocations);
}

/* To evict one would be a breach. */
Test(current, an_allocation_of_2_mib_is_not_evicted) {
    ambi_buffer *buffer;
    uint64_t before = simulator()->counts().allocated_bytes;
    while (simulator()->counts().allocated_bytes == before)
        REQUIRE_OK(scene_buffer(&self, AMBI_MEMORY_DEVICE, 1 << 16, &buffer));
    cr_expect_eq(simulator()->counts().allocated_bytes - before, 2 << 20);
}

static ambi_kernel *add_through;
static ambi_buffer *table, *fresh;
static pthread_t rival;

static void add_through_table(void) {
    REQUIRE_OK(AMBI_LAUNCH(self.queue, add_through, ambi_range_2d(COUNT, 1), table, 1u));
}

static void point_table_at(ambi_buffer *buffer) {
    uint64_t address;
    if (!table) {
        REQUIRE_OK(scene_kernel(&self, "add_through", &add_through));
        REQUIRE_OK(scene_buffer(&self, AMBI_MEMORY_DEVICE, 2, &table));
    }
    REQUIRE_OK(ambi_buffer_get_address(buffer, &address));
    REQUIRE_OK(ambi_write(self.queue, table, 0, &address, sizeof address));
}

static void add_through_pointer(ambi_buffer *buffer) {
    point_table_at(buffer);
    add_through_table();
    REQUIRE_OK(ambi_queue_finish(self.queue));
}

static void *launch_as_rival(void *unused) {
    launch(busy, 0);
    return unused;
}

static void let_a_rival_launch(void) {
    uint64_t before = simulator()->counts().submissions;
    cr_assert_eq(pthread_create(&rival, NULL, launch_as_rival, NULL), 0);
    usleep(50000);
    cr_expect_eq(simulator()->counts().submissions, before);
    interruptions++;
}

Test(current, no_launch_comes_between_an_allocation_and_its_eviction) {
    add_through_pointer(busy);
    simulator()->interrupt("zeContextEvictMemory", let_a_rival_launch);
    REQUIRE_OK(scene_buffer(&self, AMBI_MEMORY_DEVICE, MOST, &fresh));
    cr_assert_eq(interruptions, 1);
    pthread_join(rival, NULL);
    REQUIRE_OK(ambi_copy(self.queue, fresh, 0, busy, 0, SIZE));
    add_through_pointer(fresh);
    REQUIRE_OK(scene_check_buffer(&self, fresh, 0, COUNT, 2, 1));
}

static ambi_event *awaited;
static atomic_bool has_waited;

static void *wait_as_rival(void *unused) {
    REQUIRE_OK(ambi_event_wait(awaited));
    has_waited = true;
    return unused;
}

static void let_a_rival_wait(void) {
    cr_assert_eq(pthread_create(&rival, NULL, wait_as_rival, NULL), 0);
    usleep(50000);
    cr_expect(!has_waited);
    interruptions++;
}

/* It would free the driver's wrapper of the host's memory under the append. */
Test(current, no_wait_ends_during_the_append_of_a_transfer) {
    ambi_queue *other;
    REQUIRE_OK(scene_own_queue(&self, &other));
    REQUIRE_OK(ambi_event_record(other, &awaited));
    launch(busy, 0);
    simulator()->interrupt("zeCommandListAppendMemoryCopyRegion", let_a_rival_wait);
    REQUIRE_OK(ambi_write_async(self.queue, busy, 0, scene_ramp(&self, COUNT, 0), SIZE));
    cr_assert_eq(interruptions, 1);
    pthread_join(rival, NULL);
    REQUIRE_OK(ambi_event_release(awaited));
}

static void count_interruption(void) {
    interruptions++;
}

static void allocate_meanwhile(void) {
    simulator()->interrupt("zeContextMakeMemoryResident", count_interruption);
    REQUIRE_OK(scene_buffer(&self, AMBI_MEMORY_DEVICE, MOST, &fresh));
}

Test(current, nothing_is_made_resident_during_an_append) {
    simulator()->interrupt("zeCommandListAppendLaunchKernel", allocate_meanwhile);
    launch(busy, 0);
    cr_expect(fresh && interruptions == 0);
}

Test(current, after_a_kernel_that_follows_pointers_memory_is_still_freed_without_a_wait) {
    ambi_buffer *idle, *buffer;
    ambi_queue *other;
    uint32_t *source = scene_ramp(&self, MOST, 0);
    REQUIRE_OK(ambi_buffer_create(self.context, AMBI_MEMORY_DEVICE, (size_t)self.device->memory_size / 3, &idle));
    REQUIRE_OK(scene_buffer(&self, AMBI_MEMORY_DEVICE, MOST, &buffer));
    REQUIRE_OK(scene_own_queue(&self, &other));
    add_through_pointer(busy);
    uint64_t bytes = simulator()->counts().allocated_bytes;
    EXPECT_NO_STALL(REQUIRE_OK(ambi_buffer_release(idle)));
    REQUIRE_OK(ambi_queue_finish(self.queue));
    cr_expect_lt(simulator()->counts().allocated_bytes, bytes);

    for (uint32_t i = 0; i < COUNT_OF(counts); i++) { /* the staging slots are outgrown */
        EXPECT_NO_STALL(REQUIRE_OK(ambi_write_async(other, buffer, 0, source, counts[i] * sizeof *source)));
        REQUIRE_OK(ambi_queue_finish(other));
    }
}

static void fill_with_patterns(uint32_t fills) {
    for (uint32_t i = 1; i <= fills; i++) REQUIRE_OK(ambi_fill(self.queue, busy, 0, &i, sizeof i, sizeof i));
}

Test(current, the_patterns_of_fills_do_not_pile_up_and_no_fill_waits) {
    enum { FILLS = 2500 };
    EXPECT_NO_STALL(fill_with_patterns(FILLS));
    cr_expect_leq(simulator()->counts().kept_patterns, 1024);
    REQUIRE_OK(scene_check_buffer(&self, busy, 0, 1, FILLS, 0));
    need_new_loader();
    cr_expect_lt(simulator()->counts().launches, FILLS / 10, "few need Ambi's own kernel");
}

/* ---- Graphs ---- */

static void set_amount(size_t launch, uint32_t amount) {
    ambi_arg arg = AMBI_ARG(amount);
    REQUIRE_OK(ambi_graph_set_arg(self.graph, launch, 1, &arg));
}

static uint64_t submissions_for_replay(void) {
    uint64_t before = simulator()->counts().submissions;
    REQUIRE_OK(ambi_graph_launch(self.queue, self.graph));
    uint64_t submissions = simulator()->counts().submissions - before;
    REQUIRE_OK(ambi_queue_finish(self.queue));
    return submissions;
}

Test(current, a_replay_after_new_values_is_one_submission) {
    need_new_loader();
    record_launches(busy, 3);
    uint32_t sum = 0;
    for (uint32_t round = 0; round < 8; round++) {
        set_amount(1, 10 * round);
        if (round >= 4) set_amount(2, 1000 * round);
        sum += 1 + 10 * round + (round >= 4 ? 1000 * round : 1);
        cr_expect_eq(submissions_for_replay(), round % 4 == 0 ? 3 : 1, "round %u", round);
        REQUIRE_OK(scene_check_buffer(&self, busy, 0, COUNT, sum, 1));
    }
}

Test(current, a_parameter_reaches_a_fused_launch_in_a_mutable_list) {
    ambi_parameter *amount;
    ambi_buffer *other;
    size_t launches;
    need_new_loader();
    REQUIRE_OK(scene_buffer(&self, AMBI_MEMORY_DEVICE, COUNT, &other));
    REQUIRE_OK(AMBI_PARAMETER_CREATE(self.context, 0u, &amount));
    REQUIRE_OK(ambi_graph_begin(self.queue));
    launch(busy, 1);
    REQUIRE_OK(AMBI_LAUNCH(self.queue, add, ambi_range_1d(COUNT), busy, amount));
    REQUIRE_OK(ambi_copy(self.queue, other, 0, busy, 0, SIZE));
    REQUIRE_OK(ambi_graph_end(self.queue, NULL, &self.graph));
    REQUIRE_OK(ambi_graph_get_launch_count(self.graph, &launches));
    cr_assert_eq(launches, 1);
    for (uint32_t round = 1; round <= 4; round++) {
        REQUIRE_OK(AMBI_PARAMETER_SET(amount, 10 * round));
        cr_expect_eq(submissions_for_replay(), round == 1 ? 2 : 1, "round %u", round);
    }
    REQUIRE_OK(scene_check_buffer(&self, other, 0, COUNT, 104, 1));
    REQUIRE_OK(ambi_parameter_release(amount));
}

/* The simulator's mutable lists refuse this kernel. */
Test(current, a_graph_that_a_mutable_list_refuses_is_still_updated_and_recorded) {
    need_new_loader();
    point_table_at(busy);
    REQUIRE_OK(ambi_graph_begin(self.queue));
    for (int i = 0; i < 2; i++) add_through_table();
    REQUIRE_OK(ambi_graph_end(self.queue, NULL, &self.graph));
    for (uint32_t round = 1; round <= 3; round++) {
        set_amount(0, 10 * round);
        cr_expect_eq(submissions_for_replay(), 2);
    }
    cr_expect_eq(submissions_for_replay(), 1);
    REQUIRE_OK(scene_check_buffer(&self, busy, 0, COUNT, 94, 1));
}

Test(current, a_graph_that_is_updated_before_each_replay_makes_few_lists) {
    enum { ROUNDS = 100, TAKING_TURNS = 4 };
    record_launches(busy, 2);
    uint64_t lists = simulator()->counts().created[AMBI_SIM_LIST];
    for (uint32_t i = 0; i < ROUNDS; i++) {
        set_amount(0, i);
        REQUIRE_OK(ambi_graph_launch(self.queue, self.graph));
    }
    cr_expect_leq(simulator()->counts().created[AMBI_SIM_LIST] - lists,
                  getenv("AMBI_TEST_NEW_LOADER") ? TAKING_TURNS : 0);
    REQUIRE_OK(scene_check_buffer(&self, busy, 0, COUNT, ROUNDS * (ROUNDS + 1) / 2, 1));
}

Test(current, stale_recordings_do_not_pile_up) {
    enum { ROUNDS = 100 };
    need_new_loader();
    ambi_buffer *buffers[2] = {busy};
    REQUIRE_OK(scene_ramp_buffer(&self, AMBI_MEMORY_DEVICE, COUNT, &buffers[1]));
    record_launches(busy, 2);
    uint64_t lists = simulator()->counts().live[AMBI_SIM_LIST];
    for (uint32_t i = 0; i < ROUNDS; i++) {
        ambi_arg buffer = AMBI_ARG(buffers[i % 2]);
        REQUIRE_OK(ambi_graph_set_arg(self.graph, 0, 0, &buffer));
        set_amount(0, i);
        for (int replay = 0; replay < 2; replay++) REQUIRE_OK(ambi_graph_launch(self.queue, self.graph));
        cr_assert_leq(simulator()->counts().live[AMBI_SIM_LIST], lists + 1);
    }
    REQUIRE_OK(scene_check_buffer(&self, busy, 0, COUNT, ROUNDS * (ROUNDS + 2) / 2, 1));
    REQUIRE_OK(scene_check_buffer(&self, buffers[1], 0, COUNT, ROUNDS * ROUNDS / 2, 1));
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
