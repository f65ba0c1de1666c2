/* The range of the user's memory that a stream's queued reads may still be filling. */
#include "runtime/core/stream.h"

void stream_note_host_writes(stream *self, host_range range) {
    os_lock(&self->event_lock);
    if (!stream_has_host_writes(self)) self->host_writes = range;
    if (range.start < self->host_writes.start) self->host_writes.start = range.start;
    if (range.end > self->host_writes.end) self->host_writes.end = range.end;
    atomic_raise(&self->host_writes_time, atomic_load(&self->last_time));
    os_unlock(&self->event_lock);
}

host_range stream_host_writes(stream *self) {
    if (!stream_has_host_writes(self)) return (host_range){0, 0};
    os_lock(&self->event_lock);
    host_range range = stream_has_host_writes(self) ? self->host_writes : (host_range){0, 0};
    os_unlock(&self->event_lock);
    return range;
}

ambi_status stream_await_host_writes(stream *self) {
    return stream_wait_until(self, atomic_load(&self->host_writes_time));
}
