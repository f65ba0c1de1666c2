/* Asks an OpenCL driver for its devices without the loader, since loaders differ in whether they can be held to one
 * driver. */
#include "tools/cli/doctor/drivers.h"

#include <CL/cl_icd.h>

enum { MOST_HANDLES = 64 };

/* Every object of an installable driver starts with its table of functions. */
static const cl_icd_dispatch *functions_of(const void *object) {
    return *(const cl_icd_dispatch *const *)object;
}

static json_t *describe_opencl_device(cl_device_id device) {
    char name[512] = "", version[512] = "";
    cl_device_type type = 0;
    cl_uint vendor_id = 0;
    const cl_icd_dispatch *cl = functions_of(device);
    cl->clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof name - 1, name, NULL);
    cl->clGetDeviceInfo(device, CL_DRIVER_VERSION, sizeof version - 1, version, NULL);
    cl->clGetDeviceInfo(device, CL_DEVICE_TYPE, sizeof type, &type, NULL);
    cl->clGetDeviceInfo(device, CL_DEVICE_VENDOR_ID, sizeof vendor_id, &vendor_id, NULL);
    const char *type_name = type & CL_DEVICE_TYPE_GPU ? "GPU" : type & CL_DEVICE_TYPE_CPU ? "CPU" : "other";
    return json_pack("{s:o, s:s, s:I, s:o}", "name", json_text(name), "type", type_name, "vendor_id",
                     (json_int_t)vendor_id, "driver_version", json_text(version));
}

static void add_platform_devices(json_t *described, cl_platform_id platform) {
    cl_device_id devices[MOST_HANDLES];
    cl_uint count = 0;
    if (functions_of(platform)->clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, MOST_HANDLES, devices, &count)) return;
    for (cl_uint i = 0; i < count && i < MOST_HANDLES; i++)
        json_array_append_new(described, describe_opencl_device(devices[i]));
}

static json_t *list_opencl_devices(void *handle, const char *library) {
    (void)library;
    void *(*find_extension)(const char *) =
        (void *(*)(const char *))library_find(handle, "clGetExtensionFunctionAddress");
    void *entry = find_extension ? find_extension("clIcdGetPlatformIDsKHR") : NULL;
    if (!entry) return NULL;

    json_t *described = json_array();
    cl_platform_id platforms[MOST_HANDLES];
    cl_uint count = 0;
    if (((clIcdGetPlatformIDsKHR_fn)entry)(MOST_HANDLES, platforms, &count) != CL_SUCCESS) return described;
    for (cl_uint i = 0; i < count && i < MOST_HANDLES; i++) add_platform_devices(described, platforms[i]);
    return described;
}

const backend_probe opencl_probe = {"opencl", "OpenCL", &opencl_setup, list_opencl_devices};
