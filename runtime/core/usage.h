/* Which queued work touches something, without an event for each command.
 *
 * A context numbers its commands with one clock, and gives each stream a bit. A usage is then the streams that have
 * touched the thing, and the latest time at which any did. It is over when each of those streams has got past that
 * time. Merging two usages allocates nothing and can only make the answer later, never too early.
 *
 * Streams from number 63 on share the last bit. A usage that has it also has the span of their numbers.
 */
#ifndef AMBI_RUNTIME_CORE_USAGE_H
#define AMBI_RUNTIME_CORE_USAGE_H

#include "base/error.h"

#include <stdatomic.h>
#include <stdint.h>

enum { FIRST_SHARING_STREAM = 63 };

#define STREAM_SHARED_BIT (UINT64_C(1) << FIRST_SHARING_STREAM)

/* Zeros if it is empty. It is aligned so that it can be changed atomically. */
typedef struct {
    _Alignas(uint64_t) uint32_t first;
    uint32_t last;
} stream_span;

typedef struct {
    uint64_t streams;
    uint64_t time;
    stream_span sharing;
} usage;

#define USAGE_EVERYTHING ((usage){UINT64_MAX, UINT64_MAX, {FIRST_SHARING_STREAM, UINT32_MAX}})

/* A usage that many threads add to. */
typedef struct {
    _Atomic uint64_t streams;
    _Atomic uint64_t time;
    _Atomic(stream_span) sharing;
} usage_log;

static inline stream_span stream_span_merge(stream_span a, stream_span b) {
    if (!a.last || !b.last) return a.last ? a : b;
    return (stream_span){a.first < b.first ? a.first : b.first, a.last > b.last ? a.last : b.last};
}

static inline usage usage_merge(usage a, usage b) {
    return (usage){a.streams | b.streams, a.time > b.time ? a.time : b.time, stream_span_merge(a.sharing, b.sharing)};
}

static inline void atomic_raise(_Atomic uint64_t *value, uint64_t floor) {
    uint64_t seen = atomic_load(value);
    while (seen < floor && !atomic_compare_exchange_weak(value, &seen, floor)) continue;
}

static inline void usage_note(usage_log *log, usage use) {
    if (UNLIKELY(use.streams & STREAM_SHARED_BIT)) {
        stream_span seen = atomic_load(&log->sharing);
        while (!atomic_compare_exchange_weak(&log->sharing, &seen, stream_span_merge(seen, use.sharing))) continue;
    }
    if (UNLIKELY(use.streams & ~atomic_load(&log->streams))) atomic_fetch_or(&log->streams, use.streams);
    atomic_raise(&log->time, use.time);
}

static inline usage usage_read(usage_log *log) {
    usage use = {.streams =
                     atomic_load(&log->streams)}; /* first, so that the shared bit never comes without its span */
    use.time = atomic_load(&log->time);
    use.sharing = atomic_load(&log->sharing);
    return use;
}

/* Forgets the streams before `number`. No other thread has the log. */
static inline void usage_skip_to(usage_log *log, uint32_t number) {
    atomic_fetch_and(&log->streams, UINT64_MAX << (number < FIRST_SHARING_STREAM ? number : FIRST_SHARING_STREAM));
    if (number < FIRST_SHARING_STREAM) return;
    stream_span rest = atomic_load(&log->sharing);
    rest.first = number;
    atomic_store(&log->sharing, rest);
}

#endif
