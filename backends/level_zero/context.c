/* Contexts: which engines a device has, and what its driver can be trusted with. */
#include "backends/level_zero/objects.h"

#include <stdlib.h>

enum { MAX_ENGINE_GROUPS = 16 };

/* Older drivers accept the in-order flag and ignore it, so only the version tells. This is the build of Intel's
 * release 1.6.32149; Intel's drivers report every release as 1.3.BUILD. */
enum { FIRST_IN_ORDER_BUILD = 32149 };

static ambi_status find_engines(level_zero_context *context) {
    ze_command_queue_group_properties_t groups[MAX_ENGINE_GROUPS];
    uint32_t count = 0;
    TRY(ZE_CALL(zeDeviceGetCommandQueueGroupProperties, context->device, &count, NULL));
    if (count > MAX_ENGINE_GROUPS) count = MAX_ENGINE_GROUPS;
    for (uint32_t i = 0; i < MAX_ENGINE_GROUPS; i++)
        groups[i] = (ze_command_queue_group_properties_t){.stype = ZE_STRUCTURE_TYPE_COMMAND_QUEUE_GROUP_PROPERTIES};
    TRY(ZE_CALL(zeDeviceGetCommandQueueGroupProperties, context->device, &count, groups));

    /* The first group of each kind is the main one. Later copy groups serve the links between GPUs. */
    bool has_compute_engine = false;
    for (uint32_t i = 0; i < count; i++) {
        bool computes = groups[i].flags & ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COMPUTE;
        bool copies = groups[i].flags & ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COPY;
        if (computes && copies && !has_compute_engine) {
            has_compute_engine = true;
            context->compute_ordinal = i;
            context->max_fill_pattern = groups[i].maxMemoryFillPatternSize;
        } else if (copies && !computes && !context->has_copy_engine) {
            context->has_copy_engine = true;
            context->copy_ordinal = i;
        }
    }
    if (!has_compute_engine)
        return fail(AMBI_ERROR_UNSUPPORTED, "%s has no engine that both runs kernels and copies",
                    context->description->name);
    return AMBI_OK;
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
    context->keeps_order = device_properties.vendorId == INTEL_VENDOR_ID &&
                           (driver_properties.driverVersion & 0xffff) >= FIRST_IN_ORDER_BUILD;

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
