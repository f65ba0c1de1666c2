/* Ordinary kernels give their values, whatever their producer and the driver would make of them. */
#include "tests/support/fixture.h"

#include "addresses.spv.h"
#include "addresses_clang.spv.h"
#include "sub_groups.spv.h"
#include "sub_groups_with_others.spv.h"
#include "values.spv.h"
#include "values_clang_O2.spv.h"
#include "values_llvm_O2.spv.h"

DEVICE_SUITE(values);

enum { ITEMS = 16, FORMS = 3 };

static ambi_range one_group(size_t items) {
    return ambi_range_grouped(ambi_range_1d(items), items, 1, 1);
}

static ambi_module *values_in_form(int form) {
    if (form == 0) return new_module(values_spv, values_spv_size, NULL);
    return form == 1 ? new_module(values_llvm_O2_spv, values_llvm_O2_spv_size, NULL)
                     : new_module(values_clang_O2_spv, values_clang_O2_spv_size, NULL);
}

static void expect_from(ambi_module *module, const char *name, const int32_t wanted[ITEMS]) {
    ambi_buffer *out = filled(new_buffer(AMBI_MEMORY_DEVICE, ITEMS * sizeof(int32_t)), 0);
    OK(AMBI_LAUNCH(queue, new_kernel(module, name), one_group(ITEMS), out, upload(&(int32_t){0}, sizeof(int32_t))));
    const int32_t *got = download(out);
    for (int i = 0; i < ITEMS; i++)
        cr_expect_eq(got[i], wanted[i], "%s gives %d at %d, not %d", name, got[i], i, wanted[i]);
}

static void add_neighbours(int32_t sums[ITEMS], const int32_t offered[ITEMS]) {
    for (int i = 0; i < ITEMS; i++) sums[i] += offered[(i + 1) % ITEMS];
}

Test(values, branches_that_could_skip_a_barrier_may_differ_between_work_items) {
    int32_t guarded[ITEMS], sorted[ITEMS], rounds[ITEMS] = {0}, shared[ITEMS] = {0}, offered[ITEMS];
    for (int i = 0; i < ITEMS; i++) guarded[i] = 10 + (sorted[i] = i) % 6;
    for (int round = 0; round < 3; round++) {
        for (int i = 0; i < ITEMS; i++) {
            rounds[i] += i % 6 == 1 ? 5 : 0;
            offered[i] = rounds[i] + i;
            rounds[i] += i % 6;
        }
        add_neighbours(rounds, offered);
        for (int i = 0; i < ITEMS; i++) {
            for (int turn = 0; turn < i % 4 + round; turn++) shared[i] += turn;
            offered[i] = shared[i];
        }
        add_neighbours(shared, offered);
    }
    for (int form = 0; form < FORMS; form += 2) {
        ambi_module *module = values_in_form(form);
        expect_from(module, "never_hangs", guarded);
        expect_from(module, "never_waits", guarded);
        expect_from(module, "never_returns", guarded);
        expect_from(module, "never_counts", guarded);
        expect_from(module, "never_leaves_its_rounds", rounds);
        expect_from(module, "loops_share_a_start", shared);
        expect_from(module, "sorts", sorted);
    }
}

Test(values, a_whole_group_may_return_before_its_barriers) {
    const int32_t sum[ITEMS] = {ITEMS * (ITEMS - 1) / 2};
    for (int form = 0; form < FORMS; form++) expect_from(values_in_form(form), "sums_unless_told_not_to", sum);
}

Test(values, a_loop_may_have_several_entries) {
    int32_t digits[ITEMS];
    for (int steps = 1; steps <= ITEMS; steps++)
        digits[steps - 1] = steps / 3 * 100 + (steps + 1) / 3 * 10 + (steps + 2) / 3;
    for (int form = 0; form < FORMS; form++) expect_from(values_in_form(form), "enters_a_loop_halfway", digits);
}

Test(values, idioms_that_producers_get_wrong) {
    int32_t overflows[ITEMS], funnels[ITEMS], sizes[ITEMS], table[ITEMS];
    for (uint32_t i = 0; i < ITEMS; i++) {
        uint64_t both = UINT64_C(0x123456789abcdef0);
        overflows[i] = 120 + (i >= 4);
        funnels[i] = (int32_t)(uint32_t)(i < 8 ? both << 4 * i >> 32 : both >> 4 * (i - 8));
        sizes[i] = 101;
        table[i] = (const int32_t[]){5, 9, 1, 4}[i % 4];
    }
    for (int form = 0; form < FORMS; form++) {
        ambi_module *module = values_in_form(form);
        expect_from(module, "overflows", overflows);
        expect_from(module, "funnels", funnels);
        expect_from(module, "fourth_dimension", sizes);
        expect_from(module, "table_of_pointers", table);
    }
}

Test(values, a_struct_argument_is_each_work_items_own) {
    int32_t cells[] = {10, 10, 10, 10};
    ambi_buffer *out = new_buffer(AMBI_MEMORY_DEVICE, ITEMS * sizeof(int32_t));
    OK(AMBI_LAUNCH(queue, new_kernel(values_in_form(0), "changes_its_struct"), one_group(ITEMS), out,
                   ambi_arg_bytes(cells, sizeof cells), 1));
    const int32_t *got = download(out);
    for (int i = 0; i < ITEMS; i++) cr_expect_eq(got[i], 11 + i);
}

Test(values, a_struct_argument_may_end_in_padding) {
    struct {
        int64_t wide;
        int8_t narrow;
    } value = {100, 20};
    ambi_buffer *out = new_buffer(AMBI_MEMORY_DEVICE, ITEMS * sizeof(int32_t));
    OK(AMBI_LAUNCH(queue, new_kernel(values_in_form(0), "takes_padding"), one_group(ITEMS), out,
                   ambi_arg_bytes(&value, sizeof value), 3));
    expect_all(out, 123);
}

Test(values, a_load_that_nobody_reaches_is_not_made) {
    int32_t sevens[ITEMS];
    for (int i = 0; i < ITEMS; i++) sevens[i] = 7;
    expect_from(values_in_form(0), "loads_nothing", sevens);
}

Test(values, mathematics_from_the_drivers_library) {
    int32_t wanted[ITEMS];
    for (int i = 0; i < ITEMS; i++) wanted[i] = i * i + 3 + (const int32_t[]){0, 100, 0, -100}[i % 4];
    expect_from(values_in_form(0), "mathematics", wanted);
}

Test(values, an_argument_may_be_a_huge_constant_or_nan) {
    int32_t all_eight[ITEMS];
    for (int i = 0; i < ITEMS; i++) all_eight[i] = 0xff;
    for (int form = 0; form < FORMS; form++) expect_from(values_in_form(form), "extreme_constants", all_eight);
}

Test(values, integer_functions_take_their_whole_range) {
    int32_t all_seven[ITEMS];
    for (int i = 0; i < ITEMS; i++) all_seven[i] = 0x7f;
    for (int form = 0; form < FORMS; form++) expect_from(values_in_form(form), "extreme_integers", all_seven);
}

Test(values, trailing_sides_of_one_count_as_dimensions) {
    ambi_kernel *kernel = new_kernel(values_in_form(0), "dimensions");
    ambi_buffer *out = new_buffer(AMBI_MEMORY_DEVICE, sizeof(int32_t));
    const ambi_range ranges[] = {ambi_range_3d(1, 1, 1), ambi_range_1d(1), ambi_range_2d(1, 1)};
    for (int i = 0; i < 3; i++) {
        OK(AMBI_LAUNCH(queue, kernel, ranges[i], out));
        expect_all(out, ranges[i].dimensions);
    }
}

static void follow_addresses(ambi_module *module) {
    ambi_buffer *out = new_buffer(AMBI_MEMORY_DEVICE, 4 * sizeof(int32_t)),
                *step = upload(&(int32_t){100}, sizeof(int32_t));
    ambi_kernel *follow = new_kernel(module, "follow");
    OK(AMBI_LAUNCH(queue, follow, ambi_range_1d(1), out, step));
    expect_bytes(download(out), (int32_t[]){7, 120, 2, 130}, 4 * sizeof(int32_t));
    OK(AMBI_LAUNCH(queue, follow, ambi_range_1d(1), out, step));
    expect_bytes(download(out), (int32_t[]){7, 220, 3, 230}, 4 * sizeof(int32_t));

    /* A view and a prime range need other builds of the module, which have the same variables. */
    enum { PRIME = 10007 };
    ambi_buffer *sums = new_view(new_buffer(AMBI_MEMORY_DEVICE, 4 * (size_t)PRIME + 4), 4, 4 * (size_t)PRIME);
    OK(AMBI_LAUNCH(queue, new_kernel(module, "sum_counts"), ambi_range_1d(PRIME), sums, 1));
    expect_all(sums, 450);
}

Test(values, initial_values_may_hold_addresses) {
    follow_addresses(new_module(addresses_spv, addresses_spv_size, NULL));
    follow_addresses(new_module(addresses_clang_spv, addresses_clang_spv_size, NULL));
}

static int32_t sub_group_size(ambi_module *module) {
    ambi_buffer *out = new_buffer(AMBI_MEMORY_DEVICE, 64 * sizeof(int32_t));
    OK(AMBI_LAUNCH(queue, new_kernel(module, "members"), one_group(64), out));
    return *(int32_t *)download(out);
}

Test(values, other_kernels_do_not_change_a_kernels_sub_groups) {
    cr_expect_eq(sub_group_size(new_module(sub_groups_with_others_spv, sub_groups_with_others_spv_size, NULL)),
                 sub_group_size(new_module(sub_groups_spv, sub_groups_spv_size, NULL)));
}
