/* Self-test: work happens in the order that was asked for. These are the faults that only real hardware shows. */
#include "tools/cli/doctor/checks.h"

#include "tools/support/failure.h"

/* Each step is x = x * factor + 1 with another odd factor, so no two commute and none loses what came before. */
enum { COUNT = 64 * 1024, STEPS = 64 };

static uint32_t factor_of(size_t step) {
    return 3 + 2 * (uint32_t)step;
}

static void queue_step(ambi_queue *queue, ambi_kernel *affine, ambi_buffer *out, ambi_buffer *in, size_t step) {
    must(AMBI_LAUNCH(queue, affine, ambi_range_1d(COUNT), out, in, factor_of(step)));
}

static void expect_steps(test_rig *rig, ambi_buffer *buffer, size_t rounds) {
    const uint32_t *found = rig_read(rig, buffer, COUNT);
    for (size_t i = 0; i < COUNT; i++) {
        uint32_t expected = rig->words[i];
        for (size_t step = 0; step < rounds * STEPS; step++) expected = expected * factor_of(step % STEPS) + 1;
        expect_equal("after all steps", i, found[i], expected);
    }
}

static void check_chain(test_rig *rig) {
    ambi_kernel *affine = rig_kernel(rig, "affine", NULL);
    ambi_buffer *buffer = rig_buffer(rig, AMBI_MEMORY_DEVICE, COUNT);
    for (size_t step = 0; step < STEPS; step++) {
        ambi_buffer *scratch = NULL;
        must(ambi_buffer_create(rig->context, AMBI_MEMORY_DEVICE, COUNT * sizeof(uint32_t), &scratch));
        queue_step(rig->queue, affine, scratch, buffer, step);
        must(ambi_copy(rig->queue, buffer, 0, scratch, 0, COUNT * sizeof(uint32_t)));
        must(ambi_buffer_release(scratch));
    }
    expect_steps(rig, buffer, 1);
}

static void check_two_queues(test_rig *rig) {
    ambi_kernel *affine = rig_kernel(rig, "affine", NULL);
    ambi_buffer *buffer = rig_buffer(rig, AMBI_MEMORY_DEVICE, COUNT);
    ambi_queue *queues[2] = {rig->queue, NULL};
    must(ambi_queue_create(rig->context, NULL, &queues[1]));
    for (size_t step = 0; step < STEPS; step++) {
        ambi_event *done = NULL;
        queue_step(queues[step % 2], affine, buffer, buffer, step);
        must(ambi_event_record(queues[step % 2], &done));
        must(ambi_queue_wait_event(queues[(step + 1) % 2], done));
        must(ambi_event_release(done));
    }
    expect_steps(rig, buffer, 1);
    ambi_queue_release(queues[1]);
}

static void check_replays(test_rig *rig, uint64_t flags) {
    enum { REPLAYS = 3 };
    ambi_kernel *affine = rig_kernel(rig, "affine", NULL);
    ambi_buffer *buffer = rig_buffer(rig, AMBI_MEMORY_DEVICE, COUNT);
    ambi_graph *graph = NULL;
    must(ambi_graph_begin(rig->queue));
    for (size_t step = 0; step < STEPS; step++) queue_step(rig->queue, affine, buffer, buffer, step);
    must(ambi_graph_end(rig->queue, &(ambi_graph_desc){.size = sizeof(ambi_graph_desc), .flags = flags}, &graph));
    for (size_t i = 0; i < REPLAYS; i++) must(ambi_graph_launch(rig->queue, graph));
    expect_steps(rig, buffer, REPLAYS);
    ambi_graph_release(graph);
}

/* Fused, the steps are one kernel, which would leave nothing to order. */
static void check_graph(test_rig *rig) {
    check_replays(rig, AMBI_GRAPH_NO_FUSION);
}

static void check_fused_graph(test_rig *rig) {
    check_replays(rig, 0);
}

static void check_timing(test_rig *rig) {
    const ambi_queue_desc desc = {.size = sizeof desc, .flags = AMBI_QUEUE_TIMING};
    ambi_kernel *affine = rig_kernel(rig, "affine", NULL);
    ambi_buffer *buffer = rig_buffer(rig, AMBI_MEMORY_DEVICE, COUNT);
    ambi_queue *timed = NULL;
    ambi_event *start = NULL, *end = NULL;
    uint64_t nanoseconds = 0;
    must(ambi_queue_finish(rig->queue));
    must(ambi_queue_create(rig->context, &desc, &timed));
    must(ambi_event_record(timed, &start));
    for (size_t step = 0; step < STEPS; step++) queue_step(timed, affine, buffer, buffer, step);
    must(ambi_event_record(timed, &end));
    must(ambi_event_elapsed(start, end, &nanoseconds));
    if (nanoseconds < STEPS || (double)nanoseconds > 60e9)
        fail("the device says that %d small launches took %g s", STEPS, 1e-9 * (double)nanoseconds);

    expect_steps(rig, buffer, 1);
    ambi_event_release(start);
    ambi_event_release(end);
    ambi_queue_release(timed);
}

const self_check ordering_checks[] = {
    {"dependent launches and copies, on recycled memory", check_chain, NULL},
    {"events between two queues", check_two_queues, NULL},
    {"a replayed graph", check_graph, NULL},
    {"a fused graph", check_fused_graph, NULL},
    {"device timestamps", check_timing, NULL},
    {0},
};
