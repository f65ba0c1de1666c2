/* Mapping, and the safety of the pool's reuse. */
#include "tests/support/fixture.h"

DEVICE_SUITE(memory);

enum { N = 4096 };

Test(memory, every_kind_maps_for_reading_and_writing) {
    ambi_kernel *mix_in = test_kernel("mix_in");
    for (ambi_memory_kind kind = AMBI_MEMORY_DEVICE; kind <= AMBI_MEMORY_SHARED; kind++) {
        new_buffer(kind, 100); /* so that the next is not at the start of its slab */
        ambi_buffer *buffer = new_buffer(kind, sizeof(uint32_t[N]));
        uint32_t *words;
        OK(ambi_map(queue, buffer, 0, sizeof(uint32_t[N]), AMBI_ACCESS_WRITE, (void **)&words));
        for (uint32_t i = 0; i < N; i++) words[i] = i;
        OK(ambi_unmap(queue, buffer, words));
        INVALID(ambi_unmap(queue, buffer, words), "unmapped already");
        OK(AMBI_LAUNCH(queue, mix_in, ambi_range_1d(N), buffer, 1));

        ambi_buffer *view = new_view(buffer, 40, 400);
        OK(ambi_map_async(queue, view, 4, 8, AMBI_ACCESS_READ_WRITE, (void **)&words));
        OK(ambi_queue_finish(queue));
        expect_bytes(words, (uint32_t[]){11 * 31 + 1, 12 * 31 + 1}, 8);
        words[1] = 5;
        OK(ambi_unmap(queue, view, words));
        expect_bytes(download(view), (uint32_t[]){10 * 31 + 1, 11 * 31 + 1, 5, 13 * 31 + 1}, 16);

        /* Neither waiting for a mapping nor ending it is compulsory. */
        OK(ambi_map_async(queue, buffer, 0, 64, AMBI_ACCESS_READ, (void **)&words));
        OK(ambi_unmap(queue, buffer, words));
        OK(ambi_map_async(queue, buffer, 0, 64, AMBI_ACCESS_READ, (void **)&words));
    }
}

Test(memory, mappings_overlap_only_for_reading) {
    for (ambi_memory_kind kind = AMBI_MEMORY_DEVICE; kind <= AMBI_MEMORY_SHARED; kind++) {
        ambi_buffer *buffer = filled(new_buffer(kind, 64), 7), *view = new_view(buffer, 16, 48);
        uint32_t *first, *second, *written, *refused;
        OK(ambi_map(queue, buffer, 0, 24, AMBI_ACCESS_READ, (void **)&first));
        OK(ambi_map(queue, view, 0, 16, AMBI_ACCESS_READ, (void **)&second));
        INVALID(ambi_map(queue, view, 15, 2, AMBI_ACCESS_WRITE, (void **)&refused), "mapped already");
        OK(ambi_map(queue, view, 16, 4, AMBI_ACCESS_WRITE, (void **)&written));
        INVALID(ambi_map(queue, buffer, 35, 1, AMBI_ACCESS_READ, (void **)&refused), "mapped already");
        *written = first[5] + second[1];
        OK(ambi_unmap(queue, buffer, first));
        OK(ambi_unmap(queue, view, second));
        OK(ambi_unmap(queue, view, written));
        expect_bytes(download(view), (uint32_t[]){7, 7, 7, 7, 14, 7}, 24);
    }
}

/* The first buffer starts its slab, and the second lies in the same one. */
Test(memory, a_mapping_serves_as_host_memory_for_another_buffer) {
    for (ambi_memory_kind kind = AMBI_MEMORY_DEVICE; kind <= AMBI_MEMORY_SHARED; kind++) {
        ambi_buffer *mapped = filled(new_buffer(kind, 64), 1), *other = filled(new_buffer(kind, 64), 2);
        void *address;
        OK(ambi_map(queue, mapped, 0, 64, AMBI_ACCESS_READ_WRITE, &address));
        OK(ambi_write(queue, other, 0, address, 64));
        expect_all(other, 1);
        OK(ambi_read(queue, filled(other, 3), 0, address, 64));
        OK(ambi_unmap(queue, mapped, address));
        expect_all(mapped, 3);
    }
}

Test(memory, a_mapping_lasts_for_the_commands_queued_before_its_end) {
    ambi_queue *other = new_queue(0);
    ambi_buffer *copy = new_buffer(AMBI_MEMORY_DEVICE, MIB), *source;
    for (ambi_memory_kind kind = AMBI_MEMORY_DEVICE; kind <= AMBI_MEMORY_SHARED; kind++) {
        void *address;
        OK(ambi_buffer_create(context, kind, MIB, &source));
        OK(ambi_map(queue, filled(source, kind + 1), 0, MIB, AMBI_ACCESS_READ, &address));
        keep_busy(queue);
        OK(ambi_write_async(queue, copy, 0, address, MIB));
        OK(ambi_unmap(queue, source, address));
        OK(ambi_buffer_release(source));
        OK(ambi_fill(other, new_buffer(kind, MIB), 0, "x", 1, MIB));
        OK(ambi_queue_finish(other));
        expect_all(copy, kind + 1);
    }
}

Test(memory, nothing_is_queued_on_mapped_bytes) {
    ambi_kernel *mix_in = test_kernel("mix_in");
    ambi_range range = ambi_range_1d(16);
    ambi_buffer *other = filled(new_buffer(AMBI_MEMORY_DEVICE, 128), 5);
    for (unsigned i = 0; i < 6; i++) {
        ambi_buffer *buffer = filled(new_buffer((ambi_memory_kind)(i / 2), 128), 1);
        ambi_buffer *low = new_view(buffer, 0, 64), *high = new_view(buffer, 64, 64);
        uint32_t words[32] = {0};
        void *address;
        OK(AMBI_LAUNCH(queue, mix_in, range, high, 0));
        OK(ambi_map(queue, buffer, 68, 4, i % 2 ? AMBI_ACCESS_READ : AMBI_ACCESS_READ_WRITE, &address));
        INVALID(AMBI_LAUNCH(queue, mix_in, range, high, 0), "argument 0: the buffer is mapped at offset 4");
        INVALID(AMBI_LAUNCH(queue, mix_in, range, buffer, 0), "mapped at offset 68");
        INVALID(ambi_fill(queue, buffer, 1, "abcd", 4, 124), "mapped");
        INVALID(ambi_copy(queue, other, 0, high, 0, 64), "mapped");
        INVALID(ambi_copy(queue, high, 0, other, 0, 64), "mapped");
        INVALID(ambi_copy_between(queue, other, 0, queue, high, 0, 64), "mapped");
        INVALID(ambi_write(queue, buffer, 0, words, 128), "mapped");
        INVALID(ambi_read_async(queue, high, 0, words, 64), "mapped");
        INVALID(ambi_write_rows(queue, high, (ambi_layout){0}, (const void *[]){words}, (ambi_extent){64, 1, 1}),
                "mapped");
        INVALID(AMBI_EVALUATE(queue, "y = y + 1", 16, ambi_operand_buffer("y", AMBI_TYPE_UINT32, high)), "mapped");

        OK(AMBI_LAUNCH(queue, mix_in, range, low, 2));
        OK(ambi_unmap(queue, buffer, address));
        OK(AMBI_LAUNCH(queue, mix_in, range, high, 3));
        expect_all(low, 33);
        expect_all(high, 31 * 31 + 3);
    }
    expect_all(other, 5);
}

Test(memory, a_graph_is_refused_whole_while_one_of_its_buffers_is_mapped) {
    ambi_buffer *first = filled(new_buffer(AMBI_MEMORY_HOST, 64), 1),
                *second = filled(new_buffer(AMBI_MEMORY_HOST, 64), 1);
    ambi_graph *graph;
    void *address;
    OK(ambi_map(queue, second, 0, 64, AMBI_ACCESS_READ, &address));
    OK(ambi_graph_begin(queue));
    filled(filled(first, 2), 3);
    OK(ambi_copy(queue, second, 0, first, 0, 64));
    OK(ambi_graph_end(queue, NULL, &graph));
    INVALID(ambi_graph_launch(queue, graph), "mapped");
    expect_all(first, 1);
    OK(ambi_unmap(queue, second, address));
    OK(ambi_graph_launch(queue, graph));
    expect_all(second, 3);
    OK(ambi_graph_release(graph));
}

Test(memory, hundreds_of_mappings_clash_exactly_where_they_overlap) {
    enum { SIZE = 8192, SLOTS = 300, STEPS = 3000 };
    ambi_buffer *buffer = new_buffer(AMBI_MEMORY_HOST, SIZE);
    struct {
        void *address;
        size_t start, end;
        bool writes;
    } open[SLOTS] = {0};
    uint64_t random = 5;
    for (size_t step = 0; step < STEPS; step++) {
        size_t slot = next_random(&random) % SLOTS;
        if (open[slot].address) OK(ambi_unmap(queue, buffer, open[slot].address));
        open[slot].address = NULL;
        size_t start = slot * 27 % (SIZE - 100), end = start + 1 + next_random(&random) % 100;
        bool writes = next_random(&random) % 3 == 0, clashes = false;
        for (size_t i = 0; i < SLOTS; i++)
            clashes |= open[i].address && (writes || open[i].writes) && open[i].start < end && start < open[i].end;
        ambi_status status = ambi_map_async(queue, buffer, start, end - start,
                                            writes ? AMBI_ACCESS_WRITE : AMBI_ACCESS_READ, &open[slot].address);
        cr_assert_eq(status, clashes ? AMBI_ERROR_INVALID_ARGUMENT : AMBI_OK, "step %zu", step);
        open[slot].start = start;
        open[slot].end = end;
        open[slot].writes = writes;
    }
}

Test(memory, what_is_written_to_hundreds_of_open_mappings_arrives) {
    enum { COUNT = 200 };
    ambi_buffer *buffer = filled(new_buffer(AMBI_MEMORY_HOST, sizeof(uint32_t[COUNT])), 1);
    uint32_t *words[COUNT];
    for (size_t i = 0; i < COUNT; i++)
        OK(ambi_map_async(queue, buffer, 4 * i, 4, AMBI_ACCESS_READ_WRITE, (void **)&words[i]));
    OK(ambi_queue_finish(queue));
    for (size_t i = COUNT; i-- > 0;) {
        *words[i] += 2;
        OK(ambi_unmap(queue, buffer, words[i]));
    }
    OK(AMBI_LAUNCH(queue, test_kernel("mix_in"), ambi_range_1d(COUNT), buffer, 0));
    expect_all(buffer, 3 * 31);
}

Test(memory, released_graphs_give_their_buffers_back_at_once) {
    for (uint32_t round = 0; round < 40; round++) {
        ambi_buffer *buffer;
        ambi_graph *graph;
        OK(ambi_buffer_create(context, AMBI_MEMORY_DEVICE, MIB, &buffer));
        OK(ambi_graph_begin(queue));
        filled(buffer, round);
        OK(ambi_graph_end(queue, NULL, &graph));
        OK(ambi_graph_launch(queue, graph));
        OK(ambi_graph_release(graph));
        if (round == 39) expect_all(buffer, round);
        OK(ambi_buffer_release(buffer));
    }
    ambi_memory_stats stats = {.size = sizeof stats};
    OK(ambi_memory_get_stats(context, &stats));
    cr_assert_eq(stats.peak_reserved_bytes, MIB);
}

/* Queues past the 63rd are told apart in another way than the first. */
Test(memory, temporaries_stay_apart_on_a_hundred_queues) {
    enum { QUEUES = 100 };
    ambi_kernel *add = test_kernel("add");
    ambi_queue *queues[QUEUES];
    ambi_buffer *results[QUEUES];
    for (int i = 0; i < QUEUES; i++) {
        queues[i] = new_queue(0);
        results[i] = new_buffer(AMBI_MEMORY_DEVICE, 256);
    }
    for (uint32_t i = 0; i < QUEUES; i++) {
        ambi_queue *producer = queues[i * 7 % QUEUES];
        ambi_buffer *temporary;
        ambi_event *ready;
        OK(ambi_buffer_create(context, AMBI_MEMORY_DEVICE, 256, &temporary));
        OK(ambi_fill(producer, temporary, 0, &i, sizeof i, 256));
        OK(ambi_event_record(producer, &ready));
        OK(ambi_queue_wait_event(queues[i], ready));
        OK(AMBI_LAUNCH(queues[i], add, ambi_range_1d(64), results[i], temporary, temporary));
        OK(ambi_event_release(ready));
        OK(ambi_buffer_release(temporary));
        if (i % 10 == 0) OK(ambi_queue_finish(producer));
    }
    for (uint32_t i = QUEUES; i-- > 0;) {
        OK(ambi_queue_finish(queues[i]));
        expect_all(results[i], 2 * i);
    }
    ambi_memory_stats stats = {.size = sizeof stats};
    OK(ambi_memory_get_stats(context, &stats));
    cr_assert_eq(stats.live_bytes, (size_t)QUEUES * 256);
}

Test(memory, a_block_used_on_two_queues_is_reused_at_once_on_a_third) {
    enum { COUNT = 1 << 18, ROUNDS = 6 };
    ambi_queue *readers[] = {new_queue(0), new_queue(0)};
    ambi_kernel *add = test_kernel("add");
    ambi_buffer *results[ROUNDS][2];
    for (int i = 0; i < ROUNDS * 2; i++)
        results[i / 2][i % 2] = new_buffer(AMBI_MEMORY_DEVICE, sizeof(uint32_t[COUNT]));

    ambi_memory_stats before = {.size = sizeof before}, after = before;
    OK(ambi_memory_get_stats(context, &before));
    for (uint32_t round = 0; round < ROUNDS; round++) {
        ambi_buffer *shared;
        ambi_event *ready;
        OK(ambi_buffer_create(context, AMBI_MEMORY_DEVICE, sizeof(uint32_t[COUNT]), &shared));
        filled(shared, round + 1);
        OK(ambi_event_record(queue, &ready));
        for (int i = 0; i < 2; i++) {
            OK(ambi_queue_wait_event(readers[i], ready));
            OK(AMBI_LAUNCH(readers[i], add, ambi_range_1d(COUNT), results[round][i], shared, shared));
        }
        OK(ambi_event_release(ready));
        OK(ambi_buffer_release(shared));
    }
    OK(ambi_memory_get_stats(context, &after));
    cr_assert_eq(after.driver_allocations, before.driver_allocations + 1, "the block was not reused");
    for (int i = 0; i < 2; i++) OK(ambi_queue_finish(readers[i]));
    for (uint32_t i = 0; i < ROUNDS * 2; i++) expect_all(results[i / 2][i % 2], 2 * (i / 2 + 1));
}

Test(memory, buffers_of_mixed_sizes_never_share_bytes) {
    enum { LIVE = 24, STEPS = 300 };
    ambi_queue *queues[] = {queue, new_queue(0)};
    struct {
        ambi_buffer *buffer;
        ambi_queue *user;
        size_t size;
        uint32_t mark;
    } live[LIVE] = {0};
    uint64_t random = 13;
    for (uint32_t step = 0; step < STEPS; step++) {
        size_t i = step < LIVE ? step : next_random(&random) % LIVE;
        if (live[i].buffer && step % 3 == 0) {
            uint32_t ends[2];
            OK(ambi_read_async(live[i].user, live[i].buffer, 0, &ends[0], 4));
            OK(ambi_read(live[i].user, live[i].buffer, live[i].size - 4, &ends[1], 4));
            expect_bytes(ends, (uint32_t[]){live[i].mark, live[i].mark}, sizeof ends);
        }
        OK(ambi_buffer_release(live[i].buffer));
        live[i].size = 4 * (1 + next_random(&random) % ((size_t)1 << step % 19));
        live[i].user = queues[next_random(&random) % 2];
        live[i].mark = step;
        OK(ambi_buffer_create(context, AMBI_MEMORY_DEVICE, live[i].size, &live[i].buffer));
        OK(ambi_fill(live[i].user, live[i].buffer, 0, &step, sizeof step, live[i].size));
    }
    OK(ambi_queue_finish(queues[1]));
    for (size_t i = 0; i < LIVE; i++) {
        expect_all(live[i].buffer, live[i].mark);
        OK(ambi_buffer_release(live[i].buffer));
    }
    ambi_memory_stats stats = {.size = sizeof stats};
    OK(ambi_memory_trim(context));
    OK(ambi_memory_get_stats(context, &stats));
    cr_assert(stats.live_bytes == 0 && stats.reserved_bytes == 0 && stats.buffers_created == STEPS);
}

Test(memory, empty_and_impossible_sizes) {
    ambi_buffer *empty = new_buffer(AMBI_MEMORY_DEVICE, 0), *huge;
    OK(AMBI_LAUNCH(queue, test_kernel("mix_in"), ambi_range_1d(0), empty, 1));
    OK(ambi_buffer_wrap(context, NULL, 0, &empty)); /* as an empty std::vector has it */
    OK(ambi_buffer_release(empty));
    REFUSED(ambi_buffer_create(context, AMBI_MEMORY_DEVICE, SIZE_MAX, &huge), AMBI_ERROR_OUT_OF_DEVICE_MEMORY,
            "more than");
    INVALID(ambi_buffer_create(context, (ambi_memory_kind)7, 4, &huge), "ambi_memory_kind");
    expect_all(filled(new_buffer(AMBI_MEMORY_DEVICE, 16), 3), 3);
}

Test(memory, both_sides_of_four_gib) {
    const size_t boundary = (size_t)1 << 32;
    if (device->max_buffer_size < boundary + MIB) cr_skip_test("the device allows no buffer over 4 GiB");
    ambi_kernel *mix_in = test_kernel("mix_in");
    ambi_buffer *large = new_buffer(AMBI_MEMORY_DEVICE, boundary + MIB);
    ambi_buffer *start = filled(new_view(large, 0, 4 * KIB), 1);
    ambi_buffer *across = filled(new_view(large, boundary - 2 * KIB, 4 * KIB), 2);
    OK(AMBI_LAUNCH(queue, mix_in, ambi_range_1d(KIB), across, 1));
    OK(AMBI_LAUNCH(queue, mix_in, ((ambi_range){1, {KIB}, {0}, {(boundary - 2 * KIB) / 4}}), large, 1));
    expect_all(across, (2 * 31 + 1) * 31 + 1);
    expect_all(start, 1);
}
