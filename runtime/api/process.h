/* Whether the process may still use its drivers: not after fork(), and not always after exit(). */
#ifndef AMBI_RUNTIME_API_PROCESS_H
#define AMBI_RUNTIME_API_PROCESS_H

#include "base/os.h"

#include <ambi/base.h>
#include <stdatomic.h>

/* Call before a driver is loaded. */
void process_watch_forks(void);

/* Set in the child of a process that had loaded one, and when a signal handler has called exit(). */
extern atomic_bool process_may_refuse;

static inline bool process_needs_check(void) {
    return atomic_load_explicit(&process_may_refuse, memory_order_relaxed) || os_has_ended_threads();
}

bool process_is_forked(void);

/* Whether a signal handler has called exit() on this thread, or Windows' exit has abandoned the others. The code that
 * was interrupted may hold any lock, of Ambi's or of a driver's. */
bool process_is_interrupted(void);
void process_note_interrupted(void);

/* Fails in a forked child, and on an interrupted thread. */
ambi_status process_check(void);

/* Set when exit() has begun to finish queued work. From then on, releases and waits for that work call no driver. */
extern atomic_bool process_exiting;

static inline bool process_is_exiting(void) {
    return atomic_load_explicit(&process_exiting, memory_order_relaxed) || os_has_ended_threads();
}

#endif
