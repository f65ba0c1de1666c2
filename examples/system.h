/* The little that the examples need beyond the C library, for Windows and for POSIX: a clock that counts seconds,
 * threads, and whether a person sees the output. */
#ifndef AMBI_EXAMPLES_SYSTEM_H
#define AMBI_EXAMPLES_SYSTEM_H

#include <stdbool.h>

#ifdef _WIN32

#define WIN32_LEAN_AND_MEAN
#ifndef NOMINMAX
#define NOMINMAX
#endif
#include <windows.h>

static inline double seconds(void) {
    LARGE_INTEGER ticks, ticks_per_second;
    QueryPerformanceCounter(&ticks);
    QueryPerformanceFrequency(&ticks_per_second);
    return (double)ticks.QuadPart / (double)ticks_per_second.QuadPart;
}

static inline bool output_is_terminal(void) {
    DWORD mode;
    return GetConsoleMode(GetStdHandle(STD_OUTPUT_HANDLE), &mode) != 0;
}

typedef HANDLE thread_handle;
typedef DWORD thread_result;

static inline bool thread_start(thread_handle *thread, thread_result (*run)(void *), void *argument) {
    *thread = CreateThread(NULL, 0, run, argument, 0, NULL);
    return *thread != NULL;
}

static inline void thread_join(thread_handle thread) {
    WaitForSingleObject(thread, INFINITE);
    CloseHandle(thread);
}

#else

#include <pthread.h>
#include <time.h>
#include <unistd.h>

static inline double seconds(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static inline bool output_is_terminal(void) {
    return isatty(STDOUT_FILENO);
}

typedef pthread_t thread_handle;
typedef void *thread_result;

static inline bool thread_start(thread_handle *thread, thread_result (*run)(void *), void *argument) {
    return pthread_create(thread, NULL, run, argument) == 0;
}

static inline void thread_join(thread_handle thread) {
    pthread_join(thread, NULL);
}

#endif

#endif
