/* Which queued work touches something, without an event for each command.
 *
 * A context numbers its commands with one clock, and gives each lane a bit. A usage is then two words: the lanes that
 * have touched the thing, and the latest time at which any did. It is over when each of those lanes has got past that
 * time. Merging two usages allocates nothing and can only make the answer later, never too early.
 */
#ifndef AMBI_RUNTIME_USAGE_H
#define AMBI_RUNTIME_USAGE_H

#include "backends/support/error.h"

#include <stdatomic.h>
#include <stdint.h>

typedef struct {
    uint64_t lanes;
    uint64_t time;
} usage;

/* A usage that many threads add to. */
typedef struct {
    _Atomic uint64_t lanes;
    _Atomic uint64_t time;
} usage_log;

static inline usage usage_merge(usage a, usage b) {
    return (usage){a.lanes | b.lanes, a.time > b.time ? a.time : b.time};
}

static inline void atomic_raise(_Atomic uint64_t *value, uint64_t floor) {
    uint64_t seen = atomic_load(value);
    while (seen < floor && !atomic_compare_exchange_weak(value, &seen, floor)) continue;
}

static inline void usage_note(usage_log *log, usage use) {
    if (UNLIKELY(use.lanes & ~atomic_load(&log->lanes))) atomic_fetch_or(&log->lanes, use.lanes);
    atomic_raise(&log->time, use.time);
}

static inline usage usage_read(usage_log *log) {
    return (usage){atomic_load(&log->lanes), atomic_load(&log->time)};
}

#endif
