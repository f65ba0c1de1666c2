#include "runtime/transfer/wrap.h"

#include "runtime/memory/live_buffers.h"
#include "runtime/transfer/pack.h"
#include "runtime/transfer/transfer.h"

#include <stdlib.h>
#include <string.h>

/* ---- Bringing changes back ---- */

/* Leaves out what is mapped for writing, where the host's bytes are the newer. With no queue it waits. */
static ambi_status write_back(ambi_queue *queue, ambi_buffer *root, uintptr_t host_start, uintptr_t host_end) {
    ambi_context *context = root->base.context;
    char *host = root->wrapped;
    for (size_t at = host_start - (uintptr_t)host, end = host_end - (uintptr_t)host; at < end;) {
        os_lock(&context->lock);
        const range_node *mapped = range_tree_find(root->mappings.writers, at, end, NULL);
        size_t stop = mapped ? mapped->start : end, next = mapped ? mapped->end : end;
        os_unlock(&context->lock);
        if (root->saved_at_exit)
            copy_changed_pages(host + at, root->saved_at_exit + at, stop - at);
        else if (at < stop)
            TRY(queue ? transfer_linear(queue, root, at, host + at, stop - at, TRANSFER_CHANGES_TO_HOST)
                      : transfer_on_own_queue(root, at, host + at, stop - at, TRANSFER_CHANGES_TO_HOST));
        at = next;
    }
    return AMBI_OK;
}

/* A kernel may also reach the copy through a stored address. */
static ambi_status await_work(ambi_buffer *root) {
    ambi_context *context = root->base.context;
    return usage_wait(context, usage_merge(usage_read(&root->base.usage), usage_read(&context->indirect_usage)));
}

static ambi_status write_back_now(ambi_buffer *root, uintptr_t host_start, uintptr_t host_end) {
    if (!atomic_load(&root->has_changed)) return AMBI_OK;
    if (!root->saved_at_exit) TRY(await_work(root));
    return write_back(NULL, root, host_start, host_end);
}

static ambi_status write_back_if_needed(buffer_use use, void *queue) {
    mirror *mirrored = use.buffer->mirror;
    if (!mirrored || !use.writes || !atomic_exchange(&mirrored->needs_write_back, false)) return AMBI_OK;
    return write_back(queue, use.buffer->root, mirrored->host.start, mirrored->host.end);
}

ambi_status wrap_after_replay(ambi_queue *queue, const command *replayed) {
    return command_visit_buffers(replayed, write_back_if_needed, queue);
}

/* ---- Mirrors ---- */

/* Before a handle of the mirror is released. The last one waits, and writes back. Later would be too late: the caller
 * may free the memory as soon as it knows that the work is over, which can be before Ambi knows. */
static ambi_status drop_handle(mirror *self) {
    ambi_context *context = self->base.context;
    if (process_is_forked()) return AMBI_OK;
    if (process_is_exiting() && !self->root->saved_at_exit)
        return atomic_load(&self->root->has_changed)
                   ? fail(AMBI_ERROR_DEVICE_LOST, "the process is exiting, and the wrapped memory could not be brought "
                                                  "up to date; release the buffer before exit()")
                   : AMBI_OK;
    os_lock(&context->lock);
    bool is_last = atomic_fetch_sub(&self->handles, 1) == 1;
    if (is_last) range_tree_remove(&context->mirrors, &self->host);
    os_unlock(&context->lock);
    if (!is_last || atomic_load(&context->lost)) return AMBI_OK;
    return RETRY_OR_LOSE(context, write_back_now(self->root, self->host.start, self->host.end));
}

static void mirror_destroy(object *base) {
    atomic_fetch_sub(&base->context->mappings_and_mirrors, 1);
}

static const object_type mirror_type = {"mirror", sizeof(mirror), mirror_destroy, NULL};

static ambi_status add_mirror(ambi_buffer *buffer, uintptr_t start) {
    ambi_context *context = buffer->base.context;
    mirror *self = buffer->mirror = object_create(&mirror_type, context);
    if (!self) return AMBI_ERROR_OUT_OF_HOST_MEMORY;
    atomic_fetch_add(&context->mappings_and_mirrors, 1);
    self->host = (range_node){
        .start = start, .end = start + buffer->size, .serial = context_next_serial(context), .owner = self};
    self->root = buffer->root;
    atomic_init(&self->handles, 1);
    os_lock(&context->lock);
    range_tree_add(&context->mirrors, &self->host);
    os_unlock(&context->lock);
    return AMBI_OK;
}

/* Moves `found` on to the next mirror that overlaps the range, and returns its copy with a reference; or NULL. */
static ambi_buffer *next_overlap(ambi_context *context, host_range range, range_node *found) {
    os_lock(&context->lock);
    const range_node *next = range_tree_find(context->mirrors, range.start, range.end, found->owner ? found : NULL);
    ambi_buffer *root = next ? ((const mirror *)next->owner)->root : NULL;
    if (root) {
        *found = *next;
        object_retain(&root->base);
    }
    os_unlock(&context->lock);
    return root;
}

/* The wrapped memory itself is left alone: the program may have freed it, and never release the buffer. */
void wrap_save_changes(ambi_context *context) {
    range_node found = {0};
    for (ambi_buffer *root; (root = next_overlap(context, ALL_HOST_MEMORY, &found)); object_release(&root->base)) {
        char *saved = atomic_load(&root->has_changed) && !root->saved_at_exit ? malloc(root->size) : NULL;
        if (saved && transfer_on_own_queue(root, 0, saved, root->size, TRANSFER_TO_HOST) == AMBI_OK)
            root->saved_at_exit = saved;
        else
            free(saved);
    }
}

/* ---- Wrapping ---- */

/* Memory that is wrapped again inside a mirror shares its copy, so that each buffer sees what the other writes. */
static ambi_status share_copy(ambi_buffer *root, void *memory, size_t size, ambi_buffer **buffer) {
    *buffer = buffer_create_view(root, (size_t)((char *)memory - (char *)root->wrapped), size);
    if (!*buffer) return AMBI_ERROR_OUT_OF_HOST_MEMORY;
    if (atomic_load(&root->has_changed)) return AMBI_OK;
    TRY(await_work(root)); /* the caller may be wrapping the memory again because it has new contents */
    return transfer_initialise(*buffer, memory);
}

static ambi_status wrap_a_copy(ambi_context *context, void *memory, size_t size, ambi_buffer **buffer) {
    host_range range = {(uintptr_t)memory, (uintptr_t)memory + size};
    range_node other = {0};
    bool is_duplicate = false;
    for (ambi_buffer *root; (root = next_overlap(context, range, &other)); is_duplicate = true) {
        bool is_inside = other.start <= range.start && range.end <= other.end;
        ambi_status status = is_inside ? share_copy(root, memory, size, buffer)
                                       : write_back_now(root, other.start > range.start ? other.start : range.start,
                                                        smaller(other.end, range.end));
        object_release(&root->base);
        TRY(status);
        if (is_inside) return add_mirror(*buffer, range.start);
    }
    if (is_duplicate) atomic_store(&context->has_duplicate_copies, true);
    TRY(buffer_create(context, AMBI_MEMORY_DEVICE, size, buffer));
    (*buffer)->can_map = false;
    (*buffer)->wrapped = memory;
    TRY(transfer_initialise(*buffer, memory));
    return size > 0 ? add_mirror(*buffer, range.start) : AMBI_OK;
}

static ambi_status wrap_in_place(ambi_context *context, void *memory, size_t size, ambi_buffer **buffer) {
    *buffer = buffer_create_bare(context, size);
    if (!*buffer) return AMBI_ERROR_OUT_OF_HOST_MEMORY;
    backend_memory *wrapper;
    TRY(BACKEND(context, wrap, context->driver, memory, size, &wrapper));
    (*buffer)->storage = (allocation){.memory = wrapper, .serial = context_next_serial(context), .slab_size = size};
    (*buffer)->start = (uintptr_t)memory;
    (*buffer)->can_map = true;
    (*buffer)->wrapped = memory;
    live_buffers_add(*buffer);
    return AMBI_OK;
}

/* A GPU's driver uses memory in place only if it is aligned like this. Otherwise it makes a copy of its own, which
 * nothing would write back at the release. */
static bool fits_in_place(const ambi_context *context, const void *memory, size_t size) {
    const backend_device *facts = context->device->facts;
    if (!context->backend->wrap || !facts->shares_host_memory || size == 0) return false;
    return facts->type == AMBI_DEVICE_CPU || ((uintptr_t)memory % PAGE == 0 && size % CACHE_LINE == 0);
}

ambi_status ambi_buffer_wrap(ambi_context *context, void *memory, size_t size, ambi_buffer **buffer) {
    REQUIRE_RESULT(buffer);
    TRY(handle_enter(context, &context_type));
    if (size > 0) REQUIRE(memory);
    TRY(buffer_check_size(context, size));
    ambi_buffer *self = NULL;
    ambi_status status =
        (fits_in_place(context, memory, size) ? wrap_in_place : wrap_a_copy)(context, memory, size, &self);
    *buffer = object_publish((object *)self, status);
    return status;
}

/* It is here because the last release of a mirror is a transfer. */
ambi_status ambi_buffer_release(ambi_buffer *buffer) {
    mirror *mirrored = handle_is_live(buffer, &buffer_type) ? buffer->mirror : NULL;
    ambi_status status = mirrored ? drop_handle(mirrored) : AMBI_OK;
    TRY(handle_release(buffer, &buffer_type));
    return status;
}
