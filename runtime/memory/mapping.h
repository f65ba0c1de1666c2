/* The ranges of a buffer that are mapped. transfer/map.c brings their bytes to the host and back. */
#ifndef AMBI_RUNTIME_MEMORY_MAPPING_H
#define AMBI_RUNTIME_MEMORY_MAPPING_H

#include "runtime/memory/buffer.h"

/* A range that the host holds. An object, since queued commands may still use a copy when it is unmapped. */
typedef struct {
    object base;
    range_node bytes, at_address; /* in its root's mapping_set */
    range_node in_host;           /* in the context's mapped_wraps, if the root is wrapped in place */
    void *address;
    size_t offset; /* in the root */
    size_t size;
    ambi_access access;
    stream *stream;       /* that it was mapped on */
    usage arrival;        /* of the command that brings it to the host */
    bool is_closed_early; /* the driver has unmapped it already, but the address is still good */
    bool owns_address;    /* it is a copy, to be freed */
} mapping;

static inline bool mapping_is_in_place(const ambi_buffer *root, const mapping *range) {
    return root->can_map && range->size > 0;
}

/* `offset` is in the root. NULL if memory is short. */
mapping *mapping_create(stream *runner, size_t offset, size_t size, ambi_access access);
void mapping_end(stream *runner, ambi_buffer *root, mapping *range);

/* Keeps commands and other mappings away from its bytes. Returns false if an open mapping is in the way. */
bool mapping_claim_bytes(ambi_buffer *root, mapping *range);
void mapping_free_bytes(ambi_buffer *root, mapping *range);

/* For ambi_unmap(), which is given only an address. The second gives the newest mapping that has it, or NULL. */
void mapping_remember_address(ambi_buffer *root, mapping *range);
mapping *mapping_forget_address(ambi_buffer *root, const void *address);

/* Queue the backend's map() and unmap(). */
ambi_status mapping_start_in_place(stream *runner, ambi_buffer *root, mapping *range);
ambi_status mapping_stop_in_place(stream *runner, ambi_buffer *root, const mapping *range);

/* Ends the mappings of a buffer that was released with them, once its work is over. */
void buffer_abandon_mappings(ambi_buffer *root);

#endif
