#include "runtime/memory/address_book.h"

#include <stdlib.h>

struct address_book {
    os_mutex lock; /* for all of it; the versions may be read without it */
    range_node *buffers;
    usage inherited;
    _Atomic uint64_t inherited_version;
    range_node *allocations;
    size_t allocation_count;
    _Atomic uint64_t allocations_version;
};

ambi_status address_book_create(address_book **created) {
    *created = calloc(1, sizeof **created);
    if (!*created) return fail_host_memory();
    os_mutex_init(&(*created)->lock);
    return AMBI_OK;
}

void address_book_destroy(address_book *self) {
    if (!self) return;
    os_mutex_destroy(&self->lock);
    free(self);
}

/* ---- Buffers ---- */

void address_book_add_buffer(ambi_context *context, range_node *node, usage inherited) {
    address_book *self = context->addresses;
    node->serial = context_next_serial(context);
    inherited = usage_pending(context, inherited);
    os_lock(&self->lock);
    range_tree_add(&self->buffers, node);
    self->inherited = usage_merge(usage_pending(context, self->inherited), inherited);
    if (inherited.streams) self->inherited_version++;
    os_unlock(&self->lock);
}

void address_book_remove_buffer(ambi_context *context, range_node *node) {
    address_book *self = context->addresses;
    os_lock(&self->lock);
    range_tree_remove(&self->buffers, node);
    os_unlock(&self->lock);
}

/* Of several, the one that goes on furthest is the likeliest to be meant. */
address_match address_book_find(ambi_context *context, uint64_t address) {
    address_book *self = context->addresses;
    const range_node *best = NULL;
    address_match match = {0};
    os_lock(&self->lock);
    for (const range_node *each = NULL; (each = range_tree_find(self->buffers, address, address + 1, each));) {
        match.has_others = best;
        if (!best || each->end > best->end) best = each;
    }
    if (best && object_try_retain(best->owner)) {
        match.root = best->owner;
        match.offset = address - best->start;
    }
    os_unlock(&self->lock);
    return match;
}

ambi_status address_book_order(stream *runner) {
    address_book *self = runner->context->addresses;
    uint64_t version = atomic_load(&self->inherited_version);
    if (LIKELY(atomic_load(&runner->followed_version) >= version)) return AMBI_OK;
    os_lock(&self->lock);
    usage earlier = self->inherited;
    os_unlock(&self->lock);
    TRY(stream_follow(runner, earlier));
    atomic_raise(&runner->followed_version, version);
    return AMBI_OK;
}

/* ---- Allocations ---- */

void address_book_add_allocation(ambi_context *context, range_node *node, uint64_t address) {
    address_book *self = context->addresses;
    *node = (range_node){.start = address, .end = address + 1, .serial = context_next_serial(context)};
    os_lock(&self->lock);
    range_tree_add(&self->allocations, node);
    self->allocation_count++;
    self->allocations_version++;
    os_unlock(&self->lock);
}

/* A launch notes its usage and then reads the version, and this does the reverse. So one of them sees the other. */
usage address_book_remove_allocation(ambi_context *context, range_node *node) {
    if (!node->serial) return (usage){0};
    address_book *self = context->addresses;
    os_lock(&self->lock);
    range_tree_remove(&self->allocations, node);
    self->allocation_count--;
    self->allocations_version++;
    os_unlock(&self->lock);
    return usage_read(&context->indirect_usage);
}

ambi_status address_book_name_allocations(ambi_context *context, backend_kernel *kernel, uint64_t *version) {
    address_book *self = context->addresses;
    if (LIKELY(atomic_load(&self->allocations_version) == *version)) return AMBI_OK;
    os_lock(&self->lock);
    uint64_t current = atomic_load(&self->allocations_version);
    uint64_t *addresses = calloc(self->allocation_count + 1, sizeof *addresses);
    size_t count = 0;
    for (const range_node *each = NULL; addresses && (each = range_tree_find(self->allocations, 0, UINTPTR_MAX, each));)
        addresses[count++] = each->start;
    os_unlock(&self->lock);
    if (!addresses) return fail_host_memory();
    ambi_status status = BACKEND(context, name_allocations, context->driver, kernel, addresses, count);
    free(addresses);
    if (status == AMBI_OK) *version = current;
    return status;
}
