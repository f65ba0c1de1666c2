/* An OpenCL loader layer for tests: a driver of version 1.2 that aborts where the specification promises nothing and
 * PoCL would be lenient. AMBI_STRICT_QUERY="NAME VALUE" replaces the answer to one device query, with a number or
 * with text. AMBI_STRICT_SHORTAGE names a call that lists platforms or devices, which then runs out of memory.
 * AMBI_STRICT_SPIRV=core or =extension makes it claim to take SPIR-V by that way alone, and then refuse every module.
 */
#include "tests/fakes/opencl/layer.h"

#include <ctype.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const cl_icd_dispatch *driver;

static void require(bool holds, const char *breach) {
    if (holds) return;
    fprintf(stderr, "strict OpenCL: %s\n", breach);
    abort();
}

/* ---- Version 1.2 ---- */

static cl_int answer(const void *bytes, size_t size, size_t room, void *value, size_t *used) {
    return value && room < size ? CL_INVALID_VALUE : layer_answer(bytes, size, value, used);
}

static bool variable_is(const char *name, const char *wanted) {
    const char *value = getenv(name);
    return value && strcmp(value, wanted) == 0;
}

static bool claims_spirv(const char *way) {
    return variable_is("AMBI_STRICT_SPIRV", way);
}

static cl_int list_platforms(cl_uint room, cl_platform_id *platforms, cl_uint *count) {
    if (variable_is("AMBI_STRICT_SHORTAGE", "clGetPlatformIDs")) return CL_OUT_OF_HOST_MEMORY;
    return driver->clGetPlatformIDs(room, platforms, count);
}

static cl_int list_devices(cl_platform_id platform, cl_device_type type, cl_uint room, cl_device_id *devices,
                           cl_uint *count) {
    if (variable_is("AMBI_STRICT_SHORTAGE", "clGetDeviceIDs")) return CL_OUT_OF_HOST_MEMORY;
    return driver->clGetDeviceIDs(platform, type, room, devices, count);
}

static cl_int get_device_info(cl_device_id device, cl_device_info name, size_t room, void *value, size_t *used) {
    char *query = getenv("AMBI_STRICT_QUERY");
    if (query && strtoul(query, &query, 0) == name)
        return isdigit((unsigned char)*++query)
                   ? answer(&(cl_ulong){strtoull(query, NULL, 0)}, room < 8 ? 4 : 8, room, value, used)
                   : answer(query, strlen(query) + 1, room, value, used);
    if (name == CL_DEVICE_IL_VERSION && getenv("AMBI_STRICT_SPIRV"))
        return answer("SPIR-V_1.2", sizeof "SPIR-V_1.2", room, value, used);
    if (name == CL_DEVICE_EXTENSIONS && claims_spirv("extension"))
        return answer("cl_khr_il_program", sizeof "cl_khr_il_program", room, value, used);
    if (name == CL_DEVICE_VERSION) return answer("OpenCL 1.2 strict", sizeof "OpenCL 1.2 strict", room, value, used);
    if (name > CL_DEVICE_PRINTF_BUFFER_SIZE) return CL_INVALID_VALUE;
    return driver->clGetDeviceInfo(device, name, room, value, used);
}

static cl_int build(cl_program program, cl_uint count, const cl_device_id *devices, const char *options,
                    void(CL_CALLBACK *notify)(cl_program, void *), void *data) {
    if (options && (strstr(options, "-cl-std=CL2") || strstr(options, "-cl-std=CL3"))) return CL_INVALID_BUILD_OPTIONS;
    return driver->clBuildProgram(program, count, devices, options, notify, data);
}

/* A program from source has an entry for each device of its context. PoCL leaves out those that it was not built for,
 * so here the last entry is PoCL's. */
static cl_int get_program_info(cl_program program, cl_program_info name, size_t room, void *value, size_t *used) {
    if ((name != CL_PROGRAM_BINARY_SIZES && name != CL_PROGRAM_BINARIES) || !value)
        return driver->clGetProgramInfo(program, name, room, value, used);
    cl_context context;
    cl_uint count = 1;
    driver->clGetProgramInfo(program, CL_PROGRAM_CONTEXT, sizeof context, &context, NULL);
    driver->clGetContextInfo(context, CL_CONTEXT_NUM_DEVICES, sizeof count, &count, NULL);
    if (room < count * sizeof(size_t)) return CL_INVALID_VALUE;
    if (name == CL_PROGRAM_BINARY_SIZES) memset(value, 0, count * sizeof(size_t));
    if (used) *used = count * sizeof(size_t);
    return driver->clGetProgramInfo(program, name, sizeof(size_t), (size_t *)value + count - 1, NULL);
}

/* ---- An extension's address proves nothing ---- */

static cl_program refuse_module(const char *way, cl_int *code) {
    require(claims_spirv(way), "SPIR-V was given to a function that the device lacks");
    *code = CL_INVALID_VALUE;
    return NULL;
}

static cl_program create_by_core(cl_context context, const void *bytes, size_t size, cl_int *code) {
    (void)context, (void)bytes, (void)size;
    return refuse_module("core", code);
}

static cl_program create_by_extension(cl_context context, const void *bytes, size_t size, cl_int *code) {
    (void)context, (void)bytes, (void)size;
    return refuse_module("extension", code);
}

static void *find_extension(cl_platform_id platform, const char *name) {
    return strcmp(name, "clCreateProgramWithILKHR") == 0
               ? (void *)create_by_extension
               : driver->clGetExtensionFunctionAddressForPlatform(platform, name);
}

/* ---- Transfers ---- */

static void require_flat(const size_t *first_origin, const size_t *second_origin, const size_t *region) {
    require(region[2] > 1 || (first_origin[2] == 0 && second_origin[2] == 0), "a single slice has a z origin");
}

static cl_int read_box(cl_command_queue queue, cl_mem buffer, cl_bool blocks, const size_t *origin,
                       const size_t *host_origin, const size_t *region, size_t row, size_t slice, size_t host_row,
                       size_t host_slice, void *host, cl_uint count, const cl_event *waits, cl_event *event) {
    require_flat(origin, host_origin, region);
    return driver->clEnqueueReadBufferRect(queue, buffer, blocks, origin, host_origin, region, row, slice, host_row,
                                           host_slice, host, count, waits, event);
}

static cl_int write_box(cl_command_queue queue, cl_mem buffer, cl_bool blocks, const size_t *origin,
                        const size_t *host_origin, const size_t *region, size_t row, size_t slice, size_t host_row,
                        size_t host_slice, const void *host, cl_uint count, const cl_event *waits, cl_event *event) {
    require_flat(origin, host_origin, region);
    return driver->clEnqueueWriteBufferRect(queue, buffer, blocks, origin, host_origin, region, row, slice, host_row,
                                            host_slice, host, count, waits, event);
}

static void require_aligned(cl_mem image, const void *pixels) {
    size_t pixel_size = 1;
    driver->clGetImageInfo(image, CL_IMAGE_ELEMENT_SIZE, sizeof pixel_size, &pixel_size, NULL);
    require((uintptr_t)pixels % pixel_size == 0, "host memory is not aligned to a pixel");
}

static cl_int read_image(cl_command_queue queue, cl_mem image, cl_bool blocks, const size_t *origin,
                         const size_t *region, size_t row, size_t slice, void *pixels, cl_uint count,
                         const cl_event *waits, cl_event *event) {
    require_aligned(image, pixels);
    return driver->clEnqueueReadImage(queue, image, blocks, origin, region, row, slice, pixels, count, waits, event);
}

static cl_int write_image(cl_command_queue queue, cl_mem image, cl_bool blocks, const size_t *origin,
                          const size_t *region, size_t row, size_t slice, const void *pixels, cl_uint count,
                          const cl_event *waits, cl_event *event) {
    require_aligned(image, pixels);
    return driver->clEnqueueWriteImage(queue, image, blocks, origin, region, row, slice, pixels, count, waits, event);
}

/* ---- Nothing need start before a flush ---- */

typedef struct marker {
    cl_event event;
    cl_command_queue queue;
    struct marker *next;
} marker;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static marker *unflushed;

static cl_int mark(cl_command_queue queue, cl_uint count, const cl_event *waits, cl_event *event) {
    cl_int code = driver->clEnqueueMarkerWithWaitList(queue, count, waits, event);
    if (code != CL_SUCCESS || !event) return code;
    marker *added = malloc(sizeof *added);
    if (!added) abort();
    pthread_mutex_lock(&lock);
    *added = (marker){*event, queue, unflushed};
    unflushed = added;
    pthread_mutex_unlock(&lock);
    return code;
}

static void note_flush(cl_command_queue queue) {
    pthread_mutex_lock(&lock);
    for (marker **link = &unflushed; *link;) {
        marker *each = *link;
        if (each->queue == queue) {
            *link = each->next;
            free(each);
        } else {
            link = &each->next;
        }
    }
    pthread_mutex_unlock(&lock);
}

static bool is_flushed(cl_event event) {
    pthread_mutex_lock(&lock);
    const marker *each = unflushed;
    while (each && each->event != event) each = each->next;
    pthread_mutex_unlock(&lock);
    return !each;
}

static cl_int flush(cl_command_queue queue) {
    note_flush(queue);
    return driver->clFlush(queue);
}

static cl_int finish(cl_command_queue queue) {
    note_flush(queue);
    return driver->clFinish(queue);
}

static cl_int barrier(cl_command_queue queue, cl_uint count, const cl_event *waits, cl_event *event) {
    for (cl_uint i = 0; i < count; i++) require(is_flushed(waits[i]), "a wait for an event that was never flushed");
    return driver->clEnqueueBarrierWithWaitList(queue, count, waits, event);
}

/* ---- A query is no point of synchronisation ---- */

static _Thread_local cl_event only_queried;

static cl_int get_event_info(cl_event event, cl_event_info name, size_t room, void *value, size_t *used) {
    cl_int code = driver->clGetEventInfo(event, name, room, value, used);
    if (code != CL_SUCCESS || name != CL_EVENT_COMMAND_EXECUTION_STATUS || !value) return code;
    require(is_flushed(event), "a poll of an event that was never flushed");
    if (*(cl_int *)value == CL_COMPLETE) only_queried = event;
    return code;
}

static cl_int wait_for_events(cl_uint count, const cl_event *events) {
    for (cl_uint i = 0; i < count; i++)
        if (events[i] == only_queried) only_queried = NULL;
    return driver->clWaitForEvents(count, events);
}

static cl_int release_event(cl_event event) {
    require(event != only_queried, "an event was taken as done on a query alone, which makes no write visible");
    return driver->clReleaseEvent(event);
}

/* ---- The layer ---- */

const cl_icd_dispatch *layer_start(const cl_icd_dispatch *target) {
    static const cl_icd_dispatch strict = {
        .clGetPlatformIDs = list_platforms,
        .clGetDeviceIDs = list_devices,
        .clGetDeviceInfo = get_device_info,
        .clBuildProgram = build,
        .clGetProgramInfo = get_program_info,
        .clCreateProgramWithIL = create_by_core,
        .clGetExtensionFunctionAddressForPlatform = find_extension,
        .clEnqueueReadBufferRect = read_box,
        .clEnqueueWriteBufferRect = write_box,
        .clEnqueueReadImage = read_image,
        .clEnqueueWriteImage = write_image,
        .clEnqueueMarkerWithWaitList = mark,
        .clFlush = flush,
        .clFinish = finish,
        .clEnqueueBarrierWithWaitList = barrier,
        .clGetEventInfo = get_event_info,
        .clWaitForEvents = wait_for_events,
        .clReleaseEvent = release_event,
    };
    driver = target;
    return &strict;
}
