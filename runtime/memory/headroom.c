#include "runtime/memory/headroom.h"

static _Atomic uint64_t taken_bytes;

static bool is_on_the_host(const ambi_context *context) {
    return context->device->facts->type == AMBI_DEVICE_CPU;
}

ambi_status headroom_check(const ambi_context *context, size_t size) {
    if (!is_on_the_host(context) || os_could_allocate(size, CPU_DRIVER_ROOM)) return AMBI_OK;
    return fail(AMBI_ERROR_OUT_OF_DEVICE_MEMORY,
                "the system will not give the process that much, and %d MiB for the driver besides",
                CPU_DRIVER_ROOM >> 20);
}

ambi_status headroom_take(const ambi_context *context, size_t size) {
    if (!is_on_the_host(context)) return AMBI_OK;
    uint64_t before = atomic_fetch_add(&taken_bytes, size);
    ambi_status status =
        before + size <= context->device->facts->memory_size
            ? headroom_check(context, size)
            : fail(AMBI_ERROR_OUT_OF_DEVICE_MEMORY, "the process has taken %llu of the device's %llu bytes",
                   (unsigned long long)before, (unsigned long long)context->device->facts->memory_size);
    if (status != AMBI_OK) headroom_give_back(context, size);
    return status;
}

void headroom_give_back(const ambi_context *context, size_t size) {
    if (is_on_the_host(context)) atomic_fetch_sub(&taken_bytes, size);
}
