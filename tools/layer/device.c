/* Device and platform queries: a device that the layer translates for reports SPIR-V support. */
#include "tools/layer/device.h"

#include "backends/opencl/target.h"
#include "base/numbers.h"
#include "tools/layer/sub_devices.h"

#include <stdlib.h>
#include <string.h>

#define FIRST_VERSION CL_MAKE_VERSION(1, 0, 0)

static const char il_version_text[] = "SPIR-V_1.0 SPIR-V_1.1 SPIR-V_1.2 SPIR-V_1.3 SPIR-V_1.4 SPIR-V_1.5 SPIR-V_1.6";
static const cl_name_version il_versions[] = {
    {CL_MAKE_VERSION(1, 0, 0), "SPIR-V"}, {CL_MAKE_VERSION(1, 1, 0), "SPIR-V"}, {CL_MAKE_VERSION(1, 2, 0), "SPIR-V"},
    {CL_MAKE_VERSION(1, 3, 0), "SPIR-V"}, {CL_MAKE_VERSION(1, 4, 0), "SPIR-V"}, {CL_MAKE_VERSION(1, 5, 0), "SPIR-V"},
    {CL_MAKE_VERSION(1, 6, 0), "SPIR-V"},
};

/* A program that sees an extension may use it in source, which the layer leaves to the driver. So these are about
 * SPIR-V alone, except for the last, which is offered only on request. */
static const cl_name_version extensions[] = {
    {FIRST_VERSION, "cl_khr_il_program"},
    {FIRST_VERSION, "cl_khr_spirv_no_integer_wrap_decoration"},
    {FIRST_VERSION, "cl_khr_spirv_linkonce_odr"},
    {FIRST_VERSION, "cl_khr_expect_assume"},
    {FIRST_VERSION, "cl_khr_fp16"},
};

static size_t extension_count(void) {
    return COUNT_OF(extensions) - (settings.offers_fp16 ? 0 : 1);
}

/* ---- Asking the driver ---- */

/* A query to a device, or else a context, or else a platform. */
typedef struct {
    cl_device_id device;
    cl_context context;
    cl_platform_id platform;
    cl_uint name;
} question;

static cl_int ask(question asked, size_t capacity, void *value, size_t *size) {
    if (asked.device) return driver.clGetDeviceInfo(asked.device, asked.name, capacity, value, size);
    if (asked.context) return driver.clGetContextInfo(asked.context, asked.name, capacity, value, size);
    return driver.clGetPlatformInfo(asked.platform, asked.name, capacity, value, size);
}

/* The whole answer, followed by zeros with room for all of `extensions`. The caller frees it. */
static void *fetch(question asked, size_t *size, cl_int *status) {
    *status = ask(asked, 0, NULL, size);
    if (*status != CL_SUCCESS) return NULL;
    void *value = calloc(1, *size + sizeof extensions);
    if (!value) return with_status(NULL, CL_OUT_OF_HOST_MEMORY, status);
    if (*size) *status = ask(asked, *size, value, NULL);
    if (*status == CL_SUCCESS) return value;
    free(value);
    return NULL;
}

cl_device_id *context_devices(cl_context context, cl_uint *count, cl_int *status) {
    size_t size = 0;
    cl_device_id *devices = context ? fetch((question){.context = context, .name = CL_CONTEXT_DEVICES}, &size, status)
                                    : with_status(NULL, CL_INVALID_CONTEXT, status);
    *count = devices ? (cl_uint)(size / sizeof *devices) : 0;
    return devices;
}

/* The caller frees the list. */
static cl_device_id *platform_devices(cl_platform_id platform, cl_uint *count) {
    cl_uint total = 0;
    driver.clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, NULL, &total);
    cl_device_id *devices = total ? calloc(total, sizeof *devices) : NULL;
    bool listed = devices && driver.clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, total, devices, NULL) == CL_SUCCESS;
    *count = listed ? total : 0;
    return devices;
}

/* ---- Which devices are translated ---- */

static device_queries queries_for(cl_device_id device) {
    return (device_queries){driver.clGetDeviceInfo, driver.clGetPlatformInfo, device};
}

static bool device_is_translated(cl_device_id device) {
    cl_bool has_compiler = CL_FALSE;
    driver.clGetDeviceInfo(device, CL_DEVICE_COMPILER_AVAILABLE, sizeof has_compiler, &has_compiler, NULL);
    if (!has_compiler) return false;
    if (settings.policy == TRANSLATE_ALWAYS) return true;
    spirv_target compiler = {0};
    opencl_driver identity = opencl_identify_driver(queries_for(device));
    spirv_set_driver(&compiler, identity.kind, identity.version);
    if (spirv_has_fault(&compiler, SPIRV_FAULT_WORSE_FROM_SPIRV)) return true;

    size_t size;
    cl_int status;
    char *versions = fetch((question){.device = device, .name = CL_DEVICE_IL_VERSION}, &size, &status);
    bool is_native = versions && strstr(versions, "SPIR-V");
    free(versions);
    return !is_native;
}

/* Frees the list. */
static bool any_is_translated(cl_device_id *devices, cl_uint count) {
    bool found = false;
    for (cl_uint i = 0; i < count && !found; i++) found = device_is_translated(devices[i]);
    free(devices);
    return found;
}

bool platform_is_translated(cl_platform_id platform) {
    cl_uint count;
    cl_device_id *devices = platform_devices(platform, &count);
    return any_is_translated(devices, count);
}

bool context_is_translated(cl_context context) {
    cl_uint count;
    cl_int status;
    cl_device_id *devices = context_devices(context, &count, &status);
    return any_is_translated(devices, count);
}

/* ---- Lists of devices ---- */

cl_uint device_index(device_list list, cl_device_id device) {
    for (; device; device = parent_of(device)) {
        for (cl_uint at = 0; at < list.count; at++)
            if (list.ids[at] == device) return at;
    }
    return list.count;
}

cl_int settle_devices(device_list allowed, device_list *given) {
    if ((given->count == 0) != (given->ids == NULL)) return CL_INVALID_VALUE;
    for (cl_uint i = 0; i < given->count; i++)
        if (device_index(allowed, given->ids[i]) == allowed.count) return CL_INVALID_DEVICE;
    if (!given->count) *given = allowed;
    return CL_SUCCESS;
}

spirv_target common_target(device_list devices) {
    const uint32_t features_of_opencl_c_1 = SPIRV_FEATURE_FP16 | SPIRV_FEATURE_FP64 | SPIRV_FEATURE_INT64_ATOMICS |
                                            SPIRV_FEATURE_IMAGES | SPIRV_FEATURE_3D_IMAGE_WRITES |
                                            SPIRV_FEATURE_DEPTH_IMAGES;
    spirv_target target = opencl_describe_target(queries_for(devices.ids[0]));
    for (cl_uint i = 1; i < devices.count; i++) {
        spirv_target other = opencl_describe_target(queries_for(devices.ids[i]));
        target.features &= other.features;
        target.faults |= other.faults;
        if (other.opencl_c_version != target.opencl_c_version) {
            target.features &= features_of_opencl_c_1;
            target.opencl_c_version = 0;
        }
        target.sub_group_sizes &= other.sub_group_sizes;
        if (other.generation < target.generation) target.generation = other.generation;
        /* Scratch memory is sized by this, so it has to do for the largest group anywhere. */
        if (other.max_group_size > target.max_group_size) target.max_group_size = other.max_group_size;
    }
    return target;
}

/* ---- Extension lists ---- */

static bool device_has(cl_device_id device, const char *extension) {
    if (device_is_translated(device)) return true;
    size_t size;
    cl_int status;
    char *list = fetch((question){.device = device, .name = CL_DEVICE_EXTENSIONS}, &size, &status);
    bool has_it = list && opencl_lists_extension(list, extension);
    free(list);
    return has_it;
}

/* Whether one of `extensions` belongs in the answer. A platform lists those that all of its devices have. */
static bool is_offered(question asked, const char *extension) {
    if (asked.device) return true;
    cl_uint count, having = 0;
    cl_device_id *devices = platform_devices(asked.platform, &count);
    while (having < count && device_has(devices[having], extension)) having++;
    free(devices);
    return count && having == count;
}

/* A program whose fixed buffer holds the driver's list goes on getting that list. */
static cl_int reply_list(question asked, query_reply reply, const void *list, size_t size) {
    if (reply.value && reply.capacity < size) return ask(asked, reply.capacity, reply.value, reply.size);
    return reply_bytes(reply, list, size);
}

static cl_int reply_extension_text(question asked, query_reply reply) {
    size_t size;
    cl_int status;
    char *list = fetch(asked, &size, &status);
    if (!list) return status;
    char *end = list + strlen(list);
    for (size_t i = 0; i < extension_count(); i++) {
        if (opencl_lists_extension(list, extensions[i].name) || !is_offered(asked, extensions[i].name)) continue;
        if (end != list && end[-1] != ' ') *end++ = ' ';
        end = stpcpy(end, extensions[i].name);
    }
    status = reply_list(asked, reply, list, (size_t)(end - list) + 1);
    free(list);
    return status;
}

static cl_int reply_extension_versions(question asked, query_reply reply) {
    size_t size;
    cl_int status;
    cl_name_version *list = fetch(asked, &size, &status);
    if (!list) return status;
    size_t count = size / sizeof *list;
    for (size_t i = 0; i < extension_count(); i++) {
        size_t at = 0;
        while (at < count && strcmp(list[at].name, extensions[i].name) != 0) at++;
        if (at == count && is_offered(asked, extensions[i].name)) list[count++] = extensions[i];
    }
    status = reply_list(asked, reply, list, count * sizeof *list);
    free(list);
    return status;
}

/* ---- Entry points ---- */

/* The queries that go with cl_khr_fp16: the driver's own answer if it has one, or else what the emulation does. */
static cl_int reply_half_property(question asked, query_reply reply) {
    if (asked.name != CL_DEVICE_HALF_FP_CONFIG) {
        cl_uint width = 0;
        ask(asked, sizeof width, &width, NULL);
        return reply_uint(reply, width ? width : 1);
    }
    cl_device_fp_config config = 0;
    ask(asked, sizeof config, &config, NULL);
    if (!config) config = CL_FP_DENORM | CL_FP_INF_NAN | CL_FP_ROUND_TO_NEAREST;
    return reply_bytes(reply, &config, sizeof config);
}

static cl_int CL_API_CALL get_device_info(cl_device_id device, cl_device_info name, size_t capacity, void *value,
                                          size_t *size) {
    question asked = {.device = device, .name = name};
    query_reply reply = {capacity, value, size};
    switch (name) {
    case CL_DEVICE_IL_VERSION:
        if (device_is_translated(device)) return reply_text(reply, il_version_text);
        break;
    case CL_DEVICE_ILS_WITH_VERSION:
        if (device_is_translated(device)) return reply_bytes(reply, il_versions, sizeof il_versions);
        break;
    case CL_DEVICE_EXTENSIONS:
        if (device_is_translated(device)) return reply_extension_text(asked, reply);
        break;
    case CL_DEVICE_EXTENSIONS_WITH_VERSION:
        if (device_is_translated(device)) return reply_extension_versions(asked, reply);
        break;
    case CL_DEVICE_HALF_FP_CONFIG:
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF:
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_HALF:
        if (settings.offers_fp16 && device_is_translated(device)) return reply_half_property(asked, reply);
        break;
    default: break;
    }
    return driver.clGetDeviceInfo(device, name, capacity, value, size);
}

static cl_int CL_API_CALL get_platform_info(cl_platform_id platform, cl_platform_info name, size_t capacity,
                                            void *value, size_t *size) {
    question asked = {.platform = platform, .name = name};
    query_reply reply = {capacity, value, size};
    if (name == CL_PLATFORM_EXTENSIONS && platform_is_translated(platform)) return reply_extension_text(asked, reply);
    if (name == CL_PLATFORM_EXTENSIONS_WITH_VERSION && platform_is_translated(platform))
        return reply_extension_versions(asked, reply);
    return driver.clGetPlatformInfo(platform, name, capacity, value, size);
}

void intercept_devices(cl_icd_dispatch *table) {
    table->clGetDeviceInfo = get_device_info;
    table->clGetPlatformInfo = get_platform_info;
}
