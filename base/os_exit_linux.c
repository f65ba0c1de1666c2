/* The end of the process, also from a signal handler, and fork(). */
#include "base/compiler.h"
#include "base/os.h"

#include <errno.h>
#include <malloc.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>
#include <unwind.h>

/* After exit() in a signal handler: how long it waits for work, and when a process whose heap is locked is ended. */
enum { SECONDS_FOR_WORK = 2, SECONDS_FOR_THE_HEAP = 3 };

bool os_at_exit(void (*run)(void)) {
    return atexit(run) == 0;
}

bool os_wait_at_exit(void (*wait)(void)) {
    wait();
    return true;
}

bool os_is_main_thread(void) {
    return gettid() == getpid();
}

/* How glibc runs the destructors of C++'s thread-local variables. */
int __cxa_thread_atexit_impl(void (*destructor)(void *), void *argument, void *library);
extern void *__dso_handle;

HOT void os_before_exit_handlers(void (*run)(void *unused)) {
    static _Thread_local bool is_arranged;
    if (is_arranged) return;
    is_arranged = true;
    __cxa_thread_atexit_impl(run, NULL, &__dso_handle);
}

static _Unwind_Reason_Code look_for_a_signal(struct _Unwind_Context *frame, void *was_interrupted) {
    _Unwind_GetIPInfo(frame, was_interrupted);
    return *(int *)was_interrupted ? _URC_END_OF_STACK : _URC_NO_REASON;
}

bool os_is_in_signal_handler(void) {
    int was_interrupted = 0;
    _Unwind_Backtrace(look_for_a_signal, &was_interrupted);
    return was_interrupted;
}

void os_in_forked_child(void (*run)(void)) {
    pthread_atfork(NULL, NULL, run);
}

/* ---- Helpers for an interrupted thread ---- */

/* Semaphores take no lock and allocate nothing, so a signal handler may use them. */
static struct {
    void (*finish_work)(void);
    atomic_bool has_finisher, has_watchdog;
    sem_t finish, watch, heap_is_free, finished;
} helpers;

static atomic_int exit_status = EXIT_FAILURE;

static void await(sem_t *semaphore) {
    while (sem_wait(semaphore) != 0 && errno == EINTR) continue;
}

static bool await_at_most(sem_t *semaphore, unsigned seconds) {
    struct timespec deadline;
    clock_gettime(CLOCK_MONOTONIC, &deadline);
    deadline.tv_sec += seconds;
    while (sem_clockwait(semaphore, CLOCK_MONOTONIC, &deadline) != 0)
        if (errno != EINTR) return false;
    return true;
}

static void keep_exit_status(int status, void *unused) {
    (void)unused;
    atomic_store(&exit_status, status);
}

/* Finishes the work. If it needs a lock that the interrupted thread holds it hangs, and exit() goes on without it. */
static void *run_finisher(void *unused) {
    await(&helpers.finish);
    on_exit(keep_exit_status, NULL);
    (void)mallinfo2(); /* returns once each of malloc()'s locks has been free */
    sem_post(&helpers.heap_is_free);
    helpers.finish_work();
    sem_post(&helpers.finished);
    return unused;
}

/* Ends the process if the interrupted thread holds a lock of malloc()'s: a driver's exit handlers would hang in free().
 */
static void *run_watchdog(void *unused) {
    await(&helpers.watch);
    if (await_at_most(&helpers.heap_is_free, SECONDS_FOR_THE_HEAP)) return unused;
    fcloseall(); /* like exit(), it waits for no stream's lock */
    _exit(atomic_load(&exit_status));
}

void os_start_exit_helpers(void (*finish_work)(void)) {
    os_thread thread;
    if (!helpers.has_finisher) {
        helpers.finish_work = finish_work;
        sem_init(&helpers.finish, 0, 0);
        sem_init(&helpers.watch, 0, 0);
        sem_init(&helpers.heap_is_free, 0, 0);
        sem_init(&helpers.finished, 0, 0);
        helpers.has_finisher = os_start_thread(&thread, run_finisher, NULL);
    }
    if (helpers.has_finisher && !helpers.has_watchdog)
        helpers.has_watchdog = os_start_thread(&thread, run_watchdog, NULL);
}

void os_use_exit_helpers(void) {
    if (!helpers.has_finisher) return;
    sem_post(&helpers.finish);
    sem_post(&helpers.watch);
    await_at_most(&helpers.finished, SECONDS_FOR_WORK);
}
