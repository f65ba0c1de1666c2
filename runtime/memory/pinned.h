/* A stream's pinned host memory, which staged transfers go through. Each part is pinned when it is first needed. */
#ifndef AMBI_RUNTIME_MEMORY_PINNED_H
#define AMBI_RUNTIME_MEMORY_PINNED_H

#include "runtime/core/stream.h"

enum { SLOTS = 4, MIN_SLOT_SIZE = 512 << 10, MAX_SLOT_SIZE = 16 << 20 };

typedef struct {
    backend_pinned memory;
    size_t capacity;
    ambi_event *filled; /* NULL, or a marker that the host must wait for before it writes to the slot again */
} pinned_slot;

typedef struct pinned_memory {
    stream *stream;
    os_mutex lock; /* held for a whole transfer; guards everything below */
    pinned_slot slots[SLOTS];
    unsigned turn; /* counts the chunks that have gone through the slots */
    backend_pinned short_read;
} pinned_memory;

/* Sets owner->pinned. */
ambi_status pinned_create(stream *owner);

/* Both take NULL. Destroying needs the stream's work to be over; trimming waits for it, and unpins everything. */
void pinned_destroy(pinned_memory *self);
ambi_status pinned_trim(pinned_memory *self);

/* Unpins memory that no command uses, once the driver can do that without a wait. */
void pinned_release(ambi_context *context, backend_pinned memory);

/* The lock is held. The slots may come out smaller. Replacing them waits for the stream, so a caller that may not wait
 * gets the largest at once. */
ambi_status pinned_reserve_slots(pinned_memory *self, size_t capacity, bool may_wait);

#endif
