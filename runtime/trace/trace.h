/* The file that AMBI_TRACE names: one for the process, in Chrome's trace event format. docs/tracing.md describes it.
 * Nothing here can fail a call: an event that cannot be recorded is left out. */
#ifndef AMBI_RUNTIME_TRACE_TRACE_H
#define AMBI_RUNTIME_TRACE_TRACE_H

#include "base/error.h"

#include <jansson.h>

/* Opens the file, unless it is open already or there is to be none. */
ambi_status trace_start(void);
bool trace_is_on(void);

/* For TRACE_HOST(). It reads no clock unless something is traced. */
uint64_t trace_now(void);

/* Leaves the file whole, as it would be if nothing more were traced. */
void trace_flush(void);

/* A line in the viewer. Rows for the host's threads are made as they are needed. */
unsigned trace_add_row(const char *title);

/* An event that has no times yet. `details` and what follows are as for json_pack(). */
json_t *trace_describe(const char *category, const char *name, const char *details, ...);

/* Writes the event and frees it. Times are from os_nanoseconds(). */
void trace_write(json_t *event, unsigned row, uint64_t start, uint64_t duration);
void trace_write_host(json_t *event, uint64_t start);

/* Something that the calling thread did, from `start` until now. */
#define TRACE_HOST(start, ...)                                                                                         \
    do {                                                                                                               \
        if (trace_is_on()) trace_write_host(trace_describe(__VA_ARGS__), start);                                       \
    } while (0)

/* A line of text, at the present time. */
void trace_note(const char *category, const char *text);

#endif
