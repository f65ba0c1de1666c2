/* What fork() and exit() mean for drivers that are loaded. */
#ifndef AMBI_RUNTIME_API_PROCESS_H
#define AMBI_RUNTIME_API_PROCESS_H

#include <ambi/base.h>
#include <stdatomic.h>

/* Call before a driver is loaded. */
void process_watch_forks(void);

/* Set in the child of a process that had loaded one, and when a signal handler has called exit(). */
extern atomic_bool process_may_refuse;

static inline bool process_needs_check(void) {
    return atomic_load_explicit(&process_may_refuse, memory_order_relaxed);
}

bool process_is_forked(void);

/* Whether this is the thread on which a handler has. It may hold any lock, of Ambi's or of a driver's. */
bool process_is_interrupted(void);

/* Fails in either case. */
ambi_status process_check(void);

/* For a thread that works with a device. Should it call exit() from a signal handler, Ambi will know before any exit
 * handler of the program's calls it. */
void process_watch_thread(void);

/* Queued work of a registered context is finished at exit(), before the driver's own exit handlers run. */
void process_register(ambi_context *context);
void process_unregister(ambi_context *context);

/* From then on, releases and waits for that work call no driver. */
extern atomic_bool process_exiting;

static inline bool process_is_exiting(void) {
    return atomic_load_explicit(&process_exiting, memory_order_relaxed);
}

#endif
