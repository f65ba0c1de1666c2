/* The backend's table, and contexts: which engines a device has, and what its driver can be trusted with. */
#include "backends/level_zero/objects.h"

#include <stdlib.h>

enum { MAX_ENGINE_GROUPS = 16 };

#define ENTRY(name) .name = level_zero_##name,

/* It has no host events. Intel's drivers hold locks while they wait for the GPU, and the thread that is to signal such
 * an event may need those locks first.
 *
 * It takes no pitched host memory, since Intel's 22.43 maps a region of that as if the rows had no gaps. */
const backend level_zero_backend = {.id = AMBI_BACKEND_LEVEL_ZERO,
                                    .name = "level_zero",
                                    .builds_for_large_buffers = true,
                                    .keeps_contexts_apart = true,
                                    .has_one_thread_queues = true,
                                    .deallocate = level_zero_memory_destroy,
                                    LEVEL_ZERO_ENTRIES(ENTRY)};

static ambi_status find_engines(level_zero_context *context) {
    ze_command_queue_group_properties_t groups[MAX_ENGINE_GROUPS];
    uint32_t count = 0;
    TRY(ZE_CALL(zeDeviceGetCommandQueueGroupProperties, context->device, &count, NULL));
    if (count > MAX_ENGINE_GROUPS) count = MAX_ENGINE_GROUPS;
    for (uint32_t i = 0; i < MAX_ENGINE_GROUPS; i++)
        groups[i] = (ze_command_queue_group_properties_t){.stype = ZE_STRUCTURE_TYPE_COMMAND_QUEUE_GROUP_PROPERTIES};
    TRY(ZE_CALL(zeDeviceGetCommandQueueGroupProperties, context->device, &count, groups));

    /* The first group of each kind is the main one. Later copy groups serve the links between GPUs. */
    for (uint32_t i = 0; i < count; i++) {
        bool computes = groups[i].flags & ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COMPUTE;
        engine_group *group = &context->engines[computes ? ENGINE_COMPUTE : ENGINE_COPY];
        if (group->count > 0 || !(groups[i].flags & ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COPY)) continue;
        *group = (engine_group){i, groups[i].numQueues};
        if (computes) context->max_fill_pattern = groups[i].maxMemoryFillPatternSize;
    }
    if (context->engines[ENGINE_COMPUTE].count == 0)
        return fail(AMBI_ERROR_UNSUPPORTED, "%s has no engine that both runs kernels and copies",
                    context->description->name);
    return AMBI_OK;
}

static bool is_ponte_vecchio(uint32_t device_id) {
    return device_id >> 4 == 0xbd || device_id >> 4 == 0xb6;
}

static ambi_status open_context(level_zero_context *context) {
    ze_driver_handle_t driver = context->description->driver;
    ze_driver_properties_t driver_properties = {.stype = ZE_STRUCTURE_TYPE_DRIVER_PROPERTIES};
    ze_device_properties_t device_properties = {.stype = ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES};
    TRY(ZE_CALL(zeDriverGetApiVersion, driver, &context->api_version));
    TRY(ZE_CALL(zeDriverGetProperties, driver, &driver_properties));
    TRY(ZE_CALL(zeDeviceGetProperties, context->device, &device_properties));
    TRY(find_engines(context));
    context->ordinary_allocation_limit = device_properties.maxMemAllocSize;
    uint32_t build = level_zero_build(device_properties.vendorId, driver_properties.driverVersion);
    context->keeps_order = build >= FIRST_BUILD_IN_ORDER;
    context->recycles_patterns = build >= FIRST_BUILD_RECYCLING_PATTERNS && ze.zeCommandListHostSynchronize;
    context->reads_on_cpu =
        device_properties.vendorId == INTEL_VENDOR_ID && is_ponte_vecchio(device_properties.deviceId);

    ze_context_desc_t desc = {.stype = ZE_STRUCTURE_TYPE_CONTEXT_DESC};
    return context->is_adopted ? AMBI_OK : ZE_CALL(zeContextCreate, driver, &desc, &context->handle);
}

ambi_status level_zero_context_create(const backend_device *device, void *native, backend_context **created) {
    level_zero_context *context = calloc(1, sizeof *context);
    if (!context) return fail_host_memory();
    context->description = device;
    context->device = device->handle;
    context->handle = native;
    context->is_adopted = native != NULL;
    ambi_status status = open_context(context);
    if (status != AMBI_OK) {
        free(context);
        return status;
    }
    os_mutex_init(&context->event_lock);
    os_mutex_init(&context->copy_kernel_lock);
    *created = (backend_context *)context;
    return AMBI_OK;
}

void level_zero_context_destroy(backend_context *opaque) {
    level_zero_context *context = (level_zero_context *)opaque;
    level_zero_copy_kernels_destroy(context);
    level_zero_event_pools_destroy(context);
    if (!context->is_adopted) ZE_RELEASE(zeContextDestroy, context->handle);
    os_mutex_destroy(&context->event_lock);
    os_mutex_destroy(&context->copy_kernel_lock);
    free(context);
}
