/* Windows' part of os.h. It does without <windows.h>, whose macros would take names such as `near` and `interface`. */
#ifndef AMBI_BASE_OS_WINDOWS_H
#define AMBI_BASE_OS_WINDOWS_H

#include <stdbool.h>

#define OS_LEVEL_ZERO_LOADER "ze_loader.dll"
#define OS_OPENCL_LOADER "OpenCL.dll"

/* How the names of the libraries with drivers' compilers start. */
#define OS_AMD_COMPILER "amd_comgr"
#define OS_INTEL_COMPILER "igc"
#define OS_LLVM "libLLVM"

/* Chooses the advice that a message gives. */
#define OS_ADVICE(for_linux, for_windows) for_windows

/* Where the cache may go: a variable that names a folder, and the path from there. */
#define OS_CACHE_PLACES {"LOCALAPPDATA", "\\ambi"},

typedef struct os_thread *os_thread;

/* SRWLOCK, CONDITION_VARIABLE and INIT_ONCE are each one pointer, which starts as NULL. */
typedef struct {
    void *state;
} os_mutex, os_condition, os_once_flag;

#define OS_MUTEX_INITIALIZER                                                                                           \
    { 0 }
#define OS_ONCE_INITIALIZER                                                                                            \
    { 0 }

void os_lock(os_mutex *mutex);
void os_unlock(os_mutex *mutex);

/* Whether this thread is in a DLL's constructor or destructor. No new thread begins until that has returned. */
bool os_holds_up_new_threads(void);

/* Whether the process is ending, and only this thread is left. The others were stopped wherever they were, and keep
 * their locks for ever. That is how every DLL's exit handlers and destructors find things. */
bool os_has_ended_threads(void);

#endif
