/* Writes, reads, copies and fills, compared with the same steps in host memory. */
#include "tests/support/fixture.h"

DEVICE_SUITE(transfer);

/* On both sides of the sizes at which a discrete device's transfers are staged. */
static const size_t sizes[] = {1, 4093, MIB + 1, 5 * MIB + 3, 33 * MIB + 5};

Test(transfer, blocking_round_trips_in_every_kind_of_memory) {
    for (ambi_memory_kind kind = AMBI_MEMORY_DEVICE; kind <= AMBI_MEMORY_SHARED; kind++) {
        for (size_t i = 0; i < 4; i++) {
            ambi_buffer *buffer = new_buffer(kind, sizes[i] + 7);
            char *source = noise(sizes[i], i), *wanted = noise(sizes[i], i), *got = scratch(sizes[i]);
            OK(ambi_write(queue, buffer, 7, source, sizes[i]));
            memset(source, 0, sizes[i]);
            OK(ambi_read(queue, buffer, 7, got, sizes[i]));
            expect_bytes(got, wanted, sizes[i]);
        }
    }
}

/* Each step takes what the one before has yet to deliver. */
Test(transfer, asynchronous_transfers_keep_the_queues_order) {
    for (size_t i = 1; i < sizeof sizes / sizeof *sizes; i += 3) {
        size_t size = sizes[i];
        ambi_buffer *first = new_buffer(AMBI_MEMORY_DEVICE, size), *second = new_buffer(AMBI_MEMORY_DEVICE, size);
        char *source = noise(size, i), *relay = scratch(size), *last = scratch(size);
        keep_busy(queue);
        OK(ambi_write_async(queue, first, 0, source, size));
        OK(ambi_read_async(queue, first, 0, relay, size));
        OK(ambi_write_async(queue, second, 0, relay, size));
        OK(ambi_fill(queue, first, 0, "x", 1, size));
        OK(ambi_read_async(queue, second, 0, last, size));
        OK(ambi_write(queue, first, 0, last, size));
        expect_bytes(download(first), source, size);
    }
}

Test(transfer, a_write_sees_what_another_queue_read_before_an_event) {
    size_t size = 3 * MIB;
    ambi_queue *other = new_queue(0);
    char *source = noise(size, 4), *relay = scratch(size);
    ambi_buffer *first = upload(source, size), *second = new_buffer(AMBI_MEMORY_DEVICE, size);
    OK(ambi_queue_finish(queue));
    ambi_event *read;
    keep_busy(other);
    OK(ambi_read_async(other, first, 0, relay, size));
    OK(ambi_event_record(other, &read));
    OK(ambi_queue_wait_event(queue, read));
    OK(ambi_event_release(read));
    OK(ambi_write(queue, second, 0, relay, size));
    expect_bytes(download(second), source, size);
}

Test(transfer, a_blocking_write_proves_nothing_about_earlier_work) {
    ambi_queue *other = new_queue(0);
    ambi_buffer *data = filled(new_buffer(AMBI_MEMORY_DEVICE, 4), 1);
    ambi_event *done;
    uint32_t got = 0;
    keep_busy(queue);
    filled(data, 2);
    OK(ambi_event_record(queue, &done));
    upload("four", 4);
    OK(ambi_event_wait(done));
    OK(ambi_read(other, data, 0, &got, sizeof got));
    cr_assert_eq(got, 2);
    OK(ambi_event_release(done));
}

Test(transfer, copies_and_fills_at_any_offset) {
    enum { SIZE = 3000 };
    char *wanted = noise(SIZE, 5), *pattern = noise(128, 6);
    ambi_buffer *buffer = upload(wanted, SIZE), *view = new_view(buffer, 3, SIZE - 3);
    uint64_t random = 7;
    for (int step = 0; step < 40; step++) {
        size_t unit = (size_t)1 << step % 8, size = next_random(&random) % 8 * unit;
        size_t to = next_random(&random) % 1000, from = next_random(&random) % 1000;
        OK(ambi_fill(queue, view, to, pattern, unit, size));
        for (size_t i = 0; i < size; i++) wanted[3 + to + i] = pattern[i % unit];
        OK(ambi_copy(queue, buffer, from, view, to, 700));
        memmove(wanted + from, wanted + 3 + to, 700);
        if (step % 4 == 3) expect_bytes(download(buffer), wanted, SIZE);
    }
}

static char *row_in(char *base, ambi_layout layout, ambi_extent extent, size_t row) {
    return base + layout.offset + row / extent.rows * layout.slice_pitch + row % extent.rows * layout.row_pitch;
}

static void copy_box_on_host(char *to, ambi_layout to_layout, char *from, ambi_layout from_layout, ambi_extent extent) {
    for (size_t row = 0; row < extent.rows * extent.slices; row++)
        memcpy(row_in(to, to_layout, extent, row), row_in(from, from_layout, extent, row), extent.row_size);
}

static void check_box(ambi_extent extent, ambi_layout a, ambi_layout b) {
    size_t size = a.offset + b.offset + (a.slice_pitch > b.slice_pitch ? a.slice_pitch : b.slice_pitch) * extent.slices;
    char *host = noise(size, 8), *first = noise(size, 9), *second = noise(size, 10);
    ambi_buffer *first_buffer = upload(first, size), *second_buffer = upload(second, size);

    OK(ambi_write_box(queue, first_buffer, a, host, b, extent));
    copy_box_on_host(first, a, host, b, extent);
    expect_bytes(download(first_buffer), first, size);

    OK(ambi_copy_box(queue, second_buffer, b, first_buffer, a, extent));
    copy_box_on_host(second, b, first, a, extent);
    expect_bytes(download(second_buffer), second, size);

    char *got = noise(size, 11), *wanted = noise(size, 11);
    OK(ambi_read_box(queue, second_buffer, b, got, a, extent));
    copy_box_on_host(wanted, a, second, b, extent);
    expect_bytes(got, wanted, size);
}

Test(transfer, boxes_touch_only_their_own_bytes) {
    check_box((ambi_extent){5, 3, 1}, (ambi_layout){2, 8, 24}, (ambi_layout){21, 11, 33});
    check_box((ambi_extent){7, 4, 3}, (ambi_layout){13, 7, 35}, (ambi_layout){0, 7, 28});
    check_box((ambi_extent){3, 1, 6}, (ambi_layout){1, 4, 12}, (ambi_layout){100, 9, 9});
    check_box((ambi_extent){1001, 700, 4}, (ambi_layout){5, 1024, 1024 * 701UL}, (ambi_layout){0, 1100, 1100 * 700UL});
    check_box((ambi_extent){MIB + 9, 2, 2}, (ambi_layout){5, MIB + 16, 2 * MIB + 32},
              (ambi_layout){0, MIB + 9, 2 * MIB + 18});
}

Test(transfer, a_box_moves_inside_its_own_buffer) {
    ambi_buffer *buffer = upload("abcdefghijkl", 12);
    OK(ambi_copy_box(queue, buffer, (ambi_layout){1, 4, 0}, buffer, (ambi_layout){0, 3, 0}, (ambi_extent){2, 3, 1}));
    expect_bytes(download(buffer), "aabdedehighl", 12);
}

Test(transfer, rows_come_from_and_go_to_separate_allocations) {
    enum { ROWS = 1000, ROW_SIZE = 1601 };
    ambi_extent extent = {ROW_SIZE, ROWS / 2, 2};
    ambi_layout layout = {3, 1700, (size_t)1700 * ROWS / 2};
    void *sources[ROWS], *results[ROWS];
    for (size_t row = 0; row < ROWS; row++) sources[row] = noise(ROW_SIZE, row), results[row] = scratch(ROW_SIZE);
    ambi_buffer *buffer = new_buffer(AMBI_MEMORY_DEVICE, (size_t)1700 * ROWS);
    OK(ambi_write_rows(queue, buffer, layout, (const void *const *)sources, extent));
    OK(ambi_read_rows(queue, buffer, layout, results, extent));
    char *whole = download(buffer);
    for (size_t row = 0; row < ROWS; row++) {
        expect_bytes(row_in(whole, layout, extent, row), sources[row], ROW_SIZE);
        expect_bytes(results[row], sources[row], ROW_SIZE);
    }
    results[17] = NULL;
    INVALID(ambi_read_rows(queue, buffer, layout, results, extent), "row 17 is NULL");
}

/* On the simulator's path this crosses from Level Zero to OpenCL and back. */
Test(transfer, copies_cross_contexts) {
    ambi_context *other;
    ambi_queue *other_queue;
    ambi_buffer *far;
    size_t size = 3 * MIB;
    OK(ambi_context_create(
        &(ambi_context_desc){sizeof(ambi_context_desc), AMBI_BACKEND_OPENCL, AMBI_SPIRV_AUTO, .device = "auto"},
        &other));
    OK(ambi_queue_create(other, NULL, &other_queue));
    OK(ambi_buffer_create(other, AMBI_MEMORY_DEVICE, size + 5, &far));
    char *source = noise(size, 12);
    ambi_buffer *back = new_buffer(AMBI_MEMORY_DEVICE, size), *last = new_buffer(AMBI_MEMORY_DEVICE, size);
    ambi_queue *second = new_queue(0);
    OK(ambi_copy_between(other_queue, far, 5, queue, upload(source, size), 0, size));
    OK(ambi_copy_between(second, back, 0, other_queue, far, 5, size));
    OK(ambi_copy_between(queue, last, 0, second, back, 0, size));
    OK(ambi_fill(second, back, 0, "x", 1, size));
    expect_bytes(download(last), source, size);
    INVALID(ambi_copy(queue, back, 0, far, 0, 1), "another context");
    OK(ambi_buffer_release(far));
    OK(ambi_queue_release(other_queue));
    OK(ambi_context_release(other));
}

Test(transfer, bad_ranges_are_named_and_change_nothing) {
    char bytes[16] = "";
    ambi_buffer *buffer = filled(new_buffer(AMBI_MEMORY_DEVICE, 16), 9), *view;
    INVALID(ambi_write(queue, buffer, 8, bytes, 9), "9 bytes at offset 8 go past the end of a buffer of 16");
    INVALID(ambi_read(queue, buffer, SIZE_MAX, bytes, 2), "past the end");
    INVALID(ambi_read_async(queue, buffer, 2, bytes, SIZE_MAX), "past the end");
    INVALID(ambi_write(queue, buffer, 0, NULL, 4), "NULL");
    INVALID(ambi_write(queue, NULL, 0, bytes, 4), "the buffer is NULL");
    INVALID(ambi_write(queue, new_view(buffer, 4, 4), 0, bytes, 5), "a buffer of 4");
    INVALID(ambi_copy(queue, buffer, 0, buffer, 12, 8), "past the end");
    INVALID(ambi_fill(queue, buffer, 0, bytes, 3, 12), "power of two");
    INVALID(ambi_fill(queue, buffer, 0, bytes, 8, 12), "whole number");
    INVALID(ambi_buffer_view(buffer, 17, 0, &view), "past the end");
    ambi_layout packed = {0, 0, 0};
    INVALID(ambi_write_box(queue, buffer, (ambi_layout){0, 8, 0}, bytes, packed, (ambi_extent){4, 3, 1}),
            "past the end");
    INVALID(ambi_write_box(queue, buffer, (ambi_layout){0, 3, 0}, bytes, packed, (ambi_extent){4, 2, 1}),
            "row pitch of 3");
    INVALID(ambi_write_box(queue, buffer, (ambi_layout){0, 2, 5}, bytes, packed, (ambi_extent){2, 2, 2}),
            "slice pitch of 5");
    INVALID(ambi_write_box(queue, buffer, packed, bytes, packed, (ambi_extent){4, SIZE_MAX / 4 + 2, 1}),
            "past the end");
    OK(ambi_write(queue, buffer, 16, NULL, 0));
    expect_all(buffer, 9);
}
