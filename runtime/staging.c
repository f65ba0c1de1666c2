#include "runtime/staging.h"

#include "runtime/command.h"
#include "runtime/courier.h"
#include "runtime/headroom.h"

#include <stdlib.h>
#include <string.h>

enum { SLOTS = 4, MIN_CHUNK = 512 << 10, MAX_CHUNK = 16 << 20, CHUNKS_WANTED = 4 };

typedef struct {
    backend_pinned memory;
    size_t capacity;
    ambi_event
        *filled; /* a mark after the last copy from the slot, if the host must wait for it before writing there */
    errand task; /* the host's part, between start_errand() and finish_errand() */
    bool has_task;
} slot;

struct staging {
    lane *lane;
    os_mutex lock; /* held for a whole transfer; guards everything below */
    slot slots[SLOTS];
    unsigned turn;
    backend_pinned landing; /* for short reads; pinned when it is first needed */
    courier *courier;
};

/* Small enough that the two halves overlap for most of the transfer, large enough to hide a driver call. */
static size_t chunk_limit(size_t bytes) {
    size_t limit = MIN_CHUNK;
    while (limit < MAX_CHUNK && limit * CHUNKS_WANTED < bytes) limit *= 2;
    return limit;
}

/* ---- Slots ---- */

static void unpin_slots(staging *self) {
    ambi_context *context = self->lane->context;
    for (slot *each = self->slots; each < self->slots + SLOTS; each++) {
        object_release((object *)each->filled);
        if (each->capacity) context->backend->unpin(context->driver, each->memory);
        *each = (slot){0};
    }
}

static ambi_status drain_and_unpin(staging *self) {
    if (self->slots[0].capacity) TRY(usage_wait(self->lane->context, lane_until(self->lane, UINT64_MAX)));
    unpin_slots(self);
    return AMBI_OK;
}

static ambi_status pin_slots(staging *self, size_t capacity) {
    ambi_context *context = self->lane->context;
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

/* Replacing slots waits for the lane, which an asynchronous transfer must not; so that one takes the largest at once.
 */
static ambi_status reserve_slots(staging *self, size_t capacity, bool may_wait) {
    ambi_context *context = self->lane->context;
    size_t present = self->slots[SLOTS - 1].capacity;
    if (present >= capacity || (present && !may_wait && !lane_is_idle(self->lane))) return AMBI_OK;
    TRY(drain_and_unpin(self));
    ambi_status status = pin_slots(self, may_wait ? capacity : MAX_CHUNK);
    if (!is_out_of_memory(status)) return status;
    TRY(pool_trim(context->pool));
    return pin_slots(self, MIN_CHUNK); /* slower, but the caller may be saving its results */
}

/* ---- The host's part of a chunk: done here for a blocking transfer, or by the courier behind a gate ---- */

/* Takes the reference to `after`. */
static ambi_status start_errand(staging *self, const transfer *job, slot *through, chunk part, ambi_event *after) {
    ambi_context *context = self->lane->context;
    errand *task = &through->task;
    *task = (errand){.after = after, .move = {job->host, part, through->memory.host, job->to_device}};
    ambi_status status = job->blocking ? AMBI_OK : gate_create(context, &task->gate);
    if (status == AMBI_OK && !job->blocking) status = courier_send(self->courier, task);
    through->has_task = status == AMBI_OK;
    if (status != AMBI_OK || !job->blocking) object_release((object *)after);
    if (status != AMBI_OK) object_release((object *)task->gate);
    return status;
}

/* The lane's later commands come after the slot's errand. */
static ambi_status finish_errand(staging *self, slot *through) {
    if (!through->has_task) return AMBI_OK;
    through->has_task = false;
    ambi_event *gate = through->task.gate;
    if (!gate) return errand_run(self->lane->context, &through->task);
    /* Nothing else would keep the slot and the user's memory safe from the courier. */
    ambi_status status = INSIST(self->lane->context, lane_wait_event(self->lane, gate));
    object_release(&gate->base);
    return status;
}

/* ---- Transfers ---- */

static ambi_status copy_chunk(staging *self, const transfer *job, const slot *through, const chunk *part,
                              ambi_event **copied) {
    command order;
    command_set_transfer(&order, job->buffer, place_of_chunk(job->device, part),
                         place_packed(through->memory.host, part->extent), part->extent, job->to_device);
    order.copy.is_staged = true;
    TRY(command_run(self->lane, &order));
    return lane_mark(self->lane, copied);
}

static ambi_status write_chunk(staging *self, const transfer *job, slot *through, chunk part) {
    ambi_event *after = through->filled;
    if (after) object_retain(&after->base);
    TRY(start_errand(self, job, through, part, after));
    TRY(finish_errand(self, through));
    ambi_event *copied;
    TRY(copy_chunk(self, job, through, &part, &copied));
    object_release((object *)through->filled);
    through->filled = copied;
    return AMBI_OK;
}

static ambi_status read_chunk(staging *self, const transfer *job, slot *through, chunk part) {
    TRY(finish_errand(self, through));
    ambi_event *copied;
    TRY(copy_chunk(self, job, through, &part, &copied));
    return start_errand(self, job, through, part, copied);
}

static slot *next_slot(staging *self) {
    return &self->slots[self->turn++ % SLOTS];
}

/* An earlier command may still be writing the memory that this transfer reads, or using the slots. */
static ambi_status order_write(staging *self, const transfer *job) {
    if (job->blocking) return lane_await_host_writes(self->lane);
    ambi_event *mark;
    TRY(lane_mark(self->lane, &mark));
    slot *first = &self->slots[self->turn % SLOTS];
    object_release((object *)first->filled);
    first->filled = mark;
    return AMBI_OK;
}

static ambi_status run_transfer(staging *self, const transfer *job) {
    size_t limit = chunk_limit(extent_bytes(job->extent));
    TRY(reserve_slots(self, limit, job->blocking));
    if (limit > self->slots[0].capacity) limit = self->slots[0].capacity;
    if (!job->blocking && !self->courier) TRY(courier_create(self->lane->context, &self->courier));
    if (job->to_device) TRY(order_write(self, job));

    chunk part = chunk_first(job->extent, limit);
    ambi_status status;
    do status = (job->to_device ? write_chunk : read_chunk)(self, job, next_slot(self), part);
    while (status == AMBI_OK && chunk_next(&part, job->extent, limit));

    for (int i = 0; i < SLOTS; i++) {
        ambi_status finished = finish_errand(self, next_slot(self));
        if (status == AMBI_OK) status = finished;
    }
    /* What was queued still uses the slots, and memory that the caller of a failed transfer is free to reuse. */
    if (status != AMBI_OK) TRY(lane_finish_or_lose(self->lane));
    if (!job->to_device && !job->blocking)
        lane_note_host_writes(self->lane, place_host_range(&job->host.place, job->extent));
    return status;
}

ambi_status staging_transfer(staging *self, const transfer *job) {
    os_lock(&self->lock);
    ambi_status status = run_transfer(self, job);
    os_unlock(&self->lock);
    object_sweep(self->lane->context);
    return status;
}

ambi_status staging_read_short(staging *self, ambi_buffer *buffer, size_t offset, void *host, size_t size) {
    ambi_context *context = self->lane->context;
    os_lock(&self->lock);
    backend_pinned pinned;
    if (!self->landing.host && BACKEND(context, pin, context->driver, MAX_SHORT_TRANSFER, &pinned) == AMBI_OK)
        self->landing = pinned;
    void *landing = self->landing.host; /* without one, the read is only slower */
    ambi_extent extent = {size, 1, 1};
    command order;
    command_set_transfer(&order, buffer, buffer_place(buffer, (ambi_layout){offset, size, size}),
                         place_packed(landing ? landing : host, extent), extent, false);
    order.copy.is_staged = landing != NULL;
    ambi_status status = command_run_and_wait(self->lane, &order);
    if (status == AMBI_OK && landing) memcpy(host, landing, size);
    os_unlock(&self->lock);
    return status;
}

static void unpin_landing(staging *self) {
    ambi_context *context = self->lane->context;
    if (self->landing.host) context->backend->unpin(context->driver, self->landing);
    self->landing.host = NULL;
}

/* ---- Lifetime ---- */

ambi_status staging_create(lane *owner) {
    staging *self = calloc(1, sizeof *self);
    if (!self) return fail_host_memory();
    self->lane = owner;
    os_mutex_init(&self->lock);
    owner->staging = self;
    return AMBI_OK;
}

ambi_status staging_trim(staging *self) {
    if (!self) return AMBI_OK;
    os_lock(&self->lock);
    ambi_status status = drain_and_unpin(self);
    unpin_landing(self);
    os_unlock(&self->lock);
    return status;
}

void staging_destroy(staging *self) {
    if (!self) return;
    courier_destroy(self->courier);
    unpin_landing(self);
    unpin_slots(self);
    os_mutex_destroy(&self->lock);
    free(self);
}
