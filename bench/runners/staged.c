/* The OpenCL runner, with transfers staged by hand: threads fill or empty one pinned slot while the device copies
 * another. */
#include "bench/harness/host.h"
#include "bench/runners/opencl.h"
#include "bench/runners/team.h"

enum { SLOTS = 4, MIN_CHUNK = 256 * KiB, MAX_CHUNK = 16 * MiB };

typedef struct {
    pinned_memory memory;
    cl_event copied; /* NULL if there is nothing to wait for */
} slot;

typedef struct {
    opencl_state opencl;
    team *threads;
    /* Apart, so that what a write left in a slot cannot pass for the result of a read. */
    slot for_writes[SLOTS];
    slot for_reads[SLOTS];
} staged_state;

static void open_device(runner *base) {
    staged_state *self = (staged_state *)base;
    opencl_runner.open(base);
    for (size_t i = 0; i < SLOTS && !runner_failed(base); i++) {
        self->for_writes[i].memory = opencl_runner.pin(base, MAX_CHUNK);
        self->for_reads[i].memory = opencl_runner.pin(base, MAX_CHUNK);
    }
    self->threads = team_start();
}

static void close_device(runner *base) {
    staged_state *self = (staged_state *)base;
    team_stop(self->threads);
    for (size_t i = 0; i < SLOTS; i++) {
        opencl_runner.unpin(base, self->for_writes[i].memory);
        opencl_runner.unpin(base, self->for_reads[i].memory);
    }
    opencl_runner.close(base);
}

static size_t at_most(size_t limit, size_t size) {
    return size < limit ? size : limit;
}

static size_t chunk_size(const runner *base, size_t size) {
    size_t wanted = size / (base->style == STYLE_TUNED ? 16 : 4);
    return at_most(MAX_CHUNK, wanted > MIN_CHUNK ? wanted : MIN_CHUNK);
}

static void await_slot(runner *base, slot *awaited) {
    if (!awaited->copied) return;
    TRY(clWaitForEvents, 1, &awaited->copied);
    TRY(clReleaseEvent, awaited->copied);
    awaited->copied = NULL;
}

static void write_buffer(runner *base, void *buffer, const void *source, size_t size) {
    staged_state *self = (staged_state *)base;
    size_t chunk = chunk_size(base, size);
    for (size_t offset = 0; offset < size; offset += chunk) {
        slot *through = &self->for_writes[offset / chunk % SLOTS];
        size_t bytes = at_most(chunk, size - offset);
        await_slot(base, through);
        team_copy(self->threads, through->memory.host, (const char *)source + offset, bytes);
        bool is_used_again = offset + SLOTS * chunk < size;
        TRY(clEnqueueWriteBuffer, self->opencl.queue, buffer, CL_FALSE, offset, bytes, through->memory.host, 0, NULL,
            is_used_again ? &through->copied : NULL);
        if (offset + chunk < size) TRY(clFlush, self->opencl.queue);
    }
    opencl_runner.finish(base);
}

/* The device's copies stay up to a whole ring ahead of the host's. */
static void read_buffer(runner *base, void *buffer, void *destination, size_t size) {
    staged_state *self = (staged_state *)base;
    size_t chunk = chunk_size(base, size), ring = SLOTS * chunk;
    if (size <= chunk) { /* which needs no event */
        opencl_runner.read(base, buffer, self->for_reads->memory.host, size);
        team_copy(self->threads, destination, self->for_reads->memory.host, size);
        return;
    }
    for (size_t offset = 0; offset < size + ring; offset += chunk) {
        slot *through = &self->for_reads[offset / chunk % SLOTS];
        if (offset >= ring) {
            size_t held = offset - ring;
            await_slot(base, through);
            team_copy(self->threads, (char *)destination + held, through->memory.host, at_most(chunk, size - held));
        }
        if (offset >= size) continue;
        TRY(clEnqueueReadBuffer, self->opencl.queue, buffer, CL_FALSE, offset, at_most(chunk, size - offset),
            through->memory.host, 0, NULL, &through->copied);
        TRY(clFlush, self->opencl.queue);
    }
}

const runner_ops *staged_runner(void) {
    static runner_ops ops;
    ops = opencl_runner;
    ops.name = "OpenCL, staged";
    ops.size = sizeof(staged_state);
    ops.open = open_device;
    ops.close = close_device;
    ops.write = write_buffer;
    ops.read = read_buffer;
    return &ops;
}
