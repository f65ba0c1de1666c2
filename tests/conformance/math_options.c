/* Math options, from the compiler and from the descriptor, and what a kernel tells of its build. Denormals show whether
 * an option has reached the driver. */
#include "tests/support/fixture.h"

#include "math_options_clang.spv.h"
#include "math_options_flushing.spv.h"
#include "math_options_plain.spv.h"
#include "math_options_rounding.spv.h"

#include <math.h>

DEVICE_SUITE(math);

enum { N = 1024, LEAST_NORMAL = 0x00800000 };

#define LOAD(name, flags)                                                                                              \
    new_module(math_options_##name##_spv, math_options_##name##_spv_size,                                              \
               &(ambi_module_desc){sizeof(ambi_module_desc), .math = (flags)})

static ambi_buffer *least_normals(void) {
    return filled(new_buffer(AMBI_MEMORY_DEVICE, N * sizeof(float)), LEAST_NORMAL);
}

static void expect_halved(ambi_module *module, const char *name, uint32_t bits) {
    ambi_buffer *x = least_normals();
    OK(AMBI_LAUNCH(queue, new_kernel(module, name), ambi_range_1d(N), x, 0.5f));
    expect_all(x, bits);
}

static uint64_t math_of(const ambi_module *module, const char *name) {
    const ambi_kernel_info *info;
    OK(ambi_module_find_kernel(module, name, &info));
    return info->math;
}

/* The first two have the same code, so they also show that the cache keeps them apart. */
Test(math, denormals_are_flushed_where_that_is_asked_for) {
    expect_halved(LOAD(plain, 0), "plain_scale", LEAST_NORMAL / 2);
    expect_halved(LOAD(plain, AMBI_MATH_FLUSH_DENORMALS), "plain_scale", 0);
    expect_halved(LOAD(flushing, 0), "flushing_scale", 0);
    expect_halved(LOAD(clang, 0), "clang_scale", 0);
}

Test(math, denormals_count_as_zeros_of_their_sign_in_arithmetic_but_are_copied_whole) {
    static const float x[3][4] = {{0x1p-127f, -0x1p-149f, 0x1p-126f, 1}, {0x1p-70f, 0x1p-64f, 0x1p-63f, 1}};
    static const float wanted[3][4] = {
        {0, -0.0f, 0x1p-96f, 0x1p30f}, {0, 0, 0x1p-96f, 0x1p30f}, {0x1p-127f, -0x1p-149f, 0x1p-126f, 1}};
    static const int32_t are_zero[4] = {-1, -1, 0, 0};
    ambi_buffer *floats = upload(x, sizeof x), *truths = new_buffer(AMBI_MEMORY_DEVICE, sizeof are_zero);
    OK(AMBI_LAUNCH(queue, new_kernel(LOAD(flushing, 0), "flushing_tiny"), ambi_range_1d(1), floats, truths));
    expect_bytes(download(floats), wanted, sizeof wanted);
    expect_bytes(download(truths), are_zero, sizeof are_zero);
}

Test(math, a_kernel_tells_its_flags) {
    enum { FAST = AMBI_MATH_FAST | AMBI_MATH_MAD | AMBI_MATH_NO_SIGNED_ZEROS };
    cr_expect_eq(math_of(LOAD(clang, 0), "clang_divide"), FAST | AMBI_MATH_FLUSH_DENORMALS);
    cr_expect_eq(math_of(LOAD(plain, AMBI_MATH_FAST), "plain_divide"), FAST);
    cr_expect_eq(math_of(LOAD(plain, AMBI_MATH_FAST), "plain_count"), 0);
    expect_halved(LOAD(plain, AMBI_MATH_MAD | AMBI_MATH_NO_SIGNED_ZEROS | AMBI_MATH_FINITE), "plain_scale",
                  LEAST_NORMAL / 2);

    ambi_module *none;
    ambi_module_desc later = {sizeof later, .math = 1 << 20};
    REFUSED(ambi_module_load(context, math_options_plain_spv, math_options_plain_spv_size, &later, &none),
            AMBI_ERROR_UNSUPPORTED, "ambi_module_desc");
}

Test(math, linked_kernels_keep_their_own) {
    ambi_module *parts[] = {LOAD(flushing, 0), LOAD(plain, 0), LOAD(rounding, AMBI_MATH_FLUSH_DENORMALS)}, *linked;
    OK(ambi_module_link(context, parts, 3, NULL, &linked));
    expect_halved(linked, "flushing_scale", 0);
    expect_halved(linked, "plain_scale", LEAST_NORMAL / 2);
    expect_halved(linked, "rounding_scale", 0);
    OK(ambi_module_release(linked));
}

/* Gives the graph's launches. Each kernel halves a buffer of its own. */
static size_t replay_halving(ambi_kernel *first, uint32_t first_bits, ambi_kernel *second, uint32_t second_bits) {
    ambi_buffer *x = least_normals(), *y = least_normals();
    ambi_graph *graph;
    size_t launches;
    OK(ambi_graph_begin(queue));
    OK(AMBI_LAUNCH(queue, first, ambi_range_1d(N), x, 0.5f));
    OK(AMBI_LAUNCH(queue, second, ambi_range_1d(N), y, 0.5f));
    OK(ambi_graph_end(queue, NULL, &graph));
    OK(ambi_graph_get_launch_count(graph, &launches));
    OK(ambi_graph_launch(queue, graph));
    OK(ambi_graph_release(graph));
    expect_all(x, first_bits);
    expect_all(y, second_bits);
    return launches;
}

Test(math, a_graph_joins_only_kernels_that_agree) {
    ambi_kernel *plain = new_kernel(LOAD(plain, 0), "plain_scale");
    ambi_kernel *flushing = new_kernel(LOAD(flushing, 0), "flushing_scale");
    cr_expect_eq(replay_halving(flushing, 0, flushing, 0), 1);
    cr_expect_eq(replay_halving(flushing, 0, plain, LEAST_NORMAL / 2), 2);
}

Test(math, division_and_square_root_round_correctly_on_request) {
    uint32_t *words = noise((N + 1) * sizeof *words, 19);
    for (size_t i = 0; i <= N; i++) words[i] = 0x30000000 + (words[i] & 0x1fffffff);
    float x[N + 1], wanted[N];
    memcpy(x, words, sizeof x);
    for (size_t i = 0; i < N; i++) wanted[i] = sqrtf(x[i]) / x[i + 1];
    ambi_kernel *kernels[] = {new_kernel(LOAD(rounding, 0), "rounding_divide"),
                              new_kernel(LOAD(plain, AMBI_MATH_ROUNDED_DIVISION), "plain_divide")};
    for (size_t i = 0; i < 2; i++) {
        ambi_buffer *out = least_normals();
        OK(AMBI_LAUNCH(queue, kernels[i], ambi_range_1d(N), out, upload(x, sizeof x)));
        expect_bytes(download(out), wanted, sizeof wanted);
    }
}

DEVICE_SUITE(tuning);

Test(tuning, a_kernel_describes_its_build) {
    const ambi_kernel_build_info *info;
    OK(ambi_kernel_get_build_info(new_kernel(LOAD(plain, 0), "plain_reverse"), &info));
    cr_expect(info->local_memory_size >= KIB && info->local_memory_size < 2 * KIB, "%zu", info->local_memory_size);
    cr_expect(info->group_size_multiple > 0 && info->group_size_multiple <= info->max_group_size);
    cr_expect_eq(info->sub_group_size, 16);
}
