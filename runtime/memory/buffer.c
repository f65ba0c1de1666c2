#include "runtime/memory/buffer.h"

#include "runtime/memory/headroom.h"
#include "runtime/memory/live_buffers.h"
#include "runtime/memory/mapping.h"
#include "runtime/trace/trace.h"

static void buffer_destroy(object *base) {
    ambi_buffer *self = (ambi_buffer *)base;
    ambi_context *context = base->context;
    buffer_abandon_mappings(self);
    object_release((object *)self->mirror);
    if (self->root != self)
        object_release(&self->root->base);
    else if (UNLIKELY(self->was_shared) && self->storage.block)
        live_buffers_quarantine(self);
    else if (self->storage.block)
        pool_free(context->pool, &self->storage, usage_read(&base->usage));
    else if (self->storage.memory)
        context->backend->memory_destroy(context->driver, self->storage.memory);
}

/* A freed block passes its usage to its next owner, which has to follow every stream in it. That is cheap for the few
 * streams with a bit of their own. The others can be any number, so a buffer that they use is retired instead.
 * Kernels that follow pointers count as users of all memory, which for a block the pool sees to. */
static size_t buffer_on_last_release(object *base) {
    ambi_buffer *self = (ambi_buffer *)base;
    live_buffers_remove(self);
    if (UNLIKELY(self->address)) buffer_withdraw_address(self, self->address);
    if (self->storage.memory && !self->storage.block)
        usage_note(&base->usage, usage_read(&base->context->indirect_usage));
    bool passes_usage_on =
        self->storage.block && !self->mappings.count && !(atomic_load(&base->usage.streams) & STREAM_SHARED_BIT);
    return passes_usage_on ? NEED_NOT_WAIT : self->size;
}

const object_type buffer_type = {"buffer", sizeof(ambi_buffer), buffer_destroy, buffer_on_last_release};

ambi_buffer *buffer_create_bare(ambi_context *context, size_t size) {
    ambi_buffer *self = object_create(&buffer_type, context);
    if (!self) return NULL;
    self->root = self;
    self->size = size;
    return self;
}

ambi_buffer *buffer_create_view(ambi_buffer *root, size_t offset, size_t size) {
    ambi_buffer *self = buffer_create_bare(root->base.context, size);
    if (!self) return NULL;
    self->root = root;
    object_retain(&root->base);
    self->offset = offset;
    self->start = root->start + offset;
    return self;
}

void buffer_free_storage(ambi_buffer *root) {
    live_buffers_remove(root);
    pool_free(root->base.context->pool, &root->storage, (usage){0});
    root->storage = (allocation){0};
}

void buffer_change_root(ambi_buffer *self, ambi_buffer *root) {
    ambi_buffer *old = self->root;
    self->root = root;
    object_retain(&root->base);
    if (old != self) object_release(&old->base);
}

ambi_status buffer_check_size(const ambi_context *context, size_t size) {
    const ambi_device_info *device_info = &context->device->info;
    if (size <= device_info->max_buffer_size) return AMBI_OK;
    return fail(AMBI_ERROR_OUT_OF_DEVICE_MEMORY, "a buffer of %zu bytes is more than %s allows in one (%llu); split it",
                size, device_info->name, (unsigned long long)device_info->max_buffer_size);
}

static ambi_status allocate(ambi_context *context, ambi_memory_kind kind, size_t size, allocation *storage) {
    ambi_status status = pool_allocate(context->pool, kind, size, storage);
    if (LIKELY(!is_out_of_memory(status))) return status;
    TRY(memory_trim(context)); /* the pool has tried with its own slabs, but staging holds memory too */
    return pool_allocate(context->pool, kind, size, storage);
}

ambi_status buffer_create(ambi_context *context, ambi_memory_kind kind, size_t size, ambi_buffer **buffer) {
    TRY(buffer_check_size(context, size));
    ambi_buffer *self = buffer_create_bare(context, size);
    if (!self) return AMBI_ERROR_OUT_OF_HOST_MEMORY;
    self->can_map = context->backend->can_map(context->driver, kind);
    atomic_init(&self->is_device_only, kind == AMBI_MEMORY_DEVICE);
    uint64_t start = trace_now();
    /* An empty buffer still needs an address to give to kernels. */
    ambi_status status = allocate(context, kind, size ? size : 1, &self->storage);
    TRACE_HOST(start, "allocation", "buffer", "{sI}", "bytes", (json_int_t)size);
    if (status != AMBI_OK) {
        object_release(&self->base);
        return status;
    }
    live_buffers_add(self);
    *buffer = self;
    return AMBI_OK;
}

ambi_status buffer_check_box(const ambi_context *context, const ambi_buffer *buffer, ambi_layout *layout,
                             ambi_extent extent) {
    size_t span = 0;
    if (!extent_is_empty(extent)) TRY(layout_resolve(layout, extent, &span));
    return buffer_check_range(context, buffer, layout->offset, span);
}

byte_range buffer_bytes(const ambi_buffer *buffer, size_t offset, size_t size) {
    const backend *api = buffer->base.context->backend;
    const backend_memory *memory = buffer->root->storage.memory;
    uintptr_t address = api->address ? (uintptr_t)api->address(memory) : buffer->root->start;
    uintptr_t start = address + buffer->offset + offset;
    return (byte_range){address ? NULL : memory, start, start + size};
}

ambi_status buffer_order(ambi_buffer *buffer, stream *user) {
    ambi_buffer *root = buffer->root;
    if (buffer_is_ordered(buffer, user)) return AMBI_OK;
    TRY(stream_follow(user, root->storage.inherited));
    atomic_fetch_or(&root->ordered_streams, stream_own_bit(user));
    return AMBI_OK;
}

ambi_status buffer_expose(ambi_buffer *buffer) {
    atomic_store(&buffer->root->is_device_only, false);
    if (buffer->mirror) atomic_store(&buffer->root->has_changed, true);
    return usage_wait(buffer->base.context, buffer->root->storage.inherited);
}

ambi_status ambi_buffer_create(ambi_context *context, ambi_memory_kind kind, size_t size, ambi_buffer **buffer) {
    REQUIRE_RESULT(buffer);
    TRY(handle_enter(context, &context_type));
    if ((unsigned)kind > AMBI_MEMORY_SHARED)
        return fail(AMBI_ERROR_INVALID_ARGUMENT, "%d is not an ambi_memory_kind", (int)kind);
    TRY(buffer_create(context, kind, size, buffer));
    object_publish(&(*buffer)->base, AMBI_OK);
    return AMBI_OK;
}

ambi_status ambi_buffer_view(ambi_buffer *buffer, size_t offset, size_t size, ambi_buffer **view) {
    REQUIRE_RESULT(view);
    TRY(handle_enter(buffer, &buffer_type));
    TRY(buffer_check_range(buffer->base.context, buffer, offset, size));
    ambi_buffer *self = buffer_create_view(buffer->root, buffer->offset + offset, size);
    if (!self) return AMBI_ERROR_OUT_OF_HOST_MEMORY;
    if (buffer->mirror) {
        self->mirror = buffer->mirror;
        object_retain(&self->mirror->base);
        atomic_fetch_add(&self->mirror->handles, 1);
    }
    *view = object_publish(&self->base, AMBI_OK);
    return AMBI_OK;
}

ambi_status buffer_adopt(ambi_context *context, void *native, ambi_buffer **buffer) {
    ambi_buffer *self = buffer_create_bare(context, 0);
    if (!self) return AMBI_ERROR_OUT_OF_HOST_MEMORY;
    backend_adopted adopted;
    ambi_status status = BACKEND(context, memory_adopt, context->driver, native, &adopted);
    if (status == AMBI_OK) {
        self->size = adopted.size;
        self->origin = adopted.origin;
        if (context->backend->address) self->start = (uintptr_t)context->backend->address(adopted.memory);
        self->storage = (allocation){
            .memory = adopted.memory, .serial = context_next_serial(context), .slab_size = adopted.allocation_size};
        self->can_map = context->backend->can_map(context->driver, adopted.kind);
        live_buffers_add(self);
    }
    *buffer = object_publish(&self->base, status);
    return status;
}

ambi_status ambi_buffer_get_size(const ambi_buffer *buffer, size_t *size) {
    REQUIRE(size);
    TRY(handle_check(buffer, &buffer_type));
    *size = buffer->size;
    return AMBI_OK;
}

ambi_status ambi_buffer_retain(ambi_buffer *buffer) {
    TRY(handle_retain(buffer, &buffer_type));
    if (buffer->mirror) atomic_fetch_add(&buffer->mirror->handles, 1);
    return AMBI_OK;
}
