/* Gives out Level Zero's own handles, and takes an application's. */
#include "backends/level_zero/objects.h"

#include <stdlib.h>

void *level_zero_context_expose(backend_context *context) {
    return ((level_zero_context *)context)->handle;
}

/* An empty command, which leaves a barrier before what the application appends and asks for one after it. */
ambi_status level_zero_queue_expose(backend_queue *opaque, void **native) {
    level_zero_queue *queue = (level_zero_queue *)opaque;
    TRY(level_zero_command_end(queue, level_zero_command_begin(queue, ENGINE_COMPUTE, NULL), NULL));
    *native = level_zero_list(queue);
    return AMBI_OK;
}

void *level_zero_memory_expose(backend_memory *memory) {
    return ((level_zero_memory *)memory)->pointer;
}

ambi_status level_zero_queue_adopt(backend_context *context, void *native, backend_queue **adopted) {
    level_zero_queue shape = {
        .context = (level_zero_context *)context,
        .lists[ENGINE_COMPUTE] = native,
        .is_adopted = true,
        .needs_barrier = true,
    };
    return level_zero_queue_open(shape, adopted);
}

ambi_status level_zero_memory_adopt(backend_context *opaque, void *native, backend_adopted *adopted) {
    const level_zero_context *context = (level_zero_context *)opaque;
    ze_memory_allocation_properties_t properties = {.stype = ZE_STRUCTURE_TYPE_MEMORY_ALLOCATION_PROPERTIES};
    ze_device_handle_t device = NULL;
    TRY(ZE_CALL(zeMemGetAllocProperties, context->handle, native, &properties, &device));
    if (properties.type == ZE_MEMORY_TYPE_UNKNOWN ||
        (properties.type == ZE_MEMORY_TYPE_DEVICE && device != context->device))
        return fail(AMBI_ERROR_INVALID_ARGUMENT,
                    "%p is not in an allocation of this context and device; ambi_buffer_wrap() takes ordinary memory",
                    native);
    void *start;
    size_t whole;
    TRY(ZE_CALL(zeMemGetAddressRange, context->handle, native, &start, &whole));

    level_zero_memory *memory = malloc(sizeof *memory);
    if (!memory) return fail_host_memory();
    *memory = (level_zero_memory){
        .pointer = native,
        .kind = properties.type == ZE_MEMORY_TYPE_HOST ? AMBI_MEMORY_HOST : AMBI_MEMORY_DEVICE,
        .is_window = true,
        .needs_copy_kernel = level_zero_needs_copy_kernel(context, whole),
    };
    *adopted = (backend_adopted){.memory = (backend_memory *)memory,
                                 .kind = memory->kind,
                                 .size = whole - (size_t)(memory->pointer - (char *)start),
                                 .allocation_size = whole};
    return AMBI_OK;
}
