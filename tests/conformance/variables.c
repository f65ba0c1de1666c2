/* A module's global variables, by name. */
#include "tests/support/fixture.h"

#include "unset_constant.spv.h"
#include "variables.spv.h"

static ambi_module *module;
static ambi_buffer *held[8];
static size_t held_count;

static void open_with_module(void) {
    fixture_open();
    module = new_module(variables_spv, variables_spv_size, NULL);
}

static void close_with_variables(void) {
    while (held_count) OK(ambi_buffer_release(held[--held_count]));
    fixture_close();
}

TestSuite(variables, .init = open_with_module, .fini = close_with_variables, .timeout = 300);

static ambi_buffer *variable(const char *name) {
    OK(ambi_module_get_variable_buffer(module, name, &held[held_count]));
    return held[held_count++];
}

static void expect_four(ambi_buffer *buffer, const int32_t *wanted) {
    expect_bytes(download(buffer), wanted, sizeof(int32_t[4]));
}

static const ambi_range four = {1, {4, 1, 1}, {4, 1, 1}, {0}};

Test(variables, are_listed_with_their_types) {
    const ambi_module_info *info;
    const ambi_variable_info *each;
    OK(ambi_module_get_info(module, &info));
    cr_assert_eq(info->variable_count, 6);
    for (uint32_t i = 0; i == 0 || strcmp(each->name, "weights") != 0; i++)
        OK(ambi_module_get_variable(module, i, &each));
    cr_assert_str_eq(each->type_name, "int[4]");
    cr_assert(each->size == 16 && each->alignment == 4 && !each->is_fixed);
    INVALID(ambi_module_get_variable(module, 6, &each), "there is no variable 6");

    ambi_buffer *none;
    REFUSED(ambi_module_get_variable_buffer(module, "weight", &none), AMBI_ERROR_NOT_FOUND, "weights");
    cr_assert_eq(*(int64_t *)download(variable("never_used")), -5);
}

Test(variables, are_written_and_read_in_order_with_every_variant) {
    ambi_kernel *weigh = new_kernel(module, "weigh");
    ambi_buffer *before = new_buffer(AMBI_MEMORY_DEVICE, 16);
    ambi_buffer *after = new_view(new_buffer(AMBI_MEMORY_DEVICE, 32), 16, 16);
    keep_busy(queue);
    OK(AMBI_LAUNCH(queue, weigh, four, before));
    OK(ambi_write(queue, variable("weights"), 4, (int32_t[]){20, 30}, 8));
    filled(variable("bias"), 1000);
    filled(variable("filter::scale"), 2);
    OK(AMBI_LAUNCH(queue, weigh, four, after));
    expect_four(before, (int32_t[]){103, 104, 105, 106});
    expect_four(after, (int32_t[]){1022, 1060, 1080, 1028});
    expect_all(variable("launches"), 2);
    INVALID(ambi_write(queue, variable("launches"), 0, "too long", 8), "past the end");
}

Test(variables, are_recorded_in_graphs) {
    ambi_buffer *out = new_buffer(AMBI_MEMORY_DEVICE, 16), *weights = variable("weights");
    ambi_graph *graph;
    OK(ambi_graph_begin(queue));
    OK(AMBI_LAUNCH(queue, new_kernel(module, "weigh"), four, out));
    OK(ambi_copy(queue, weights, 0, out, 0, 16));
    OK(ambi_graph_end(queue, NULL, &graph));
    for (int again = 0; again < 2; again++) OK(ambi_graph_launch(queue, graph));
    expect_four(weights, (int32_t[]){307, 308, 309, 310});
    OK(ambi_graph_release(graph));
}

Test(variables, have_addresses_and_hold_them) {
    need_addresses();
    ambi_buffer *weights = variable("weights");
    struct {
        uint64_t items;
        uint32_t count;
    } values = {.count = 2};
    OK(ambi_buffer_get_address(weights, &values.items));
    OK(ambi_write(queue, variable("target"), 0, &values.items, sizeof values.items));
    OK(ambi_launch(queue, new_kernel(module, "double_target"), &four, NULL, 0));
    OK(AMBI_LAUNCH(queue, new_kernel(module, "negate"), four, ambi_arg_bytes(&values, sizeof values)));
    expect_four(weights, (int32_t[]){-2, -4, 6, 8});
}

Test(variables, that_are_mapped_keep_kernels_away) {
    ambi_buffer *weights = variable("weights");
    int32_t *mapped;
    OK(ambi_map(queue, weights, 0, 16, AMBI_ACCESS_READ, (void **)&mapped));
    cr_assert_eq(mapped[3], 4);
    INVALID(AMBI_LAUNCH(queue, new_kernel(module, "weigh"), four, new_buffer(AMBI_MEMORY_DEVICE, 16)),
            "its module's variables: the buffer is mapped");
    OK(ambi_unmap(queue, weights, mapped));
}

Test(variables, belong_to_one_load_and_outlive_it) {
    ambi_module *other;
    ambi_buffer *its_own;
    OK(ambi_module_load(context, variables_spv, variables_spv_size, NULL, &other));
    OK(ambi_module_get_variable_buffer(other, "bias", &its_own));
    OK(ambi_module_release(other));
    filled(variable("bias"), 7);
    expect_all(its_own, 100);
    OK(ambi_buffer_release(its_own));
}

Test(variables, in_the_constant_space_are_the_hosts_if_they_have_no_value) {
    module = new_module(unset_constant_spv, unset_constant_spv_size, NULL);
    ambi_buffer *out = new_buffer(AMBI_MEMORY_DEVICE, 4), *none;
    filled(variable("setting"), 77);
    OK(AMBI_LAUNCH(queue, new_kernel(module, "copy"), ambi_range_1d(1), out));
    expect_all(out, 77);
    REFUSED(ambi_module_get_variable_buffer(module, "preset", &none), AMBI_ERROR_UNSUPPORTED, "a part of the code");
}
