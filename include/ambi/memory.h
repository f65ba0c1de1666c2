/* Buffers, and moving bytes to, from and between them. Offsets and sizes are in bytes; moving 0 does nothing. */
#ifndef AMBI_MEMORY_H
#define AMBI_MEMORY_H

#include "base.h"

/* Every call takes every kind; the kind decides what is fast. */
typedef enum ambi_memory_kind {
    AMBI_MEMORY_DEVICE = 0, /* fastest for kernels */
    AMBI_MEMORY_HOST = 1,   /* pinned host memory: mapping it is cheap */
    AMBI_MEMORY_SHARED = 2, /* the driver moves it to whichever side uses it */
    AMBI_MEMORY_KIND_MAX_ = INT32_MAX
} ambi_memory_kind;

/* ---- Buffers ---- */

/* Takes memory from the context's pool, which is cheap enough to do for each launch. Its contents are undefined. */
AMBI_API ambi_status ambi_buffer_create(ambi_context *context, ambi_memory_kind kind, size_t size,
                                        ambi_buffer **buffer);

/* A part of `buffer`, usable wherever a buffer is. It keeps the memory, also after `buffer` has been released. As an
 * argument it must be aligned for the kernel's element type. */
AMBI_API ambi_status ambi_buffer_view(ambi_buffer *buffer, size_t offset, size_t size, ambi_buffer **view);

/* A buffer over the caller's memory, which is not copied if the device can use it in place. From here on, touch that
 * memory only while it is mapped: ambi_map() brings it up to date and returns an address inside it. It must outlive
 * the buffer and the work queued on it, unmapping included; after that it is up to date. If the device has a copy that
 * work may have changed, releasing the last handle to the buffer or its views waits for that work. */
AMBI_API ambi_status ambi_buffer_wrap(ambi_context *context, void *memory, size_t size, ambi_buffer **buffer);

AMBI_API ambi_status ambi_buffer_get_size(const ambi_buffer *buffer, size_t *size);

/* The address that kernels see: a pointer to store in buffers and structs, or to pass as an argument. It stays the same
 * while the buffer lives. A buffer that kernels reach through stored pointers must not be mapped then, nor released
 * before the last such launch has been queued. The call waits for no queue. It is AMBI_ERROR_UNSUPPORTED unless the
 * device has_addresses, and on some GPUs for memory that is adopted or wrapped in place. */
AMBI_API ambi_status ambi_buffer_get_address(ambi_buffer *buffer, uint64_t *address);

AMBI_API ambi_status ambi_buffer_retain(ambi_buffer *buffer);
AMBI_API ambi_status ambi_buffer_release(ambi_buffer *buffer);

/* ---- Transfers ---- */

/* `source` may be reused on return. The write itself may still be queued: another queue needs an event to see it. */
AMBI_API ambi_status ambi_write(ambi_queue *queue, ambi_buffer *buffer, size_t offset, const void *source, size_t size);

/* The data is there on return. */
AMBI_API ambi_status ambi_read(ambi_queue *queue, ambi_buffer *buffer, size_t offset, void *destination, size_t size);

/* These two return at once. Leave the host memory alone until a later event or ambi_queue_finish() shows them done. On
 * a GPU under OpenCL, a write from memory that a queued read has yet to fill may wait for that read. */
AMBI_API ambi_status ambi_write_async(ambi_queue *queue, ambi_buffer *buffer, size_t offset, const void *source,
                                      size_t size);
AMBI_API ambi_status ambi_read_async(ambi_queue *queue, ambi_buffer *buffer, size_t offset, void *destination,
                                     size_t size);

/* Queued, like a launch. The two ranges may overlap. */
AMBI_API ambi_status ambi_copy(ambi_queue *queue, ambi_buffer *destination, size_t destination_offset,
                               ambi_buffer *source, size_t source_offset, size_t size);

/* Queued. `pattern` is copied by the call; its size is a power of two up to 128, and divides `size`. */
AMBI_API ambi_status ambi_fill(ambi_queue *queue, ambi_buffer *buffer, size_t offset, const void *pattern,
                               size_t pattern_size, size_t size);

/* Copies between buffers of any two contexts, of either backend, in order with both queues. It waits for the source. */
AMBI_API ambi_status ambi_copy_between(ambi_queue *destination_queue, ambi_buffer *destination,
                                       size_t destination_offset, ambi_queue *source_queue, ambi_buffer *source,
                                       size_t source_offset, size_t size);

/* ---- Rectangles and boxes ---- */

typedef struct ambi_extent {
    size_t row_size; /* bytes */
    size_t rows;
    size_t slices; /* 1 for a rectangle */
} ambi_extent;

/* Where a box lies. A pitch of 0 means no gap between rows or slices; a slice pitch is a multiple of the row pitch. */
typedef struct ambi_layout {
    size_t offset;
    size_t row_pitch;
    size_t slice_pitch;
} ambi_layout;

/* As ambi_write(), ambi_read() and ambi_copy(). */
AMBI_API ambi_status ambi_write_box(ambi_queue *queue, ambi_buffer *buffer, ambi_layout buffer_layout,
                                    const void *source, ambi_layout source_layout, ambi_extent extent);
AMBI_API ambi_status ambi_read_box(ambi_queue *queue, ambi_buffer *buffer, ambi_layout buffer_layout, void *destination,
                                   ambi_layout destination_layout, ambi_extent extent);
AMBI_API ambi_status ambi_copy_box(ambi_queue *queue, ambi_buffer *destination, ambi_layout destination_layout,
                                   ambi_buffer *source, ambi_layout source_layout, ambi_extent extent);

/* As ambi_write_box() and ambi_read_box(), with one host pointer for each row of each slice. */
AMBI_API ambi_status ambi_write_rows(ambi_queue *queue, ambi_buffer *buffer, ambi_layout layout,
                                     const void *const *rows, ambi_extent extent);
AMBI_API ambi_status ambi_read_rows(ambi_queue *queue, ambi_buffer *buffer, ambi_layout layout, void *const *rows,
                                    ambi_extent extent);

/* ---- Mapping ---- */

typedef enum ambi_access {
    AMBI_ACCESS_READ = 1,
    AMBI_ACCESS_WRITE = 2, /* alone, when mapping: the old contents are not fetched, so write all of the range */
    AMBI_ACCESS_READ_WRITE = 3,
    AMBI_ACCESS_MAX_ = INT32_MAX
} ambi_access;

/* Gives the host a range of the buffer, with no copy where memory is shared. Until it is unmapped, a command that
 * touches the range is an error, and so is another mapping that overlaps it, unless both only read. The asynchronous
 * form returns the address at once; use it when the queue has got that far. */
AMBI_API ambi_status ambi_map(ambi_queue *queue, ambi_buffer *buffer, size_t offset, size_t size, ambi_access access,
                              void **address);
AMBI_API ambi_status ambi_map_async(ambi_queue *queue, ambi_buffer *buffer, size_t offset, size_t size,
                                    ambi_access access, void **address);

/* `address` is what mapping gave. It stays valid for transfers that are already on `queue`, and later commands on
 * `queue` see what the host wrote. */
AMBI_API ambi_status ambi_unmap(ambi_queue *queue, ambi_buffer *buffer, void *address);

/* ---- The pool ---- */

typedef struct ambi_memory_stats {
    size_t size;         /* set by the caller; fields that this version lacks become 0 */
    uint64_t live_bytes; /* in buffers, as asked for */
    uint64_t peak_live_bytes;
    uint64_t reserved_bytes; /* held from the driver, in use or kept for reuse */
    uint64_t peak_reserved_bytes;
    uint64_t buffers_created; /* these two since the context was made */
    uint64_t driver_allocations;
} ambi_memory_stats;

AMBI_API ambi_status ambi_memory_get_stats(ambi_context *context, ambi_memory_stats *stats);

/* Returns unused memory to the driver, waiting for any work that still touches it. Allocation does this by itself
 * before it reports AMBI_ERROR_OUT_OF_DEVICE_MEMORY. */
AMBI_API ambi_status ambi_memory_trim(ambi_context *context);

#endif
