/* Finds OpenCL drivers as the loader does, and asks each for its devices without the loader, since loaders differ in
 * whether they can be held to one driver. */
#include "tools/cli/doctor/drivers.h"

#include <CL/cl_icd.h>
#include <dlfcn.h>
#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <sys/stat.h>

enum { MOST_HANDLES = 64 };

/* ---- In the child ---- */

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
    void *(*find_extension)(const char *) = (void *(*)(const char *))dlsym(handle, "clGetExtensionFunctionAddress");
    void *entry = find_extension ? find_extension("clIcdGetPlatformIDsKHR") : NULL;
    if (!entry) return NULL;

    json_t *described = json_array();
    cl_platform_id platforms[MOST_HANDLES];
    cl_uint count = 0;
    if (((clIcdGetPlatformIDsKHR_fn)entry)(MOST_HANDLES, platforms, &count) != CL_SUCCESS) return described;
    for (cl_uint i = 0; i < count && i < MOST_HANDLES; i++) add_platform_devices(described, platforms[i]);
    return described;
}

/* ---- Finding the drivers ---- */

static char *keep_only_opencl(const json_t *drivers) {
    char *libraries = NULL;
    for (size_t i = 0; i < json_array_size(drivers); i++) {
        if (i > 0) append_text(&libraries, " ");
        append_quoted(&libraries, json_get_text(json_array_get(drivers, i), "library"));
    }
    char *command = json_array_size(drivers) == 1
                        ? format_text("export OCL_ICD_VENDORS=%s", libraries)
                        : format_text("export OCL_ICD_VENDORS=\"$(mktemp -d)\"; i=0; for driver in %s; do "
                                      "echo \"$driver\" >\"$OCL_ICD_VENDORS/$((i += 1)).icd\"; done",
                                      libraries);
    if (getenv("OCL_ICD_FILENAMES")) append_text(&command, "; unset OCL_ICD_FILENAMES");
    free(libraries);
    return command;
}

static const backend_probe opencl = {
    .backend = "opencl",
    .title = "OpenCL",
    .loader = "libOpenCL.so.1",
    .loader_package = "ocl-icd-libopencl1",
    .list_devices = list_opencl_devices,
    .keep_only = keep_only_opencl,
    .leave_out_advice =
        "It takes every OpenCL program down with it. Update it, or rename its .icd file so that the name "
        "no longer ends in .icd. To leave it out in this shell only:",
    .unlisted_advice = "Not every libOpenCL.so.1 heeds OCL_ICD_VENDORS and OCL_ICD_FILENAMES: try an .icd file in "
                       "/etc/OpenCL/vendors. A driver that needs a newer libstdc++ than another has loaded needs its "
                       "own on LD_LIBRARY_PATH.",
};

static void read_icd_file(examination *exam, json_t *candidates, const char *path) {
    char *library = read_first_line(path);
    if (library && *library)
        name_driver(candidates, path, library);
    else
        add_finding(
            exam, PROBLEM, "bad-icd-file",
            library ? format_text("%s is empty.", path) : format_text("%s cannot be read: %s.", path, strerror(errno)),
            format_text("It should hold the name of a driver's library. Reinstall the driver, or remove the file."));
    free(library);
}

static void read_icd_folder(examination *exam, json_t *candidates, const char *folder) {
    char **paths = find_paths(folder, "*.icd");
    for (char **path = paths; *path; path++) read_icd_file(exam, candidates, *path);
    if (!paths[0])
        add_finding(exam, json_array_size(exam->devices) ? NOTE : PROBLEM, "no-icd-file",
                    format_text("There is no .icd file in %s, so OpenCL has no driver.", folder),
                    format_text("Install one: intel-opencl-icd for an Intel GPU, nvidia-opencl-icd for NVIDIA's, "
                                "mesa-opencl-icd or ROCm for AMD's, or pocl-opencl-icd to run on the processor."));
    free_paths(paths);
}

/* OCL_ICD_VENDORS is a folder, an .icd file or a library. */
static void find_drivers(examination *exam, json_t *candidates) {
    const char *vendors = getenv("OCL_ICD_VENDORS"), *other_default = getenv("OPENCL_VENDOR_PATH");
    char *folder = format_text("%s", other_default && *other_default ? other_default : "/etc/OpenCL/vendors");
    struct stat status;
    if (!vendors || !*vendors)
        read_icd_folder(exam, candidates, folder);
    else if (fnmatch("*.icd", vendors, 0) == 0) {
        append_text(&folder, "/%s", vendors);
        read_icd_file(exam, candidates, !strchr(vendors, '/') && stat(folder, &status) == 0 ? folder : vendors);
    } else if (stat(vendors, &status) == 0 ? S_ISDIR(status.st_mode) : !strstr(vendors, ".so"))
        read_icd_folder(exam, candidates, vendors);
    else
        name_driver(candidates, "OCL_ICD_VENDORS", vendors);
    name_drivers_in(candidates, "OCL_ICD_FILENAMES", ":");
    free(folder);
}

void examine_opencl(examination *exam) {
    json_t *candidates = json_array();
    find_drivers(exam, candidates);
    examine_drivers(exam, &opencl, candidates);
    json_decref(candidates);
}
