/* Cuts slabs into blocks: best fit, with free neighbours joined. Only book-keeping; the pool locks it and decides. */
#ifndef AMBI_RUNTIME_MEMORY_HEAP_H
#define AMBI_RUNTIME_MEMORY_HEAP_H

#include "runtime/core/usage.h"

#include <stdbool.h>
#include <stddef.h>

typedef struct block block;

struct block {
    struct slab *slab;
    size_t slab_size;
    size_t offset;
    size_t size;
    usage usage; /* of the buffers that it held before */
    bool is_free;
    block *before, *after;            /* its neighbours in the slab */
    block *previous_free, *next_free; /* in its bin */
};

enum { HEAP_BINS_PER_DOUBLING = 8, HEAP_BINS = 64 * HEAP_BINS_PER_DOUBLING };

typedef struct {
    block *bins[HEAP_BINS];
} heap;

static inline bool block_is_whole_slab(const block *self) {
    return self->size == self->slab_size;
}

/* A taken block that covers a new slab. NULL if memory is short. */
block *heap_new_slab(struct slab *slab, size_t size);

/* Takes the smallest free block that holds `size`, in a slab no larger than `largest_slab`; or returns NULL. */
block *heap_take(heap *self, size_t size, size_t largest_slab);

/* Takes a given free block. */
void heap_remove(heap *self, block *free_block);

/* Frees the part of a taken block that lies past `size`. If memory is short the block just stays larger. */
void heap_shrink(heap *self, block *taken, size_t size);

/* Frees a block, and returns the free block that now contains it. */
block *heap_give(heap *self, block *taken);

#endif
