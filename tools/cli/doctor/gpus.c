/* Follows each GPU on the PCI bus up through its kernel driver, its device node and its compute driver, and reports the
 * first that is missing. */
#include "base/vendors.h"
#include "tools/cli/doctor/doctor.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <grp.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { PCI_CLASS_DISPLAY = 0x03, PCI_CLASS_ACCELERATOR = 0x12 };

typedef struct {
    long id;
    const char *name;
    const char *kernel_drivers;  /* those that can compute, as an extended shell pattern */
    const char *compute_drivers; /* likewise, their libraries */
    const char *node;            /* NULL for the GPU's own render node */
    const char *container_option;
    const char *kernel_remedy, *compute_remedy, *unoffered_remedy;
} gpu_vendor;

static const gpu_vendor vendors[] = {
    {INTEL_VENDOR_ID, "Intel", "@(i915|xe)", "*@(libigdrcl|libze_intel_gpu)*", NULL, "--device /dev/dri",
     "It needs the kernel's i915 or xe driver, and firmware (firmware-misc-nonfree). A recent GPU needs a recent "
     "kernel; 'dmesg' says why a driver gave up.",
     "Install the packages intel-opencl-icd and libze1, and libze-intel-gpu1 where the distribution has it.",
     "The driver is probably older than the GPU, or too new for it: from version 24.35, GPUs before Tiger Lake need "
     "Intel's legacy1 packages."},
    {NVIDIA_VENDOR_ID, "NVIDIA", "nvidia", "*libnvidia-opencl*", "/dev/nvidiactl", "--gpus all",
     "Install NVIDIA's own driver (the package nvidia-driver), and restart.",
     "Install the package nvidia-opencl-icd. If libnvidia-opencl.so.1 is already there, as in a container with the "
     "GPU, write that name into /etc/OpenCL/vendors/nvidia.icd.",
     "Run nvidia-smi. After an update, the library and the kernel module differ until the machine restarts."},
    {AMD_VENDOR_ID, "AMD", "@(amdgpu|radeon)", "*@(libamdocl|libRusticlOpenCL|libMesaOpenCL)*", NULL,
     "--device /dev/dri --device /dev/kfd",
     "It needs the kernel's amdgpu driver, and firmware (firmware-amd-graphics); 'dmesg' says why a driver gave up.",
     "Install the package mesa-opencl-icd, or ROCm's OpenCL.",
     "Mesa's Rusticl needs RUSTICL_ENABLE=radeonsi. ROCm needs access to /dev/kfd, and supports only some GPUs."},
};

typedef struct {
    const gpu_vendor *vendor;
    char *title;         /* "The Intel GPU at 0000:00:02.0" */
    char *kernel_driver; /* NULL if none is bound */
    char *node;          /* "/dev/dri/renderD128"; NULL if it has none */
} pci_gpu;

/* ---- Reading sysfs ---- */

static long read_number(const char *folder, const char *name) {
    char *path = format_text("%s/%s", folder, name), *text = read_first_line(path);
    long number = text ? strtol(text, NULL, 16) : 0;
    free(text);
    free(path);
    return number;
}

/* NULL for anything but a GPU of a known vendor. AMD's largest are in the class of accelerators. */
static const gpu_vendor *find_vendor(const char *folder) {
    long id = read_number(folder, "vendor"), pci_class = read_number(folder, "class") >> 16;
    if (pci_class != PCI_CLASS_DISPLAY && !(pci_class == PCI_CLASS_ACCELERATOR && id == AMD_VENDOR_ID)) return NULL;
    for (size_t i = 0; i < sizeof vendors / sizeof *vendors; i++)
        if (vendors[i].id == id) return &vendors[i];
    return NULL;
}

static char *find_kernel_driver(const char *folder) {
    char *link = format_text("%s/driver", folder), target[PATH_MAX] = "";
    bool is_bound = readlink(link, target, sizeof target - 1) > 0;
    free(link);
    return is_bound ? format_text("%s", basename(target)) : NULL;
}

static char *find_node(const gpu_vendor *vendor, const char *folder) {
    if (vendor->node) return format_text("%s", vendor->node);
    char *drm = format_text("%s/drm", folder), **paths = find_paths(drm, "renderD*");
    char *node = paths[0] ? format_text("/dev/dri/%s", basename(paths[0])) : NULL;
    free_paths(paths);
    free(drm);
    return node;
}

/* ---- What the drivers offer ---- */

static size_t count_gpus(const json_t *devices, const gpu_vendor *vendor) {
    size_t count = 0, index;
    json_t *device;
    json_array_foreach(devices, index, device) {
        count += device_is_gpu(device) && json_integer_value(json_object_get(device, "vendor_id")) == vendor->id;
    }
    return count;
}

static size_t count_offered(const examination *exam, const gpu_vendor *vendor, const char *backend) {
    size_t count = 0, index;
    json_t *driver;
    json_array_foreach(exam->drivers, index, driver) {
        if (strcmp(json_get_text(driver, "backend"), backend) == 0)
            count += count_gpus(json_object_get(driver, "devices"), vendor);
    }
    return count;
}

/* One that loads, if there is a choice. */
static const json_t *find_compute_driver(const examination *exam, const gpu_vendor *vendor) {
    const json_t *found = NULL;
    size_t index;
    json_t *driver;
    json_array_foreach(exam->drivers, index, driver) {
        if (fnmatch(vendor->compute_drivers, json_get_text(driver, "library"), FNM_EXTMATCH) != 0) continue;
        if (!found || json_object_get(driver, "devices")) found = driver;
    }
    return found;
}

/* ---- The checks: each returns whether the next is worth making ---- */

static bool check_kernel_driver(examination *exam, const pci_gpu *gpu, severity level) {
    const char *driver = gpu->kernel_driver;
    if (driver && fnmatch(gpu->vendor->kernel_drivers, driver, FNM_EXTMATCH) == 0 && gpu->node) return true;
    if (driver && strcmp(driver, "vfio-pci") == 0) {
        add_finding(exam, NOTE, "passed-through", format_text("%s is set aside for a virtual machine.", gpu->title),
                    format_text("To use it here, unbind it from vfio-pci."));
        return false;
    }
    char *cause =
        driver ? format_text("%s has the kernel driver %s, which offers it for no computing.", gpu->title, driver)
               : format_text("%s has no kernel driver.", gpu->title);
    add_finding(exam, level, "no-kernel-driver", cause, format_text("%s", gpu->vendor->kernel_remedy));
    return false;
}

static void report_denied_node(examination *exam, const pci_gpu *gpu, const char *path, severity level) {
    struct stat status = {0};
    const struct group *group = stat(path, &status) == 0 && status.st_gid != 0 ? getgrgid(status.st_gid) : NULL;
    const char *name = group ? group->gr_name : "render";
    json_t *finding =
        add_finding(exam, level, "node-denied",
                    format_text("%s is reached through %s, which you may not open.", gpu->title, gpu->node),
                    format_text("Join the group %s and log in again. In a container, pass the node's group "
                                "with --group-add %u.",
                                name, (unsigned)status.st_gid));
    json_object_set_new(finding, "command", json_text_format("sudo usermod -aG %s \"$USER\"", name));
}

static bool check_node(examination *exam, const pci_gpu *gpu, severity level) {
    char *path = format_text("%s%s", exam->root, gpu->node);
    int descriptor = open(path, O_RDWR | O_CLOEXEC | O_NONBLOCK);
    if (descriptor >= 0)
        close(descriptor);
    else if (errno == EACCES)
        report_denied_node(exam, gpu, path, level);
    else {
        char *cause = errno == ENOENT
                          ? format_text("%s is reached through %s, which is not there.", gpu->title, gpu->node)
                          : format_text("%s is reached through %s, which cannot be opened: %s.", gpu->title, gpu->node,
                                        strerror(errno));
        add_finding(exam, level, "node-missing", cause,
                    format_text("A container gets the GPU only if it is started with %s. Outside one, see whether udev "
                                "is running.",
                                gpu->vendor->container_option));
    }
    free(path);
    return descriptor >= 0;
}

static void report_no_compute_driver(examination *exam, const pci_gpu *gpu) {
    const json_t *driver = find_compute_driver(exam, gpu->vendor);
    if (!driver)
        add_finding(exam, PROBLEM, "no-compute-driver", format_text("%s has no compute driver.", gpu->title),
                    format_text("%s", gpu->vendor->compute_remedy));
    else if (json_object_get(driver, "devices")) /* one that does not load has its own finding */
        add_finding(exam, PROBLEM, "not-offered",
                    format_text("%s is not offered by its driver, %s.", gpu->title, json_get_text(driver, "library")),
                    format_text("%s", gpu->vendor->unoffered_remedy));
}

/* Drivers do not reliably say which card a device is, so cards and devices are matched by their number. */
static void check_gpu(examination *exam, const pci_gpu *gpu, size_t *working_before) {
    size_t level_zero = count_offered(exam, gpu->vendor, "level_zero"),
           opencl = count_offered(exam, gpu->vendor, "opencl");
    size_t offered = level_zero > opencl ? level_zero : opencl;
    severity level = offered > 0 ? NOTE : PROBLEM;
    if (!check_kernel_driver(exam, gpu, level) || !check_node(exam, gpu, level)) return;

    size_t place = (*working_before)++;
    if (count_gpus(exam->hidden, gpu->vendor) > 0) return;
    if (offered == 0)
        report_no_compute_driver(exam, gpu);
    else if (place == offered)
        add_finding(
            exam, NOTE, "not-offered",
            format_text("The bus has more %s GPUs than the %zu that the drivers offer.", gpu->vendor->name, offered),
            format_text("A container sees only those it was given. Otherwise: %s", gpu->vendor->unoffered_remedy));
    else if (place == 0 && level_zero == 0 && gpu->vendor->id == INTEL_VENDOR_ID)
        add_finding(exam, NOTE, "no-level-zero",
                    format_text("%s is offered by OpenCL but not by Level Zero, so Ambi uses OpenCL.", gpu->title),
                    format_text("%s", gpu->vendor->compute_remedy));
}

void examine_gpus(examination *exam) {
    size_t working[sizeof vendors / sizeof *vendors] = {0};
    char *bus = format_text("%s/sys/bus/pci/devices", exam->root), **folders = find_paths(bus, "*");
    for (char **folder = folders; *folder; folder++) {
        const gpu_vendor *vendor = find_vendor(*folder);
        if (!vendor) continue;
        pci_gpu gpu = {vendor, format_text("The %s GPU at %s", vendor->name, basename(*folder)),
                       find_kernel_driver(*folder), find_node(vendor, *folder)};
        json_array_append_new(exam->gpus,
                              json_pack("{s:o, s:s, s:o, s:o, s:o}", "address", json_text(basename(*folder)), "vendor",
                                        vendor->name, "pci_id",
                                        json_sprintf("%04lx:%04lx", vendor->id, read_number(*folder, "device")),
                                        "kernel_driver", json_text(gpu.kernel_driver), "node", json_text(gpu.node)));
        check_gpu(exam, &gpu, &working[vendor - vendors]);
        free(gpu.title);
        free(gpu.kernel_driver);
        free(gpu.node);
    }
    free_paths(folders);
    free(bus);
}
