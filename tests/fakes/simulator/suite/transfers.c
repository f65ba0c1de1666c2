/* Copies and fills. */
#include "rig.h"

TWINS(transfers, copy_past_the_end, DEFAULTS, "bounds: 9 bytes at offset 0") {
    copy(rig.list, device_memory(8), host_memory(16), wrong ? 9 : 8);
    finish(rig.list);
}

TWINS(transfers, copy_onto_itself, DEFAULTS, "region: *overlap") {
    char *memory = device_memory(16);
    copy(rig.list, memory + (wrong ? 7 : 8), memory, 8);
    finish(rig.list);
}

TWINS(transfers, pageable_source_changed_early, DEFAULTS, "pageable: *changed or freed before the copy ran") {
    int *memory = device_memory(4);
    volatile int value = 7;
    copy(rig.list, memory, (const int *)&value, 4);
    if (!wrong) finish(rig.list);
    value = 8;
    CHECK(read_int(memory) == 7);
}

SCENARIO(transfers, pageable_source_filled_behind_a_gate, DEFAULTS) {
    int *memory = device_memory(4), value = 0;
    ze_event_handle_t gate = make_event();
    OK(zeCommandListAppendMemoryCopy(rig.list, memory, &value, 4, NULL, 1, &gate));
    value = 7;
    OK(zeEventHostSignal(gate));
    CHECK(read_int(memory) == 7);
}

SCENARIO(transfers, a_recent_driver_takes_a_pageable_source_before_earlier_commands_have_run, RECENT_DRIVER) {
    enum { COUNT = 4096 };
    static int values[COUNT];
    int *first = device_memory(sizeof values), *second = device_memory(sizeof values);
    fill(rig.list, first, 7, sizeof values, NULL);
    barrier(rig.list);
    copy(rig.list, values, first, sizeof values);
    barrier(rig.list);
    copy(rig.list, second, values, sizeof values);
    CHECK(read_int(second) == 0 && values[0] == 7);
}

SCENARIO(transfers, a_recent_driver_sometimes_copies_inside_the_call, RECENT_DRIVER) {
    int copied_at_once = 0;
    const int source = 7;
    for (int i = 0; i < 32; i++) {
        int destination = 0;
        copy(rig.list, &destination, &source, 4);
        copied_at_once += destination == 7;
        finish(rig.list);
    }
    CHECK(copied_at_once > 0 && copied_at_once < 32);
}

TWINS(transfers, small_copy_in_a_large_allocation, DEFAULTS, "large-buffer: a compute engine moves 4 bytes") {
    rig.group = wrong ? COMPUTE_GROUP : COPY_GROUP;
    rig.list = make_immediate_list(0);
    read_int(device_memory(5 * GIB));
}

/* ---- Fills ---- */

static void fill_with_letters(char *address, size_t pattern_size, size_t size) {
    static const char letters[] = "abcdefghijklmnopqrstuvwxyzABCDEF";
    OK(zeCommandListAppendMemoryFill(rig.list, address, letters, pattern_size, size, NO_EVENTS));
    finish(rig.list);
    for (size_t i = 0; i < size; i++) CHECK(address[i] == letters[i % pattern_size]);
}

TWINS(transfers, pattern_not_a_power_of_two, DEFAULTS, "fill: *not a power of two") {
    fill_with_letters(host_memory(24), wrong ? 3 : 8, 24);
}

TWINS(transfers, pattern_does_not_divide_the_size, DEFAULTS, "fill: *does not divide") {
    fill_with_letters(host_memory(24), 8, wrong ? 20 : 16);
}

TWINS(transfers, pattern_does_not_divide_the_address, DEFAULTS, "fill: *does not divide") {
    fill_with_letters((char *)host_memory(24) + (wrong ? 4 : 8), 8, 16);
}

TWINS(transfers, pairs_between_words, DEFAULTS, "fill: *aligned 4-byte stores") {
    fill_with_letters((char *)host_memory(24) + (wrong ? 2 : 4), 2, 16);
}

TWINS(transfers, pattern_too_large_for_the_copy_engine, DEFAULTS, "fill: a pattern of 32 bytes") {
    rig.group = wrong ? COPY_GROUP : COMPUTE_GROUP;
    rig.list = make_immediate_list(0);
    fill_with_letters(host_memory(64), 32, 64);
}

TWINS(transfers, on_an_engine_that_only_computes, DEFAULTS, "engine: a copy or fill") {
    rig.device = rig.devices[1];
    rig.group = wrong ? 0 : COMPUTE_GROUP;
    rig.list = make_immediate_list(0);
    copy(rig.list, host_memory(8), host_memory(8), 8);
    finish(rig.list);
}

TWINS(transfers, fill_of_pageable_memory, DEFAULTS, "fill: *not in an allocation") {
    char pageable[8];
    fill_with_letters(wrong ? pageable : host_memory(8), 1, 8);
}

/* ---- Regions, in boxes of 8 x 4 x 4 bytes ---- */

enum { ROW = 8, SLICE = 32, BOX = 128 };

static void copy_region(void *destination, ze_copy_region_t to, const void *source, ze_copy_region_t from) {
    OK(zeCommandListAppendMemoryCopyRegion(rig.list, destination, &to, ROW, SLICE, source, &from, ROW, SLICE,
                                           NO_EVENTS));
    finish(rig.list);
}

SCENARIO(transfers, a_region_moves_exactly_its_bytes, DEFAULTS) {
    unsigned char *source = host_memory(BOX), *destination = host_memory(BOX);
    for (int i = 0; i < BOX; i++) source[i] = (unsigned char)i;
    memset(destination, 0, BOX);
    copy_region(destination, (ze_copy_region_t){0, 0, 0, 3, 2, 2}, source, (ze_copy_region_t){5, 1, 2, 3, 2, 2});
    for (int i = 0; i < BOX; i++) {
        bool is_inside = i % ROW < 3 && i % SLICE / ROW < 2 && i / SLICE < 2;
        CHECK(destination[i] == (is_inside ? i + 5 + ROW + 2 * SLICE : 0));
    }
}

TWINS(transfers, regions_of_different_extents, DEFAULTS, "region: *differ in extent") {
    copy_region(device_memory(BOX), (ze_copy_region_t){0, 0, 0, 4, 2, 0}, device_memory(BOX),
                (ze_copy_region_t){0, 0, 0, 4, wrong ? 3 : 2, 0});
}

/* In the legal twin, the rows of the two regions interleave. */
TWINS(transfers, regions_that_overlap, DEFAULTS, "region: *overlap") {
    char *box = device_memory(BOX);
    copy_region(box, (ze_copy_region_t){wrong ? 3 : 4, 1, 0, 4, 2, 0}, box, (ze_copy_region_t){0, 0, 0, 4, 2, 0});
}

TWINS(transfers, region_past_the_end, DEFAULTS, "bounds: ") {
    ze_copy_region_t region = {4, 2, wrong ? 3 : 2, 4, 2, 2};
    copy_region(device_memory(BOX), region, device_memory(BOX), region);
}

static void copy_one_slice_by_origin(bool wrong) {
    (void)wrong;
    ze_copy_region_t region = {0, 0, 1, 4, 2, 1};
    copy_region(device_memory(BOX), region, device_memory(BOX), region);
}

static void copy_from_pitched_pageable_memory(bool wrong) {
    (void)wrong;
    char pageable[BOX] = {0};
    ze_copy_region_t region = {0, 0, 0, 4, 2, 0};
    copy_region(device_memory(BOX), region, pageable, region);
}

Test(transfers, the_old_driver_mishandles_some_regions) {
    expect_breach(copy_one_slice_by_origin, DEFAULTS, "region: *z origin");
    expect_pass(copy_one_slice_by_origin, RECENT_DRIVER);
    expect_breach(copy_from_pitched_pageable_memory, DEFAULTS, "pageable: *pitched");
    expect_pass(copy_from_pitched_pageable_memory, RECENT_DRIVER);
}
