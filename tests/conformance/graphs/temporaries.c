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

Test(temporaries, one_that_a_kernel_reaches_by_its_address_lasts_until_then) {
    if (!device->has_addresses) cr_skip_test("buffers have no addresses");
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
