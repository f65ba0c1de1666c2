#include "runtime/core/object.h"

#include "runtime/core/context.h"

#include <stdlib.h>

void *object_create(const object_type *type, ambi_context *context) {
    exit_watch_thread();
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

bool object_try_retain(object *self) {
    unsigned seen = atomic_load(&self->references);
    while (seen && !atomic_compare_exchange_weak(&self->references, &seen, seen + 1)) continue;
    return seen;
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
