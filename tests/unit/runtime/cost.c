/* What the hot paths must not do. Their speed is ambi-bench's business. */
#include "runtime/core/throttle.h"
#include "tests/support/sanitizers/heap.h"
#include "tests/unit/runtime/support.h"

static void open_spied(void) {
    use_spy("");
    setenv("POCL_DEVICES", "basic", 1); /* runs a small launch on the calling thread, in a microsecond */
    fixture_open();
}

TestSuite(cost, .init = open_spied, .fini = fixture_close);

Test(cost, a_launch_allocates_nothing_makes_no_event_and_sets_only_what_changed) {
    ambi_kernel *mix_in = test_kernel("mix_in");
    ambi_buffer *data = new_buffer(AMBI_MEMORY_DEVICE, 64);
    OK(AMBI_LAUNCH(queue, mix_in, ambi_range_1d(16), data, 0));
    unsigned long allocations = library_allocations();
    unsigned set = spy()->arguments_set, events = spy()->events;
    cr_assert_gt(allocations, 0);
    for (int i = 0; i < 500; i++) OK(AMBI_LAUNCH(queue, mix_in, ambi_range_1d(16), data, i / 100));
    cr_assert_eq(library_allocations(), allocations);
    cr_assert_eq(spy()->events, events);
    cr_assert_eq(spy()->arguments_set, set + 4);
    cr_assert_eq(spy()->launches, 501);
}

Test(cost, only_a_queue_that_nobody_waits_for_gets_markers) {
    ambi_kernel *mix_in = test_kernel("mix_in");
    ambi_buffer *data = new_buffer(AMBI_MEMORY_DEVICE, 64);
    unsigned events = spy()->events;
    for (int i = 1; i <= 2 * COMMANDS_PER_MARKER; i++) {
        OK(AMBI_LAUNCH(queue, mix_in, ambi_range_1d(16), data, 0));
        if (i % (COMMANDS_PER_MARKER / 2) == 0) OK(ambi_queue_finish(queue));
    }
    cr_assert_eq(spy()->events, events);
    for (int i = 0; i < COMMANDS_PER_MARKER; i++) OK(AMBI_LAUNCH(queue, mix_in, ambi_range_1d(16), data, 0));
    cr_assert_eq(spy()->events, events + 1);
}

Test(cost, a_replay_sets_no_argument) {
    ambi_kernel *mix_in = test_kernel("mix_in");
    ambi_graph *graph;
    OK(ambi_graph_begin(queue));
    for (int i = 0; i < 3; i++)
        OK(AMBI_LAUNCH(queue, mix_in, ambi_range_1d((size_t)16 << i), new_buffer(AMBI_MEMORY_DEVICE, 256), i));
    OK(ambi_graph_end(queue, NULL, &graph));
    OK(ambi_graph_launch(queue, graph));
    unsigned set = spy()->arguments_set;
    OK(ambi_graph_launch(queue, graph));
    cr_assert_eq(spy()->arguments_set, set);
    cr_assert_eq(spy()->launches, 6);
    OK(ambi_graph_release(graph));
}

static void churn(ambi_kernel *kernel, ambi_queue *other, int rounds, uint64_t *random) {
    for (int i = 0; i < rounds; i++) {
        ambi_buffer *buffer;
        OK(ambi_buffer_create(context, AMBI_MEMORY_DEVICE, 64 + next_random(random) % (256 * KIB), &buffer));
        OK(AMBI_LAUNCH(i % 64 ? queue : other, kernel, ambi_range_1d(16), buffer, i));
        OK(ambi_buffer_release(buffer));
    }
}

Test(cost, memory_is_flat_over_a_million_allocations_and_launches_that_nobody_waits_for) {
    ambi_kernel *mix_in = test_kernel("mix_in");
    ambi_queue *other = new_queue(0);
    uint64_t random = 1;
    churn(mix_in, other, 100000, &random);
    size_t before = heap_in_use();
    churn(mix_in, other, 900000, &random);
    cr_assert_lt(heap_in_use(), before + 2 * MIB, "the heap grew from %zu to %zu", before, heap_in_use());
}

Test(staging, a_large_asynchronous_transfer_goes_through_host_events) {
    use_spy("discrete");
    fixture_open();
    size_t size = 40 * MIB;
    char *source = noise(size, 1);
    ambi_buffer *buffer = new_buffer(AMBI_MEMORY_DEVICE, size);
    OK(ambi_write_async(queue, buffer, 0, source, size));
    expect_bytes(download(buffer), source, size);
    cr_assert_gt(spy()->host_events_signalled, 1);
    fixture_close();
}
