/* Writes and reads: checks them, and chooses between the driver's own copy and the staging ring. */
#include "runtime/transfer/transfer.h"

#include "runtime/memory/pinned.h"
#include "runtime/transfer/staging.h"

/* Below these a driver's own copy is as fast. An asynchronous transfer also pays for its host events. */
enum { MIN_STAGED_READ = 32 << 10, MIN_STAGED_WRITE = 1 << 20, MIN_STAGED_ASYNCHRONOUS = 32 << 20 };

/* Without host events, staging cannot go on in the background, and the driver's own copy takes fewer submissions than
 * several chunks. But Intel's drivers pin ordinary memory on the compute engine, behind other queues' kernels. */
static bool is_worth_staging_at_once(const stream *runner, size_t size, unsigned flags) {
    if (flags == (TRANSFER_TO_HOST | TRANSFER_BLOCKING) && size <= MIN_CHUNK_WITHOUT_HOST_EVENTS) return true;
    usage others = USAGE_EVERYTHING;
    others.streams &= ~stream_own_bit(runner);
    bool needs_no_wait = flags == TRANSFER_TO_DEVICE && size <= (size_t)SLOTS * MAX_SLOT_SIZE && stream_is_idle(runner);
    return (flags & TRANSFER_BLOCKING || needs_no_wait) && usage_first_pending(runner->context, others);
}

static inline bool is_worth_staging(const stream *runner, size_t size, unsigned flags) {
    const ambi_context *context = runner->context;
    if (context->device->facts->shares_host_memory) return false;
    if (!context->backend->host_event_create) return is_worth_staging_at_once(runner, size, flags);
    size_t least = !(flags & TRANSFER_BLOCKING) ? MIN_STAGED_ASYNCHRONOUS
                   : flags & TRANSFER_TO_DEVICE ? MIN_STAGED_WRITE
                                                : MIN_STAGED_READ;
    return size >= least && !context->device->facts->lacks_pinning;
}

/* Only the host can pick out the changes, which without host events would mean a wait. So memory that can be written
 * takes all bytes, and the rest none: no command may have changed it. */
static ambi_status read_into_writable_pages(ambi_queue *queue, ambi_buffer *buffer, size_t offset, const char *host,
                                            size_t size) {
    for (size_t done = 0, alike; done < size; done += alike) {
        bool is_writable;
        alike = os_find_protection((uintptr_t)host + done, size - done, &is_writable);
        if (alike == 0)
            return transfer_linear(queue, buffer, offset + done, host + done, size - done,
                                   TRANSFER_CHANGES_TO_HOST | TRANSFER_BLOCKING);
        if (is_writable) TRY(transfer_linear(queue, buffer, offset + done, host + done, alike, TRANSFER_TO_HOST));
    }
    return AMBI_OK;
}

/* Whether the box is one that the driver cannot copy by itself. */
static bool needs_staging(const ambi_context *context, const transfer *job) {
    return job->host.rows ||
           (!context->backend->takes_pitched_host_memory &&
            !(place_is_packed(&job->host.place, job->extent) && place_is_packed(&job->device, job->extent)));
}

static transfer describe(ambi_buffer *buffer, ambi_layout layout, host_box host, ambi_extent extent, unsigned flags) {
    return (transfer){
        .buffer = buffer,
        .device = buffer_place(buffer, layout),
        .host = host,
        .extent = extent,
        .to_device = flags & TRANSFER_TO_DEVICE,
        .blocking = flags & TRANSFER_BLOCKING || !buffer->base.context->backend->host_event_create,
    };
}

HOT ambi_status transfer_linear(ambi_queue *queue, ambi_buffer *buffer, size_t offset, const void *host, size_t size,
                                unsigned flags) {
    if (size == 0) return AMBI_OK;
    stream *runner = queue->stream;
    if (flags == (TRANSFER_TO_HOST | TRANSFER_BLOCKING) && size <= MAX_SHORT_TRANSFER &&
        !runner->context->device->facts->shares_host_memory)
        return staging_read_short(runner, buffer, offset, (void *)host, size);
    if (flags == TRANSFER_CHANGES_TO_HOST && !runner->context->backend->host_event_create)
        return read_into_writable_pages(queue, buffer, offset, host, size);
    ambi_extent extent = {size, 1, 1};
    ambi_layout layout = {offset, size, size};
    bool changes_only = flags & TRANSFER_CHANGES_TO_HOST;
    if (changes_only || (is_worth_staging(runner, size, flags) && !atomic_load(&queue->open_graph))) {
        host_box box = {.place = place_packed((void *)host, extent), .takes_changes_only = changes_only};
        transfer job = describe(buffer, layout, box, extent, flags);
        return staging_transfer(runner, &job);
    }
    command work;
    command_set_transfer(&work, buffer, buffer_place(buffer, layout), place_packed((void *)host, extent), extent,
                         flags & TRANSFER_TO_DEVICE);
    return flags & TRANSFER_BLOCKING ? command_run_and_wait(runner, &work) : queue_submit(queue, &work);
}

ambi_status transfer_on_own_queue(ambi_buffer *buffer, size_t offset, const void *host, size_t size, unsigned flags) {
    ambi_queue *queue;
    TRY(queue_create(buffer->base.context, false, NULL, &queue));
    ambi_status status = transfer_linear(queue, buffer, offset, host, size, flags | TRANSFER_BLOCKING);
    if (status == AMBI_OK) status = stream_finish(queue->stream);
    object_release(&queue->base);
    return status;
}

ambi_status transfer_initialise(ambi_buffer *buffer, const void *contents) {
    return transfer_on_own_queue(buffer, 0, contents, buffer->size, TRANSFER_TO_DEVICE);
}

/* ---- Linear ---- */

HOT static ambi_status linear_call(const char *call, ambi_queue *queue, ambi_buffer *buffer, size_t offset,
                                   const void *host, size_t size, unsigned flags) {
    TRY(flags & TRANSFER_BLOCKING ? queue_enter_unrecorded(queue, call) : handle_enter(queue, &queue_type));
    TRY(buffer_check_range(queue->base.context, buffer, offset, size));
    if (!host && size > 0) return fail(AMBI_ERROR_INVALID_ARGUMENT, "%s: the host pointer is NULL", call);
    TRY(transfer_check_access(queue, buffer, offset, size, flags & TRANSFER_TO_DEVICE));
    TRY(transfer_linear(queue, buffer, offset, host, size, flags));
    return flags & TRANSFER_BLOCKING ? kernel_faults_check(queue->stream) : AMBI_OK;
}

HOT ambi_status ambi_write(ambi_queue *queue, ambi_buffer *buffer, size_t offset, const void *source, size_t size) {
    return linear_call(__func__, queue, buffer, offset, source, size, TRANSFER_TO_DEVICE | TRANSFER_BLOCKING);
}

HOT ambi_status ambi_read(ambi_queue *queue, ambi_buffer *buffer, size_t offset, void *destination, size_t size) {
    return linear_call(__func__, queue, buffer, offset, destination, size, TRANSFER_TO_HOST | TRANSFER_BLOCKING);
}

ambi_status ambi_write_async(ambi_queue *queue, ambi_buffer *buffer, size_t offset, const void *source, size_t size) {
    return linear_call(__func__, queue, buffer, offset, source, size, TRANSFER_TO_DEVICE);
}

ambi_status ambi_read_async(ambi_queue *queue, ambi_buffer *buffer, size_t offset, void *destination, size_t size) {
    return linear_call(__func__, queue, buffer, offset, destination, size, TRANSFER_TO_HOST);
}

/* ---- Boxes ---- */

static ambi_status check_host_box(const char *call, host_box *host, ambi_extent extent) {
    if (!host->rows && !host->place.host)
        return fail(AMBI_ERROR_INVALID_ARGUMENT, "%s: the host pointer is NULL", call);
    for (size_t row = 0; host->rows && row < extent.rows * extent.slices; row++)
        if (!host->rows[row]) return fail(AMBI_ERROR_INVALID_ARGUMENT, "%s: the pointer to row %zu is NULL", call, row);
    ambi_layout layout = {host->place.offset, host->place.row_pitch, host->place.slice_pitch};
    size_t span;
    TRY(layout_resolve(&layout, extent, &span));
    host->place.row_pitch = layout.row_pitch;
    host->place.slice_pitch = layout.slice_pitch;
    host->rows_per_slice = extent.rows;
    return AMBI_OK;
}

static ambi_status box_call(const char *call, ambi_queue *queue, ambi_buffer *buffer, ambi_layout layout, host_box host,
                            ambi_extent extent, unsigned direction) {
    TRY(queue_enter_unrecorded(queue, call));
    TRY(buffer_check_box(queue->base.context, buffer, &layout, extent));
    if (extent_is_empty(extent)) return AMBI_OK;
    TRY(check_host_box(call, &host, extent));
    TRY(transfer_check_access(queue, buffer, layout.offset, extent_span(extent, layout.row_pitch, layout.slice_pitch),
                              direction == TRANSFER_TO_DEVICE));
    unsigned flags = direction | TRANSFER_BLOCKING;
    transfer job = describe(buffer, layout, host, extent, flags);
    stream *runner = queue->stream;
    if (needs_staging(runner->context, &job) || is_worth_staging(runner, extent_bytes(extent), flags)) {
        TRY(staging_transfer(runner, &job));
    } else {
        command work;
        command_set_transfer(&work, buffer, job.device, host.place, extent, job.to_device);
        TRY(command_run_and_wait(runner, &work));
    }
    return kernel_faults_check(runner);
}

static host_box pitched(const void *host, ambi_layout layout) {
    return (host_box){.place = {NULL, (void *)host, layout.offset, layout.row_pitch, layout.slice_pitch}};
}

ambi_status ambi_write_box(ambi_queue *queue, ambi_buffer *buffer, ambi_layout buffer_layout, const void *source,
                           ambi_layout source_layout, ambi_extent extent) {
    return box_call(__func__, queue, buffer, buffer_layout, pitched(source, source_layout), extent, TRANSFER_TO_DEVICE);
}

ambi_status ambi_read_box(ambi_queue *queue, ambi_buffer *buffer, ambi_layout buffer_layout, void *destination,
                          ambi_layout destination_layout, ambi_extent extent) {
    return box_call(__func__, queue, buffer, buffer_layout, pitched(destination, destination_layout), extent,
                    TRANSFER_TO_HOST);
}

ambi_status ambi_write_rows(ambi_queue *queue, ambi_buffer *buffer, ambi_layout layout, const void *const *rows,
                            ambi_extent extent) {
    return box_call(__func__, queue, buffer, layout, (host_box){.rows = (void *const *)rows}, extent,
                    TRANSFER_TO_DEVICE);
}

ambi_status ambi_read_rows(ambi_queue *queue, ambi_buffer *buffer, ambi_layout layout, void *const *rows,
                           ambi_extent extent) {
    return box_call(__func__, queue, buffer, layout, (host_box){.rows = rows}, extent, TRANSFER_TO_HOST);
}
