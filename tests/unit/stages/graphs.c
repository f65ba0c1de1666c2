/* Merged graphs on a device: what is merged and what is not, updates, loops, and several queues at once. */
#include "tests/unit/stages/shared.h"

#include "tasks.spv.h"

#include <criterion/redirect.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

TestSuite(merging, .init = open_merging, .fini = fixture_close);

enum { N = 2048, SIZE = N * sizeof(uint32_t), GROUP = 64 };

typedef struct {
    ambi_buffer *a, *b;
} pair;

static pair new_pair(void) {
    return (pair){upload(noise(SIZE, 1), SIZE), upload(noise(SIZE, 2), SIZE)};
}

static void expect_same(pair got, pair wanted) {
    expect_bytes(download(got.a), download(wanted.a), SIZE);
    expect_bytes(download(got.b), download(wanted.b), SIZE);
}

/* Each step reads what other groups wrote in the step before. */
static void stir(ambi_queue *on, pair data, uint32_t k) {
    launch_task(on, "rotate_words", in_groups(N / GROUP, GROUP), data.b, data.a, N, k);
    launch_task(on, "sum_parts", in_groups(8, 100), data.a, data.b, N, k);
    launch_task(on, "rotate_words", ambi_range_1d(N), data.b, data.a, N, 777);
    launch_task(on, "rotate_words", ambi_range_1d(N), data.a, data.b, N, 1);
}

/* Queues the work on one copy of the data, and replays it as a graph on another. Gives the graph's launches. */
static size_t compare_with_queued(void (*work)(pair data)) {
    pair queued = new_pair(), replayed = new_pair();
    work(queued);
    OK(ambi_graph_begin(queue));
    work(replayed);
    ambi_graph *graph = end_graph(queue, 0);
    size_t count = launch_count(graph);
    OK(ambi_graph_launch(queue, graph));
    OK(ambi_graph_release(graph));
    expect_same(replayed, queued);
    return count;
}

/* ---- What is merged ---- */

static void of_every_kind(pair data) {
    typedef struct {
        uint8_t small;
        uint64_t large;
        _Alignas(16) float three[4];
    } medley;
    medley m = {200, UINT64_C(0x123456789a), {1, 2, 3}};
    uint32_t eight[8] = {1, 2, 3, 4, 5, 6, 7, 8};
    OK(ambi_fill(queue, data.b, 4, &(uint16_t){0x1234}, 2, 10));
    OK(AMBI_LAUNCH(queue, task_kernel("take_all_kinds"), ambi_range_1d(N - 1), data.a, data.b, ambi_arg_buffer(NULL),
                   ambi_arg_bytes(&m, sizeof m), ambi_arg_bytes(eight, sizeof eight), (int8_t)-3));
    OK(ambi_copy(queue, data.b, 1, data.a, 2, 1001));
    launch_task(queue, "swap_in_sum", ambi_range_1d(300), data.a, data.b, N, 0);
    launch_task(queue, "map", ambi_range_1d(N), data.b, data.a, N, 1); /* these two are fused */
    launch_task(queue, "map", ambi_range_1d(N), data.a, data.b, N, 2);
    launch_task(queue, "map", ambi_range_1d(0), data.a, data.b, N, 2);
    OK(AMBI_EVALUATE(queue, "total = sum(x)", N, ambi_operand_buffer("total", AMBI_TYPE_UINT32, data.b),
                     ambi_operand_buffer("x", AMBI_TYPE_UINT32, data.a)));
}

Test(merging, takes_arguments_transfers_fused_launches_and_expressions) {
    cr_expect_eq(compare_with_queued(of_every_kind), 1);
}

static void with_three_math_modes(pair data) {
    static const uint64_t modes[] = {0, AMBI_MATH_FINITE, AMBI_MATH_FAST};
    for (size_t i = 0; i < sizeof modes / sizeof *modes; i++) {
        ambi_module_desc desc = {.size = sizeof desc, .math = modes[i]};
        ambi_kernel *curve = new_kernel(new_module(tasks_spv, tasks_spv_size, &desc), "curve");
        OK(AMBI_LAUNCH(queue, curve, ambi_range_1d(N - i), data.b, data.a, 3u, 4u));
        OK(AMBI_LAUNCH(queue, curve, ambi_range_1d(N - 100 - i), data.a, data.b, 5u, 6u));
    }
}

Test(merging, takes_one_math_mode_at_a_time_and_never_fast_math) {
    cr_expect_eq(compare_with_queued(with_three_math_modes), 1 + 1 + 2);
}

Test(merging, leaves_alone_what_it_cannot_take) {
    pair data = new_pair();
    static const char *const alone[] = {"print", "wait_for_neighbour", "count_calls"};
    for (size_t i = 0; i < sizeof alone / sizeof *alone; i++) {
        OK(ambi_graph_begin(queue));
        stir(queue, data, 1);
        launch_task(queue, alone[i], in_groups(1, 1), data.a, data.b, N, 0);
        stir(queue, data, 2);
        ambi_graph *graph = end_graph(queue, 0);
        cr_expect_eq(launch_count(graph), 3, "%s", alone[i]);
        OK(ambi_graph_release(graph));
    }
}

Test(merging, a_buffer_over_four_gib_gets_the_build_that_it_needs) {
    const size_t boundary = (size_t)1 << 32;
    if (device->max_buffer_size < boundary + SIZE) cr_skip_test("the device allows no buffer over 4 GiB");
    ambi_buffer *far = filled(new_view(new_buffer(AMBI_MEMORY_DEVICE, boundary + SIZE), boundary, SIZE), 5);
    ambi_buffer *near = new_buffer(AMBI_MEMORY_DEVICE, SIZE);
    OK(ambi_graph_begin(queue));
    launch_task(queue, "rotate_words", ambi_range_1d(N), near, far, N, 1);
    launch_task(queue, "rotate_words", ambi_range_1d(N), far, near, N, 1);
    ambi_graph *graph = end_graph(queue, 0);
    OK(ambi_graph_launch(queue, graph));
    OK(ambi_graph_release(graph));
    expect_all(far, 7);
}

Test(merging, a_barrier_does_not_wait_for_work_items_that_have_returned) {
    enum { STAYING = 37 };
    pair data = new_pair();
    uint32_t *a = download(data.a), *b = download(data.b);
    OK(ambi_graph_begin(queue));
    launch_task(queue, "return_before_barrier", in_groups(N / GROUP, GROUP), data.b, data.a, N, STAYING);
    launch_task(queue, "return_before_barrier", in_groups(N / GROUP, GROUP), data.a, data.b, N, 1);
    ambi_graph *graph = end_graph(queue, 0);
    cr_assert_eq(launch_count(graph), 1);
    OK(ambi_graph_launch(queue, graph));
    OK(ambi_graph_release(graph));
    for (size_t i = 0; i < N; i++)
        if (i % GROUP < STAYING) b[i] = a[i / GROUP * GROUP + STAYING - 1 - i % GROUP];
    expect_bytes(download(data.b), b, SIZE);
}

Test(merging, a_kernel_that_follows_a_pointer_waits_for_all_before_it) {
    pair data = new_pair();
    uint64_t address;
    if (ambi_buffer_get_address(data.a, &address) != AMBI_OK) cr_skip_test("the device's buffers have no addresses");
    ambi_buffer *link = upload(&address, sizeof address), *out = filled(new_buffer(AMBI_MEMORY_DEVICE, SIZE), 0);
    OK(ambi_graph_begin(queue));
    launch_task(queue, "rotate_words", ambi_range_1d(N), data.a, data.b, N, 0);
    launch_task(queue, "follow", ambi_range_1d(N), out, link, N, N / 2 + GROUP);
    ambi_graph *graph = end_graph(queue, 0);
    cr_expect_eq(launch_count(graph), 1);
    OK(ambi_graph_launch(queue, graph));
    OK(ambi_graph_release(graph));
    uint32_t *b = download(data.b), *wanted = scratch(SIZE);
    for (size_t i = 0; i < N; i++) wanted[i] = b[(i + N / 2 + GROUP) % N] + 1;
    expect_bytes(download(out), wanted, SIZE);
}

/* Sums go through small buffers, which every group keeps for itself. */
static void like_a_solver(pair data) {
    ambi_buffer *parts = new_view(data.b, 0, 64), *total = new_view(data.b, 64, 4),
                *scalars = new_view(data.b, 128, 12);
    for (uint32_t turn = 0; turn < 2; turn++) {
        launch_task(queue, "sum_parts", in_groups(16, GROUP), parts, data.a, N, turn);
        launch_task(queue, "sum_parts", in_groups(1, 16), total, parts, 16, 0);
        launch_task(queue, "add_first", ambi_range_1d(3), scalars, total, 3, 0);
        launch_task(queue, "add_first", ambi_range_1d(N), data.a, scalars, N, 0);
    }
}

Test(merging, tiny_launches_between_large_ones) {
    cr_expect_eq(compare_with_queued(like_a_solver), 1);
}

/* ---- Updates and loops ---- */

static void stir_with_parameters(pair data, ambi_parameter *k, ambi_parameter *range) {
    for (int i = 0; i < 3; i++) {
        OK(AMBI_LAUNCH(queue, task_kernel("shift"), ambi_range_of(range), data.a, data.b, (uint32_t)N, k));
        OK(AMBI_LAUNCH(queue, task_kernel("sum_parts"), in_groups(8, GROUP), data.b, data.a, (uint32_t)N, k,
                       ambi_arg_local(GROUP * sizeof(uint32_t))));
        OK(AMBI_LAUNCH(queue, task_kernel("shift"), ambi_range_1d(N), data.b, data.a, (uint32_t)N, k));
    }
}

Test(merging, queued_replays_keep_the_values_and_ranges_that_they_had) {
    pair queued = new_pair(), replayed = new_pair();
    ambi_parameter *k, *range;
    OK(AMBI_PARAMETER_CREATE(context, 0U, &k));
    OK(ambi_parameter_create_range(context, &(ambi_range[]){in_groups(1, GROUP)}[0], &range));
    OK(ambi_graph_begin(queue));
    stir_with_parameters(replayed, k, range);
    ambi_graph *graph = end_graph(queue, 0);
    keep_busy(queue);
    for (uint32_t turn = 0; turn < 12; turn++) {
        OK(AMBI_PARAMETER_SET(k, turn * 97));
        OK(ambi_parameter_set_range(range, &(ambi_range[]){in_groups(turn * 7 % 33, GROUP)}[0]));
        OK(ambi_graph_launch(queue, graph));
        stir_with_parameters(queued, k, range);
        cr_expect_eq(launch_count(graph), 1);
    }
    expect_same(replayed, queued);
    OK(ambi_graph_release(graph));
    OK(ambi_parameter_release(k));
    OK(ambi_parameter_release(range));
}

Test(merging, a_loop_is_one_launch_after_its_start) {
    enum { MOST_TURNS = 9 };
    pair queued = new_pair(), replayed = new_pair();
    ambi_buffer *left = new_buffer(AMBI_MEMORY_DEVICE, 4), *turns = new_buffer(AMBI_MEMORY_DEVICE, 4);
    OK(ambi_graph_begin(queue));
    launch_task(queue, "count_down", ambi_range_1d(1), left, NULL, 0, 0);
    stir(queue, replayed, 5);
    ambi_graph *graph;
    OK(ambi_graph_end(queue, &(ambi_graph_desc){sizeof(ambi_graph_desc), 0, left, turns, MOST_TURNS}, &graph));
    cr_expect_eq(launch_count(graph), 2);
    for (uint32_t wanted = 0; wanted < 2 * MOST_TURNS; wanted = 3 * wanted + 1) {
        uint32_t made = wanted < MOST_TURNS ? wanted : MOST_TURNS;
        filled(left, wanted);
        OK(ambi_graph_launch(queue, graph));
        for (uint32_t turn = 0; turn < made; turn++) stir(queue, queued, 5);
        expect_all(turns, made);
        expect_same(replayed, queued);
    }
    OK(ambi_graph_release(graph));
}

/* ---- Beside other work ---- */

enum { RIVALS = 4 };

typedef struct {
    ambi_queue *queue;
    ambi_graph *own, *shared;
    pair data;
    time_t end;
    size_t rounds;
} rival;

static void *replay_until_the_end(void *argument) {
    rival *self = argument;
    do {
        for (int i = 0; i < 8; i++) {
            OK(ambi_graph_launch(self->queue, self->own));
            OK(ambi_graph_launch(self->queue, self->shared));
        }
        OK(ambi_queue_finish(self->queue));
        self->rounds += 8;
    } while (time(NULL) < self->end);
    return NULL;
}

/* Each replay of `own` turns the words by 1 + 777, and adds 2. `shared` races with itself, on buffers that nobody
 * reads. AMBI_TEST_SECONDS makes it last. */
Test(merging, replays_end_while_other_queues_hold_the_device) {
    size_t words = strstr(device->name, "NVIDIA") ? 256 * KIB : N, size = 4 * words;
    uint32_t *start = noise(size, 3), *wanted = scratch(size);
    rival rivals[RIVALS + 1];
    for (rival *each = rivals; each <= rivals + RIVALS; each++) {
        *each = (rival){new_queue(0), .data = {upload(start, size), upload(start, size)}};
        OK(ambi_graph_begin(each->queue));
        launch_task(each->queue, "rotate_words", ambi_range_1d(words), each->data.b, each->data.a, (uint32_t)words,
                    777);
        launch_task(each->queue, "rotate_words", ambi_range_1d(words), each->data.a, each->data.b, (uint32_t)words, 1);
        each->own = end_graph(each->queue, 0);
        cr_assert_eq(launch_count(each->own), 1);
    }
    pthread_t threads[RIVALS];
    for (size_t i = 0; i < RIVALS; i++) {
        rivals[i].shared = rivals[RIVALS].own;
        rivals[i].end = time(NULL) + (time_t)setting("AMBI_TEST_SECONDS", 0);
        cr_assert_eq(pthread_create(&threads[i], NULL, replay_until_the_end, &rivals[i]), 0);
    }
    for (size_t i = 0; i < RIVALS; i++) {
        pthread_join(threads[i], NULL);
        size_t rounds = rivals[i].rounds;
        for (size_t word = 0; word < words; word++)
            wanted[word] = start[(word + 778 * rounds) % words] + 2 * (uint32_t)rounds;
        expect_bytes(download(rivals[i].data.a), wanted, size);
        if (setting("AMBI_TEST_SECONDS", 0)) fprintf(stderr, "queue %zu: %zu replays\n", i, 2 * rounds);
    }
    for (size_t i = 0; i <= RIVALS; i++) OK(ambi_graph_release(rivals[i].own));
}

/* ---- Settings and messages ---- */

static void open_by_default(void) {
    unsetenv("AMBI_FUSION");
    fixture_open();
}

static void stir_once(pair data) {
    stir(queue, data, 1);
}

Test(merging_settings, it_is_the_default_only_where_it_pays, .init = open_by_default, .fini = fixture_close) {
    cr_expect_eq(compare_with_queued(stir_once), strstr(device->name, "NVIDIA") ? 1 : 4);
}

static void open_with_log(void) {
    cr_redirect_stderr();
    setenv("AMBI_LOG", "info", 1);
    open_merging();
}

Test(merging_settings, the_log_says_what_was_merged_and_why_not, .init = open_with_log, .fini = fixture_close) {
    pair data = new_pair();
    OK(ambi_graph_begin(queue));
    stir(queue, data, 1);
    launch_task(queue, "grind", ambi_range_1d(N), data.b, data.a, N, 1 << 28);
    OK(ambi_graph_release(end_graph(queue, 0)));

    char *log = scratch(16 * KIB);
    fclose(stderr);
    cr_assert_gt(fread(log, 1, 16 * KIB - 1, cr_get_redirected_stderr()), 0);
    cr_expect(strstr(log, "merged launch 0 (\"rotate_words\") to launch 3 (\"rotate_words\") into one launch"), "%s",
              log);
    cr_expect(strstr(log, "launch 1 (\"sum_parts\") over 800 in groups of 100"), "%s", log);
    cr_expect(strstr(log, "launch 4 (\"grind\") is not merged with the commands before it: \"grind\" may run too long"),
              "%s", log);
}
