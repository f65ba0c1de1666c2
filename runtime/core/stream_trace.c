#include "runtime/core/stream_trace.h"

#include "base/os.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct span {
    struct span *next;
    json_t *description;
    backend_event *timed;
    uint64_t time;      /* on the context's clock */
    uint64_t queued_at; /* on the host's */
} span;

struct stream_trace {
    ambi_context *context;
    unsigned row;
    uint64_t anchor_tick; /* one moment, on the device's clock and on the host's */
    uint64_t anchor_nanoseconds;

    os_mutex lock; /* for the list */
    span *first;
    span **end;
};

static ambi_status find_anchor(stream_trace *self, backend_queue *queue) {
    ambi_context *context = self->context;
    backend_event *marker;
    TRY(BACKEND(context, add_marker, queue, &marker));
    ambi_status status = RETRY_OR_LOSE(context, BACKEND(context, event_wait, marker));
    self->anchor_nanoseconds = os_nanoseconds();
    uint64_t unused;
    if (status == AMBI_OK) status = BACKEND(context, event_times, marker, &unused, &self->anchor_tick);
    context->backend->event_destroy(context->driver, marker);
    return status;
}

stream_trace *stream_trace_create(ambi_context *context, backend_queue *queue) {
    bool has_timer = context->device->facts->nanoseconds_per_tick > 0;
    stream_trace *self = trace_is_on() && has_timer ? calloc(1, sizeof *self) : NULL;
    if (!self) return NULL;
    self->context = context;
    if (find_anchor(self, queue) != AMBI_OK) {
        free(self);
        return NULL;
    }
    char title[sizeof context->device->facts->name + 64];
    snprintf(title, sizeof title, "%s (%s)", context->device->info.name, context->device->id);
    self->row = trace_add_row(title);
    self->end = &self->first;
    os_mutex_init(&self->lock);
    return self;
}

void stream_trace_destroy(stream_trace *self) {
    if (!self) return;
    os_mutex_destroy(&self->lock);
    free(self);
}

/* The device's counter may have wrapped any number of times since the anchor. A command starts after it was queued,
 * which tells how often; the slack allows for the two clocks drifting apart. */
static uint64_t to_host_time(const stream_trace *self, uint64_t tick, uint64_t queued_at) {
    const backend_device *facts = self->context->device->facts;
    uint64_t slack = facts->tick_mask / 16;
    uint64_t earliest =
        (uint64_t)((double)(queued_at - self->anchor_nanoseconds) / facts->nanoseconds_per_tick) - slack;
    int64_t ticks = (int64_t)(earliest + ((tick - self->anchor_tick - earliest) & facts->tick_mask));
    return self->anchor_nanoseconds + (uint64_t)(int64_t)((double)ticks * facts->nanoseconds_per_tick);
}

static void write_span(stream_trace *self, const span *done) {
    ambi_context *context = self->context;
    const backend_device *facts = context->device->facts;
    uint64_t start, end;
    if (context_check(context) == AMBI_OK && BACKEND(context, event_wait, done->timed) == AMBI_OK &&
        BACKEND(context, event_times, done->timed, &start, &end) == AMBI_OK)
        trace_write(done->description, self->row, to_host_time(self, start, done->queued_at),
                    (uint64_t)((double)((end - start) & facts->tick_mask) * facts->nanoseconds_per_tick));
    else
        json_decref(done->description);
    context->backend->event_destroy(context->driver, done->timed);
}

void stream_trace_add(stream_trace *self, json_t *description, backend_event *timed, uint64_t time,
                      uint64_t queued_at) {
    span added = {NULL, description, timed, time, queued_at}, *kept = malloc(sizeof *kept);
    if (!kept) {
        write_span(self, &added);
        return;
    }
    *kept = added;
    os_lock(&self->lock);
    *self->end = kept;
    self->end = &kept->next;
    os_unlock(&self->lock);
}

void stream_trace_advance(stream_trace *self, uint64_t done_time) {
    os_lock(&self->lock);
    while (self->first && self->first->time <= done_time) {
        span *done = self->first;
        self->first = done->next;
        write_span(self, done);
        free(done);
    }
    if (!self->first) self->end = &self->first;
    os_unlock(&self->lock);
}
