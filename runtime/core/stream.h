/* A stream is a backend queue and what is known of its progress. It belongs to the context, and outlives the ambi_queue
 * that borrows it, so that a usage can always be asked about. */
#ifndef AMBI_RUNTIME_CORE_STREAM_H
#define AMBI_RUNTIME_CORE_STREAM_H

#include "base/light_lock.h"
#include "runtime/core/context.h"
#include "runtime/core/throttle.h"

typedef struct stream stream;

typedef struct {
    uintptr_t start, end;
} host_range;

#define ALL_HOST_MEMORY ((host_range){0, UINTPTR_MAX})

/* A marker on a stream, or a host event. Its usage is that of the streams that wait for it. */
struct ambi_event {
    object base;
    backend_event *handle;
    stream *stream;                 /* NULL for a host event */
    uint64_t time;                  /* every command of the stream up to this time comes before it */
    uint64_t position;              /* the stream's command count when it was queued */
    unsigned loan;                  /* the stream's, then: it tells apart the queues that have borrowed it */
    uint64_t queued_at;             /* on a timing stream, by the host's clock */
    _Atomic uint64_t known_done_at; /* likewise; 0 until then */
    ambi_event *next;               /* in the stream's list, which is in order of time */
    ambi_event *previous;           /* not valid in the oldest */
};

struct stream {
    /* What every launch touches comes first. */
    light_lock submit_lock; /* for the four fields below */
    backend_queue *queue;
    uint64_t commands;
    uint64_t commands_at_last_throttle;
    bool time_is_open;          /* see stream_begin_launch() */
    _Atomic uint64_t last_time; /* of its newest command */
    uint64_t bit;               /* in usage.streams */
    struct stream_trace *trace; /* NULL unless it is traced */

    ambi_context *context;
    struct fault_watch *faults; /* never NULL */
    stream_span sharing;        /* just this stream if its bit is the shared one, and otherwise empty */
    uint32_t number;
    bool timing;
    atomic_bool is_exposed; /* the application has the queue, and may add work that the stream does not know of */
    _Atomic(struct pinned_memory *) pinned;  /* made when a queue first borrows the stream */
    struct staging_thread *staging_thread;   /* started by the first transfer that needs it, under pinned->lock */
    struct callback_thread *callback_thread; /* started by the first callback */

    _Atomic uint64_t done_time;        /* all of its commands up to this time are done */
    _Atomic uint64_t finish_time;      /* the backend's finish() has returned for the commands up to this time */
    _Atomic uint64_t host_writes_time; /* until this time, it may still be writing to the user's host memory */

    _Atomic uint64_t followed_version; /* see address_book_order() */

    os_mutex event_lock; /* for the list of markers that are not known to be done; it holds a reference to each */
    _Atomic(ambi_event *) oldest; /* without the lock, it may be tested for NULL */
    ambi_event *newest;
    host_range host_writes;       /* covers what it may write until host_writes_time; under event_lock too */
    _Atomic(object *) first_held; /* the retired objects that wait for it; likewise, and it may be tested for NULL */
    object *last_held;

    void *adopted;      /* the application's own queue; or NULL */
    atomic_uint loan;   /* how often it has been given back */
    stream *next_spare; /* while no ambi_queue has it */
};

extern const object_type event_type;

/* ---- The context's streams ---- */

/* Lends a spare stream, or a new one. `native` is NULL, or the application's own queue for it to use. */
ambi_status stream_borrow(ambi_context *context, bool timing, void *native, stream **borrowed);
void stream_give_back(stream *self);

/* Needs all work to be over. */
void streams_destroy(ambi_context *context);

/* The first stream of the usage whose number is at least `from`; or NULL. It takes no lock. */
stream *usage_next_stream(const ambi_context *context, usage use, uint32_t from);

#define FOR_EACH_STREAM(each, context, use)                                                                            \
    for (stream * (each) = usage_next_stream(context, use, 0); (each);                                                 \
         (each) = usage_next_stream(context, use, (each)->number + 1))

/* ---- Submitting: note the usage that stream_begin() returns on all that the command touches ---- */

static inline usage stream_until(const stream *self, uint64_t time) {
    return (usage){self->bit, time, self->sharing};
}

static inline usage stream_so_far(const stream *self) {
    return stream_until(self, atomic_load(&self->last_time));
}

void stream_note_if_idle(stream *self);

static inline usage stream_take_new_time(stream *self) {
    if (self->context->backend->note_idle) stream_note_if_idle(self);
    uint64_t time = atomic_fetch_add(&self->context->clock, 1) + 1;
    atomic_store_explicit(&self->last_time, time, memory_order_release);
    return stream_until(self, time);
}

static inline usage stream_begin(stream *self) {
    light_lock_take(&self->submit_lock);
    self->time_is_open = false;
    return stream_take_new_time(self);
}

/* Launches in a row share one time: no marker or wait comes between them, so they are known to be done all at once.
 * That spares each an atomic addition, and the writes to usages. A trace needs a time for each. */
static inline void stream_begin_launch(stream *self) {
    light_lock_take(&self->submit_lock);
    if (LIKELY(self->time_is_open)) return;
    self->time_is_open = !self->trace;
    stream_take_new_time(self);
}

void stream_note_new_use(const stream *self, usage_log *log);

/* Notes the command that has been begun. No other stream has its time, so a log with that time has it already. */
static inline void stream_note_use(const stream *self, usage_log *log) {
    if (UNLIKELY(atomic_load(&log->time) != atomic_load(&self->last_time))) stream_note_new_use(self, log);
}

ambi_status stream_end_and_throttle(stream *self) COLD;

static inline ambi_status stream_end(stream *self, ambi_status status) {
    if (UNLIKELY(++self->commands - self->commands_at_last_throttle >= COMMANDS_PER_MARKER && status == AMBI_OK))
        return stream_end_and_throttle(self);
    light_lock_release(&self->submit_lock);
    return status;
}

/* For a command that must not wait for the device, or that any thread may queue. The next command throttles. */
static inline ambi_status stream_end_unthrottled(stream *self, ambi_status status) {
    self->commands++;
    light_lock_release(&self->submit_lock);
    return status;
}

/* A new marker, with a reference for the caller. */
ambi_status stream_add_marker(stream *self, ambi_event **event);

/* Adds a marker without ever waiting for the device. It flushes the stream's work, and later shows that this is done.
 */
ambi_status stream_add_marker_unthrottled(stream *self);

/* The earliest marker that covers the stream's commands up to `time`, with a reference for the caller; NULL if they are
 * done. A stream whose last command is a marker never gets another here, as the application may be using its queue. */
ambi_status stream_find_marker(stream *self, uint64_t time, ambi_event **event);

/* The submit lock is held. Whether another thread of the application may be using a queue that is for one thread. */
bool stream_may_be_lent(stream *self);

/* An event that the host completes, with a reference for the caller. */
ambi_status host_event_create(ambi_context *context, ambi_event **host_event);

/* Both hold back the stream's later commands without blocking the host: until an event is done, or a usage is over. */
ambi_status stream_wait_event(stream *self, ambi_event *event);
ambi_status stream_follow(stream *self, usage earlier);

/* ---- Progress ---- */

ambi_status stream_flush(stream *self);
ambi_status stream_wait_until(stream *self, uint64_t time);
ambi_status stream_finish(stream *self); /* it also sweeps */

/* Waits for all commands when memory is too short to make a marker. Meanwhile no thread can queue one. */
ambi_status stream_drain(stream *self);

/* After a signal it does without the submit lock where the backend allows, as the interrupted thread may hold that. */
void stream_finish_at_exit(stream *self);

/* For a call that must not return while the device can still touch its caller's memory. If the wait fails, the
 * context is lost. */
ambi_status stream_finish_or_lose(stream *self);

/* Notes that the commands queued so far may write to this range of the user's memory. Staging, and some drivers, read
 * the source of a later write before its turn comes, and must first wait for them. */
void stream_note_host_writes(stream *self, host_range range);
host_range stream_host_writes(stream *self); /* empty once they are known to be done */
ambi_status stream_await_host_writes(stream *self);

static inline bool stream_has_host_writes(const stream *self) {
    return atomic_load(&self->host_writes_time) > atomic_load(&self->done_time);
}

/* These two go by what is known, and ask no driver. */
static inline bool stream_has_reached(const stream *self, uint64_t time) {
    uint64_t done = atomic_load(&self->done_time);
    return done >= time || done >= atomic_load(&self->last_time);
}

static inline bool stream_is_idle(const stream *self) {
    return stream_has_reached(self, UINT64_MAX);
}

/* For a wait on a thread where a signal handler has called exit(). It can use no driver, but the work is usually known
 * to be done. */
bool stream_is_done_at_exit(const stream *self, uint64_t time);

/* Learns what the markers show by now, without waiting. */
ambi_status stream_poll(stream *self);

/* The same, but waits for the markers that were queued before the stream had so many commands. */
ambi_status stream_catch_up(stream *self, uint64_t wait_before_position);

/* Hands the retired objects that it no longer uses to the next sweep. */
void stream_release_held(stream *self);

/* Records that the stream's commands up to this time are done. */
void stream_advance(stream *self, uint64_t done_time);

ambi_status event_wait(ambi_event *event);
ambi_status event_poll(ambi_event *event, bool *done);

/* The part of a usage that is not known to be over, and the first stream of that part or NULL. They ask no driver. */
usage usage_pending(const ambi_context *context, usage use);
stream *usage_first_pending(const ambi_context *context, usage use);

/* The work that a driver might wait for, if it freed any memory now. Once a queue has run a kernel that follows
 * pointers, Intel's drivers name every allocation in all of its later submissions. */
static inline usage usage_of_any_memory(ambi_context *context) {
    usage use = usage_read(&context->indirect_usage);
    use.time = atomic_load(&context->clock);
    return use.streams ? use : (usage){0};
}

ambi_status usage_wait(ambi_context *context, usage use);

/* Polls each stream of the usage, after adding a marker where none follows the usage yet. */
ambi_status usage_poll(ambi_context *context, usage use);

/* 0 for a stream that shares its bit. */
static inline uint64_t stream_own_bit(const stream *self) {
    return self->bit & ~STREAM_SHARED_BIT;
}

#endif
