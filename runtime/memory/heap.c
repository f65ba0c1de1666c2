#include "runtime/memory/heap.h"

#include <stdlib.h>

/* Blocks in one bin differ by an eighth at most, so a longer search would gain little. */
enum { BIN_SEARCH_LIMIT = 16, LOG2_BINS_PER_DOUBLING = 3 };

static size_t bin_of(size_t size) {
    size_t doublings = 63 - (size_t)__builtin_clzll(size | HEAP_BINS_PER_DOUBLING);
    size_t step = (size >> (doublings - LOG2_BINS_PER_DOUBLING)) % HEAP_BINS_PER_DOUBLING;
    return doublings * HEAP_BINS_PER_DOUBLING + step;
}

static void insert(heap *self, block *free_block) {
    block **bin = &self->bins[bin_of(free_block->size)];
    free_block->is_free = true;
    free_block->previous_free = NULL;
    free_block->next_free = *bin;
    if (*bin) (*bin)->previous_free = free_block;
    *bin = free_block;
}

void heap_remove(heap *self, block *free_block) {
    if (free_block->previous_free)
        free_block->previous_free->next_free = free_block->next_free;
    else
        self->bins[bin_of(free_block->size)] = free_block->next_free;
    if (free_block->next_free) free_block->next_free->previous_free = free_block->previous_free;
    free_block->is_free = false;
}

block *heap_new_slab(struct slab *slab, size_t size) {
    block *whole = malloc(sizeof *whole);
    if (whole) *whole = (block){.slab = slab, .slab_size = size, .size = size};
    return whole;
}

static block *best_in_bin(block *first, size_t size, size_t largest_slab) {
    block *best = NULL;
    int seen = 0;
    for (block *each = first; each && seen < BIN_SEARCH_LIMIT; each = each->next_free, seen++)
        if (each->size >= size && each->slab_size <= largest_slab && (!best || each->size < best->size)) best = each;
    return best;
}

block *heap_take(heap *self, size_t size, size_t largest_slab) {
    for (size_t bin = bin_of(size), last = bin_of(largest_slab); bin <= last; bin++) {
        block *best = best_in_bin(self->bins[bin], size, largest_slab);
        if (!best) continue;
        heap_remove(self, best);
        return best;
    }
    return NULL;
}

void heap_shrink(heap *self, block *taken, size_t size) {
    block *rest = taken->size > size ? malloc(sizeof *rest) : NULL;
    if (!rest) return;
    *rest = *taken;
    rest->offset += size;
    rest->size -= size;
    rest->before = taken;
    if (rest->after) rest->after->before = rest;
    taken->size = size;
    taken->after = rest;
    insert(self, rest);
}

static void absorb_next(block *first) {
    block *second = first->after;
    first->size += second->size;
    first->usage = usage_merge(first->usage, second->usage);
    first->after = second->after;
    if (first->after) first->after->before = first;
    free(second);
}

block *heap_give(heap *self, block *taken) {
    if (taken->after && taken->after->is_free) {
        heap_remove(self, taken->after);
        absorb_next(taken);
    }
    if (taken->before && taken->before->is_free) {
        taken = taken->before;
        heap_remove(self, taken);
        absorb_next(taken);
    }
    insert(self, taken);
    return taken;
}
