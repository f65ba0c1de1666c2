#include "runtime/buffer.h"

#include "runtime/descriptor.h"
#include "runtime/staging.h"
#include "runtime/trace.h"
#include "runtime/transfer.h"

#include <string.h>

static void buffer_destroy(object *base) {
    ambi_buffer *self = (ambi_buffer *)base;
    ambi_context *context = base->context;
    buffer_abandon_mappings(self);
    if (self->root != self)
        object_release(&self->root->base);
    else if (self->storage.block)
        pool_free(context->pool, &self->storage, usage_read(&base->usage));
    else if (self->storage.memory)
        context->backend->memory_destroy(context->driver, self->storage.memory);
}

/* A free block gathers the lanes of all its owners, and its next owner follows each. Only the number of those with a bit
 * of their own has a limit, so a buffer that others still use waits for them instead. */
static size_t buffer_let_go(object *base) {
    const ambi_buffer *self = (const ambi_buffer *)base;
    bool hands_on = self->storage.block && !self->mappings && !(atomic_load(&base->usage.lanes) & LANE_SHARED_BIT);
    return hands_on ? HANDS_ON_USAGE : self->size;
}

const object_type buffer_type = {"buffer", sizeof(ambi_buffer), buffer_destroy, buffer_let_go};

/* A root, until it is given another. */
static ambi_buffer *new_buffer(ambi_context *context, size_t size) {
    ambi_buffer *self = object_create(&buffer_type, context);
    if (!self) return NULL;
    self->birth = context_next_serial(context);
    self->root = self;
    self->size = size;
    return self;
}

static ambi_status check_size(const ambi_context *context, size_t size) {
    const ambi_device_info *device_info = &context->device->info;
    if (size <= device_info->max_buffer_size) return AMBI_OK;
    return fail(AMBI_ERROR_OUT_OF_DEVICE_MEMORY, "a buffer of %zu bytes is more than %s allows in one (%llu); split it",
                size, device_info->name, (unsigned long long)device_info->max_buffer_size);
}

ambi_status buffer_create(ambi_context *context, ambi_memory_kind kind, size_t size, ambi_buffer **buffer) {
    TRY(check_size(context, size));
    ambi_buffer *self = new_buffer(context, size);
    if (!self) return AMBI_ERROR_OUT_OF_HOST_MEMORY;
    self->can_map = context->backend->can_map(context->driver, kind);
    uint64_t start = trace_now();
    /* An empty buffer still needs an address to give to kernels. */
    ambi_status status = pool_allocate(context->pool, kind, size ? size : 1, &self->storage);
    TRACE_HOST(start, "allocation", "buffer", "{sI}", "bytes", (json_int_t)size);
    if (status == AMBI_OK)
        *buffer = self;
    else
        object_release(&self->base);
    return status;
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
    uintptr_t address = api->address ? (uintptr_t)api->address(memory) : buffer_outside_address(buffer->root);
    uintptr_t start = address + buffer->offset + offset;
    return (byte_range){address ? NULL : memory, start, start + size};
}

ambi_status buffer_order(ambi_buffer *buffer, lane *user) {
    ambi_buffer *root = buffer->root;
    if (buffer_is_ordered(buffer, user)) return AMBI_OK;
    TRY(lane_follow(user, root->storage.inherited));
    atomic_fetch_or(&root->ordered_lanes, lane_own_bit(user));
    return AMBI_OK;
}

ambi_status buffer_await_earlier_owners(ambi_buffer *buffer) {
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
    ambi_buffer *self = new_buffer(buffer->base.context, size);
    if (!self) return AMBI_ERROR_OUT_OF_HOST_MEMORY;
    self->root = buffer->root;
    object_retain(&self->root->base);
    self->offset = buffer->offset + offset;
    *view = object_publish(&self->base, AMBI_OK);
    return AMBI_OK;
}

static ambi_status wrap_in_place(ambi_context *context, void *memory, size_t size, ambi_buffer **buffer) {
    *buffer = new_buffer(context, size);
    if (!*buffer) return AMBI_ERROR_OUT_OF_HOST_MEMORY;
    backend_memory *wrapper;
    TRY(BACKEND(context, wrap, context->driver, memory, size, &wrapper));
    (*buffer)->storage = (allocation){.memory = wrapper, .serial = context_next_serial(context), .slab_size = size};
    (*buffer)->can_map = true;
    return AMBI_OK;
}

static ambi_status wrap_a_copy(ambi_context *context, void *memory, size_t size, ambi_buffer **buffer) {
    TRY(buffer_create(context, AMBI_MEMORY_DEVICE, size, buffer));
    (*buffer)->can_map = false;
    return transfer_initialise(*buffer, memory);
}

ambi_status ambi_buffer_wrap(ambi_context *context, void *memory, size_t size, ambi_buffer **buffer) {
    REQUIRE_RESULT(buffer);
    TRY(handle_enter(context, &context_type));
    if (size > 0) REQUIRE(memory);
    TRY(check_size(context, size));
    bool in_place = context->backend->wrap && context->device->facts->shares_host_memory && size > 0;
    ambi_buffer *self = NULL;
    ambi_status status = (in_place ? wrap_in_place : wrap_a_copy)(context, memory, size, &self);
    if (status == AMBI_OK) self->wrapped = memory;
    *buffer = object_publish((object *)self, status);
    return status;
}

ambi_status buffer_adopt(ambi_context *context, void *native, ambi_buffer **buffer) {
    ambi_buffer *self = new_buffer(context, 0);
    if (!self) return AMBI_ERROR_OUT_OF_HOST_MEMORY;
    backend_adopted adopted;
    ambi_status status = BACKEND(context, memory_adopt, context->driver, native, &adopted);
    if (status == AMBI_OK) {
        self->size = adopted.size;
        self->origin = adopted.origin;
        self->storage = (allocation){
            .memory = adopted.memory, .serial = context_next_serial(context), .slab_size = adopted.allocation_size};
        self->can_map = context->backend->can_map(context->driver, adopted.kind);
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

ambi_status ambi_buffer_get_address(ambi_buffer *buffer, uint64_t *address) {
    REQUIRE(address);
    TRY(handle_enter(buffer, &buffer_type));
    ambi_context *context = buffer->base.context;
    if (!context->backend->address)
        return fail(
            AMBI_ERROR_UNSUPPORTED,
            "OpenCL buffers have no lasting address; pass the buffer as an argument, and store offsets into it");
    TRY(buffer_await_earlier_owners(buffer));
    *address = context->backend->address(buffer->root->storage.memory) + buffer->offset;
    return AMBI_OK;
}

ambi_status ambi_buffer_retain(ambi_buffer *buffer) {
    return handle_retain(buffer, &buffer_type);
}

ambi_status ambi_buffer_release(ambi_buffer *buffer) {
    return handle_release(buffer, &buffer_type);
}

ambi_status ambi_memory_get_stats(ambi_context *context, ambi_memory_stats *stats) {
    REQUIRE(stats);
    TRY(handle_check(context, &context_type));
    size_t size = stats->size;
    if (size <= sizeof size || size > MAX_DESCRIPTOR_SIZE)
        return fail(AMBI_ERROR_INVALID_ARGUMENT, "`stats->size` is %zu; set it to sizeof(ambi_memory_stats)", size);
    ambi_memory_stats known = pool_stats(context->pool);
    known.size = size;
    memset(stats, 0, size);
    memcpy(stats, &known, size < sizeof known ? size : sizeof known);
    return AMBI_OK;
}

ambi_status ambi_memory_trim(ambi_context *context) {
    TRY(handle_enter(context, &context_type));
    FOR_EACH_LANE(each, context, USAGE_EVERYTHING) TRY(staging_trim(each->staging));
    return pool_trim(context->pool);
}
