/* Copies and fills that stay on the device. */
#include "runtime/memory/box.h"
#include "runtime/transfer/transfer.h"

static ambi_status submit_copy(ambi_queue *queue, ambi_buffer *to, ambi_layout to_layout, ambi_buffer *from,
                               ambi_layout from_layout, ambi_extent extent) {
    backend_copy bytes = {.to = buffer_place(to, to_layout), .from = buffer_place(from, from_layout), .extent = extent};
    command work = {.kind = COMMAND_COPY, .copy = {.buffers = {to, from}, .bytes = copy_simplify(bytes)}};
    if (!queue->base.context->device->facts->copies_only_rows) return queue_submit(queue, &work);

    bytes = work.copy.bytes;
    chunk row = chunk_first(bytes.extent, bytes.extent.row_size);
    do {
        work.copy.bytes = (backend_copy){
            .to = place_of_chunk(bytes.to, &row), .from = place_of_chunk(bytes.from, &row), .extent = row.extent};
        TRY(queue_submit(queue, &work));
    } while (chunk_next(&row, bytes.extent, bytes.extent.row_size));
    return AMBI_OK;
}

static size_t span_of(ambi_layout layout, ambi_extent extent) {
    return extent_span(extent, layout.row_pitch, layout.slice_pitch);
}

/* Drivers refuse ranges that overlap, and boxes of different pitches inside one allocation. */
static bool needs_temporary(const ambi_buffer *to, ambi_layout to_layout, const ambi_buffer *from,
                            ambi_layout from_layout, ambi_extent extent) {
    if (to->root->storage.memory == from->root->storage.memory && !extent_is_linear(extent)) return true;
    return bytes_overlap(buffer_bytes(to, to_layout.offset, span_of(to_layout, extent)),
                         buffer_bytes(from, from_layout.offset, span_of(from_layout, extent)));
}

ambi_status ambi_copy_box(ambi_queue *queue, ambi_buffer *destination, ambi_layout destination_layout,
                          ambi_buffer *source, ambi_layout source_layout, ambi_extent extent) {
    TRY(handle_enter(queue, &queue_type));
    ambi_context *context = queue->base.context;
    TRY(buffer_check_box(context, destination, &destination_layout, extent));
    TRY(buffer_check_box(context, source, &source_layout, extent));
    if (extent_is_empty(extent)) return AMBI_OK;
    TRY(transfer_check_access(queue, source, source_layout.offset, span_of(source_layout, extent), false));
    TRY(transfer_check_access(queue, destination, destination_layout.offset, span_of(destination_layout, extent),
                              true));
    if (!needs_temporary(destination, destination_layout, source, source_layout, extent))
        return submit_copy(queue, destination, destination_layout, source, source_layout, extent);

    ambi_buffer *temporary;
    TRY(buffer_create(context, AMBI_MEMORY_DEVICE, extent_bytes(extent), &temporary));
    ambi_layout packed = {0, extent.row_size, extent.row_size * extent.rows};
    ambi_status status = submit_copy(queue, temporary, packed, source, source_layout, extent);
    if (status == AMBI_OK) status = submit_copy(queue, destination, destination_layout, temporary, packed, extent);
    object_release(&temporary->base);
    return status;
}

ambi_status ambi_copy(ambi_queue *queue, ambi_buffer *destination, size_t destination_offset, ambi_buffer *source,
                      size_t source_offset, size_t size) {
    return ambi_copy_box(queue, destination, (ambi_layout){.offset = destination_offset}, source,
                         (ambi_layout){.offset = source_offset}, (ambi_extent){size, 1, 1});
}

ambi_status ambi_fill(ambi_queue *queue, ambi_buffer *buffer, size_t offset, const void *pattern, size_t pattern_size,
                      size_t size) {
    TRY(handle_enter(queue, &queue_type));
    TRY(buffer_check_range(queue->base.context, buffer, offset, size));
    REQUIRE(pattern);
    if (pattern_size == 0 || pattern_size > MAX_PATTERN_SIZE || (pattern_size & (pattern_size - 1)))
        return fail(AMBI_ERROR_INVALID_ARGUMENT, "a pattern of %zu bytes: its size must be a power of two up to %d",
                    pattern_size, MAX_PATTERN_SIZE);
    if (size % pattern_size != 0)
        return fail(AMBI_ERROR_INVALID_ARGUMENT, "%zu bytes are not a whole number of %zu-byte patterns", size,
                    pattern_size);
    TRY(transfer_check_access(queue, buffer, offset, size, true));

    /* Drivers want the pattern aligned. An unaligned fill is a rotated pattern, with shorter pieces at its ends. */
    uintptr_t base = queue->base.context->backend->address ? buffer->root->start : 0;
    for (size_t done = 0; done < size;) {
        fill_command fill = {.buffer = buffer, .offset = buffer->offset + offset + done, .pattern_size = pattern_size};
        while (fill.pattern_size > 1 &&
               ((base + fill.offset) % fill.pattern_size != 0 || fill.pattern_size > size - done))
            fill.pattern_size /= 2;
        fill.size = fill.pattern_size < pattern_size ? fill.pattern_size : (size - done) / pattern_size * pattern_size;
        for (size_t i = 0; i < fill.pattern_size; i++)
            fill.pattern[i] = ((const unsigned char *)pattern)[(done + i) % pattern_size];
        TRY(queue_submit(queue, &(command){.kind = COMMAND_FILL, .fill = fill}));
        done += fill.size;
    }
    return AMBI_OK;
}
