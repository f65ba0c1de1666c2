/* Threads and their locks. */
#include "base/os.h"

#include <sched.h>
#include <signal.h>
#include <time.h>

bool os_start_thread(os_thread *thread, void *(*run)(void *), void *argument) {
    sigset_t blocked, before;
    sigfillset(&blocked);
    /* These come from the thread's own accesses, and drivers handle them to migrate shared memory. */
    sigdelset(&blocked, SIGSEGV);
    sigdelset(&blocked, SIGBUS);
    pthread_sigmask(SIG_BLOCK, &blocked, &before);
    bool started = pthread_create(thread, NULL, run, argument) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return started;
}

void os_join_thread(os_thread thread) {
    pthread_join(thread, NULL);
}

void os_detach_thread(os_thread thread) {
    pthread_detach(thread);
}

void os_end_thread(void) {
    pthread_exit(NULL);
}

void os_yield(void) {
    sched_yield();
}

void os_sleep(uint32_t nanoseconds) {
    nanosleep(&(struct timespec){.tv_nsec = nanoseconds}, NULL);
}

void os_once(os_once_flag *flag, void (*run)(void)) {
    pthread_once(flag, run);
}

void os_mutex_init(os_mutex *mutex) {
    pthread_mutex_init(mutex, NULL);
}

void os_mutex_destroy(os_mutex *mutex) {
    pthread_mutex_destroy(mutex);
}

bool os_try_lock(os_mutex *mutex) {
    return pthread_mutex_trylock(mutex) == 0;
}

void os_condition_init(os_condition *condition) {
    pthread_cond_init(condition, NULL);
}

void os_condition_destroy(os_condition *condition) {
    pthread_cond_destroy(condition);
}

void os_condition_wait(os_condition *condition, os_mutex *held) {
    pthread_cond_wait(condition, held);
}

void os_condition_wake(os_condition *condition) {
    pthread_cond_broadcast(condition);
}
