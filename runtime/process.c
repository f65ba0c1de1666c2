#include "runtime/process.h"

#include "backends/support/os.h"
#include "runtime/context.h"
#include "runtime/lane.h"
#include "runtime/trace.h"

#include <stdlib.h>

atomic_bool process_forked;
atomic_bool process_exiting;
static os_mutex registry_lock = OS_MUTEX_INITIALIZER;
static ambi_context *registry;

static void note_fork(void) {
    atomic_store(&process_forked, true);
}

static void install_fork_handler(void) {
    os_in_forked_child(note_fork);
}

void process_watch_forks(void) {
    static os_once_flag once = OS_ONCE_INITIALIZER;
    os_once(&once, install_fork_handler);
}

ambi_status process_check(void) {
    if (!process_is_forked()) return AMBI_OK;
    return fail(AMBI_ERROR_FORKED, "this process was forked after Ambi had loaded a driver, and drivers do not survive "
                                   "fork(); fork before the first Ambi call, or exec in the child");
}

static void finish_all_work(void *unused) {
    (void)unused;
    if (process_is_forked()) return;
    os_lock(&registry_lock);
    for (ambi_context *context = registry; context; context = context->next_in_process)
        usage_wait(context, USAGE_EVERYTHING);
    os_unlock(&registry_lock);
    trace_flush();
}

/* An exit handler is too late for a driver that is compiling: its compiler keeps installing newer handlers. */
__attribute__((constructor)) static void watch_main_thread(void) {
    os_before_exit_handlers(finish_all_work);
}

static void finish_at_exit(void) {
    if (!atomic_exchange(&process_exiting, true)) finish_all_work(NULL);
}

/* Exit handlers run newest first, so ours is installed again after each backend has loaded its drivers. */
void process_register(ambi_context *context) {
    static unsigned covered_backends;
    unsigned backend_bit = 1U << context->backend->id;
    os_lock(&registry_lock);
    if (!(covered_backends & backend_bit) && atexit(finish_at_exit) == 0) covered_backends |= backend_bit;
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
