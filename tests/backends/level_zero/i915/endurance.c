/* Long loops end, and keep the driver's memory flat. */
#include "tests/backends/level_zero/i915/cases.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

/* ---- Transfers ---- */

typedef struct {
    rig *rig;
    int queue;
} worker;

/* Each round has a kernel, a small transfer and a large one. It waits seldom enough to fill the rings. */
static void *transfer_in_rounds(void *argument) {
    static const size_t small[] = {64, 4 * KIB, MIB, 8 * MIB}, large[] = {32 * MIB, 48 * MIB, BUFFER_SIZE};
    const worker *self = argument;
    ambi_queue *queue = self->rig->queues[self->queue];
    ambi_buffer *buffer = self->rig->buffers[self->queue];
    char *host = self->rig->hosts[self->queue];
    unsigned seed = (unsigned)self->queue;
    for (int round = 0; round < scaled(10000); round++) {
        rig_launch(self->rig, self->queue);
        size_t sizes[] = {small[(size_t)rand_r(&seed) % COUNT_OF(small)],
                          large[(size_t)rand_r(&seed) % COUNT_OF(large)]};
        for (size_t i = 0; i < COUNT_OF(sizes); i++)
            REQUIRE_OK(rand_r(&seed) % 2 ? ambi_write_async(queue, buffer, 0, host, sizes[i])
                                         : ambi_read_async(queue, buffer, 0, host, sizes[i]));
        if (rand_r(&seed) % 16 == 0) REQUIRE_OK(ambi_queue_finish(queue));
    }
    return NULL;
}

void mix_transfers(rig *self) {
    pthread_t thread;
    worker workers[] = {{self, 0}, {self, 1}};
    i915_set_kernel_time(200);
    REQUIRE_THAT(pthread_create(&thread, NULL, transfer_in_rounds, &workers[1]) == 0);
    transfer_in_rounds(&workers[0]);
    pthread_join(thread, NULL);
    rig_finish(self);
    i915_set_kernel_time(0);
    printf("  %d rounds on each of two threads\n", scaled(10000));
}

/* ---- Memory ---- */

typedef void loop_body(rig *self, ambi_graph *graph, uint32_t round);

/* The loop never waits. Flat means that its second half needs hardly more than its first. */
static void require_flat(rig *self, const char *title, loop_body *body, ambi_graph *graph, int rounds) {
    const uint64_t limit = 256 * MIB, slack = 8 * MIB, in_buffers = (uint64_t)2 * BUFFER_SIZE;
    uint64_t peaks[2] = {0};
    for (int round = 0; round < rounds; round++) {
        body(self, graph, (uint32_t)round);
        uint64_t bytes = i915_get_counts().bytes - in_buffers, *peak = &peaks[round >= rounds / 2];
        if (bytes > *peak) *peak = bytes;
    }
    rig_finish(self);
    printf("  %d %s: the driver holds at most %.1f MiB, and then %.1f\n", rounds, title, (double)peaks[0] / MIB,
           (double)peaks[1] / MIB);
    REQUIRE_THAT(peaks[0] < limit && peaks[1] < limit && peaks[1] <= peaks[0] + slack);
    REQUIRE_OK(ambi_graph_release(graph));
}

static void update_and_replay(rig *self, ambi_graph *graph, uint32_t round) {
    ambi_arg count = AMBI_ARG(round);
    REQUIRE_OK(ambi_graph_set_arg(graph, 0, 1, &count));
    REQUIRE_OK(ambi_graph_launch(self->queues[0], graph));
}

/* A new buffer makes even mutable lists stale. */
static void swap_and_replay_twice(rig *self, ambi_graph *graph, uint32_t round) {
    ambi_arg buffer = AMBI_ARG(self->buffers[round % 2]);
    REQUIRE_OK(ambi_graph_set_arg(graph, 0, 0, &buffer));
    update_and_replay(self, graph, round);
    REQUIRE_OK(ambi_graph_launch(self->queues[0], graph));
}

void update_graphs(rig *self) {
    require_flat(self, "updates of two kernels", update_and_replay, rig_record(self, 2), scaled(100000));
    require_flat(self, "new buffers, each replayed twice", swap_and_replay_twice, rig_record(self, 2), scaled(20000));
}

/* Patterns of 4 to 128 bytes. */
static void fill(rig *self, ambi_graph *unused, uint32_t round) {
    (void)unused;
    uint32_t pattern[32] = {round + 1};
    REQUIRE_OK(ambi_fill(self->queues[0], self->buffers[0], 0, pattern, sizeof *pattern << round % 6, 4 * KIB));
}

void repeat_fills(rig *self) {
    require_flat(self, "fills", fill, NULL, scaled(300000));
}
