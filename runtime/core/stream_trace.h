/* A stream's row in the trace: its commands wait here until the device has run them and their times can be read. */
#ifndef AMBI_RUNTIME_CORE_STREAM_TRACE_H
#define AMBI_RUNTIME_CORE_STREAM_TRACE_H

#include "runtime/core/context.h"
#include "runtime/trace/trace.h"

typedef struct stream_trace stream_trace;

/* For an idle queue with timing. NULL if nothing is traced, or the device's clock cannot be read. */
stream_trace *stream_trace_create(ambi_context *context, backend_queue *queue);
void stream_trace_destroy(stream_trace *self);

/* Takes `description` and `timed`. If it cannot keep them it waits for the command. */
void stream_trace_add(stream_trace *self, json_t *description, backend_event *timed, uint64_t time, uint64_t queued_at);

/* Writes out the commands up to that time. */
void stream_trace_advance(stream_trace *self, uint64_t done_time);

#endif
