/* Buffers that are released while a graph is being recorded. */
#include "tests/conformance/graphs/shared.h"

DEVICE_SUITE(temporaries);

static ambi_buffer *create(size_t size) {
    ambi_buffer *buffer;
    OK(ambi_buffer_create(context, AMBI_MEMORY_DEVICE, size, &buffer));
    return buffer;
}

static ambi_memory_stats stats(void) {
    ambi_memory_stats found = {.size = sizeof found};
    OK(ambi_memory_get_stats(context, &found));
    return found;
}

/* Adds `steps` to each word of `data`, each time into a new buffer. */
static void record_chain(ambi_buffer *data, size_t words, int steps) {
    ambi_kernel *reverse = graph_kernel("reverse");
    ambi_buffer *from = data;
    for (int step = 1; step <= steps; step++) {
        ambi_buffer *to = step == steps ? data : create(words * sizeof(uint32_t));
        OK(AMBI_LAUNCH(queue, reverse, ambi_range_1d(words), to, from));
        if (from != data) OK(ambi_buffer_release(from));
        from = to;
    }
}

Test(temporaries, a_chain_needs_a_few_of_them_at_any_time) {
    enum { STEPS = 40 };
    ambi_buffer *data = new_words(N, 0);
    ambi_memory_stats before = stats();
    OK(ambi_graph_begin(queue));
    record_chain(data, N, STEPS);
    ambi_graph *graph = end_graph();
    cr_assert_leq(stats().peak_live_bytes, before.peak_live_bytes + (size_t)4 * SIZE);
    OK(ambi_graph_launch(queue, graph));
    OK(ambi_graph_launch(queue, graph));
    OK(ambi_graph_release(graph));
    expect_all(data, 2 * STEPS);
    cr_assert_eq(stats().live_bytes, before.live_bytes);
}

/* What each branch keeps of its own lets them run side by side. */
Test(temporaries, independent_ones_share_only_if_they_are_large) {
    enum { BRANCHES = 8 };
    const size_t sizes[] = {SIZE, MIB}, kept[] = {BRANCHES, 2};
    for (size_t i = 0; i < 2; i++) {
        size_t words = sizes[i] / sizeof(uint32_t);
        ambi_buffer *data[BRANCHES];
        for (uint32_t branch = 0; branch < BRANCHES; branch++) data[branch] = new_words(words, branch);
        uint64_t before = stats().live_bytes;
        OK(ambi_graph_begin(queue));
        for (uint32_t branch = 0; branch < BRANCHES; branch++) record_chain(data[branch], words, 2);
        ambi_graph *graph = end_graph();
        cr_assert_eq(stats().live_bytes - before, kept[i] * sizes[i]);
        OK(ambi_graph_launch(queue, graph));
        OK(ambi_graph_release(graph));
        for (uint32_t branch = 0; branch < BRANCHES; branch++) expect_all(data[branch], branch + 2);
    }
}

Test(temporaries, a_graph_shares_none_with_its_copy_in_another) {
    enum { STEPS = 12, REPLAYS = 8 };
    ambi_buffer *data = new_words(N, 0), *other_data = new_words(N, 100);
    uint64_t before = stats().live_bytes;
    OK(ambi_graph_begin(queue));
    record_chain(data, N, STEPS);
    ambi_graph *inner = end_graph();
    uint64_t each = (stats().live_bytes - before) / SIZE;
    OK(ambi_graph_begin(queue));
    OK(ambi_graph_launch(queue, inner));
    ambi_graph *outer = end_graph();
    cr_expect_eq((stats().live_bytes - before) / SIZE, 2 * each);

    ambi_arg arg = AMBI_ARG(other_data);
    OK(ambi_graph_set_arg(outer, 0, 1, &arg));
    OK(ambi_graph_set_arg(outer, STEPS - 1, 0, &arg));
    OK(ambi_queue_finish(queue));
    ambi_queue *other = new_queue(0);
    for (int i = 0; i < REPLAYS; i++) {
        OK(ambi_graph_launch(queue, inner));
        OK(ambi_graph_launch(other, outer));
    }
    OK(ambi_queue_finish(other));
    expect_all(data, REPLAYS * STEPS);
    expect_all(other_data, 100 + REPLAYS * STEPS);
    OK(ambi_graph_release(inner));
    OK(ambi_graph_release(outer));
}

Test(temporaries, contents_that_matter_are_kept) {
    ambi_buffer *data = new_words(N, 0), *out = new_words(N, 0), *held = new_buffer(AMBI_MEMORY_DEVICE, SIZE);
    ambi_buffer *half_set = filled(create(SIZE), 7), *viewed = create(SIZE), *view = new_view(viewed, 0, SIZE);
    OK(ambi_graph_begin(queue));
    filled(held, 1);
    filled(viewed, 2);
    OK(ambi_buffer_release(viewed));
    record_chain(data, N, 8);
    OK(ambi_fill(queue, half_set, 0, &(uint32_t){7}, 4, SIZE / 2));
    OK(ambi_copy(queue, out, 0, half_set, 0, SIZE));
    OK(ambi_buffer_release(half_set));
    record_chain(data, N, 8);
    ambi_graph *graph = end_graph();
    OK(ambi_graph_launch(queue, graph));
    OK(ambi_graph_release(graph));
    expect_all(held, 1);
    expect_all(view, 2);
    expect_all(out, 7);
}

/* After the last use of `cache` come temporaries that would take its memory. */
static ambi_graph *end_with_copy_of(ambi_buffer *cache, ambi_buffer *out, ambi_buffer *data) {
    OK(ambi_copy(queue, out, 0, cache, 0, SIZE));
    OK(ambi_buffer_release(cache));
    record_chain(data, N, 12);
    return end_graph();
}

static void set_in_first_launch(ambi_graph *graph, size_t index, uint32_t value) {
    ambi_arg arg = AMBI_ARG(value);
    OK(ambi_graph_set_arg(graph, 0, index, &arg));
}

Test(temporaries, one_that_is_written_in_part_keeps_the_rest) {
    const char *names[] = {"write_row",        "write_by_remainder",    "write_in_one_group",
                           "write_with_gaps",  "write_if_told",         "write_unless_stopped",
                           "write_until_told", "write_some_iterations", "scatter"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        ambi_buffer *data = new_words(N, 100), *out = new_words(N, 0), *turns = new_words(N, 0), *cache = create(SIZE);
        ambi_range range = ambi_range_1d(N);
        range.group[0] = 4;
        OK(ambi_graph_begin(queue));
        OK(AMBI_LAUNCH(queue, graph_kernel(names[i]), range, cache, turns, 0u));
        ambi_graph *graph = end_with_copy_of(cache, out, data);
        OK(ambi_graph_launch(queue, graph));
        filled(turns, 1);
        set_in_first_launch(graph, 2, 1);
        OK(ambi_graph_launch(queue, graph));
        OK(ambi_graph_release(graph));
        const uint32_t *words = (const uint32_t *)download(out);
        for (size_t word = 0; word < 8; word++) cr_expect_eq(words[word], 7, "%s, word %zu", names[i], word);
    }
}

Test(temporaries, one_that_a_parameter_steers_keeps_what_it_had) {
    for (int is_range = 0; is_range < 2; is_range++) {
        ambi_buffer *data = new_words(N, 100), *out = new_words(N, 0), *cache = create(SIZE);
        ambi_parameter *end, *some;
        ambi_range none = ambi_range_1d(0), one = ambi_range_1d(1);
        OK(AMBI_PARAMETER_CREATE(context, (uint32_t)N, &end));
        OK(ambi_parameter_derive_range(end, &none, &one, &some));
        OK(ambi_graph_begin(queue));
        ambi_kernel *write = graph_kernel("write_between");
        OK(is_range ? AMBI_LAUNCH(queue, write, ambi_range_of(some), cache, 0u, (uint32_t)N, 7u)
                    : AMBI_LAUNCH(queue, write, ambi_range_1d(N), cache, 0u, end, 7u));
        ambi_graph *graph = end_with_copy_of(cache, out, data);
        OK(ambi_graph_launch(queue, graph));
        OK(AMBI_PARAMETER_SET(end, 4u));
        OK(ambi_graph_launch(queue, graph));
        expect_all(out, 7);
        OK(ambi_graph_release(graph));
        OK(ambi_parameter_release(some));
        OK(ambi_parameter_release(end));
    }
}

Test(temporaries, they_stop_sharing_if_a_new_argument_makes_a_launch_write_less) {
    ambi_buffer *data = new_words(N, 100), *out = new_words(N, 0), *cache = create(SIZE);
    OK(ambi_graph_begin(queue));
    OK(AMBI_LAUNCH(queue, graph_kernel("write_between"), ambi_range_1d(N), cache, 0u, (uint32_t)N, 0u));
    ambi_graph *graph = end_with_copy_of(cache, out, data);
    uint64_t shared = stats().live_bytes;
    set_in_first_launch(graph, 3, 7);
    OK(ambi_graph_launch(queue, graph));
    cr_assert_lt(stats().live_bytes, shared + SIZE); /* a merged launch takes a little */

    for (uint32_t start = 0; start < N; start += N / 4) {
        set_in_first_launch(graph, 1, start);
        set_in_first_launch(graph, 2, start + N / 4);
        OK(ambi_graph_launch(queue, graph));
    }
    expect_all(out, 7);
    expect_all(data, 100 + 5 * 12);
    OK(ambi_graph_release(graph));
}

static void add_one_by(const char *name, ambi_buffer *to, ambi_buffer *from, uint32_t size) {
    bool is_flat = strcmp(name, "add_one") == 0 || strcmp(name, "add_one_to_pairs") == 0;
    ambi_range range = is_flat ? ambi_range_1d(N) : ambi_range_2d(32, 32);
    range.group[0] = 16;
    range.group[1] = 1;
    if (*name)
        OK(AMBI_LAUNCH(queue, graph_kernel(name), range, to, from, size));
    else
        OK(AMBI_EVALUATE(queue, "y = x + 1", (size_t)size * size, ambi_operand_buffer("y", AMBI_TYPE_UINT32, to),
                         ambi_operand_buffer("x", AMBI_TYPE_UINT32, from)));
}

Test(temporaries, the_results_of_usual_kernels_and_of_expressions_share) {
    enum { ROWS = 30, WORDS = ROWS * ROWS, BYTES = WORDS * sizeof(uint32_t), LINKS = 12 };
    const char *names[] = {"add_one", "add_one_to_pairs", "add_one_to_product", "add_one_to_blocks", ""};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        ambi_buffer *data = new_words(WORDS, 0), *from = data;
        uint64_t before = stats().live_bytes;
        OK(ambi_graph_begin(queue));
        for (int link = 1; link <= LINKS; link++) {
            ambi_buffer *to = link == LINKS ? data : create(BYTES);
            add_one_by(names[i], to, from, ROWS);
            if (from != data) OK(ambi_buffer_release(from));
            from = to;
        }
        ambi_graph *graph = end_graph();
        cr_expect_leq(stats().live_bytes - before, (size_t)4 * BYTES, "%s", names[i]);
        OK(ambi_graph_launch(queue, graph));
        OK(ambi_graph_release(graph));
        expect_all(data, LINKS);
    }
}

Test(temporaries, one_that_a_kernel_reaches_by_its_address_lasts_until_then) {
    need_addresses();
    ambi_buffer *data = new_words(N, 0), *out = new_words(N, 0), *note = new_words(2, 0);
    OK(ambi_graph_begin(queue));
    ambi_buffer *noted = filled(create(SIZE), 1234);
    OK(AMBI_LAUNCH(queue, graph_kernel("note_address"), ambi_range_1d(1), note, noted));
    OK(ambi_buffer_release(noted));
    record_chain(data, N, 12);
    OK(AMBI_LAUNCH(queue, graph_kernel("take_noted"), ambi_range_1d(N), out, note));
    ambi_graph *graph = end_graph();
    OK(ambi_graph_launch(queue, graph));
    expect_all(out, 1234);
    OK(ambi_graph_release(graph));
}

enum { HELD = 6, STEPS = 60 };

/* A step replaces one of a few buffers by a new one, of any size, made from views of two others. */
static void queue_random_work(uint64_t seed, ambi_buffer *result) {
    ambi_kernel *add = test_kernel("add"), *reverse = graph_kernel("reverse");
    ambi_buffer *held[HELD];
    for (uint32_t i = 0; i < HELD; i++) held[i] = filled(create(SIZE), i);
    for (int step = 0; step < STEPS; step++) {
        size_t offset = next_random(&seed) % 4 * SIZE;
        ambi_buffer *whole = create(offset + SIZE), *made;
        OK(ambi_buffer_view(whole, offset, SIZE, &made));
        OK(ambi_buffer_release(whole));
        ambi_buffer *a = held[next_random(&seed) % HELD], *b = held[next_random(&seed) % HELD];
        switch (next_random(&seed) % 4) {
        case 0: OK(ambi_copy(queue, made, 0, a, 0, SIZE)); break;
        case 1: OK(AMBI_LAUNCH(queue, reverse, ambi_range_1d(N), made, a)); break;
        default: OK(AMBI_LAUNCH(queue, add, ambi_range_1d(N), made, a, b)); break;
        }
        OK(AMBI_LAUNCH(queue, add, ambi_range_1d(N), result, result, made));
        ambi_buffer **replaced = &held[next_random(&seed) % HELD];
        OK(ambi_buffer_release(*replaced));
        *replaced = made;
    }
    for (uint32_t i = 0; i < HELD; i++) OK(ambi_buffer_release(held[i]));
}

Test(temporaries, random_work_gives_what_it_gives_unrecorded) {
    for (uint64_t seed = 1; seed <= 20; seed++) {
        ambi_buffer *result = new_words(N, 0), *wanted = new_words(N, 0);
        queue_random_work(seed, wanted);
        uint64_t before = stats().live_bytes;
        OK(ambi_graph_begin(queue));
        queue_random_work(seed, result);
        ambi_graph *graph;
        OK(ambi_graph_end(queue, &(ambi_graph_desc){sizeof(ambi_graph_desc), .flags = AMBI_GRAPH_NO_FUSION}, &graph));
        cr_assert_lt(stats().live_bytes - before, (size_t)STEPS * SIZE * 3 / 2); /* apart, they take 5 / 2 */
        OK(ambi_graph_launch(queue, graph));
        OK(ambi_graph_release(graph));
        expect_bytes(download(result), download(wanted), SIZE);
    }
}
