#include "runtime/memory/pool.h"

#include "base/log.h"
#include "base/settings.h"
#include "runtime/core/stream.h"
#include "runtime/memory/address_book.h"
#include "runtime/memory/headroom.h"
#include "runtime/memory/heap.h"
#include "runtime/trace/trace.h"

#include <stdlib.h>

enum {
    KINDS = AMBI_MEMORY_SHARED + 1,
    MIN_ALIGNMENT = 256,
    MIN_SHARED_SLAB = 2 << 20,
    MAX_SHARED_SLAB = 128 << 20,
    GAP_FOR_CHECKS = 512,
    WINDOW_CACHE_BITS = 8,
    WINDOWS_PER_CHECK =
        1024, /* how often the host's memory is checked, since windows can take more of it than their blocks */
};

/* One allocation of the driver's. Its windows hold references to it. */
typedef struct slab {
    object base;
    backend_memory *memory;
    ambi_memory_kind kind;
    size_t size;
    block *whole;               /* while the slab is empty */
    struct slab *older, *newer; /* in the list of empty slabs */
    range_node named;           /* in the address book, where the driver needs that */
    /* Each is 0 until it is asked for. They differ where the backend leaves a gap before the first window. */
    _Atomic uint64_t address, start_of_windows;
} slab;

/* The backend's handle for a block. Making one is a call to the driver, so recent ones are kept. */
typedef struct window {
    object base;
    slab *slab;
    backend_memory *memory;
    size_t offset;
    size_t size;
    uint64_t serial;
} window;

struct pool {
    ambi_context *context;
    size_t alignment;
    bool splits_slabs;
    size_t gap; /* after each buffer */
    uint64_t cache_limit;
    _Atomic uint64_t reserved_bytes; /* a slab may be destroyed with or without the lock */
    atomic_uint windows_created;

    os_mutex lock; /* for everything below; no driver call that waits is made under it */
    heap heaps[KINDS];
    slab *oldest_empty, *newest_empty;
    uint64_t empty_bytes;
    usage evicted_usage; /* of the slabs that have left the pool: the driver gets them back only when it is over */
    window *windows[1 << WINDOW_CACHE_BITS];
    ambi_memory_stats stats;
};

/* ---- Policy ---- */

static size_t round_up(size_t size, size_t power_of_two) {
    return (size + power_of_two - 1) & ~(power_of_two - 1);
}

/* With a gap, a pointer near a buffer's end cannot be taken for one into the next. It must not cross a limit. */
static size_t block_size_for(const pool *self, size_t size) {
    size_t exact = round_up(size, self->alignment);
    if (LIKELY(!self->gap)) return exact;
    const backend_device *facts = self->context->device->facts;
    size_t spaced = round_up(size + self->gap, self->alignment);
    return spaced <= (size <= facts->max_constant_size ? facts->max_constant_size : facts->max_allocation) ? spaced
                                                                                                           : exact;
}

/* Small buffers share slabs of this size. It grows with the program, and stays a small part of it. */
static size_t shared_slab_size(const pool *self, size_t block_size) {
    if (!self->splits_slabs) return 0;
    size_t size = MIN_SHARED_SLAB, max_windows = self->context->device->facts->max_windows;
    while (size < MAX_SHARED_SLAB && size * 64 <= self->stats.peak_live_bytes) size *= 2;
    while (max_windows && size / max_windows > block_size) size /= 2;
    return size;
}

static size_t new_slab_size(const pool *self, size_t size) {
    size_t shared = shared_slab_size(self, size);
    return size <= shared / 4 ? shared : size;
}

/* The largest slab that a buffer may be cut from. A small buffer that lives long would keep a large slab from being
 * freed. */
static size_t largest_slab_for(const pool *self, size_t size) {
    size_t close_fit = size + size / 4;
    /* The driver sees the size of an unsplit slab, so it must fit in constant memory if the buffer does. */
    uint64_t constant_limit = self->context->device->facts->max_constant_size;
    if (!self->splits_slabs && size <= constant_limit && close_fit > constant_limit) return (size_t)constant_limit;
    size_t shared = shared_slab_size(self, size);
    return close_fit > shared ? close_fit : shared;
}

/* Past this, the pool gives up empty slabs before it takes another. */
static uint64_t budget(const pool *self, size_t size) {
    uint64_t peak = self->stats.live_bytes + size;
    if (peak < self->stats.peak_live_bytes) peak = self->stats.peak_live_bytes;
    return peak + peak / 4 + (uint64_t)KINDS * MIN_SHARED_SLAB;
}

/* ---- Windows ---- */

static void window_destroy(object *base) {
    window *self = (window *)base;
    if (self->memory && self->memory != self->slab->memory)
        base->context->backend->memory_destroy(base->context->driver, self->memory);
    object_release(&self->slab->base);
}

static const object_type window_type = {"window", sizeof(window), window_destroy, NULL};

static window **window_slot(pool *self, const block *taken) {
    const uint64_t golden_ratio = 0x9e3779b97f4a7c15;
    uint64_t key = ((uintptr_t)taken->slab + taken->offset) * golden_ratio + taken->size;
    return &self->windows[key * golden_ratio >> (64 - WINDOW_CACHE_BITS)];
}

static window *take_cached_window(pool *self, const block *taken) {
    window **slot = window_slot(self, taken);
    window *cached = *slot;
    if (!cached || cached->slab != taken->slab || cached->offset != taken->offset || cached->size != taken->size)
        return NULL;
    *slot = NULL;
    return cached;
}

static ambi_status window_create(ambi_context *context, const block *taken, window **created) {
    if (context->pool->windows_created % WINDOWS_PER_CHECK == WINDOWS_PER_CHECK - 1 &&
        headroom_check(context, 0) != AMBI_OK)
        return fail(AMBI_ERROR_OUT_OF_DEVICE_MEMORY, "cannot make another buffer: %s", ambi_error_message());
    context->pool->windows_created++;
    window *self = object_create(&window_type, context);
    if (!self) return AMBI_ERROR_OUT_OF_HOST_MEMORY;
    self->slab = taken->slab;
    object_retain(&self->slab->base);
    self->offset = taken->offset;
    self->size = taken->size;
    self->serial = context_next_serial(context);
    backend_memory *memory = self->slab->memory;
    ambi_status status = AMBI_OK;
    if (!block_is_whole_slab(taken))
        status = BACKEND(context, window, context->driver, self->slab->memory, self->offset, self->size, &memory);
    if (status != AMBI_OK) {
        object_release(&self->base);
        return status;
    }
    self->memory = memory;
    *created = self;
    return AMBI_OK;
}

/* ---- Slabs ---- */

static void slab_destroy(object *base) {
    slab *self = (slab *)base;
    if (!self->memory) return;
    base->context->backend->deallocate(base->context->driver, self->memory);
    headroom_give_back(base->context, self->size);
    atomic_fetch_sub(&base->context->pool->reserved_bytes, self->size);
}

static const object_type slab_type = {"slab", sizeof(slab), slab_destroy, NULL};

static void list_as_empty(pool *self, block *whole) {
    slab *empty = whole->slab;
    empty->whole = whole;
    empty->older = self->newest_empty;
    empty->newer = NULL;
    *(empty->older ? &empty->older->newer : &self->oldest_empty) = empty;
    self->newest_empty = empty;
    self->empty_bytes += empty->size;
}

static void unlist(pool *self, slab *empty) {
    *(empty->older ? &empty->older->newer : &self->oldest_empty) = empty->newer;
    *(empty->newer ? &empty->newer->older : &self->newest_empty) = empty->older;
    self->empty_bytes -= empty->size;
    empty->whole = NULL;
}

/* Takes the oldest empty slab out of the pool and adds it, and its cached windows, to a list for release_all(). It is
 * freed after its own work and after `awaited`. */
static void evict_oldest(pool *self, usage awaited, object **evicted) {
    slab *empty = self->oldest_empty;
    block *whole = empty->whole;
    unlist(self, empty);
    heap_remove(&self->heaps[empty->kind], whole);
    whole->usage = usage_merge(whole->usage, address_book_remove_allocation(self->context, &empty->named));
    whole->usage = usage_merge(whole->usage, awaited);
    usage_note(&empty->base.usage, whole->usage);
    self->evicted_usage = usage_merge(usage_pending(self->context, self->evicted_usage), whole->usage);
    free(whole);

    empty->base.next_retired = *evicted;
    *evicted = &empty->base;
    for (size_t i = 0; i < COUNT_OF(self->windows); i++) {
        if (!self->windows[i] || self->windows[i]->slab != empty) continue;
        self->windows[i]->base.next_retired = *evicted;
        *evicted = &self->windows[i]->base;
        self->windows[i] = NULL;
    }
}

/* Without the lock, because drivers can take long to free memory. */
static void release_all(object *evicted) {
    while (evicted) {
        object *next = evicted->next_retired;
        object_release(evicted);
        evicted = next;
    }
}

/* Frees `wanted` bytes of empty slabs, and those that the cache limit has evicted, waiting for their last work. */
static ambi_status free_empty_slabs(pool *self, uint64_t wanted) {
    object *evicted = NULL;
    os_lock(&self->lock);
    uint64_t keep = self->empty_bytes > wanted ? self->empty_bytes - wanted : 0;
    while (self->empty_bytes > keep) evict_oldest(self, (usage){0}, &evicted);
    usage use = self->evicted_usage;
    os_unlock(&self->lock);
    ambi_status status = usage_wait(self->context, use);
    release_all(evicted);
    object_sweep(self->context);
    return status;
}

ambi_status pool_trim(pool *self) {
    /* Retired objects hold buffers, slabs and images. */
    if (atomic_load(&self->context->retired.bytes)) TRY(usage_wait(self->context, USAGE_EVERYTHING));
    object_sweep(self->context);
    return free_empty_slabs(self, UINT64_MAX);
}

static ambi_status ask_driver(ambi_context *context, ambi_memory_kind kind, size_t size, backend_memory **memory) {
    TRY(headroom_take(context, size));
    ambi_status status = BACKEND(context, allocate, context->driver, kind, size, memory);
    if (status != AMBI_OK) headroom_give_back(context, size);
    return status;
}

/* A kernel can store the address of its argument, so any slab may be reached, whether or not the host has asked. */
static ambi_status name_slab(ambi_context *context, slab *created) {
    if (!context->device->facts->needs_allocations_named) return AMBI_OK;
    uint64_t address;
    ambi_status status = BACKEND(context, find_address, context->driver, created->memory, &address);
    if (status == AMBI_OK) address_book_add_allocation(context, &created->named, address);
    return status == AMBI_ERROR_UNSUPPORTED ? AMBI_OK : status;
}

/* Returns the new slab as one taken block. */
static ambi_status slab_create(pool *self, ambi_memory_kind kind, size_t size, block **whole) {
    ambi_context *context = self->context;
    slab *created = object_create(&slab_type, context);
    *whole = created ? heap_new_slab(created, size) : NULL;
    backend_memory *memory = NULL;
    uint64_t start = trace_now();
    ambi_status status = *whole ? ask_driver(context, kind, size, &memory) : fail_host_memory();
    uint64_t reserved = 0;
    if (status == AMBI_OK) {
        created->memory = memory;
        created->kind = kind;
        created->size = size;
        reserved = atomic_fetch_add(&self->reserved_bytes, size) + size;
        status = name_slab(context, created);
    }
    if (status != AMBI_OK) {
        free(*whole);
        object_release((object *)created);
        return status;
    }

    os_lock(&self->lock);
    self->stats.driver_allocations++;
    if (reserved > self->stats.peak_reserved_bytes) self->stats.peak_reserved_bytes = reserved;
    os_unlock(&self->lock);
    TRACE_HOST(start, "allocation", "driver", "{sI sI}", "bytes", (json_int_t)size, "reserved", (json_int_t)reserved);
    log_line(LOG_DEBUG, "took %zu bytes from the driver; the pool holds %llu", size, (unsigned long long)reserved);
    return AMBI_OK;
}

/* ---- Blocks ---- */

static block *take_free_block(pool *self, ambi_memory_kind kind, size_t size, size_t largest_slab) {
    block *taken = heap_take(&self->heaps[kind], size, largest_slab);
    if (taken && block_is_whole_slab(taken)) unlist(self, taken->slab);
    return taken;
}

static ambi_status take_new_slab(pool *self, ambi_memory_kind kind, size_t size, block **taken) {
    object_sweep(self->context);
    os_lock(&self->lock);
    size_t slab_size = new_slab_size(self, size);
    uint64_t allowed = budget(self, size);
    os_unlock(&self->lock);

    uint64_t needed = atomic_load(&self->reserved_bytes) + slab_size;
    if (needed > allowed) TRY(free_empty_slabs(self, needed - allowed));
    ambi_status status = slab_create(self, kind, slab_size, taken);
    if (!is_out_of_memory(status)) return status;

    log_line(LOG_INFO, "no memory for %zu bytes; trimming the pool and trying again", slab_size);
    TRY(pool_trim(self));
    status = slab_create(self, kind, size, taken);
    if (!is_out_of_memory(status)) return status;

    os_lock(&self->lock);
    *taken = take_free_block(self, kind, size, SIZE_MAX);
    error_set("cannot allocate %zu bytes on %s, where this context's buffers hold %llu of %llu bytes (%s)", size,
              self->context->device->info.name, (unsigned long long)self->stats.live_bytes,
              (unsigned long long)self->context->device->facts->memory_size, ambi_error_message());
    os_unlock(&self->lock);
    return *taken ? AMBI_OK : status;
}

ambi_status pool_allocate(pool *self, ambi_memory_kind kind, size_t size, allocation *result) {
    size_t block_size = block_size_for(self, size);
    os_lock(&self->lock);
    block *taken = take_free_block(self, kind, block_size, largest_slab_for(self, block_size));
    if (!taken) {
        os_unlock(&self->lock);
        TRY(take_new_slab(self, kind, block_size, &taken));
        os_lock(&self->lock);
    }
    taken->usage = usage_pending(self->context, taken->usage);
    if (self->splits_slabs) heap_shrink(&self->heaps[kind], taken, block_size);
    *result = (allocation){
        .inherited = taken->usage,
        .slab_size = taken->slab_size,
        .size = size,
        .block = taken,
        .window = take_cached_window(self, taken),
    };
    self->stats.buffers_created++;
    self->stats.live_bytes += size;
    if (self->stats.live_bytes > self->stats.peak_live_bytes) self->stats.peak_live_bytes = self->stats.live_bytes;
    os_unlock(&self->lock);

    ambi_status status = result->window ? AMBI_OK : window_create(self->context, taken, &result->window);
    if (status != AMBI_OK) {
        pool_free(self, result, (usage){0});
        *result = (allocation){0};
        return status;
    }
    result->memory = result->window->memory;
    result->serial = result->window->serial;
    return AMBI_OK;
}

/* Asking the driver may take a kernel, so one answer serves all of a slab's windows. */
ambi_status pool_find_address(pool *self, const allocation *taken, uint64_t *address) {
    const window *asked = taken->window;
    slab *whole = asked->slab;
    _Atomic uint64_t *start = asked->memory == whole->memory ? &whole->address : &whole->start_of_windows;
    if (!atomic_load(start)) {
        TRY(BACKEND(self->context, find_address, self->context->driver, asked->memory, address));
        atomic_store(start, *address - asked->offset);
    }
    *address = atomic_load(start) + asked->offset;
    return AMBI_OK;
}

void pool_free(pool *self, const allocation *freed, usage use) {
    block *taken = freed->block;
    use = usage_merge(use, usage_read(&self->context->indirect_usage));
    if (freed->window) usage_note(&freed->window->base.usage, use);

    os_lock(&self->lock);
    self->stats.live_bytes -= freed->size;
    window **slot = window_slot(self, taken);
    object *evicted = (object *)*slot;
    if (evicted) evicted->next_retired = NULL;
    *slot = freed->window;

    taken->usage = usage_merge(taken->usage, use);
    block *joined = heap_give(&self->heaps[taken->slab->kind], taken);
    if (block_is_whole_slab(joined)) list_as_empty(self, joined);
    while (self->empty_bytes > self->cache_limit) evict_oldest(self, usage_of_any_memory(self->context), &evicted);
    os_unlock(&self->lock);
    release_all(evicted);
}

/* ---- The pool ---- */

ambi_status pool_create(ambi_context *context, uint64_t cache_limit, pool **created) {
    const backend_device *facts = context->device->facts;
    const setting_word words[] = {
        {"auto", !facts->checks_allocations}, {"on", true}, {"off", false}, {"1", true}, {"0", false}, {NULL, 0}};
    int is_on;
    TRY(setting_read("AMBI_POOL", words, &is_on));
    pool *self = calloc(1, sizeof *self);
    if (!self) return fail_host_memory();
    self->context = context;
    self->alignment = 1; /* with that, and no cache, each buffer is a new slab of exactly its size */
    if (is_on) {
        self->alignment = facts->alignment > MIN_ALIGNMENT ? facts->alignment : MIN_ALIGNMENT;
        self->splits_slabs = !facts->lacks_windows;
        self->gap = context->checks_bounds ? GAP_FOR_CHECKS : 0;
        self->cache_limit = cache_limit ? cache_limit : facts->memory_size / 4;
    }
    os_mutex_init(&self->lock);
    *created = self;
    return AMBI_OK;
}

void pool_destroy(pool *self) {
    if (!self) return;
    free_empty_slabs(self, UINT64_MAX);
    os_mutex_destroy(&self->lock);
    free(self);
}

ambi_memory_stats pool_stats(pool *self) {
    os_lock(&self->lock);
    ambi_memory_stats stats = self->stats;
    os_unlock(&self->lock);
    stats.reserved_bytes = atomic_load(&self->reserved_bytes);
    return stats;
}
