/* Linux's part of os.h. */
#ifndef AMBI_BASE_OS_LINUX_H
#define AMBI_BASE_OS_LINUX_H

#include <pthread.h>
#include <stdbool.h>

#define OS_LEVEL_ZERO_LOADER "libze_loader.so.1"
#define OS_OPENCL_LOADER "libOpenCL.so.1"

/* How the names of the libraries with drivers' compilers start. */
#define OS_AMD_COMPILER "libamd_comgr.so"
#define OS_INTEL_COMPILER "libigc.so"
#define OS_LLVM "libLLVM"

/* Chooses the advice that a message gives. */
#define OS_ADVICE(for_linux, for_windows) for_linux

/* Where the cache may go, best first: a variable that names a folder, and the path from there. */
#define OS_CACHE_PLACES {"XDG_CACHE_HOME", "/ambi"}, {"HOME", "/.cache/ambi"},

typedef pthread_t os_thread;
typedef pthread_mutex_t os_mutex;
typedef pthread_cond_t os_condition;
typedef pthread_once_t os_once_flag;

#define OS_MUTEX_INITIALIZER PTHREAD_MUTEX_INITIALIZER
#define OS_ONCE_INITIALIZER PTHREAD_ONCE_INIT

/* These are inline because every small transfer calls them. */
static inline void os_lock(os_mutex *mutex) {
    pthread_mutex_lock(mutex);
}

static inline void os_unlock(os_mutex *mutex) {
    pthread_mutex_unlock(mutex);
}

/* Here a new thread waits for no other. */
static inline bool os_holds_up_new_threads(void) {
    return false;
}

/* Here all threads run until the process is gone. */
static inline bool os_has_ended_threads(void) {
    return false;
}

#endif
