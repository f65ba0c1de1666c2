/* From a buffer to its address, and back. */
#include "runtime/memory/address_book.h"
#include "runtime/memory/live_buffers.h"

#include <stdlib.h>

struct buffer_address {
    range_node bytes;      /* goes one past the end, since an address may point there */
    range_node allocation; /* used only for the caller's own memory: the pool names its slabs itself */
};

ambi_status buffer_find_address(ambi_buffer *root, uint64_t *address) {
    ambi_context *context = root->base.context;
    if (!context->backend->address)
        return root->storage.block ? pool_find_address(context->pool, &root->storage, address)
                                   : BACKEND(context, find_address, context->driver, root->storage.memory, address);
    *address = context->backend->address(root->storage.memory);
    return AMBI_OK;
}

static ambi_status give_out_address(ambi_buffer *root) {
    ambi_context *context = root->base.context;
    uint64_t address;
    TRY(buffer_find_address(root, &address));
    struct buffer_address *entry = calloc(1, sizeof *entry);
    if (!entry) return fail_host_memory();
    entry->bytes = (range_node){.start = address, .end = address + root->size + 1, .owner = root};
    address_book_add_buffer(context, &entry->bytes, root->storage.inherited);
    if (!root->storage.block && context->device->facts->needs_allocations_named)
        address_book_add_allocation(context, &entry->allocation, address);

    struct buffer_address *none = NULL;
    if (!atomic_compare_exchange_strong(&root->address, &none, entry))
        buffer_withdraw_address(root, entry); /* another thread was first */
    live_buffers_note_change(context);
    return AMBI_OK;
}

void buffer_withdraw_address(ambi_buffer *root, struct buffer_address *entry) {
    address_book_remove_buffer(root->base.context, &entry->bytes);
    usage_note(&root->base.usage, address_book_remove_allocation(root->base.context, &entry->allocation));
    free(entry);
}

ambi_status ambi_buffer_get_address(ambi_buffer *buffer, uint64_t *address) {
    REQUIRE(address);
    TRY(handle_enter(buffer, &buffer_type));
    const ambi_device_info *info = &buffer->base.context->device->info;
    if (!info->has_addresses)
        return fail(AMBI_ERROR_UNSUPPORTED,
                    "the driver of %s gives buffers no lasting address; pass the buffer as an argument, and store "
                    "offsets into it",
                    info->name);
    ambi_buffer *root = buffer->root;
    if (!atomic_load(&root->address)) TRY(give_out_address(root));
    if (buffer->mirror) atomic_store(&root->has_changed, true); /* any kernel may write to it from now on */
    *address = atomic_load(&root->address)->bytes.start + buffer->offset;
    return AMBI_OK;
}

/* The mirror that holds the view's first byte, or its last one if the view is empty, with a reference; or NULL. */
static mirror *find_mirror(const ambi_buffer *view) {
    ambi_context *context = view->base.context;
    uintptr_t host = (uintptr_t)view->root->wrapped + view->offset - !view->size;
    const range_node *found = NULL;
    os_lock(&context->lock);
    do found = range_tree_find(context->mirrors, host, host + 1, found);
    while (found && ((const mirror *)found->owner)->root != view->root);
    mirror *owner = found ? found->owner : NULL;
    if (owner) object_retain(&owner->base);
    os_unlock(&context->lock);
    return owner;
}

ambi_status buffer_at_address(ambi_context *context, uint64_t address, ambi_buffer **view) {
    address_match match = address_book_find(context, address);
    ambi_buffer *root = match.root;
    if (!root)
        return fail(
            AMBI_ERROR_NOT_FOUND,
            "the address 0x%llx lies in no live buffer of this context for which ambi_buffer_get_address() was called",
            (unsigned long long)address);
    *view = buffer_create_view(root, match.offset, root->size - match.offset);
    object_release(&root->base);
    if (!*view) return AMBI_ERROR_OUT_OF_HOST_MEMORY;
    (*view)->stands_for_address = true;
    (*view)->may_mean_another = match.has_others;
    if (root->wrapped && root->storage.block) (*view)->mirror = find_mirror(*view);
    return AMBI_OK;
}
