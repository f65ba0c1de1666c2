/* The end of the process. exit() runs the program's handlers and calls ExitProcess(). That stops all other threads, and
 * only then runs each DLL's handlers. */
#include "base/os_shared_windows.h"

#include <stdlib.h>

enum { MILLISECONDS_FOR_WORK = 60000 };

BOOLEAN NTAPI RtlDllShutdownInProgress(void); /* documented, but in no header */

bool os_has_ended_threads(void) {
    return RtlDllShutdownInProgress();
}

/* In a DLL, atexit() adds to the DLL's own handlers. To run while the threads live, `run` also goes among the
 * program's, which its C runtime keeps. A runtime that is linked into the program itself is out of reach. */
bool os_at_exit(void (*run)(void)) {
    static const struct {
        const char *library, *function;
    } runtimes[] = {{"ucrtbase.dll", "_crt_atexit"}, {"ucrtbased.dll", "_crt_atexit"}, {"msvcrt.dll", "atexit"}};
    for (size_t i = 0; i < sizeof runtimes / sizeof *runtimes; i++) {
        HMODULE library = GetModuleHandleA(runtimes[i].library);
        int (*add_handler)(void (*)(void));
        if (library && os_library_find(library, runtimes[i].function, &add_handler)) add_handler(run);
    }
    return atexit(run) == 0;
}

static void *call(void *function) {
    (*(void (**)(void))function)();
    return NULL;
}

/* The wait needs a limit, because exit() holds the lock that atexit() takes. A driver's thread that loads a DLL or
 * makes a static object meanwhile stops for good. */
bool os_wait_at_exit(void (*wait)(void)) {
    static void (*kept)(void);
    kept = wait;
    os_thread thread;
    if (os_holds_up_new_threads() || !os_start_thread(&thread, call, &kept)) return false;
    bool has_returned = os_await_return(thread, MILLISECONDS_FOR_WORK);
    os_detach_thread(thread);
    return has_returned;
}

/* ---- What Windows has no need of: a handler of Ctrl-C gets a thread of its own, and there is no fork() ---- */

void os_before_exit_handlers(void (*run)(void *unused)) {
    (void)run;
}

bool os_is_main_thread(void) {
    return false;
}

bool os_is_in_signal_handler(void) {
    return false;
}

void os_start_exit_helpers(void (*finish_work)(void)) {
    (void)finish_work;
}

void os_use_exit_helpers(void) {
}

void os_in_forked_child(void (*run)(void)) {
    (void)run;
}
