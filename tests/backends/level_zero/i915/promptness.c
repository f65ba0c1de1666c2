/* Calls return while a kernel runs. The kernel goes on until they have, so the machine's speed does not matter. */
#include "tests/backends/level_zero/i915/cases.h"

#include <stdio.h>
#include <unistd.h>

enum { MILLISECONDS_TO_GIVE_UP = 10000 };

static const size_t sizes[] = {64, KIB, 4 * KIB, 64 * KIB, MIB, 3 * MIB, 4 * MIB, 16 * MIB, 64 * MIB, BUFFER_SIZE};

static void start_kernel(rig *self) {
    uint64_t before = i915_get_counts().kernels;
    i915_make_next_kernel_long(MILLISECONDS_TO_GIVE_UP);
    rig_launch(self, 0);
    while (i915_get_counts().kernels == before) usleep(100);
}

static void end_kernel(rig *self, const char *call, size_t size) {
    if (!i915_end_long_kernel()) give_up("with %zu bytes, this waits for a kernel: %s", size, call);
    rig_finish(self);
}

#define BEHIND_KERNEL(size, ...)                                                                                       \
    do {                                                                                                               \
        start_kernel(self);                                                                                            \
        __VA_ARGS__;                                                                                                   \
        end_kernel(self, #__VA_ARGS__, size);                                                                          \
    } while (0)

static void transfer_behind_kernel(rig *self, ambi_queue *queue, size_t size) {
    ambi_buffer *buffer = self->buffers[queue == self->queues[1]];
    char *host = self->hosts[0];
    BEHIND_KERNEL(size, REQUIRE_OK(ambi_write_async(queue, buffer, 0, host, size)));
    BEHIND_KERNEL(size, REQUIRE_OK(ambi_read_async(queue, buffer, 0, host, size)));
    BEHIND_KERNEL(size, REQUIRE_OK(ambi_read_async(queue, buffer, 0, host, size));
                  REQUIRE_OK(ambi_write_async(queue, buffer, 0, host, size)));
}

static void map_behind_kernel(rig *self, ambi_buffer *buffer, size_t size) {
    void *address;
    BEHIND_KERNEL(size, REQUIRE_OK(ambi_map_async(self->queues[0], buffer, 0, size, AMBI_ACCESS_READ, &address)));
    REQUIRE_OK(ambi_unmap(self->queues[0], buffer, address));
}

static void use_wrapped_memory_behind_kernel(rig *self) {
    ambi_buffer *wrapped;
    ambi_graph *graph;
    REQUIRE_OK(ambi_buffer_wrap(self->scene.context, self->hosts[1], MIB, &wrapped));
    REQUIRE_OK(ambi_graph_begin(self->queues[0]));
    REQUIRE_OK(AMBI_LAUNCH(self->queues[0], self->halve, ambi_range_1d(ITEMS), wrapped, 1u));
    REQUIRE_OK(ambi_graph_end(self->queues[0], NULL, &graph));
    REQUIRE_OK(ambi_graph_launch(self->queues[0], graph));
    rig_finish(self);
    map_behind_kernel(self, wrapped, MIB);
    REQUIRE_OK(ambi_buffer_release(wrapped));
    BEHIND_KERNEL(MIB, REQUIRE_OK(ambi_graph_launch(self->queues[0], graph)));
    REQUIRE_OK(ambi_graph_release(graph));
}

/* The pool keeps a quarter of the device at most, so the second release reaches the driver. */
static void release_behind_kernel(rig *self) {
    size_t size = (size_t)(self->scene.device->memory_size / 6);
    ambi_buffer *idle[2];
    for (int i = 0; i < 2; i++) REQUIRE_OK(ambi_buffer_create(self->scene.context, AMBI_MEMORY_DEVICE, size, &idle[i]));
    rig_launch(self, 0);
    rig_finish(self);
    uint64_t before = i915_get_counts().bytes;
    BEHIND_KERNEL(size, REQUIRE_OK(ambi_buffer_release(idle[0])); REQUIRE_OK(ambi_buffer_release(idle[1]));
                  REQUIRE_THAT(i915_get_counts().bytes < before - size / 2));
    REQUIRE_OK(ambi_memory_trim(self->scene.context));
}

void call_behind_kernel(rig *self) {
    if (self->scene.device->shares_host_memory && strcmp(self->scene.device->driver_version, "1.3.24595") == 0) {
        printf("  skipped: on this GPU, driver 22.43 finishes each command inside the call\n");
        return;
    }
    ambi_queue *queue = self->queues[0];
    ambi_buffer *pinned;
    REQUIRE_OK(scene_buffer(&self->scene, AMBI_MEMORY_HOST, ITEMS, &pinned));
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        transfer_behind_kernel(self, self->queues[0], sizes[i]);
        transfer_behind_kernel(self, self->queues[1], sizes[i]);
        map_behind_kernel(self, self->buffers[0], sizes[i]);
    }
    BEHIND_KERNEL(64, REQUIRE_OK(ambi_copy(queue, pinned, 0, self->buffers[0], 0, 64)));
    BEHIND_KERNEL(64, REQUIRE_OK(ambi_copy(queue, self->buffers[0], 0, pinned, 0, 64)));
    BEHIND_KERNEL(64, REQUIRE_OK(ambi_fill(queue, self->buffers[0], 0, "pattern", 8, 64)));

    ambi_graph *graph = rig_record(self, 2);
    BEHIND_KERNEL(0, for (int i = 0; i < 8; i++) REQUIRE_OK(ambi_graph_launch(queue, graph)));
    REQUIRE_OK(ambi_graph_release(graph));
    use_wrapped_memory_behind_kernel(self);
    release_behind_kernel(self);
}

static void write_on_other_queue(rig *self, size_t size) {
    REQUIRE_OK(ambi_write(self->queues[1], self->buffers[1], 0, self->hosts[1], size));
    REQUIRE_OK(ambi_queue_finish(self->queues[1]));
}

/* The third queue has last used the copy engine, which the second needs. */
static void overlap_waiting_queues(rig *self, size_t size) {
    ambi_queue *first = self->queues[0], *third;
    ambi_event *event, *after;
    BEHIND_KERNEL(size, REQUIRE_OK(ambi_read_async(first, self->buffers[0], 0, self->hosts[0], size));
                  write_on_other_queue(self, size));

    REQUIRE_OK(ambi_queue_create(self->scene.context, NULL, &third));
    REQUIRE_OK(ambi_read(third, self->buffers[0], 0, self->hosts[0], size));
    BEHIND_KERNEL(size, REQUIRE_OK(ambi_event_record(first, &event)); REQUIRE_OK(ambi_queue_wait_event(third, event));
                  REQUIRE_OK(ambi_event_record(third, &after)); write_on_other_queue(self, size));
    REQUIRE_OK(ambi_queue_finish(third));
    REQUIRE_OK(ambi_event_release(event));
    REQUIRE_OK(ambi_event_release(after));
    REQUIRE_OK(ambi_queue_release(third));
}

void overlap_queues(rig *self) {
    if (self->scene.device->shares_host_memory) {
        printf("  skipped: the device has one engine\n");
        return;
    }
    ambi_queue *other = self->queues[1];
    for (const size_t *size = sizes; *size < BUFFER_SIZE; size++) {
        BEHIND_KERNEL(*size, REQUIRE_OK(ambi_read(other, self->buffers[1], 0, self->hosts[1], *size)));
        BEHIND_KERNEL(*size, write_on_other_queue(self, *size));
        BEHIND_KERNEL(*size, REQUIRE_OK(ambi_write_async(other, self->buffers[1], 0, self->hosts[1], *size));
                      REQUIRE_OK(ambi_queue_finish(other)));
        if (*size > 2 * MIB) continue;
        BEHIND_KERNEL(*size, REQUIRE_OK(ambi_read_async(other, self->buffers[1], 0, self->hosts[1], *size));
                      REQUIRE_OK(ambi_queue_finish(other)));
    }
    overlap_waiting_queues(self, 16 * MIB);
}
