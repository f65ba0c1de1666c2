/* What is built, and when. */
#include "tests/unit/runtime/support.h"

#include "kernels.spv.h"
#include "locals.spv.h"
#include "many.spv.h"

#include <string.h>

enum { ITEMS = 64, SIZE = ITEMS * sizeof(uint32_t), MANY = 50 };

static void open_spied(void) {
    use_spy("");
    fixture_open();
}

TestSuite(builds, .fini = fixture_close);

static ambi_buffer *view_of_zeros(size_t size) {
    return filled(new_view(new_buffer(AMBI_MEMORY_DEVICE, size + 4), 4, size), 0);
}

Test(builds, a_large_module_is_built_a_kernel_at_a_time_and_has_one_set_of_variables, .init = open_spied) {
    ambi_module *module = new_module(many_spv, many_spv_size, NULL);
    cr_expect_eq(spy()->kernels_built, 0);
    ambi_kernel *kernel = new_kernel(module, "k37");
    new_kernel(module, "k37");
    cr_expect_eq(spy()->kernels_built, 1);

    ambi_buffer *view = view_of_zeros(SIZE), *calls = new_buffer(AMBI_MEMORY_DEVICE, sizeof(uint32_t));
    OK(AMBI_LAUNCH(queue, kernel, ambi_range_1d(ITEMS), view));
    cr_expect_eq(spy()->kernels_built, 2, "a view costs one more build of that kernel alone");
    OK(AMBI_LAUNCH(queue, new_kernel(module, "k05"), ambi_range_1d(ITEMS), view));
    OK(AMBI_LAUNCH(queue, new_kernel(module, "count_calls"), ambi_range_1d(1), calls));
    expect_all(view, 42);
    expect_all(calls, 2);
}

Test(builds, asking_for_every_kernel_ends_in_one_build_of_all, .init = open_spied) {
    ambi_module *module = new_module(many_spv, many_spv_size, NULL);
    for (int i = 0; i < MANY; i++) {
        char name[16];
        snprintf(name, sizeof name, "k%02d", i);
        new_kernel(module, name);
    }
    cr_expect_lt(spy()->builds, MANY / 8);
}

Test(builds, a_small_module_is_built_once_at_load, .init = open_spied) {
    test_module();
    cr_expect_eq(spy()->builds, 1);
    test_kernel("mix_in");
    test_kernel("sum_groups");
    cr_expect_eq(spy()->builds, 1);
}

Test(builds, no_launch_of_a_prepared_kernel_builds, .init = open_spied) {
    enum { PRIME = 10007 };
    ambi_kernel *kernel = new_kernel(new_module(many_spv, many_spv_size, NULL), "k11");
    OK(ambi_kernel_prepare(kernel));
    unsigned builds = spy()->builds;
    ambi_buffer *buffers[] = {view_of_zeros(4 * (size_t)PRIME),
                              filled(new_buffer(AMBI_MEMORY_DEVICE, 4 * (size_t)PRIME), 0)};
    for (int i = 0; i < 2; i++) {
        OK(AMBI_LAUNCH(queue, kernel, ambi_range_1d(PRIME), buffers[i]));
        expect_all(buffers[i], 11);
        OK(AMBI_LAUNCH(queue, kernel, ambi_range_1d(ITEMS), buffers[i]));
    }
    cr_expect_eq(spy()->builds, builds);
}

/* A build with a block of large local memory fails. */
static void open_hopper(void) {
    setenv("AMBI_SPY_DISLIKES", "ambi_block", 1);
    use_spy("hopper");
    fixture_open();
    cr_assert_eq(device->local_memory_size, 226 * KIB);
}

Test(builds, preparing_a_kernel_does_not_build_for_large_local_arguments, .init = open_hopper) {
    ambi_kernel *kernel = new_kernel(new_module(locals_spv, locals_spv_size, NULL), "in_arguments");
    OK(ambi_kernel_prepare(kernel));
}

Test(builds, translated_text_has_its_large_local_variables_whole, .init = open_hopper) {
    char *text;
    OK(ambi_module_translate(new_module(locals_spv, locals_spv_size, NULL), device, &text));
    cr_expect(strstr(text, "[10000]") && !strstr(text, "ambi_block"), "%s", text);
    free(text);
}

static void open_with_dislike(const char *text) {
    setenv("AMBI_SPY_DISLIKES", text, 1);
    open_spied();
}

Test(builds, a_kernel_that_the_driver_refuses_costs_only_itself) {
    open_with_dislike("void sum_groups(");
    ambi_kernel *refused;
    REFUSED(ambi_kernel_create(test_module(), "sum_groups", &refused), AMBI_ERROR_BUILD_FAILED, "sum_groups");
    ambi_buffer *data = filled(new_buffer(AMBI_MEMORY_DEVICE, SIZE), 1);
    OK(AMBI_LAUNCH(queue, test_kernel("mix_in"), ambi_range_1d(ITEMS), data, 1));
    expect_all(data, 32);
}

Test(builds, a_driver_that_refuses_every_kernel_fails_the_load) {
    open_with_dislike("kernel ");
    ambi_module *module;
    REFUSED(ambi_module_load(context, kernels_spv, kernels_spv_size, NULL, &module), AMBI_ERROR_BUILD_FAILED, "");
}
