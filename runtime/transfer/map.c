#include "runtime/transfer/map.h"

#include "runtime/transfer/transfer.h"

#include <stdlib.h>

enum { COPY_ALIGNMENT = 128, MAX_LEFT_OPEN = 64 };

/* A range that the host holds. An object, since queued commands may still use a copy when it is unmapped. */
struct mapping {
    object base;
    range_node bytes, at_address; /* in its root's mapping_set */
    void *address;
    size_t offset; /* in the root */
    size_t size;
    ambi_access access;
    stream *stream;       /* that it was mapped on */
    usage arrival;        /* of the command that brings it to the host */
    bool is_closed_early; /* in the driver */
    bool owns_address;    /* it is a copy, to be freed */
};

static void mapping_destroy(object *base) {
    mapping *self = (mapping *)base;
    if (self->owns_address) free(self->address);
}

static size_t mapping_on_last_release(object *base) {
    const mapping *self = (mapping *)base;
    return self->owns_address ? self->size : 0;
}

static const object_type mapping_type = {"mapping", sizeof(mapping), mapping_destroy, mapping_on_last_release};

/* ---- The user's open mappings ---- */

static range_node **tree_for(ambi_buffer *root, const mapping *range) {
    return range->access & AMBI_ACCESS_WRITE ? &root->mappings.writers : &root->mappings.readers;
}

/* OpenCL refuses a mapping that overlaps one for writing, and of two copies the one unmapped last would win. */
static bool claim_bytes(ambi_buffer *root, mapping *range) {
    ambi_context *context = root->base.context;
    size_t start = range->offset, end = start + range->size;
    range->bytes = (range_node){.start = start, .end = end, .serial = context_next_serial(context), .owner = range};
    os_lock(&context->lock);
    bool clashes = range_tree_find(root->mappings.writers, start, end, NULL) ||
                   ((range->access & AMBI_ACCESS_WRITE) && range_tree_find(root->mappings.readers, start, end, NULL));
    if (!clashes) {
        if (range->size > 0) range_tree_add(tree_for(root, range), &range->bytes);
        root->mappings.count++;
        context->mappings_and_mirrors++;
    }
    os_unlock(&context->lock);
    return !clashes;
}

static void free_bytes(ambi_buffer *root, mapping *range) {
    ambi_context *context = root->base.context;
    os_lock(&context->lock);
    if (range->size > 0) range_tree_remove(tree_for(root, range), &range->bytes);
    root->mappings.count--;
    context->mappings_and_mirrors--;
    os_unlock(&context->lock);
}

static void remember_address(ambi_buffer *root, mapping *range) {
    uintptr_t address = (uintptr_t)range->address;
    range->at_address =
        (range_node){.start = address, .end = address + 1, .serial = range->bytes.serial, .owner = range};
    os_lock(&root->base.context->lock);
    range_tree_add(&root->mappings.by_address, &range->at_address);
    os_unlock(&root->base.context->lock);
}

/* The newest of those that have the address. */
static mapping *forget_address(ambi_buffer *root, const void *address) {
    os_lock(&root->base.context->lock);
    range_node *found = range_tree_find(root->mappings.by_address, (uintptr_t)address, (uintptr_t)address + 1, NULL);
    if (found) range_tree_remove(&root->mappings.by_address, found);
    os_unlock(&root->base.context->lock);
    return found ? found->owner : NULL;
}

/* ---- Mapping ---- */

static ambi_status unmap_in_place(stream *runner, ambi_buffer *root, const mapping *range) {
    if (!runner->context->backend->unmap || range->is_closed_early) return AMBI_OK;
    usage_note(&root->base.usage, stream_begin(runner));
    return stream_end_unthrottled(runner,
                                  BACKEND(runner->context, unmap, runner->queue, root->storage.memory, range->address));
}

static ambi_status map_in_place(stream *runner, ambi_buffer *root, mapping *range) {
    TRY(buffer_order(root, runner));
    usage_note(&root->base.usage, stream_begin(runner));
    TRY(stream_end(runner, BACKEND(runner->context, map, runner->queue, root->storage.memory, range->offset,
                                   range->size, range->access, &range->address)));
    /* Such a driver is slow with many. If this fails, the mapping just stays open. */
    bool may_close = runner->context->device->facts->keeps_addresses && (root->storage.block || root->wrapped);
    if (may_close && root->mappings.count > MAX_LEFT_OPEN)
        range->is_closed_early = unmap_in_place(runner, root, range) == AMBI_OK;
    return AMBI_OK;
}

static ambi_status map_a_copy(ambi_queue *queue, ambi_buffer *root, mapping *range, unsigned blocking) {
    range->owns_address = !root->wrapped;
    range->address = root->wrapped ? (char *)root->wrapped + range->offset
                                   : aligned_alloc(COPY_ALIGNMENT, (range->size / COPY_ALIGNMENT + 1) * COPY_ALIGNMENT);
    if (!range->address) return fail_host_memory();
    if (!(range->access & AMBI_ACCESS_READ) || (root->wrapped && !atomic_load(&root->has_changed))) return AMBI_OK;
    return transfer_linear(queue, root, range->offset, range->address, range->size,
                           (root->wrapped ? TRANSFER_CHANGES_TO_HOST : TRANSFER_TO_HOST) | blocking);
}

static bool is_in_place(const ambi_buffer *root, const mapping *range) {
    return root->can_map && range->size > 0;
}

/* What the stream has queued so far may have the address as its host memory. */
static void mapping_end(stream *runner, ambi_buffer *root, mapping *range) {
    usage_note(is_in_place(root, range) ? &root->base.usage : &range->base.usage, stream_so_far(runner));
    object_release(&range->base);
}

static mapping *mapping_create(ambi_queue *queue, size_t offset, size_t size, ambi_access access) {
    object_collect(queue->base.context);
    mapping *range = object_create(&mapping_type, queue->base.context);
    if (!range) return NULL;
    range->stream = queue->stream;
    range->offset = offset;
    range->size = size;
    range->access = access;
    return range;
}

static ambi_status mapping_start(ambi_queue *queue, ambi_buffer *root, mapping *range, unsigned blocking) {
    TRY(is_in_place(root, range) ? map_in_place(queue->stream, root, range) : map_a_copy(queue, root, range, blocking));
    range->arrival = stream_so_far(queue->stream);
    usage_note(&root->base.usage, range->arrival); /* a staged read ends after its last command on the buffer */
    stream_note_host_writes(queue->stream,
                            (host_range){(uintptr_t)range->address, (uintptr_t)range->address + range->size});
    return blocking ? stream_finish_or_lose(queue->stream) : AMBI_OK;
}

ambi_status mapping_open(ambi_queue *queue, ambi_buffer *buffer, size_t offset, size_t size, mapping **opened,
                         void **address) {
    mapping *range = *opened = mapping_create(queue, buffer->offset + offset, size, AMBI_ACCESS_READ);
    if (!range) return AMBI_ERROR_OUT_OF_HOST_MEMORY;
    ambi_status status = mapping_start(queue, buffer->root, range, TRANSFER_BLOCKING);
    *address = range->address;
    if (status != AMBI_OK) mapping_end(queue->stream, buffer->root, range);
    return status;
}

static ambi_status map(const char *call, ambi_queue *queue, ambi_buffer *buffer, size_t offset, size_t size,
                       ambi_access access, unsigned blocking, void **address) {
    REQUIRE_RESULT(address);
    TRY(queue_enter_unrecorded(queue, call));
    TRY(buffer_check_range(queue->base.context, buffer, offset, size));
    if (access < AMBI_ACCESS_READ || access > AMBI_ACCESS_READ_WRITE)
        return fail(AMBI_ERROR_INVALID_ARGUMENT, "%d is not an ambi_access", (int)access);
    TRY(buffer_check_single_copy((buffer_use){buffer, buffer->offset + offset, size, access & AMBI_ACCESS_WRITE}));

    ambi_buffer *root = buffer->root;
    mapping *range = mapping_create(queue, buffer->offset + offset, size, access);
    if (!range) return AMBI_ERROR_OUT_OF_HOST_MEMORY;
    if (!claim_bytes(root, range)) {
        object_release(&range->base);
        return fail(AMBI_ERROR_INVALID_ARGUMENT,
                    "some of the %zu bytes at offset %zu are mapped already, and only mappings for reading may overlap",
                    size, offset);
    }
    ambi_status status = mapping_start(queue, root, range, blocking);
    if (status == AMBI_OK) {
        *address = range->address;
        remember_address(root, range);
    } else {
        free_bytes(root, range);
        mapping_end(queue->stream, root, range);
    }
    return status;
}

ambi_status ambi_map(ambi_queue *queue, ambi_buffer *buffer, size_t offset, size_t size, ambi_access access,
                     void **address) {
    return map(__func__, queue, buffer, offset, size, access, TRANSFER_BLOCKING, address);
}

ambi_status ambi_map_async(ambi_queue *queue, ambi_buffer *buffer, size_t offset, size_t size, ambi_access access,
                           void **address) {
    return map(__func__, queue, buffer, offset, size, access, 0, address);
}

/* ---- Unmapping ---- */

static ambi_status unmap_a_copy(ambi_queue *queue, ambi_buffer *root, const mapping *range) {
    TRY(usage_wait(queue->base.context, range->arrival));
    if (!(range->access & AMBI_ACCESS_WRITE)) return AMBI_OK;
    return transfer_linear(queue, root, range->offset, range->address, range->size,
                           TRANSFER_TO_DEVICE | TRANSFER_BLOCKING);
}

static ambi_status unmap(ambi_queue *queue, ambi_buffer *root, const mapping *range) {
    return is_in_place(root, range) ? unmap_in_place(queue->stream, root, range) : unmap_a_copy(queue, root, range);
}

ambi_status mapping_close(ambi_queue *queue, ambi_buffer *buffer, mapping *range) {
    ambi_status status = RETRY_OR_LOSE(queue->base.context, unmap(queue, buffer->root, range));
    mapping_end(queue->stream, buffer->root, range);
    return status;
}

void buffer_abandon_mappings(ambi_buffer *root) {
    for (range_node *first; (first = range_tree_find(root->mappings.by_address, 0, UINTPTR_MAX, NULL));) {
        mapping *range = first->owner;
        range_tree_remove(&root->mappings.by_address, first);
        free_bytes(root, range);
        /* The memory's next owner must not find it mapped. */
        if (is_in_place(root, range) && context_check(root->base.context) == AMBI_OK)
            (void)RETRY_OR_LOSE(root->base.context, unmap_in_place(range->stream, root, range));
        mapping_end(range->stream, root, range);
    }
}

ambi_status ambi_unmap(ambi_queue *queue, ambi_buffer *buffer, void *address) {
    TRY(queue_enter_unrecorded(queue, __func__));
    TRY(handle_check_in(queue->base.context, buffer, &buffer_type));
    ambi_buffer *root = buffer->root;
    mapping *range = forget_address(root, address);
    if (!range)
        return fail(AMBI_ERROR_INVALID_ARGUMENT,
                    "%p is not an address that ambi_map() gave for this buffer, or it is unmapped already", address);
    ambi_status status = unmap(queue, root, range);
    if (status == AMBI_OK) {
        free_bytes(root, range);
        mapping_end(queue->stream, root, range);
    } else {
        remember_address(root, range);
    }
    return status;
}
