/* Groups, where the build for views takes smaller ones than the kernel's first build. */
#include "tests/unit/runtime/support.h"

enum { ITEMS = 4096, SIZE = ITEMS * sizeof(uint32_t) };

static void open_cramped(void) {
    use_spy("cramped");
    setenv("POCL_WORK_GROUP_SPECIALIZATION", "0", 1); /* or each group size costs a build */
    fixture_open();
}

TestSuite(variants, .init = open_cramped, .fini = fixture_close);

static ambi_buffer *view_of_ones(void) {
    return filled(new_view(new_buffer(AMBI_MEMORY_DEVICE, SIZE + 4), 4, SIZE), 1);
}

static ambi_range in_largest_groups(const ambi_kernel *kernel) {
    size_t largest = 0;
    OK(ambi_kernel_get_max_group_size(kernel, &largest));
    return ambi_range_grouped(ambi_range_1d(ITEMS), largest, 1, 1);
}

/* Ends the recording, and runs it once. */
static void replay_as(size_t launches) {
    ambi_graph *graph;
    size_t count = 0;
    OK(ambi_graph_end(queue, NULL, &graph));
    OK(ambi_graph_get_launch_count(graph, &count));
    cr_assert_eq(count, launches);
    OK(ambi_graph_launch(queue, graph));
    OK(ambi_graph_release(graph));
}

Test(variants, launches_and_updates_get_smaller_groups_unless_the_kernel_could_tell) {
    ambi_kernel *mix_in = test_kernel("mix_in"), *sum_groups = test_kernel("sum_groups");
    ambi_buffer *whole = new_buffer(AMBI_MEMORY_DEVICE, SIZE), *view = view_of_ones();
    const ambi_range ranges[] = {ambi_range_1d(ITEMS), in_largest_groups(mix_in)};
    for (size_t i = 0; i < sizeof ranges / sizeof *ranges; i++) {
        OK(AMBI_LAUNCH(queue, mix_in, ranges[i], filled(view, 1), 1));
        ambi_graph *graph;
        OK(ambi_graph_begin(queue));
        OK(AMBI_LAUNCH(queue, mix_in, ranges[i], whole, 2));
        OK(ambi_graph_end(queue, NULL, &graph));
        OK(ambi_graph_set_arg(graph, 0, 0, (ambi_arg[]){AMBI_ARG(view)}));
        OK(ambi_graph_launch(queue, graph));
        OK(ambi_graph_release(graph));
        expect_all(view, 32 * 31 + 2);
    }
    cr_assert_neq(AMBI_LAUNCH(queue, sum_groups, in_largest_groups(sum_groups), whole, view, ambi_arg_local(KIB)),
                  AMBI_OK);
    cr_assert(strstr(ambi_error_message(), "have 32 work-items, and the driver promises this kernel only 8 with these"),
              "%s", ambi_error_message());
}

Test(variants, a_fused_kernel_gets_smaller_groups) {
    ambi_kernel *mix_in = test_kernel("mix_in");
    /* The second has groups that the fused kernel's first build would take. */
    const ambi_range ranges[] = {ambi_range_1d(ITEMS), ambi_range_grouped(ambi_range_1d(ITEMS), 16, 1, 1)};
    for (size_t i = 0; i < sizeof ranges / sizeof *ranges; i++) {
        ambi_buffer *view = view_of_ones();
        OK(ambi_graph_begin(queue));
        for (int step = 1; step <= 2; step++) OK(AMBI_LAUNCH(queue, mix_in, ranges[i], view, step));
        replay_as(1);
        expect_all(view, 32 * 31 + 2);
    }
}

Test(variants, kernels_stay_separate_if_the_fused_one_could_not_have_their_groups) {
    ambi_kernel *fixed_group = test_kernel("fixed_group");
    ambi_buffer *views[] = {view_of_ones(), view_of_ones(), view_of_ones()};
    OK(ambi_graph_begin(queue));
    for (int i = 0; i < 3; i++) OK(AMBI_LAUNCH(queue, fixed_group, ambi_range_2d(ITEMS / 2, 2), views[i]));
    replay_as(3);
    for (int i = 0; i < 3; i++) expect_all(views[i], 802);
}

Test(variants, an_expression_gets_smaller_groups) {
    ambi_buffer *view = view_of_ones();
    OK(AMBI_EVALUATE(queue, "y += 4", ITEMS, ambi_operand_buffer("y", AMBI_TYPE_UINT32, view)));
    expect_all(view, 5);
}
