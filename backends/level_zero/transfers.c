/* Copies and fills: which engine takes them, and how they are cut to fit what drivers do correctly. */
#include "backends/level_zero/objects.h"

#include <string.h>

/* Up to this, two changes of engine cost more than the copy engine gives. An estimate: it has not been measured. */
enum { COPY_ENGINE_THRESHOLD = 2 << 20 };

/* Up to these sizes, Intel's drivers for cards wait for the list and then copy on the CPU. */
enum { MAX_CPU_WRITE = 4 << 20, MAX_CPU_READ = 1 << 10 };

/* Region copies are addressed with 32 bits. */
enum { MAX_REGION_SPAN = INT32_MAX };

/* Intel's drivers keep an allocation for every fill with a pattern of several bytes. */
enum { MAX_PATTERNS_KEPT = 1024 };

/* Intel's drivers count the words of a fill in 32 bits. */
enum { MAX_FILL = 1 << 30 };

/* In bytes: the most for one launch of the copy kernel, a queue's scratch memory, and the part of it that a fill
 * repeats. */
enum { MAX_KERNEL_COPY = 1 << 30, SCRATCH_SIZE = 8 << 20, FILL_ROW_SIZE = 64 << 10 };

/* ---- Copies ---- */

static char *pointer_to(const backend_place *place) {
    return (place->memory ? ((const level_zero_memory *)place->memory)->pointer : (char *)place->host) + place->offset;
}

static bool is_on_device(const backend_place *place) {
    return place->memory && ((const level_zero_memory *)place->memory)->kind == AMBI_MEMORY_DEVICE;
}

static size_t span_of(const backend_place *place, ambi_extent extent) {
    return extent_span(extent, place->row_pitch, place->slice_pitch);
}

static bool is_linear(const backend_copy *copy) {
    size_t size = extent_bytes(copy->extent);
    return span_of(&copy->to, copy->extent) == size && span_of(&copy->from, copy->extent) == size;
}

static bool needs_copy_kernel(const backend_memory *memory) {
    return memory && ((const level_zero_memory *)memory)->needs_copy_kernel;
}

static bool crosses_bus(const level_zero_context *context, const backend_copy *copy) {
    return !context->description->shares_host_memory && is_on_device(&copy->to) != is_on_device(&copy->from);
}

static bool is_small(const backend_copy *copy) {
    return extent_bytes(copy->extent) <= (is_on_device(&copy->to) ? MAX_CPU_WRITE : MAX_CPU_READ);
}

/* A copy engine serves the bus between the host and a card, and leaves the compute engine to other queues. Within one
 * memory, and for regions, the driver's copying kernels are the faster. Intel's drivers also get regions wrong on a
 * copy engine. */
static level_zero_engine engine_for(const level_zero_queue *queue, const backend_copy *copy, bool is_idle) {
    const level_zero_context *context = queue->context;
    if (context->engines[ENGINE_COPY].count == 0 || queue->is_recording || !crosses_bus(context, copy) ||
        !is_linear(copy))
        return ENGINE_COMPUTE;
    if (is_small(copy) && !is_idle && !copy->is_awaited) return ENGINE_COMPUTE; /* append_transfer() needs a region */
    bool has_rivals = atomic_load(&context->queues_created) > 1;
    bool is_large = extent_bytes(copy->extent) > COPY_ENGINE_THRESHOLD;
    if (has_rivals && (queue->is_idle || (is_large && !copy->is_awaited))) return ENGINE_COPY;
    bool spares_copy_kernel = is_large && (needs_copy_kernel(copy->to.memory) || needs_copy_kernel(copy->from.memory));
    return spares_copy_kernel ? ENGINE_COPY : queue->engine;
}

/* The origins are folded into the pointers, because Intel's 22.43 drops the z origin of a single slice. */
static ambi_status append_region(ze_command_list_handle_t list, const backend_copy *copy) {
    ambi_extent extent = copy->extent;
    bool is_3d = extent.slices > 1;
    ze_copy_region_t region = {.width = (uint32_t)extent.row_size,
                               .height = (uint32_t)extent.rows,
                               .depth = is_3d ? (uint32_t)extent.slices : 0};
    return ZE_CALL(zeCommandListAppendMemoryCopyRegion, list, pointer_to(&copy->to), &region,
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
        return ZE_CALL(zeCommandListAppendMemoryCopy, list, pointer_to(&copy.to), pointer_to(&copy.from),
                       extent_bytes(copy.extent), NULL, 0, NULL);
    if (span_of(&copy.to, copy.extent) <= MAX_REGION_SPAN && span_of(&copy.from, copy.extent) <= MAX_REGION_SPAN)
        return append_region(list, &copy);
    backend_copy rest = split(&copy);
    TRY(append_copy(list, copy));
    return append_copy(list, rest);
}

/* A linear copy to or from the host's memory. Inside the call, Intel's drivers may wait for the list to copy on the
 * CPU, or to pass the bytes through a buffer of their own; and they may take a source that an earlier read has yet to
 * fill. They do neither for a region, nor the second for a copy that waits for an event. */
static ambi_status append_transfer(level_zero_queue *queue, const backend_copy *copy, bool is_idle) {
    size_t size = extent_bytes(copy->extent);
    char *to = pointer_to(&copy->to), *from = pointer_to(&copy->from);
    bool may_use_cpu = is_small(copy) && crosses_bus(queue->context, copy);
    bool is_harmless =
        is_idle && (may_use_cpu || (is_small(copy) && copy->to.memory)); /* there is nothing to wait for */
    bool as_region = may_use_cpu && !is_harmless && queue->engine == ENGINE_COMPUTE;
    ze_event_handle_t signal, awaited = queue->awaited;
    if (!is_harmless && !as_region && !awaited) TRY(level_zero_passed_event(queue, &awaited));
    TRY(level_zero_command_event(queue, &signal));
    if (!as_region)
        return ZE_CALL(zeCommandListAppendMemoryCopy, level_zero_list(queue), to, from, size, signal,
                       WAIT_LIST(awaited));
    ze_copy_region_t row = {.width = (uint32_t)size, .height = 1};
    return ZE_CALL(zeCommandListAppendMemoryCopyRegion, level_zero_list(queue), to, &row, row.width, 0, from, &row,
                   row.width, 0, signal, WAIT_LIST(awaited));
}

static ambi_status make_scratch(level_zero_queue *queue) {
    if (queue->scratch) return AMBI_OK;
    return level_zero_allocate((backend_context *)queue->context, AMBI_MEMORY_DEVICE, SCRATCH_SIZE, &queue->scratch);
}

/* A kernel cannot reach ordinary host memory, so the driver covers the part of the way that has no large allocation. */
static ambi_status copy_through_scratch(level_zero_queue *queue, const backend_copy *copy) {
    TRY(make_scratch(queue));
    ambi_extent extent = copy->extent;
    backend_place scratch = {
        .memory = queue->scratch, .row_pitch = extent.row_size, .slice_pitch = extent.row_size * extent.rows};
    backend_copy in = {.to = scratch, .from = copy->from, .extent = extent};
    backend_copy out = {.to = copy->to, .from = scratch, .extent = extent};
    TRY(level_zero_copy((backend_queue *)queue, &in, NULL));
    return level_zero_copy((backend_queue *)queue, &out, NULL);
}

static ambi_status copy_with_copy_kernel(level_zero_queue *queue, backend_copy copy) {
    bool has_host_side = !copy.to.memory || !copy.from.memory;
    if (extent_bytes(copy.extent) <= (has_host_side ? SCRATCH_SIZE : MAX_KERNEL_COPY))
        return has_host_side ? copy_through_scratch(queue, &copy) : level_zero_copy_by_kernel(queue, &copy);
    backend_copy rest = split(&copy);
    TRY(copy_with_copy_kernel(queue, copy));
    return copy_with_copy_kernel(queue, rest);
}

static ambi_status queue_copy(level_zero_queue *queue, const backend_copy *copy, backend_event **timed) {
    bool is_idle = queue->is_idle && !timed;
    level_zero_engine engine = engine_for(queue, copy, is_idle);
    bool uses_copy_kernel =
        engine == ENGINE_COMPUTE && (needs_copy_kernel(copy->to.memory) || needs_copy_kernel(copy->from.memory));
    bool is_transfer = !uses_copy_kernel && !queue->is_recording && is_linear(copy) &&
                       !(is_on_device(&copy->to) && is_on_device(&copy->from));
    ambi_status status =
        (is_transfer ? level_zero_single_command_begin : level_zero_command_begin)(queue, engine, timed);
    if (status == AMBI_OK && is_transfer)
        return level_zero_command_end_signalling(queue, append_transfer(queue, copy, is_idle), timed);
    if (status == AMBI_OK)
        status = uses_copy_kernel ? copy_with_copy_kernel(queue, *copy) : append_copy(level_zero_list(queue), *copy);
    return level_zero_command_end(queue, status, timed);
}

/* The host's side may be the mapped address of an allocation that needs the copy kernel. */
ambi_status level_zero_copy(backend_queue *opaque, const backend_copy *given, backend_event **timed) {
    level_zero_queue *queue = (level_zero_queue *)opaque;
    backend_copy copy = *given;
    backend_place *host = !copy.to.memory ? &copy.to : !copy.from.memory ? &copy.from : NULL;
    level_zero_memory mapped;
    if (host && atomic_load(&queue->context->has_large_mappable_memory)) {
        TRY(level_zero_find_memory(queue->context, host->host, &mapped, &(void *){NULL}, &(size_t){0}));
        if (mapped.needs_copy_kernel) host->memory = (backend_memory *)&mapped;
    }
    return queue_copy(queue, &copy, timed);
}

/* ---- Fills ---- */

/* Most wide patterns are zeros, which one byte fills without an allocation. */
static size_t shortest_period(const char *pattern, size_t size) {
    while (size > 1 && memcmp(pattern, pattern + size / 2, size / 2) == 0) size /= 2;
    return size;
}

static ambi_status append_fill(ze_command_list_handle_t list, char *pointer, size_t size, const char *pattern,
                               size_t pattern_size) {
    for (size_t done = 0; done < size; done += MAX_FILL) {
        size_t part = smaller(size - done, MAX_FILL);
        TRY(ZE_CALL(zeCommandListAppendMemoryFill, list, pointer + done, pattern, pattern_size, part, NULL, 0, NULL));
    }
    return AMBI_OK;
}

/* Intel's 22.43 fills with aligned 4-byte stores whatever the pattern, so a pair at either end goes byte by byte. */
static ambi_status append_pairs(ze_command_list_handle_t list, char *pointer, size_t size, const char pair[2]) {
    size_t head = (uintptr_t)pointer % 4;
    size_t tail = (size - head) % 4;
    for (size_t i = 0; i < head; i++) TRY(append_fill(list, pointer + i, 1, &pair[i], 1));
    for (size_t i = 0; i < tail; i++) TRY(append_fill(list, pointer + size - tail + i, 1, &pair[i], 1));
    return append_fill(list, pointer + head, size - head - tail, pair, 2);
}

/* The driver fills one row, and the copy kernel repeats it. */
static ambi_status fill_with_copy_kernel(level_zero_queue *queue, backend_place to, size_t size, const char *pattern,
                                         size_t pattern_size) {
    TRY(make_scratch(queue));
    TRY(level_zero_fill((backend_queue *)queue, queue->scratch, 0, FILL_ROW_SIZE, pattern, pattern_size, NULL));
    to.row_pitch = FILL_ROW_SIZE;
    backend_copy copy = {.to = to, .from.memory = queue->scratch, .extent = {FILL_ROW_SIZE, size / FILL_ROW_SIZE, 1}};
    if (copy.extent.rows > 0) TRY(level_zero_copy_by_kernel(queue, &copy));
    copy.to.offset += extent_bytes(copy.extent);
    copy.extent = (ambi_extent){size % FILL_ROW_SIZE, 1, 1};
    return copy.extent.row_size > 0 ? level_zero_copy_by_kernel(queue, &copy) : AMBI_OK;
}

static ambi_status fill(level_zero_queue *queue, backend_place to, size_t size, const char *pattern,
                        size_t pattern_size) {
    if (needs_copy_kernel(to.memory)) return fill_with_copy_kernel(queue, to, size, pattern, pattern_size);
    if (pattern_size > 1 && !queue->is_recording && ++queue->pattern_fills >= MAX_PATTERNS_KEPT) {
        TRY(level_zero_free_patterns(queue));
        queue->pattern_fills = 0;
    }
    if (pattern_size == 2) return append_pairs(level_zero_list(queue), pointer_to(&to), size, pattern);
    return append_fill(level_zero_list(queue), pointer_to(&to), size, pattern, pattern_size);
}

ambi_status level_zero_fill(backend_queue *opaque, backend_memory *memory, size_t offset, size_t size,
                            const void *pattern, size_t pattern_size, backend_event **timed) {
    level_zero_queue *queue = (level_zero_queue *)opaque;
    size_t period = shortest_period(pattern, pattern_size);
    if (period > queue->context->max_fill_pattern)
        return fail(AMBI_ERROR_UNSUPPORTED, "%s fills with patterns of at most %zu bytes, and this one has %zu",
                    queue->context->description->name, queue->context->max_fill_pattern, pattern_size);

    ambi_status status = level_zero_command_begin(queue, ENGINE_COMPUTE, timed);
    if (status == AMBI_OK)
        status = fill(queue, (backend_place){.memory = memory, .offset = offset}, size, pattern, period);
    return level_zero_command_end(queue, status, timed);
}
