/* Starts the drivers, and describes every GPU that they offer. */
#include "backends/level_zero/objects.h"
#include "base/os.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The size of the widest OpenCL C type, and of the longest fill pattern. */
enum { WINDOW_ALIGNMENT = 128 };

enum { MAX_DRIVERS = 16, MAX_MEMORIES = 16 };

typedef struct {
    ze_driver_handle_t handle;
    ze_api_version_t api_version;
    uint32_t version;
    bool has_global_offset;
    bool has_relaxed_limits;
    bool has_float_atomics;
    bool tells_of_matrices;
    bool appends_lists;
    bool mutates_lists;
    bool tells_free_memory;
} driver_facts;

typedef struct {
    backend_device *devices;
    uint32_t count;
} device_list;

/* ---- Drivers ---- */

static uint32_t at_most(uint32_t count, uint32_t limit) {
    return count < limit ? count : limit;
}

/* A current loader has zeInitDrivers, but it fails unless a driver has it too. */
static uint32_t start_current_drivers(ze_driver_handle_t drivers[MAX_DRIVERS]) {
    level_zero_flags_desc types = {LEVEL_ZERO_STRUCTURE_TYPE_DRIVER_TYPES, NULL, LEVEL_ZERO_DRIVER_TYPE_GPU};
    uint32_t count = 0;
    if (!ze.zeInitDrivers || ze.zeInitDrivers(&count, NULL, &types) != ZE_RESULT_SUCCESS || count == 0) return 0;
    count = at_most(count, MAX_DRIVERS);
    return ze.zeInitDrivers(&count, drivers, &types) == ZE_RESULT_SUCCESS ? count : 0;
}

static ambi_status start_drivers(ze_driver_handle_t drivers[MAX_DRIVERS], uint32_t *count) {
    *count = start_current_drivers(drivers);
    if (*count > 0) return AMBI_OK;

    ze_result_t result = ze.zeInit(ZE_INIT_FLAG_GPU_ONLY);
    if (result == ZE_RESULT_ERROR_UNINITIALIZED) return AMBI_OK; /* no driver found a GPU */
    /* The loader remembers a failure here, so even a shortage will not pass. */
    if (level_zero_status("zeInit", result) != AMBI_OK) return AMBI_ERROR_DRIVER;
    TRY(ZE_CALL(zeDriverGet, count, NULL));
    *count = at_most(*count, MAX_DRIVERS);
    return *count > 0 ? ZE_CALL(zeDriverGet, count, drivers) : AMBI_OK;
}

static ambi_status find_extensions(driver_facts *driver) {
    uint32_t count = 0;
    TRY(ZE_CALL(zeDriverGetExtensionProperties, driver->handle, &count, NULL));
    if (count == 0) return AMBI_OK;
    ze_driver_extension_properties_t *extensions = calloc(count, sizeof *extensions);
    if (!extensions) return fail_host_memory();
    ambi_status status = ZE_CALL(zeDriverGetExtensionProperties, driver->handle, &count, extensions);
    for (uint32_t i = 0; status == AMBI_OK && i < count; i++) {
        const char *name = extensions[i].name;
        if (strcmp(name, ZE_GLOBAL_OFFSET_EXP_NAME) == 0) driver->has_global_offset = true;
        if (strcmp(name, ZE_RELAXED_ALLOCATION_LIMITS_EXP_NAME) == 0) driver->has_relaxed_limits = true;
        if (strcmp(name, ZE_FLOAT_ATOMICS_EXT_NAME) == 0) driver->has_float_atomics = true;
        if (strcmp(name, LEVEL_ZERO_DOT_PRODUCTS_NAME) == 0) driver->tells_of_matrices = true;
        if (strcmp(name, LEVEL_ZERO_LIST_APPEND_NAME) == 0) driver->appends_lists = true;
        if (strcmp(name, LEVEL_ZERO_MUTABLE_LIST_NAME) == 0) driver->mutates_lists = true;
        if (strcmp(name, LEVEL_ZERO_USABLE_MEMORY_NAME) == 0) driver->tells_free_memory = true;
    }
    free(extensions);
    return status;
}

static ambi_status describe_driver(ze_driver_handle_t handle, driver_facts *driver) {
    ze_driver_properties_t properties = {.stype = ZE_STRUCTURE_TYPE_DRIVER_PROPERTIES};
    TRY(ZE_CALL(zeDriverGetProperties, handle, &properties));
    *driver = (driver_facts){.handle = handle, .version = properties.driverVersion};
    TRY(ZE_CALL(zeDriverGetApiVersion, handle, &driver->api_version));
    return find_extensions(driver);
}

/* ---- One device ---- */

static void describe_identity(const driver_facts *driver, const ze_device_properties_t *properties,
                              backend_device *device) {
    snprintf(device->name, sizeof device->name, "%.*s", ZE_MAX_DEVICE_NAME - 1, properties->name);
    if (properties->vendorId == INTEL_VENDOR_ID)
        snprintf(device->vendor, sizeof device->vendor, "Intel");
    else
        snprintf(device->vendor, sizeof device->vendor, "PCI vendor 0x%04x", properties->vendorId);
    snprintf(device->platform, sizeof device->platform, "Level Zero %u.%u",
             ZE_MAJOR_VERSION((uint32_t)driver->api_version), ZE_MINOR_VERSION((uint32_t)driver->api_version));
    snprintf(device->driver_version, sizeof device->driver_version, "%u.%u.%u", driver->version >> 24,
             driver->version >> 16 & 0xff, driver->version & 0xffff);
    os_library_version(OS_INTEL_COMPILER, device->compiler_version, sizeof device->compiler_version);
    device->shares_host_memory = properties->flags & ZE_DEVICE_PROPERTY_FLAG_INTEGRATED;
    device->type = device->shares_host_memory ? AMBI_DEVICE_INTEGRATED_GPU : AMBI_DEVICE_DISCRETE_GPU;
    device->has_recordings = driver->appends_lists && ze.zeCommandListImmediateAppendCommandListsExp &&
                             level_zero_build(properties->vendorId, driver->version) >= FIRST_BUILD_ORDERING_LISTS;
    device->fails_on_large_builds = level_zero_build(properties->vendorId, driver->version) < FIRST_BUILD_IN_ORDER;
    device->vendor_id = properties->vendorId;
    device->model_id = properties->deviceId;
    memcpy(device->uuid, properties->uuid.id, sizeof device->uuid);
    device->compute_units = properties->numSlices * properties->numSubslicesPerSlice * properties->numEUsPerSubslice;
}

/* A driver need not know it. */
static ambi_status describe_pci_address(backend_device *device) {
    if (!ze.zeDevicePciGetPropertiesExt) return AMBI_OK;
    ze_pci_ext_properties_t pci = {.stype = ZE_STRUCTURE_TYPE_PCI_EXT_PROPERTIES};
    ambi_status status = ZE_CALL(zeDevicePciGetPropertiesExt, device->handle, &pci);
    if (status != AMBI_OK) return status == AMBI_ERROR_OUT_OF_HOST_MEMORY ? status : AMBI_OK;
    ze_pci_address_ext_t place = pci.address;
    device->pci = (backend_pci_address){true, place.domain, place.bus, place.device, place.function};
    return AMBI_OK;
}

static void describe_clock(const ze_device_properties_t *properties, bool in_ticks_per_second, backend_device *device) {
    double resolution = (double)properties->timerResolution;
    device->nanoseconds_per_tick = in_ticks_per_second && resolution > 0 ? 1e9 / resolution : resolution;
    uint32_t bits = properties->kernelTimestampValidBits;
    device->tick_mask = bits > 0 && bits < 64 ? (UINT64_C(1) << bits) - 1 : UINT64_MAX;
}

static ambi_status describe_memory(const driver_facts *driver, const ze_device_properties_t *properties,
                                   backend_device *device) {
    ze_device_memory_properties_t memories[MAX_MEMORIES];
    uint32_t count = 0;
    TRY(ZE_CALL(zeDeviceGetMemoryProperties, device->handle, &count, NULL));
    count = at_most(count, MAX_MEMORIES);
    for (uint32_t i = 0; i < count; i++)
        memories[i] = (ze_device_memory_properties_t){.stype = ZE_STRUCTURE_TYPE_DEVICE_MEMORY_PROPERTIES};
    if (count > 0) TRY(ZE_CALL(zeDeviceGetMemoryProperties, device->handle, &count, memories));
    for (uint32_t i = 0; i < count && i < MAX_MEMORIES; i++) device->memory_size += memories[i].totalSize;

    if (device->memory_size < properties->maxMemAllocSize) device->memory_size = properties->maxMemAllocSize;
    device->max_allocation = driver->has_relaxed_limits ? device->memory_size : properties->maxMemAllocSize;
    device->max_constant_size = properties->maxMemAllocSize;
    device->alignment = WINDOW_ALIGNMENT;
    device->tells_free_memory = driver->tells_free_memory;
    return AMBI_OK;
}

ambi_status level_zero_free_memory(const backend_device *device, uint64_t *size) {
    level_zero_usable_memory usable = {.stype = LEVEL_ZERO_STRUCTURE_TYPE_USABLE_MEMORY};
    ze_device_properties_t properties = {.stype = ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES, .pNext = &usable};
    TRY(ZE_CALL(zeDeviceGetProperties, device->handle, &properties));
    *size = usable.size;
    return AMBI_OK;
}

static ambi_status describe_groups(const driver_facts *driver, backend_device *device) {
    ze_device_compute_properties_t compute = {.stype = ZE_STRUCTURE_TYPE_DEVICE_COMPUTE_PROPERTIES};
    TRY(ZE_CALL(zeDeviceGetComputeProperties, device->handle, &compute));
    device->max_group_extent[0] = compute.maxGroupSizeX;
    device->max_group_extent[1] = compute.maxGroupSizeY;
    device->max_group_extent[2] = compute.maxGroupSizeZ;
    device->max_group_count[0] = compute.maxGroupCountX;
    device->max_group_count[1] = compute.maxGroupCountY;
    device->max_group_count[2] = compute.maxGroupCountZ;
    device->max_visible_size = UINT32_MAX;
    device->max_global_offset = driver->has_global_offset ? UINT32_MAX : 0;
    device->local_memory_size = device->target.local_memory = compute.maxSharedLocalMemory;
    device->target.max_group_size = compute.maxTotalGroupSize;
    for (uint32_t i = 0; i < at_most(compute.numSubGroupSizes, ZE_SUBGROUPSIZE_COUNT); i++)
        device->target.sub_group_sizes |= compute.subGroupSizes[i];
    device->sub_group_sizes = device->target.sub_group_sizes;
    return AMBI_OK;
}

static ambi_status describe_images(backend_device *device) {
    ze_device_image_properties_t images = {.stype = ZE_STRUCTURE_TYPE_DEVICE_IMAGE_PROPERTIES};
    ambi_status status = ZE_CALL(zeDeviceGetImageProperties, device->handle, &images);
    if (status != AMBI_OK) return status == AMBI_ERROR_OUT_OF_HOST_MEMORY ? status : AMBI_OK; /* it has none */
    device->max_image_2d = images.maxImageDims2D;
    device->max_image_3d = images.maxImageDims3D;
    if (images.maxImageDims2D > 0)
        device->target.features |= SPIRV_FEATURE_IMAGES | SPIRV_FEATURE_READ_WRITE_IMAGES |
                                   SPIRV_FEATURE_3D_IMAGE_WRITES | SPIRV_FEATURE_DEPTH_IMAGES | SPIRV_FEATURE_MIPMAPS;
    return AMBI_OK;
}

static bool does_atomic_arithmetic(ze_device_fp_atomic_ext_flags_t flags) {
    const ze_device_fp_atomic_ext_flags_t all =
        ZE_DEVICE_FP_ATOMIC_EXT_FLAG_GLOBAL_ADD | ZE_DEVICE_FP_ATOMIC_EXT_FLAG_GLOBAL_MIN_MAX |
        ZE_DEVICE_FP_ATOMIC_EXT_FLAG_LOCAL_ADD | ZE_DEVICE_FP_ATOMIC_EXT_FLAG_LOCAL_MIN_MAX;
    return (flags & all) == all;
}

static ambi_status describe_compiler(const driver_facts *driver, backend_device *device) {
    ze_float_atomic_ext_properties_t atomics = {.stype = ZE_STRUCTURE_TYPE_FLOAT_ATOMIC_EXT_PROPERTIES};
    ze_device_module_properties_t module = {.stype = ZE_STRUCTURE_TYPE_DEVICE_MODULE_PROPERTIES,
                                            .pNext = driver->has_float_atomics ? &atomics : NULL};
    level_zero_dot_products dots = {LEVEL_ZERO_STRUCTURE_TYPE_DOT_PRODUCTS, module.pNext, 0};
    if (driver->tells_of_matrices) module.pNext = &dots;
    TRY(ZE_CALL(zeDeviceGetModuleProperties, device->handle, &module));
    device->max_parameter_size = module.maxArgumentsSize;

    spirv_target *target = &device->target;
    target->address_bits = 64;
    target->spirv_version =
        SPIRV_VERSION(ZE_MAJOR_VERSION(module.spirvVersionSupported), ZE_MINOR_VERSION(module.spirvVersionSupported));
    target->features |= SPIRV_FEATURE_GENERIC_POINTERS | SPIRV_FEATURE_PROGRAM_VARIABLES | SPIRV_FEATURE_SUB_GROUPS |
                        SPIRV_FEATURE_GROUP_COLLECTIVES | SPIRV_FEATURE_INTEL_SUB_GROUPS;

    /* No query covers these. Intel's compiler has them for every GPU that has a Level Zero driver. */
    if (device->vendor_id == INTEL_VENDOR_ID)
        target->features |= SPIRV_FEATURE_NO_WRAP | SPIRV_FEATURE_SUB_GROUP_VOTE | SPIRV_FEATURE_SUB_GROUP_BALLOT |
                            SPIRV_FEATURE_SUB_GROUP_SHUFFLE | SPIRV_FEATURE_SUB_GROUP_ARITHMETIC;

    bool has_fp64 = module.flags & ZE_DEVICE_MODULE_FLAG_FP64;
    if (has_fp64) target->features |= SPIRV_FEATURE_FP64;
    if (module.flags & ZE_DEVICE_MODULE_FLAG_FP16) target->features |= SPIRV_FEATURE_FP16;
    if (module.flags & ZE_DEVICE_MODULE_FLAG_INT64_ATOMICS) target->features |= SPIRV_FEATURE_INT64_ATOMICS;
    if (module.fp32flags & ZE_DEVICE_FP_FLAG_ROUNDED_DIVIDE_SQRT) target->features |= SPIRV_FEATURE_ROUNDED_DIVISION;
    if (dots.flags & LEVEL_ZERO_HAS_MATRIX_ENGINES) target->features |= SPIRV_FEATURE_INTEL_MATRICES;
    if (does_atomic_arithmetic(atomics.fp32Flags) && (!has_fp64 || does_atomic_arithmetic(atomics.fp64Flags)))
        target->features |= SPIRV_FEATURE_FLOAT_ATOMICS;
    spirv_set_driver(target, device->vendor_id == INTEL_VENDOR_ID ? SPIRV_DRIVER_INTEL : SPIRV_DRIVER_OTHER, 0);
    return AMBI_OK;
}

/* Skips what is not a GPU: a current loader brings the drivers of NPUs too. */
static ambi_status add_device(const driver_facts *driver, ze_device_handle_t handle, device_list *list) {
    /* The older structure type rounds the length of a tick to whole nanoseconds. */
    bool has_exact_clock = driver->api_version >= ZE_API_VERSION_1_2;
    ze_device_properties_t properties = {.stype = has_exact_clock ? ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES_1_2
                                                                  : ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES};
    level_zero_mutable_properties mutations = {.stype = LEVEL_ZERO_STRUCTURE_TYPE_MUTABLE_PROPERTIES};
    if (driver->mutates_lists && ze.zeCommandListGetNextCommandIdExp && ze.zeCommandListUpdateMutableCommandsExp)
        properties.pNext = &mutations;
    TRY(ZE_CALL(zeDeviceGetProperties, handle, &properties));
    if (properties.type != ZE_DEVICE_TYPE_GPU) return AMBI_OK;

    backend_device device = {.driver = driver->handle, .handle = handle};
    describe_identity(driver, &properties, &device);
    device.has_mutable_recordings = device.has_recordings && mutations.command_flags & LEVEL_ZERO_MUTABLE_ARGUMENTS;
    TRY(describe_pci_address(&device));
    describe_clock(&properties, has_exact_clock, &device);
    TRY(describe_images(&device));
    TRY(describe_memory(driver, &properties, &device));
    TRY(describe_groups(driver, &device));
    TRY(describe_compiler(driver, &device));

    backend_device *grown = realloc(list->devices, (list->count + 1) * sizeof *grown);
    if (!grown) return fail_host_memory();
    grown[list->count++] = device;
    list->devices = grown;
    return AMBI_OK;
}

/* ---- The list ---- */

/* Goes on past a broken device, and returns the last failure. */
static ambi_status add_driver(ze_driver_handle_t handle, device_list *list) {
    driver_facts driver;
    uint32_t count = 0;
    TRY(describe_driver(handle, &driver));
    TRY(ZE_CALL(zeDeviceGet, handle, &count, NULL));
    if (count == 0) return AMBI_OK;
    ze_device_handle_t *handles = calloc(count, sizeof *handles);
    if (!handles) return fail_host_memory();

    ambi_status status = ZE_CALL(zeDeviceGet, handle, &count, handles);
    if (status != AMBI_OK) count = 0;
    for (uint32_t i = 0; i < count && status != AMBI_ERROR_OUT_OF_HOST_MEMORY; i++) {
        ambi_status added = add_device(&driver, handles[i], list);
        if (added != AMBI_OK) status = added;
    }
    free(handles);
    return status;
}

ambi_status level_zero_list_devices(backend_device **devices, uint32_t *count) {
    TRY(level_zero_open_loader());
    ze_driver_handle_t drivers[MAX_DRIVERS];
    uint32_t driver_count = 0;
    ambi_status status = start_drivers(drivers, &driver_count);
    if (status != AMBI_OK) driver_count = 0;

    device_list list = {0};
    for (uint32_t i = 0; i < driver_count && status != AMBI_ERROR_OUT_OF_HOST_MEMORY; i++) {
        ambi_status added = add_driver(drivers[i], &list);
        if (added != AMBI_OK) status = added;
    }
    if (status == AMBI_ERROR_OUT_OF_HOST_MEMORY) {
        free(list.devices);
        return status;
    }
    *devices = list.devices;
    *count = list.count;
    if (list.count > 0) return AMBI_OK;
    if (status != AMBI_OK)
        return fail(AMBI_ERROR_NO_DEVICE, "a Level Zero driver is broken: %s; `ambi doctor` may say why",
                    ambi_error_message());
    return fail(AMBI_ERROR_NO_DEVICE, "no Level Zero driver offers a GPU; an Intel GPU needs Intel's %s",
                OS_ADVICE("compute runtime (Debian: intel-opencl-icd or libze-intel-gpu1) and access to /dev/dri",
                          "graphics driver"));
}
