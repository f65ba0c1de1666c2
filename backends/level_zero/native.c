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
    queue->is_exposed = true;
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
        .is_exposed = true,
        .needs_barrier = true,
    };
    return level_zero_queue_open(shape, adopted);
}

ambi_status level_zero_memory_adopt(backend_context *context, void *native, backend_adopted *adopted) {
    level_zero_memory found;
    void *start;
    size_t whole;
    TRY(level_zero_find_memory((level_zero_context *)context, native, &found, &start, &whole));
    if (whole == 0)
        return fail(AMBI_ERROR_INVALID_ARGUMENT,
                    "%p is not in an allocation of this context and device; ambi_buffer_wrap() takes ordinary memory",
                    native);

    level_zero_memory *memory = malloc(sizeof *memory);
    if (!memory) return fail_host_memory();
    *memory = found;
    *adopted = (backend_adopted){.memory = (backend_memory *)memory,
                                 .kind = memory->kind,
                                 .size = whole - (size_t)(memory->pointer - (char *)start),
                                 .allocation_size = whole};
    return AMBI_OK;
}
