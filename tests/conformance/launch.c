/* Launches: ranges, groups and every kind of argument. */
#include "tests/support/fixture.h"

#include "kernels-clang-O0.spv.h"
#include "kernels-clang-O2.spv.h"
#include "kernels-llvm-spirv-O0.spv.h"
#include "kernels-llvm-spirv-O2.spv.h"
#include "kernels.spv.h"

DEVICE_SUITE(launch);

typedef struct {
    int8_t tag;
    int64_t wide;
    int16_t list[3];
    float scale;
} settings;

static void check_saxpy(ambi_module *module) {
    enum { N = 1000 };
    float x[N], y[N], wanted[N];
    for (int i = 0; i < N; i++) x[i] = (float)i, y[i] = 1, wanted[i] = i < N - 1 ? (float)(2 * i + 1) : 1;
    ambi_buffer *result = upload(y, sizeof y);
    OK(AMBI_LAUNCH(queue, new_kernel(module, "saxpy"), ambi_range_1d(1024), result, upload(x, sizeof x), 2.0f,
                   (uint32_t)N - 1));
    expect_bytes(download(result), wanted, sizeof wanted);
}

static void check_values(ambi_module *module) {
    ambi_kernel *kernel = new_kernel(module, "take_values");
    ambi_buffer *out = new_buffer(AMBI_MEMORY_DEVICE, 8 * sizeof(int64_t));
    ambi_buffer *table = new_view(upload((int32_t[]){5, 6, 77}, 12), 4, 8);
    int32_t vector[4] = {1, 2, 3, 4};
    settings by_value = {1, 20, {0, 0, 300}, 4000};
    for (int pass = 0; pass < 2; pass++, by_value.list[2] = 500) {
        OK(AMBI_LAUNCH(queue, kernel, ambi_range_1d(1), out, (int8_t)-3, (int16_t)-300, -70000, INT64_C(1) << 40, 12.5f,
                       ambi_arg_bytes(vector, sizeof vector), ambi_arg_bytes(&by_value, sizeof by_value),
                       ambi_arg_buffer(pass ? NULL : table)));
        int64_t wanted[] = {-3, -300, -70000, INT64_C(1) << 40, 12, 41, pass ? 4521 : 4321, pass ? -1 : 77};
        expect_bytes(download(out), wanted, sizeof wanted);
    }
}

static void check_local_memory(ambi_module *module) {
    enum { GROUP = 64, GROUPS = 5 };
    const uint32_t *values = noise(sizeof(uint32_t[GROUPS][GROUP]), 1);
    uint32_t wanted[GROUPS] = {0};
    for (int i = 0; i < GROUP * GROUPS; i++) wanted[i / GROUP] += values[i];
    ambi_buffer *sums = new_buffer(AMBI_MEMORY_DEVICE, sizeof wanted);
    OK(AMBI_LAUNCH(queue, new_kernel(module, "sum_groups"),
                   ambi_range_grouped(ambi_range_1d((size_t)GROUP * GROUPS), GROUP, 1, 1), sums,
                   upload(values, sizeof(uint32_t[GROUPS][GROUP])), ambi_arg_local(sizeof(uint32_t[GROUP]))));
    expect_bytes(download(sums), wanted, sizeof wanted);
}

static void check_module(const void *bytes, size_t size) {
    ambi_module *module = new_module(bytes, size, NULL);
    check_saxpy(module);
    check_values(module);
    check_local_memory(module);
}

Test(launch, default_toolchain) {
    check_module(kernels_spv, kernels_spv_size);
}

Test(launch, llvm_spirv_unoptimised) {
    check_module(kernels_llvm_spirv_O0_spv, kernels_llvm_spirv_O0_spv_size);
}

Test(launch, llvm_spirv_optimised) {
    check_module(kernels_llvm_spirv_O2_spv, kernels_llvm_spirv_O2_spv_size);
}

Test(launch, clang_optimised) {
    check_module(kernels_clang_O2_spv, kernels_clang_O2_spv_size);
}

Test(launch, clang_unoptimised) {
    check_module(kernels_clang_O0_spv, kernels_clang_O0_spv_size);
}

/* Each work-item runs once, with its own ids, and no other runs. */
static void check_range(ambi_kernel *identify, ambi_range range) {
    enum { MARGIN = 4096 };
    size_t items = range.global[0] * range.global[1] * range.global[2];
    ambi_buffer *out = filled(new_buffer(AMBI_MEMORY_DEVICE, (items + MARGIN) * sizeof(uint32_t[4])), 0);
    OK(AMBI_LAUNCH(queue, identify, range, out));

    uint32_t(*wanted)[4] = scratch((items + MARGIN) * sizeof *wanted);
    for (size_t i = 0; i < items; i++) {
        for (size_t axis = 0, rest = i; axis < 3; rest /= range.global[axis++])
            wanted[i][axis] = (uint32_t)(rest % range.global[axis] + range.offset[axis]);
        wanted[i][3] = range.dimensions;
    }
    expect_bytes(download(out), wanted, (items + MARGIN) * sizeof *wanted);
}

Test(launch, ranges_of_one_to_three_dimensions) {
    ambi_kernel *identify = test_kernel("identify");
    check_range(identify, ambi_range_1d(1));
    check_range(identify, ambi_range_2d(64, 6));
    check_range(identify, (ambi_range){3, {8, 6, 4}, {4, 3, 2}, {100, 200, 300}});
    check_range(identify, (ambi_range){3, {8, 6, 4}, {4, 3, 2}, {0, 0, 0}});
    check_range(identify, ambi_range_grouped(ambi_range_2d(1, 70000), 1, 1, 1));
    check_range(identify, ambi_range_2d(0, 5));
}

Test(launch, prime_sizes_run_exactly_their_items) {
    ambi_kernel *identify = test_kernel("identify");
    check_range(identify, ambi_range_1d(100003));
    check_range(identify, (ambi_range){1, {100019, 1, 1}, {0, 0, 0}, {17, 0, 0}});
    check_range(identify, ambi_range_3d(4099, 3, 5));
}

Test(launch, a_required_group_size_is_used_or_the_launch_refused) {
    ambi_kernel *kernel = test_kernel("fixed_group");
    ambi_buffer *out = new_buffer(AMBI_MEMORY_DEVICE, sizeof(uint32_t[4][16]));
    OK(AMBI_LAUNCH(queue, kernel, ambi_range_2d(16, 4), out));
    expect_all(out, 802);
    INVALID(AMBI_LAUNCH(queue, kernel, ambi_range_grouped(ambi_range_2d(16, 4), 16, 1, 1), out),
            "requires groups of 8 x 2 x 1");
    INVALID(AMBI_LAUNCH(queue, kernel, ambi_range_2d(12, 4), out), "not a multiple of the group size");
}

Test(launch, views_start_at_any_element) {
    enum { N = 64 };
    uint32_t *wanted = noise(sizeof(uint32_t[4][N]), 2);
    ambi_buffer *whole = upload(wanted, sizeof(uint32_t[4][N]));
    ambi_kernel *add = test_kernel("add");
    for (size_t shift = 1; shift < 4; shift++) {
        ambi_buffer *rest = new_view(whole, (N + shift) * 4, sizeof(uint32_t[2][N]) + 4);
        OK(AMBI_LAUNCH(queue, add, ambi_range_1d(N), new_view(whole, shift * 4, sizeof(uint32_t[N])), rest,
                       new_view(rest, sizeof(uint32_t[N + 1]), sizeof(uint32_t[N]))));
        for (size_t i = shift; i < N + shift; i++) wanted[i] = wanted[N + i] + wanted[(size_t)2 * N + 1 + i];
    }
    expect_bytes(download(whole), wanted, sizeof(uint32_t[4][N]));
}

Test(launch, wrong_arguments_are_named_and_leave_the_context_usable) {
    ambi_kernel *saxpy = test_kernel("saxpy");
    ambi_buffer *x = new_buffer(AMBI_MEMORY_DEVICE, 64), *foreign;
    ambi_range one = ambi_range_1d(1);
    float *host = scratch(64);
    INVALID(AMBI_LAUNCH(queue, saxpy, one, x, x, 2.0f), "got 3 arguments, but takes 4");
    INVALID(AMBI_LAUNCH(queue, saxpy, one, x, x, 2.0, 1), "got a 64-bit float");
    INVALID(AMBI_LAUNCH(queue, saxpy, one, x, x, 2, 1), "got a 32-bit integer");
    INVALID(AMBI_LAUNCH(queue, saxpy, one, x, x, 2.0f, (size_t)1), "\"saxpy\", argument 3");
    INVALID(AMBI_LAUNCH(queue, saxpy, one, x, x, ambi_arg_bytes(host, 8), 1), "takes 4 bytes, but got 8");
    INVALID(AMBI_LAUNCH(queue, saxpy, one, x, host, 2.0f, 1), "got a host pointer");
    INVALID(AMBI_LAUNCH(queue, saxpy, one, x, (ambi_buffer *)host, 2.0f, 1), "is not an ambi_buffer");
    INVALID(AMBI_LAUNCH(queue, saxpy, one, x, 1, 2.0f, 1), "got a value");
    INVALID(AMBI_LAUNCH(queue, saxpy, one, x, x, x, 1), "got a buffer");
    INVALID(AMBI_LAUNCH(queue, saxpy, one, x, new_view(x, 2, 4), 2.0f, 1), "aligned to 4 bytes");

    ambi_kernel *sum = test_kernel("sum_groups");
    INVALID(AMBI_LAUNCH(queue, sum, one, x, x, ambi_arg_local(0)), "0 bytes of local memory");
    INVALID(AMBI_LAUNCH(queue, sum, one, x, x, ambi_arg_local(device->local_memory_size + 1)), "of local memory, and");

    ambi_context *other;
    OK(ambi_context_create(NULL, &other));
    OK(ambi_buffer_create(other, AMBI_MEMORY_DEVICE, 64, &foreign));
    INVALID(AMBI_LAUNCH(queue, saxpy, one, x, foreign, 2.0f, 1), "another context");
    OK(ambi_buffer_release(foreign));
    OK(ambi_context_release(other));
    check_saxpy(test_module());
}

Test(launch, wrong_ranges_are_named) {
    ambi_kernel *nothing = test_kernel("nothing");
    INVALID(AMBI_LAUNCH(queue, nothing, ((ambi_range){0})), "0 dimensions");
    INVALID(AMBI_LAUNCH(queue, nothing, ambi_range_grouped(ambi_range_1d(10), 4, 1, 1)), "not a multiple");
    INVALID(AMBI_LAUNCH(queue, nothing, ambi_range_grouped(ambi_range_2d(8, 8), 4, 0, 0)), "along y is 0");
    INVALID(AMBI_LAUNCH(queue, nothing, ambi_range_grouped(ambi_range_1d(MIB), MIB, 1, 1)), "the device allows");
    INVALID(AMBI_LAUNCH(queue, nothing, ambi_range_grouped(ambi_range_2d(256, 256), 256, 256, 1)), "the device allows");
    INVALID(AMBI_LAUNCH(queue, nothing, ambi_range_2d(SIZE_MAX / 4, 8)), "too large");
    OK(AMBI_LAUNCH(queue, nothing, ambi_range_1d(1)));
    OK(ambi_queue_finish(queue));
}

/* A launch that repeats the last takes a shorter way, so each of these follows some that are alike. */
Test(launch, a_repeated_launch_notices_whatever_has_changed) {
    ambi_kernel *mix_in = test_kernel("mix_in");
    ambi_buffer *data = filled(new_buffer(AMBI_MEMORY_DEVICE, 16), 0);
    ambi_range one = ambi_range_1d(1), second = one;
    second.offset[0] = 1;
    struct {
        ambi_range range;
        ambi_buffer *buffer;
        uint32_t step;
    } launches[] = {{one, data, 2}, {ambi_range_1d(2), data, 1}, {second, data, 1}, {one, new_view(data, 8, 8), 1}};

    uint32_t wanted[4] = {0};
    for (size_t i = 0; i < sizeof launches / sizeof *launches; i++) {
        for (int again = 0; again < 3; again++) {
            OK(AMBI_LAUNCH(queue, mix_in, one, data, 1u));
            wanted[0] = wanted[0] * 31 + 1;
        }
        OK(AMBI_LAUNCH(queue, mix_in, launches[i].range, launches[i].buffer, launches[i].step));
        uint32_t *first = wanted + launches[i].range.offset[0] + (launches[i].buffer == data ? 0 : 2);
        for (size_t j = 0; j < launches[i].range.global[0]; j++) first[j] = first[j] * 31 + launches[i].step;
    }
    expect_bytes(download(data), wanted, sizeof wanted);

    for (int again = 0; again < 2; again++) OK(AMBI_LAUNCH(queue, mix_in, one, data, 1u));
    INVALID(AMBI_LAUNCH(queue, mix_in, one, data, 1.0f), "float");
    INVALID(AMBI_LAUNCH(queue, mix_in, one, data), "takes 2");
    INVALID(AMBI_LAUNCH(queue, mix_in, one, new_view(data, 2, 8), 1u), "aligned");
}

Test(launch, a_repeated_launch_notices_what_is_new_behind_an_old_address) {
    enum { WORDS = 64 }; /* enough views for malloc() to repeat itself */
    ambi_kernel *mix_in = test_kernel("mix_in");
    ambi_range one = ambi_range_1d(1);
    ambi_buffer *data = filled(new_buffer(AMBI_MEMORY_DEVICE, WORDS * sizeof(uint32_t)), 0);
    for (size_t word = 0; word < WORDS; word++) {
        ambi_buffer *view;
        OK(ambi_buffer_view(data, word * sizeof(uint32_t), sizeof(uint32_t), &view));
        for (int again = 0; again < 3; again++) OK(AMBI_LAUNCH(queue, mix_in, one, view, 1u));
        OK(ambi_buffer_release(view));
    }
    expect_all(data, (1 * 31 + 1) * 31 + 1);

    data = filled(new_buffer(AMBI_MEMORY_DEVICE, sizeof(uint32_t)), 0);
    for (uint32_t step = 1; step <= 3; step++)
        OK(AMBI_LAUNCH(queue, mix_in, one, data, ambi_arg_bytes(&step, sizeof step)));
    expect_all(data, (1 * 31 + 2) * 31 + 3);
}

Test(launch, a_repeated_launch_keeps_its_buffer_from_the_next_owner) {
    ambi_kernel *mix_in = test_kernel("mix_in");
    ambi_range one = ambi_range_1d(1);
    ambi_queue *other = new_queue(0);
    ambi_buffer *data;
    OK(ambi_buffer_create(context, AMBI_MEMORY_DEVICE, sizeof(uint32_t), &data));
    for (int again = 0; again < 3; again++) OK(AMBI_LAUNCH(queue, mix_in, one, data, 1u));
    OK(ambi_queue_finish(queue));
    keep_busy(queue);
    OK(AMBI_LAUNCH(queue, mix_in, one, data, 1u));
    OK(ambi_buffer_release(data));

    ambi_buffer *next = new_buffer(AMBI_MEMORY_DEVICE, sizeof(uint32_t));
    OK(ambi_write(other, next, 0, &(uint32_t){7}, sizeof(uint32_t)));
    OK(ambi_queue_finish(other));
    OK(ambi_queue_finish(queue));
    expect_all(next, 7);
}
