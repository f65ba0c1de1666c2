/* A buffer is a range of the storage of its root: itself, or the buffer that it is a view of. */
#ifndef AMBI_RUNTIME_MEMORY_BUFFER_H
#define AMBI_RUNTIME_MEMORY_BUFFER_H

#include "runtime/core/stream.h"
#include "runtime/memory/pool.h"
#include "runtime/memory/range_tree.h"

/* Memory of the caller's that the device has only a copy of. The buffer that wraps it and its views share this. */
typedef struct mirror {
    object base;
    range_node host;
    ambi_buffer *root;            /* the copy, which may hold other mirrors too; valid while there are handles */
    atomic_uint handles;          /* of all those buffers */
    atomic_bool needs_write_back; /* a graph has changed the copy since the last of them went */
    ambi_status (*drop_handle)(struct mirror *self); /* called before one of those is released */
} mirror;

/* A root's open mappings, under the context's lock. */
typedef struct {
    range_node *by_address;
    range_node *readers, *writers; /* by their bytes; an empty mapping is in neither */
    atomic_size_t count;
} mapping_set;

struct ambi_buffer {
    object base;
    uint64_t birth;    /* a serial of its context */
    ambi_buffer *root; /* a view holds a reference to it, and usage is noted there */
    size_t offset;
    size_t size;
    mirror *mirror; /* with a reference; or NULL */

    /* Only in a root. */
    allocation storage;    /* with no block, it is the caller's own: wrapped in place, or adopted */
    void *wrapped;         /* the caller's memory, in place or not */
    backend_origin origin; /* of adopted memory */
    os_pages pages;        /* alias.c sets it once, and then `knows_pages` */
    atomic_bool knows_pages;
    bool can_map;
    _Atomic uint64_t ordered_streams; /* those that already come after storage.inherited */
    atomic_bool has_changed;          /* a command may have written to a copy of wrapped memory */
    mapping_set mappings;
};

extern const object_type buffer_type;

/* map.c. Ends the mappings of a buffer that was released with them, once its work is over. */
void buffer_abandon_mappings(ambi_buffer *root);

/* With a reference and no handle. */
ambi_status buffer_create(ambi_context *context, ambi_memory_kind kind, size_t size, ambi_buffer **buffer);

/* The same with no memory yet, and a view of a range that has been checked. NULL if memory is short. */
ambi_buffer *buffer_create_bare(ambi_context *context, size_t size);
ambi_buffer *buffer_create_view(ambi_buffer *root, size_t offset, size_t size);

/* Returns all that is unused to the driver. The caller holds no staging lock. */
ambi_status memory_trim(ambi_context *context);

/* Fails if the device allows no buffer of that size. */
ambi_status buffer_check_size(const ambi_context *context, size_t size);

/* Returns the user's handle. */
ambi_status buffer_adopt(ambi_context *context, void *native, ambi_buffer **buffer);

/* Fails unless the buffer is a handle of `context` that holds the range. */
static inline ambi_status buffer_check_range(const ambi_context *context, const ambi_buffer *buffer, size_t offset,
                                             size_t size) {
    TRY(handle_check_in(context, buffer, &buffer_type));
    if (offset <= buffer->size && size <= buffer->size - offset) return AMBI_OK;
    return fail(AMBI_ERROR_INVALID_ARGUMENT, "%zu bytes at offset %zu go past the end of a buffer of %zu bytes", size,
                offset, buffer->size);
}

/* The same for a box, whose pitches it fills in. */
ambi_status buffer_check_box(const ambi_context *context, const ambi_buffer *buffer, ambi_layout *layout,
                             ambi_extent extent);

/* Bytes that a command is about to touch. */
typedef struct {
    ambi_buffer *buffer;
    size_t offset; /* in its root */
    size_t size;
    bool writes;
} buffer_use;

static inline bool context_checks_access(const ambi_context *context) {
    return UNLIKELY(atomic_load_explicit(&context->mappings_and_mirrors, memory_order_relaxed));
}

/* For each use that the user queues while the context watches buffers. Fails if the bytes are mapped, and notes a
 * change to a copy of wrapped memory. */
ambi_status buffer_check_access(buffer_use use);

/* Fails if the use writes to wrapped memory of which the device has a second copy. */
ambi_status buffer_check_single_copy(buffer_use use);

/* The address of the caller's own memory, wrapped in place or adopted. 0 for the pool's, which is aligned for any type,
 * and where the backend has no addresses. */
static inline uintptr_t buffer_outside_address(const ambi_buffer *root) {
    if (root->storage.block) return 0;
    const backend *api = root->base.context->backend;
    return api->address ? (uintptr_t)api->address(root->storage.memory) : (uintptr_t)root->wrapped;
}

/* Tells how the buffer is aligned. */
static inline uintptr_t buffer_start(const ambi_buffer *buffer) {
    return buffer_outside_address(buffer->root) + buffer->offset;
}

/* Bytes, in terms that show an overlap even between two roots: wrapped and adopted ones may have any memory. */
typedef struct {
    const backend_memory *memory; /* with none, the other two are addresses */
    uintptr_t start, end;
} byte_range;

byte_range buffer_bytes(const ambi_buffer *buffer, size_t offset, size_t size);

static inline bool bytes_overlap(byte_range a, byte_range b) {
    return a.memory == b.memory && a.start < b.end && b.start < a.end;
}

static inline backend_place buffer_place(const ambi_buffer *buffer, ambi_layout layout) {
    return (backend_place){buffer->root->storage.memory, NULL, buffer->offset + layout.offset, layout.row_pitch,
                           layout.slice_pitch};
}

static inline bool buffer_is_ordered(const ambi_buffer *buffer, const stream *user) {
    uint64_t own = stream_own_bit(user);
    return LIKELY(!(buffer->root->storage.inherited.streams & ~own)) ||
           (atomic_load(&buffer->root->ordered_streams) & own);
}

/* Before a command on the buffer: puts the stream after the work of its memory's earlier owners. */
ambi_status buffer_order(ambi_buffer *buffer, stream *user);

/* The same by waiting, before work that Ambi will not see: it cannot order that, and must take it for a change. */
ambi_status buffer_expose(ambi_buffer *buffer);

#endif
