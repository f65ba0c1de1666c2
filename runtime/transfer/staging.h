/* Moves ordinary host memory through a stream's ring of pinned slots, so that the host fills or empties one slot while
 * the device copies another. It also gathers and scatters rows, which no driver call can. */
#ifndef AMBI_RUNTIME_TRANSFER_STAGING_H
#define AMBI_RUNTIME_TRANSFER_STAGING_H

#include "runtime/memory/buffer.h"
#include "runtime/transfer/pack.h"

/* As large as the chunks of Intel's drivers, each of which is a submission to the kernel. */
enum { MIN_CHUNK_WITHOUT_HOST_EVENTS = 2 << 20 };

/* A checked copy between the user's memory and a buffer. */
typedef struct {
    ambi_buffer *buffer;
    backend_place device;
    host_box host;
    ambi_extent extent;
    bool to_device;
    bool blocking; /* the host's part is over on return */
} transfer;

ambi_status staging_transfer(stream *runner, const transfer *job);

/* A blocking read of at most MAX_SHORT_TRANSFER bytes. It needs no slot and no marker. */
ambi_status staging_read_short(stream *runner, ambi_buffer *buffer, size_t offset, void *host, size_t size);

#endif
