#include "runtime/transfer/staging.h"

#include "runtime/memory/pinned.h"
#include "runtime/transfer/staging_thread.h"
#include "runtime/transfer/transfer.h"

#include <string.h>

enum { CHUNKS_WANTED = 4 };

/* A slot during one transfer. */
typedef struct {
    pinned_slot *pinned;
    staging_task task; /* the host's part, between start_task() and finish_task() */
    bool has_task;
} slot;

/* Small enough that the host's copying overlaps the device's for most of the transfer, and large enough to hide a
 * driver call. */
static size_t chunk_limit(const ambi_context *context, size_t bytes) {
    size_t limit = context->backend->host_event_create ? MIN_SLOT_SIZE : MIN_CHUNK_WITHOUT_HOST_EVENTS;
    while (limit < MAX_SLOT_SIZE && limit * CHUNKS_WANTED < bytes) limit *= 2;
    return limit;
}

/* ---- The host's part of a chunk. In an asynchronous transfer the staging thread does it. ---- */

/* Takes the reference to `after`. */
static ambi_status start_task(pinned_memory *self, const transfer *job, slot *through, chunk part, ambi_event *after) {
    ambi_context *context = self->stream->context;
    staging_task *task = &through->task;
    *task = (staging_task){.after = after, .move = {job->host, part, through->pinned->memory.host, job->to_device}};
    ambi_status status = job->blocking ? AMBI_OK : host_event_create(context, &task->host_event);
    if (status == AMBI_OK && !job->blocking) status = staging_thread_send(self->stream->staging_thread, task);
    through->has_task = status == AMBI_OK;
    if (status != AMBI_OK || !job->blocking) object_release((object *)after);
    if (status != AMBI_OK) object_release((object *)task->host_event);
    return status;
}

/* The stream's later commands come after the slot's task. */
static ambi_status finish_task(pinned_memory *self, slot *through) {
    if (!through->has_task) return AMBI_OK;
    through->has_task = false;
    ambi_event *host_event = through->task.host_event;
    if (!host_event) return staging_task_run(self->stream->context, &through->task);
    /* Without this wait, later commands could race with the staging thread for the slot and the user's memory. */
    ambi_status status = RETRY_OR_LOSE(self->stream->context, stream_wait_event(self->stream, host_event));
    object_release(&host_event->base);
    return status;
}

/* ---- Transfers ---- */

static ambi_status copy_chunk(pinned_memory *self, const transfer *job, const slot *through, const chunk *part,
                              ambi_event **copied) {
    command work;
    command_set_transfer(&work, job->buffer, place_of_chunk(job->device, part),
                         place_packed(through->pinned->memory.host, part->extent), part->extent, job->to_device);
    work.copy.is_staged = true;
    work.copy.bytes.is_awaited = job->blocking;
    TRY(command_run(self->stream, &work));
    return stream_add_marker(self->stream, copied);
}

static ambi_status write_chunk(pinned_memory *self, const transfer *job, slot *through, chunk part) {
    ambi_event *after = through->pinned->filled;
    if (after) object_retain(&after->base);
    TRY(start_task(self, job, through, part, after));
    TRY(finish_task(self, through));
    ambi_event *copied;
    TRY(copy_chunk(self, job, through, &part, &copied));
    object_release((object *)through->pinned->filled);
    through->pinned->filled = copied;
    return AMBI_OK;
}

static ambi_status read_chunk(pinned_memory *self, const transfer *job, slot *through, chunk part) {
    TRY(finish_task(self, through));
    ambi_event *copied;
    TRY(copy_chunk(self, job, through, &part, &copied));
    return start_task(self, job, through, part, copied);
}

static slot *next_slot(pinned_memory *self, slot ring[SLOTS]) {
    return &ring[self->turn++ % SLOTS];
}

/* An earlier command may still be writing the memory that this transfer reads, or using the slots. */
static ambi_status order_write(pinned_memory *self, const transfer *job) {
    if (job->blocking) return stream_await_host_writes(self->stream);
    ambi_event *marker;
    TRY(stream_add_marker(self->stream, &marker));
    pinned_slot *first = &self->slots[self->turn % SLOTS];
    object_release((object *)first->filled);
    first->filled = marker;
    return AMBI_OK;
}

static ambi_status run_transfer(pinned_memory *self, const transfer *job) {
    size_t limit = chunk_limit(self->stream->context, extent_bytes(job->extent));
    TRY(pinned_reserve_slots(self, limit, job->blocking));
    if (limit > self->slots[0].capacity) limit = self->slots[0].capacity;
    if (!job->blocking && !self->stream->staging_thread)
        TRY(staging_thread_create(self->stream->context, &self->stream->staging_thread));
    if (job->to_device) TRY(order_write(self, job));

    slot ring[SLOTS];
    for (int i = 0; i < SLOTS; i++) ring[i] = (slot){.pinned = &self->slots[i]};
    chunk part = chunk_first(job->extent, limit);
    ambi_status status;
    do status = (job->to_device ? write_chunk : read_chunk)(self, job, next_slot(self, ring), part);
    while (status == AMBI_OK && chunk_next(&part, job->extent, limit));

    for (int i = 0; i < SLOTS; i++) {
        ambi_status finished = finish_task(self, next_slot(self, ring));
        if (status == AMBI_OK) status = finished;
    }
    /* What was queued still uses the slots, and memory that the caller of a failed transfer is free to reuse. */
    if (status != AMBI_OK) TRY(stream_finish_or_lose(self->stream));
    if (!job->to_device && !job->blocking)
        stream_note_host_writes(self->stream, place_host_range(&job->host.place, job->extent));
    return status;
}

ambi_status staging_transfer(stream *runner, const transfer *job) {
    pinned_memory *self = runner->pinned;
    os_lock(&self->lock);
    transfer possible = *job;
    if (!job->blocking && !runner->staging_thread && os_holds_up_new_threads()) possible.blocking = true;
    ambi_status status = run_transfer(self, &possible);
    os_unlock(&self->lock);
    object_sweep(self->stream->context);
    return status;
}

ambi_status staging_read_short(stream *runner, ambi_buffer *buffer, size_t offset, void *host, size_t size) {
    pinned_memory *self = runner->pinned;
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
