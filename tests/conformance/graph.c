/* Recording, replaying and updating graphs. */
#include "tests/support/fixture.h"

DEVICE_SUITE(graph);

enum { N = 4096, SIZE = N * sizeof(uint32_t) };

Test(graph, replays_run_in_order_with_the_queues_other_work) {
    ambi_kernel *mix_in = test_kernel("mix_in"), *add = test_kernel("add");
    ambi_buffer *data = filled(new_buffer(AMBI_MEMORY_DEVICE, SIZE), 1), *temporary;
    OK(ambi_buffer_create(context, AMBI_MEMORY_DEVICE, (size_t)2 * SIZE, &temporary));
    ambi_buffer *upper = new_view(temporary, SIZE, SIZE);
    ambi_graph *graph;
    OK(ambi_graph_begin(queue));
    OK(ambi_fill(queue, temporary, 0, &(uint32_t){5}, 4, SIZE));
    OK(AMBI_LAUNCH(queue, mix_in, ambi_range_1d(N), data, 3));
    OK(AMBI_LAUNCH(queue, add, ambi_range_1d(N), upper, data, temporary));
    OK(AMBI_LAUNCH(queue, mix_in, ambi_range_1d(N), upper, 4));
    OK(ambi_copy(queue, data, 0, upper, 0, SIZE));
    OK(ambi_graph_end(queue, NULL, &graph));
    OK(ambi_buffer_release(temporary));
    expect_all(data, 1);

    uint32_t wanted = 1;
    for (uint32_t replay = 0; replay < 12; replay++) {
        OK(ambi_graph_launch(queue, graph));
        wanted = (wanted * 31 + 3 + 5) * 31 + 4;
        if (replay % 3) continue;
        OK(AMBI_LAUNCH(queue, mix_in, ambi_range_1d(N), data, replay));
        wanted = wanted * 31 + replay;
    }
    OK(ambi_graph_release(graph));
    expect_all(data, wanted);
}

Test(graph, an_update_leaves_queued_replays_alone) {
    enum { PRIME = 4099 };
    ambi_buffer *first = filled(new_buffer(AMBI_MEMORY_DEVICE, sizeof(uint32_t[PRIME])), 0);
    ambi_buffer *second = filled(new_buffer(AMBI_MEMORY_DEVICE, sizeof(uint32_t[PRIME])), 0);
    ambi_graph *graph;
    OK(ambi_graph_begin(queue));
    OK(AMBI_LAUNCH(queue, test_kernel("nothing"), ambi_range_1d(0)));
    OK(AMBI_LAUNCH(queue, test_kernel("mix_in"), ambi_range_1d(PRIME), first, 1));
    OK(ambi_graph_end(queue, NULL, &graph));

    ambi_arg two = AMBI_ARG(2), other = AMBI_ARG(second), wrong = AMBI_ARG(2.0f);
    OK(ambi_graph_launch(queue, graph));
    OK(ambi_graph_set_arg(graph, 1, 1, &two));
    OK(ambi_graph_launch(queue, graph));
    OK(ambi_graph_set_arg(graph, 1, 0, &other));
    INVALID(ambi_graph_set_arg(graph, 1, 1, &wrong), "got a 32-bit float");
    INVALID(ambi_graph_set_arg(graph, 1, 2, &two), "no argument 2");
    INVALID(ambi_graph_set_arg(graph, 2, 0, &two), "no launch 2");
    OK(ambi_graph_launch(queue, graph));
    OK(ambi_graph_release(graph));
    expect_all(first, 33);
    expect_all(second, 2);
}

Test(graph, updates_find_their_launches_among_other_commands) {
    enum { LAUNCHES = 40 };
    ambi_kernel *mix_in = test_kernel("mix_in");
    ambi_buffer *data = filled(new_buffer(AMBI_MEMORY_DEVICE, SIZE), 0), *other = new_buffer(AMBI_MEMORY_DEVICE, SIZE);
    ambi_graph *graph;
    OK(ambi_graph_begin(queue));
    for (uint32_t i = 0; i < LAUNCHES; i++) {
        if (i % 2 == 0) OK(ambi_fill(queue, other, 0, &i, sizeof i, SIZE));
        OK(AMBI_LAUNCH(queue, mix_in, ambi_range_1d(N), other, 0));
    }
    OK(ambi_graph_end(queue, NULL, &graph));

    uint32_t wanted = 0;
    for (uint32_t i = 0; i < LAUNCHES; i++) {
        ambi_arg buffer = AMBI_ARG(data), amount = AMBI_ARG(i + 1);
        OK(ambi_graph_set_arg(graph, i, 0, &buffer));
        OK(ambi_graph_set_arg(graph, i, 1, &amount));
        wanted = wanted * 31 + i + 1;
    }
    OK(ambi_graph_launch(queue, graph));
    OK(ambi_graph_release(graph));
    expect_all(data, wanted);
}

Test(graph, a_buffer_may_give_way_to_a_view_and_come_back) {
    ambi_buffer *data = filled(new_buffer(AMBI_MEMORY_DEVICE, sizeof(uint32_t[3])), 0);
    ambi_graph *graph;
    OK(ambi_graph_begin(queue));
    OK(AMBI_LAUNCH(queue, test_kernel("mix_in"), ambi_range_1d(1), data, 1));
    OK(ambi_graph_end(queue, NULL, &graph));
    ambi_buffer *targets[] = {data, new_view(data, 8, 4), data};
    for (size_t i = 0; i < sizeof targets / sizeof *targets; i++) {
        ambi_arg target = AMBI_ARG(targets[i]);
        OK(ambi_graph_set_arg(graph, 0, 0, &target));
        OK(ambi_graph_launch(queue, graph));
    }
    OK(ambi_graph_release(graph));
    expect_bytes(download(data), (uint32_t[]){32, 0, 1}, sizeof(uint32_t[3]));
}

Test(graph, an_expression_counts_as_one_launch_whatever_its_size) {
    enum { LONG = 1 << 14 };
    ambi_kernel *mix_in = test_kernel("mix_in");
    ambi_buffer *data = filled(new_buffer(AMBI_MEMORY_DEVICE, sizeof(uint32_t[LONG])), 1);
    ambi_buffer *total = new_buffer(AMBI_MEMORY_DEVICE, sizeof(uint32_t));
    ambi_operand x = ambi_operand_buffer("x", AMBI_TYPE_UINT32, data);
    ambi_graph *graph;
    OK(ambi_graph_begin(queue));
    OK(AMBI_EVALUATE(queue, "x += 1", 0, x));
    OK(AMBI_LAUNCH(queue, mix_in, ambi_range_1d(LONG), data, 1));
    OK(AMBI_EVALUATE(queue, "s = sum(x)", LONG, x, ambi_operand_buffer("s", AMBI_TYPE_UINT32, total)));
    OK(AMBI_LAUNCH(queue, mix_in, ambi_range_1d(1), total, 1));
    OK(ambi_graph_end(queue, NULL, &graph));

    ambi_arg seven = AMBI_ARG(7), other = AMBI_ARG(total);
    OK(ambi_graph_set_arg(graph, 1, 1, &seven));
    OK(ambi_graph_set_arg(graph, 3, 1, &seven));
    INVALID(ambi_graph_set_arg(graph, 2, 0, &other), "launch 2 is an expression");
    INVALID(ambi_graph_set_arg(graph, 4, 1, &seven), "the graph has 4");
    OK(ambi_graph_launch(queue, graph));
    OK(ambi_graph_release(graph));
    expect_all(total, LONG * (31 + 7) * 31 + 7);
}

Test(graph, host_memory_is_read_and_written_at_each_replay_on_any_queue) {
    uint32_t *in = scratch(SIZE), *out = scratch(SIZE);
    ambi_buffer *data = new_buffer(AMBI_MEMORY_DEVICE, SIZE);
    ambi_graph *graph;
    OK(ambi_graph_begin(queue));
    OK(ambi_write_async(queue, data, 0, in, SIZE));
    OK(AMBI_LAUNCH(queue, test_kernel("mix_in"), ambi_range_1d(N), data, 1));
    OK(ambi_read_async(queue, data, 0, out, SIZE));
    OK(ambi_graph_end(queue, NULL, &graph));
    for (uint32_t replay = 1; replay < 4; replay++) {
        ambi_queue *other = new_queue(0);
        in[N - 1] = replay;
        OK(ambi_graph_launch(other, graph));
        OK(ambi_queue_finish(other));
        cr_assert_eq(out[N - 1], replay * 31 + 1);
    }
    OK(ambi_graph_release(graph));
}

Test(graph, a_write_takes_what_the_replay_before_read) {
    uint32_t *relay = scratch(SIZE);
    ambi_buffer *data = new_buffer(AMBI_MEMORY_DEVICE, SIZE);
    ambi_graph *graph;
    OK(ambi_graph_begin(queue));
    OK(ambi_write_async(queue, data, 0, relay, SIZE));
    OK(AMBI_LAUNCH(queue, test_kernel("mix_in"), ambi_range_1d(N), data, 1));
    OK(ambi_read_async(queue, data, 0, relay, SIZE));
    OK(ambi_graph_end(queue, NULL, &graph));
    keep_busy(queue);
    for (int replay = 0; replay < 3; replay++) OK(ambi_graph_launch(queue, graph));
    OK(ambi_graph_release(graph));
    expect_all(data, (31 + 1) * 31 + 1);
}

Test(graph, calls_that_cannot_be_recorded_are_refused) {
    uint32_t value;
    ambi_buffer *data = new_buffer(AMBI_MEMORY_DEVICE, sizeof value);
    ambi_graph *graph;
    INVALID(ambi_graph_end(queue, NULL, &graph), "not recording");
    OK(ambi_graph_begin(queue));
    INVALID(ambi_graph_begin(queue), "recording already");
    filled(data, 6);
    INVALID(ambi_read(queue, data, 0, &value, sizeof value), "ambi_read cannot be recorded");
    INVALID(ambi_queue_finish(queue), "cannot be recorded");
    OK(ambi_graph_end(queue, NULL, &graph));
    OK(ambi_graph_launch(queue, graph));
    OK(ambi_graph_release(graph));
    expect_all(data, 6);

    OK(ambi_graph_begin(queue)); /* the queue's release drops it */
    filled(data, 7);
}
