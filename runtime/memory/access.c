/* Checks each use of a buffer against its open mappings, and notes writes to mirrors. */
#include "runtime/memory/buffer.h"

/* Memory that is wrapped in place may be mapped through another buffer that wraps it, so it goes by its address. */
static ambi_status check_unmapped(buffer_use use) {
    ambi_buffer *root = use.buffer->root;
    ambi_context *context = root->base.context;
    uintptr_t address = buffer_is_wrapped_in_place(root) ? (uintptr_t)root->wrapped : 0;
    if (!address && !root->mappings.count) return AMBI_OK;
    uintptr_t start = address + use.offset, end = start + use.size;
    os_lock(&context->lock);
    const range_node *mapped =
        range_tree_find(address ? context->mapped_wraps : root->mappings.writers, start, end, NULL);
    if (!mapped && !address) mapped = range_tree_find(root->mappings.readers, start, end, NULL);
    size_t first = (mapped && mapped->start > start ? mapped->start : start) - address;
    os_unlock(&context->lock);
    if (!mapped) return AMBI_OK;
    return fail(AMBI_ERROR_INVALID_ARGUMENT, "the buffer is mapped at offset %zu; call ambi_unmap() first",
                first - use.buffer->offset);
}

ambi_status buffer_check_single_copy(buffer_use use) {
    ambi_buffer *root = use.buffer->root;
    ambi_context *context = root->base.context;
    if (!use.writes || !use.buffer->mirror || !atomic_load(&context->has_duplicate_copies)) return AMBI_OK;
    uintptr_t start = (uintptr_t)root->wrapped + use.offset;
    const range_node *other = NULL;
    os_lock(&context->lock);
    do other = range_tree_find(context->mirrors, start, start + use.size, other);
    while (other && ((const mirror *)other->owner)->root == root);
    os_unlock(&context->lock);
    if (!other) return AMBI_OK;
    return fail(AMBI_ERROR_INVALID_ARGUMENT,
                "the memory to be written is wrapped twice, and %s has a copy for each buffer; wrap all of it first, "
                "and then its parts",
                context->device->info.name);
}

ambi_status buffer_check_access(buffer_use use) {
    TRY(check_unmapped(use));
    mirror *mirrored = use.buffer->mirror;
    if (!mirrored || !use.writes) return AMBI_OK;
    TRY(buffer_check_single_copy(use));
    atomic_store(&use.buffer->root->has_changed, true);
    if (!atomic_load(&mirrored->handles)) atomic_store(&mirrored->needs_write_back, true);
    return AMBI_OK;
}
