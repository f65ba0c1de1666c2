/* Warps, sub-groups, and what else drivers get wrong around barriers. The kernels check themselves: see warps.h. */
#include "tests/support/fixture.h"

#include "groups.spv.h"
#include "rare_groups.spv.h"
#include "warps.spv.h"

DEVICE_SUITE(warps);

enum { GROUPS = 2 };

/* Gives the number of checks that one group made. Some kernels read the zeros that follow the results. */
static int run(ambi_module *module, const char *name, size_t width, size_t height) {
    size_t items = GROUPS * width * height;
    ambi_buffer *out = filled(new_buffer(AMBI_MEMORY_DEVICE, 4 * items * sizeof(int32_t)), 0);
    ambi_range range = ambi_range_grouped(ambi_range_2d(GROUPS * width, height), width, height, 1);
    OK(AMBI_LAUNCH(queue, new_kernel(module, name), range, out));
    const int32_t *got = download(out);
    int checks = 0;
    for (size_t i = 0; i < items; i++) {
        cr_assert_eq(got[2 * i + 1], 0, "%s: work-item %zu fails the check in line %d", name, i, got[2 * i + 1]);
        checks += got[2 * i];
    }
    return checks / GROUPS;
}

static ambi_module *from_cuda(void) {
    return new_module(warps_spv, warps_spv_size, NULL);
}

static ambi_module *from_opencl(void) {
    return new_module(groups_spv, groups_spv_size, NULL);
}

Test(warps, cuda_kernels_have_warps_of_32) {
    size_t largest_block = device->max_group_size < 1024 ? device->max_group_size : 1024;
    const struct {
        const char *name;
        size_t width, height;
        int checks;
    } cases[] = {
        {"shuffles", 16, 4, 6 * 64},
        {"votes", 10, 7, 9 * 67},
        {"block_sum", largest_block, 1, 32},
        {"uneven_warps", 32, 3, 2 * 64},
        {"partial_masks", 64, 1, 2 * 30 + 128},
        {"both_sides", 96, 1, 96},
        {"lockstep", 96, 1, 1 + 96},
        {"early_return", 96, 1, 47},
        {"lock", 64, 1, 64},
        {"plain_lock", 64, 1, 64},
        {"tiles", 48, 2, 5 * 96 + 4 * 72},
        {"coalesced", 64, 1, 2 * 64 + 3 * 30},
    };
    ambi_module *module = from_cuda();
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        int checks = run(module, cases[i].name, cases[i].width, cases[i].height);
        cr_expect_eq(checks, cases[i].checks, "%s makes %d checks", cases[i].name, checks);
    }
}

static uint32_t required_size(const ambi_module *module, const char *name) {
    const ambi_kernel_info *info;
    OK(ambi_module_find_kernel(module, name, &info));
    return info->required_sub_group_size;
}

Test(warps, only_kernels_that_need_warps_require_them) {
    ambi_module *module;
    OK(ambi_module_load(NULL, warps_spv, warps_spv_size, NULL, &module));
    cr_expect_eq(required_size(module, "shuffles"), 32);
    cr_expect_eq(required_size(module, "lockstep"), 32);
    cr_expect_eq(required_size(module, "no_warps"), 0);
    OK(ambi_module_release(module));
}

Test(warps, what_cannot_be_provided_is_refused) {
    ambi_kernel *kernel;
    REFUSED(ambi_kernel_create(from_cuda(), "whole_grid", &kernel), AMBI_ERROR_UNSUPPORTED,
            "synchronises a whole grid");
    REFUSED(ambi_kernel_create(from_opencl(), "of_128", &kernel), AMBI_ERROR_UNSUPPORTED, "sub-groups of 128");
}

Test(warps, required_sizes_are_kept) {
    static const char *const names[] = {"of_8", "of_16", "of_32", "of_64"};
    ambi_module *module = from_opencl();
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) cr_expect_geq(run(module, names[i], 15, 10), 7 * 150);
    cr_expect_eq(run(module, "together", 48, 1), 4 * 48);
    cr_expect_eq(run(module, "unspoken_step", 128, 1), 128);
}

Test(warps, sub_groups_are_large_enough_for_two_levels) {
    cr_expect_gt(run(from_opencl(), "two_levels", 64, 1), 0);
}

Test(warps, a_local_variable_that_all_store_to_stays_shared) {
    cr_expect_eq(run(from_opencl(), "stored_by_all", 64, 1), 64);
}

Test(warps, a_value_outlives_changes_to_the_memory_that_it_came_from) {
    ambi_module *module = from_opencl();
    cr_expect_eq(run(module, "read_before_barrier", 64, 1), 64);
    cr_expect_eq(run(module, "read_in_short_loops", 64, 1), 2 * 64);
    cr_expect_eq(run(module, "read_before_loop", 64, 1), 64);
}

Test(warps, many_conditions_outlive_barriers) {
    static const char *const names[] = {"flags_in_array", "flags_from_calls", "flags_in_word", "flags_in_vector"};
    ambi_module *module = from_opencl();
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) cr_expect_eq(run(module, names[i], 64, 1), 64);
}

Test(warps, a_branch_before_a_collective_may_differ) {
    static const char *const names[] = {"choice_and_work_group", "choice_and_sub_group", "choice_and_copy"};
    ambi_module *module = from_opencl();
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) cr_expect_eq(run(module, names[i], 64, 1), 64 + 32);
}

Test(warps, instructions_of_other_producers) {
    enum { ITEMS = 48, RESULTS = 8 };
    int32_t numbers[ITEMS];
    for (int i = 0; i < ITEMS; i++) numbers[i] = 10 * i;
    ambi_module *module = new_module(rare_groups_spv, rare_groups_spv_size, NULL);
    ambi_buffer *out = new_buffer(AMBI_MEMORY_DEVICE, RESULTS * sizeof numbers), *in = upload(numbers, sizeof numbers);
    OK(AMBI_LAUNCH(queue, new_kernel(module, "rare"), ambi_range_grouped(ambi_range_1d(ITEMS), ITEMS, 1, 1), out, in));
    const int32_t(*got)[RESULTS] = download(out);
    for (int i = 0, bits = 0; i < ITEMS; i++) {
        int lane = i % 16, shifted = lane < 11 ? i + 5 : (i - 11) ^ 3;
        bits |= i;
        int32_t wanted[RESULTS] = {i ^ 3,   (i & ~3) + 1,      1 << lane, bits, i < 16, ITEMS * (ITEMS - 1) / 2,
                                   shifted, numbers[16 + lane]};
        expect_bytes(got[i], wanted, sizeof wanted);
    }
    ambi_kernel *kernel;
    REFUSED(ambi_kernel_create(module, "some", &kernel), AMBI_ERROR_UNSUPPORTED, "some work-items may not reach");
}
