#include "runtime/transfer/staging.h"

#include "runtime/memory/headroom.h"
#include "runtime/queue/command.h"
#include "runtime/transfer/staging_thread.h"

#include <stdlib.h>
#include <string.h>

enum { SLOTS = 4, MIN_CHUNK = 512 << 10, MAX_CHUNK = 16 << 20, CHUNKS_WANTED = 4 };

typedef struct {
    backend_pinned memory;
    size_t capacity;
    ambi_event
        *filled; /* a marker after the last copy from the slot, if the host must wait for it before writing there */
    staging_task task; /* the host's part, between start_task() and finish_task() */
    bool has_task;
} slot;

struct staging {
    stream *stream;
    os_mutex lock; /* held for a whole transfer; guards everything below */
    slot slots[SLOTS];
    unsigned turn;
    backend_pinned short_read; /* for short reads; pinned when it is first needed */
    staging_thread *staging_thread;
};

/* Small enough that the two halves overlap for most of the transfer, large enough to hide a driver call. */
static size_t chunk_limit(size_t bytes) {
    size_t limit = MIN_CHUNK;
    while (limit < MAX_CHUNK && limit * CHUNKS_WANTED < bytes) limit *= 2;
    return limit;
}

/* ---- Slots ---- */

static void unpin_slots(staging *self) {
    ambi_context *context = self->stream->context;
    for (slot *each = self->slots; each < self->slots + SLOTS; each++) {
        object_release((object *)each->filled);
        if (each->capacity) context->backend->unpin(context->driver, each->memory);
        *each = (slot){0};
    }
}

static ambi_status drain_and_unpin(staging *self) {
    if (self->slots[0].capacity) TRY(usage_wait(self->stream->context, stream_until(self->stream, UINT64_MAX)));
    unpin_slots(self);
    return AMBI_OK;
}

static ambi_status pin_slots(staging *self, size_t capacity) {
    ambi_context *context = self->stream->context;
    if (capacity > MIN_CHUNK) TRY(headroom_check(context, SLOTS * capacity)); /* the least fit into the room */
    for (slot *each = self->slots; each < self->slots + SLOTS; each++) {
        ambi_status status = BACKEND(context, pin, context->driver, capacity, &each->memory);
        if (status != AMBI_OK) {
            unpin_slots(self);
            return status;
        }
        each->capacity = capacity;
    }
    return AMBI_OK;
}

/* Replacing slots waits for the stream, which an asynchronous transfer must not; so that one takes the largest at once.
 */
static ambi_status reserve_slots(staging *self, size_t capacity, bool may_wait) {
    ambi_context *context = self->stream->context;
    size_t present = self->slots[SLOTS - 1].capacity;
    if (present >= capacity || (present && !may_wait && !stream_is_idle(self->stream))) return AMBI_OK;
    TRY(drain_and_unpin(self));
    ambi_status status = pin_slots(self, may_wait ? capacity : MAX_CHUNK);
    if (!is_out_of_memory(status)) return status;
    TRY(pool_trim(context->pool));
    return pin_slots(self, MIN_CHUNK); /* slower, but the caller may be saving its results */
}

/* ---- The host's part of a chunk: done here for a blocking transfer, or by the staging thread behind a host event ----
 */

/* Takes the reference to `after`. */
static ambi_status start_task(staging *self, const transfer *job, slot *through, chunk part, ambi_event *after) {
    ambi_context *context = self->stream->context;
    staging_task *task = &through->task;
    *task = (staging_task){.after = after, .move = {job->host, part, through->memory.host, job->to_device}};
    ambi_status status = job->blocking ? AMBI_OK : host_event_create(context, &task->host_event);
    if (status == AMBI_OK && !job->blocking) status = staging_thread_send(self->staging_thread, task);
    through->has_task = status == AMBI_OK;
    if (status != AMBI_OK || !job->blocking) object_release((object *)after);
    if (status != AMBI_OK) object_release((object *)task->host_event);
    return status;
}

/* The stream's later commands come after the slot's task. */
static ambi_status finish_task(staging *self, slot *through) {
    if (!through->has_task) return AMBI_OK;
    through->has_task = false;
    ambi_event *host_event = through->task.host_event;
    if (!host_event) return staging_task_run(self->stream->context, &through->task);
    /* Nothing else would keep the slot and the user's memory safe from the staging thread. */
    ambi_status status = RETRY_OR_LOSE(self->stream->context, stream_wait_event(self->stream, host_event));
    object_release(&host_event->base);
    return status;
}

/* ---- Transfers ---- */

static ambi_status copy_chunk(staging *self, const transfer *job, const slot *through, const chunk *part,
                              ambi_event **copied) {
    command work;
    command_set_transfer(&work, job->buffer, place_of_chunk(job->device, part),
                         place_packed(through->memory.host, part->extent), part->extent, job->to_device);
    work.copy.is_staged = true;
    TRY(command_run(self->stream, &work));
    return stream_add_marker(self->stream, copied);
}

static ambi_status write_chunk(staging *self, const transfer *job, slot *through, chunk part) {
    ambi_event *after = through->filled;
    if (after) object_retain(&after->base);
    TRY(start_task(self, job, through, part, after));
    TRY(finish_task(self, through));
    ambi_event *copied;
    TRY(copy_chunk(self, job, through, &part, &copied));
    object_release((object *)through->filled);
    through->filled = copied;
    return AMBI_OK;
}

static ambi_status read_chunk(staging *self, const transfer *job, slot *through, chunk part) {
    TRY(finish_task(self, through));
    ambi_event *copied;
    TRY(copy_chunk(self, job, through, &part, &copied));
    return start_task(self, job, through, part, copied);
}

static slot *next_slot(staging *self) {
    return &self->slots[self->turn++ % SLOTS];
}

/* An earlier command may still be writing the memory that this transfer reads, or using the slots. */
static ambi_status order_write(staging *self, const transfer *job) {
    if (job->blocking) return stream_await_host_writes(self->stream);
    ambi_event *marker;
    TRY(stream_add_marker(self->stream, &marker));
    slot *first = &self->slots[self->turn % SLOTS];
    object_release((object *)first->filled);
    first->filled = marker;
    return AMBI_OK;
}

static ambi_status run_transfer(staging *self, const transfer *job) {
    size_t limit = chunk_limit(extent_bytes(job->extent));
    TRY(reserve_slots(self, limit, job->blocking));
    if (limit > self->slots[0].capacity) limit = self->slots[0].capacity;
    if (!job->blocking && !self->staging_thread)
        TRY(staging_thread_create(self->stream->context, &self->staging_thread));
    if (job->to_device) TRY(order_write(self, job));

    chunk part = chunk_first(job->extent, limit);
    ambi_status status;
    do status = (job->to_device ? write_chunk : read_chunk)(self, job, next_slot(self), part);
    while (status == AMBI_OK && chunk_next(&part, job->extent, limit));

    for (int i = 0; i < SLOTS; i++) {
        ambi_status finished = finish_task(self, next_slot(self));
        if (status == AMBI_OK) status = finished;
    }
    /* What was queued still uses the slots, and memory that the caller of a failed transfer is free to reuse. */
    if (status != AMBI_OK) TRY(stream_finish_or_lose(self->stream));
    if (!job->to_device && !job->blocking)
        stream_note_host_writes(self->stream, place_host_range(&job->host.place, job->extent));
    return status;
}

ambi_status staging_transfer(staging *self, const transfer *job) {
    os_lock(&self->lock);
    ambi_status status = run_transfer(self, job);
    os_unlock(&self->lock);
    object_sweep(self->stream->context);
    return status;
}

ambi_status staging_read_short(staging *self, ambi_buffer *buffer, size_t offset, void *host, size_t size) {
    ambi_context *context = self->stream->context;
    os_lock(&self->lock);
    backend_pinned pinned;
    if (!self->short_read.host && BACKEND(context, pin, context->driver, MAX_SHORT_TRANSFER, &pinned) == AMBI_OK)
        self->short_read = pinned;
    void *short_read = self->short_read.host; /* without one, the read is only slower */
    ambi_extent extent = {size, 1, 1};
    command work;
    command_set_transfer(&work, buffer, buffer_place(buffer, (ambi_layout){offset, size, size}),
                         place_packed(short_read ? short_read : host, extent), extent, false);
    work.copy.is_staged = short_read != NULL;
    ambi_status status = command_run_and_wait(self->stream, &work);
    if (status == AMBI_OK && short_read) memcpy(host, short_read, size);
    os_unlock(&self->lock);
    return status;
}

static void unpin_short_read(staging *self) {
    ambi_context *context = self->stream->context;
    if (self->short_read.host) context->backend->unpin(context->driver, self->short_read);
    self->short_read.host = NULL;
}

/* ---- Lifetime ---- */

ambi_status staging_create(stream *owner) {
    staging *self = calloc(1, sizeof *self);
    if (!self) return fail_host_memory();
    self->stream = owner;
    os_mutex_init(&self->lock);
    owner->staging = self;
    return AMBI_OK;
}

ambi_status staging_trim(staging *self) {
    if (!self) return AMBI_OK;
    os_lock(&self->lock);
    ambi_status status = drain_and_unpin(self);
    unpin_short_read(self);
    os_unlock(&self->lock);
    return status;
}

void staging_destroy(staging *self) {
    if (!self) return;
    staging_thread_destroy(self->staging_thread);
    unpin_short_read(self);
    unpin_slots(self);
    os_mutex_destroy(&self->lock);
    free(self);
}
