/* Copies: which engine takes them, and how they are cut to fit what drivers do correctly. */
#include "backends/level_zero/objects.h"

/* Up to this, two changes of engine cost more than the copy engine gives. An estimate: it has not been measured. */
enum { COPY_ENGINE_THRESHOLD = 2 << 20 };

/* Region copies are addressed with 32 bits. */
enum { MAX_REGION_SPAN = INT32_MAX };

/* In bytes: the most for one launch of the copy kernel, and a queue's scratch memory. */
enum { MAX_KERNEL_COPY = 1 << 30, SCRATCH_SIZE = 8 << 20 };

/* ---- Choosing the way ---- */

/* The last three are transfers: linear copies to or from the host's memory, as one append that signals an event. */
typedef enum {
    FORM_KERNEL,      /* the copy kernel */
    FORM_PARTS,       /* the driver's copies, as many as it takes */
    FORM_PLAIN,       /* a linear copy */
    FORM_AFTER_EVENT, /* a linear copy that waits for an event, if only for one that is long past */
    FORM_ROW,         /* a region of one row */
} copy_form;

typedef struct {
    level_zero_engine engine;
    copy_form form;
} copy_route;

static size_t span_of(const backend_place *place, ambi_extent extent) {
    return extent_span(extent, place->row_pitch, place->slice_pitch);
}

static bool is_linear(const backend_copy *copy) {
    size_t size = extent_bytes(copy->extent);
    return span_of(&copy->to, copy->extent) == size && span_of(&copy->from, copy->extent) == size;
}

static bool needs_copy_kernel(const backend_copy *copy) {
    const level_zero_memory *to = (level_zero_memory *)copy->to.memory, *from = (level_zero_memory *)copy->from.memory;
    return (to && to->needs_copy_kernel) || (from && from->needs_copy_kernel);
}

static bool crosses_bus(const level_zero_context *context, const backend_copy *copy) {
    return !context->description->shares_host_memory && is_on_device(&copy->to) != is_on_device(&copy->from);
}

/* A copy engine serves the bus between the host and a card, and leaves the compute engine to other queues. Within one
 * memory, and for regions, the driver's copying kernels are the faster. Intel's drivers also get regions wrong on a
 * copy engine.
 *
 * All queues share that engine, and it keeps their order. A read that waited there for its kernel would hold up the
 * next kernel's input, so only a large write goes there while it still has something to wait for. */
static level_zero_engine preferred_engine(const level_zero_queue *queue, const backend_copy *copy) {
    const level_zero_context *context = queue->context;
    if (context->engines[ENGINE_COPY].count == 0 || queue->is_recording || !crosses_bus(context, copy) ||
        !is_linear(copy))
        return ENGINE_COMPUTE;
    bool is_large = extent_bytes(copy->extent) > COPY_ENGINE_THRESHOLD;
    bool has_rivals = atomic_load(&context->queues_created) > 1;
    if (is_large && needs_copy_kernel(copy)) return ENGINE_COPY;
    if (is_large && has_rivals && is_on_device(&copy->to) && !copy->is_awaited) return ENGINE_COPY;
    if (queue->awaited_count > 0) return ENGINE_COMPUTE;
    return has_rivals && queue->is_idle ? ENGINE_COPY : queue->engine;
}

/* Inside a linear copy to or from the host's memory, Intel's drivers may wait for the list to copy on the CPU, or to
 * pass the bytes through a buffer of their own; and they may take a source that an earlier read has yet to fill. They
 * do neither for a region, nor the second for a copy that waits for an event. */
static copy_route route_for(const level_zero_queue *queue, const backend_copy *copy, bool is_timed) {
    bool is_small = extent_bytes(copy->extent) <= (is_on_device(&copy->to) ? MAX_CPU_WRITE : MAX_CPU_READ);
    bool may_use_cpu = is_small && crosses_bus(queue->context, copy);
    bool follows_work = !level_zero_has_nothing_ahead(queue) || is_timed; /* timing starts with a barrier */
    bool may_stall = may_use_cpu && follows_work;
    level_zero_engine engine = may_stall && !copy->is_awaited ? ENGINE_COMPUTE : preferred_engine(queue, copy);

    if (engine == ENGINE_COMPUTE && needs_copy_kernel(copy)) return (copy_route){engine, FORM_KERNEL};
    if (queue->is_recording || !is_linear(copy) || (is_on_device(&copy->to) && is_on_device(&copy->from)))
        return (copy_route){engine, FORM_PARTS};
    if (engine == ENGINE_COMPUTE && may_stall) return (copy_route){engine, FORM_ROW};
    bool is_harmless = !follows_work && (may_use_cpu || (is_small && copy->to.memory));
    return (copy_route){engine, is_harmless ? FORM_PLAIN : FORM_AFTER_EVENT};
}

/* ---- Appending ---- */

/* The origins are folded into the pointers, because Intel's 22.43 drops the z origin of a single slice. */
static ambi_status append_region(ze_command_list_handle_t list, const backend_copy *copy) {
    ambi_extent extent = copy->extent;
    bool is_3d = extent.slices > 1;
    ze_copy_region_t region = {.width = (uint32_t)extent.row_size,
                               .height = (uint32_t)extent.rows,
                               .depth = is_3d ? (uint32_t)extent.slices : 0};
    return ZE_APPEND(zeCommandListAppendMemoryCopyRegion, list, pointer_to(&copy->to), &region,
                     (uint32_t)copy->to.row_pitch, is_3d ? (uint32_t)copy->to.slice_pitch : 0, pointer_to(&copy->from),
                     &region, (uint32_t)copy->from.row_pitch, is_3d ? (uint32_t)copy->from.slice_pitch : 0, NULL, 0,
                     NULL);
}

/* Leaves the first half of the slices, of the rows or of the only row in `copy`, and returns the rest. */
static backend_copy split(backend_copy *copy) {
    backend_copy rest = *copy;
    if (copy->extent.slices > 1) {
        size_t slices = copy->extent.slices /= 2;
        rest.extent.slices -= slices;
        rest.to.offset += slices * copy->to.slice_pitch;
        rest.from.offset += slices * copy->from.slice_pitch;
    } else if (copy->extent.rows > 1) {
        size_t rows = copy->extent.rows /= 2;
        rest.extent.rows -= rows;
        rest.to.offset += rows * copy->to.row_pitch;
        rest.from.offset += rows * copy->from.row_pitch;
    } else {
        size_t bytes = copy->extent.row_size = copy->extent.row_size / 2 & ~(size_t)0xff; /* keeps the alignment */
        rest.extent.row_size -= bytes;
        rest.to.offset += bytes;
        rest.from.offset += bytes;
    }
    return rest;
}

static ambi_status append_copy(ze_command_list_handle_t list, backend_copy copy) {
    if (is_linear(&copy))
        return ZE_APPEND(zeCommandListAppendMemoryCopy, list, pointer_to(&copy.to), pointer_to(&copy.from),
                         extent_bytes(copy.extent), NULL, 0, NULL);
    if (span_of(&copy.to, copy.extent) <= MAX_REGION_SPAN && span_of(&copy.from, copy.extent) <= MAX_REGION_SPAN)
        return append_region(list, &copy);
    backend_copy rest = split(&copy);
    TRY(append_copy(list, copy));
    return append_copy(list, rest);
}

static ambi_status append_transfer(level_zero_queue *queue, const backend_copy *copy, copy_form form) {
    size_t size = extent_bytes(copy->extent);
    char *to = pointer_to(&copy->to), *from = pointer_to(&copy->from);
    ze_event_handle_t signal;
    if (form == FORM_AFTER_EVENT) TRY(level_zero_await_something(queue));
    TRY(level_zero_command_event(queue, &signal));
    if (form != FORM_ROW)
        return ZE_APPEND(zeCommandListAppendMemoryCopy, level_zero_list(queue), to, from, size, signal, AWAITED(queue));
    ze_copy_region_t row = {.width = (uint32_t)size, .height = 1};
    return ZE_APPEND(zeCommandListAppendMemoryCopyRegion, level_zero_list(queue), to, &row, row.width, 0, from, &row,
                     row.width, 0, signal, AWAITED(queue));
}

/* A kernel cannot reach ordinary host memory, so the driver covers the part of the way that has no large allocation. */
static ambi_status copy_through_scratch(level_zero_queue *queue, const backend_copy *copy) {
    if (!queue->scratch)
        TRY(level_zero_allocate((backend_context *)queue->context, AMBI_MEMORY_DEVICE, SCRATCH_SIZE, &queue->scratch));
    ambi_extent extent = copy->extent;
    backend_place scratch = {
        .memory = queue->scratch, .row_pitch = extent.row_size, .slice_pitch = extent.row_size * extent.rows};
    backend_copy in = {.to = scratch, .from = copy->from, .extent = extent};
    backend_copy out = {.to = copy->to, .from = scratch, .extent = extent};
    TRY(level_zero_copy_now(queue, &in, NULL));
    return level_zero_copy_now(queue, &out, NULL);
}

static ambi_status copy_with_copy_kernel(level_zero_queue *queue, backend_copy copy) {
    bool has_host_side = !copy.to.memory || !copy.from.memory;
    if (extent_bytes(copy.extent) <= (has_host_side ? SCRATCH_SIZE : MAX_KERNEL_COPY))
        return has_host_side ? copy_through_scratch(queue, &copy) : level_zero_copy_by_kernel(queue, &copy);
    backend_copy rest = split(&copy);
    TRY(copy_with_copy_kernel(queue, copy));
    return copy_with_copy_kernel(queue, rest);
}

ambi_status level_zero_copy_now(level_zero_queue *queue, const backend_copy *copy, backend_event **timed) {
    copy_route route = route_for(queue, copy, timed != NULL);
    if (route.form == FORM_KERNEL || route.form == FORM_PARTS) {
        ambi_status status = level_zero_command_begin(queue, route.engine, timed);
        if (status == AMBI_OK)
            status = route.form == FORM_KERNEL ? copy_with_copy_kernel(queue, *copy)
                                               : append_copy(level_zero_list(queue), *copy);
        return level_zero_command_end(queue, status, timed);
    }
    ambi_status status = level_zero_single_command_begin(queue, route.engine, timed);
    if (status == AMBI_OK) status = TRANSFERRING(append_transfer(queue, copy, route.form));
    return level_zero_command_end_signalling(queue, status, timed);
}

ambi_status level_zero_copy(backend_queue *opaque, const backend_copy *given, backend_event **timed) {
    level_zero_queue *queue = (level_zero_queue *)opaque;
    backend_copy copy = *given;
    backend_place *host = !copy.to.memory ? &copy.to : !copy.from.memory ? &copy.from : NULL;

    /* The host's side may be the mapped address of an allocation that needs the copy kernel. */
    level_zero_memory mapped;
    if (host && atomic_load(&queue->context->has_large_mappable_memory)) {
        TRY(level_zero_find_memory(queue->context, host->host, &mapped, &(void *){NULL}, &(size_t){0}));
        if (mapped.needs_copy_kernel) host->memory = (backend_memory *)&mapped;
    }
    bool is_held = false;
    if (!copy.to.memory && crosses_bus(queue->context, &copy) && is_linear(&copy) && !needs_copy_kernel(&copy))
        TRY(level_zero_hold_read(queue, &copy, &is_held));
    if (is_held) return AMBI_OK;
    TRY(level_zero_issue_held_reads(queue));
    return level_zero_copy_now(queue, &copy, timed);
}
