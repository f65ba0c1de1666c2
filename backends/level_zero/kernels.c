/* Kernels, their arguments, and launching them. */
#include "backends/level_zero/objects.h"

#include <stdlib.h>
#include <string.h>

/* The group size and the offset are state of the driver's kernel, so they are set only when they change. */
typedef struct {
    ze_kernel_handle_t handle;
    uint32_t group[3];
    uint32_t offset[3];
    bool prints;
} level_zero_kernel;

static ambi_status find_limits(const level_zero_context *context, ze_kernel_handle_t kernel,
                               backend_kernel_limits *limits) {
    ze_kernel_properties_t properties = {.stype = ZE_STRUCTURE_TYPE_KERNEL_PROPERTIES};
    TRY(ZE_CALL(zeKernelGetProperties, kernel, &properties));

    /* A kernel that needs many registers is compiled narrower, and then has smaller groups than the device allows. */
    size_t device_limit = context->description->target.max_group_size;
    size_t own_limit = (size_t)properties.maxSubgroupSize * properties.maxNumSubgroups;
    limits->max_group_size = own_limit > 0 && own_limit < device_limit ? own_limit : device_limit;
    limits->group_size_multiple = properties.maxSubgroupSize > 0 ? properties.maxSubgroupSize : 1;
    limits->local_memory_size = properties.localMemSize;
    limits->private_memory_size = (size_t)properties.privateMemSize + properties.spillMemSize;
    limits->sub_group_size = properties.maxSubgroupSize;
    return AMBI_OK;
}

ambi_status level_zero_kernel_create(backend_context *context, backend_program *program, const char *name,
                                     const spirv_kernel *signature, backend_kernel **created,
                                     backend_kernel_limits *limits) {
    level_zero_kernel *kernel = calloc(1, sizeof *kernel);
    if (!kernel) return fail_host_memory();
    ze_kernel_desc_t desc = {.stype = ZE_STRUCTURE_TYPE_KERNEL_DESC, .pKernelName = name};
    ze_result_t result = ze.zeKernelCreate((ze_module_handle_t)program, &desc, &kernel->handle);
    const backend_device *device = ((level_zero_context *)context)->description;
    ambi_status status = result == ZE_RESULT_ERROR_INVALID_GROUP_SIZE_DIMENSION
                             ? fail(AMBI_ERROR_UNSUPPORTED,
                                    "kernel \"%s\" requires larger groups than %s can run it in", name, device->name)
                             : level_zero_status("zeKernelCreate", result);
    if (status != AMBI_OK) {
        free(kernel);
        return status;
    }

    kernel->prints = signature && signature->prints;
    status = find_limits((level_zero_context *)context, kernel->handle, limits);
    if (status == AMBI_OK && signature && signature->follows_pointers)
        status = ZE_CALL(zeKernelSetIndirectAccess, kernel->handle,
                         ZE_KERNEL_INDIRECT_ACCESS_FLAG_HOST | ZE_KERNEL_INDIRECT_ACCESS_FLAG_DEVICE |
                             ZE_KERNEL_INDIRECT_ACCESS_FLAG_SHARED);
    if (status == AMBI_OK)
        *created = (backend_kernel *)kernel;
    else
        level_zero_kernel_destroy(context, (backend_kernel *)kernel);
    return status;
}

void level_zero_kernel_destroy(backend_context *context, backend_kernel *kernel) {
    (void)context;
    ZE_RELEASE(zeKernelDestroy, ((level_zero_kernel *)kernel)->handle);
    free(kernel);
}

ambi_status level_zero_set_argument(backend_kernel *opaque, uint32_t index, const backend_argument *argument) {
    ze_kernel_handle_t kernel = ((level_zero_kernel *)opaque)->handle;
    switch (argument->kind) {
    case AMBI_ARG_BUFFER: {
        /* A null buffer is no value at all: drivers refuse a pointer to a null pointer. */
        const level_zero_memory *memory = argument->object;
        const void *pointer = memory ? memory->pointer + argument->offset : NULL;
        return ZE_CALL(zeKernelSetArgumentValue, kernel, index, sizeof pointer, memory ? &pointer : NULL);
    }
    case AMBI_ARG_IMAGE:
    case AMBI_ARG_SAMPLER:
        return ZE_CALL(zeKernelSetArgumentValue, kernel, index, sizeof argument->object, &argument->object);
    case AMBI_ARG_LOCAL: return ZE_CALL(zeKernelSetArgumentValue, kernel, index, argument->size, NULL);
    default: return ZE_CALL(zeKernelSetArgumentValue, kernel, index, argument->size, argument->object);
    }
}

static ambi_status set_grid(level_zero_kernel *kernel, const backend_grid *grid) {
    uint32_t group[3] = {(uint32_t)grid->group[0], (uint32_t)grid->group[1], (uint32_t)grid->group[2]};
    if (memcmp(group, kernel->group, sizeof group) != 0) {
        memset(kernel->group, 0, sizeof group); /* unknown, if the driver refuses */
        TRY(ZE_CALL(zeKernelSetGroupSize, kernel->handle, group[0], group[1], group[2]));
        memcpy(kernel->group, group, sizeof group);
    }
    uint32_t offset[3] = {(uint32_t)grid->offset[0], (uint32_t)grid->offset[1], (uint32_t)grid->offset[2]};
    if (memcmp(offset, kernel->offset, sizeof offset) != 0) {
        TRY(ZE_CALL(zeKernelSetGlobalOffsetExp, kernel->handle, offset[0], offset[1], offset[2]));
        memcpy(kernel->offset, offset, sizeof offset);
    }
    return AMBI_OK;
}

static ambi_status append_launch(level_zero_queue *queue, const level_zero_kernel *kernel, const backend_grid *grid,
                                 level_zero_event *event) {
    ze_group_count_t groups = {(uint32_t)(grid->global[0] / grid->group[0]),
                               (uint32_t)(grid->global[1] / grid->group[1]),
                               (uint32_t)(grid->global[2] / grid->group[2])};
    TRY(level_zero_single_command_begin(queue, ENGINE_COMPUTE, NULL));
    ze_event_handle_t signal = event ? event->handle : NULL;
    if (event) level_zero_event_join_list(event, queue);
    TRY(ZE_APPEND(zeCommandListAppendLaunchKernel, level_zero_list(queue), kernel->handle, &groups, signal,
                  AWAITED(queue)));

    /* Intel's drivers print when the host waits for the kernel's own event, from a buffer that its next launch reuses.
     */
    return kernel->prints && event ? level_zero_event_wait((backend_event *)event) : AMBI_OK;
}

/* A timed launch signals its own event, which has the kernel's times without the barriers around it. */
ambi_status level_zero_launch(backend_queue *opaque_queue, backend_kernel *opaque_kernel, const backend_grid *grid,
                              backend_event **timed) {
    level_zero_queue *queue = (level_zero_queue *)opaque_queue;
    level_zero_kernel *kernel = (level_zero_kernel *)opaque_kernel;
    level_zero_event *event = NULL;
    TRY(set_grid(kernel, grid));
    if (timed || kernel->prints)
        TRY(level_zero_event_take(queue->context, timed ? EVENT_TIMING : EVENT_ORDERING, &event));

    ambi_status status = level_zero_command_end(queue, append_launch(queue, kernel, grid, event), NULL);
    if (status == AMBI_OK && timed)
        *timed = (backend_event *)event;
    else
        level_zero_event_release(event);
    return status;
}
