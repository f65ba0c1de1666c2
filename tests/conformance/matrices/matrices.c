/* Matrices of sub-groups, from each way to write them, and the large local memory that their kernels want. */
#include "tests/support/products.h"

#include "locals.spv.h"
#include "matrices.spv.h"
#include "matrices_clang.spv.h"
#include "matrices_cuda.spv.h"
#include "matrices_khr.spv.h"

DEVICE_SUITE(matrices);

static const product from_opencl[] = {
    {"halves", 16, 16, 16, 32, {HALF, BY_ROWS}, {HALF, BY_COLUMNS}, {FLOAT, BY_ROWS}, false},
    {"staged_halves", 32, 16, 32, 32, {HALF, BY_COLUMNS}, {HALF, BY_ROWS}, {HALF, BY_COLUMNS}, false},
    {"staged_bfloats", 8, 32, 16, 32, {BFLOAT16, BY_ROWS}, {BFLOAT16, BY_COLUMNS}, {FLOAT, BY_ROWS}, false},
    {"staged_tf32", 16, 16, 8, 32, {FLOAT, BY_ROWS}, {FLOAT, BY_COLUMNS}, {FLOAT, BY_COLUMNS}, false},
    {"staged_bytes", 16, 8, 32, 32, {INT8, BY_ROWS}, {UINT8, BY_COLUMNS}, {INT32, BY_ROWS}, true},
    {"odd_floats", 5, 11, 7, 32, {FLOAT, BY_COLUMNS}, {FLOAT, BY_ROWS}, {FLOAT, BY_ROWS}, false},
    {"narrow_halves", 8, 16, 16, 16, {HALF, BY_ROWS}, {HALF, BY_ROWS}, {FLOAT, BY_ROWS}, false},
    {"narrow_bytes", 3, 12, 32, 8, {UINT8, BY_ROWS}, {INT8, BY_ROWS}, {INT32, BY_ROWS}, false},
};

Test(matrices, opencl_c_multiplies_any_shape_at_any_alignment) {
    ambi_module *module = new_module(matrices_spv, matrices_spv_size, NULL);
    for (size_t i = 0; i < sizeof from_opencl / sizeof *from_opencl; i++) {
        check_product(module, &from_opencl[i], 16);
        check_product(module, &from_opencl[i], 1);
    }
}

Test(matrices, the_other_producer_has_them_too) {
    check_product(new_module(matrices_clang_spv, matrices_clang_spv_size, NULL), &from_opencl[1], 16);
}

Test(matrices, a_kernel_has_the_sub_groups_of_its_matrices) {
    ambi_module *module = new_module(matrices_spv, matrices_spv_size, NULL);
    const ambi_kernel_info *info;
    OK(ambi_module_find_kernel(module, "narrow_halves", &info));
    cr_expect_eq(info->required_sub_group_size, 16);
    ambi_kernel *kernel;
    REFUSED(ambi_kernel_create(module, "mismatched", &kernel), AMBI_ERROR_UNSUPPORTED,
            "for 8 lanes, but sub-groups of 16");
}

Test(matrices, wmma_is_as_on_nvidias_chips) {
    ambi_module *module = new_module(matrices_cuda_spv, matrices_cuda_spv_size, NULL);
    check_product(
        module, &(product){"halves", 16, 16, 16, 32, {HALF, BY_ROWS}, {HALF, BY_ROWS}, {FLOAT, BY_COLUMNS}, false}, 8);
    check_product(
        module,
        &(product){"bfloats", 32, 8, 16, 32, {BFLOAT16, BY_ROWS}, {BFLOAT16, BY_ROWS}, {FLOAT, BY_COLUMNS}, false}, 8);
}

Test(matrices, instructions_act_on_whole_matrices) {
    enum { SIDE = 16, COUNT = SIDE * SIDE };
    float in[COUNT], sums[SIDE] = {0};
    for (int i = 0; i < COUNT; i++) sums[i / SIDE] += in[i] = (float)(i * i % 23);
    ambi_buffer *out = filled(new_buffer(AMBI_MEMORY_DEVICE, sizeof in + sizeof(uint32_t)), 0);
    ambi_kernel *whole = new_kernel(new_module(matrices_khr_spv, matrices_khr_spv_size, NULL), "whole");
    OK(AMBI_LAUNCH(queue, whole, ambi_range_grouped(ambi_range_1d(32), 32, 1, 1), out, upload(in, sizeof in)));
    const float *got = download(out);
    for (int i = 0; i < COUNT; i++)
        cr_assert_eq(got[i], -3 * (2 * sums[i % SIDE] + 1) - 1, "element %d is %g", i, got[i]);
    cr_expect_eq(((const uint32_t *)download(out))[COUNT], COUNT);
}

Test(matrices, floats_keep_their_bits_unless_the_module_makes_them_tf32) {
    enum { SIDE = 8, COUNT = SIDE * SIDE };
    const float near_one = 1 + 0x1p-12F;
    float in[COUNT] = {near_one, 1};
    ambi_buffer *out = new_buffer(AMBI_MEMORY_DEVICE, 3 * sizeof in);
    ambi_kernel *kernel = new_kernel(new_module(matrices_khr_spv, matrices_khr_spv_size, NULL), "squares");
    OK(AMBI_LAUNCH(queue, kernel, ambi_range_1d(32), out, upload(in, sizeof in)));
    const float *got = download(out);
    cr_expect_eq(got[1], near_one);
    cr_expect_eq(got[COUNT + 1], 1);
    cr_expect_eq(got[2 * (size_t)COUNT], near_one, "only its first factor is rounded");
}

Test(matrices, a_group_is_whole_sub_groups) {
    ambi_kernel *kernel = new_kernel(new_module(matrices_spv, matrices_spv_size, NULL), "group_size");
    ambi_buffer *out = new_buffer(AMBI_MEMORY_DEVICE, 8 * sizeof(uint32_t));
    INVALID(AMBI_LAUNCH(queue, kernel, ambi_range_grouped(ambi_range_1d(96), 48, 1, 1), out),
            "whole sub-groups of 32, and a group has 48");
    INVALID(AMBI_LAUNCH(queue, kernel, ambi_range_1d(48), out), "whole sub-groups of 32, and the range has 48");
    const ambi_range ranges[] = {ambi_range_2d(60, 8), ambi_range_2d(63, 32), ambi_range_3d(50, 6, 8)};
    for (size_t i = 0; i < sizeof ranges / sizeof *ranges; i++) {
        OK(AMBI_LAUNCH(queue, kernel, ranges[i], filled(out, 1)));
        uint32_t items = *(const uint32_t *)download(out);
        cr_expect_eq(items % 32, 0, "range %zu has groups of %u", i, items);
    }
}

enum { GROUPS = 5, GROUP = 128 };

static ambi_range in_groups(void) {
    return ambi_range_grouped(ambi_range_1d((size_t)GROUPS * GROUP), GROUP, 1, 1);
}

/* The sizes lie on both sides of each step at which NVIDIA's chips get another build. */
Test(matrices, arguments_can_have_all_the_local_memory) {
    ambi_kernel *kernel = new_kernel(new_module(locals_spv, locals_spv_size, NULL), "in_arguments");
    size_t most = device->local_memory_size < 256 * KIB ? device->local_memory_size : 256 * KIB;
    const size_t totals[] = {8 * KIB, 48 * KIB - 128, 48 * KIB, 112 * KIB + 512, 113 * KIB, most, 8 * KIB};
    for (size_t i = 0; i < sizeof totals / sizeof *totals; i++) {
        if (totals[i] > most) continue;
        uint32_t first = 1001, second = (uint32_t)(totals[i] - 5 * KIB) / 4; /* beside 1 KiB of its own */
        ambi_buffer *right = filled(new_buffer(AMBI_MEMORY_DEVICE, 4), 0);
        OK(AMBI_LAUNCH(queue, kernel, in_groups(), right, ambi_arg_local(4 * (size_t)first), first,
                       ambi_arg_local(4 * (size_t)second), second));
        expect_all(right, GROUPS * (256 + first + second));
    }
}

Test(matrices, variables_can_have_more_than_48_kib) {
    if (device->local_memory_size < 60000) cr_skip_test("the device has no more");
    ambi_buffer *right = filled(new_buffer(AMBI_MEMORY_DEVICE, 4), 0);
    OK(AMBI_LAUNCH(queue, new_kernel(new_module(locals_spv, locals_spv_size, NULL), "in_variables"), in_groups(),
                   right));
    expect_all(right, GROUPS * 15000);
}
