#include "runtime/lane.h"

#include "runtime/timeline.h"

enum { FEW_LANES = 4 };

static void event_destroy(object *base) {
    ambi_event *event = (ambi_event *)base;
    if (event->handle) base->context->backend->event_destroy(base->context->driver, event->handle);
}

const object_type event_type = {"event", sizeof(ambi_event), event_destroy, NULL};

static bool has_reached(const lane *self, uint64_t time) {
    uint64_t done = atomic_load(&self->done_time);
    return done >= time || done >= atomic_load(&self->last_time);
}

bool lane_is_idle(const lane *self) {
    return has_reached(self, UINT64_MAX);
}

static ambi_status catch_up(lane *self, uint64_t wait_before_position);

/* ---- Submitting ---- */

static ambi_status keep_pace(lane *self, uint64_t position) {
    ambi_event *mark;
    TRY(lane_mark(self, &mark));
    object_release(&mark->base);
    TRY(catch_up(self, position > MAX_COMMANDS_AHEAD ? position - MAX_COMMANDS_AHEAD : 0));
    object_sweep(self->context);
    return AMBI_OK;
}

ambi_status lane_end_and_pace(lane *self) {
    uint64_t position = self->commands_at_last_pace = self->commands;
    os_unlock(&self->submit_lock);
    /* The command is queued, whatever becomes of the housekeeping. */
    return keep_pace(self, position) == AMBI_ERROR_DEVICE_LOST ? AMBI_ERROR_DEVICE_LOST : AMBI_OK;
}

static void append_mark(lane *self, ambi_event *mark) {
    object_retain(&mark->base);
    os_lock(&self->event_lock);
    mark->previous = self->newest;
    if (self->newest)
        self->newest->next = mark;
    else
        self->oldest = mark;
    self->newest = mark;
    os_unlock(&self->event_lock);
}

static ambi_status add_mark(lane *self, ambi_status (*end)(lane *, ambi_status), ambi_event **event) {
    ambi_event *mark = object_create(&event_type, self->context);
    if (!mark) return AMBI_ERROR_OUT_OF_HOST_MEMORY;
    mark->lane = self;
    if (self->timing) mark->queued_at = os_nanoseconds();
    mark->time = lane_begin(self).time;
    mark->position = self->commands;
    backend_event *handle = NULL;
    ambi_status status = BACKEND(self->context, mark, self->queue, &handle);
    if (status == AMBI_OK) {
        mark->handle = handle;
        append_mark(self, mark);
    }
    status = end(self, status);
    if (status == AMBI_OK)
        *event = mark;
    else
        object_release(&mark->base);
    return status;
}

ambi_status lane_mark(lane *self, ambi_event **event) {
    return add_mark(self, lane_end, event);
}

void lane_mark_unpaced(lane *self) {
    ambi_event *mark;
    if (add_mark(self, lane_end_unpaced, &mark) == AMBI_OK) object_release(&mark->base);
}

ambi_status gate_create(ambi_context *context, ambi_event **gate) {
    ambi_event *self = object_create(&event_type, context);
    if (!self) return AMBI_ERROR_OUT_OF_HOST_MEMORY;
    backend_event *handle;
    ambi_status status = BACKEND(context, gate_create, context->driver, &handle);
    if (status != AMBI_OK) {
        object_release(&self->base);
        return status;
    }
    self->handle = handle;
    *gate = self;
    return AMBI_OK;
}

/* Under event_lock. The list can hold thousands, so this starts from the nearer end. */
static ambi_event *first_mark_from(const lane *self, uint64_t time) {
    ambi_event *early = self->oldest, *late = self->newest;
    if (!late || late->time < time) return NULL;
    if (time <= early->time + (late->time - early->time) / 2) {
        while (early->time < time) early = early->next;
        return early;
    }
    while (late->previous->time >= time) late = late->previous; /* the oldest is too early, and stops this */
    return late;
}

/* The earliest mark that covers the lane's commands up to `time`, with a reference for the caller; NULL if they are
 * done. A lane whose last command is a mark never gets another here, as the application may be using its queue. */
static ambi_status find_mark(lane *self, uint64_t time, ambi_event **event) {
    uint64_t last_time = atomic_load(&self->last_time);
    if (time > last_time) time = last_time;
    os_lock(&self->event_lock);
    *event = first_mark_from(self, time);
    if (*event) object_retain(&(*event)->base);
    os_unlock(&self->event_lock);
    return *event || has_reached(self, time) ? AMBI_OK : lane_mark(self, event);
}

ambi_status lane_wait_event(lane *self, ambi_event *event) {
    if (event->lane && (event->lane == self || atomic_load(&event->lane->done_time) >= event->time)) return AMBI_OK;
    usage_note(&event->base.usage, lane_begin(self));
    return lane_end(self, BACKEND(self->context, wait, self->queue, event->handle));
}

/* Memory that goes from queue to queue gathers lanes that nobody has asked about. Asking is cheaper than a wait. */
static bool has_many_lanes(usage use) {
    return __builtin_popcountll(use.lanes) > FEW_LANES;
}

ambi_status lane_follow(lane *self, usage earlier) {
    FOR_EACH_LANE(other, self->context, earlier) {
        if (other == self || has_reached(other, earlier.time)) continue;
        if (has_many_lanes(earlier)) TRY(lane_poll(other));
        ambi_event *mark;
        TRY(find_mark(other, earlier.time, &mark));
        ambi_status status = mark ? lane_wait_event(self, mark) : AMBI_OK;
        object_release((object *)mark);
        TRY(status);
    }
    return AMBI_OK;
}

/* ---- Progress ---- */

/* Takes the oldest mark off the list if it is done, along with the list's reference. */
static ambi_event *pop_done_mark(lane *self) {
    if (!self->oldest) return NULL;
    os_lock(&self->event_lock);
    ambi_event *mark = self->oldest;
    if (mark && mark->time <= atomic_load(&self->done_time)) {
        if (self->timing) mark->known_done_at = os_nanoseconds();
        self->oldest = mark->next;
        if (!self->oldest) self->newest = NULL;
    } else {
        mark = NULL;
    }
    os_unlock(&self->event_lock);
    return mark;
}

/* They leave in the order in which they came. That delays none beyond the commands queued before it was retired. */
static void let_held_go(lane *self) {
    os_lock(&self->event_lock);
    for (object *held; (held = self->first_held) && has_reached(self, atomic_load(&held->usage.time));) {
        self->first_held = held->next_retired;
        _Atomic(object *) *unswept = &self->context->retired.unswept;
        held->next_retired = atomic_load(unswept);
        while (!atomic_compare_exchange_weak(unswept, &held->next_retired, held)) continue;
    }
    os_unlock(&self->event_lock);
}

void lane_hold(lane *self, object *retired) {
    retired->next_retired = NULL;
    os_lock(&self->event_lock);
    if (self->first_held)
        self->last_held->next_retired = retired;
    else
        self->first_held = retired;
    self->last_held = retired;
    os_unlock(&self->event_lock);
    let_held_go(self); /* another thread may have advanced the lane meanwhile */
}

HOT void lane_advance(lane *self, uint64_t done_time) {
    if (self->timeline) timeline_advance(self->timeline, done_time);
    atomic_raise(&self->done_time, done_time);
    for (ambi_event *mark; (mark = pop_done_mark(self));) object_release(&mark->base);
    if (UNLIKELY(self->first_held)) let_held_go(self);
}

ambi_status event_wait(ambi_event *event) {
    if (atomic_load(&event->lane->done_time) >= event->time) return AMBI_OK;
    TRY(BACKEND(event->base.context, event_wait, event->handle));
    lane_advance(event->lane, event->time);
    return AMBI_OK;
}

ambi_status event_poll(ambi_event *event, bool *done) {
    *done = atomic_load(&event->lane->done_time) >= event->time;
    if (!*done) TRY(BACKEND(event->base.context, event_poll, event->handle, done));
    if (*done) lane_advance(event->lane, event->time);
    return AMBI_OK;
}

/* Notes the marks that are done, and waits for those that were queued before the given position. */
static ambi_status catch_up(lane *self, uint64_t wait_before_position) {
    for (bool done = true; done;) {
        os_lock(&self->event_lock);
        ambi_event *mark = self->oldest;
        if (mark) object_retain(&mark->base);
        os_unlock(&self->event_lock);
        if (!mark) break;
        ambi_status status = mark->position < wait_before_position ? event_wait(mark) : event_poll(mark, &done);
        object_release(&mark->base);
        TRY(status);
    }
    return AMBI_OK;
}

ambi_status lane_poll(lane *self) {
    return catch_up(self, 0);
}

/* Needs no memory, but holds up every thread that has a command for the lane. */
static ambi_status drain(lane *self) {
    uint64_t time = lane_begin(self).time;
    TRY(lane_end(self, BACKEND(self->context, drain, self->queue)));
    lane_advance(self, time);
    return AMBI_OK;
}

static ambi_status wait_until(lane *self, uint64_t time) {
    if (has_reached(self, time)) return AMBI_OK;
    ambi_event *mark = NULL;
    ambi_status status = find_mark(self, time, &mark);
    if (status != AMBI_OK) return status == AMBI_ERROR_DEVICE_LOST ? status : drain(self);
    status = mark ? event_wait(mark) : AMBI_OK;
    object_release((object *)mark);
    return status;
}

void lane_note_host_writes(lane *self, host_range range) {
    os_lock(&self->event_lock);
    if (!lane_has_host_writes(self)) self->host_writes = range;
    if (range.start < self->host_writes.start) self->host_writes.start = range.start;
    if (range.end > self->host_writes.end) self->host_writes.end = range.end;
    atomic_raise(&self->host_writes_time, atomic_load(&self->last_time));
    os_unlock(&self->event_lock);
}

host_range lane_host_writes(lane *self) {
    if (!lane_has_host_writes(self)) return (host_range){0, 0};
    os_lock(&self->event_lock);
    host_range range = lane_has_host_writes(self) ? self->host_writes : (host_range){0, 0};
    os_unlock(&self->event_lock);
    return range;
}

ambi_status lane_await_host_writes(lane *self) {
    return wait_until(self, atomic_load(&self->host_writes_time));
}

ambi_status lane_flush(lane *self) {
    if (self->context->backend->flush) return BACKEND(self->context, flush, self->queue);
    ambi_event *mark;
    TRY(find_mark(self, UINT64_MAX, &mark));
    object_release((object *)mark);
    return AMBI_OK;
}

static inline ambi_status wait_for_all(lane *self) {
    if (!self->context->backend->finish) return wait_until(self, UINT64_MAX);
    bool is_ours_alone = !atomic_load(&self->is_exposed);
    if (is_ours_alone && atomic_load(&self->finish_time) == atomic_load(&self->last_time)) return AMBI_OK;
    if (UNLIKELY(process_is_exiting()) && lane_is_idle(self)) return AMBI_OK; /* the driver may be gone */
    /* Under the lock, the command that has this time has reached the driver. */
    os_lock(&self->submit_lock);
    uint64_t time = atomic_load(&self->last_time);
    self->time_is_open = false;
    self->commands_at_last_pace = self->commands; /* this wait, with its sweep, does all that a mark would */
    os_unlock(&self->submit_lock);
    TRY(BACKEND(self->context, finish, self->queue));
    lane_advance(self, time);
    atomic_store_explicit(&self->finish_time, time, memory_order_release);
    return AMBI_OK;
}

HOT ambi_status lane_finish(lane *self) {
    TRY(wait_for_all(self));
    object_sweep(self->context);
    return AMBI_OK;
}

void lane_finish_at_exit(lane *self) {
    if (lane_is_idle(self) || context_check(self->context) != AMBI_OK) return;
    uint64_t time = atomic_load(&self->last_time);
    if (!self->context->backend->finish || !process_needs_check())
        (void)wait_until(self, time);
    else if (BACKEND(self->context, finish, self->queue) == AMBI_OK)
        lane_advance(self, time);
}

ambi_status lane_finish_or_lose(lane *self) {
    ambi_status status = INSIST(self->context, wait_for_all(self));
    object_sweep(self->context);
    return status;
}

/* ---- Usages ---- */

usage usage_pending(const ambi_context *context, usage use) {
    usage pending = {0};
    if (!use.lanes || atomic_load(&context->lost)) return pending;
    FOR_EACH_LANE(each, context, use) {
        if (!has_reached(each, use.time)) pending = usage_merge(pending, lane_until(each, use.time));
    }
    return pending;
}

lane *usage_first_pending(const ambi_context *context, usage use) {
    if (!use.lanes || atomic_load(&context->lost)) return NULL;
    FOR_EACH_LANE(each, context, use) {
        if (!has_reached(each, use.time)) return each;
    }
    return NULL;
}

ambi_status usage_wait(ambi_context *context, usage use) {
    TRY(context_check(context));
    FOR_EACH_LANE(each, context, use) {
        TRY(wait_until(each, use.time));
        TRY(context_check(context));
    }
    return AMBI_OK;
}

ambi_status usage_poll(ambi_context *context, usage use) {
    FOR_EACH_LANE(each, context, use) {
        if (has_reached(each, use.time)) continue;
        ambi_event *mark;
        TRY(find_mark(each, use.time, &mark));
        object_release((object *)mark);
        TRY(lane_poll(each));
    }
    return AMBI_OK;
}
