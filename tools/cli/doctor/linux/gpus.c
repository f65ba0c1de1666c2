/* Follows each GPU on the PCI bus up through its kernel driver, its device node and its compute driver, and reports the
 * first that is missing. */
#include "tools/cli/doctor/gpus.h"

#include "base/vendors.h"
#include "tools/cli/doctor/linux/files.h"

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
    gpu_vendor compute;
    const char *kernel_drivers; /* those that can compute, as an extended shell pattern */
    const char *node;           /* NULL for the GPU's own render node */
    const char *container_option, *kernel_remedy;
} linux_vendor;

static const linux_vendor vendors[] = {
    {{INTEL_VENDOR_ID,
      "Intel",
      {"libigdrcl", "libze_intel_gpu"},
      "Install the packages intel-opencl-icd and libze1, and libze-intel-gpu1 where the distribution has it.",
      "The driver is probably older than the GPU, or too new for it: from version 24.35, GPUs before Tiger Lake need "
      "Intel's legacy1 packages."},
     "@(i915|xe)",
     NULL,
     "--device /dev/dri",
     "It needs the kernel's i915 or xe driver, and firmware (firmware-misc-nonfree). A recent GPU needs a recent "
     "kernel; 'dmesg' says why a driver gave up."},
    {{NVIDIA_VENDOR_ID,
      "NVIDIA",
      {"libnvidia-opencl"},
      "Install the package nvidia-opencl-icd. If libnvidia-opencl.so.1 is already there, as in a container with the "
      "GPU, write that name into /etc/OpenCL/vendors/nvidia.icd.",
      "Run nvidia-smi. After an update, the library and the kernel module differ until the machine restarts."},
     "nvidia",
     "/dev/nvidiactl",
     "--gpus all",
     "Install NVIDIA's own driver (the package nvidia-driver), and restart."},
    {{AMD_VENDOR_ID,
      "AMD",
      {"libamdocl", "libRusticlOpenCL", "libMesaOpenCL"},
      "Install the package mesa-opencl-icd, or ROCm's OpenCL.",
      "Mesa's Rusticl needs RUSTICL_ENABLE=radeonsi. ROCm needs access to /dev/kfd, and supports only some GPUs."},
     "@(amdgpu|radeon)",
     NULL,
     "--device /dev/dri --device /dev/kfd",
     "It needs the kernel's amdgpu driver, and firmware (firmware-amd-graphics); 'dmesg' says why a driver gave up."},
};

typedef struct {
    const linux_vendor *vendor;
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
static const linux_vendor *find_vendor(const char *folder) {
    long id = read_number(folder, "vendor"), pci_class = read_number(folder, "class") >> 16;
    if (pci_class != PCI_CLASS_DISPLAY && !(pci_class == PCI_CLASS_ACCELERATOR && id == AMD_VENDOR_ID)) return NULL;
    for (size_t i = 0; i < sizeof vendors / sizeof *vendors; i++)
        if (vendors[i].compute.id == id) return &vendors[i];
    return NULL;
}

static char *find_kernel_driver(const char *folder) {
    char *link = format_text("%s/driver", folder), target[PATH_MAX] = "";
    bool is_bound = readlink(link, target, sizeof target - 1) > 0;
    free(link);
    return is_bound ? format_text("%s", basename(target)) : NULL;
}

static char *find_node(const linux_vendor *vendor, const char *folder) {
    if (vendor->node) return format_text("%s", vendor->node);
    char *drm = format_text("%s/drm", folder), **paths = find_paths(drm, "renderD*");
    char *node = paths[0] ? format_text("/dev/dri/%s", basename(paths[0])) : NULL;
    free_paths(paths);
    free(drm);
    return node;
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

void examine_system(examination *exam) {
    size_t working[sizeof vendors / sizeof *vendors] = {0};
    char *bus = format_text("%s/sys/bus/pci/devices", exam->root), **folders = find_paths(bus, "*");
    for (char **folder = folders; *folder; folder++) {
        const linux_vendor *vendor = find_vendor(*folder);
        if (!vendor) continue;
        pci_gpu gpu = {vendor, format_text("The %s GPU at %s", vendor->compute.name, basename(*folder)),
                       find_kernel_driver(*folder), find_node(vendor, *folder)};
        json_array_append_new(exam->gpus,
                              json_pack("{s:o, s:s, s:o, s:o, s:o}", "address", json_text(basename(*folder)), "vendor",
                                        vendor->compute.name, "pci_id",
                                        json_sprintf("%04x:%04lx", vendor->compute.id, read_number(*folder, "device")),
                                        "kernel_driver", json_text(gpu.kernel_driver), "node", json_text(gpu.node)));
        severity level = severity_for_gpu(exam, &vendor->compute);
        if (check_kernel_driver(exam, &gpu, level) && check_node(exam, &gpu, level))
            check_compute_driver(exam, &vendor->compute, gpu.title, working[vendor - vendors]++);
        free(gpu.title);
        free(gpu.kernel_driver);
        free(gpu.node);
    }
    free_paths(folders);
    free(bus);
}
