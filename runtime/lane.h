/* A lane is a backend queue and what is known of its progress. It belongs to the context, and outlives the ambi_queue
 * that borrows it, so that a usage can always be asked about. */
#ifndef AMBI_RUNTIME_LANE_H
#define AMBI_RUNTIME_LANE_H

#include "runtime/context.h"
#include "runtime/pace.h"

typedef struct lane lane;

typedef struct {
    uintptr_t start, end;
} host_range;

#define ALL_HOST_MEMORY ((host_range){0, UINTPTR_MAX})

/* A mark on a lane, or a gate. Its usage is that of the lanes that wait for it. */
struct ambi_event {
    object base;
    backend_event *handle;
    lane *lane;                     /* NULL for a gate */
    uint64_t time;                  /* every command of the lane up to this time comes before it */
    uint64_t position;              /* the lane's command count when it was queued */
    uint64_t queued_at;             /* on a timing lane, by the host's clock */
    _Atomic uint64_t known_done_at; /* likewise; 0 until then */
    ambi_event *next;               /* in the lane's list, which is in order of time */
    ambi_event *previous;           /* stale in the oldest */
};

struct lane {
    ambi_context *context;
    backend_queue *queue;
    uint64_t bit;      /* in usage.lanes */
    lane_span sharing; /* just this lane if that bit is the shared one, and otherwise empty */
    uint32_t number;
    bool timing;
    atomic_bool is_exposed;    /* the application has the queue, and may add work that the lane does not know of */
    struct timeline *timeline; /* NULL unless it is traced */
    _Atomic(struct staging *) staging;

    _Atomic uint64_t last_time;        /* of its newest command */
    _Atomic uint64_t done_time;        /* all of its commands up to this time are done */
    _Atomic uint64_t finish_time;      /* the backend's finish() has returned for the commands up to this time */
    _Atomic uint64_t host_writes_time; /* until this time, it may still be writing to the user's host memory */

    os_mutex submit_lock; /* for `queue` and the three fields below */
    bool time_is_open;    /* see lane_begin_launch() */
    uint64_t commands;
    uint64_t commands_at_last_pace;

    os_mutex event_lock; /* for the list of marks that are not known to be done; it holds a reference to each */
    _Atomic(ambi_event *) oldest; /* without the lock, it may be tested for NULL */
    ambi_event *newest;
    host_range host_writes;       /* covers what it may write until host_writes_time; under event_lock too */
    _Atomic(object *) first_held; /* the retired objects that wait for it; likewise, and it may be tested for NULL */
    object *last_held;

    void *adopted;    /* the application's own queue; or NULL */
    lane *next_spare; /* while no ambi_queue has it */
};

extern const object_type event_type;

/* ---- The context's lanes: lane_set.c ---- */

/* A spare lane, or a new one. `native` is NULL, or the application's queue that it is to be over. */
ambi_status lane_borrow(ambi_context *context, bool timing, void *native, lane **borrowed);
void lane_give_back(lane *self);

/* Needs all work to be over. */
void lanes_destroy(ambi_context *context);

/* The first lane of the usage whose number is at least `from`; or NULL. It takes no lock. */
lane *usage_next_lane(const ambi_context *context, usage use, uint32_t from);

#define FOR_EACH_LANE(each, context, use)                                                                              \
    for (lane * (each) = usage_next_lane(context, use, 0); (each);                                                     \
         (each) = usage_next_lane(context, use, (each)->number + 1))

/* ---- Submitting: note the usage that lane_begin() returns on all that the command touches ---- */

static inline usage lane_until(const lane *self, uint64_t time) {
    return (usage){self->bit, time, self->sharing};
}

static inline usage lane_so_far(const lane *self) {
    return lane_until(self, atomic_load(&self->last_time));
}

static inline usage lane_take_new_time(lane *self) {
    uint64_t time = atomic_fetch_add(&self->context->clock, 1) + 1;
    atomic_store_explicit(&self->last_time, time, memory_order_release);
    return lane_until(self, time);
}

static inline usage lane_begin(lane *self) {
    os_lock(&self->submit_lock);
    self->time_is_open = false;
    return lane_take_new_time(self);
}

/* Launches in a row share one time: no mark or wait comes between them, so they are known to be done all at once.
 * Noting that time again writes nothing. */
static inline usage lane_begin_launch(lane *self) {
    os_lock(&self->submit_lock);
    if (LIKELY(self->time_is_open)) return lane_so_far(self);
    self->time_is_open = true;
    return lane_take_new_time(self);
}

ambi_status lane_end_and_pace(lane *self) __attribute__((cold));

static inline ambi_status lane_end(lane *self, ambi_status status) {
    if (++self->commands - self->commands_at_last_pace >= COMMANDS_PER_MARK && status == AMBI_OK)
        return lane_end_and_pace(self);
    os_unlock(&self->submit_lock);
    return status;
}

/* For a command that a release may queue, which must not wait for the device. The next command keeps the pace. */
static inline ambi_status lane_end_unpaced(lane *self, ambi_status status) {
    self->commands++;
    os_unlock(&self->submit_lock);
    return status;
}

/* A new mark, with a reference for the caller. */
ambi_status lane_mark(lane *self, ambi_event **event);

/* A mark that nobody keeps, which never waits for the device. It starts the lane's work, and later shows its end. */
void lane_mark_unpaced(lane *self);

/* An event that the host completes, with a reference for the caller. */
ambi_status gate_create(ambi_context *context, ambi_event **gate);

/* Holds back the lane's later commands, without blocking the host. */
ambi_status lane_wait_event(lane *self, ambi_event *event);
ambi_status lane_follow(lane *self, usage earlier);

/* ---- Progress ---- */

ambi_status lane_flush(lane *self);
ambi_status lane_finish(lane *self); /* it also sweeps */

/* After a signal it does without the submit lock where the backend allows, as the interrupted thread may hold that. */
void lane_finish_at_exit(lane *self);

/* For a call that may not return while the device can still touch its caller's memory. */
ambi_status lane_finish_or_lose(lane *self);

/* The commands queued so far may write to the user's host memory. Whatever reads it early, for a later command, must
 * wait for them. */
void lane_note_host_writes(lane *self, host_range range);
host_range lane_host_writes(lane *self); /* empty once they are known to be done */
ambi_status lane_await_host_writes(lane *self);

static inline bool lane_has_host_writes(const lane *self) {
    return atomic_load(&self->host_writes_time) > atomic_load(&self->done_time);
}

/* As far as is known; it asks no driver. */
bool lane_is_idle(const lane *self);

/* Learns what the marks show by now, without waiting. */
ambi_status lane_poll(lane *self);

/* Keeps a retired object until the lane has passed its usage's time, and then lists it for the next sweep. */
void lane_hold(lane *self, object *retired);

/* Records what a blocking call has shown. */
void lane_advance(lane *self, uint64_t done_time);

ambi_status event_wait(ambi_event *event);
ambi_status event_poll(ambi_event *event, bool *done);

/* The part of a usage that is not known to be over, and the first lane of that part or NULL. They ask no driver. */
usage usage_pending(const ambi_context *context, usage use);
lane *usage_first_pending(const ambi_context *context, usage use);

ambi_status usage_wait(ambi_context *context, usage use);

/* Marks the lanes where the usage has no mark after it yet, and polls them. */
ambi_status usage_poll(ambi_context *context, usage use);

/* 0 for a lane that shares its bit. */
static inline uint64_t lane_own_bit(const lane *self) {
    return self->bit & ~LANE_SHARED_BIT;
}

#endif
