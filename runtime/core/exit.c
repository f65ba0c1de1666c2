#include "runtime/core/exit.h"

#include "runtime/core/callbacks.h"
#include "runtime/trace/trace.h"

#include <stdlib.h>

/* After exit() in a signal handler: how long it waits for work, and when a process whose heap is locked is ended. */
enum { SECONDS_FOR_WORK = 2, SECONDS_FOR_THE_HEAP = 3 };

static os_mutex registry_lock = OS_MUTEX_INITIALIZER;
static ambi_context *registry;

static void finish_all_work(void) {
    os_lock(&registry_lock);
    for (ambi_context *context = registry; context; context = context->next_in_process)
        FOR_EACH_STREAM(each, context, USAGE_EVERYTHING) stream_finish_at_exit(each);
    os_unlock(&registry_lock);
    trace_flush();
}

static void finish_work_and_callbacks(void) {
    finish_all_work();
    if (callbacks_finish_at_exit()) finish_all_work();
}

/* A thread that a signal has interrupted may hold any lock, so two other threads do its part of exit(). They are
 * started early, since starting one allocates, and the signal may come in the middle of malloc(). */
static struct {
    atomic_bool has_finisher, has_watchdog;
    os_semaphore finish, watch, heap_is_free, finished;
} exit_helpers;

/* Finishes the work. If it needs a lock that the interrupted thread holds it hangs, and exit() goes on without it. */
static void *run_finisher(void *unused) {
    os_semaphore_wait(&exit_helpers.finish);
    os_note_exit_status();
    os_await_heap_locks();
    os_semaphore_raise(&exit_helpers.heap_is_free);
    finish_all_work();
    os_semaphore_raise(&exit_helpers.finished);
    return unused;
}

/* Ends the process if the interrupted thread holds a lock of malloc()'s: a driver's exit handlers would hang in free().
 */
static void *run_watchdog(void *unused) {
    os_semaphore_wait(&exit_helpers.watch);
    if (!os_semaphore_wait_at_most(&exit_helpers.heap_is_free, SECONDS_FOR_THE_HEAP)) os_cut_exit_short();
    return unused;
}

/* The registry's lock is held. A thread that does not start is tried again with the next context. */
static void start_exit_helpers(void) {
    os_thread thread;
    if (!exit_helpers.has_finisher) {
        os_semaphore_init(&exit_helpers.finish);
        os_semaphore_init(&exit_helpers.watch);
        os_semaphore_init(&exit_helpers.heap_is_free);
        os_semaphore_init(&exit_helpers.finished);
        exit_helpers.has_finisher = os_start_thread(&thread, run_finisher, NULL);
    }
    if (exit_helpers.has_finisher && !exit_helpers.has_watchdog)
        exit_helpers.has_watchdog = os_start_thread(&thread, run_watchdog, NULL);
}

/* Returns false, having done nothing, outside a signal handler. */
static bool finish_after_a_signal(void) {
    if (process_is_interrupted()) return true;
    if (!os_is_in_signal_handler()) return false;
    process_note_interrupted();
    callbacks_abandon();
    if (exit_helpers.has_finisher) {
        os_semaphore_raise(&exit_helpers.finish);
        os_semaphore_raise(&exit_helpers.watch);
        os_semaphore_wait_at_most(&exit_helpers.finished, SECONDS_FOR_WORK);
    }
    return true;
}

/* Runs when a thread ends, which is before all exit handlers. A handler of ours could come too late: a driver's
 * compiler installs new ones while it works, and those run first and destroy it. */
static void end_thread(void *unused) {
    (void)unused;
    if (!process_is_forked() && !finish_after_a_signal() && os_is_main_thread()) finish_work_and_callbacks();
}

void exit_watch_thread(void) {
    static _Thread_local bool is_watched;
    if (LIKELY(is_watched)) return;
    is_watched = true;
    os_before_exit_handlers(end_thread);
}

__attribute__((constructor)) static void watch_first_thread(void) {
    exit_watch_thread();
}

static void finish_at_exit(void) {
    bool is_first = !atomic_exchange(&process_exiting, true);
    if (process_is_forked() || finish_after_a_signal() || !is_first) return;
    finish_work_and_callbacks();
    os_lock(&registry_lock);
    for (ambi_context *context = registry; context; context = context->next_in_process)
        if (!atomic_load(&context->lost)) context->save_at_exit(context);
    os_unlock(&registry_lock);
}

/* Exit handlers run newest first, so ours is installed again after each backend has loaded its drivers. */
void exit_register(ambi_context *context) {
    static unsigned covered_backends;
    unsigned backend_bit = 1U << context->backend->id;
    os_lock(&registry_lock);
    if (!(covered_backends & backend_bit) && atexit(finish_at_exit) == 0) covered_backends |= backend_bit;
    start_exit_helpers();
    context->next_in_process = registry;
    registry = context;
    os_unlock(&registry_lock);
}

void exit_unregister(ambi_context *context) {
    os_lock(&registry_lock);
    ambi_context **link = &registry;
    while (*link && *link != context) link = &(*link)->next_in_process;
    if (*link) *link = context->next_in_process;
    os_unlock(&registry_lock);
}
