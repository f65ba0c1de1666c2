/* Values and ranges that launches follow. */
#include "tests/conformance/graphs/shared.h"

#include <criterion/redirect.h>

DEVICE_SUITE(parameters);

static ambi_parameter *new_parameter(ambi_arg value) {
    ambi_parameter *parameter;
    OK(ambi_parameter_create(context, &value, &parameter));
    return parameter;
}

static void queue_step(ambi_buffer *data, ambi_buffer *total, ambi_parameter *amount) {
    ambi_kernel *mix_in = test_kernel("mix_in");
    OK(AMBI_LAUNCH(queue, mix_in, ambi_range_1d(N), data, amount));
    OK(AMBI_LAUNCH(queue, mix_in, ambi_range_1d(N), data, amount));
    OK(AMBI_EVALUATE(queue, "s = sum(x + k)", N, ambi_operand_buffer("x", AMBI_TYPE_UINT32, data),
                     ambi_operand_buffer("s", AMBI_TYPE_UINT32, total),
                     ambi_operand_parameter("k", AMBI_TYPE_UINT32, amount)));
}

Test(parameters, work_takes_the_value_of_the_moment_when_it_is_queued_recorded_or_not) {
    ambi_buffer *data = new_words(N, 0), *total = new_words(1, 0);
    ambi_parameter *amount;
    OK(AMBI_PARAMETER_CREATE(context, 99u, &amount));
    OK(ambi_graph_begin(queue));
    queue_step(data, total, amount);
    ambi_graph *graph = end_graph();

    uint32_t wanted = 0;
    keep_busy(queue);
    for (uint32_t i = 0; i < 12; i++) {
        OK(AMBI_PARAMETER_SET(amount, i / 3));
        if (i == 7)
            queue_step(data, total, amount);
        else
            OK(ambi_graph_launch(queue, graph));
        wanted = (wanted * 31 + i / 3) * 31 + i / 3;
    }
    OK(ambi_parameter_release(amount));
    OK(ambi_graph_release(graph));
    expect_all(data, wanted);
    expect_all(total, N * (wanted + 3));
}

Test(parameters, fusion_assumes_nothing_of_a_value) {
    ambi_buffer *relay = new_words(N + 1, 7), *out = new_words(N, 0);
    ambi_parameter *shift = new_parameter(AMBI_ARG(0u));
    OK(ambi_graph_begin(queue));
    OK(AMBI_LAUNCH(queue, graph_kernel("put"), ambi_range_1d(N), relay, 0u, 100u));
    OK(AMBI_LAUNCH(queue, graph_kernel("take"), ambi_range_1d(N), out, relay, shift));
    ambi_graph *graph = end_graph();
    size_t launches = launch_count(graph);
    OK(AMBI_PARAMETER_SET(shift, 1u));
    cr_assert_eq(launch_count(graph), launches);
    OK(ambi_graph_launch(queue, graph));
    const uint32_t *got = download(out);
    for (uint32_t i = 0; i < N; i++) cr_assert_eq(got[i], i + 1 < N ? 101 + i : 7);
    OK(ambi_graph_release(graph));
    OK(ambi_parameter_release(shift));
}

Test(parameters, a_fused_kernel_keeps_apart_bounds_that_are_only_equal_for_now) {
    ambi_buffer *x = new_words(N, 0x3f800000), *y = new_words(N, 0);
    ambi_parameter *bound = new_parameter(AMBI_ARG((uint32_t)N));
    OK(ambi_graph_begin(queue));
    OK(AMBI_LAUNCH(queue, test_kernel("saxpy"), ambi_range_1d(N), y, x, 1.0f, (uint32_t)N));
    OK(AMBI_LAUNCH(queue, test_kernel("saxpy"), ambi_range_1d(N), y, x, 2.0f, bound));
    ambi_graph *graph = end_graph();
    OK(AMBI_PARAMETER_SET(bound, 10u));
    cr_assert_eq(launch_count(graph), 1);
    OK(ambi_graph_launch(queue, graph));
    const float *got = download(y);
    for (uint32_t i = 0; i < N; i++) cr_assert_eq(got[i], i < 10 ? 3 : 1);
    OK(ambi_graph_release(graph));
    OK(ambi_parameter_release(bound));
}

Test(parameters, a_buffer_is_kept_and_may_come_to_overlap_another) {
    ambi_buffer *relay = new_words(N + 1, 7), *out = new_words(N, 0), *other;
    OK(ambi_buffer_create(context, AMBI_MEMORY_DEVICE, SIZE, &other));
    ambi_parameter *source = new_parameter(AMBI_ARG(filled(other, 5)));
    OK(ambi_buffer_release(other));
    OK(ambi_graph_begin(queue));
    OK(AMBI_LAUNCH(queue, graph_kernel("put"), ambi_range_1d(N), relay, 0u, 100u));
    OK(AMBI_LAUNCH(queue, graph_kernel("take"), ambi_range_1d(N), out, source, 0u));
    ambi_graph *graph = end_graph();
    OK(ambi_graph_launch(queue, graph));
    expect_all(out, 5);

    OK(AMBI_PARAMETER_SET(source, new_view(relay, 2, SIZE)));
    INVALID(ambi_graph_launch(queue, graph), "must be aligned");
    expect_all(out, 5);
    OK(AMBI_PARAMETER_SET(source, new_view(filled(relay, 7), 4, SIZE)));
    OK(ambi_graph_launch(queue, graph));
    const uint32_t *got = download(out);
    for (uint32_t i = 0; i < N; i++) cr_assert_eq(got[i], i + 1 < N ? 101 + i : 7);
    OK(ambi_graph_release(graph));
    OK(ambi_parameter_release(source));
}

Test(parameters, a_range_may_grow_be_padded_and_be_empty) {
    enum { PRIME = 4099 };
    ambi_buffer *data = new_words(PRIME + 1, 0);
    ambi_range first = ambi_range_1d(N);
    ambi_parameter *range;
    OK(ambi_parameter_create_range(context, &first, &range));
    OK(ambi_graph_begin(queue));
    OK(AMBI_LAUNCH(queue, test_kernel("mix_in"), ambi_range_of(range), data, 1));
    OK(AMBI_LAUNCH(queue, test_kernel("mix_in"), ambi_range_of(range), data, 2));
    OK(AMBI_LAUNCH(queue, test_kernel("mix_in"), ambi_range_1d(N), data, 3));
    ambi_graph *graph = end_graph();

    uint32_t *wanted = scratch(sizeof(uint32_t[PRIME + 1]));
    const size_t sizes[] = {N, PRIME, 0, 0, 5, N};
    for (size_t turn = 0; turn < sizeof sizes / sizeof *sizes; turn++) {
        ambi_range next = ambi_range_1d(sizes[turn]);
        OK(ambi_parameter_set_range(range, &next));
        OK(ambi_graph_launch(queue, graph));
        for (size_t i = 0; i < sizes[turn]; i++) wanted[i] = (wanted[i] * 31 + 1) * 31 + 2;
        for (size_t i = 0; i < N; i++) wanted[i] = wanted[i] * 31 + 3;
    }
    expect_bytes(download(data), wanted, sizeof(uint32_t[PRIME + 1]));
    OK(ambi_graph_release(graph));
    OK(ambi_parameter_release(range));
}

Test(parameters, a_derived_range_follows_its_count_in_whole_groups) {
    ambi_buffer *data = new_words(N, 0);
    ambi_parameter *position = new_parameter(AMBI_ARG(0)), *range;
    ambi_range base = ambi_range_grouped(ambi_range_1d(1), 4, 1, 1), step = ambi_range_1d(3);
    step.offset[0] = 100;
    OK(ambi_parameter_derive_range(position, &base, &step, &range));
    OK(ambi_graph_begin(queue));
    OK(AMBI_LAUNCH(queue, test_kernel("mix_in"), ambi_range_of(range), data, position));
    ambi_graph *graph = end_graph();
    INVALID(ambi_parameter_set_range(range, &base), "derived from another");
    OK(ambi_parameter_release(range));

    uint32_t *wanted = scratch(SIZE);
    for (uint32_t at = 1; at < 6; at++) {
        OK(AMBI_PARAMETER_SET(position, at));
        OK(ambi_graph_launch(queue, graph));
        for (uint32_t i = 0; i < (1 + 3 * at + 3) / 4 * 4; i++) wanted[100 * at + i] = at;
    }
    OK(AMBI_PARAMETER_SET(position, -1));
    INVALID(ambi_graph_launch(queue, graph), "is it negative?");
    expect_bytes(download(data), wanted, SIZE);
    OK(ambi_graph_release(graph));
    OK(ambi_parameter_release(position));
}

static void open_with_log(void) {
    cr_redirect_stderr();
    setenv("AMBI_LOG", "info", 1);
    setenv("AMBI_CACHE", "off", 1); /* so that the log shows every build */
    fixture_open();
}

/* The log of replays at new positions. The graph has two launches of a fixed range, and `growing` ones that follow the
 * position. */
static const char *log_of_new_positions(int growing) {
    enum { PRIME = 4099, LOG_SIZE = 1 << 16 };
    ambi_buffer *cache = new_words(N + PRIME, 0), *data = new_words(N, 0);
    ambi_parameter *position = new_parameter(AMBI_ARG(1u)), *so_far;
    ambi_range none = ambi_range_1d(0), one = ambi_range_1d(1);
    OK(ambi_parameter_derive_range(position, &none, &one, &so_far));
    OK(ambi_graph_begin(queue));
    OK(AMBI_LAUNCH(queue, graph_kernel("put"), ambi_range_1d(N), cache, position, 1u));
    OK(AMBI_LAUNCH(queue, test_kernel("mix_in"), ambi_range_1d(N), data, position));
    for (int i = 0; i < growing; i++)
        OK(AMBI_LAUNCH(queue, test_kernel("mix_in"), ambi_range_of(so_far), cache, position));
    ambi_graph *graph = end_graph();
    fputs("recorded\n", stderr);
    for (uint32_t at = PRIME - 1; at <= PRIME; at++) {
        OK(AMBI_PARAMETER_SET(position, at));
        OK(ambi_graph_launch(queue, graph));
    }
    expect_all(data, (PRIME - 1) * 31 + PRIME);
    OK(ambi_graph_release(graph));
    OK(ambi_parameter_release(so_far));
    OK(ambi_parameter_release(position));

    char *log = scratch(LOG_SIZE);
    fclose(stderr);
    cr_assert_gt(fread(log, 1, LOG_SIZE - 1, cr_get_redirected_stderr()), 0);
    const char *later = strstr(log, "recorded\n");
    cr_assert(later && strstr(log, "built \"") && strstr(log, "fused launches"), "%s", log);
    return later;
}

Test(parameter_costs, a_new_position_needs_no_proof_and_no_build, .init = open_with_log, .fini = fixture_close) {
    const char *log = log_of_new_positions(1);
    cr_assert(!strstr(log, "built \"") && !strstr(log, "fused launches"), "%s", log);
}

Test(parameter_costs, a_new_range_of_fused_launches_needs_no_build, .init = open_with_log, .fini = fixture_close) {
    const char *log = log_of_new_positions(2);
    cr_assert(!strstr(log, "built \""), "%s", log);
}

Test(parameter_costs, a_new_range_of_a_merged_launch_needs_no_build, .fini = fixture_close) {
    setenv("AMBI_FUSION", "always", 1);
    open_with_log();
    const char *log = log_of_new_positions(1);
    cr_assert(!strstr(log, "built \""), "%s", log);
}

Test(parameters, a_graph_in_another_still_follows_them_but_no_other_update) {
    ambi_buffer *data = new_words(N, 0);
    ambi_parameter *amount = new_parameter(AMBI_ARG(1));
    OK(ambi_graph_begin(queue));
    OK(AMBI_LAUNCH(queue, test_kernel("mix_in"), ambi_range_1d(N), data, amount));
    OK(AMBI_LAUNCH(queue, test_kernel("mix_in"), ambi_range_1d(N), data, 2));
    ambi_graph *inner = end_graph();
    OK(ambi_graph_begin(queue));
    OK(ambi_graph_launch(queue, inner));
    OK(ambi_graph_launch(queue, inner));
    ambi_graph *outer = end_graph();
    cr_assert_eq(launch_count(outer), 1);

    ambi_arg nine = AMBI_ARG(9), four = AMBI_ARG(4);
    OK(ambi_graph_set_arg(inner, 1, 1, &nine));
    OK(ambi_graph_release(inner));
    OK(ambi_graph_set_arg(outer, 3, 1, &four));
    INVALID(ambi_graph_set_arg(outer, 2, 1, &four), "follows a parameter");
    OK(AMBI_PARAMETER_SET(amount, 3));
    OK(ambi_graph_launch(queue, outer));
    expect_all(data, ((3 * 31 + 2) * 31 + 3) * 31 + 4);
    OK(ambi_graph_release(outer));
    OK(ambi_parameter_release(amount));
}

Test(parameters, mistakes_are_named) {
    ambi_kernel *mix_in = test_kernel("mix_in");
    ambi_buffer *data = new_words(N, 0);
    ambi_parameter *factor = new_parameter(AMBI_ARG(1.0f)), *range, *none;
    ambi_range all = ambi_range_1d(N);
    OK(ambi_parameter_create_range(context, &all, &range));
    INVALID(AMBI_PARAMETER_SET(factor, 1.0), "holds a 32-bit float, but got a 64-bit float");
    INVALID(AMBI_PARAMETER_SET(factor, data), "but got a buffer");
    INVALID(AMBI_PARAMETER_SET(range, 1), "is a range");
    INVALID(ambi_parameter_set_range(factor, &all), "is not a range");
    INVALID(AMBI_PARAMETER_CREATE(context, factor, &none), "cannot hold a parameter");
    INVALID(ambi_parameter_derive_range(factor, &all, &all, &none), "integer parameter");
    INVALID(AMBI_LAUNCH(queue, mix_in, all, data, factor), "got a 32-bit float");
    INVALID(AMBI_LAUNCH(queue, mix_in, all, data, range), "argument 1: the parameter is a range");
    INVALID(AMBI_LAUNCH(queue, mix_in, all, data, (ambi_parameter *)NULL), "the parameter is NULL");
    INVALID(AMBI_LAUNCH(queue, mix_in, ambi_range_of(factor), data, 1), "is not a range");
    INVALID(AMBI_LAUNCH(queue, mix_in, ambi_range_grouped(ambi_range_of(range), 8, 1, 1), data, 1), "in the parameter");
    INVALID(AMBI_EVALUATE(queue, "x = k", N, ambi_operand_buffer("x", AMBI_TYPE_INT32, data),
                          ambi_operand_parameter("k", AMBI_TYPE_INT32, factor)),
            "its parameter holds a 32-bit float");
    expect_all(data, 0);
    OK(ambi_parameter_release(factor));
    OK(ambi_parameter_release(range));
}
