/* Copies between two queues, which may be of different contexts and backends. */
#include "runtime/transfer/map.h"
#include "runtime/transfer/transfer.h"

enum { CHUNK_SIZE = 256 << 20 };

/* On Level Zero a copy in one context may not name memory of another. ambi_write_rows() is always staged, so only the
 * host reads the mapping. */
static ambi_status write_mapped(ambi_queue *queue, ambi_buffer *to, size_t offset, const ambi_buffer *from,
                                const void *address, size_t size) {
    const backend *api = to->base.context->backend;
    if (api->keeps_contexts_apart && api == from->base.context->backend && from->root->can_map)
        return ambi_write_rows(queue, to, (ambi_layout){.offset = offset}, &address, (ambi_extent){size, 1, 1});
    return ambi_write(queue, to, offset, address, size);
}

static ambi_status copy_through_host(ambi_queue *to_queue, ambi_buffer *to, size_t to_offset, ambi_queue *from_queue,
                                     ambi_buffer *from, size_t from_offset, size_t size) {
    mapping *source;
    void *address;
    TRY(mapping_open(from_queue, from, from_offset, size, &source, &address));
    ambi_status status = write_mapped(to_queue, to, to_offset, from, address, size);
    TRY(mapping_close(from_queue, from, source));
    return status;
}

/* In one context the bytes need not leave the device. */
static ambi_status copy_within(ambi_queue *to_queue, ambi_buffer *to, size_t to_offset, ambi_queue *from_queue,
                               ambi_buffer *from, size_t from_offset, size_t size) {
    TRY(stream_finish(from_queue->stream));
    TRY(ambi_copy(to_queue, to, to_offset, from, from_offset, size));
    return stream_follow(from_queue->stream, stream_until(to_queue->stream, UINT64_MAX));
}

ambi_status ambi_copy_between(ambi_queue *destination_queue, ambi_buffer *destination, size_t destination_offset,
                              ambi_queue *source_queue, ambi_buffer *source, size_t source_offset, size_t size) {
    TRY(queue_enter_unrecorded(destination_queue, __func__));
    TRY(queue_enter_unrecorded(source_queue, __func__));
    TRY(buffer_check_range(destination_queue->base.context, destination, destination_offset, size));
    TRY(buffer_check_range(source_queue->base.context, source, source_offset, size));
    TRY(transfer_check_access(source_queue, source, source_offset, size, false));
    TRY(transfer_check_access(destination_queue, destination, destination_offset, size, true));
    TRY(kernel_faults_check(source_queue->stream));
    if (destination->base.context == source->base.context)
        return copy_within(destination_queue, destination, destination_offset, source_queue, source, source_offset,
                           size);
    for (size_t done = 0; done < size; done += CHUNK_SIZE)
        TRY(copy_through_host(destination_queue, destination, destination_offset + done, source_queue, source,
                              source_offset + done, smaller(size - done, CHUNK_SIZE)));
    return AMBI_OK;
}
