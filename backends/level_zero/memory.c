/* Allocations, windows into them, mapping, and pinned host memory. */
#include "backends/level_zero/objects.h"

#include <stdlib.h>

/* Intel's drivers may cut a small allocation from a pool, and evicting it would take the others from running kernels.
 */
enum { MAX_POOLED_BY_DRIVER = 2 << 20 };

/* A card's memory is otherwise backed at its first use, and running out would fail some later launch. Not every driver
 * has this call. What stays resident is named in every submission, so freeing it would wait for the whole GPU.
 *
 * Appends are stopped from before the allocation. For kernels that follow pointers, Intel's drivers make it resident
 * only once, at the next append, and the eviction would undo that. */
static ambi_status check_room(const level_zero_context *context, void *pointer, size_t size) {
    ze_result_t result = ze.zeContextMakeMemoryResident(context->handle, context->device, pointer, size);
    if (result == ZE_RESULT_ERROR_UNINITIALIZED || result == ZE_RESULT_ERROR_UNSUPPORTED_FEATURE) return AMBI_OK;
    TRY(level_zero_status("zeContextMakeMemoryResident", result));
    ZE_RELEASE(zeContextEvictMemory, context->handle, context->device, pointer, size);
    return AMBI_OK;
}

/* On a discrete card a shared allocation moves as a whole when the host touches any of it, even while kernels use
 * other windows of it. It also takes over SIGSEGV, and makes system calls fail. So there it is device memory, which
 * the runtime copies when it is mapped. */
static ambi_memory_kind kind_to_allocate(const level_zero_context *context, ambi_memory_kind kind) {
    return kind == AMBI_MEMORY_SHARED && !context->description->shares_host_memory ? AMBI_MEMORY_DEVICE : kind;
}

static ambi_status ask_driver(const level_zero_context *context, ambi_memory_kind kind, size_t size, void **pointer) {
    ze_relaxed_allocation_limits_exp_desc_t relaxed = {.stype = ZE_STRUCTURE_TYPE_RELAXED_ALLOCATION_LIMITS_EXP_DESC,
                                                       .flags = ZE_RELAXED_ALLOCATION_LIMITS_EXP_FLAG_MAX_SIZE};
    const void *limits = size > context->ordinary_allocation_limit ? &relaxed : NULL;
    ze_device_mem_alloc_desc_t device = {.stype = ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC, .pNext = limits};
    ze_host_mem_alloc_desc_t host = {.stype = ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC};
    size_t alignment = context->description->alignment;
    if (kind == AMBI_MEMORY_DEVICE)
        return ZE_CALL(zeMemAllocDevice, context->handle, &device, size, alignment, context->device, pointer);
    if (kind == AMBI_MEMORY_SHARED)
        return ZE_CALL(zeMemAllocShared, context->handle, &device, &host, size, alignment, context->device, pointer);
    host.pNext = limits;
    return ZE_CALL(zeMemAllocHost, context->handle, &host, size, alignment, pointer);
}

static ambi_status allocate_and_check(const level_zero_context *context, ambi_memory_kind kind, size_t size,
                                      bool checks_room, void **pointer) {
    TRY(ask_driver(context, kind, size, pointer));
    ambi_status status = AMBI_OK;
    if ((uintptr_t)*pointer % context->description->alignment != 0)
        status = fail(AMBI_ERROR_DRIVER, "the Level Zero driver ignored an alignment of %zu bytes; update it",
                      context->description->alignment);
    else if (checks_room)
        status = check_room(context, *pointer, size);
    if (status != AMBI_OK) ZE_RELEASE(zeMemFree, context->handle, *pointer);
    return status;
}

static ambi_status allocate_bytes(const level_zero_context *context, ambi_memory_kind kind, size_t size,
                                  void **pointer) {
    bool is_on_card = kind == AMBI_MEMORY_DEVICE && !context->description->shares_host_memory;
    bool checks_room = is_on_card && size > MAX_POOLED_BY_DRIVER && level_zero_stop_appends();
    ambi_status status = allocate_and_check(context, kind, size, checks_room, pointer);
    if (checks_room) level_zero_resume_appends();
    return status;
}

/* A driver whose ordinary limit is past 4 GiB uses 64-bit addresses throughout. */
static level_zero_memory describe(level_zero_context *context, void *pointer, ambi_memory_kind kind, size_t whole) {
    bool is_large = whole > FOUR_GIB && context->ordinary_allocation_limit <= FOUR_GIB;
    if (is_large && kind != AMBI_MEMORY_DEVICE) atomic_store(&context->has_large_mappable_memory, true);
    return (level_zero_memory){.pointer = pointer, .kind = kind, .needs_copy_kernel = is_large};
}

ambi_status level_zero_find_memory(level_zero_context *context, void *pointer, level_zero_memory *memory, void **start,
                                   size_t *whole) {
    ze_memory_allocation_properties_t properties = {.stype = ZE_STRUCTURE_TYPE_MEMORY_ALLOCATION_PROPERTIES};
    ze_device_handle_t device = NULL;
    *whole = 0;
    TRY(ZE_CALL(zeMemGetAllocProperties, context->handle, pointer, &properties, &device));
    bool is_foreign = properties.type == ZE_MEMORY_TYPE_UNKNOWN ||
                      (properties.type == ZE_MEMORY_TYPE_DEVICE && device != context->device);
    if (!is_foreign) TRY(ZE_CALL(zeMemGetAddressRange, context->handle, pointer, start, whole));
    ambi_memory_kind kind = properties.type == ZE_MEMORY_TYPE_HOST ? AMBI_MEMORY_HOST : AMBI_MEMORY_DEVICE;
    *memory = describe(context, pointer, kind, *whole);
    memory->is_window = true;
    return AMBI_OK;
}

ambi_status level_zero_allocate(backend_context *opaque, ambi_memory_kind kind, size_t size, backend_memory **created) {
    level_zero_context *context = (level_zero_context *)opaque;
    level_zero_memory *memory = malloc(sizeof *memory);
    if (!memory) return fail_host_memory();
    void *pointer = NULL;
    kind = kind_to_allocate(context, kind);
    ambi_status status = allocate_bytes(context, kind, size, &pointer);
    if (status != AMBI_OK) {
        free(memory);
        return status;
    }
    *memory = describe(context, pointer, kind, size);
    *created = (backend_memory *)memory;
    return AMBI_OK;
}

ambi_status level_zero_window(backend_context *context, backend_memory *allocation, size_t offset, size_t size,
                              backend_memory **created) {
    (void)context;
    (void)size;
    level_zero_memory *window = malloc(sizeof *window);
    if (!window) return fail_host_memory();
    *window = *(const level_zero_memory *)allocation;
    window->pointer += offset;
    window->is_window = true;
    *created = (backend_memory *)window;
    return AMBI_OK;
}

void level_zero_memory_destroy(backend_context *context, backend_memory *opaque) {
    level_zero_memory *memory = (level_zero_memory *)opaque;
    if (!memory->is_window) ZE_RELEASE(zeMemFree, ((level_zero_context *)context)->handle, memory->pointer);
    free(memory);
}

uint64_t level_zero_address(const backend_memory *memory) {
    return (uintptr_t)((const level_zero_memory *)memory)->pointer;
}

bool level_zero_can_map(const backend_context *context, ambi_memory_kind kind) {
    return kind_to_allocate((const level_zero_context *)context, kind) != AMBI_MEMORY_DEVICE;
}

/* The host can always reach mappable memory, and the marker that follows flushes the device's caches. */
ambi_status level_zero_map(backend_queue *queue, backend_memory *memory, size_t offset, size_t size, ambi_access access,
                           void **address) {
    (void)queue;
    (void)size;
    (void)access;
    *address = ((level_zero_memory *)memory)->pointer + offset;
    return AMBI_OK;
}

ambi_status level_zero_pin(backend_context *context, size_t size, backend_pinned *pinned) {
    *pinned = (backend_pinned){0};
    return allocate_bytes((level_zero_context *)context, AMBI_MEMORY_HOST, size, &pinned->host);
}

void level_zero_unpin(backend_context *context, backend_pinned pinned) {
    ZE_RELEASE(zeMemFree, ((level_zero_context *)context)->handle, pinned.host);
}
