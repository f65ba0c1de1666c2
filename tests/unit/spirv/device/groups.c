/* Work-group and sub-group collectives, against the same sums done on the host. */
#include "tests/unit/spirv/device/device.h"

#include "groups_clang_O2.spv.h"
#include "groups_llvm_O2.spv.h"
#include "lanes_8.spv.h"
#include "lanes_llvm_O2.spv.h"

enum { WIDTH = 10, HEIGHT = 7, ITEMS = WIDTH * HEIGHT, ROW = 16 }; /* two whole warps and a part of one */

static int64_t rows[2 * ITEMS][ROW];

typedef struct {
    int64_t sum, least, most, bits, odd_lanes;
    int first; /* -1 if there is none */
} totals;

static int64_t input(int item) {
    return item * 37 % 23 - 11;
}

/* Over the items from `start` up to `end` whose input is at least `floor`. */
static totals add_up(int start, int end, int64_t floor) {
    totals result = {.least = INT64_MAX, .most = INT64_MIN, .first = -1};
    for (int item = start; item < end; item++) {
        int64_t x = input(item);
        if (x < floor) continue;
        result.sum += x;
        result.bits ^= x;
        if (x < result.least) result.least = x;
        if (x > result.most) result.most = x;
        if (item - start < 32) result.odd_lanes |= (x & 1) << (item - start);
        if (result.first < 0) result.first = item;
    }
    return result;
}

static void expect_row(const char *kernel, int index, const int64_t *expected, size_t count) {
    for (size_t i = 0; i < count; i++)
        cr_assert_eq(rows[index][i], expected[i], "%s: result %zu of work-item %d is %lld, not %lld", kernel, i, index,
                     (long long)rows[index][i], (long long)expected[i]);
}

/* Ambi avoids PoCL's own collectives. They are right where all work-items reach them, and stand in for those of other
 * drivers. */
static test_program build_for_driver(test_binary binary) {
    spirv_target target = *device_target();
    if ((target.features & SPIRV_FEATURE_SUB_GROUP_BALLOT) && target.sub_group_sizes) {
        target.features |= SPIRV_FEATURE_SUB_GROUPS;
        target.faults &= ~SPIRV_FAULT_BIT(SPIRV_FAULT_BARRIER_CHOICE);
    }
    spirv_format format = device_is_native() ? SPIRV_FORMAT_BINARY : SPIRV_FORMAT_OPENCL_C;
    return build_exactly(binary, (spirv_options){format, &target});
}

static void check_work_groups(const test_program *program) {
    RUN(program, "work_groups", ((test_range){{2 * (size_t)WIDTH, HEIGHT}, {WIDTH, HEIGHT}}), BUFFER(rows));
    for (int index = 0; index < 2 * ITEMS; index++) {
        int item = index % ITEMS;
        totals through = add_up(0, item + 1, INT64_MIN);
        int64_t expected[] = {add_up(0, ITEMS, INT64_MIN).sum,
                              through.least,
                              (through.sum - input(item)) * (INT64_C(1) << 32),
                              through.most,
                              input(WIDTH + 3),
                              false};
        expect_row("work_groups", index, expected, LENGTH(expected));
    }
}

typedef struct {
    int id, lane, size, count, start;
} position;

/* Every driver here cuts sub-groups from a run of consecutive work-items, all as large as the first except the last.
 * The run is the whole group, or for some drivers each of its rows. */
static position locate(const test_program *program, const char *kernel, int row_length, int item) {
    int width = (int)emitted(program, kernel)->sub_group_size;
    int run = !width && spirv_has_fault(device_target(), SPIRV_FAULT_SUB_GROUPS_BY_ROW) ? row_length : ITEMS;
    if (!width) width = (int)rows[0][2];
    cr_assert_gt(width, 0);
    int per_run = (run + width - 1) / width, place = item % run, lane = place % width, left = run - (place - lane);
    return (position){item / run * per_run + place / width, lane, left < width ? left : width, ITEMS / run * per_run,
                      item - lane};
}

static void check_sub_groups(const test_program *program) {
    RUN(program, "sub_groups", ((test_range){{2 * (size_t)WIDTH, HEIGHT}, {WIDTH, HEIGHT}}), BUFFER(rows));
    for (int index = 0; index < 2 * ITEMS; index++) {
        int item = index % ITEMS;
        position at = locate(program, "sub_groups", WIDTH, item);
        totals all = add_up(at.start, at.start + at.size, INT64_MIN), through = add_up(at.start, item + 1, INT64_MIN);
        int64_t expected[] = {at.id,        at.lane,         at.size,
                              at.count,     all.sum,         (through.sum - input(item)) * (INT64_C(1) << 32),
                              through.most, input(at.start), all.most > 9};
        expect_row("sub_groups", index, expected, LENGTH(expected));
    }
}

static void check_collectives(test_binary binary) {
    test_program program = build_for_driver(binary);
    check_work_groups(&program);
    check_sub_groups(&program);
    release(&program);
}

Test(groups, from_llvm_spirv) {
    check_collectives(EMBEDDED(groups_llvm_O2));
}

Test(groups, from_clang) {
    check_collectives(EMBEDDED(groups_clang_O2));
}

static void check_lanes(const test_program *program) {
    RUN(program, "lanes", RANGE(ITEMS, ITEMS), BUFFER(rows));
    for (int item = 0; item < ITEMS; item++) {
        position at = locate(program, "lanes", ITEMS, item);
        totals active = add_up(at.start, at.start + at.size, 0);
        int64_t expected[] = {at.id,
                              at.lane,
                              at.size,
                              input(at.start + at.size - 1 - at.lane),
                              input(item - (at.lane > 0)),
                              at.lane,
                              active.odd_lanes,
                              add_up(at.start, item, 0).sum,
                              active.bits,
                              input(active.first),
                              item == active.first};
        expect_row("lanes", item, expected, input(item) < 0 ? 6 : LENGTH(expected));
    }
}

Test(groups, shuffles_and_divergent_lanes) {
    test_program program = build(EMBEDDED(lanes_llvm_O2));
    check_lanes(&program);
    release(&program);
}

Test(groups, a_required_size_is_kept) {
    test_program program = build(EMBEDDED(lanes_8));
    check_lanes(&program);
    cr_expect_eq(rows[0][2], 8);
    release(&program);
}
