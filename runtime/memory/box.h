/* The geometry of copies: boxes of bytes, and the chunks that a staged transfer cuts them into. */
#ifndef AMBI_RUNTIME_MEMORY_BOX_H
#define AMBI_RUNTIME_MEMORY_BOX_H

#include "backends/backend.h"

typedef struct {
    size_t origin[3]; /* bytes, rows, slices */
    ambi_extent extent;
} chunk;

static inline bool extent_is_empty(ambi_extent extent) {
    return extent.row_size == 0 || extent.rows == 0 || extent.slices == 0;
}

/* Checks a layout for a box that is not empty, fills in its pitches, and gives its span. */
ambi_status layout_resolve(ambi_layout *layout, ambi_extent extent, size_t *span);

/* Host memory with no gaps. */
static inline backend_place place_packed(void *host, ambi_extent extent) {
    return (backend_place){.host = host, .row_pitch = extent.row_size, .slice_pitch = extent.row_size * extent.rows};
}

bool place_is_packed(const backend_place *place, ambi_extent extent);

/* The place at which a chunk starts. */
backend_place place_of_chunk(backend_place whole, const chunk *part);

/* Joins rows and slices that have no gap between them on either side. */
backend_copy copy_simplify(backend_copy copy);

/* The first chunk of at most `limit` bytes; and the one after `part`, or false at the end. */
chunk chunk_first(ambi_extent whole, size_t limit);
bool chunk_next(chunk *part, ambi_extent whole, size_t limit);

#endif
