/* Device, host and shared allocations. */
#include "allocation.h"

#include "context.h"
#include "device.h"
#include "settings.h"
#include "stream.h"

/* One for each device, and the last for memory that belongs to none. */
static uint64_t bytes_in_use[DEVICE_COUNT + 1];

static uint64_t *account_of(const sim_device *device) {
    return &bytes_in_use[device ? device->index : DEVICE_COUNT];
}

uint64_t memory_left(const sim_device *device) {
    return settings.memory_bytes - *account_of(device);
}

sim_allocation *memory_find(const void *address, size_t size) {
    sim_allocation *allocation = pages_find(address);
    if (!allocation) return NULL;
    REQUIRE(!allocation->object.is_destroyed, RULE_LIFETIME, "%p is in memory from ze%s that has been freed", address,
            allocation->object.created_in);
    size_t offset = (uintptr_t)address - (uintptr_t)allocation->base;
    REQUIRE(offset <= allocation->size && size <= allocation->size - offset, RULE_BOUNDS,
            "%zu bytes at offset %td do not fit an allocation of %zu bytes", size, (ptrdiff_t)offset, allocation->size);
    return allocation;
}

sim_allocation *memory_require(const sim_context *context, const sim_device *device, const void *address, size_t size,
                               sim_rule rule) {
    sim_allocation *allocation = memory_find(address, size);
    REQUIRE(allocation, rule, "%p is not in a Level Zero allocation", address);
    object_require_usable(&allocation->object, context, device);
    return allocation;
}

static bool relaxes_size_limit(const void *extensions) {
    for (const ze_base_desc_t *next = extensions; next; next = next->pNext) {
        if (next->stype != ZE_STRUCTURE_TYPE_RELAXED_ALLOCATION_LIMITS_EXP_DESC) continue;
        return ((const ze_relaxed_allocation_limits_exp_desc_t *)next)->flags &
               ZE_RELAXED_ALLOCATION_LIMITS_EXP_FLAG_MAX_SIZE;
    }
    return false;
}

static ze_result_t allocate(sim_context *context, const sim_device *device, ze_memory_type_t type,
                            const void *extensions, size_t size, size_t alignment, void **address) {
    REQUIRE(size > 0, RULE_ARGUMENT, "an allocation of 0 bytes");
    REQUIRE(alignment == 0 || is_power_of_two(alignment), RULE_ARGUMENT, "the alignment %zu is not a power of two",
            alignment);
    ze_result_t out_of_memory = device ? ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY : ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY;
    ze_result_t result = context_admit(context, out_of_memory);
    if (result != ZE_RESULT_SUCCESS) return result;
    if (size > MAX_ALLOCATION && !relaxes_size_limit(extensions)) return ZE_RESULT_ERROR_UNSUPPORTED_SIZE;
    if (alignment > GIB) return ZE_RESULT_ERROR_UNSUPPORTED_ALIGNMENT;
    if (size > memory_left(device)) return out_of_memory;

    sim_allocation *allocation = object_create(AMBI_SIM_ALLOCATION, sizeof *allocation, &context->object, device);
    allocation->type = type;
    allocation->size = size;
    if (!pages_map(allocation, alignment)) {
        call_claim(&allocation->object);
        object_destroy(&allocation->object);
        return out_of_memory;
    }
    *account_of(device) += size;
    counts.allocated_bytes += size;
    *address = allocation->base;
    return ZE_RESULT_SUCCESS;
}

static void require_device_desc(const ze_device_mem_alloc_desc_t *desc) {
    REQUIRE_STRUCTURE(desc, DEVICE_MEM_ALLOC_DESC);
    REQUIRE_FLAGS(desc->flags, 2 * ZE_DEVICE_MEM_ALLOC_FLAG_BIAS_INITIAL_PLACEMENT - 1);
    REQUIRE(desc->ordinal == 0, RULE_ARGUMENT, "the device has no memory with ordinal %u", desc->ordinal);
}

static void require_host_desc(const ze_host_mem_alloc_desc_t *desc) {
    REQUIRE_STRUCTURE(desc, HOST_MEM_ALLOC_DESC);
    REQUIRE_FLAGS(desc->flags, 2 * ZE_HOST_MEM_ALLOC_FLAG_BIAS_INITIAL_PLACEMENT - 1);
}

static ze_result_t simMemAllocDevice(ze_context_handle_t handle, const ze_device_mem_alloc_desc_t *desc, size_t size,
                                     size_t alignment, ze_device_handle_t device, void **address) {
    SIM_CALL();
    sim_context *context = object_find(AMBI_SIM_CONTEXT, handle);
    require_device_desc(desc);
    return allocate(context, device_find(device), ZE_MEMORY_TYPE_DEVICE, desc->pNext, size, alignment, address);
}

static ze_result_t simMemAllocHost(ze_context_handle_t handle, const ze_host_mem_alloc_desc_t *desc, size_t size,
                                   size_t alignment, void **address) {
    SIM_CALL();
    sim_context *context = object_find(AMBI_SIM_CONTEXT, handle);
    require_host_desc(desc);
    return allocate(context, NULL, ZE_MEMORY_TYPE_HOST, desc->pNext, size, alignment, address);
}

static ze_result_t simMemAllocShared(ze_context_handle_t handle, const ze_device_mem_alloc_desc_t *device_desc,
                                     const ze_host_mem_alloc_desc_t *host_desc, size_t size, size_t alignment,
                                     ze_device_handle_t device, void **address) {
    SIM_CALL();
    sim_context *context = object_find(AMBI_SIM_CONTEXT, handle);
    require_device_desc(device_desc);
    require_host_desc(host_desc);
    REQUIRE(device, RULE_OWNERSHIP, "shared memory needs a device, since none has cross-device shared access");
    return allocate(context, device_find(device), ZE_MEMORY_TYPE_SHARED, device_desc->pNext, size, alignment, address);
}

static ze_result_t simMemFree(ze_context_handle_t handle, void *address) {
    SIM_CALL();
    const sim_context *context = object_find(AMBI_SIM_CONTEXT, handle);
    sim_allocation *allocation = memory_find(address, 0);
    REQUIRE(allocation && allocation->base == address, RULE_ARGUMENT, "%p is not the start of an allocation", address);
    object_require_usable(&allocation->object, context, allocation->object.device);
    object_require_idle(&allocation->object, RULE_LIFETIME, "freed");
    /* Without VM_BIND, Intel's drivers name what is resident in every submission. */
    counts.stalls += (allocation->resident_mask && any_stream_computes(NULL)) || any_stream_names_all_memory();
    call_claim(&allocation->object);
    object_destroy(&allocation->object);
    *account_of(allocation->object.device) -= allocation->size;
    counts.allocated_bytes -= allocation->size;
    pages_unmap(allocation);
    return ZE_RESULT_SUCCESS;
}

/* A query may be about any address at all. */
static const sim_allocation *find_in_context(ze_context_handle_t handle, const void *address) {
    const sim_context *context = object_find(AMBI_SIM_CONTEXT, handle);
    const sim_allocation *allocation = pages_find(address);
    if (!allocation || allocation->object.is_destroyed || allocation->object.context != context) return NULL;
    return (uintptr_t)address - (uintptr_t)allocation->base < allocation->size ? allocation : NULL;
}

static ze_result_t simMemGetAllocProperties(ze_context_handle_t handle, const void *address,
                                            ze_memory_allocation_properties_t *properties, ze_device_handle_t *device) {
    SIM_CALL();
    const sim_allocation *allocation = find_in_context(handle, address);
    REQUIRE_STRUCTURE(properties, MEMORY_ALLOCATION_PROPERTIES);
    properties->type = allocation ? allocation->type : ZE_MEMORY_TYPE_UNKNOWN;
    properties->id = allocation ? (uintptr_t)allocation->object.handle : 0;
    properties->pageSize = 4 * KIB;
    if (device) *device = device_handle_of(allocation ? allocation->object.device : NULL);
    return ZE_RESULT_SUCCESS;
}

static ze_result_t simMemGetAddressRange(ze_context_handle_t handle, const void *address, void **base, size_t *size) {
    SIM_CALL();
    const sim_allocation *allocation = find_in_context(handle, address);
    if (!allocation) return ZE_RESULT_ERROR_UNKNOWN;
    if (base) *base = allocation->base;
    if (size) *size = allocation->size;
    return ZE_RESULT_SUCCESS;
}

DEFINE_TABLE(Mem, ze_mem_dditable_t, .pfnAllocDevice = simMemAllocDevice, .pfnAllocHost = simMemAllocHost,
             .pfnAllocShared = simMemAllocShared, .pfnFree = simMemFree,
             .pfnGetAllocProperties = simMemGetAllocProperties, .pfnGetAddressRange = simMemGetAddressRange)
