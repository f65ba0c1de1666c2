/* An OpenCL loader layer for tests. It gives the driver beneath it the name and the habits of the one in AMBI_IMPOSTOR:
 *
 * - rusticl: Mesa 26.2 on a discrete GPU. It misplaces box copies, and cannot build fma() without help, or constants
 *   that hold addresses.
 * - old-rusticl: Mesa 22.3 on the CPU. It also has no timer and leaves out a struct's tail padding.
 * - amd: ROCm. It takes groups over 256 only where the kernel requires them, and global sizes of 32 bits.
 * - nvidia: its kernels take 255 registers, unless the build sets a limit.
 * - intel-cpu: it gives every buffer a parent that no call accepts.
 *
 * As AMD it builds in OpenCL C 1.2 whatever it is asked, and launches nothing of over 2^31 work-items. */
#include "tests/fakes/opencl/impostor.h"

#include "tests/fakes/opencl/layer.h"

#include <CL/cl_ext.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { AMD_VENDOR_ID = 0x1002, AMD_PREFERRED_GROUP = 256, AMD_LARGEST_GROUP = 1024 };
enum { NVIDIA_VENDOR_ID = 0x10de, NVIDIA_REGISTERS = 65536, NVIDIA_PROMISED_GROUP = 256 };

EXPORT impostor_record impostor_seen;

static const cl_icd_dispatch *driver;
static bool has_short_struct; /* the latest source leaves the padding of a struct of 16 bytes to the compiler */
static struct {
    cl_program program;
    size_t registers;
} limited; /* the latest build with a limit */

static bool is(const char *role) {
    const char *chosen = getenv("AMBI_IMPOSTOR");
    return chosen && strcmp(chosen, role) == 0;
}

static bool is_rusticl(void) {
    return is("rusticl") || is("old-rusticl");
}

static bool is_cpu(void) {
    return is("old-rusticl") || is("intel-cpu");
}

#define ANSWER(type, number) layer_answer(&(type){number}, sizeof(type), value, used)
#define ANSWER_TEXT(text) layer_answer(text, strlen(text) + 1, value, used)

static cl_int get_platform_info(cl_platform_id platform, cl_platform_info name, size_t size, void *value,
                                size_t *used) {
    if (is_rusticl() && name == CL_PLATFORM_NAME) return ANSWER_TEXT("rusticl");
    return driver->clGetPlatformInfo(platform, name, size, value, used);
}

static cl_int get_device_info(cl_device_id device, cl_device_info name, size_t size, void *value, size_t *used) {
    if (name == CL_DEVICE_VERSION) return ANSWER_TEXT("OpenCL 2.0 ");
    if (name == CL_DEVICE_TYPE && !is_cpu()) return ANSWER(cl_device_type, CL_DEVICE_TYPE_GPU);
    if (name == CL_DEVICE_HOST_UNIFIED_MEMORY) return ANSWER(cl_bool, is_cpu());
    if (name == CL_DEVICE_VENDOR_ID) return ANSWER(cl_uint, is("nvidia") ? NVIDIA_VENDOR_ID : AMD_VENDOR_ID);
    if (is("nvidia") && name == CL_DEVICE_EXTENSIONS) return ANSWER_TEXT("cl_nv_compiler_options");
    if (is("rusticl") && name == CL_DRIVER_VERSION) return ANSWER_TEXT("26.2.6");
    if (is("old-rusticl") && name == CL_DRIVER_VERSION) return ANSWER_TEXT("22.3.6");
    if (is("old-rusticl") && name == CL_DEVICE_PROFILING_TIMER_RESOLUTION) return ANSWER(size_t, 0);
    if (is("amd") && name == CL_DEVICE_EXTENSIONS) return ANSWER_TEXT("cl_khr_fp64 cl_amd_device_attribute_query");
    if (is("amd") && name == CL_DEVICE_OPENCL_C_VERSION) return ANSWER_TEXT("OpenCL C 2.0 ");
    if (is("amd") && name == CL_DEVICE_WAVEFRONT_WIDTH_AMD) return ANSWER(cl_uint, 64);
    if (is("amd") && name == CL_DEVICE_GLOBAL_FREE_MEMORY_AMD)
        return layer_answer((size_t[]){300, 200}, sizeof(size_t[2]), value, used);
    if (is("amd") && name == CL_DEVICE_TOPOLOGY_AMD) {
        cl_device_topology_amd place = {
            .pcie = {CL_DEVICE_TOPOLOGY_TYPE_PCIE_AMD, .bus = (cl_char)0xc3, .function = 1}};
        return layer_answer(&place, sizeof place, value, used);
    }
    if (is("amd") && name == CL_DEVICE_MAX_WORK_GROUP_SIZE) return ANSWER(size_t, AMD_PREFERRED_GROUP);
    if (is("amd") && name == CL_DEVICE_MAX_WORK_GROUP_SIZE_AMD) return ANSWER(size_t, AMD_LARGEST_GROUP);
    return driver->clGetDeviceInfo(device, name, size, value, used);
}

static cl_int get_memory_info(cl_mem memory, cl_mem_info name, size_t size, void *value, size_t *used) {
    static char hidden_parent;
    if (memory == (cl_mem)&hidden_parent) return CL_INVALID_MEM_OBJECT;
    if (is("intel-cpu") && name == CL_MEM_ASSOCIATED_MEMOBJECT) return ANSWER(cl_mem, (cl_mem)&hidden_parent);
    return driver->clGetMemObjectInfo(memory, name, size, value, used);
}

/* ---- Building ---- */

static bool has_line_with(const char *source, const char *start, const char *part) {
    for (const char *line = source; (line = strstr(line + 1, start));)
        if (memmem(line, strcspn(line + 1, "\n") + 1, part, strlen(part))) return true;
    return false;
}

static cl_program create_with_source(cl_context context, cl_uint count, const char **texts, const size_t *sizes,
                                     cl_int *error) {
    const char *wrong = "#error Rusticl cannot build this";
    bool lacks_helper = strstr(texts[0], " fma(") && !strstr(texts[0], "= _Z37__clc_flush_denormal");
    if (is_rusticl() && (lacks_helper || has_line_with(texts[0], "\nconstant ", "&ambi_global")))
        return driver->clCreateProgramWithSource(context, 1, &wrong, NULL, error);
    has_short_struct = is("old-rusticl") && strstr(texts[0], "typedef struct { ulong m0; uchar m1; }");
    return driver->clCreateProgramWithSource(context, count, texts, sizes, error);
}

static cl_int build(cl_program program, cl_uint count, const cl_device_id *devices, const char *options,
                    void (*notify)(cl_program, void *), void *context) {
    snprintf(impostor_seen.options, sizeof impostor_seen.options, "%s", options);
    static const char limit[] = "-cl-nv-maxrregcount=";
    if (strncmp(options, limit, strlen(limit)) == 0) {
        limited.program = program;
        limited.registers = strtoul(options + strlen(limit), NULL, 10);
    }
    return driver->clBuildProgram(program, count, devices, is_rusticl() ? options : "", notify, context);
}

static cl_int get_group_info(cl_kernel kernel, cl_device_id device, cl_kernel_work_group_info name, size_t size,
                             void *value, size_t *used) {
    if (is("nvidia") && name == CL_KERNEL_WORK_GROUP_SIZE) return ANSWER(size_t, NVIDIA_PROMISED_GROUP);
    return driver->clGetKernelWorkGroupInfo(kernel, device, name, size, value, used);
}

static size_t registers_of(cl_kernel kernel) {
    cl_program program;
    driver->clGetKernelInfo(kernel, CL_KERNEL_PROGRAM, sizeof(cl_program), &program, NULL);
    return program == limited.program ? limited.registers : 255;
}

/* ---- Commands ---- */

static cl_int set_argument(cl_kernel kernel, cl_uint index, size_t size, const void *value) {
    if (has_short_struct && size == 16) return CL_INVALID_ARG_SIZE;
    return driver->clSetKernelArg(kernel, index, size, value);
}

static cl_int launch(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const size_t *offset,
                     const size_t *global, const size_t *group, cl_uint count, const cl_event *waits, cl_event *event) {
    size_t required[3], items = 1;
    driver->clGetKernelWorkGroupInfo(kernel, NULL, CL_KERNEL_COMPILE_WORK_GROUP_SIZE, sizeof required, required, NULL);
    for (cl_uint axis = 0; is("amd") && axis < dimensions; axis++) {
        if (global[axis] > UINT32_MAX) return CL_INVALID_GLOBAL_WORK_SIZE;
        items *= group[axis];
    }
    if (items > (required[0] ? AMD_LARGEST_GROUP : AMD_PREFERRED_GROUP)) return CL_INVALID_WORK_GROUP_SIZE;
    if (is("nvidia") && group[0] * registers_of(kernel) > NVIDIA_REGISTERS) return CL_OUT_OF_RESOURCES;
    if (is("amd") && global[0] > INT32_MAX) return driver->clEnqueueMarkerWithWaitList(queue, count, waits, event);
    impostor_seen.launches++;
    return driver->clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global, group, count, waits, event);
}

/* The bytes land somewhere else. */
static cl_int copy_box(cl_command_queue queue, cl_mem from, cl_mem to, const size_t *from_origin,
                       const size_t *to_origin, const size_t *region, size_t from_row, size_t from_slice, size_t to_row,
                       size_t to_slice, cl_uint count, const cl_event *waits, cl_event *event) {
    if (is_rusticl()) return driver->clEnqueueMarkerWithWaitList(queue, count, waits, event);
    return driver->clEnqueueCopyBufferRect(queue, from, to, from_origin, to_origin, region, from_row, from_slice,
                                           to_row, to_slice, count, waits, event);
}

static cl_int write_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset, size_t size,
                           const void *source, cl_uint count, const cl_event *waits, cl_event *event) {
    impostor_seen.written = source;
    return driver->clEnqueueWriteBuffer(queue, buffer, blocking, offset, size, source, count, waits, event);
}

static cl_int set_list(cl_kernel kernel, cl_kernel_exec_info kind, size_t size, const void *list) {
    impostor_seen.list_kind = kind;
    impostor_seen.list_length = size / sizeof(void *);
    return driver->clSetKernelExecInfo(kernel, kind, size, list);
}

static cl_int barrier(cl_command_queue queue, cl_uint count, const cl_event *waits, cl_event *event) {
    impostor_seen.barriers++;
    return driver->clEnqueueBarrierWithWaitList(queue, count, waits, event);
}

static cl_int get_time(cl_event event, cl_profiling_info name, size_t size, void *value, size_t *used) {
    return is("old-rusticl") ? ANSWER(cl_ulong, 0) : driver->clGetEventProfilingInfo(event, name, size, value, used);
}

const cl_icd_dispatch *layer_start(const cl_icd_dispatch *target) {
    static const cl_icd_dispatch layer = {
        .clGetPlatformInfo = get_platform_info,
        .clGetDeviceInfo = get_device_info,
        .clGetMemObjectInfo = get_memory_info,
        .clCreateProgramWithSource = create_with_source,
        .clBuildProgram = build,
        .clGetKernelWorkGroupInfo = get_group_info,
        .clSetKernelArg = set_argument,
        .clEnqueueNDRangeKernel = launch,
        .clEnqueueCopyBufferRect = copy_box,
        .clEnqueueWriteBuffer = write_buffer,
        .clSetKernelExecInfo = set_list,
        .clEnqueueBarrierWithWaitList = barrier,
        .clGetEventProfilingInfo = get_time,
    };
    driver = target;
    return &layer;
}
