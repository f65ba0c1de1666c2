/* A platform of OpenCL 1.2 that is not installed: one device takes SPIR-V by the extension, and one takes none. */
#include "tests/tools/layer/fixture.h"

#include <CL/cl_ext.h>
#include <CL/cl_layer.h>
#include <dlfcn.h>
#include <string.h>

static char handles[5];

#define PLATFORM ((cl_platform_id)(void *)&handles[0])
#define NATIVE_DEVICE ((cl_device_id)(void *)&handles[1])
#define PLAIN_DEVICE ((cl_device_id)(void *)&handles[2])
#define NATIVE_CONTEXT ((cl_context)(void *)&handles[3])
#define NATIVE_PROGRAM ((cl_program)(void *)&handles[4])

static const cl_icd_dispatch *layer;

static cl_int answer(const void *bytes, size_t length, void *value, size_t *size) {
    if (value) memcpy(value, bytes, length);
    if (size) *size = length;
    return CL_SUCCESS;
}

static cl_int answer_text(const char *text, void *value, size_t *size) {
    return answer(text, strlen(text) + 1, value, size);
}

static cl_int get_platform_info(cl_platform_id asked, cl_platform_info name, size_t room, void *value, size_t *size) {
    (void)asked, (void)name, (void)room;
    return answer_text("cl_khr_icd", value, size);
}

static cl_int get_devices(cl_platform_id asked, cl_device_type type, cl_uint room, cl_device_id *devices,
                          cl_uint *count) {
    (void)asked, (void)type, (void)room;
    if (count) *count = 2;
    return answer((cl_device_id[]){NATIVE_DEVICE, PLAIN_DEVICE}, 2 * sizeof *devices, devices, NULL);
}

static cl_int get_device_info(cl_device_id asked, cl_device_info name, size_t room, void *value, size_t *size) {
    (void)room;
    bool is_native = asked == NATIVE_DEVICE;
    switch (name) {
    case CL_DEVICE_PLATFORM: return answer(&(cl_platform_id){PLATFORM}, sizeof(cl_platform_id), value, size);
    case CL_DEVICE_COMPILER_AVAILABLE: return answer(&(cl_bool){CL_TRUE}, sizeof(cl_bool), value, size);
    case CL_DEVICE_IL_VERSION: return is_native ? answer_text("SPIR-V_1.0", value, size) : CL_INVALID_VALUE;
    case CL_DEVICE_EXTENSIONS: return answer_text(is_native ? "cl_khr_il_program" : "", value, size);
    default: return CL_INVALID_VALUE;
    }
}

static cl_int get_context_info(cl_context asked, cl_context_info name, size_t room, void *value, size_t *size) {
    (void)asked, (void)name, (void)room;
    return answer(&(cl_device_id){NATIVE_DEVICE}, sizeof(cl_device_id), value, size);
}

static cl_program create_natively(cl_context owner, const void *il, size_t size, cl_int *status) {
    (void)owner, (void)il, (void)size;
    *status = CL_SUCCESS;
    return NATIVE_PROGRAM;
}

static void *get_function(cl_platform_id asked, const char *name) {
    return asked == PLATFORM && strcmp(name, "clCreateProgramWithILKHR") == 0 ? (void *)create_natively : NULL;
}

static void start_layer(void) {
    static const cl_icd_dispatch below = {
        .clGetPlatformInfo = get_platform_info,
        .clGetDeviceIDs = get_devices,
        .clGetDeviceInfo = get_device_info,
        .clGetContextInfo = get_context_info,
        .clGetExtensionFunctionAddressForPlatform = get_function,
    };
    pfn_clInitLayer start = dlsym(dlopen(LAYER_PATH, RTLD_NOW), "clInitLayer");
    cl_uint count = sizeof below / sizeof(void *);
    assert_cl(start(count, &below, &count, &layer));
}

TestSuite(mixed_platform, .init = start_layer);

Test(mixed_platform, lists_the_extensions_that_both_devices_now_have) {
    char list[256];
    assert_cl(layer->clGetPlatformInfo(PLATFORM, CL_PLATFORM_EXTENSIONS, sizeof list, list, NULL));
    cr_assert_str_eq(list, "cl_khr_icd cl_khr_il_program");
}

Test(mixed_platform, the_extension_function_serves_the_native_device_too) {
    clCreateProgramWithILKHR_fn create =
        layer->clGetExtensionFunctionAddressForPlatform(PLATFORM, "clCreateProgramWithILKHR");
    cl_int status;
    cr_assert_eq(create(NATIVE_CONTEXT, "module", 6, &status), NATIVE_PROGRAM);
}
