#include "runtime/memory/live_buffers.h"

#include "runtime/core/kernel_faults.h"

#include <stdlib.h>

enum {
    MOST_QUARANTINED = 1024,
    QUARANTINE_BYTES = 256 << 20, /* older buffers leave when there is more */
    NULL_REACH = 1 << 12,         /* an address below this is taken for an offset from null */
    REACH = 1 << 16,              /* and one this near to a buffer for an offset from that */
};

typedef struct {
    allocation storage;
    usage use;
    uint64_t address;
} quarantined;

struct live_buffers {
    _Atomic uint64_t version; /* from 1 */
    os_mutex lock;            /* for the rest, and the buffers' links */
    ambi_buffer *newest;
    size_t count;
    quarantined ring[MOST_QUARANTINED];
    size_t oldest, quarantined_count, quarantined_bytes;
};

ambi_status live_buffers_create(live_buffers **created) {
    *created = calloc(1, sizeof **created);
    if (!*created) return fail_host_memory();
    os_mutex_init(&(*created)->lock);
    atomic_init(&(*created)->version, 1);
    return AMBI_OK;
}

void live_buffers_destroy(ambi_context *context) {
    if (!context->live_buffers) return;
    live_buffers_end_quarantine(context);
    os_mutex_destroy(&context->live_buffers->lock);
    free(context->live_buffers);
    context->live_buffers = NULL;
}

void live_buffers_note_change(ambi_context *context) {
    if (context->live_buffers) context->live_buffers->version++;
}

void live_buffers_link(ambi_buffer *root) {
    live_buffers *self = root->base.context->live_buffers;
    os_lock(&self->lock);
    root->is_live = true;
    root->older = self->newest;
    if (root->older) root->older->newer = root;
    self->newest = root;
    self->count++;
    self->version++;
    os_unlock(&self->lock);
}

void live_buffers_unlink(ambi_buffer *root) {
    live_buffers *self = root->base.context->live_buffers;
    os_lock(&self->lock);
    root->is_live = false;
    root->was_shared = atomic_load(&root->address) != NULL;
    if (root->older) root->older->newer = root->newer;
    *(root->newer ? &root->newer->older : &self->newest) = root->older;
    self->count--;
    self->version++;
    os_unlock(&self->lock);
}

/* ---- The quarantine ---- */

/* Frees the oldest until no more than so many, of so many bytes, are left. Then it takes `arrival`, if there is one. */
static void make_room(ambi_context *context, size_t most, size_t most_bytes, const quarantined *arrival) {
    live_buffers *self = context->live_buffers;
    os_lock(&self->lock);
    while (self->quarantined_count > most || self->quarantined_bytes > most_bytes) {
        quarantined leaving = self->ring[self->oldest];
        self->oldest = (self->oldest + 1) % MOST_QUARANTINED;
        self->quarantined_count--;
        self->quarantined_bytes -= leaving.storage.size;
        os_unlock(&self->lock); /* freeing may destroy other buffers */
        pool_free(context->pool, &leaving.storage, leaving.use);
        os_lock(&self->lock);
    }
    if (arrival) {
        self->ring[(self->oldest + self->quarantined_count++) % MOST_QUARANTINED] = *arrival;
        self->quarantined_bytes += arrival->storage.size;
    }
    self->version++;
    os_unlock(&self->lock);
}

void live_buffers_quarantine(ambi_buffer *root) {
    ambi_context *context = root->base.context;
    quarantined arrival = {root->storage, usage_read(&root->base.usage), 0};
    if (root->size <= QUARANTINE_BYTES && buffer_find_address(root, &arrival.address) == AMBI_OK)
        make_room(context, MOST_QUARANTINED - 1, QUARANTINE_BYTES - root->size, &arrival);
    else
        pool_free(context->pool, &arrival.storage, arrival.use);
}

void live_buffers_end_quarantine(ambi_context *context) {
    if (context->live_buffers) make_room(context, 0, 0, NULL);
}

/* ---- The table ---- */

typedef struct {
    spirv_region *items;
    size_t count;
} region_list;

static ambi_status list_buffers(const live_buffers *self, region_list *found) {
    found->items = calloc(self->count + self->quarantined_count + 1, sizeof *found->items);
    if (!found->items) return fail_host_memory();
    for (ambi_buffer *each = self->newest; each; each = each->older) {
        spirv_region region = {0, 0, each->size, SPIRV_ORIGIN_BUFFER, atomic_load(&each->address) != NULL};
        ambi_status status = buffer_find_address(each, &region.start);
        if (status == AMBI_ERROR_UNSUPPORTED) continue;
        TRY(status);
        found->items[found->count++] = region;
    }
    for (size_t i = 0; i < self->quarantined_count; i++) {
        const quarantined *each = &self->ring[(self->oldest + i) % MOST_QUARANTINED];
        found->items[found->count++] = (spirv_region){0, each->address, each->storage.size, SPIRV_ORIGIN_RELEASED, 0};
    }
    return AMBI_OK;
}

static int compare_starts(const void *left, const void *right) {
    uint64_t a = ((const spirv_region *)left)->start, b = ((const spirv_region *)right)->start;
    return (a > b) - (a < b);
}

/* Buffers that overlap or touch become one, since a pointer could belong to either. */
static void join_neighbours(region_list *buffers) {
    size_t count = 0;
    for (const spirv_region *each = buffers->items; each < buffers->items + buffers->count; each++) {
        spirv_region *last = count ? &buffers->items[count - 1] : NULL;
        if (!last || each->start > last->start + last->size || each->origin != last->origin) {
            buffers->items[count++] = *each;
            continue;
        }
        if (each->start + each->size > last->start + last->size) last->size = each->start + each->size - last->start;
        last->is_shared |= each->is_shared;
    }
    buffers->count = count;
}

/* Two buffers share the gap between them. What is far from all is nowhere. */
static void add_rows(region_list *table, const region_list *buffers) {
    uint64_t end = NULL_REACH; /* of the last buffer */
    for (const spirv_region *each = buffers->items; each < buffers->items + buffers->count; each++) {
        uint64_t gap = each->start > end ? each->start - end : 0;
        spirv_region *row = &table->items[table->count++];
        *row = *each;
        row->from = each->start - (gap / 2 < REACH ? gap / 2 : REACH);
        if (row->origin == SPIRV_ORIGIN_RELEASED) row->size = 0;
        end = each->start + each->size;
        if (each + 1 == buffers->items + buffers->count || each[1].start > end + (uint64_t)2 * REACH)
            table->items[table->count++] = (spirv_region){.from = end + REACH, .origin = SPIRV_ORIGIN_NOWHERE};
    }
}

/* Where the driver gives no addresses, a pointer that is not null may lead anywhere. */
static ambi_status make_table(ambi_context *context, region_list *table) {
    live_buffers *self = context->live_buffers;
    bool has_addresses = context->device->info.has_addresses;
    region_list buffers = {0};
    os_lock(&self->lock);
    ambi_status status = has_addresses ? list_buffers(self, &buffers) : AMBI_OK;
    os_unlock(&self->lock);
    if (status == AMBI_OK && !(table->items = calloc(2 * buffers.count + 3, sizeof *table->items)))
        status = fail_host_memory();
    if (status == AMBI_OK) {
        table->items[1] = (spirv_region){.origin = SPIRV_ORIGIN_NULL};
        table->items[2] = (spirv_region){NULL_REACH, 0, has_addresses ? 0 : UINT64_MAX,
                                         has_addresses ? SPIRV_ORIGIN_NOWHERE : SPIRV_ORIGIN_UNKNOWN, 0};
        table->count = 3;
        if (buffers.count) {
            qsort(buffers.items, buffers.count, sizeof *buffers.items, compare_starts);
            join_neighbours(&buffers);
            add_rows(table, &buffers);
        }
        table->items[0].size = table->count - 1;
    }
    free(buffers.items);
    return status;
}

static ambi_status enlarge(const stream *runner, size_t size) {
    ambi_context *context = runner->context;
    fault_watch *watch = runner->faults;
    backend_memory *memory;
    TRY(BACKEND(context, drain, runner->queue));
    TRY(BACKEND(context, allocate, context->driver, AMBI_MEMORY_DEVICE, size, &memory));
    if (watch->regions) context->backend->deallocate(context->driver, watch->regions);
    watch->regions = memory;
    watch->regions_size = size;
    watch->regions_serial = context_next_serial(context);
    return AMBI_OK;
}

static ambi_status send_table(const stream *runner, region_list table) {
    ambi_context *context = runner->context;
    size_t size = table.count * sizeof *table.items;
    if (size > runner->faults->regions_size) TRY(enlarge(runner, 2 * size));
    backend_copy copy = {.to = {runner->faults->regions, NULL, 0, size, size},
                         .from = {NULL, table.items, 0, size, size},
                         .extent = {size, 1, 1}};
    TRY(BACKEND(context, copy, runner->queue, &copy, NULL));
    return RETRY_OR_LOSE(context, BACKEND(context, drain, runner->queue));
}

ambi_status live_buffers_tabulate(const stream *runner, backend_memory **table) {
    uint64_t version = atomic_load(&runner->context->live_buffers->version);
    if (runner->faults->regions_version != version) {
        region_list rows = {0};
        ambi_status status = make_table(runner->context, &rows);
        if (status == AMBI_OK) status = send_table(runner, rows);
        free(rows.items);
        TRY(status);
        runner->faults->regions_version = version;
    }
    *table = runner->faults->regions;
    return AMBI_OK;
}
