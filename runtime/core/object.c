#include "runtime/core/object.h"

#include "runtime/api/process.h"
#include "runtime/core/context.h"
#include "runtime/core/stream.h"

#include <stdlib.h>

enum {
    BYTES_OF_ANY_OBJECT = 1 << 10, /* about what it and the driver's object take */
    BYTES_PER_COLLECTION = 8 << 20,
    MAX_RETIRED_BYTES = 64 << 20,
};

void *object_create(const object_type *type, ambi_context *context) {
    process_watch_thread();
    object *self = calloc(1, type->size);
    if (!self) {
        (void)fail_host_memory();
        return NULL;
    }
    self->type = type;
    self->context = context;
    atomic_init(&self->references, 1);
    return self;
}

void object_retain(object *self) {
    atomic_fetch_add(&self->references, 1);
}

static void destroy(object *self) {
    self->type->destroy(self);
    free(self);
}

static void retire(object *self, size_t bytes, stream *awaited) {
    retired_objects *retired = &self->context->retired;
    self->retired_bytes = bytes;
    os_lock(&self->context->lock);
    retired->new_usage = usage_merge(retired->new_usage, usage_read(&self->usage));
    retired->new_bytes += bytes;
    retired->bytes += bytes;
    os_unlock(&self->context->lock);
    stream_hold(awaited, self);
}

static stream *find_awaited_stream(object *self) {
    stream *awaited = usage_first_pending(self->context, usage_read(&self->usage));
    if (awaited) usage_skip_to(&self->usage, awaited->number);
    return awaited;
}

void object_release(object *self) {
    if (!self || atomic_fetch_sub(&self->references, 1) != 1) return;
    size_t bytes = self->type->on_last_release ? self->type->on_last_release(self) : 0;
    stream *awaited = self->context && bytes != NEED_NOT_WAIT ? find_awaited_stream(self) : NULL;
    if (awaited)
        retire(self, bytes + BYTES_OF_ANY_OBJECT, awaited);
    else
        destroy(self);
}

HOT void object_sweep(ambi_context *context) {
    process_watch_thread(); /* every thread that waits, or queues much, comes by here */
    if (LIKELY(!atomic_load(&context->retired.unswept)) || process_is_exiting()) return;
    for (object *next = atomic_exchange(&context->retired.unswept, NULL); next;) {
        object *self = next;
        next = self->next_retired;
        stream *awaited = find_awaited_stream(self);
        if (awaited) {
            stream_hold(awaited, self);
        } else {
            context->retired.bytes -= self->retired_bytes;
            destroy(self);
        }
    }
}

/* The newest are never waited for, so the host can prepare one round of a loop while the device runs the one before.
 * A failure here only leaves more for the next time, and a loss has been recorded. */
void object_collect(ambi_context *context) {
    retired_objects *retired = &context->retired;
    if (LIKELY(retired->new_bytes < BYTES_PER_COLLECTION) || process_is_exiting()) return;
    os_lock(&context->lock);
    usage old = usage_pending(context, retired->old_usage);
    usage all = retired->old_usage = usage_merge(old, retired->new_usage);
    retired->new_usage = (usage){0};
    retired->new_bytes = 0;
    os_unlock(&context->lock);

    (void)usage_poll(context, all);
    object_sweep(context);
    if (retired->bytes > MAX_RETIRED_BYTES && usage_wait(context, old) == AMBI_OK) object_sweep(context);
}

void *object_publish(object *self, ambi_status status) {
    if (status != AMBI_OK) {
        object_release(self);
        return NULL;
    }
    atomic_store(&self->handles, 1);
    if (!self->context) return self;
    object_retain(&self->context->base);
    object_collect(self->context);
    return self;
}

void handle_explain(const void *handle, const object_type *type) {
    const object *self = handle;
    if (!self)
        error_set("the %s is NULL", type->name);
    else if ((uintptr_t)handle % _Alignof(object) != 0 || self->type != type)
        error_set("%p is not an ambi_%s", handle, type->name);
    else if (atomic_load(&self->handles) == 0)
        error_set("the %s has been released", type->name);
    else
        error_set("the %s belongs to another context than the queue", type->name);
}

ambi_status handle_retain(void *handle, const object_type *type) {
    TRY(handle_check(handle, type));
    atomic_fetch_add(&((object *)handle)->handles, 1);
    return AMBI_OK;
}

ambi_status handle_release(void *handle, const object_type *type) {
    if (!handle) return AMBI_OK;
    TRY(handle_check(handle, type));
    object *self = handle;
    ambi_context *context = self->context;
    if ((context || type == &context_type) && process_needs_check() && process_is_forked()) return process_check();
    /* The drivers may be gone by now, and the system is about to take everything back. */
    if (process_is_exiting() || atomic_fetch_sub(&self->handles, 1) != 1) return AMBI_OK;
    object_release(self);
    if (context) object_release(&context->base);
    return AMBI_OK;
}
