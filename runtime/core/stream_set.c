/* A context's streams: found by number, and lent to queues. */
#include "runtime/core/kernel_faults.h"
#include "runtime/core/stream_trace.h"

#include <stdlib.h>

enum { MAX_BUSY_SPARE_STREAMS = 7 };

/* ---- By number ---- */

/* Each block of the table is twice as long as the one before it, so that none ever moves. */
typedef struct {
    unsigned block;
    size_t length; /* of that block */
    size_t index;
} table_place;

static table_place place_of(uint32_t number) {
    uint64_t position = (uint64_t)number + 1;
    unsigned block = 63 - (unsigned)__builtin_clzll(position);
    size_t length = (size_t)1 << block;
    return (table_place){block, length, position - length};
}

static stream *stream_at(const stream_set *streams, uint32_t number) {
    if (number >= atomic_load(&streams->count)) return NULL;
    table_place place = place_of(number);
    return streams->table[place.block][place.index];
}

stream *usage_next_stream(const ambi_context *context, usage use, uint32_t from) {
    uint64_t own_bits = from < FIRST_SHARING_STREAM ? (use.streams & ~STREAM_SHARED_BIT) >> from : 0;
    if (own_bits) return stream_at(&context->streams, from + (uint32_t)__builtin_ctzll(own_bits));
    if (!(use.streams & STREAM_SHARED_BIT) || from > use.sharing.last) return NULL;
    return stream_at(&context->streams, from > use.sharing.first ? from : use.sharing.first);
}

/* The context's lock is held. */
static ambi_status give_number(stream_set *streams, stream *self) {
    self->number = atomic_load(&streams->count);
    table_place place = place_of(self->number);
    if (place.index == 0) streams->table[place.block] = calloc(place.length, sizeof(stream *));
    if (!streams->table[place.block]) return fail_host_memory();
    bool shares = self->number >= FIRST_SHARING_STREAM;
    self->bit = shares ? STREAM_SHARED_BIT : UINT64_C(1) << self->number;
    if (shares) self->sharing = (stream_span){self->number, self->number};
    streams->table[place.block][place.index] = self;
    atomic_store(&streams->count, self->number + 1);
    return AMBI_OK;
}

/* ---- Making and destroying ---- */

static void stream_destroy(stream *self) {
    if (self->queue) self->context->backend->queue_destroy(self->queue);
    stream_trace_destroy(self->trace);
    if (self->faults) kernel_faults_destroy(self);
    free(self->faults);
    os_mutex_destroy(&self->event_lock);
    free(self);
}

static ambi_status stream_open(stream *self) {
    ambi_context *context = self->context;
    self->faults = calloc(1, sizeof *self->faults);
    if (!self->faults) return fail_host_memory();
    backend_queue *queue;
    TRY(self->adopted ? BACKEND(context, queue_adopt, context->driver, self->adopted, &queue)
                      : BACKEND(context, queue_create, context->driver, self->timing || trace_is_on(), &queue));
    self->queue = queue;
    if (!self->adopted) self->trace = stream_trace_create(context, queue);
    os_lock(&context->lock);
    ambi_status status = give_number(&context->streams, self);
    os_unlock(&context->lock);
    return status;
}

static ambi_status stream_add(ambi_context *context, bool timing, void *native, stream **added) {
    stream *self = calloc(1, sizeof *self);
    if (!self) return fail_host_memory();
    self->context = context;
    self->timing = timing;
    self->adopted = native;
    os_mutex_init(&self->event_lock);
    ambi_status status = stream_open(self);
    if (status == AMBI_OK)
        *added = self;
    else
        stream_destroy(self);
    return status;
}

void streams_destroy(ambi_context *context) {
    stream_set *streams = &context->streams;
    for (uint32_t number = atomic_load(&streams->count); number > 0; number--)
        stream_destroy(stream_at(streams, number - 1));
    atomic_store(&streams->count, 0);
    for (size_t block = 0; block < COUNT_OF(streams->table); block++) free(streams->table[block]);
}

/* ---- Spare streams ---- */

static spare_streams *spares_like(ambi_context *context, bool timing, const void *native) {
    return native ? &context->streams.adopted : timing ? &context->streams.timing : &context->streams.plain;
}

static void add_spare(stream *self, bool at_front) {
    spare_streams *spares = spares_like(self->context, self->timing, self->adopted);
    os_lock(&self->context->lock);
    stream **link = at_front || !spares->first ? &spares->first : &spares->last->next_spare;
    self->next_spare = *link;
    *link = self;
    if (!self->next_spare) spares->last = self;
    spares->count++;
    os_unlock(&self->context->lock);
}

/* Takes the first spare that uses the queue `native`, or with NULL the first of all. */
static stream *take_spare(ambi_context *context, spare_streams *spares, const void *native) {
    os_lock(&context->lock);
    stream *before = NULL, *taken = spares->first;
    for (; taken && native && taken->adopted != native; taken = taken->next_spare) before = taken;
    if (taken) {
        *(before ? &before->next_spare : &spares->first) = taken->next_spare;
        if (spares->last == taken) spares->last = before;
        spares->count--;
    }
    os_unlock(&context->lock);
    return taken;
}

/* If the stream is still idle, makes it use another of the application's queues, and releases the one that it had. */
static ambi_status adopt_instead(stream *self, void *native, bool *is_done) {
    ambi_context *context = self->context;
    backend_queue *other;
    TRY(BACKEND(context, queue_adopt, context->driver, native, &other));
    light_lock_take(&self->submit_lock);
    *is_done = stream_is_idle(self);
    backend_queue *unwanted = *is_done ? self->queue : other;
    if (*is_done) {
        self->queue = other;
        self->adopted = native;
    }
    light_lock_release(&self->submit_lock);
    context->backend->queue_destroy(unwanted);
    return AMBI_OK;
}

static ambi_status try_spare(stream *spare, void *native, bool is_last_try, bool *is_usable) {
    TRY(stream_poll(spare));
    bool is_idle = stream_is_idle(spare);
    if (native && !is_idle) return AMBI_OK;
    if (!is_last_try && (!is_idle || kernel_faults_may_be_owed(spare))) return AMBI_OK;
    TRY(kernel_faults_start_afresh(spare));
    if (native) return adopt_instead(spare, native, is_usable);
    *is_usable = true;
    return AMBI_OK;
}

/* A few streams are passed over if they are busy, so that the new queue need not wait for a released one's work, or if
 * that one's events have a fault to report. A native queue that is adopted again carries on where it was. */
ambi_status stream_borrow(ambi_context *context, bool timing, void *native, stream **borrowed) {
    spare_streams *spares = spares_like(context, timing, native);
    if (native && (*borrowed = take_spare(context, spares, native))) return AMBI_OK;
    size_t tries = smaller(atomic_load(&spares->count), MAX_BUSY_SPARE_STREAMS + 1);
    stream *spare;
    for (size_t i = 0; i < tries && (spare = take_spare(context, spares, NULL)); i++) {
        bool is_usable = false;
        ambi_status status = try_spare(spare, native, i == MAX_BUSY_SPARE_STREAMS, &is_usable);
        if (is_usable) {
            *borrowed = spare;
            return AMBI_OK;
        }
        add_spare(spare, false);
        TRY(status);
    }
    return stream_add(context, timing, native, borrowed);
}

void stream_give_back(stream *self) {
    self->loan++;
    /* Without a last marker, Level Zero's backend would touch the application's list when it lets go of it. */
    bool has_a_list = self->adopted && self->context->backend->has_one_thread_queues;
    bool needs_marker = has_a_list || !stream_is_idle(self) || atomic_load(&self->faults->is_outdated);
    if (needs_marker && context_check(self->context) == AMBI_OK) {
        (void)kernel_faults_fetch(self);
        if (stream_add_marker_unthrottled(self) != AMBI_OK && has_a_list) (void)stream_drain(self);
    }
    add_spare(self,
              !self->adopted &&
                  stream_own_bit(self)); /* such streams are lent first, since the pool reuses their memory sooner */
}
