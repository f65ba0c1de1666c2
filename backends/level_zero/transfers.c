/* Copies and fills: which engine takes them, and how they are cut to fit what drivers do correctly. */
#include "backends/level_zero/objects.h"

#include <string.h>

/* Below this, two changes of engine cost more than the copy engine gives. An estimate: it has not been measured. */
enum { COPY_ENGINE_THRESHOLD = 256 * 1024 };

/* Region copies are addressed with 32 bits. */
enum { MAX_REGION_SPAN = INT32_MAX };

/* Intel's drivers keep an allocation for every fill with a pattern of several bytes, until its list is destroyed. */
enum { PATTERN_FILLS_PER_LIST = 1024 };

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

/* A copy engine serves the bus between the host and a discrete card, and leaves the compute engine to other queues.
 * Within one memory, and for regions, the driver's copying kernels are the faster. */
static level_zero_engine engine_for(const level_zero_queue *queue, const backend_copy *copy) {
    const level_zero_context *context = queue->context;
    if (!context->has_copy_engine || context->description->shares_host_memory || queue->is_recording)
        return ENGINE_COMPUTE;
    if (is_on_device(&copy->to) == is_on_device(&copy->from) || !is_linear(copy)) return ENGINE_COMPUTE;
    return extent_bytes(copy->extent) >= COPY_ENGINE_THRESHOLD ? ENGINE_COPY : queue->engine;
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

static bool needs_copy_kernel(const backend_memory *memory) {
    return memory && ((const level_zero_memory *)memory)->needs_copy_kernel;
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
    backend_copy in = {scratch, copy->from, extent};
    backend_copy out = {copy->to, scratch, extent};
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

ambi_status level_zero_copy(backend_queue *opaque, const backend_copy *copy, backend_event **timed) {
    level_zero_queue *queue = (level_zero_queue *)opaque;
    level_zero_engine engine = engine_for(queue, copy);
    bool uses_copy_kernel =
        engine == ENGINE_COMPUTE && (needs_copy_kernel(copy->to.memory) || needs_copy_kernel(copy->from.memory));
    ambi_status status = level_zero_command_begin(queue, engine, timed);
    if (status == AMBI_OK)
        status = uses_copy_kernel ? copy_with_copy_kernel(queue, *copy) : append_copy(level_zero_list(queue), *copy);
    return level_zero_command_end(queue, status, timed);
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
    backend_copy copy = {to, {.memory = queue->scratch}, {FILL_ROW_SIZE, size / FILL_ROW_SIZE, 1}};
    if (copy.extent.rows > 0) TRY(level_zero_copy_by_kernel(queue, &copy));
    copy.to.offset += extent_bytes(copy.extent);
    copy.extent = (ambi_extent){size % FILL_ROW_SIZE, 1, 1};
    return copy.extent.row_size > 0 ? level_zero_copy_by_kernel(queue, &copy) : AMBI_OK;
}

static ambi_status fill(level_zero_queue *queue, backend_place to, size_t size, const char *pattern,
                        size_t pattern_size) {
    if (needs_copy_kernel(to.memory)) return fill_with_copy_kernel(queue, to, size, pattern, pattern_size);
    if (pattern_size > 1 && !queue->is_recording && !queue->is_adopted &&
        ++queue->pattern_fills >= PATTERN_FILLS_PER_LIST)
        TRY(level_zero_renew_list(queue));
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
