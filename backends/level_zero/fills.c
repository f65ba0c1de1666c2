/* Fills: which the driver gets, and how they are cut to fit what it does correctly. */
#include "backends/level_zero/objects.h"

#include <string.h>

/* Intel's drivers keep an allocation for every fill with a pattern of several bytes. */
enum { MAX_PATTERNS_KEPT = 1024 };

/* Intel's drivers count the words of a fill in 32 bits. */
enum { MAX_FILL = 1 << 30 };

/* Most wide patterns are zeros, which one byte fills without an allocation. */
static size_t shortest_period(const char *pattern, size_t size) {
    while (size > 1 && memcmp(pattern, pattern + size / 2, size / 2) == 0) size /= 2;
    return size;
}

static ambi_status append_fill(ze_command_list_handle_t list, char *pointer, size_t size, const char *pattern,
                               size_t pattern_size) {
    if (size == 0) return AMBI_OK;
    return ZE_APPEND(zeCommandListAppendMemoryFill, list, pointer, pattern, pattern_size, size, NULL, 0, NULL);
}

/* Intel's 22.43 fills with aligned 4-byte stores whatever the pattern, so a pair at either end goes byte by byte. */
static ambi_status append_pairs(ze_command_list_handle_t list, char *pointer, size_t size, const char pair[2]) {
    size_t head = (uintptr_t)pointer % 4;
    size_t tail = (size - head) % 4;
    for (size_t i = 0; i < head; i++) TRY(append_fill(list, pointer + i, 1, &pair[i], 1));
    for (size_t i = 0; i < tail; i++) TRY(append_fill(list, pointer + size - tail + i, 1, &pair[i], 1));
    return append_fill(list, pointer + head, size - head - tail, pair, 2);
}

/* Only if the list is done, since a fill must not wait. */
static ambi_status recycle_patterns(level_zero_queue *queue) {
    if (!queue->context->recycles_patterns || !level_zero_poll_begin()) return AMBI_OK;
    ze_result_t result = level_zero_wait_end(ze.zeCommandListHostSynchronize(level_zero_list(queue), 0));
    if (result == ZE_RESULT_SUCCESS) queue->kept_patterns = 0;
    return result == ZE_RESULT_NOT_READY ? AMBI_OK : level_zero_status("zeCommandListHostSynchronize", result);
}

static ambi_status fill_part(level_zero_queue *queue, backend_place to, size_t size, const char *pattern,
                             size_t pattern_size) {
    const level_zero_memory *memory = (level_zero_memory *)to.memory;
    ze_command_list_handle_t list = level_zero_list(queue);
    bool is_kept = pattern_size > 1 && !queue->is_recording;
    if (is_kept && queue->kept_patterns == MAX_PATTERNS_KEPT) TRY(recycle_patterns(queue));
    if (memory->needs_copy_kernel || pattern_size > queue->context->max_fill_pattern ||
        (is_kept && queue->kept_patterns == MAX_PATTERNS_KEPT))
        return level_zero_fill_by_kernel(queue, to, size, pattern, pattern_size);
    queue->kept_patterns += is_kept;
    if (pattern_size == 2) return append_pairs(list, memory->pointer + to.offset, size, pattern);
    return append_fill(list, memory->pointer + to.offset, size, pattern, pattern_size);
}

ambi_status level_zero_fill(backend_queue *opaque, backend_memory *memory, size_t offset, size_t size,
                            const void *pattern, size_t pattern_size, backend_event **timed) {
    level_zero_queue *queue = (level_zero_queue *)opaque;
    size_t period = shortest_period(pattern, pattern_size);
    ambi_status status = level_zero_command_begin(queue, ENGINE_COMPUTE, timed);
    for (size_t done = 0; status == AMBI_OK && done < size; done += MAX_FILL) {
        backend_place to = {.memory = memory, .offset = offset + done};
        status = fill_part(queue, to, smaller(size - done, MAX_FILL), pattern, period);
    }
    return level_zero_command_end(queue, status, timed);
}
