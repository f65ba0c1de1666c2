/* Mapping: the backend's own where the host can reach the memory, and otherwise a copy in host memory. */
#include "runtime/buffer.h"
#include "runtime/transfer.h"

#include <stdlib.h>

enum { COPY_ALIGNMENT = 128 };

/* A range that the host holds. An object, since queued commands may still use a copy when it is unmapped. */
typedef struct mapping {
    object base;
    struct mapping *next;
    void *address;
    size_t offset; /* in the root */
    size_t size;
    ambi_access access;
    lane *lane;        /* that it was mapped on */
    usage arrival;     /* of the command that brings it to the host */
    bool owns_address; /* it is a copy, to be freed */
} mapping;

static void mapping_destroy(object *base) {
    mapping *self = (mapping *)base;
    if (self->owns_address) free(self->address);
}

static const object_type mapping_type = {"mapping", sizeof(mapping), mapping_destroy, NULL};

static void remember(ambi_buffer *root, mapping *range) {
    os_lock(&root->base.context->lock);
    range->next = root->mappings;
    root->mappings = range;
    os_unlock(&root->base.context->lock);
}

static mapping *forget(ambi_buffer *root, const void *address) {
    os_lock(&root->base.context->lock);
    mapping **link = &root->mappings;
    while (*link && (*link)->address != address) link = &(*link)->next;
    mapping *range = *link;
    if (range) *link = range->next;
    os_unlock(&root->base.context->lock);
    return range;
}

/* OpenCL refuses such a mapping, and of two copies the one unmapped last would win. */
static bool clashes_with_another(ambi_buffer *root, size_t offset, size_t size, ambi_access access) {
    bool clashes = false;
    os_lock(&root->base.context->lock);
    for (const mapping *other = root->mappings; other && size > 0; other = other->next)
        clashes |= ((access | other->access) & AMBI_ACCESS_WRITE) && other->size > 0 &&
                   offset < other->offset + other->size && other->offset < offset + size;
    os_unlock(&root->base.context->lock);
    return clashes;
}

static ambi_status map_in_place(lane *runner, ambi_buffer *root, mapping *range) {
    TRY(buffer_order(root, runner));
    usage_note(&root->base.usage, lane_begin(runner));
    return lane_end(runner, BACKEND(runner->context, map, runner->queue, root->storage.memory, range->offset,
                                    range->size, range->access, &range->address));
}

static ambi_status map_a_copy(ambi_queue *queue, ambi_buffer *root, mapping *range, unsigned blocking) {
    range->owns_address = !root->wrapped;
    range->address = root->wrapped ? (char *)root->wrapped + range->offset
                                   : aligned_alloc(COPY_ALIGNMENT, (range->size / COPY_ALIGNMENT + 1) * COPY_ALIGNMENT);
    if (!range->address) return fail_host_memory();
    if (!(range->access & AMBI_ACCESS_READ)) return AMBI_OK;
    return transfer_linear(queue, root, range->offset, range->address, range->size, TRANSFER_TO_HOST | blocking);
}

static bool is_in_place(const ambi_buffer *root, const mapping *range) {
    return root->can_map && range->size > 0;
}

/* What the lane has queued so far may have the address as its host memory. */
static void mapping_end(lane *runner, ambi_buffer *root, mapping *range) {
    usage_note(is_in_place(root, range) ? &root->base.usage : &range->base.usage, lane_so_far(runner));
    object_release(&range->base);
}

static ambi_status map(const char *call, ambi_queue *queue, ambi_buffer *buffer, size_t offset, size_t size,
                       ambi_access access, unsigned blocking, void **address) {
    REQUIRE_RESULT(address);
    TRY(queue_enter_unrecorded(queue, call));
    TRY(buffer_check_range(queue->base.context, buffer, offset, size));
    if (access < AMBI_ACCESS_READ || access > AMBI_ACCESS_READ_WRITE)
        return fail(AMBI_ERROR_INVALID_ARGUMENT, "%d is not an ambi_access", (int)access);
    if (clashes_with_another(buffer->root, buffer->offset + offset, size, access))
        return fail(AMBI_ERROR_INVALID_ARGUMENT,
                    "some of the %zu bytes at offset %zu are mapped already, and only mappings for reading may overlap",
                    size, offset);

    mapping *range = object_create(&mapping_type, queue->base.context);
    if (!range) return AMBI_ERROR_OUT_OF_HOST_MEMORY;
    range->lane = queue->lane;
    range->offset = buffer->offset + offset;
    range->size = size;
    range->access = access;
    ambi_buffer *root = buffer->root;
    ambi_status status =
        is_in_place(root, range) ? map_in_place(queue->lane, root, range) : map_a_copy(queue, root, range, blocking);
    if (status != AMBI_OK) {
        mapping_end(queue->lane, root, range);
        return status;
    }
    range->arrival = lane_so_far(queue->lane);
    usage_note(&root->base.usage, range->arrival); /* a staged read ends after its last command on the buffer */
    remember(root, range);
    lane_note_host_writes(queue->lane, (host_range){(uintptr_t)range->address, (uintptr_t)range->address + size});
    if (blocking) TRY(lane_finish_or_lose(queue->lane));
    *address = range->address;
    return AMBI_OK;
}

ambi_status ambi_map(ambi_queue *queue, ambi_buffer *buffer, size_t offset, size_t size, ambi_access access,
                     void **address) {
    return map(__func__, queue, buffer, offset, size, access, TRANSFER_BLOCKING, address);
}

ambi_status ambi_map_async(ambi_queue *queue, ambi_buffer *buffer, size_t offset, size_t size, ambi_access access,
                           void **address) {
    return map(__func__, queue, buffer, offset, size, access, 0, address);
}

static ambi_status unmap_in_place(lane *runner, ambi_buffer *root, const mapping *range) {
    if (!runner->context->backend->unmap) return AMBI_OK;
    usage_note(&root->base.usage, lane_begin(runner));
    return lane_end_unpaced(runner,
                            BACKEND(runner->context, unmap, runner->queue, root->storage.memory, range->address));
}

static ambi_status unmap_a_copy(ambi_queue *queue, ambi_buffer *root, const mapping *range) {
    TRY(usage_wait(queue->base.context, range->arrival));
    if (!(range->access & AMBI_ACCESS_WRITE)) return AMBI_OK;
    return transfer_linear(queue, root, range->offset, range->address, range->size,
                           TRANSFER_TO_DEVICE | TRANSFER_BLOCKING);
}

void buffer_abandon_mappings(ambi_buffer *root) {
    while (root->mappings) {
        mapping *range = root->mappings;
        root->mappings = range->next;
        /* The memory's next owner must not find it mapped. */
        if (is_in_place(root, range) && context_check(root->base.context) == AMBI_OK)
            (void)INSIST(root->base.context, unmap_in_place(range->lane, root, range));
        mapping_end(range->lane, root, range);
    }
}

ambi_status ambi_unmap(ambi_queue *queue, ambi_buffer *buffer, void *address) {
    TRY(queue_enter_unrecorded(queue, __func__));
    TRY(handle_check_in(queue->base.context, buffer, &buffer_type));
    ambi_buffer *root = buffer->root;
    mapping *range = forget(root, address);
    if (!range)
        return fail(AMBI_ERROR_INVALID_ARGUMENT,
                    "%p is not an address that ambi_map() gave for this buffer, or it is unmapped already", address);
    ambi_status status =
        is_in_place(root, range) ? unmap_in_place(queue->lane, root, range) : unmap_a_copy(queue, root, range);
    if (status == AMBI_OK)
        mapping_end(queue->lane, root, range);
    else
        remember(root, range);
    return status;
}
