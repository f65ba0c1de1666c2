/* The host's part of a staged transfer: between the user's memory and a slot, where the bytes have no gaps. */
#ifndef AMBI_RUNTIME_TRANSFER_PACK_H
#define AMBI_RUNTIME_TRANSFER_PACK_H

#include "runtime/memory/box.h"

/* A box in the user's memory. */
typedef struct {
    backend_place place;
    void *const *rows; /* if not NULL, the address of each row, in place of `place` */
    size_t rows_per_slice;
    bool takes_changes_only; /* bytes that are equal already are not written, since the memory may be read-only */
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
