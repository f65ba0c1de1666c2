/* What a context that checks bounds knows of its buffers, so that kernels can check the pointers that they load.
 *
 * A released buffer whose address was given out is kept in quarantine for a while. Its memory is not used again in that
 * time, so a stale pointer cannot pass for one into a new buffer. In any other context these functions do nothing. */
#ifndef AMBI_RUNTIME_MEMORY_LIVE_BUFFERS_H
#define AMBI_RUNTIME_MEMORY_LIVE_BUFFERS_H

#include "runtime/memory/buffer.h"

typedef struct live_buffers live_buffers;

ambi_status live_buffers_create(live_buffers **created);
void live_buffers_destroy(ambi_context *context); /* before the pool */

void live_buffers_link(ambi_buffer *root) COLD;
void live_buffers_unlink(ambi_buffer *root) COLD;

/* For a root that has its memory. */
static inline void live_buffers_add(ambi_buffer *root) {
    if (UNLIKELY(root->base.context->live_buffers)) live_buffers_link(root);
}

static inline void live_buffers_remove(ambi_buffer *buffer) {
    if (UNLIKELY(buffer->is_live)) live_buffers_unlink(buffer);
}

/* After an address has been given out. */
void live_buffers_note_change(ambi_context *context);

/* In place of pool_free(), for a root that `was_shared`. */
void live_buffers_quarantine(ambi_buffer *root);
void live_buffers_end_quarantine(ambi_context *context);

/* For a launch that has been begun: gives the stream's table of spirv_region. If that is out of date, this waits for
 * the stream's work. */
ambi_status live_buffers_tabulate(const stream *runner, backend_memory **table);

#endif
