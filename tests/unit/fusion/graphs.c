/* Fused graphs on a device: rounding, updates, limits, switches and messages. */
#include "tests/support/fixture.h"
#include "tests/unit/fusion/idioms.h"

#include "chains.spv.h"
#include "contraction.spv.h"
#include "idioms-clang.spv.h"
#include "idioms-llvm-spirv.spv.h"

#include <criterion/redirect.h>
#include <stdio.h>

DEVICE_SUITE(fusion);

enum { N = 1024, SIZE = (N + 1) * sizeof(uint32_t) };

static ambi_kernel *kernel(const char *name) {
    static ambi_module *module;
    if (!module) module = new_module(chains_spv, chains_spv_size, NULL);
    return new_kernel(module, name);
}

static ambi_kernel *assembled(const char *name) {
    static ambi_module *module;
    if (!module) module = new_module(contraction_spv, contraction_spv_size, NULL);
    return new_kernel(module, name);
}

static ambi_graph *end_graph(void) {
    ambi_graph *graph;
    OK(ambi_graph_end(queue, NULL, &graph));
    return graph;
}

static size_t launch_count(ambi_graph *graph) {
    size_t count;
    OK(ambi_graph_get_launch_count(graph, &count));
    return count;
}

static void set_arg(ambi_graph *graph, size_t launch, size_t index, ambi_arg arg) {
    OK(ambi_graph_set_arg(graph, launch, index, &arg));
}

/* Floats from 1/2 to 2 if `as_floats`. */
static uint32_t *random_words(bool as_floats) {
    uint32_t *words = noise(SIZE, 7);
    for (size_t i = 0; as_floats && i <= N; i++) words[i] = 0x3f000000 | (words[i] & 0xffffff);
    return words;
}

/* Queues the work on one copy of the data, and replays it as a graph on another. */
static void expect_same_as_queued(void (*work)(ambi_buffer *data), const uint32_t *words, size_t fewest, size_t most) {
    ambi_buffer *queued = upload(words, SIZE), *replayed = upload(words, SIZE);
    work(queued);
    OK(ambi_graph_begin(queue));
    work(replayed);
    ambi_graph *graph = end_graph();
    size_t count = launch_count(graph);
    cr_expect(count >= fewest && count <= most, "%zu launches", count);
    OK(ambi_graph_launch(queue, graph));
    OK(ambi_graph_release(graph));
    expect_bytes(download(replayed), download(queued), SIZE);
}

/* ---- Rounding ---- */

static void products_before_sums(ambi_buffer *data) {
    OK(AMBI_LAUNCH(queue, kernel("scale"), ambi_range_1d(N), data, 1.1f));
    OK(AMBI_LAUNCH(queue, kernel("raise"), ambi_range_1d(N), data, -1.3f));
    OK(AMBI_LAUNCH(queue, kernel("grow"), ambi_range_1d(N), data));
    OK(AMBI_LAUNCH(queue, kernel("raise"), ambi_range_1d(N), data, -0.9f));
}

static void function_of_a_constant(ambi_buffer *data) {
    OK(AMBI_LAUNCH(queue, kernel("set"), ambi_range_1d(N), data));
    OK(AMBI_LAUNCH(queue, kernel("sine"), ambi_range_1d(N), data));
    OK(AMBI_LAUNCH(queue, kernel("grow"), ambi_range_1d(N), data));
}

static void function_of_a_counter(ambi_buffer *data) {
    OK(AMBI_LAUNCH(queue, kernel("scale"), ambi_range_1d(N), data, 1.1f));
    OK(AMBI_LAUNCH(queue, kernel("add_series"), ambi_range_1d(N), data));
}

static void contraction_allowed_then_forbidden(ambi_buffer *data) {
    OK(AMBI_LAUNCH(queue, kernel("scale"), ambi_range_1d(N), data, 1.1f));
    OK(AMBI_LAUNCH(queue, assembled("loose_sum"), ambi_range_1d(N), data, -0.4f));
    OK(AMBI_LAUNCH(queue, assembled("loose"), ambi_range_1d(N), data, 1.1f, -1.3f));
    OK(AMBI_LAUNCH(queue, kernel("scale"), ambi_range_1d(N), data, 1.7f));
    OK(AMBI_LAUNCH(queue, assembled("loose"), ambi_range_1d(N), data, 0.9f, 0.3f));
    OK(AMBI_LAUNCH(queue, assembled("strict"), ambi_range_1d(N), data, 1.3f, -0.7f));
}

Test(fusion, each_kernel_rounds_as_it_does_alone) {
    expect_same_as_queued(products_before_sums, random_words(true), 1, 1);
    expect_same_as_queued(function_of_a_constant, random_words(true), 1, 1);
    expect_same_as_queued(function_of_a_counter, random_words(true), 1, 1);
    expect_same_as_queued(contraction_allowed_then_forbidden, random_words(true), 2, 2);
}

/* ---- Kinds of arguments and accesses ---- */

static void one_word_in_many_forms(ambi_buffer *data) {
    static ambi_buffer *values; /* made by the first call, which is not recorded */
    if (!values) values = upload(noise(64, 3), 64);
    OK(AMBI_LAUNCH(queue, kernel("halve"), ambi_range_1d(N), data));
    OK(AMBI_LAUNCH(queue, kernel("substitute"), ambi_range_1d(N), data, values, ambi_arg_buffer(NULL)));
    OK(AMBI_LAUNCH(queue, kernel("rotate_bytes"), ambi_range_1d(N), data));
    OK(AMBI_LAUNCH(queue, kernel("swap_halves"), ambi_range_1d(N), data));
}

/* One register holds the word, as a number and as a vector. The range is padded. */
static void one_word_in_a_register(ambi_buffer *data) {
    OK(AMBI_LAUNCH(queue, kernel("scale"), ambi_range_1d(1021), data, 1.1f));
    OK(AMBI_LAUNCH(queue, kernel("swap_halves"), ambi_range_1d(1021), data));
}

static void with_fast_math(ambi_buffer *data) {
    static ambi_module *module;
    ambi_module_desc desc = {.size = sizeof desc, .math = AMBI_MATH_FAST};
    if (!module) module = new_module(chains_spv, chains_spv_size, &desc);
    for (int i = 0; i < 2; i++)
        OK(AMBI_LAUNCH(queue, new_kernel(module, "add_terms"), ambi_range_1d(N), data, 0.013f, 0.71f));
    for (int i = 0; i < 2; i++) OK(AMBI_LAUNCH(queue, new_kernel(module, "bump"), ambi_range_1d(N), data));
}

Test(fusion, kernels_whose_floats_may_be_reordered_stay_apart) {
    expect_same_as_queued(with_fast_math, random_words(true), 3, 3);
}

Test(fusion, kernels_may_see_the_same_bytes_as_different_types) {
    expect_same_as_queued(one_word_in_many_forms, random_words(true), 1, 1);
    expect_same_as_queued(one_word_in_a_register, random_words(true), 1, 1);
}

/* The producers take turns. */
static void every_idiom(ambi_buffer *data) {
    static ambi_module *modules[2];
    if (!modules[0]) modules[0] = new_module(idioms_clang_spv, idioms_clang_spv_size, NULL);
    if (!modules[1]) modules[1] = new_module(idioms_llvm_spirv_spv, idioms_llvm_spirv_spv_size, NULL);
    for (size_t i = 0; i < sizeof own_words / sizeof *own_words; i++)
        OK(AMBI_LAUNCH(queue, new_kernel(modules[i % 2], own_words[i]), ambi_range_1d(IDIOM_ITEMS), data,
                       (uint32_t)IDIOM_BOUND));
}

Test(fusion, unoptimised_structs_helpers_and_loops_keep_their_values) {
    expect_same_as_queued(every_idiom, random_words(false), 1, 4);
}

static void index_from_the_dimensions(ambi_buffer *data) {
    OK(AMBI_LAUNCH(queue, kernel("bump"), ambi_range_2d(N / 2, 1), data));
    OK(AMBI_LAUNCH(queue, kernel("copy_by_dimensions"), ambi_range_2d(N / 2, 1), data));
}

Test(fusion, a_last_dimension_of_one_work_item_counts) {
    expect_same_as_queued(index_from_the_dimensions, random_words(false), 1, 1);
}

/* ---- Limits ---- */

/* Two tables fit in the least that a device allows. Where it allows over 4 KiB, private memory sets the limit. */
static void many_tables(ambi_buffer *data) {
    for (uint64_t i = 0; i < 24; i++)
        OK(AMBI_LAUNCH(queue, kernel("look_up"), ambi_range_1d(N), data, ambi_arg_bytes(noise(400, i), 400)));
}

/* The first access to the place covers fewer work-items than the later ones, and a stray access misses only it. */
static void stray_read_past_a_narrow_guard(ambi_buffer *data) {
    OK(AMBI_LAUNCH(queue, kernel("set_head"), ambi_range_1d(N), data, 8));
    OK(AMBI_LAUNCH(queue, kernel("bump"), ambi_range_1d(N), data));
    OK(AMBI_LAUNCH(queue, kernel("copy_one"), ambi_range_1d(N), data, N - 1, N));
    OK(AMBI_LAUNCH(queue, kernel("bump"), ambi_range_1d(N), data));
}

static void store_by_a_built_in_past_a_narrow_guard(ambi_buffer *data) {
    OK(AMBI_LAUNCH(queue, kernel("set_head"), ambi_range_1d(N), data, 8));
    OK(AMBI_LAUNCH(queue, kernel("bump"), ambi_range_1d(N), data));
    OK(AMBI_LAUNCH(queue, kernel("split_tail"), ambi_range_1d(N), data, 8));
}

Test(fusion, a_value_stays_in_memory_if_anything_else_reaches_it) {
    expect_same_as_queued(stray_read_past_a_narrow_guard, random_words(false), 1, 1);
    expect_same_as_queued(store_by_a_built_in_past_a_narrow_guard, random_words(false), 1, 1);
}

Test(fusion, a_long_chain_splits_at_the_parameter_limit) {
    expect_same_as_queued(many_tables, random_words(false), 3, 12);
}

/* ---- Updates ---- */

static ambi_graph *record_pair(ambi_buffer *out, ambi_buffer *read, ambi_buffer *written, ambi_buffer *in) {
    OK(ambi_graph_begin(queue));
    OK(AMBI_LAUNCH(queue, kernel("mix_in"), ambi_range_1d(N), written, in, 0, 1));
    OK(AMBI_LAUNCH(queue, kernel("mix_in"), ambi_range_1d(N), out, read, 0, 2));
    return end_graph();
}

static void expect_pair(ambi_buffer *out, const uint32_t *in, size_t shift, uint32_t amount) {
    const uint32_t *got = download(out);
    for (size_t i = 0; i + shift < N; i++) {
        if (got[i] != (in[i + shift] * 31 + 1) * 31 + amount) cr_assert_fail("word %zu is %u", i, got[i]);
    }
}

Test(fusion, updates_keep_working_and_one_that_breaks_the_proof_unfuses) {
    const uint32_t *words = random_words(false);
    ambi_buffer *middle = upload(words, SIZE), *outs[5];
    for (int i = 0; i < 5; i++) outs[i] = new_buffer(AMBI_MEMORY_DEVICE, SIZE);
    ambi_graph *graph = record_pair(outs[0], middle, middle, upload(words, SIZE));
    OK(ambi_graph_launch(queue, graph));
    set_arg(graph, 1, 3, AMBI_ARG(5));
    cr_expect_eq(launch_count(graph), 1);
    OK(ambi_graph_launch(queue, graph));

    struct {
        size_t index;
        ambi_arg arg;
        size_t launches;
    } updates[] = {{2, AMBI_ARG(1), 2},
                   {2, AMBI_ARG(0), 1},
                   {1, AMBI_ARG(new_view(middle, 4, SIZE - 4)), 2},
                   {1, AMBI_ARG(middle), 1}};
    for (size_t i = 0; i < 4; i++) {
        set_arg(graph, 1, 0, AMBI_ARG(outs[i + 1]));
        set_arg(graph, 1, updates[i].index, updates[i].arg);
        OK(ambi_graph_launch(queue, graph));
        cr_expect_eq(launch_count(graph), updates[i].launches);
    }
    OK(ambi_graph_release(graph));
    for (size_t i = 0; i < 5; i++) expect_pair(outs[i], words, i % 2, 5);
}

Test(fusion, an_update_can_move_the_start_of_a_fused_kernel) {
    const uint32_t *words = random_words(false);
    ambi_buffer *in = upload(words, SIZE), *first = upload(words, SIZE), *second = upload(words, SIZE);
    ambi_buffer *out = new_buffer(AMBI_MEMORY_DEVICE, SIZE);
    OK(ambi_graph_begin(queue));
    OK(AMBI_LAUNCH(queue, kernel("mix_in"), ambi_range_1d(N), first, in, 0, 1));
    OK(AMBI_LAUNCH(queue, kernel("mix_in"), ambi_range_1d(N), second, first, 1, 1));
    OK(AMBI_LAUNCH(queue, kernel("mix_in"), ambi_range_1d(N), out, second, 0, 2));
    ambi_graph *graph = end_graph();
    for (uint32_t turn = 0; turn < 3; turn++) {
        cr_expect_eq(launch_count(graph), 2);
        filled(out, 0);
        OK(ambi_graph_launch(queue, graph));
        const uint32_t *got = download(out);
        for (size_t i = 0; i + 1 < N; i++)
            if (got[i] != ((words[i + 1] * 31 + 1) * 31 + 1) * 31 + 2) cr_assert_fail("word %zu is %u", i, got[i]);
        set_arg(graph, 1, 2, AMBI_ARG(turn % 2));
        set_arg(graph, 2, 2, AMBI_ARG(1 - turn % 2));
    }
    OK(ambi_graph_release(graph));
}

Test(fusion, buffers_that_wrap_the_same_memory_are_seen_to_overlap) {
    uint32_t *host = random_words(false);
    ambi_buffer *whole, *shifted, *out = new_buffer(AMBI_MEMORY_DEVICE, SIZE), *in = upload(host, SIZE);
    OK(ambi_buffer_wrap(context, host, SIZE, &whole));
    OK(ambi_buffer_wrap(context, host + 1, SIZE - 4, &shifted));
    ambi_graph *graph = record_pair(out, shifted, whole, in);
    cr_expect_eq(launch_count(graph), 2);
    OK(ambi_graph_release(graph));
    OK(ambi_buffer_release(whole));
    OK(ambi_buffer_release(shifted));
}

/* ---- Switches and messages ---- */

static void open_without_fusion(void) {
    setenv("AMBI_FUSION", "off", 1);
    fixture_open();
}

Test(fusion_settings, the_variable_turns_it_off, .init = open_without_fusion, .fini = fixture_close) {
    ambi_buffer *middle = new_buffer(AMBI_MEMORY_DEVICE, SIZE), *other = new_buffer(AMBI_MEMORY_DEVICE, SIZE);
    ambi_graph *graph = record_pair(other, middle, middle, other);
    cr_expect_eq(launch_count(graph), 2);
    OK(ambi_graph_release(graph));

    ambi_context *refused;
    setenv("AMBI_FUSION", "maybe", 1);
    INVALID(ambi_context_create(NULL, &refused), "AMBI_FUSION is \"maybe\"");
}

static void open_with_log(void) {
    cr_redirect_stderr();
    setenv("AMBI_LOG", "info", 1);
    fixture_open();
}

Test(fusion_settings, the_log_says_what_was_fused_and_why_not, .init = open_with_log, .fini = fixture_close) {
    ambi_buffer *middle = new_buffer(AMBI_MEMORY_DEVICE, SIZE), *out = new_buffer(AMBI_MEMORY_DEVICE, SIZE);
    ambi_graph *graph = record_pair(out, middle, middle, new_buffer(AMBI_MEMORY_DEVICE, SIZE));
    set_arg(graph, 1, 2, AMBI_ARG(1));
    cr_expect_eq(launch_count(graph), 2);
    OK(ambi_graph_release(graph));

    char *log = scratch(4 * KIB);
    fclose(stderr);
    cr_assert_gt(fread(log, 1, 4 * KIB, cr_get_redirected_stderr()), 0);
    cr_expect(strstr(log, "fused launches 0 to 1 (\"mix_in\" to \"mix_in\")"), "%s", log);
    cr_expect(strstr(log, "launch 1 (\"mix_in\") is not fused with the one before it: \"mix_in\" reads through "
                          "argument 1 what \"mix_in\" writes through argument 0, and another work-item"),
              "%s", log);
}
