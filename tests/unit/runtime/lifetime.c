/* What is released does go back to the driver, and no sooner than is safe. */
#include "tests/unit/runtime/support.h"

#include "features.spv.h"

static void open_spied(void) {
    use_spy("");
    fixture_open();
}

TestSuite(lifetime, .init = open_spied, .fini = fixture_close);

Test(lifetime, a_blocking_read_frees_what_it_shows_to_be_idle) {
    ambi_buffer *result = new_buffer(AMBI_MEMORY_DEVICE, 64), *wrapped;
    void *own = noise(64, 1);
    OK(ambi_buffer_wrap(context, own, 64, &wrapped));
    OK(ambi_copy(queue, result, 0, wrapped, 0, 64));
    OK(ambi_buffer_release(wrapped));
    cr_assert_eq(spy()->memory_released, 0);
    expect_bytes(download(result), own, 64);
    cr_assert_eq(spy()->memory_released, 1);
}

Test(lifetime, a_buffer_released_while_mapped_is_unmapped) {
    ambi_buffer *buffer;
    void *address;
    OK(ambi_buffer_create(context, AMBI_MEMORY_HOST, 64, &buffer));
    OK(ambi_map(queue, buffer, 0, 64, AMBI_ACCESS_WRITE, &address));
    cr_assert_eq(spy()->mapped, 1);
    OK(ambi_buffer_release(buffer));
    cr_assert_eq(spy()->mapped, 0);
    expect_all(filled(new_buffer(AMBI_MEMORY_HOST, 64), 3), 3);
}

Test(lifetime, short_lived_queues_share_a_few_of_the_drivers) {
    ambi_event *busy;
    keep_busy(queue);
    OK(ambi_event_record(queue, &busy));
    for (int i = 0; i < 100; i++) {
        ambi_queue *brief;
        OK(ambi_queue_create(context, NULL, &brief));
        OK(ambi_queue_wait_event(brief, busy));
        OK(ambi_queue_release(brief));
    }
    OK(ambi_event_release(busy));
    cr_assert_leq(spy()->queues_created, 10);
}

Test(lifetime, released_images_do_not_pile_up_behind_work_that_nobody_waits_for) {
    ambi_kernel *paint = new_kernel(new_module(features_spv, features_spv_size, NULL), "paint");
    ambi_image_desc desc = {sizeof desc, .width = 1024, .height = 1024, .type = AMBI_CHANNEL_UINT8};
    for (unsigned made = 1; made <= 100; made++) {
        ambi_image *image;
        OK(ambi_image_create(context, &desc, &image));
        OK(AMBI_LAUNCH(queue, paint, ambi_range_2d(8, 8), image));
        OK(ambi_image_release(image));
        cr_assert_leq(made - spy()->memory_released, 20);
    }
}

Test(lifetime, released_kernels_do_not_pile_up_either) {
    ambi_buffer *data = new_buffer(AMBI_MEMORY_DEVICE, 64);
    ambi_module *module = test_module();
    int64_t before = live_library_allocations(), each = 0;
    for (int round = 0; round < 1000; round++) {
        ambi_kernel *kernel;
        OK(ambi_kernel_create(module, "mix_in", &kernel));
        if (round == 0) each = live_library_allocations() - before;
        OK(AMBI_LAUNCH(queue, kernel, ambi_range_1d(16), data, 0));
        OK(ambi_kernel_release(kernel));
    }
    cr_assert_lt(live_library_allocations() - before, 200 * each);
}

Test(lifetime, a_late_queue_waits_for_no_other_queue_that_shares_its_bit) {
    ambi_kernel *mix_in = test_kernel("mix_in");
    for (int i = 0; i < 63; i++) new_queue(0);
    unsigned events = spy()->events;
    for (int i = 0; i < 50; i++) {
        ambi_buffer *temporary;
        OK(ambi_buffer_create(context, AMBI_MEMORY_DEVICE, 64, &temporary));
        OK(AMBI_LAUNCH(new_queue(0), mix_in, ambi_range_1d(16), temporary, 0));
        OK(ambi_buffer_release(temporary));
    }
    cr_assert_eq(spy()->events, events);
}

Test(staging, a_copied_mapping_outlives_its_buffer_until_it_has_arrived) {
    use_spy("discrete");
    fixture_open();
    ambi_queue *sweeper = new_queue(0);
    ambi_buffer *buffer;
    ambi_event *arrived;
    void *address;
    OK(ambi_buffer_create(context, AMBI_MEMORY_DEVICE, 64 * MIB, &buffer));
    OK(ambi_map_async(queue, buffer, 0, 64 * MIB, AMBI_ACCESS_READ, &address));
    OK(ambi_event_record(queue, &arrived));
    OK(ambi_buffer_release(buffer));
    for (bool done = false; !done;) {
        OK(ambi_queue_finish(sweeper));
        OK(ambi_event_query(arrived, &done));
    }
    ambi_memory_stats stats = {.size = sizeof stats};
    OK(ambi_memory_get_stats(context, &stats));
    cr_assert_eq(stats.live_bytes, 0);
    OK(ambi_event_release(arrived));
    fixture_close();
}
