/* Short reads from a card, held back until the queue's next call.
 *
 * A read that must not wait is dear: the driver pins the memory, which is a submission to the compute engine, and
 * then runs a copy. But the next call is usually a finish, which may wait. It fetches the bytes into memory that is
 * pinned already, and copies them from there. The reads stay held while it waits, so that another thread's call can
 * still issue them in their turn.
 */
#include "backends/level_zero/objects.h"

#include <string.h>

/* A larger read gains more from running beside the host. */
enum { MAX_HELD_BYTES = 2 << 20, CACHE_LINE = 64 };

#define FOR_EACH_READ(read, held)                                                                                      \
    for (backend_copy * (read) = (held)->reads; (read) < (held)->reads + (held)->count; (read)++)

static size_t room_for(const backend_copy *read) {
    return (extent_bytes(read->extent) + CACHE_LINE - 1) / CACHE_LINE * CACHE_LINE;
}

static size_t held_bytes(held_reads *held) {
    size_t bytes = 0;
    FOR_EACH_READ(read, held) bytes += room_for(read);
    return bytes;
}

/* Once the list is done, the driver reads so few bytes with no submission at all. */
static bool is_for_the_cpu(const level_zero_queue *queue, size_t bytes) {
    return queue->context->reads_on_cpu && queue->keeps_order && bytes <= MAX_CPU_READ;
}

ambi_status level_zero_hold_read(level_zero_queue *queue, const backend_copy *read, bool *is_held) {
    held_reads *held = &queue->held;
    size_t bytes = held_bytes(held) + room_for(read);
    if (queue->is_recording || queue->is_exposed || queue->timing) return AMBI_OK;
    if (held->count == MAX_HELD_READS || bytes > MAX_HELD_BYTES) return AMBI_OK;
    bool is_next = held->count == 0 && level_zero_has_nothing_ahead(queue);
    if (is_next && bytes <= MAX_CPU_READ && queue->keeps_order) return AMBI_OK; /* a recent driver reads it at once */
    if (!is_for_the_cpu(queue, bytes)) {
        size_t pinned_size;
        TRY(level_zero_find_memory(queue->context, read->to.host, &(level_zero_memory){0}, &(void *){NULL},
                                   &pinned_size));
        if (pinned_size > 0) return AMBI_OK;
    }
    held->reads[held->count++] = *read;
    held->fetched = NULL;
    *is_held = true;
    return AMBI_OK;
}

/* ---- Before any other call ---- */

typedef ambi_status read_issuer(level_zero_queue *queue, const backend_copy *read);

/* The queue holds none meanwhile, or issuing one would come back here. A failure leaves the rest held. */
static ambi_status issue_all(level_zero_queue *queue, read_issuer *issue) {
    held_reads *held = &queue->held;
    uint32_t count = held->count, issued = 0;
    held->count = 0;
    held->fetched = NULL;
    ambi_status status = AMBI_OK;
    while (issued < count && (status = issue(queue, &held->reads[issued])) == AMBI_OK) issued++;
    held->count = count - issued;
    memmove(held->reads, held->reads + issued, held->count * sizeof *held->reads);
    return status;
}

static ambi_status queue_read(level_zero_queue *queue, const backend_copy *read) {
    return level_zero_copy_now(queue, read, NULL);
}

ambi_status level_zero_issue_held_reads(level_zero_queue *queue) {
    return queue->held.count > 0 ? issue_all(queue, queue_read) : AMBI_OK;
}

/* The lists are done. Drivers read on the CPU only into ordinary memory, and the destination may be pinned. */
static ambi_status read_and_wait(level_zero_queue *queue, const backend_copy *read) {
    size_t size = extent_bytes(read->extent);
    char *to = pointer_to(&read->to), *through = size <= MAX_CPU_READ ? queue->held.few_bytes : to;
    TRY(TRANSFERRING(ZE_APPEND(zeCommandListAppendMemoryCopy, level_zero_list(queue), through, pointer_to(&read->from),
                               size, NULL, 0, NULL)));
    TRY(level_zero_drain((backend_queue *)queue));
    if (through != to) memcpy(to, through, size);
    return AMBI_OK;
}

ambi_status level_zero_drain_held_reads(level_zero_queue *queue) {
    return issue_all(queue, read_and_wait);
}

/* ---- Before a finish ---- */

static ambi_status fetch(level_zero_queue *queue, held_reads *held) {
    size_t offset = 0;
    if (is_for_the_cpu(queue, held_bytes(held))) return AMBI_OK;
    if (!held->pinned.host) TRY(level_zero_pin((backend_context *)queue->context, MAX_HELD_BYTES, &held->pinned));
    FOR_EACH_READ(read, held) {
        backend_copy copy = *read;
        copy.to.host = held->pinned.host;
        copy.to.offset = offset;
        copy.is_awaited = true;
        TRY(level_zero_copy_now(queue, &copy, NULL));
        offset += room_for(read);
    }
    return AMBI_OK;
}

ambi_status level_zero_fetch_reads(backend_queue *opaque, backend_event **fetched) {
    level_zero_queue *queue = (level_zero_queue *)opaque;
    if (queue->held.count == 0 || queue->held.fetched) return AMBI_OK;
    held_reads held = queue->held;
    queue->held.count = 0; /* or these commands would issue them */
    ambi_status status = fetch(queue, &held);
    if (status == AMBI_OK) status = level_zero_add_marker(opaque, fetched);
    queue->held = held;
    queue->held.fetched = *fetched;
    return status;
}

ambi_status level_zero_deliver_reads(backend_queue *opaque, backend_event *fetched, bool *is_finished) {
    level_zero_queue *queue = (level_zero_queue *)opaque;
    held_reads *held = &queue->held;
    if (held->fetched != fetched) return AMBI_OK;
    if (is_for_the_cpu(queue, held_bytes(held))) {
        TRY(level_zero_drain_held_reads(queue));
    } else {
        const char *bytes = held->pinned.host;
        FOR_EACH_READ(read, held) {
            memcpy(pointer_to(&read->to), bytes, extent_bytes(read->extent));
            bytes += room_for(read);
        }
        held->count = 0;
        held->fetched = NULL;
    }
    *is_finished = true;
    return AMBI_OK;
}
