/* Wrapped memory, which behaves the same whether the device uses it in place or has a copy. */
#include "tests/support/fixture.h"
#include "tests/support/system.h"

DEVICE_SUITE(wrap);

enum { N = 4096 };

static uint32_t *ramp(void) {
    uint32_t *words = (uint32_t *)scratch(sizeof(uint32_t[N + 1])) + 1;
    for (uint32_t i = 0; i < N; i++) words[i] = i;
    return words;
}

static ambi_buffer *wrap(uint32_t *words, size_t count) {
    ambi_buffer *buffer;
    OK(ambi_buffer_wrap(context, words, count * sizeof *words, &buffer));
    return buffer;
}

Test(wrap, is_up_to_date_when_mapped) {
    uint32_t *own = ramp(), *mapped;
    ambi_buffer *buffer = wrap(own, N);
    OK(AMBI_LAUNCH(queue, test_kernel("mix_in"), ambi_range_1d(N), buffer, 2));
    OK(ambi_map(queue, buffer, 8, 400, AMBI_ACCESS_READ_WRITE, (void **)&mapped));
    cr_assert_eq(mapped, own + 2);
    cr_assert_eq(own[50], 50 * 31 + 2);
    own[3] = 9;
    OK(ambi_unmap(queue, buffer, mapped));
    expect_bytes(download(buffer), (uint32_t[]){2, 33, 64, 9, 126}, 20);
    OK(ambi_map_async(queue, filled(buffer, 4), 0, 16, AMBI_ACCESS_READ, (void **)&mapped));
    OK(ambi_queue_finish(queue));
    cr_assert_eq(own[3], 4);
    OK(ambi_buffer_release(buffer));

    ambi_memory_stats stats = {.size = sizeof stats};
    OK(ambi_memory_get_stats(context, &stats));
    if (device->type == AMBI_DEVICE_CPU) cr_assert_eq(stats.buffers_created, 0);
}

Test(wrap, is_up_to_date_once_released_and_finished_in_either_order) {
    ambi_kernel *mix_in = test_kernel("mix_in");
    for (uint32_t round = 0; round < 4; round++) {
        uint32_t *own = ramp();
        ambi_buffer *buffer = wrap(own, N);
        OK(AMBI_LAUNCH(queue, mix_in, ambi_range_1d(N), buffer, round));
        if (round % 2) OK(ambi_queue_finish(queue));
        OK(ambi_buffer_release(buffer));
        OK(ambi_queue_finish(queue));
        for (uint32_t i = 0; i < N; i++) cr_assert_eq(own[i], i * 31 + round);
    }
}

Test(wrap, a_view_or_a_graph_may_outlive_the_buffer) {
    uint32_t *own = ramp();
    ambi_buffer *buffer = wrap(own, N), *view;
    ambi_graph *graph;
    OK(ambi_buffer_view(buffer, 64, 64, &view));
    OK(ambi_buffer_release(buffer));
    OK(ambi_graph_begin(queue));
    OK(AMBI_LAUNCH(queue, test_kernel("mix_in"), ambi_range_1d(16), view, 1));
    OK(ambi_graph_end(queue, NULL, &graph));
    OK(ambi_buffer_release(filled(view, 0)));
    OK(ambi_queue_finish(queue));
    expect_bytes(own + 15, (uint32_t[]){15, 0}, 8);
    for (uint32_t wanted = 1; wanted <= 32; wanted += 31) {
        OK(ambi_graph_launch(queue, graph));
        OK(ambi_queue_finish(queue));
        expect_bytes(own + 31, (uint32_t[]){wanted, 32}, 8);
    }
    own[31] = 77;
    OK(ambi_graph_release(graph));
    cr_assert_eq(own[31], 77);
}

Test(wrap, a_release_keeps_what_the_host_wrote_to_an_open_mapping) {
    uint32_t *own = ramp(), *mapped;
    ambi_buffer *buffer = filled(wrap(own, N), 6);
    OK(ambi_map(queue, buffer, 4, 4, AMBI_ACCESS_WRITE, (void **)&mapped));
    *mapped = 8;
    OK(ambi_buffer_release(buffer));
    OK(ambi_queue_finish(queue));
    expect_bytes(own, (uint32_t[]){6, 8, 6}, 12);
}

Test(wrap, read_only_memory_is_never_written) {
    uint32_t *own = read_only_copy(ramp(), sizeof(uint32_t[N])), *mapped;
    ambi_buffer *buffer = wrap(own, N), *sums = new_buffer(AMBI_MEMORY_DEVICE, sizeof(uint32_t[N]));
    for (int round = 0; round < 2; round++) {
        OK(AMBI_LAUNCH(queue, test_kernel("add"), ambi_range_1d(N), sums, buffer, buffer));
        OK(ambi_map(queue, buffer, 0, sizeof(uint32_t[N]), AMBI_ACCESS_READ, (void **)&mapped));
        cr_assert_eq(mapped[9], 9);
        OK(ambi_unmap(queue, buffer, mapped));
        OK(ambi_map_async(queue, buffer, 0, 64, AMBI_ACCESS_READ, (void **)&mapped));
        OK(ambi_unmap(queue, buffer, mapped));
        /* This kernel could write to it, but is told of no elements. */
        OK(AMBI_LAUNCH(queue, test_kernel("saxpy"), ambi_range_1d(N), buffer, sums, 1.0f, 0));
    }
    OK(ambi_buffer_release(buffer));
    cr_assert_eq(((uint32_t *)download(sums))[9], 18);
}

Test(wrap, a_part_that_is_wrapped_again_has_the_same_bytes) {
    uint32_t *own = ramp();
    ambi_buffer *whole = wrap(own, N), *part = wrap(own + 1024, 1024);
    expect_bytes(download(part), own + 1024, 4096);
    filled(whole, 3);
    expect_all(part, 3);
    OK(ambi_buffer_release(whole));
    cr_assert(own[0] == 3 && own[1024] == 3);
    own[0] = 1; /* it is the caller's again */
    OK(ambi_buffer_release(filled(part, 4)));
    OK(ambi_queue_finish(queue));
    cr_assert(own[0] == 1 && own[1024] == 4 && own[2048] == 3);
}

Test(wrap, bytes_that_are_mapped_through_another_buffer_are_refused) {
    uint32_t *own = ramp(), seven = 7;
    ambi_buffer *whole = wrap(own, N), *part = wrap(own + 1024, 1024);
    void *mapped;
    OK(ambi_map(queue, whole, 4096 + 8, 4, AMBI_ACCESS_READ_WRITE, &mapped));
    cr_assert_eq(ambi_fill(queue, part, 0, &seven, 4, 12), AMBI_ERROR_INVALID_ARGUMENT);
    cr_assert(strstr(ambi_error_message(), "mapped at offset 8"), "%s", ambi_error_message());
    OK(ambi_fill(queue, part, 0, &seven, 4, 8));
    OK(ambi_unmap(queue, whole, mapped));
    expect_all(filled(part, 3), 3);
    OK(ambi_buffer_release(part));
    OK(ambi_buffer_release(whole));
    OK(ambi_queue_finish(queue));
}

Test(wrap, a_write_to_bytes_that_have_two_copies_is_refused) {
    uint32_t *own = ramp();
    ambi_buffer *early = filled(wrap(own, 2048), 5);
    OK(ambi_queue_finish(queue));
    ambi_buffer *late = wrap(own + 1024, 2048);
    expect_bytes((uint32_t *)download(late) + 1023, (uint32_t[]){5, 2048}, 8);
    OK(ambi_fill(queue, early, 0, "", 1, 4096));
    if (device->type != AMBI_DEVICE_CPU) INVALID(ambi_fill(queue, early, 0, "", 1, 4097), "wrapped twice");
    OK(ambi_buffer_release(early));
    OK(ambi_buffer_release(filled(late, 6)));
    OK(ambi_queue_finish(queue));
    expect_bytes(own + 1023, (uint32_t[]){0, 6}, 8);
}
