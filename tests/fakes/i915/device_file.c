/* Stands before the C library's open() and ioctl(), and answers for the first render node. */
#undef _FORTIFY_SOURCE /* which would define open() inline */
#include "tests/fakes/i915/i915.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define EXPORTED __attribute__((visibility("default")))

static const char render_node[] = "/dev/dri/renderD128";
static const off_t file_size = (off_t)1 << 46; /* sparse, and no part of it is used twice */

int device_file = -1;
i915_counts counts;

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;

/* ---- Support ---- */

void stop(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fputs("ambi-i915: ", stderr);
    vfprintf(stderr, format, arguments);
    fputs("\n", stderr);
    va_end(arguments);
    abort();
}

void *allocate_zeroed(size_t size) {
    void *memory = calloc(1, size);
    if (!memory) stop("out of memory");
    return memory;
}

uint64_t nanoseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

void lock(void) {
    pthread_mutex_lock(&mutex);
}

void unlock(void) {
    pthread_mutex_unlock(&mutex);
}

bool await_change(uint64_t deadline) {
    if (deadline == NEVER) return pthread_cond_wait(&changed, &mutex) == 0;
    struct timespec until = {(time_t)(deadline / 1000000000), (long)(deadline % 1000000000)};
    return pthread_cond_clockwait(&changed, &mutex, CLOCK_MONOTONIC, &until) == 0;
}

void announce_change(void) {
    pthread_cond_broadcast(&changed);
}

i915_counts i915_get_counts(void) {
    lock();
    i915_counts now = counts;
    unlock();
    return now;
}

/* ---- Opening ---- */

static int open_file(const char *path, int flags, mode_t mode) {
    if (strcmp(path, render_node) != 0) return (int)syscall(SYS_openat, AT_FDCWD, path, flags, mode);
    lock();
    if (device_file < 0) {
        choose_model();
        device_file = memfd_create("ambi-i915", MFD_CLOEXEC);
        if (device_file < 0 || ftruncate(device_file, file_size) != 0) stop("cannot make the device's memory");
    }
    unlock();
    return dup(device_file);
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name, bugprone-reserved-identifier): the C library's */
EXPORTED int open(const char *path, int flags, ...) {
    va_list arguments;
    va_start(arguments, flags);
    bool creates = (flags & O_CREAT) || (flags & O_TMPFILE) == O_TMPFILE;
    mode_t mode = creates ? va_arg(arguments, mode_t) : 0;
    va_end(arguments);
    return open_file(path, flags, mode);
}

EXPORTED int __open_2(const char *path, int flags);
int __open_2(const char *path, int flags) {
    return open_file(path, flags, 0);
}

EXPORTED int open64(const char *path, int flags, ...) __attribute__((alias("open")));
EXPORTED int __open64_2(const char *path, int flags) __attribute__((alias("__open_2")));

/* ---- Requests ---- */

/* A request is known by its number alone, since its struct grows from one kernel to the next. */
#define REQUEST(name) _IOC_NR(DRM_IOCTL_##name)

static int answer(unsigned number, void *argument) {
    struct drm_i915_gem_create *creation = argument; /* the extended form starts alike */
    switch (number) {
    case REQUEST(VERSION): return get_version(argument);
    case REQUEST(I915_GETPARAM): return get_parameter(argument);
    case REQUEST(I915_QUERY): return query(argument);
    case REQUEST(I915_GEM_CONTEXT_GETPARAM): return get_context_parameter(argument);
    case REQUEST(I915_GEM_CREATE):
    case REQUEST(I915_GEM_CREATE_EXT): return create_object(creation->size, &creation->handle);
    case REQUEST(I915_GEM_USERPTR): return wrap_memory(argument);
    case REQUEST(I915_GEM_MMAP_OFFSET): return get_map_offset(argument);
    case REQUEST(I915_GEM_WAIT): return wait_for_object(argument);
    case REQUEST(GEM_CLOSE): return close_object(argument);
    case REQUEST(I915_GEM_CONTEXT_CREATE): return create_context(argument);
    case REQUEST(I915_GEM_EXECBUFFER2): return submit(argument);
    case REQUEST(I915_GEM_VM_CREATE): ((struct drm_i915_gem_vm_control *)argument)->vm_id = 1; return 0;
    case REQUEST(I915_REG_READ): ((struct drm_i915_reg_read *)argument)->val = ticks(); return 0;
    case REQUEST(I915_GEM_CONTEXT_SETPARAM):
    case REQUEST(I915_GEM_CONTEXT_DESTROY):
    case REQUEST(I915_GEM_VM_DESTROY):
    case REQUEST(I915_GEM_SET_DOMAIN):
    case REQUEST(I915_GEM_GET_TILING):
    case REQUEST(I915_GEM_SET_TILING):
    case REQUEST(I915_GET_RESET_STATS): return 0;
    default: return EINVAL;
    }
}

EXPORTED int ioctl(int file, unsigned long request, ...) {
    va_list arguments;
    va_start(arguments, request);
    void *argument = va_arg(arguments, void *);
    va_end(arguments);
    if (_IOC_TYPE(request) != DRM_IOCTL_BASE || device_file < 0)
        return (int)syscall(SYS_ioctl, file, request, argument);
    lock();
    int error = answer(_IOC_NR(request), argument);
    unlock();
    if (error) errno = error;
    return error ? -1 : 0;
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name, bugprone-reserved-identifier) */
