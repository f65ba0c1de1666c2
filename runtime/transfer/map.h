/* Mapping: the backend's own where the host can reach the memory, and otherwise a copy in host memory. */
#ifndef AMBI_RUNTIME_TRANSFER_MAP_H
#define AMBI_RUNTIME_TRANSFER_MAP_H

#include "runtime/memory/mapping.h"
#include "runtime/queue/queue.h"

/* Ambi's own mapping of a checked range, for reading. It waits, and does not keep other threads from the buffer. */
ambi_status mapping_open(ambi_queue *queue, ambi_buffer *buffer, size_t offset, size_t size, mapping **opened,
                         void **address);

/* If it cannot, the context is lost. */
ambi_status mapping_close(ambi_queue *queue, ambi_buffer *buffer, mapping *range);

#endif
