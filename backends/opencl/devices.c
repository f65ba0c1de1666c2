/* Lists the devices of every OpenCL platform. One platform that fails does not hide the others. */
#include "backends/opencl/opencl.h"
#include "backends/opencl/target.h"
#include "base/os.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_PLATFORMS = 32, MAX_DIMENSIONS = 16, TEXT_SIZE = 1024 };

/* OpenCL has no query for this, and drivers count groups in 32 bits. */
#define MAX_GROUP_COUNT ((size_t)INT32_MAX)

/* A driver ran short of memory while it described a device. One thread at a time lists devices. */
static bool ran_short;

static bool is_shortage(cl_int code) {
    return code == CL_OUT_OF_HOST_MEMORY || code == CL_OUT_OF_RESOURCES;
}

static cl_int note_shortage(cl_int code) {
    ran_short |= is_shortage(code);
    return code;
}

static cl_int get_info(cl_device_id device, cl_device_info name, size_t size, void *value, size_t *used) {
    return note_shortage(cl.GetDeviceInfo(device, name, size, value, used));
}

/* A query that fails leaves its field as it was. */
#define QUERY(device, name, field) get_info(device, name, sizeof(field), &(field), NULL)

static cl_int get_platform_info(cl_platform_id platform, cl_platform_info name, size_t size, void *value,
                                size_t *used) {
    return note_shortage(cl.GetPlatformInfo(platform, name, size, value, used));
}

static device_queries queries_for(cl_device_id device) {
    return (device_queries){get_info, get_platform_info, device};
}

static void query_text(cl_device_id device, cl_device_info name, char *text, size_t size) {
    char whole[TEXT_SIZE] = "";
    get_info(device, name, sizeof whole - 1, whole, NULL);
    snprintf(text, size, "%s", whole);
}

static void describe_identity(cl_platform_id platform, cl_device_id handle, backend_device *device) {
    device->driver = platform;
    device->handle = handle;
    get_platform_info(platform, CL_PLATFORM_NAME, sizeof device->platform - 1, device->platform, NULL);
    query_text(handle, CL_DEVICE_NAME, device->name, sizeof device->name);
    query_text(handle, CL_DEVICE_VENDOR, device->vendor, sizeof device->vendor);
    query_text(handle, CL_DRIVER_VERSION, device->driver_version, sizeof device->driver_version);
    QUERY(handle, CL_DEVICE_VENDOR_ID, device->vendor_id);
    QUERY(handle, CL_DEVICE_ID_INTEL, device->model_id);
    QUERY(handle, CL_DEVICE_UUID_KHR, device->uuid);

    cl_device_type type = 0;
    cl_bool unified = CL_FALSE;
    QUERY(handle, CL_DEVICE_TYPE, type);
    QUERY(handle, CL_DEVICE_HOST_UNIFIED_MEMORY, unified);
    if (type & CL_DEVICE_TYPE_CPU)
        device->type = AMBI_DEVICE_CPU;
    else if (type & CL_DEVICE_TYPE_GPU)
        device->type = unified ? AMBI_DEVICE_INTEGRATED_GPU : AMBI_DEVICE_DISCRETE_GPU;
    else
        device->type = AMBI_DEVICE_OTHER;
    device->shares_host_memory = unified || device->type == AMBI_DEVICE_CPU;
    device->reads_sources_early = device->type != AMBI_DEVICE_CPU;
}

/* The library that holds a driver's compiler, where that is a package of its own. */
static const char *compiler_library(spirv_driver driver) {
    switch (driver) {
    case SPIRV_DRIVER_AMD: return OS_AMD_COMPILER;
    case SPIRV_DRIVER_INTEL: return OS_INTEL_COMPILER;
    case SPIRV_DRIVER_RUSTICL: return OS_LLVM;
    default: return NULL;
    }
}

static bool has_address_extension(cl_device_id handle) {
    char extensions[16 * TEXT_SIZE] = "";
    get_info(handle, CL_DEVICE_EXTENSIONS, sizeof extensions - 1, extensions, NULL);
    return cl.CreateBufferWithProperties && opencl_lists_extension(extensions, "cl_ext_buffer_device_address");
}

/* Any buffer may be asked for its address later, so the means must cost the others nothing. SVM gives a CPU one address
 * on both sides. On a GPU it may take host memory too, and on NVIDIA's it is slow to allocate. */
static backend_addressing choose_addressing(cl_device_id handle, const backend_device *device, spirv_driver driver) {
    if (driver == SPIRV_DRIVER_NVIDIA || driver == SPIRV_DRIVER_AMD) return ADDRESSING_PROBE;
    cl_device_svm_capabilities svm = 0;
    if (cl.SVMAlloc && device->vendor_id != NVIDIA_VENDOR_ID) QUERY(handle, CL_DEVICE_SVM_CAPABILITIES, svm);
    if (svm && device->type == AMBI_DEVICE_CPU) return ADDRESSING_SVM;
    if (has_address_extension(handle)) return ADDRESSING_EXTENSION;
    return svm ? ADDRESSING_SVM : ADDRESSING_NONE;
}

/* AMD has a query of its own in place of cl_khr_pci_bus_info, which leaves out the domain. */
static void describe_pci_address(cl_device_id handle, backend_device *device, spirv_driver driver) {
    cl_device_pci_bus_info_khr place;
    cl_device_topology_amd topology = {{0}};
    if (QUERY(handle, CL_DEVICE_PCI_BUS_INFO_KHR, place) == CL_SUCCESS)
        device->pci =
            (backend_pci_address){true, place.pci_domain, place.pci_bus, place.pci_device, place.pci_function};
    else if (driver == SPIRV_DRIVER_AMD && QUERY(handle, CL_DEVICE_TOPOLOGY_AMD, topology) == CL_SUCCESS)
        device->pci =
            (backend_pci_address){topology.raw.type == CL_DEVICE_TOPOLOGY_TYPE_PCIE_AMD, 0, (uint8_t)topology.pcie.bus,
                                  (uint8_t)topology.pcie.device, (uint8_t)topology.pcie.function};
}

static uint32_t hardware_sub_group_sizes(cl_device_id handle, const backend_device *device, spirv_driver driver) {
    cl_uint width = 0;
    if (driver == SPIRV_DRIVER_NVIDIA) QUERY(handle, CL_DEVICE_WARP_SIZE_NV, width);
    if (driver == SPIRV_DRIVER_AMD) QUERY(handle, CL_DEVICE_WAVEFRONT_WIDTH_AMD, width);
    return width || !(device->target.features & SPIRV_FEATURE_SUB_GROUPS) ? width : device->target.sub_group_sizes;
}

/* AMD gives all that is free, and then the largest block, in KiB. */
ambi_status opencl_free_memory(const backend_device *device, uint64_t *size) {
    size_t kibibytes[2] = {0};
    TRY(CL_CALL(GetDeviceInfo, device->handle, CL_DEVICE_GLOBAL_FREE_MEMORY_AMD, sizeof kibibytes, kibibytes, NULL));
    *size = (uint64_t)kibibytes[0] << 10;
    return AMBI_OK;
}

/* What a driver needs that no query tells. docs/drivers.md lists these. */
static void describe_habits(cl_device_id handle, backend_device *device) {
    opencl_driver driver = opencl_identify_driver(queries_for(handle));
    const char *compiler = compiler_library(driver.kind);
    if (compiler) os_library_version(compiler, device->compiler_version, sizeof device->compiler_version);

    device->checks_allocations = strcmp(device->platform, "Oclgrind") == 0;

    /* NVIDIA's driver 580 crashes in commands on sub-buffers when others of the same buffer come and go. */
    device->lacks_windows = device->vendor_id == NVIDIA_VENDOR_ID;

    /* Before version 7, PoCL crashes in clEnqueueCopyBufferRect on a sub-buffer. Rusticl adds the source's
     * offset in its parent to the destination too, and mistakes some boxes for packed ones. */
    bool is_old_pocl = driver.kind == SPIRV_DRIVER_POCL && driver.version < 7;
    device->copies_only_rows = is_old_pocl || driver.kind == SPIRV_DRIVER_RUSTICL;

    /* That PoCL also skips a read or a write of a sub-buffer whose host memory is the first byte of the parent, as the
     * mapping of another sub-buffer could be. */
    device->window_gap = is_old_pocl ? 4096 : 0;

    /* PoCL searches all of a buffer's open mappings to end one. On a CPU they need not stay open. */
    device->keeps_addresses = driver.kind == SPIRV_DRIVER_POCL && device->type == AMBI_DEVICE_CPU;

    /* PoCL 7.1 goes through all the sub-buffers of a buffer when it makes another. */
    device->max_windows = driver.kind == SPIRV_DRIVER_POCL && !is_old_pocl ? 256 : 0;

    /* Rusticl maps a buffer by copying it to the heap. */
    device->lacks_pinning = driver.kind == SPIRV_DRIVER_RUSTICL;

    /* Its CPU device corrupts the heap when two queues run one kernel at the same time. */
    device->needs_one_queue = driver.kind == SPIRV_DRIVER_RUSTICL && device->type == AMBI_DEVICE_CPU;

    /* AMD refuses a global size over 32 bits. From OpenCL C 2.0 on, it compiles for a smaller last group. */
    device->max_global_size = driver.kind == SPIRV_DRIVER_AMD ? UINT32_MAX : 0;
    device->expects_ragged_groups = driver.kind == SPIRV_DRIVER_AMD;

    /* It also starts a kernel before the last has ended, if their arguments do not overlap. */
    device->orders_by_arguments = driver.kind == SPIRV_DRIVER_AMD;

    describe_pci_address(handle, device, driver.kind);
    device->sub_group_sizes = hardware_sub_group_sizes(handle, device, driver.kind);
    device->tells_free_memory = driver.kind == SPIRV_DRIVER_AMD;

    device->addressing = choose_addressing(handle, device, driver.kind);
    device->needs_allocations_named = device->addressing == ADDRESSING_EXTENSION ||
                                      (device->addressing == ADDRESSING_SVM && device->type != AMBI_DEVICE_CPU);
}

/* The image queries follow each other: width, height and then depth. */
static size_t shortest_side(cl_device_id handle, cl_device_info width, cl_device_info last) {
    size_t shortest = SIZE_MAX;
    for (cl_device_info name = width; name <= last; name++) {
        size_t side = 0;
        QUERY(handle, name, side);
        if (side < shortest) shortest = side;
    }
    return shortest;
}

/* PoCL reports the machine's memory, also in a container that is killed for using it. */
static void keep_within_the_process_limit(backend_device *device) {
    size_t limit = os_memory_limit();
    device->memory_size = smaller(device->memory_size, limit - smaller(CPU_DRIVER_ROOM, limit / 2));
    device->max_allocation = smaller(device->max_allocation, device->memory_size);
}

/* A loader for OpenCL 1.2 passes on a newer driver's answers, but not its functions. */
static void keep_within_the_loader(backend_device *device) {
    opencl_il_function create;
    if (device->target.spirv_version && !cl.CreateProgramWithIL &&
        opencl_find_il_function(device, &create) == AMBI_OK && !create)
        device->target.spirv_version = 0;
}

static void describe_limits(cl_device_id handle, backend_device *device) {
    QUERY(handle, CL_DEVICE_MAX_COMPUTE_UNITS, device->compute_units);
    QUERY(handle, CL_DEVICE_GLOBAL_MEM_SIZE, device->memory_size);
    QUERY(handle, CL_DEVICE_MAX_MEM_ALLOC_SIZE, device->max_allocation);
    if (device->type == AMBI_DEVICE_CPU) keep_within_the_process_limit(device);
    QUERY(handle, CL_DEVICE_LOCAL_MEM_SIZE, device->local_memory_size);
    QUERY(handle, CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE, device->max_constant_size);
    QUERY(handle, CL_DEVICE_MAX_PARAMETER_SIZE, device->max_parameter_size);
    device->max_image_2d = shortest_side(handle, CL_DEVICE_IMAGE2D_MAX_WIDTH, CL_DEVICE_IMAGE2D_MAX_HEIGHT);
    device->max_image_3d = shortest_side(handle, CL_DEVICE_IMAGE3D_MAX_WIDTH, CL_DEVICE_IMAGE3D_MAX_DEPTH);

    cl_uint alignment_bits = 0;
    QUERY(handle, CL_DEVICE_MEM_BASE_ADDR_ALIGN, alignment_bits);
    device->alignment = alignment_bits / 8;

    size_t extents[MAX_DIMENSIONS] = {1, 1, 1};
    QUERY(handle, CL_DEVICE_MAX_WORK_ITEM_SIZES, extents);
    for (int axis = 0; axis < 3; axis++) {
        device->max_group_extent[axis] = extents[axis];
        device->max_group_count[axis] = MAX_GROUP_COUNT;
    }
    /* Intel's GPU driver gives kernels the size and the offset in 32 bits, and accepts more. */
    bool is_intel_gpu = device->vendor_id == INTEL_VENDOR_ID && device->type != AMBI_DEVICE_CPU;
    device->max_global_offset = device->max_visible_size = is_intel_gpu ? UINT32_MAX : SIZE_MAX;
    size_t timer_resolution = 1;
    QUERY(handle, CL_DEVICE_PROFILING_TIMER_RESOLUTION, timer_resolution);
    device->nanoseconds_per_tick = timer_resolution ? 1 : 0;
    device->tick_mask = UINT64_MAX;
    device->target = opencl_describe_target(queries_for(handle));
    keep_within_the_loader(device);
    opencl_offer_large_local_memory(device, opencl_identify_driver(queries_for(handle)).version);
}

/* Arguments, patterns and the initial values of variables all go to a device in the host's byte order. */
static bool is_usable(cl_device_id handle) {
    static const cl_device_info needed[] = {CL_DEVICE_AVAILABLE, CL_DEVICE_COMPILER_AVAILABLE, CL_DEVICE_ENDIAN_LITTLE};
    for (size_t i = 0; i < COUNT_OF(needed); i++) {
        cl_bool has_it = CL_FALSE;
        QUERY(handle, needed[i], has_it);
        if (!has_it) return false;
    }
    return opencl_meets_minimum(queries_for(handle));
}

/* A device that could not be described in full is left out, as its limits and workarounds would be wrong. */
static ambi_status add_platform(cl_platform_id platform, backend_device **devices, uint32_t *count, bool *left_out) {
    cl_device_id handles[OPENCL_MAX_DEVICES];
    cl_uint found = 0;
    cl_int code = cl.GetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, COUNT_OF(handles), handles, &found);
    *left_out |= is_shortage(code);
    if (code != CL_SUCCESS || !found) return AMBI_OK;
    if (found > COUNT_OF(handles)) found = COUNT_OF(handles);

    backend_device *grown = realloc(*devices, (*count + found) * sizeof *grown);
    if (!grown) return fail_host_memory();
    *devices = grown;
    for (cl_uint i = 0; i < found; i++) {
        backend_device *device = &grown[*count];
        *device = (backend_device){0};
        ran_short = false;
        if (is_usable(handles[i])) {
            describe_identity(platform, handles[i], device);
            describe_limits(handles[i], device);
            describe_habits(handles[i], device);
            *count += !ran_short;
        }
        *left_out |= ran_short;
    }
    return AMBI_OK;
}

ambi_status opencl_list_devices(backend_device **devices, uint32_t *count) {
    TRY(opencl_load());
    cl_platform_id platforms[MAX_PLATFORMS];
    cl_uint platform_count = 0;
    cl_int code = cl.GetPlatformIDs(COUNT_OF(platforms), platforms, &platform_count);
    if (code == CL_OUT_OF_HOST_MEMORY) return opencl_failure("clGetPlatformIDs", code);
    if (code != CL_SUCCESS || !platform_count)
        return fail(AMBI_ERROR_NO_DEVICE,
                    "the loader found no driver; install your GPU's OpenCL driver, or %s to run on the CPU",
                    OS_ADVICE("pocl-opencl-icd", "Intel's CPU runtime for OpenCL"));

    *devices = NULL;
    *count = 0;
    ambi_status status = AMBI_OK;
    bool left_out = false;
    for (cl_uint i = 0; i < platform_count && i < COUNT_OF(platforms) && status == AMBI_OK; i++)
        status = add_platform(platforms[i], devices, count, &left_out);
    if (status == AMBI_OK && *count == 0 && left_out)
        status = fail(AMBI_ERROR_OUT_OF_HOST_MEMORY, "an OpenCL driver ran out of memory while describing its device");
    if (status == AMBI_OK && *count == 0)
        status = fail(AMBI_ERROR_NO_DEVICE,
                      "none of the %u installed drivers offers a little-endian device with OpenCL 1.2, 64-bit integers "
                      "and a compiler",
                      platform_count);
    if (status != AMBI_OK) free(*devices);
    return status;
}
