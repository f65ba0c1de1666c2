/* The host's part of a staged transfer: between the user's memory and a slot, where the bytes have no gaps. */
#ifndef AMBI_RUNTIME_TRANSFER_PACK_H
#define AMBI_RUNTIME_TRANSFER_PACK_H

#include "runtime/memory/box.h"

enum { PAGE = 4096, CACHE_LINE = 64 };

/* Does not write a page whose bytes are equal already, since it may be read-only. */
void copy_changed_pages(char *to, const char *from, size_t size);

/* A box in the user's memory. */
typedef struct {
    backend_place place;
    void *const *rows; /* if not NULL, the address of each row, in place of `place` */
    size_t rows_per_slice;
    bool takes_changes_only; /* see copy_changed_pages() */
} host_box;

/* One chunk's move, in either direction. */
typedef struct {
    host_box box;
    chunk part;
    char *packed;
    bool to_packed;
} chunk_move;

/* Moves the bytes [start, end) of a chunk_move, for copy_threads_run(). */
void chunk_move_part(const void *move, size_t start, size_t end);

#endif
