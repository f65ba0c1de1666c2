#include "runtime/memory/alias.h"

/* 0 unless the device works on the caller's own host memory. */
static uintptr_t host_address(const ambi_buffer *root) {
    if (root->storage.block) return 0;
    return (uintptr_t)(root->wrapped ? root->wrapped : root->origin.host);
}

os_pages alias_find_pages(ambi_buffer *root) {
    if (atomic_load(&root->knows_pages)) return root->pages;
    os_pages found = os_find_pages(host_address(root), root->size);
    os_mutex *lock = &root->base.context->lock;
    os_lock(lock);
    if (!atomic_load(&root->knows_pages)) root->pages = found;
    atomic_store(&root->knows_pages, true);
    os_unlock(lock);
    return found;
}

overlap overlap_of_bytes(byte_range a, byte_range b) {
    if (!bytes_overlap(a, b)) return OVERLAP_NONE;
    return a.start == b.start && a.end == b.end ? OVERLAP_EXACT : OVERLAP_PARTIAL;
}

static byte_range bytes_at(const backend_memory *memory, uintptr_t start, size_t size) {
    return (byte_range){memory, start, start + size};
}

/* In terms of the memory that an adopted buffer was made from. */
static byte_range original_bytes(const ambi_buffer *buffer, size_t size) {
    const backend_origin *origin = &buffer->root->origin;
    if (origin->host) return bytes_at(NULL, (uintptr_t)origin->host + buffer->offset, size);
    if (origin->whole) return bytes_at(origin->whole, origin->offset + buffer->offset, size);
    return buffer_bytes(buffer, 0, size);
}

static os_pages pages_of_view(const ambi_buffer *buffer, size_t size) {
    os_pages pages = alias_find_pages(buffer->root);
    if (pages.kind == OS_PAGES_MIXED) return os_find_pages(host_address(buffer->root) + buffer->offset, size);
    pages.offset += buffer->offset;
    return pages;
}

static overlap overlap_in_a_file(const ambi_buffer *a, size_t a_size, const ambi_buffer *b, size_t b_size) {
    if (!host_address(a->root) || !host_address(b->root)) return OVERLAP_NONE;
    os_pages one = pages_of_view(a, a_size);
    if (one.kind != OS_PAGES_SHARED) return OVERLAP_NONE;
    os_pages other = pages_of_view(b, b_size);
    if (other.kind != OS_PAGES_SHARED || one.device != other.device || one.file != other.file) return OVERLAP_NONE;
    return overlap_of_bytes(bytes_at(NULL, one.offset, a_size), bytes_at(NULL, other.offset, b_size));
}

overlap overlap_of_buffers(const ambi_buffer *a, size_t a_size, const ambi_buffer *b, size_t b_size) {
    overlap found = overlap_of_bytes(buffer_bytes(a, 0, a_size), buffer_bytes(b, 0, b_size));
    if (found != OVERLAP_NONE || (a->root->storage.block && b->root->storage.block)) return found;
    found = overlap_of_bytes(original_bytes(a, a_size), original_bytes(b, b_size));
    return found != OVERLAP_NONE ? found : overlap_in_a_file(a, a_size, b, b_size);
}
