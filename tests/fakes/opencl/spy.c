#include "tests/fakes/opencl/spy.h"

#include "tests/fakes/opencl/layer.h"

#include <CL/cl_ext.h>
#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

enum { NVIDIA_VENDOR_ID = 0x10de };

EXPORT spy_tally spy_counts;

static const cl_icd_dispatch *driver;

static bool pretends(const char *role) {
    const char *chosen = getenv("AMBI_SPY");
    return chosen && strstr(chosen, role);
}

static cl_int get_device_info(cl_device_id device, cl_device_info name, size_t size, void *value, size_t *used) {
    if (pretends("discrete") && name == CL_DEVICE_TYPE)
        return layer_answer(&(cl_device_type){CL_DEVICE_TYPE_GPU}, sizeof(cl_device_type), value, used);
    if (pretends("discrete") && name == CL_DEVICE_HOST_UNIFIED_MEMORY)
        return layer_answer(&(cl_bool){CL_FALSE}, sizeof(cl_bool), value, used);
    if ((pretends("discrete") || pretends("hopper")) && name == CL_DEVICE_VENDOR_ID)
        return layer_answer(&(cl_uint){NVIDIA_VENDOR_ID}, sizeof(cl_uint), value, used);
    if (pretends("hopper") && name == CL_DEVICE_EXTENSIONS)
        return layer_answer("cl_nv_compiler_options", sizeof "cl_nv_compiler_options", value, used);
    if (pretends("hopper") && name == CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV)
        return layer_answer(&(cl_uint){9}, sizeof(cl_uint), value, used);
    if (pretends("hopper") && name == CL_DEVICE_LOCAL_MEM_SIZE)
        return layer_answer(&(cl_ulong){48 << 10}, sizeof(cl_ulong), value, used);
    if (pretends("hopper") && name == CL_DEVICE_VERSION)
        return layer_answer("OpenCL 1.2 CUDA", sizeof "OpenCL 1.2 CUDA", value, used);
    if (pretends("hopper") && name == CL_DRIVER_VERSION) return layer_answer("580.0", sizeof "580.0", value, used);
    if (pretends("hollow") && name == CL_DEVICE_IL_VERSION)
        return layer_answer("SPIR-V_1.2", sizeof "SPIR-V_1.2", value, used);
    if (pretends("hollow") && name == CL_DEVICE_VERSION)
        return layer_answer("OpenCL 1.2 hollow", sizeof "OpenCL 1.2 hollow", value, used);
    return driver->clGetDeviceInfo(device, name, size, value, used);
}

static cl_program create_with_source(cl_context context, cl_uint count, const char **texts, const size_t *sizes,
                                     cl_int *error) {
    spy_counts.builds++;
    for (const char *at = texts[0]; (at = strstr(at + 1, "\nkernel "));) spy_counts.kernels_built++;
    const char *disliked = getenv("AMBI_SPY_DISLIKES"), *wrong = "#error disliked";
    if (disliked && strstr(texts[0], disliked))
        return driver->clCreateProgramWithSource(context, 1, &wrong, NULL, error);
    return driver->clCreateProgramWithSource(context, count, texts, sizes, error);
}

static cl_program create_with_il(cl_context context, const void *il, size_t size, cl_int *error) {
    const char *source = "void unrelated(void) {}";
    spy_counts.builds++;
    if (pretends("hollow")) return driver->clCreateProgramWithSource(context, 1, &source, NULL, error);
    return driver->clCreateProgramWithIL(context, il, size, error);
}

static cl_program create_with_binary(cl_context context, cl_uint count, const cl_device_id *devices,
                                     const size_t *sizes, const unsigned char **binaries, cl_int *results,
                                     cl_int *error) {
    spy_counts.binaries_loaded++;
    return driver->clCreateProgramWithBinary(context, count, devices, sizes, binaries, results, error);
}

static cl_int set_argument(cl_kernel kernel, cl_uint index, size_t size, const void *value) {
    spy_counts.arguments_set++;
    return driver->clSetKernelArg(kernel, index, size, value);
}

static size_t cramped_limit(cl_kernel kernel) {
    cl_uint parameters = 0;
    driver->clGetKernelInfo(kernel, CL_KERNEL_NUM_ARGS, sizeof parameters, &parameters, NULL);
    return parameters < 8 ? (size_t)256 >> parameters : 1;
}

static cl_int get_group_info(cl_kernel kernel, cl_device_id device, cl_kernel_work_group_info name, size_t size,
                             void *value, size_t *used) {
    cl_int error = driver->clGetKernelWorkGroupInfo(kernel, device, name, size, value, used);
    if (name == CL_KERNEL_WORK_GROUP_SIZE && value && pretends("cramped")) *(size_t *)value = cramped_limit(kernel);
    return error;
}

static cl_int launch(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const size_t *offset,
                     const size_t *global, const size_t *group, cl_uint count, const cl_event *waits, cl_event *event) {
    size_t items = 1;
    for (cl_uint axis = 0; axis < dimensions; axis++) items *= group[axis];
    if (pretends("cramped") && items > cramped_limit(kernel)) return CL_INVALID_WORK_GROUP_SIZE;
    spy_counts.launches++;
    spy_counts.events += event != NULL;
    return driver->clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global, group, count, waits, event);
}

enum { SMALL_WRITE = 64 << 10 };

/* The latest mappings, which are as good as pinned memory. */
static struct { _Atomic uintptr_t start, end; } mappings[16];
static atomic_uint mapping_count;

static void *map_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, cl_map_flags flags, size_t offset,
                        size_t size, cl_uint count, const cl_event *waits, cl_event *event, cl_int *error) {
    void *address =
        driver->clEnqueueMapBuffer(queue, buffer, blocking, flags, offset, size, count, waits, event, error);
    spy_counts.mapped++;
    unsigned slot = mapping_count++ % 16;
    mappings[slot].start = (uintptr_t)address;
    mappings[slot].end = (uintptr_t)address + size;
    return address;
}

static bool is_pinned(const void *address) {
    for (int slot = 0; slot < 16; slot++)
        if ((uintptr_t)address >= mappings[slot].start && (uintptr_t)address < mappings[slot].end) return true;
    return false;
}

static void free_snapshot(cl_event event, cl_int status, void *snapshot) {
    (void)event, (void)status;
    free(snapshot);
}

static cl_int write_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset, size_t size,
                           const void *source, cl_uint count, const cl_event *waits, cl_event *event) {
    void *snapshot = pretends("discrete") && size <= SMALL_WRITE && !is_pinned(source) && !event ? malloc(size) : NULL;
    if (!snapshot)
        return driver->clEnqueueWriteBuffer(queue, buffer, blocking, offset, size, source, count, waits, event);
    cl_event written;
    cl_int code = driver->clEnqueueWriteBuffer(queue, buffer, CL_FALSE, offset, size, memcpy(snapshot, source, size),
                                               count, waits, &written);
    if (code != CL_SUCCESS) abort();
    driver->clSetEventCallback(written, CL_COMPLETE, free_snapshot, snapshot);
    return driver->clReleaseEvent(written);
}

static cl_int read_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset, size_t size,
                          void *destination, cl_uint count, const cl_event *waits, cl_event *event) {
    if (pretends("stopped")) raise(SIGINT);
    return driver->clEnqueueReadBuffer(queue, buffer, blocking, offset, size, destination, count, waits, event);
}

/* NVIDIA's driver crashes on sub-buffers only now and then. */
static cl_mem create_sub_buffer(cl_mem buffer, cl_mem_flags flags, cl_buffer_create_type type, const void *region,
                                cl_int *error) {
    if (pretends("discrete")) abort();
    return driver->clCreateSubBuffer(buffer, flags, type, region, error);
}

static cl_int mark(cl_command_queue queue, cl_uint count, const cl_event *waits, cl_event *event) {
    spy_counts.events++;
    return driver->clEnqueueMarkerWithWaitList(queue, count, waits, event);
}

static cl_int unmap(cl_command_queue queue, cl_mem memory, void *address, cl_uint count, const cl_event *waits,
                    cl_event *event) {
    spy_counts.mapped--;
    return driver->clEnqueueUnmapMemObject(queue, memory, address, count, waits, event);
}

static atomic_bool has_exited;

static void note_exit(void) {
    has_exited = true;
}

static cl_int finish(cl_command_queue queue) {
    if (has_exited) abort();
    return driver->clFinish(queue);
}

static cl_int release_memory(cl_mem memory) {
    if (has_exited) abort();
    spy_counts.memory_released++;
    return driver->clReleaseMemObject(memory);
}

static cl_command_queue create_queue(cl_context context, cl_device_id device, cl_command_queue_properties properties,
                                     cl_int *error) {
    spy_counts.queues_created++;
    return driver->clCreateCommandQueue(context, device, properties, error);
}

static cl_int open_gate(cl_event event, cl_int status) {
    spy_counts.host_events_signalled++;
    return driver->clSetUserEventStatus(event, status);
}

const cl_icd_dispatch *layer_start(const cl_icd_dispatch *target) {
    static const cl_icd_dispatch layer = {
        .clGetDeviceInfo = get_device_info,
        .clCreateProgramWithSource = create_with_source,
        .clCreateProgramWithIL = create_with_il,
        .clCreateProgramWithBinary = create_with_binary,
        .clCreateSubBuffer = create_sub_buffer,
        .clSetKernelArg = set_argument,
        .clGetKernelWorkGroupInfo = get_group_info,
        .clEnqueueNDRangeKernel = launch,
        .clEnqueueMapBuffer = map_buffer,
        .clEnqueueReadBuffer = read_buffer,
        .clEnqueueWriteBuffer = write_buffer,
        .clEnqueueMarkerWithWaitList = mark,
        .clEnqueueUnmapMemObject = unmap,
        .clFinish = finish,
        .clReleaseMemObject = release_memory,
        .clCreateCommandQueue = create_queue,
        .clSetUserEventStatus = open_gate,
    };
    driver = target;
    if (pretends("mortal")) atexit(note_exit);
    return &layer;
}
