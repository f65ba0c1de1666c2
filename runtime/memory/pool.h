/* The memory manager: buffers are blocks of slabs that come from the driver.
 *
 * A released block can be taken again at once, even while queued work still uses it. It carries that work's usage to
 * its next owner, whose commands are ordered after it: for free on the same queue, with a device-side wait on another.
 */
#ifndef AMBI_RUNTIME_MEMORY_POOL_H
#define AMBI_RUNTIME_MEMORY_POOL_H

#include "runtime/core/context.h"

typedef struct pool pool;

typedef struct {
    backend_memory *memory; /* starts at the allocation's first byte */
    uint64_t serial;        /* changes whenever `memory` is another object */
    size_t slab_size;
    usage inherited; /* every command on it must come after this */
    size_t size;
    struct block *block;
    struct window *window;
} allocation;

ambi_status pool_create(ambi_context *context, uint64_t cache_limit, pool **created);

/* All allocations have been freed, and all work is over. */
void pool_destroy(pool *self);

ambi_status pool_allocate(pool *self, ambi_memory_kind kind, size_t size, allocation *result);

/* For a backend without address(). */
ambi_status pool_find_address(pool *self, const allocation *taken, uint64_t *address);

/* Never waits. */
void pool_free(pool *self, const allocation *freed, usage use);

/* Returns all that is unused to the driver. */
ambi_status pool_trim(pool *self);

ambi_memory_stats pool_stats(pool *self);

#endif
