#include "runtime/transfer/map.h"

#include "runtime/transfer/transfer.h"

enum { COPY_ALIGNMENT = 128 };

/* ---- Mapping ---- */

static ambi_status map_a_copy(ambi_queue *queue, ambi_buffer *root, mapping *range, unsigned blocking) {
    range->owns_address = !root->wrapped;
    range->address =
        root->wrapped ? (char *)root->wrapped + range->offset : os_allocate_aligned(COPY_ALIGNMENT, range->size);
    if (!range->address) return fail_host_memory();
    if (!(range->access & AMBI_ACCESS_READ) || (root->wrapped && !atomic_load(&root->has_changed))) return AMBI_OK;
    return transfer_linear(queue, root, range->offset, range->address, range->size,
                           (root->wrapped ? TRANSFER_CHANGES_TO_HOST : TRANSFER_TO_HOST) | blocking);
}

static ambi_status mapping_start(ambi_queue *queue, ambi_buffer *root, mapping *range, unsigned blocking) {
    TRY(mapping_is_in_place(root, range) ? mapping_start_in_place(queue->stream, root, range)
                                         : map_a_copy(queue, root, range, blocking));
    range->arrival = stream_so_far(queue->stream);
    usage_note(&root->base.usage, range->arrival); /* a staged read ends after its last command on the buffer */
    stream_note_host_writes(queue->stream,
                            (host_range){(uintptr_t)range->address, (uintptr_t)range->address + range->size});
    return blocking ? stream_finish_or_lose(queue->stream) : AMBI_OK;
}

ambi_status mapping_open(ambi_queue *queue, ambi_buffer *buffer, size_t offset, size_t size, mapping **opened,
                         void **address) {
    mapping *range = *opened = mapping_create(queue->stream, buffer->offset + offset, size, AMBI_ACCESS_READ);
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
    if (blocking) TRY(kernel_faults_check(queue->stream)); /* first, since a call that fails maps nothing */

    ambi_buffer *root = buffer->root;
    atomic_store(&root->is_device_only, false);
    mapping *range = mapping_create(queue->stream, buffer->offset + offset, size, access);
    if (!range) return AMBI_ERROR_OUT_OF_HOST_MEMORY;
    if (!mapping_claim_bytes(root, range)) {
        object_release(&range->base);
        return fail(AMBI_ERROR_INVALID_ARGUMENT,
                    "some of the %zu bytes at offset %zu are mapped already, and only mappings for reading may overlap",
                    size, offset);
    }
    ambi_status status = mapping_start(queue, root, range, blocking);
    if (status == AMBI_OK) {
        *address = range->address;
        mapping_remember_address(root, range);
    } else {
        mapping_free_bytes(root, range);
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
    return mapping_is_in_place(root, range) ? mapping_stop_in_place(queue->stream, root, range)
                                            : unmap_a_copy(queue, root, range);
}

ambi_status mapping_close(ambi_queue *queue, ambi_buffer *buffer, mapping *range) {
    ambi_status status = RETRY_OR_LOSE(queue->base.context, unmap(queue, buffer->root, range));
    mapping_end(queue->stream, buffer->root, range);
    return status;
}

ambi_status ambi_unmap(ambi_queue *queue, ambi_buffer *buffer, void *address) {
    TRY(queue_enter_unrecorded(queue, __func__));
    TRY(handle_check_in(queue->base.context, buffer, &buffer_type));
    ambi_buffer *root = buffer->root;
    mapping *range = mapping_forget_address(root, address);
    if (!range)
        return fail(AMBI_ERROR_INVALID_ARGUMENT,
                    "%p is not an address that ambi_map() gave for this buffer, or it is unmapped already", address);
    ambi_status status = unmap(queue, root, range);
    if (status == AMBI_OK) {
        mapping_free_bytes(root, range);
        mapping_end(queue->stream, root, range);
    } else {
        mapping_remember_address(root, range);
    }
    return status;
}
