#include "runtime/api/process.h"

#include "base/error.h"

atomic_bool process_may_refuse;
atomic_bool process_exiting;
static atomic_bool is_forked;
static _Thread_local bool is_interrupted;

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
    return process_needs_check() && (os_has_ended_threads() || is_interrupted);
}

ambi_status process_check(void) {
    if (LIKELY(!process_needs_check())) return AMBI_OK;
    if (process_is_forked())
        return fail(AMBI_ERROR_FORKED, "this process was forked after Ambi had loaded a driver, and drivers do not "
                                       "survive fork(); fork before the first Ambi call, or exec in the child");
    if (!process_is_interrupted()) return AMBI_OK;
    return fail(AMBI_ERROR_DEVICE_LOST, "%s",
                OS_ADVICE("a signal handler has called exit(), so this thread can use no driver; to save results "
                          "first, have the handler only set a flag",
                          "the process is ending without its queued work, so no driver can be used; finish the work "
                          "before leaving main()"));
}

void process_note_interrupted(void) {
    is_interrupted = true;
    atomic_store(&process_may_refuse, true);
    atomic_store(&process_exiting, true);
}
