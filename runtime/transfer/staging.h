/* Moves ordinary host memory through a stream's ring of pinned slots, so that the host fills or empties one slot while
 * the device copies another. It also gathers and scatters rows, which no driver call can. */
#ifndef AMBI_RUNTIME_TRANSFER_STAGING_H
#define AMBI_RUNTIME_TRANSFER_STAGING_H

#include "runtime/memory/buffer.h"
#include "runtime/transfer/pack.h"

typedef struct staging staging;

/* A checked copy between the user's memory and a buffer. */
typedef struct {
    ambi_buffer *buffer;
    backend_place device;
    host_box host;
    ambi_extent extent;
    bool to_device;
    bool blocking; /* the host's part is over on return */
} transfer;

/* Sets owner->staging. The slots are pinned when they are first needed. */
ambi_status staging_create(stream *owner);

/* Both take NULL. Destroying needs the stream's work to be over; trimming waits for it, and unpins the slots. */
void staging_destroy(staging *self);
ambi_status staging_trim(staging *self);

ambi_status staging_transfer(staging *self, const transfer *job);

/* A blocking read of at most MAX_SHORT_TRANSFER bytes. It needs no slot and no marker. */
ambi_status staging_read_short(staging *self, ambi_buffer *buffer, size_t offset, void *host, size_t size);

#endif
