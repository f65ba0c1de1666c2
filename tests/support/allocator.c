/* The linker's --wrap sends calls here. */
#include "tests/support/allocator.h"

#include <dirent.h>
#include <errno.h>
#include <jansson.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static _Atomic uint64_t made, first_doomed, last_doomed;
static _Atomic int64_t live;

uint64_t library_allocations(void) {
    return made;
}

int64_t live_library_allocations(void) {
    return live;
}

void fail_library_allocation(uint64_t nth, bool lasts) {
    last_doomed = 0;
    first_doomed = nth ? made + nth : 0;
    last_doomed = nth && lasts ? UINT64_MAX : first_doomed;
}

bool allocation_failure_is_pending(void) {
    return first_doomed > made;
}

static bool allow(void) {
    uint64_t number = ++made;
    if (number < first_doomed || number > last_doomed) return true;
    errno = ENOMEM;
    return false;
}

static void *count(void *memory) {
    live += memory != NULL;
    return memory;
}

void *__real_malloc(size_t size);
void *__real_calloc(size_t items, size_t size);
void *__real_realloc(void *memory, size_t size);
void *__real_aligned_alloc(size_t alignment, size_t size);
char *__real_strdup(const char *text);
void __real_free(void *memory);

void *__wrap_malloc(size_t size) {
    return allow() ? count(__real_malloc(size)) : NULL;
}

void *__wrap_calloc(size_t items, size_t size) {
    return allow() ? count(__real_calloc(items, size)) : NULL;
}

void *__wrap_realloc(void *memory, size_t size) {
    if (!memory) return __wrap_malloc(size);
    return allow() ? __real_realloc(memory, size) : NULL;
}

void *__wrap_aligned_alloc(size_t alignment, size_t size) {
    return allow() ? count(__real_aligned_alloc(alignment, size)) : NULL;
}

char *__wrap_strdup(const char *text) {
    return allow() ? count(__real_strdup(text)) : NULL;
}

int __wrap_asprintf(char **text, const char *format, ...) {
    if (!allow()) return -1;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(text, format, arguments);
    va_end(arguments);
    live += length >= 0;
    return length;
}

void __wrap_free(void *memory) {
    live -= memory != NULL;
    __real_free(memory);
}

/* ---- Calls that allocate inside the C library ---- */

FILE *__real_fopen(const char *path, const char *mode);
DIR *__real_opendir(const char *path);
int __real_pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *), void *argument);

FILE *__wrap_fopen(const char *path, const char *mode) {
    return allow() ? __real_fopen(path, mode) : NULL;
}

DIR *__wrap_opendir(const char *path) {
    return allow() ? __real_opendir(path) : NULL;
}

int __wrap_pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *), void *argument) {
    return allow() ? __real_pthread_create(thread, attributes, run, argument) : EAGAIN;
}

/* Jansson is a shared library here, which --wrap does not reach. */
__attribute__((constructor)) static void wrap_jansson(void) {
    json_set_alloc_funcs(__wrap_malloc, __wrap_free);
}
