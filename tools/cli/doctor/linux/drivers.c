/* Finds the drivers as their loaders do. */
#include "tools/cli/doctor/drivers.h"

#include "tools/cli/doctor/linux/files.h"

#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <sys/stat.h>

/* ---- OpenCL ---- */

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
static void find_opencl_drivers(examination *exam, json_t *candidates) {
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

const backend_setup opencl_setup = {
    .loader = "libOpenCL.so.1",
    .loader_package = "the package ocl-icd-libopencl1",
    .find_drivers = find_opencl_drivers,
    .keep_only = keep_only_opencl,
    .leave_out_advice =
        "It takes every OpenCL program down with it. Update it, or rename its .icd file so that the name "
        "no longer ends in .icd. To leave it out in this shell only:",
    .unlisted_advice = "Not every libOpenCL.so.1 heeds OCL_ICD_VENDORS and OCL_ICD_FILENAMES: try an .icd file in "
                       "/etc/OpenCL/vendors. A driver that needs a newer libstdc++ than another has loaded needs its "
                       "own on LD_LIBRARY_PATH.",
};

/* ---- Level Zero ---- */

static void find_level_zero_drivers(examination *exam, json_t *candidates) {
    (void)exam;
    name_drivers_in(candidates, LEVEL_ZERO_DRIVERS, ",");
    if (json_array_size(candidates) > 0) return;
    name_driver(candidates, "", "libze_intel_gpu.so.1");
    name_driver(candidates, "", "libze_intel_gpu_legacy1.so.1");
}

const backend_setup level_zero_setup = {
    .loader = "libze_loader.so.1",
    .loader_package = "the package libze1",
    .find_drivers = find_level_zero_drivers,
    .keep_only = keep_only_level_zero,
    .leave_out_advice = "Update or remove it. To leave it out in this shell only:",
    .unlisted_advice = "The loader is older than the driver. Update it, or name the driver in ZE_ENABLE_ALT_DRIVERS.",
};
