/* Copies between the host and buffers, for the rest of the runtime. */
#ifndef AMBI_RUNTIME_TRANSFER_TRANSFER_H
#define AMBI_RUNTIME_TRANSFER_TRANSFER_H

#include "runtime/memory/buffer.h"
#include "runtime/queue/queue.h"

enum { MAX_SHORT_TRANSFER = 64 << 10 };

enum {
    TRANSFER_TO_HOST = 0,
    TRANSFER_TO_DEVICE = 1 << 0,
    TRANSFER_BLOCKING = 1 << 1,
    TRANSFER_CHANGES_TO_HOST = 1 << 2, /* writes nothing where the host has the same bytes, as in read-only memory */
};

/* buffer_check_access() for a transfer, copy or fill that has been checked. What a graph records is checked at each
 * replay.
 */
static inline ambi_status transfer_check_access(ambi_queue *queue, ambi_buffer *buffer, size_t offset, size_t size,
                                                bool writes) {
    if (!context_checks_access(queue->base.context) || size == 0 || atomic_load(&queue->open_graph)) return AMBI_OK;
    return buffer_check_access((buffer_use){buffer, buffer->offset + offset, size, writes});
}

/* The range has been checked. */
ambi_status transfer_linear(ambi_queue *queue, ambi_buffer *buffer, size_t offset, const void *host, size_t size,
                            unsigned flags);

/* The same on a queue of its own, and waits. */
ambi_status transfer_on_own_queue(ambi_buffer *buffer, size_t offset, const void *host, size_t size, unsigned flags);

/* Fills a new buffer from the host in that way. */
ambi_status transfer_initialise(ambi_buffer *buffer, const void *contents);

/* Runs a copy to or from host memory, and waits for it. */
ambi_status command_run_and_wait(stream *runner, const command *self);

#endif
