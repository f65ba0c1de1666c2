/* One open device. Locks are taken in this order: recording or graph, staging, a stream's submit lock, binding, pool.
 */
#ifndef AMBI_RUNTIME_CORE_CONTEXT_H
#define AMBI_RUNTIME_CORE_CONTEXT_H

#include "base/os.h"
#include "runtime/api/process.h"
#include "runtime/core/object.h"
#include "runtime/device/devices.h"

/* Streams that no queue has, under the context's lock. */
typedef struct {
    struct stream *first, *last;
    atomic_size_t count;
} spare_streams;

typedef struct {
    atomic_uint count;         /* it only grows, so the table is read without a lock */
    struct stream **table[32]; /* in blocks */
    spare_streams plain, timing, adopted;
} stream_set;

struct ambi_context {
    object base; /* each object that the user holds has a reference */
    const device *device;
    const backend *backend;
    backend_context *driver;
    ambi_spirv_mode spirv_mode;
    char *cache_folder; /* NULL if there is no disk cache */
    struct pool *pool;
    struct copy_threads *copy_threads;
    struct compiled_expression_cache *expressions;
    struct fusion_cache *fusions; /* NULL if AMBI_FUSION is off */

    _Atomic uint64_t clock;  /* the time of the newest command */
    _Atomic uint64_t serial; /* names things whose addresses may be reused */
    retired_objects retired;
    usage_log indirect_usage; /* of kernels that may touch any buffer */

    os_mutex lock; /* for `streams`, `retired`, `loss`, `mirrors`, and the mappings of buffers */
    atomic_bool lost;
    atomic_uint mappings_and_mirrors; /* open mappings and wrapped copies; while there are none, no use of a buffer
                                         needs a check */
    struct range_node *mirrors;       /* by host address, those that have handles */
    atomic_bool has_duplicate_copies; /* two of them have overlapped without sharing a copy */
    char loss[256];
    atomic_uint host_moves; /* copies to or from the user's memory that Ambi's threads are in the middle of */
    ambi_context *next_in_process;
    stream_set streams;
};

extern const object_type context_type;

/* Returns the user's handle. `native` is NULL, or the application's own context. */
ambi_status context_create(const device *chosen, void *native, const ambi_context_desc *desc, ambi_context **context);

ambi_status context_check_fully(const ambi_context *context) __attribute__((cold));

/* Fails if the device is lost, or process_check() does. */
static inline ambi_status context_check(const ambi_context *context) {
    return UNLIKELY(process_needs_check() || atomic_load(&context->lost)) ? context_check_fully(context) : AMBI_OK;
}

/* handle_check(), and that the handle's context can still be used. */
static inline ambi_status handle_enter(const void *handle, const object_type *type) {
    TRY(handle_check(handle, type));
    const ambi_context *context = type == &context_type ? handle : ((const object *)handle)->context;
    return context ? context_check(context) : AMBI_OK;
}

/* Remembers the present error as the reason that the device is lost. */
ambi_status context_lose(ambi_context *context) __attribute__((cold));

/* Every backend status passes through here, so that a loss is never missed. */
static inline ambi_status context_observe(ambi_context *context, ambi_status status) {
    return status == AMBI_ERROR_DEVICE_LOST ? context_lose(context) : status;
}

/* BACKEND(context, launch, queue, ...) calls the backend's launch(queue, ...). */
#define BACKEND(context, function, ...) context_observe(context, (context)->backend->function(__VA_ARGS__))

/* For a call whose failure could not be mended. A shortage may pass, so it is made twice before the context is lost. */
#define RETRY_OR_LOSE(context, call)                                                                                   \
    ((call) == AMBI_OK || (!atomic_load(&(context)->lost) && (call) == AMBI_OK) ? AMBI_OK : context_lose(context))

static inline uint64_t context_next_serial(ambi_context *context) {
    return atomic_fetch_add(&context->serial, 1) + 1;
}

#endif
