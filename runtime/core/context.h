/* One open device, as every part of the runtime sees it. context/ creates it, and fills in the parts.
 * Locks are taken in this order: a queue's graph_lock, a graph's lock, pinned memory, a stream's submit lock, a
 * binding, the live buffers, the pool, the address book. */
#ifndef AMBI_RUNTIME_CORE_CONTEXT_H
#define AMBI_RUNTIME_CORE_CONTEXT_H

#include "base/os.h"
#include "runtime/api/process.h"
#include "runtime/core/object_cache.h"
#include "runtime/device/devices.h"

/* Streams that no queue has, under the context's lock. */
typedef struct {
    struct stream *first, *last;
    atomic_size_t count;
} spare_streams;

typedef struct {
    atomic_uint count;         /* it only grows, so the table is read without a lock */
    struct stream **table[32]; /* blocks of streams; see stream_set.c */
    spare_streams plain, timing, adopted;
} stream_set;

enum { OWN_KERNELS = 5 }; /* see graph/own_kernels.c */

struct ambi_context {
    object base; /* each object that the user holds has a reference */
    const backend *backend;
    atomic_bool lost;
    atomic_uint mappings_and_mirrors; /* while there are none, commands skip buffer_check_access() */
    const device *device;
    backend_context *driver;
    ambi_spirv_mode spirv_mode;
    enum { FUSION_ON, FUSION_OFF, FUSION_ALWAYS, FUSION_UNMERGED } fusion;
    bool checks_bounds;
    char *cache_folder; /* NULL if there is no disk cache */
    struct pool *pool;
    struct address_book *addresses;
    struct live_buffers *live_buffers; /* NULL unless it checks bounds */
    struct copy_threads *copy_threads;
    void (*close)(ambi_context *self); /* its destructor, which belongs to the top layer since it knows all parts */
    void (*save_at_exit)(ambi_context *self); /* likewise: reads what the last exit handlers may need from the device */

    _Atomic uint64_t clock;  /* the time of the newest command */
    _Atomic uint64_t serial; /* the last serial: a number that tells objects apart even when an address is reused */
    retired_objects retired;
    usage_log indirect_usage; /* of kernels that may touch any buffer */

    os_mutex lock;                    /* for `streams`, `retired`, `loss`, `mirrors`, and all mappings */
    struct range_node *mirrors;       /* by host address, those that have handles */
    struct range_node *mapped_wraps;  /* likewise, the mappings of memory that is wrapped in place */
    atomic_bool has_duplicate_copies; /* two mirrors have overlapped without sharing a copy */
    char loss[256];
    atomic_uint host_moves; /* copies to or from the user's memory that Ambi's threads are in the middle of */
    ambi_context *next_in_process;
    stream_set streams;
    object_cache expressions, fused_kernels, merged_kernels;
    atomic_uint unrolled_kernels;                    /* the merged ones of that kind that it has built */
    _Atomic(ambi_kernel *) own_kernels[OWN_KERNELS]; /* each with a reference, once it has been needed */
};

extern const object_type context_type;

ambi_status context_check_fully(const ambi_context *context) COLD;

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
ambi_status context_lose(ambi_context *context) COLD;

/* Every backend status passes through here, so that a loss is never missed. */
static inline ambi_status context_observe(ambi_context *context, ambi_status status) {
    return UNLIKELY(status == AMBI_ERROR_DEVICE_LOST) ? context_lose(context) : status;
}

/* BACKEND(context, launch, queue, ...) calls the backend's launch(queue, ...). */
#define BACKEND(context, function, ...) context_observe(context, (context)->backend->function(__VA_ARGS__))

/* For a call that has to succeed. A shortage of memory may pass, so it is tried twice; then the context counts as lost.
 */
#define RETRY_OR_LOSE(context, call)                                                                                   \
    ((call) == AMBI_OK || (!atomic_load(&(context)->lost) && (call) == AMBI_OK) ? AMBI_OK : context_lose(context))

static inline uint64_t context_next_serial(ambi_context *context) {
    return atomic_fetch_add(&context->serial, 1) + 1;
}

#endif
