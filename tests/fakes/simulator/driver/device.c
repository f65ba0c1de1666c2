/* The two profiles, and the queries that describe them. */
#include "device.h"
#include "allocation.h"

#include "context.h"
#include "mutation.h"
#include "settings.h"

#include <stdio.h>

enum { VENDOR_INTEL = 0x8086, GLOBAL_TIMESTAMP_BITS = 36 };

#define COMPUTE_ENGINE                                                                                                 \
    { .computes = true, .copies = true, .queue_count = 1, .max_fill_pattern = SIZE_MAX }
#define KERNEL_ENGINE                                                                                                  \
    { .computes = true, .queue_count = 1 }
#define COPY_ENGINE(queues, pattern)                                                                                   \
    { .copies = true, .queue_count = (queues), .max_fill_pattern = (pattern) }

/* Nothing says that group 0 computes, or that a group which does also copies. */
static const sim_device discrete_devices[DEVICE_COUNT] = {
    {"Level Zero discrete GPU 0 (simulated)", 0, 0xFFD0, 1024, true, {COPY_ENGINE(1, 16), COMPUTE_ENGINE}, 2},
    {"Level Zero discrete GPU 1 (simulated)",
     1,
     0xFFD0,
     1024,
     true,
     {KERNEL_ENGINE, COMPUTE_ENGINE, COPY_ENGINE(2, 1)},
     3},
};
static const sim_device integrated_devices[DEVICE_COUNT] = {
    {"Level Zero integrated GPU 0 (simulated)", 0, 0xFF10, 256, false, {COMPUTE_ENGINE}, 1},
    {"Level Zero integrated GPU 1 (simulated)", 1, 0xFF10, 256, false, {COMPUTE_ENGINE}, 1},
};

static const sim_device *devices(void) {
    return settings.is_discrete ? discrete_devices : integrated_devices;
}

ze_device_handle_t device_handle_of(const sim_device *device) {
    return (ze_device_handle_t)device;
}

const sim_device *device_find(ze_device_handle_t handle) {
    for (uint32_t i = 0; i < DEVICE_COUNT; i++) {
        if (handle == device_handle_of(&devices()[i])) return &devices()[i];
    }
    breach(RULE_HANDLE, "the device handle %p never came from this driver", (void *)handle);
}

const sim_engine *device_engine(const sim_device *device, uint32_t ordinal) {
    REQUIRE(ordinal < device->engine_count, RULE_ENGINE, "there is no queue group %u", ordinal);
    return &device->engines[ordinal];
}

uint32_t device_mask_of(uint32_t count, const ze_device_handle_t *handles) {
    if (count == 0) return (1u << DEVICE_COUNT) - 1;
    REQUIRE(handles, RULE_ARGUMENT, "a count of devices without a list of them");
    uint32_t mask = 0;
    for (uint32_t i = 0; i < count; i++) mask |= device_bit(device_find(handles[i]));
    return mask;
}

static ze_result_t simDeviceGet(ze_driver_handle_t driver, uint32_t *count, ze_device_handle_t *handles) {
    SIM_CALL();
    driver_require(driver);
    uint32_t asked = *count;
    uint32_t written = settle_count(count, DEVICE_COUNT, handles);
    for (uint32_t i = 0; i < written; i++) handles[i] = device_handle_of(&devices()[i]);
    if (written > 0 && !settings.is_recent_driver) *count = asked; /* 22.43 does not lower an oversized count */
    return ZE_RESULT_SUCCESS;
}

/* The structure is of version 1.15, and has the bytes after the usual two fields. */
static void tell_free_memory(const sim_device *device, ze_base_properties_t *next) {
    enum { USABLE_MEMORY = 0x20041 };
    for (; next && settings.is_current_driver; next = next->pNext)
        if ((uint32_t)next->stype == USABLE_MEMORY) *(uint64_t *)(next + 1) = memory_left(device);
}

static ze_result_t simDeviceGetProperties(ze_device_handle_t handle, ze_device_properties_t *properties) {
    SIM_CALL();
    const sim_device *device = device_find(handle);
    bool wants_frequency = properties && properties->stype == ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES_1_2;
    if (!wants_frequency) REQUIRE_STRUCTURE(properties, DEVICE_PROPERTIES);
    *properties = (ze_device_properties_t){
        .stype = properties->stype,
        .pNext = properties->pNext,
        .type = ZE_DEVICE_TYPE_GPU,
        .vendorId = VENDOR_INTEL,
        .deviceId = settings.device_id ? settings.device_id : device->id,
        .flags = settings.is_discrete ? 0 : ZE_DEVICE_PROPERTY_FLAG_INTEGRATED,
        .coreClockRate = 1000,
        .maxMemAllocSize = settings.memory_bytes < MAX_ALLOCATION ? settings.memory_bytes : MAX_ALLOCATION,
        .maxHardwareContexts = 65536,
        .numThreadsPerEU = 8,
        .physicalEUSimdWidth = 8,
        .numEUsPerSubslice = 8,
        .numSubslicesPerSlice = 2,
        .numSlices = 1,
        .timerResolution = wants_frequency ? TICKS_PER_SECOND : NANOSECONDS_PER_SECOND / TICKS_PER_SECOND,
        .timestampValidBits = GLOBAL_TIMESTAMP_BITS,
        .kernelTimestampValidBits = KERNEL_TIMESTAMP_BITS,
    };
    mutation_describe_device(properties->pNext);
    tell_free_memory(device, properties->pNext);
    snprintf((char *)properties->uuid.id, sizeof properties->uuid.id, "ambi-sim-%04x-%c", (uint16_t)device->id,
             (char)('0' + device->index));
    snprintf(properties->name, sizeof properties->name, "%s", device->name);
    return ZE_RESULT_SUCCESS;
}

static ze_result_t simDeviceGetComputeProperties(ze_device_handle_t handle,
                                                 ze_device_compute_properties_t *properties) {
    SIM_CALL();
    const sim_device *device = device_find(handle);
    REQUIRE_STRUCTURE(properties, DEVICE_COMPUTE_PROPERTIES);
    properties->maxTotalGroupSize = device->max_group_size;
    properties->maxGroupSizeX = properties->maxGroupSizeY = properties->maxGroupSizeZ = device->max_group_size;
    properties->maxGroupCountX = properties->maxGroupCountY = properties->maxGroupCountZ = MAX_GROUP_COUNT;
    properties->maxSharedLocalMemory = MAX_LOCAL_MEMORY;
    properties->numSubGroupSizes = 3;
    for (uint32_t i = 0; i < properties->numSubGroupSizes; i++) properties->subGroupSizes[i] = 8U << i;
    return ZE_RESULT_SUCCESS;
}

static ze_result_t simDeviceGetModuleProperties(ze_device_handle_t handle, ze_device_module_properties_t *properties) {
    const ze_device_fp_flags_t ieee = ZE_DEVICE_FP_FLAG_DENORM | ZE_DEVICE_FP_FLAG_INF_NAN | ZE_DEVICE_FP_FLAG_FMA |
                                      ZE_DEVICE_FP_FLAG_ROUND_TO_NEAREST | ZE_DEVICE_FP_FLAG_ROUND_TO_ZERO |
                                      ZE_DEVICE_FP_FLAG_ROUND_TO_INF;
    SIM_CALL();
    const sim_device *device = device_find(handle);
    REQUIRE_STRUCTURE(properties, DEVICE_MODULE_PROPERTIES);
    *properties = (ze_device_module_properties_t){
        .stype = properties->stype,
        .pNext = properties->pNext,
        .spirvVersionSupported = driver_spirv_version(),
        .flags = ZE_DEVICE_MODULE_FLAG_FP16 | ZE_DEVICE_MODULE_FLAG_INT64_ATOMICS |
                 (device->has_fp64 ? ZE_DEVICE_MODULE_FLAG_FP64 : 0),
        .fp16flags = ieee,
        .fp32flags = ieee,
        .fp64flags = device->has_fp64 ? ieee : 0,
        .maxArgumentsSize = 1024,
        .printfBufferSize = 4 * MIB,
    };
    return ZE_RESULT_SUCCESS;
}

static ze_result_t simDeviceGetCommandQueueGroupProperties(ze_device_handle_t handle, uint32_t *count,
                                                           ze_command_queue_group_properties_t *groups) {
    SIM_CALL();
    const sim_device *device = device_find(handle);
    uint32_t written = settle_count(count, device->engine_count, groups);
    for (uint32_t i = 0; i < written; i++) {
        const sim_engine *engine = &device->engines[i];
        REQUIRE_STRUCTURE(groups + i, COMMAND_QUEUE_GROUP_PROPERTIES);
        groups[i].flags = (engine->copies ? ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COPY : 0) |
                          (engine->computes ? ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COMPUTE : 0);
        groups[i].maxMemoryFillPatternSize = engine->max_fill_pattern;
        groups[i].numQueues = engine->queue_count;
    }
    return ZE_RESULT_SUCCESS;
}

static ze_result_t simDeviceGetMemoryProperties(ze_device_handle_t handle, uint32_t *count,
                                                ze_device_memory_properties_t *properties) {
    SIM_CALL();
    device_find(handle);
    if (settle_count(count, 1, properties) == 0) return ZE_RESULT_SUCCESS;
    REQUIRE_STRUCTURE(properties, DEVICE_MEMORY_PROPERTIES);
    *properties = (ze_device_memory_properties_t){
        .stype = properties->stype, .pNext = properties->pNext, .totalSize = settings.memory_bytes, .name = "DDR"};
    return ZE_RESULT_SUCCESS;
}

static ze_result_t simDeviceGetImageProperties(ze_device_handle_t handle, ze_device_image_properties_t *properties) {
    SIM_CALL();
    device_find(handle);
    REQUIRE_STRUCTURE(properties, DEVICE_IMAGE_PROPERTIES);
    *properties = (ze_device_image_properties_t){
        .stype = properties->stype,
        .pNext = properties->pNext,
        .maxImageDims1D = MAX_IMAGE_SIZE,
        .maxImageDims2D = MAX_IMAGE_SIZE,
        .maxImageDims3D = MAX_IMAGE_SIZE_3D,
        .maxSamplers = 16,
        .maxReadImageArgs = 128,
        .maxWriteImageArgs = 128,
    };
    return ZE_RESULT_SUCCESS;
}

static ze_result_t simDevicePciGetPropertiesExt(ze_device_handle_t handle, ze_pci_ext_properties_t *properties) {
    SIM_CALL();
    const sim_device *device = device_find(handle);
    REQUIRE_STRUCTURE(properties, PCI_EXT_PROPERTIES);
    if (!settings.is_discrete) return ZE_RESULT_ERROR_UNINITIALIZED;
    properties->address = (ze_pci_address_ext_t){.bus = 0x1a + device->index};
    return ZE_RESULT_SUCCESS;
}

/* The device has recovered once the program has destroyed its lost contexts. */
static ze_result_t simDeviceGetStatus(ze_device_handle_t handle) {
    SIM_CALL();
    device_find(handle);
    return context_any_lost() ? ZE_RESULT_ERROR_DEVICE_LOST : ZE_RESULT_SUCCESS;
}

DEFINE_TABLE(Device, ze_device_dditable_t, .pfnGet = simDeviceGet, .pfnGetProperties = simDeviceGetProperties,
             .pfnGetComputeProperties = simDeviceGetComputeProperties,
             .pfnGetModuleProperties = simDeviceGetModuleProperties,
             .pfnGetCommandQueueGroupProperties = simDeviceGetCommandQueueGroupProperties,
             .pfnGetMemoryProperties = simDeviceGetMemoryProperties,
             .pfnGetImageProperties = simDeviceGetImageProperties, .pfnGetStatus = simDeviceGetStatus,
             .pfnPciGetPropertiesExt = simDevicePciGetPropertiesExt)
