/* Graphs that repeat while a value on the device is not zero. */
#include "tests/conformance/graphs/shared.h"

DEVICE_SUITE(loops);

static void count_down(ambi_buffer *left) {
    OK(AMBI_LAUNCH(queue, graph_kernel("count_down"), ambi_range_1d(1), left));
}

static void mix_in(ambi_buffer *data, uint32_t amount) {
    OK(AMBI_LAUNCH(queue, test_kernel("mix_in"), ambi_range_1d(N), data, amount));
}

/* The condition changes at the start of a turn, whose rest must still run. */
Test(loops, the_condition_is_tested_before_each_turn_up_to_the_limit) {
    const struct {
        uint32_t left, limit;
    } cases[] = {{0, 5}, {1, 5}, {5, 5}, {6, 5}, {3, 1}, {40, 200}, {300, UINT32_MAX}, {0, UINT32_MAX}, {999, 400}};
    ambi_buffer *data = new_words(N, 0), *left = new_words(1, 0), *turns = new_view(new_words(2, 77), 4, 4);
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        OK(ambi_graph_begin(queue));
        count_down(left);
        mix_in(data, 1);
        mix_in(data, 2);
        ambi_graph *loop = end_loop(left, cases[i].limit, turns);
        uint32_t made = cases[i].left < cases[i].limit ? cases[i].left : cases[i].limit, wanted = 0;
        filled(data, 0);
        for (int replay = 0; replay < 2; replay++) {
            filled(left, cases[i].left);
            OK(ambi_graph_launch(queue, loop));
            for (uint32_t turn = 0; turn < made; turn++) wanted = (wanted * 31 + 1) * 31 + 2;
        }
        OK(ambi_graph_release(loop));
        expect_all(data, wanted);
        expect_all(turns, made);
        expect_all(left, cases[i].left - made);
    }
}

Test(loops, one_may_be_inside_another_and_beside_transfers) {
    const uint32_t limits[] = {4, 100000};
    ambi_buffer *data = new_words(N, 0), *outer_left = new_words(1, 0), *inner_left = new_words(1, 0);
    ambi_buffer *inner_turns = new_words(1, 0);
    uint32_t *result = scratch(SIZE);
    for (size_t i = 0; i < sizeof limits / sizeof *limits; i++) {
        OK(ambi_graph_begin(queue));
        mix_in(data, 1);
        count_down(inner_left);
        ambi_graph *inner = end_loop(inner_left, limits[i], inner_turns);
        OK(ambi_graph_begin(queue));
        OK(ambi_graph_launch(queue, inner));
        OK(ambi_copy(queue, inner_left, 0, outer_left, 0, sizeof(uint32_t)));
        OK(ambi_graph_launch(queue, inner));
        mix_in(data, 2);
        count_down(outer_left);
        filled(inner_left, 2); /* it must not set the inner loop going once the outer one has ended */
        ambi_graph *outer = end_loop(outer_left, limits[i], NULL);
        OK(ambi_graph_begin(queue));
        filled(data, 0);
        filled(outer_left, 3);
        filled(inner_left, 2);
        OK(ambi_graph_launch(queue, outer));
        OK(ambi_read_async(queue, data, 0, result, SIZE));
        ambi_graph *whole = end_graph();
        OK(ambi_graph_release(inner));
        OK(ambi_graph_release(outer));

        ambi_queue *other = new_queue(0);
        OK(ambi_queue_finish(queue));
        OK(ambi_graph_launch(other, whole));
        OK(ambi_graph_release(whole));
        OK(ambi_queue_finish(other));
        uint32_t wanted = 0;
        for (uint32_t left = 3; left > 0; left--) {
            for (uint32_t turn = 0; turn < 2 + left; turn++) wanted = wanted * 31 + 1;
            wanted = wanted * 31 + 2;
        }
        cr_assert_eq(result[N - 1], wanted);
        expect_all(inner_turns, 1);
    }
}

static void queue_transfers(ambi_buffer *bytes, const unsigned char *pattern) {
    OK(ambi_copy(queue, bytes, 2048, bytes, 0, 512));
    OK(ambi_copy(queue, bytes, 1, bytes, 3, 1000));
    OK(ambi_copy_box(queue, bytes, (ambi_layout){3000, 50, 400}, bytes, (ambi_layout){7, 30, 300},
                     (ambi_extent){20, 5, 2}));
    OK(ambi_fill(queue, bytes, 1280, pattern, 128, 256));
    OK(ambi_fill(queue, bytes, 1601, pattern, 4, 12));
}

Test(loops, copies_and_fills_stop_with_the_loop) {
    const unsigned char *start = noise(SIZE, 1), *pattern = noise(128, 2);
    ambi_buffer *bytes = upload(start, SIZE), *wanted = upload(start, SIZE), *left = new_words(1, 0);
    OK(ambi_graph_begin(queue));
    queue_transfers(bytes, pattern);
    count_down(left);
    ambi_graph *loop = end_loop(left, 6, NULL);
    OK(ambi_graph_launch(queue, loop));
    expect_bytes(download(bytes), start, SIZE);

    filled(left, 3);
    OK(ambi_graph_launch(queue, loop));
    for (int turn = 0; turn < 3; turn++) queue_transfers(wanted, pattern);
    expect_bytes(download(bytes), download(wanted), SIZE);
    OK(ambi_graph_release(loop));
}

Test(loops, reductions_barriers_and_updates_work_inside) {
    enum { LONG = 1 << 14, GROUP = 64 };
    ambi_buffer *data = new_words(LONG, 1), *sums = new_words(LONG / GROUP, 0);
    ambi_buffer *goes_on = new_words(1, 1), *turns = new_words(1, 0);
    ambi_parameter *enough;
    OK(AMBI_PARAMETER_CREATE(context, 0u, &enough));
    OK(ambi_graph_begin(queue));
    OK(AMBI_LAUNCH(queue, test_kernel("mix_in"), ambi_range_1d(LONG), data, 0));
    OK(AMBI_LAUNCH(queue, test_kernel("sum_groups"), ambi_range_grouped(ambi_range_1d(LONG), GROUP, 1, 1), sums, data,
                   ambi_arg_local(sizeof(uint32_t[GROUP]))));
    OK(AMBI_EVALUATE(queue, "more = max(x) < enough", LONG, ambi_operand_buffer("x", AMBI_TYPE_UINT32, data),
                     ambi_operand_buffer("more", AMBI_TYPE_UINT32, goes_on),
                     ambi_operand_parameter("enough", AMBI_TYPE_UINT32, enough)));
    ambi_graph *loop = end_loop(goes_on, 20, turns);
    ambi_arg one = AMBI_ARG(1);
    OK(ambi_graph_set_arg(loop, 0, 1, &one));
    INVALID(ambi_graph_set_arg(loop, 3, 0, &one), "the graph has 3");
    OK(AMBI_PARAMETER_SET(enough, 1000u));
    OK(ambi_graph_launch(queue, loop));
    expect_all(turns, 3);
    expect_all(sums, GROUP * ((32 * 31 + 1) * 31 + 1));
    OK(ambi_graph_release(loop));
    OK(ambi_parameter_release(enough));
}

Test(loops, mistakes_leave_the_queue_recording) {
    ambi_buffer *data = new_words(N, 0);
    const struct {
        ambi_graph_desc desc;
        const char *text;
    } cases[] = {
        {{.max_turns = 1}, "needs `repeat_while`"},
        {{.repeat_while = data}, "`max_turns` is 0"},
        {{.repeat_while = data, .max_turns = (uint64_t)1 << 32}, "must be from 1 to"},
        {{.repeat_while = new_view(data, 0, 2), .max_turns = 1}, "go past the end"},
        {{.repeat_while = data, .turns = new_view(data, 6, 4), .max_turns = 1}, "`turns` must be aligned"},
        {{.repeat_while = data, .turns = data, .max_turns = 1}, "the same bytes"},
        {{.repeat_while = data, .max_turns = 1}, "cannot hold a transfer"},
    };
    uint32_t *result = scratch(SIZE);
    OK(ambi_graph_begin(queue));
    mix_in(data, 5);
    OK(ambi_read_async(queue, data, 0, result, SIZE));
    ambi_graph *graph;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        ambi_graph_desc desc = cases[i].desc;
        desc.size = sizeof desc;
        INVALID(ambi_graph_end(queue, &desc, &graph), cases[i].text);
    }
    graph = end_graph();
    OK(ambi_graph_launch(queue, graph));
    OK(ambi_queue_finish(queue));
    cr_assert_eq(result[0], 5);
    OK(ambi_graph_release(graph));
}
