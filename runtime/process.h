/* What fork() and exit() mean for drivers that are loaded. */
#ifndef AMBI_RUNTIME_PROCESS_H
#define AMBI_RUNTIME_PROCESS_H

#include <ambi/base.h>
#include <stdatomic.h>

/* Call before a driver is loaded. */
void process_watch_forks(void);

/* In the child of a process that had loaded one. */
extern atomic_bool process_forked;

static inline bool process_is_forked(void) {
    return atomic_load_explicit(&process_forked, memory_order_relaxed);
}

/* AMBI_ERROR_FORKED there. */
ambi_status process_check(void);

/* Queued work of a registered context is finished at exit(), before the driver's own exit handlers run. */
void process_register(ambi_context *context);
void process_unregister(ambi_context *context);

/* From then on, releases and waits for that work call no driver. */
extern atomic_bool process_exiting;

static inline bool process_is_exiting(void) {
    return atomic_load_explicit(&process_exiting, memory_order_relaxed);
}

#endif
