/* What only Windows can have wrong: its display adapters, the session, a stand-in for a driver, and the cache's folder.
 */
#include "base/numbers.h"
#include "base/os.h"
#include "base/text.h"
#include "base/vendors.h"
#include "tools/cli/doctor/gpus.h"
#include "tools/cli/doctor/windows/adapters.h"
#include "tools/compile/calls_windows.h"

#include <cfgmgr32.h>
#include <errno.h>
#include <stdlib.h>

/* ---- GPUs ---- */

static const gpu_vendor vendors[] = {
    {INTEL_VENDOR_ID,
     "Intel",
     {"igdrcl", "Intel_OpenCL_ICD", "ze_intel_gpu"},
     "Install the graphics driver from Intel's site. Those of Windows Update and of a computer's maker may be old.",
     "Install the driver that Intel's site has for this GPU. Older GPUs have a driver of their own there."},
    {NVIDIA_VENDOR_ID,
     "NVIDIA",
     {"nvopencl"},
     "Install the graphics driver from NVIDIA's site.",
     "Run nvidia-smi. After an update, the library and the kernel driver differ until the machine restarts."},
    {AMD_VENDOR_ID,
     "AMD",
     {"amdocl"},
     "Install the graphics driver from AMD's site.",
     "Install the driver that AMD's site has for this GPU. Older GPUs have a driver of their own there."},
};

/* Returns whether its vendor's kernel driver runs it. */
static bool check_adapter(examination *exam, const adapter *gpu, const gpu_vendor *vendor, const char *title) {
    severity level = severity_for_gpu(exam, vendor);
    bool is_basic = _stricmp(gpu->service, "BasicDisplay") == 0;
    if (gpu->problem == CM_PROB_DISABLED)
        add_finding(exam, level, "adapter-disabled", format_text("%s is disabled.", title),
                    format_text("Enable it in Device Manager, under Display adapters."));
    else if (gpu->problem == CM_PROB_NEED_RESTART)
        add_finding(exam, level, "restart-needed", format_text("%s has a new driver, which has not started.", title),
                    format_text("Restart Windows."));
    else if (is_basic || !*gpu->service)
        add_finding(exam, level, "no-kernel-driver",
                    format_text("%s has %s.", title,
                                is_basic ? "only Microsoft's Basic Display Adapter for a driver, which cannot compute"
                                         : "no driver"),
                    format_text("%s", vendor->compute_remedy));
    else if (gpu->problem)
        add_finding(exam, level, "adapter-stopped",
                    format_text("%s does not work: Device Manager gives it the code %lu.", title, gpu->problem),
                    format_text("Restart Windows. If that does not help: %s", vendor->compute_remedy));
    else
        return true;
    return false;
}

static void examine_gpu(examination *exam, const adapter *gpu, const gpu_vendor *vendor, size_t *working_before) {
    json_array_append_new(exam->gpus,
                          json_pack("{s:s, s:s, s:o, s:o, s:o}", "address", *gpu->address ? gpu->address : "unknown",
                                    "vendor", vendor->name, "pci_id",
                                    json_text_format("%04x:%04x", gpu->vendor, gpu->model), "kernel_driver",
                                    json_text(*gpu->service ? gpu->service : NULL), "name", json_text(gpu->name)));
    char *title = format_text("The %s GPU (%s)", vendor->name, gpu->name);
    if (check_adapter(exam, gpu, vendor, title)) check_compute_driver(exam, vendor, title, (*working_before)++);
    free(title);
}

static void examine_gpus(examination *exam) {
    size_t working[COUNT_OF(vendors)] = {0};
    unsigned count;
    for (const adapter *each = list_adapters(&count); count-- > 0; each++)
        for (size_t i = 0; each->is_gpu && i < COUNT_OF(vendors); i++)
            if ((int)each->vendor == vendors[i].id) examine_gpu(exam, each, &vendors[i], &working[i]);
}

/* ---- The rest ---- */

static void examine_session(examination *exam) {
    const char *session = getenv("SESSIONNAME");
    if (!session || _strnicmp(session, "RDP-", strlen("RDP-")) != 0 || has_gpu(exam->devices)) return;
    add_finding(exam, NOTE, "remote-session",
                format_text("This is a session of Remote Desktop, in which some drivers offer no GPU."),
                format_text("Update the graphics driver, or try at the machine itself. On Windows Server, enable the "
                            "policy 'Use hardware graphics adapters for all Remote Desktop Services sessions'."));
}

static void examine_direct3d_driver(examination *exam) {
    size_t index;
    json_t *driver;
    json_array_foreach(exam->drivers, index, driver) {
        const char *path = json_get_text(driver, "path");
        if (!path || _stricmp(strrchr(path, '\\') + 1, "OpenCLOn12.dll") != 0) continue;
        add_finding(exam, NOTE, "direct3d-driver",
                    format_text("Microsoft's OpenCL and OpenGL Compatibility Pack offers each GPU once more, through "
                                "Direct3D 12. Its Microsoft Basic Render Driver is the processor."),
                    format_text("Where a GPU's vendor has a driver, choose that one's device with AMBI_DEVICE, or "
                                "uninstall the pack in Settings, under Apps."));
    }
}

/* Of the folder or, since Ambi would make that, of the nearest above it that exists. NULL if files can be added. */
static const char *why_unwritable(char *folder) {
    DWORD attributes = GetFileAttributesA(folder);
    if (attributes != INVALID_FILE_ATTRIBUTES && os_make_private_folder(folder) == EPERM)
        return "other users may write to it, and it would hold code";
    while ((attributes = GetFileAttributesA(folder)) == INVALID_FILE_ATTRIBUTES) {
        char *last = strrchr(folder, '\\');
        if (!last) return "its drive is not there";
        *last = '\0';
    }
    if (!(attributes & FILE_ATTRIBUTE_DIRECTORY)) return "a file is in its way";
    HANDLE handle =
        CreateFileA(folder, FILE_ADD_SUBDIRECTORY, SHARE_ALL, NULL, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS, NULL);
    if (handle == INVALID_HANDLE_VALUE) return windows_error_text(GetLastError());
    CloseHandle(handle);
    return NULL;
}

static bool is_off(const char *name) {
    const char *value = os_variable(name);
    return value && (text_equals(value, "off") || text_equals(value, "0"));
}

static void examine_cache(examination *exam) {
    if (is_off("AMBI_CACHE") || is_off("AMBI_CACHE_DIR")) return;
    const char *chosen = os_variable("AMBI_CACHE_DIR"), *usual = os_variable("LOCALAPPDATA");
    char *folder = format_text("%s%s", chosen ? chosen : usual ? usual : "%LOCALAPPDATA%", chosen ? "" : "\\ambi");
    char absolute[LONGEST_PATH] = "";
    GetFullPathNameA(folder, sizeof absolute, absolute, NULL);
    const char *reason = chosen || usual ? why_unwritable(absolute) : "that variable is not set";
    if (reason)
        add_finding(
            exam, NOTE, "no-cache",
            format_text("Kernels are built anew in every run, since the cache cannot be in %s: %s.", folder, reason),
            format_text("Set AMBI_CACHE_DIR to a folder of your own."));
    free(folder);
}

void examine_system(examination *exam) {
    examine_gpus(exam);
    examine_session(exam);
    examine_direct3d_driver(exam);
    examine_cache(exam);
}
