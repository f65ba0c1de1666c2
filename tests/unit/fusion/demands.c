/* Chains that run launch by launch run as a graph too, although as one kernel they would overflow a CPU's stack or
 * never leave its compiler. */
#include "tests/support/fixture.h"

#include "bulky.spv.h"

DEVICE_SUITE(demands);

enum { N = 1 << 15, SIZE = N * sizeof(uint32_t[16]) };

typedef struct {
    const char *kernel;
    size_t repeats;
} stretch;

static void queue_chain(ambi_module *module, const stretch *chain, ambi_range range, ambi_buffer *data) {
    for (; chain->kernel; chain++) {
        ambi_kernel *kernel = new_kernel(module, chain->kernel);
        for (size_t i = 0; i < chain->repeats; i++) OK(AMBI_LAUNCH(queue, kernel, range, data, (uint32_t)(3 + i)));
    }
}

/* Gives the graph's count of launches. */
static size_t expect_same_as_queued(const stretch *chain, size_t group) {
    ambi_module *module = new_module(bulky_spv, bulky_spv_size, NULL);
    ambi_range range = ambi_range_1d(N);
    if (group) range = ambi_range_grouped(range, group, 1, 1);
    const void *words = noise(SIZE, 5);
    ambi_buffer *queued = upload(words, SIZE), *replayed = upload(words, SIZE);
    queue_chain(module, chain, range, queued);

    ambi_graph *graph;
    size_t count;
    OK(ambi_graph_begin(queue));
    queue_chain(module, chain, range, replayed);
    OK(ambi_graph_end(queue, NULL, &graph));
    OK(ambi_graph_get_launch_count(graph, &count));
    OK(ambi_graph_launch(queue, graph));
    OK(ambi_graph_release(graph));
    expect_bytes(download(replayed), download(queued), SIZE);
    return count;
}

Test(demands, private_arrays_are_fused_in_groups_that_fit_the_stack) {
    cr_expect_eq(expect_same_as_queued((stretch[]){{"tabulating", 3}, {0}}, 0), 1);
    cr_expect_leq(expect_same_as_queued((stretch[]){{"picking", 40}, {0}}, 0), 4);
}

Test(demands, the_users_groups_give_way_unless_a_kernel_sees_them) {
    size_t largest;
    OK(ambi_kernel_get_max_group_size(new_kernel(new_module(bulky_spv, bulky_spv_size, NULL), "grouped"), &largest));
    cr_expect_eq(expect_same_as_queued((stretch[]){{"tabulating", 3}, {0}}, largest), 1);
    size_t count = expect_same_as_queued((stretch[]){{"grouped", 1}, {"tabulating", 3}, {0}}, largest);
    cr_expect_leq(count, 2);
}

Test(demands, loops_are_fused_a_few_at_a_time) {
    cr_expect_leq(expect_same_as_queued((stretch[]){{"looping", 16}, {0}}, 0), 4);
    cr_expect_leq(expect_same_as_queued((stretch[]){{"wide_loop", 8}, {0}}, 0), 4);
}

Test(demands, a_long_chain_of_stores_that_branches_may_skip_is_one_kernel) {
    cr_expect_eq(expect_same_as_queued((stretch[]){{"branching", 32}, {0}}, 0), 1);
}
