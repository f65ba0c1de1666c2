#include "runtime/core/exit.h"

#include "runtime/core/callbacks.h"
#include "runtime/trace/trace.h"

static os_mutex registry_lock = OS_MUTEX_INITIALIZER;
static ambi_context *registry;

static void finish_all_work(void) {
    os_lock(&registry_lock);
    for (ambi_context *context = registry; context; context = context->next_in_process)
        FOR_EACH_STREAM(each, context, USAGE_EVERYTHING) stream_finish_at_exit(each);
    os_unlock(&registry_lock);
    trace_flush();
}

/* Returns false if the wait was given up. It may then hold any lock, like a thread that was interrupted. */
static bool finish_work_and_callbacks(void) {
    if (os_wait_at_exit(finish_all_work) && (!callbacks_finish_at_exit() || os_wait_at_exit(finish_all_work)))
        return true;
    process_note_interrupted();
    callbacks_abandon();
    trace_flush();
    return false;
}

/* Returns false, having done nothing, outside a signal handler. */
static bool finish_after_a_signal(void) {
    if (process_is_interrupted()) return true;
    if (!os_is_in_signal_handler()) return false;
    process_note_interrupted();
    callbacks_abandon();
    os_use_exit_helpers();
    return true;
}

/* Runs when a thread ends, which is before all exit handlers. A handler of ours could come too late: a driver's
 * compiler installs new ones while it works, and those run first and destroy it. */
static void end_thread(void *unused) {
    (void)unused;
    if (!process_is_forked() && !finish_after_a_signal() && os_is_main_thread()) finish_work_and_callbacks();
}

HOT void exit_watch_thread(void) {
    os_before_exit_handlers(end_thread);
}

__attribute__((constructor)) static void watch_first_thread(void) {
    exit_watch_thread();
}

static void finish_at_exit(void) {
    if (os_has_ended_threads()) trace_flush(); /* no more can be done: the work may need one of those threads */
    bool is_first = !atomic_exchange(&process_exiting, true);
    if (process_is_forked() || finish_after_a_signal() || !is_first || !finish_work_and_callbacks()) return;
    os_lock(&registry_lock);
    for (ambi_context *context = registry; context; context = context->next_in_process)
        if (!atomic_load(&context->lost)) context->save_at_exit(context);
    os_unlock(&registry_lock);
}

/* Exit handlers run newest first, so ours is installed again after each backend has loaded its drivers. That is done
 * without the registry's lock, since Windows' exit() holds the handlers' own lock while it runs them. */
void exit_register(ambi_context *context) {
    static atomic_uint covered_backends;
    unsigned backend_bit = 1U << context->backend->id;
    if (!(atomic_load(&covered_backends) & backend_bit) && os_at_exit(finish_at_exit))
        atomic_fetch_or(&covered_backends, backend_bit);
    os_lock(&registry_lock);
    os_start_exit_helpers(finish_all_work);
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
