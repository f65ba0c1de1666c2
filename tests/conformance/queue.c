/* Order within and between queues, events, lifetimes and threads. */
#include "runtime/core/throttle.h"
#include "tests/support/fixture.h"

#include "kernels.spv.h"

#include <pthread.h>
#include <time.h>

DEVICE_SUITE(queue);

enum { N = 4096 };

Test(queue, commands_run_in_order_far_past_the_hosts_lead) {
    ambi_kernel *mix_in = test_kernel("mix_in");
    ambi_buffer *data = filled(new_buffer(AMBI_MEMORY_DEVICE, 64), 0);
    uint32_t wanted = 0;
    for (uint32_t step = 0; step < MAX_COMMANDS_AHEAD + 2 * COMMANDS_PER_MARKER + 100; step++) {
        OK(AMBI_LAUNCH(queue, mix_in, ambi_range_1d(16), data, step / 2));
        wanted = wanted * 31 + step / 2;
    }
    expect_all(data, wanted);
}

/* Each event is released while the next queue still waits for it. With over 64 queues, streams share a bit. */
Test(queue, events_pass_work_from_queue_to_queue) {
    enum { QUEUES = 70 };
    ambi_queue *queues[QUEUES] = {queue};
    for (int i = 1; i < QUEUES; i++) queues[i] = new_queue(0);
    ambi_kernel *mix_in = test_kernel("mix_in");
    ambi_buffer *data = filled(new_buffer(AMBI_MEMORY_DEVICE, sizeof(uint32_t[N])), 0);
    uint32_t wanted = 0;
    for (uint32_t step = 0; step < 2 * QUEUES; step++) {
        ambi_event *done;
        OK(AMBI_LAUNCH(queues[step % QUEUES], mix_in, ambi_range_1d(N), data, step));
        OK(ambi_event_record(queues[step % QUEUES], &done));
        OK(ambi_queue_wait_event(queues[(step + 1) % QUEUES], done));
        OK(ambi_event_release(done));
        wanted = wanted * 31 + step;
    }
    expect_all(data, wanted);
}

Test(queue, polling_an_event_shows_an_asynchronous_read) {
    uint32_t got = 0;
    ambi_event *event;
    OK(ambi_read_async(queue, filled(new_buffer(AMBI_MEMORY_DEVICE, 4), 77), 0, &got, sizeof got));
    OK(ambi_queue_flush(queue));
    OK(ambi_event_record(queue, &event));
    for (bool done = false; !done;) OK(ambi_event_query(event, &done));
    cr_assert_eq(got, 77);
    OK(ambi_event_wait(event));

    uint64_t time;
    INVALID(ambi_event_elapsed(event, event, &time), "AMBI_QUEUE_TIMING");
    OK(ambi_event_release(event));
}

static uint64_t host_nanoseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

/* The second queue may be the first one's, used again. */
Test(queue, an_earlier_end_on_a_released_queue_gives_no_time) {
    ambi_queue_desc desc = {.size = sizeof desc, .flags = AMBI_QUEUE_TIMING};
    ambi_event *events[2];
    for (int i = 0; i < 2; i++) {
        ambi_queue *timed;
        OK(ambi_queue_create(context, &desc, &timed));
        OK(ambi_event_record(timed, &events[i]));
        OK(ambi_event_wait(events[i]));
        OK(ambi_queue_release(timed));
    }
    uint64_t elapsed = 1;
    OK(ambi_event_elapsed(events[1], events[0], &elapsed));
    cr_assert_eq(elapsed, 0);
    for (int i = 0; i < 2; i++) OK(ambi_event_release(events[i]));
}

Test(queue, device_time_is_positive_and_within_the_hosts) {
    ambi_queue *timed = new_queue(AMBI_QUEUE_TIMING);
    ambi_kernel *mix_in = test_kernel("mix_in");
    ambi_buffer *data = new_buffer(AMBI_MEMORY_DEVICE, 4 * MIB);
    ambi_event *start, *end;
    uint64_t before = host_nanoseconds(), elapsed = 0;
    OK(ambi_event_record(timed, &start));
    OK(AMBI_LAUNCH(timed, mix_in, ambi_range_1d(MIB), data, 1));
    OK(ambi_event_record(timed, &end));
    OK(ambi_event_elapsed(start, end, &elapsed));
    cr_assert(elapsed > 0 && elapsed <= host_nanoseconds() - before, "%llu ns", (unsigned long long)elapsed);
    INVALID(ambi_event_elapsed(end, start, &elapsed), "recorded before");
    OK(ambi_event_release(start));
    OK(ambi_event_release(end));
}

Test(queue, queued_work_outlives_every_handle) {
    ambi_context *own;
    ambi_queue *short_lived;
    ambi_module *module;
    ambi_kernel *kernel;
    ambi_buffer *data;
    ambi_event *done;
    uint32_t *got = scratch(sizeof(uint32_t[N]));
    OK(ambi_context_create(NULL, &own));
    OK(ambi_queue_create(own, NULL, &short_lived));
    OK(ambi_module_load(own, kernels_spv, kernels_spv_size, NULL, &module));
    OK(ambi_buffer_create(own, AMBI_MEMORY_DEVICE, sizeof(uint32_t[N]), &data));
    OK(ambi_context_release(own));
    OK(ambi_kernel_create(module, "mix_in", &kernel));
    OK(ambi_module_release(module));
    OK(ambi_buffer_retain(data));
    OK(ambi_buffer_release(data));

    OK(ambi_fill(short_lived, data, 0, &(uint32_t){1}, 4, sizeof(uint32_t[N])));
    OK(AMBI_LAUNCH(short_lived, kernel, ambi_range_1d(N), data, 11));
    OK(ambi_read_async(short_lived, data, 0, got, sizeof(uint32_t[N])));
    OK(ambi_event_record(short_lived, &done));
    OK(ambi_kernel_release(kernel));
    OK(ambi_buffer_release(data));
    OK(ambi_queue_release(short_lived));
    OK(ambi_event_wait(done));
    cr_assert(got[0] == 42 && got[N - 1] == 42);
    OK(ambi_event_release(done));
}

Test(queue, a_retained_handle_survives_one_release) {
    ambi_kernel *mix_in = test_kernel("mix_in");
    ambi_buffer *data = filled(new_buffer(AMBI_MEMORY_DEVICE, 64), 1);
    ambi_event *event;
    OK(ambi_event_record(queue, &event));
    cr_assert(!ambi_context_retain(context) && !ambi_context_release(context));
    cr_assert(!ambi_queue_retain(queue) && !ambi_queue_release(queue));
    cr_assert(!ambi_module_retain(test_module()) && !ambi_module_release(test_module()));
    cr_assert(!ambi_kernel_retain(mix_in) && !ambi_kernel_release(mix_in));
    cr_assert(!ambi_event_retain(event) && !ambi_event_release(event));

    size_t largest_group = 0;
    OK(ambi_kernel_get_max_group_size(test_kernel("add"), &largest_group));
    cr_assert(largest_group > 0 && largest_group <= device->max_group_size);
    OK(ambi_queue_wait_event(new_queue(0), event));
    OK(ambi_event_release(event));
    OK(AMBI_LAUNCH(queue, mix_in, ambi_range_1d(16), data, 1));
    expect_all(data, 32);
}

typedef struct {
    ambi_kernel *mix_in;
    uint32_t seed;
    bool is_right;
} worker;

static bool run_round(ambi_queue *own, ambi_kernel *mix_in, uint32_t seed) {
    uint32_t got[N];
    ambi_buffer *data;
    if (ambi_buffer_create(context, AMBI_MEMORY_DEVICE, sizeof got, &data) != AMBI_OK) return false;
    bool is_right = ambi_fill(own, data, 0, &seed, sizeof seed, sizeof got) == AMBI_OK &&
                    AMBI_LAUNCH(own, mix_in, ambi_range_1d(N), data, seed) == AMBI_OK &&
                    ambi_read(own, data, 0, got, sizeof got) == AMBI_OK &&
                    /* Left running on a block that another thread is about to take. */
                    AMBI_LAUNCH(own, mix_in, ambi_range_1d(N), data, 1) == AMBI_OK;
    for (int i = 0; is_right && i < N; i++) is_right = got[i] == seed * 32;
    return ambi_buffer_release(data) == AMBI_OK && is_right;
}

/* Odd threads share one queue; even ones make a queue for each round. */
static void *work(void *argument) {
    worker *self = argument;
    self->is_right = true;
    for (uint32_t round = 0; round < 20 && self->is_right; round++) {
        ambi_queue *own = NULL;
        self->is_right = self->seed % 2 || ambi_queue_create(context, NULL, &own) == AMBI_OK;
        self->is_right = self->is_right && run_round(own ? own : queue, self->mix_in, self->seed * 100 + round);
        ambi_queue_release(own);
    }
    return NULL;
}

Test(queue, sixteen_threads_share_a_context_a_kernel_and_the_pool) {
    enum { THREADS = 16 };
    pthread_t threads[THREADS];
    worker workers[THREADS];
    ambi_kernel *mix_in = test_kernel("mix_in");
    for (uint32_t i = 0; i < THREADS; i++) {
        workers[i] = (worker){mix_in, i, false};
        cr_assert_eq(pthread_create(&threads[i], NULL, work, &workers[i]), 0);
    }
    for (int i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
    for (int i = 0; i < THREADS; i++) cr_assert(workers[i].is_right, "thread %d", i);
}
