/* A buffer is a range of its root's storage. The root of a view is the buffer that it was made from, and any other
 * buffer is its own root. */
#ifndef AMBI_RUNTIME_MEMORY_BUFFER_H
#define AMBI_RUNTIME_MEMORY_BUFFER_H

#include "runtime/core/stream.h"
#include "runtime/memory/box.h"
#include "runtime/memory/pool.h"
#include "runtime/memory/range_tree.h"

/* A mirror: wrapped memory that the device cannot use in place, and so has a copy of. The buffer that wraps it and
 * that buffer's views share one. */
typedef struct mirror {
    object base;
    range_node host;
    ambi_buffer *root;            /* the copy, which may hold other mirrors too; valid while there are handles */
    atomic_uint handles;          /* of all those buffers */
    atomic_bool needs_write_back; /* a graph has changed the copy since the last handle was released */
} mirror;

/* A root's open mappings, under the context's lock. */
typedef struct {
    range_node *by_address;
    range_node *readers, *writers; /* by their bytes; an empty mapping is in neither */
    atomic_size_t count;
} mapping_set;

struct ambi_buffer {
    object base;
    ambi_buffer *root; /* a view holds a reference to it, and usage is noted there */
    size_t offset;
    size_t size;
    /* The address of the caller's own memory, wrapped in place or adopted, plus `offset`: it tells how the buffer is
     * aligned. The pool's memory is aligned for any type, and counts from 0, as does memory whose address is unknown.
     */
    uintptr_t start;
    bool stands_for_address; /* a view made for an argument, from which a kernel may also go back in the root */
    bool may_mean_another;   /* that address is also in another buffer, or at its end */
    uint64_t temporary;      /* the serial of the graph's temporary that it is a part of; or 0 */

    /* Only in a root, apart from `mirror`. */
    allocation storage;    /* with no block, it is the caller's own: wrapped in place, or adopted */
    mirror *mirror;        /* with a reference; or NULL */
    void *wrapped;         /* the caller's memory, in place or not */
    backend_origin origin; /* of adopted memory */
    os_pages pages;        /* alias.c sets it once, and then `knows_pages` */
    atomic_bool knows_pages;
    bool can_map;
    atomic_bool is_device_only;       /* of AMBI_MEMORY_DEVICE, and so far neither mapped nor exposed */
    _Atomic uint64_t ordered_streams; /* the streams that already follow storage.inherited */
    atomic_bool has_changed;          /* a command may have written to a copy of wrapped memory */
    char *saved_at_exit;              /* the contents of such a copy when the process began to exit; or NULL */
    mapping_set mappings;
    _Atomic(struct buffer_address *) address; /* NULL until that has been given out */
    ambi_buffer *older, *newer;               /* among the live buffers */
    bool is_live;                             /* it is among them */
    bool was_shared;                          /* it has left them, and its address had been given out */
};

extern const object_type buffer_type;

/* With a reference and no handle. */
ambi_status buffer_create(ambi_context *context, ambi_memory_kind kind, size_t size, ambi_buffer **buffer);

/* The same with no memory yet, and a view of a range that has been checked. NULL if memory is short. */
ambi_buffer *buffer_create_bare(ambi_context *context, size_t size);
ambi_buffer *buffer_create_view(ambi_buffer *root, size_t offset, size_t size);

/* For a root that no command has touched. The first leaves it without memory. The second, called for it and then for
 * each of its views, makes them views of another root, with the same offsets. */
void buffer_free_storage(ambi_buffer *root);
void buffer_change_root(ambi_buffer *self, ambi_buffer *root);

/* Returns all that is unused to the driver. The caller does not hold the lock of pinned memory. */
ambi_status memory_trim(ambi_context *context);

/* Fails if the device allows no buffer of that size. */
ambi_status buffer_check_size(const ambi_context *context, size_t size);

/* Returns the user's handle. */
ambi_status buffer_adopt(ambi_context *context, void *native, ambi_buffer **buffer);

/* address.c. Where a root lies; AMBI_ERROR_UNSUPPORTED if the driver cannot say. */
ambi_status buffer_find_address(ambi_buffer *root, uint64_t *address);

/* A view from the address to the end of its root, with a reference; or AMBI_ERROR_NOT_FOUND. */
ambi_status buffer_at_address(ambi_context *context, uint64_t address, ambi_buffer **view);
void buffer_withdraw_address(ambi_buffer *root, struct buffer_address *entry);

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

static inline bool buffer_is_wrapped_in_place(const ambi_buffer *root) {
    return root->wrapped && !root->storage.block;
}

static inline bool context_checks_access(const ambi_context *context) {
    return UNLIKELY(atomic_load_explicit(&context->mappings_and_mirrors, memory_order_relaxed));
}

/* For each use that the user queues while context_checks_access(). Fails if the bytes are mapped, and notes a write to
 * a mirror. */
ambi_status buffer_check_access(buffer_use use);

/* Fails if the use writes to wrapped memory of which the device has a second copy. */
ambi_status buffer_check_single_copy(buffer_use use);

/* A range of bytes that can be compared between roots, since wrapped and adopted ones may share memory. */
typedef struct {
    const backend_memory *memory; /* if NULL, `start` and `end` are addresses; otherwise offsets in it */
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

/* Before a command on the buffer: makes the stream wait for the work of the memory's earlier owners. */
ambi_status buffer_order(ambi_buffer *buffer, stream *user);

/* Before the application uses the buffer behind Ambi's back: waits for those owners, and counts a mirror as changed. */
ambi_status buffer_expose(ambi_buffer *buffer);

#endif
