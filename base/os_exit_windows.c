/* The end of the process. exit() runs the program's handlers and calls ExitProcess(). That stops all other threads, and
 * only then runs each DLL's handlers. */
#include "base/os.h"
#include "base/os_shared_windows.h"

#include <stdlib.h>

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

void os_before_exit_handlers(void (*run)(void *unused)) {
    (void)run;
}

/* Nothing is left to do for the rest. A handler of Ctrl-C gets a new thread and interrupts none, and there is no
 * fork().
 */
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
