#include "runtime/transfer/pack.h"

#include <string.h>
#ifdef __SSE2__
#include <emmintrin.h>
#endif

enum { PREFETCH_DISTANCE = 2048, MIN_UNCACHED_ROW = 4096, MIN_UNCACHED_READ = 8 << 20 };

static char *row_address(const host_box *box, size_t row, size_t slice) {
    if (box->rows) return box->rows[slice * box->rows_per_slice + row];
    return (char *)box->place.host + box->place.offset + slice * box->place.slice_pitch + row * box->place.row_pitch;
}

/* memcpy() that writes around the caches. The C library does so only for sizes far above one thread's part. */
static void copy_past_caches(char *to, const char *from, size_t size) {
#ifdef __SSE2__
    size_t done = smaller(size, -(uintptr_t)to % CACHE_LINE);
    memcpy(to, from, done);
    for (; size - done >= CACHE_LINE; done += CACHE_LINE) {
        __builtin_prefetch(from + smaller(done + PREFETCH_DISTANCE, size), 0, 1);
        for (size_t i = done; i < done + CACHE_LINE; i += sizeof(__m128i))
            _mm_stream_si128((__m128i *)(to + i), _mm_loadu_si128((const __m128i *)(from + i)));
    }
    _mm_sfence();
    memcpy(to + done, from + done, size - done);
#else
    memcpy(to, from, size);
#endif
}

/* A device fetches faster from memory than from many cores' caches. The user wants a small result in the cache. */
static bool should_bypass_caches(const chunk_move *self) {
    ambi_extent extent = self->part.extent;
    return extent.row_size >= MIN_UNCACHED_ROW && (self->to_packed || extent_bytes(extent) >= MIN_UNCACHED_READ);
}

void copy_changed_pages(char *to, const char *from, size_t size) {
    for (size_t at = 0, part; at < size; at += part) {
        part = smaller(size - at, PAGE - (uintptr_t)(to + at) % PAGE);
        if (memcmp(to + at, from + at, part) != 0) memcpy(to + at, from + at, part);
    }
}

void chunk_move_part(const void *move, size_t start, size_t end) {
    const chunk_move *self = move;
    const chunk *part = &self->part;
    while (start < end) {
        size_t row = start / part->extent.row_size, column = start % part->extent.row_size;
        size_t size = smaller(end - start, part->extent.row_size - column);
        char *user = row_address(&self->box, part->origin[1] + row % part->extent.rows,
                                 part->origin[2] + row / part->extent.rows);
        user += part->origin[0] + column;
        char *to = self->to_packed ? self->packed + start : user, *from = self->to_packed ? user : self->packed + start;
        start += size;
        if (self->box.takes_changes_only)
            copy_changed_pages(to, from, size);
        else if (should_bypass_caches(self))
            copy_past_caches(to, from, size);
        else
            memcpy(to, from, size);
    }
}
