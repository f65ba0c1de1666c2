/* What the examples share. They end at the first error, which a library's caller need not do. */
#ifndef AMBI_EXAMPLES_COMMON_H
#define AMBI_EXAMPLES_COMMON_H

#include "random.h"
#include "system.h"

#include <ambi/ambi.h>
#include <stdio.h>
#include <stdlib.h>

static inline void check(ambi_status status) {
    if (status == AMBI_OK) return;
    fprintf(stderr, "%s\n", ambi_error_message());
    exit(1);
}

static inline void *allocate(size_t count, size_t size) {
    void *memory = calloc(count ? count : 1, size);
    if (memory) return memory;
    fputs("out of memory\n", stderr);
    exit(1);
}

static inline uint32_t parse_number(const char *what, const char *text, uint32_t least, uint32_t most) {
    char *end = NULL;
    long long value = strtoll(text, &end, 10);
    if (end != text && *end == '\0' && value >= least && value <= most) return (uint32_t)value;
    fprintf(stderr, "%s must be a whole number from %u to %u, not '%s'\n", what, least, most, text);
    exit(2);
}

/* A context on one device, with a queue and a module. */
typedef struct {
    const ambi_device_info *device;
    ambi_context *context;
    ambi_queue *queue;
    ambi_module *module;
} session;

/* `device` is as in AMBI_DEVICE; NULL leaves the choice to the environment. */
static inline session session_open(const char *device, const void *module, size_t module_size) {
    ambi_context_desc desc = {sizeof desc, AMBI_BACKEND_DEFAULT, AMBI_SPIRV_DEFAULT, device, 0, 0};
    session opened = {NULL, NULL, NULL, NULL};
    check(ambi_context_create(&desc, &opened.context));
    check(ambi_context_get_device(opened.context, &opened.device));
    check(ambi_queue_create(opened.context, NULL, &opened.queue));
    check(ambi_module_load(opened.context, module, module_size, NULL, &opened.module));
    return opened;
}

static inline ambi_buffer *session_buffer(const session *on, size_t size) {
    ambi_buffer *buffer = NULL;
    check(ambi_buffer_create(on->context, AMBI_MEMORY_DEVICE, size, &buffer));
    return buffer;
}

static inline ambi_buffer *session_upload(const session *on, const void *bytes, size_t size) {
    ambi_buffer *buffer = session_buffer(on, size);
    check(ambi_write(on->queue, buffer, 0, bytes, size));
    return buffer;
}

static inline ambi_kernel *session_kernel(const session *on, const char *name) {
    ambi_kernel *kernel = NULL;
    check(ambi_kernel_create(on->module, name, &kernel));
    return kernel;
}

/* Launches a kernel by its name. The queue or the graph keeps the kernel for as long as it needs it. */
#define SESSION_LAUNCH(on, name, ...)                                                                                  \
    do {                                                                                                               \
        ambi_kernel *named = session_kernel(on, name);                                                                 \
        check(AMBI_LAUNCH((on)->queue, named, __VA_ARGS__));                                                           \
        ambi_kernel_release(named);                                                                                    \
    } while (0)

#define RELEASE_BUFFERS(...)                                                                                           \
    do {                                                                                                               \
        ambi_buffer *listed[] = {__VA_ARGS__};                                                                         \
        for (size_t each = 0; each < sizeof listed / sizeof *listed; each++) ambi_buffer_release(listed[each]);        \
    } while (0)

static inline void session_close(const session *on) {
    ambi_module_release(on->module);
    ambi_queue_release(on->queue);
    ambi_context_release(on->context);
}

#endif
