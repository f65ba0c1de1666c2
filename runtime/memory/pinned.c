#include "runtime/memory/pinned.h"

#include "runtime/memory/headroom.h"
#include "runtime/memory/pool.h"

#include <stdlib.h>

ambi_status pinned_create(stream *owner) {
    pinned_memory *self = calloc(1, sizeof *self);
    if (!self) return fail_host_memory();
    self->stream = owner;
    os_mutex_init(&self->lock);
    owner->pinned = self;
    return AMBI_OK;
}

typedef struct {
    object base;
    backend_pinned memory;
} retired_memory;

static void retired_memory_destroy(object *base) {
    base->context->backend->unpin(base->context->driver, ((retired_memory *)base)->memory);
}

static const object_type retired_memory_type = {"pinned memory", sizeof(retired_memory), retired_memory_destroy, NULL};

void pinned_release(ambi_context *context, backend_pinned memory) {
    usage awaited = usage_pending(context, usage_of_any_memory(context));
    retired_memory *retired = awaited.streams ? object_create(&retired_memory_type, context) : NULL;
    if (!retired) {
        context->backend->unpin(context->driver, memory);
        return;
    }
    retired->memory = memory;
    usage_note(&retired->base.usage, awaited);
    object_release(&retired->base);
}

static void unpin_slots(pinned_memory *self) {
    for (pinned_slot *each = self->slots; each < self->slots + SLOTS; each++) {
        object_release((object *)each->filled);
        if (each->capacity) pinned_release(self->stream->context, each->memory);
        *each = (pinned_slot){0};
    }
}

static ambi_status drain_and_unpin(pinned_memory *self) {
    if (self->slots[0].capacity) TRY(usage_wait(self->stream->context, stream_until(self->stream, UINT64_MAX)));
    unpin_slots(self);
    return AMBI_OK;
}

static ambi_status pin_slots(pinned_memory *self, size_t capacity) {
    ambi_context *context = self->stream->context;
    if (capacity > MIN_SLOT_SIZE)
        TRY(headroom_check(context, SLOTS * capacity)); /* the smallest slots count as part of CPU_DRIVER_ROOM */
    for (pinned_slot *each = self->slots; each < self->slots + SLOTS; each++) {
        ambi_status status = BACKEND(context, pin, context->driver, capacity, &each->memory);
        if (status != AMBI_OK) {
            unpin_slots(self);
            return status;
        }
        each->capacity = capacity;
    }
    return AMBI_OK;
}

ambi_status pinned_reserve_slots(pinned_memory *self, size_t capacity, bool may_wait) {
    ambi_context *context = self->stream->context;
    size_t present = self->slots[SLOTS - 1].capacity;
    if (present >= capacity || (present && !may_wait && !stream_is_idle(self->stream))) return AMBI_OK;
    TRY(drain_and_unpin(self));
    ambi_status status = pin_slots(self, may_wait ? capacity : MAX_SLOT_SIZE);
    if (!is_out_of_memory(status)) return status;
    TRY(pool_trim(context->pool));
    return pin_slots(
        self, MIN_SLOT_SIZE); /* small slots are slow, but a program that is out of memory can still read its results */
}

static void unpin_short_read(pinned_memory *self) {
    ambi_context *context = self->stream->context;
    if (self->short_read.host) context->backend->unpin(context->driver, self->short_read);
    self->short_read.host = NULL;
}

ambi_status pinned_trim(pinned_memory *self) {
    if (!self) return AMBI_OK;
    os_lock(&self->lock);
    ambi_status status = drain_and_unpin(self);
    unpin_short_read(self);
    os_unlock(&self->lock);
    return status;
}

void pinned_destroy(pinned_memory *self) {
    if (!self) return;
    unpin_short_read(self);
    unpin_slots(self);
    os_mutex_destroy(&self->lock);
    free(self);
}
