#include "runtime/process.h"

#include "backends/support/os.h"
#include "runtime/context.h"
#include "runtime/lane.h"
#include "runtime/trace.h"

#include <stdlib.h>

enum { SECONDS_AFTER_A_SIGNAL = 2 };

atomic_bool process_may_refuse;
atomic_bool process_exiting;
static atomic_bool is_forked;
static _Thread_local bool is_interrupted;
static os_mutex registry_lock = OS_MUTEX_INITIALIZER;
static ambi_context *registry;

/* ---- Forks ---- */

static void note_fork(void) {
    atomic_store(&is_forked, true);
    atomic_store(&process_may_refuse, true);
}

static void install_fork_handler(void) {
    os_in_forked_child(note_fork);
}

void process_watch_forks(void) {
    static os_once_flag once = OS_ONCE_INITIALIZER;
    os_once(&once, install_fork_handler);
}

bool process_is_forked(void) {
    return atomic_load(&is_forked);
}

bool process_is_interrupted(void) {
    return process_needs_check() && is_interrupted;
}

ambi_status process_check(void) {
    if (LIKELY(!process_needs_check())) return AMBI_OK;
    if (process_is_forked())
        return fail(AMBI_ERROR_FORKED, "this process was forked after Ambi had loaded a driver, and drivers do not "
                                       "survive fork(); fork before the first Ambi call, or exec in the child");
    if (!is_interrupted) return AMBI_OK;
    return fail(AMBI_ERROR_DEVICE_LOST, "a signal handler has called exit(), so this thread can use no driver; to save "
                                        "results first, have the handler only set a flag");
}

/* ---- Exit ---- */

static void finish_all_work(void) {
    os_lock(&registry_lock);
    for (ambi_context *context = registry; context; context = context->next_in_process)
        FOR_EACH_LANE(each, context, USAGE_EVERYTHING) lane_finish_at_exit(each);
    os_unlock(&registry_lock);
    trace_flush();
}

/* A thread that waits for the work in place of one that a signal has interrupted, and can be left behind if it meets
 * one of that thread's locks. It starts early, since the signal may come in the middle of malloc(). */
static struct {
    atomic_bool is_ready;
    os_semaphore called, done;
} stand_in;

static void *finish_when_called(void *unused) {
    os_semaphore_wait(&stand_in.called);
    finish_all_work();
    os_semaphore_raise(&stand_in.done);
    return unused;
}

/* The registry's lock is held. */
static void start_stand_in(void) {
    if (atomic_load(&stand_in.is_ready)) return;
    os_semaphore_init(&stand_in.called);
    os_semaphore_init(&stand_in.done);
    os_thread thread;
    atomic_store(&stand_in.is_ready, os_start_thread(&thread, finish_when_called, NULL));
}

/* Returns false, having done nothing, outside a signal handler. */
static bool finish_after_a_signal(void) {
    if (is_interrupted) return true;
    if (!os_is_in_signal_handler()) return false;
    is_interrupted = true;
    atomic_store(&process_may_refuse, true);
    atomic_store(&process_exiting, true);
    if (atomic_exchange(&stand_in.is_ready, false)) {
        os_semaphore_raise(&stand_in.called);
        os_semaphore_wait_at_most(&stand_in.done, SECONDS_AFTER_A_SIGNAL);
    }
    return true;
}

/* An exit handler is too late for a driver that is compiling: its compiler keeps installing newer handlers. */
static void end_thread(void *unused) {
    (void)unused;
    if (!process_is_forked() && !finish_after_a_signal() && os_is_main_thread()) finish_all_work();
}

void process_watch_thread(void) {
    static _Thread_local bool is_watched;
    if (LIKELY(is_watched)) return;
    is_watched = true;
    os_before_exit_handlers(end_thread);
}

__attribute__((constructor)) static void watch_first_thread(void) {
    process_watch_thread();
}

static void finish_at_exit(void) {
    bool is_first = !atomic_exchange(&process_exiting, true);
    if (!process_is_forked() && !finish_after_a_signal() && is_first) finish_all_work();
}

/* Exit handlers run newest first, so ours is installed again after each backend has loaded its drivers. */
void process_register(ambi_context *context) {
    static unsigned covered_backends;
    unsigned backend_bit = 1U << context->backend->id;
    os_lock(&registry_lock);
    if (!(covered_backends & backend_bit) && atexit(finish_at_exit) == 0) covered_backends |= backend_bit;
    start_stand_in();
    context->next_in_process = registry;
    registry = context;
    os_unlock(&registry_lock);
}

void process_unregister(ambi_context *context) {
    os_lock(&registry_lock);
    ambi_context **link = &registry;
    while (*link && *link != context) link = &(*link)->next_in_process;
    if (*link) *link = context->next_in_process;
    os_unlock(&registry_lock);
}
