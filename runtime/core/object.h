/* What every handle starts with, and how it dies.
 *
 * There are two counts. The user's handles keep the context alive. Ambi's own references do not, so a context can end
 * while objects still wait for the device. When both are 0, an object that queued work still uses is retired, and a
 * later sweep destroys it. That is why a release need not block. What retired objects keep is counted, and calls that
 * take more memory collect them first.
 */
#ifndef AMBI_RUNTIME_CORE_OBJECT_H
#define AMBI_RUNTIME_CORE_OBJECT_H

#include "base/error.h"
#include "runtime/api/require.h"
#include "runtime/core/exit.h"
#include "runtime/core/usage.h"

typedef struct object object;

typedef struct {
    const char *name;
    size_t size;
    void (*destroy)(object *self); /* frees what the object owns; it may be half built */
    /* Optional; called when the last reference goes. Releases whatever it holds that has a usage of its own, and
     * returns about how many bytes stay until destroy(), or NEED_NOT_WAIT. */
    size_t (*on_last_release)(object *self);
} object_type;

/* destroy() passes the usage on to something else, and so need not wait for it. */
#define NEED_NOT_WAIT SIZE_MAX

struct object {
    const object_type *type;
    ambi_context *context; /* NULL only for a module that is just inspected */
    atomic_uint handles;
    atomic_uint references; /* the handles count as one */
    usage_log usage;
    object *next_retired;
    size_t retired_bytes;
};

/* A context's retired objects. Each is in the list of one stream that it still waits for, or in `unswept`. */
typedef struct {
    _Atomic(object *) unswept; /* those that a stream has finished with; another may still use them */
    atomic_size_t bytes;       /* that all of them keep */
    atomic_size_t new_bytes;   /* of those retired since the last collection */
    usage new_usage;           /* of those too; this and the next are under the context's lock */
    usage old_usage;           /* of those retired before the last collection */
} retired_objects;

/* Zeroed, with one reference and no handle. Returns NULL, with the message set, if memory is short. */
void *object_create(const object_type *type, ambi_context *context);
void object_retain(object *self);
bool object_try_retain(object *self); /* for one in a list that holds no reference; false if its last has gone */
void object_release(object *self);

/* Ends a constructor: returns the object as the user's first handle, or after a failure releases it and returns NULL.
 * It also calls object_collect(), so that a loop which makes and releases objects cannot pile them up. */
void *object_publish(object *self, ambi_status status);

/* Destroys the retired objects whose work is known to be over. */
void object_sweep(ambi_context *context);

/* Bounds the memory of retired objects. If many bytes have been retired since the last collection, it polls their
 * streams and sweeps. If too many are still left, it waits for the work of the objects that were retired before the
 * last collection. The caller holds no lock of a stream or of the pool. */
void object_collect(ambi_context *context);

static inline bool handle_is_live(const void *handle, const object_type *type) {
    const object *self = handle;
    return LIKELY(self) && LIKELY((uintptr_t)handle % _Alignof(object) == 0) && LIKELY(self->type == type) &&
           LIKELY(atomic_load(&self->handles) > 0);
}

static inline bool handle_is_in(const ambi_context *context, const void *handle, const object_type *type) {
    return handle_is_live(handle, type) && LIKELY(((const object *)handle)->context == context);
}

/* Sets the message for a handle that failed a check. The checks are inline because every call begins with them. */
void handle_explain(const void *handle, const object_type *type) COLD;

/* Fails unless `handle` is a live handle of this type. A call comes here before it takes any lock. */
static inline ambi_status handle_check(const void *handle, const object_type *type) {
    exit_watch_thread();
    if (handle_is_live(handle, type)) return AMBI_OK;
    handle_explain(handle, type);
    return AMBI_ERROR_INVALID_ARGUMENT;
}

/* The same, and it must belong to `context`. */
static inline ambi_status handle_check_in(const ambi_context *context, const void *handle, const object_type *type) {
    if (handle_is_in(context, handle, type)) return AMBI_OK;
    handle_explain(handle, type);
    return AMBI_ERROR_INVALID_ARGUMENT;
}

ambi_status handle_retain(void *handle, const object_type *type);
ambi_status handle_release(void *handle, const object_type *type);

#endif
