/* Failed assertions and traps reach the call that next waits. */
#include "tests/support/fixture.h"

#include "assertions.spv.h"

#include <sched.h>
#include <stdatomic.h>

DEVICE_SUITE(kernel_faults);

#define FAULTS(call, text) REFUSED(call, AMBI_ERROR_KERNEL_FAULT, text)

enum { N = 192, GROUP = 64, UNTOUCHED = 99 };

static ambi_kernel *kernel_named(const char *name) {
    return new_kernel(new_module(assertions_spv, assertions_spv_size, NULL), name);
}

static ambi_buffer *new_output(void) {
    return filled(new_buffer(AMBI_MEMORY_DEVICE, sizeof(int32_t[N])), UNTOUCHED);
}

Test(kernel_faults, an_assertion_stops_its_work_item_and_is_reported_once) {
    ambi_kernel *bounded = kernel_named("bounded");
    ambi_buffer *out = new_output();
    OK(AMBI_LAUNCH(queue, bounded, ambi_range_1d(N), out, N - 1));
    FAULTS(ambi_queue_finish(queue),
           "kernel \"bounded\" failed the assertion `index < limit`, in work-item (191, 0, 0), "
           "at rows.cl:7 in checked");
    const int32_t *got = download(out);
    cr_expect(got[0] == 1 && got[N - 2] == 1 && got[N - 1] == UNTOUCHED);

    OK(AMBI_LAUNCH(queue, bounded, ambi_range_1d(N - 1), new_view(out, 4, 8), 2));
    FAULTS(ambi_queue_finish(queue), "; 188 more work-items failed");
    OK(AMBI_LAUNCH(queue, bounded, ambi_range_1d(N), out, N));
    expect_all(out, 1);
}

Test(kernel_faults, every_kind_of_wait_reports_it) {
    ambi_kernel *aborts = kernel_named("aborts");
    ambi_buffer *out = new_output();
    int32_t number = 0;
    void *address;
    OK(AMBI_LAUNCH(queue, aborts, ambi_range_1d(1), 1));
    FAULTS(ambi_read(queue, out, 0, &number, sizeof number), "kernel \"aborts\" reached a trap `abort`");
    cr_expect_eq(number, UNTOUCHED);
    OK(AMBI_LAUNCH(queue, aborts, ambi_range_1d(1), 2));
    FAULTS(ambi_map(queue, out, 0, sizeof number, AMBI_ACCESS_READ, &address), "trap");

    ambi_queue *other = new_queue(0);
    for (int kind = 0; kind < 3; kind++) {
        ambi_event *event;
        OK(AMBI_LAUNCH(queue, aborts, ambi_range_1d(1), 1));
        OK(ambi_event_record(queue, &event));
        OK(ambi_queue_finish(other));
        ambi_status status = kind == 0 ? ambi_event_wait(event) : AMBI_OK;
        for (bool done = kind != 1; !done && status == AMBI_OK;) status = ambi_event_query(event, &done);
        if (kind == 2) {
            OK(ambi_queue_wait_event(other, event));
            status = ambi_queue_finish(other);
        }
        FAULTS(status, "trap");
        OK(ambi_event_release(event));
        OK(ambi_queue_finish(queue));
    }
}

/* Launches `aborts` on a queue of its own, and releases that. Gives an event from after the launch. */
static ambi_event *on_a_released_queue(ambi_kernel *aborts, int how) {
    ambi_queue *brief;
    ambi_event *event;
    OK(ambi_queue_create(context, NULL, &brief));
    OK(ambi_queue_finish(brief));
    OK(AMBI_LAUNCH(brief, aborts, ambi_range_1d(1), how));
    OK(ambi_event_record(brief, &event));
    OK(ambi_queue_release(brief));
    return event;
}

Test(kernel_faults, that_of_a_released_queue_goes_to_its_event_and_to_no_later_queue) {
    enum { MORE_THAN_ARE_PASSED_OVER = 12 };
    ambi_kernel *aborts = kernel_named("aborts");
    ambi_event *first = on_a_released_queue(aborts, 1);
    for (int i = 0; i < MORE_THAN_ARE_PASSED_OVER; i++) {
        OK(ambi_event_release(on_a_released_queue(aborts, 1)));
        if (i == 3) FAULTS(ambi_event_wait(first), "trap");
    }
    OK(ambi_event_release(first));
}

Test(kernel_faults, that_of_a_later_queue_goes_to_nothing_that_waited_for_a_released_one) {
    ambi_kernel *aborts = kernel_named("aborts");
    ambi_event *earlier = on_a_released_queue(aborts, 0);
    OK(ambi_queue_wait_event(queue, earlier));
    OK(ambi_event_wait(earlier));
    ambi_event *later = on_a_released_queue(aborts, 1);
    OK(ambi_event_wait(earlier));
    OK(ambi_queue_wait_event(queue, earlier));
    OK(ambi_queue_finish(queue));
    FAULTS(ambi_event_wait(later), "trap");
    OK(ambi_event_release(earlier));
    OK(ambi_event_release(later));
}

static void keep_status(ambi_status status, void *place) {
    atomic_store((atomic_int *)place, (int)status);
}

Test(kernel_faults, a_callback_hears_of_it_and_so_does_the_next_wait) {
    atomic_int heard = -1;
    ambi_event *event;
    OK(AMBI_LAUNCH(queue, kernel_named("aborts"), ambi_range_1d(1), 1));
    OK(ambi_event_record(queue, &event));
    OK(ambi_event_on_done(event, keep_status, &heard));
    OK(ambi_event_release(event));
    while (atomic_load(&heard) < 0) sched_yield();
    cr_expect_eq(atomic_load(&heard), AMBI_ERROR_KERNEL_FAULT);
    FAULTS(ambi_queue_finish(queue), "trap");
}

Test(kernel_faults, a_graph_reports_on_the_queue_that_replays_it) {
    ambi_kernel *bounded = kernel_named("bounded");
    ambi_buffer *out = new_output();
    ambi_graph *graph;
    OK(ambi_queue_finish(queue));
    OK(ambi_graph_begin(queue));
    OK(AMBI_LAUNCH(queue, bounded, ambi_range_1d(N), out, N));
    OK(AMBI_LAUNCH(queue, bounded, ambi_range_1d(N), out, N - 1));
    OK(ambi_graph_end(queue, NULL, &graph));
    ambi_queue *queues[] = {queue, new_queue(0)};
    for (int replay = 0; replay < 4; replay++) {
        OK(ambi_graph_launch(queues[replay % 2], graph));
        OK(ambi_queue_finish(queues[1 - replay % 2]));
        FAULTS(ambi_queue_finish(queues[replay % 2]), "work-item (191, 0, 0)");
    }
    OK(ambi_graph_release(graph));
}

Test(kernel_faults, a_group_leaves_at_its_next_barrier_and_the_other_groups_finish) {
    static const struct {
        int item, round;
    } failures[] = {{-1, 0}, {GROUP, 0}, {GROUP + 5, 1}, {2 * GROUP - 1, 3}, {GROUP + 3, 4}};
    ambi_kernel *rotates = kernel_named("rotates");
    for (size_t f = 0; f < sizeof failures / sizeof *failures; f++) {
        int item = failures[f].item, round = failures[f].round;
        ambi_buffer *out = new_output();
        OK(AMBI_LAUNCH(queue, rotates, ambi_range_grouped(ambi_range_1d(N), GROUP, 1, 1), out, item, round));
        if (item >= 0) FAULTS(ambi_queue_finish(queue), "failing_round");
        const int32_t *got = download(out);
        for (int i = 0; i < N; i++) {
            bool has_left = i == item || (item >= 0 && round < 4 && i / GROUP == item / GROUP);
            cr_expect_eq(got[i], has_left ? UNTOUCHED : (i + 4) % GROUP, "case %zu, work-item %d: %d", f, i, got[i]);
        }
    }
}

Test(kernel_faults, a_group_leaves_before_a_collective) {
    ambi_buffer *out = new_output();
    OK(AMBI_LAUNCH(queue, kernel_named("sums"), ambi_range_grouped(ambi_range_1d(N), GROUP, 1, 1), out, GROUP + 2));
    FAULTS(ambi_queue_finish(queue), "work-item (66, 0, 0)");
    const int32_t *got = download(out);
    for (int i = 0; i < N; i++) cr_expect_eq(got[i], i / GROUP == 1 ? UNTOUCHED : GROUP, "work-item %d: %d", i, got[i]);
}

Test(kernel_faults, a_lane_may_fail_before_its_sub_group_meets) {
    ambi_buffer *out = new_output();
    ambi_range range = ambi_range_grouped(ambi_range_1d(N), GROUP, 1, 1);
    OK(AMBI_LAUNCH(queue, kernel_named("sums_lanes"), range, out, GROUP + 2));
    FAULTS(ambi_queue_finish(queue), "work-item (66, 0, 0)");
    const int32_t *got = download(out);
    cr_expect(got[0] == 1 && got[GROUP + 2] == UNTOUCHED && got[N - 1] == 1);
}
