#include "runtime/memory/mapping.h"

#include <stdlib.h>

enum { MAX_LEFT_OPEN = 64 };

static void mapping_destroy(object *base) {
    mapping *self = (mapping *)base;
    if (self->owns_address) os_free_aligned(self->address);
}

static size_t mapping_on_last_release(object *base) {
    const mapping *self = (mapping *)base;
    return self->owns_address ? self->size : 0;
}

static const object_type mapping_type = {"mapping", sizeof(mapping), mapping_destroy, mapping_on_last_release};

mapping *mapping_create(stream *runner, size_t offset, size_t size, ambi_access access) {
    object_collect(runner->context);
    mapping *range = object_create(&mapping_type, runner->context);
    if (!range) return NULL;
    range->stream = runner;
    range->offset = offset;
    range->size = size;
    range->access = access;
    return range;
}

/* Commands that are already queued may read or write the mapped address, so its memory has to outlast them. */
void mapping_end(stream *runner, ambi_buffer *root, mapping *range) {
    usage_note(mapping_is_in_place(root, range) ? &root->base.usage : &range->base.usage, stream_so_far(runner));
    object_release(&range->base);
}

/* ---- The user's open mappings ---- */

static range_node **tree_for(ambi_buffer *root, const mapping *range) {
    return range->access & AMBI_ACCESS_WRITE ? &root->mappings.writers : &root->mappings.readers;
}

/* OpenCL refuses a mapping that overlaps one for writing, and of two copies the one unmapped last would win. */
bool mapping_claim_bytes(ambi_buffer *root, mapping *range) {
    ambi_context *context = root->base.context;
    size_t start = range->offset, end = start + range->size;
    range->bytes = (range_node){.start = start, .end = end, .serial = context_next_serial(context), .owner = range};
    os_lock(&context->lock);
    bool clashes = range_tree_find(root->mappings.writers, start, end, NULL) ||
                   ((range->access & AMBI_ACCESS_WRITE) && range_tree_find(root->mappings.readers, start, end, NULL));
    if (!clashes) {
        if (range->size > 0) range_tree_add(tree_for(root, range), &range->bytes);
        if (range->size > 0 && buffer_is_wrapped_in_place(root)) {
            range->in_host = range->bytes;
            range->in_host.start += (uintptr_t)root->wrapped;
            range->in_host.end += (uintptr_t)root->wrapped;
            range_tree_add(&context->mapped_wraps, &range->in_host);
        }
        root->mappings.count++;
        context->mappings_and_mirrors++;
    }
    os_unlock(&context->lock);
    return !clashes;
}

void mapping_free_bytes(ambi_buffer *root, mapping *range) {
    ambi_context *context = root->base.context;
    os_lock(&context->lock);
    if (range->size > 0) range_tree_remove(tree_for(root, range), &range->bytes);
    if (range->in_host.owner) range_tree_remove(&context->mapped_wraps, &range->in_host);
    root->mappings.count--;
    context->mappings_and_mirrors--;
    os_unlock(&context->lock);
}

void mapping_remember_address(ambi_buffer *root, mapping *range) {
    uintptr_t address = (uintptr_t)range->address;
    range->at_address =
        (range_node){.start = address, .end = address + 1, .serial = range->bytes.serial, .owner = range};
    os_lock(&root->base.context->lock);
    range_tree_add(&root->mappings.by_address, &range->at_address);
    os_unlock(&root->base.context->lock);
}

mapping *mapping_forget_address(ambi_buffer *root, const void *address) {
    os_lock(&root->base.context->lock);
    range_node *found = range_tree_find(root->mappings.by_address, (uintptr_t)address, (uintptr_t)address + 1, NULL);
    if (found) range_tree_remove(&root->mappings.by_address, found);
    os_unlock(&root->base.context->lock);
    return found ? found->owner : NULL;
}

/* ---- In the driver ---- */

ambi_status mapping_stop_in_place(stream *runner, ambi_buffer *root, const mapping *range) {
    if (!runner->context->backend->unmap || range->is_closed_early) return AMBI_OK;
    usage_note(&root->base.usage, stream_begin(runner));
    return stream_end_unthrottled(runner,
                                  BACKEND(runner->context, unmap, runner->queue, root->storage.memory, range->address));
}

ambi_status mapping_start_in_place(stream *runner, ambi_buffer *root, mapping *range) {
    TRY(buffer_order(root, runner));
    usage_note(&root->base.usage, stream_begin(runner));
    TRY(stream_end(runner, BACKEND(runner->context, map, runner->queue, root->storage.memory, range->offset,
                                   range->size, range->access, &range->address)));
    /* A driver that keeps addresses is slow with many open mappings, so the rest are closed at once, if that works. */
    bool may_close = runner->context->device->facts->keeps_addresses && (root->storage.block || root->wrapped);
    if (may_close && root->mappings.count > MAX_LEFT_OPEN)
        range->is_closed_early = mapping_stop_in_place(runner, root, range) == AMBI_OK;
    return AMBI_OK;
}

void buffer_abandon_mappings(ambi_buffer *root) {
    for (range_node *first; (first = range_tree_find(root->mappings.by_address, 0, UINTPTR_MAX, NULL));) {
        mapping *range = first->owner;
        range_tree_remove(&root->mappings.by_address, first);
        mapping_free_bytes(root, range);
        /* The memory's next owner must not find it mapped. */
        if (mapping_is_in_place(root, range) && context_check(root->base.context) == AMBI_OK)
            (void)RETRY_OR_LOSE(root->base.context, mapping_stop_in_place(range->stream, root, range));
        mapping_end(range->stream, root, range);
    }
}
