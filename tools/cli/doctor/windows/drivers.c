/* Finds the drivers as their loaders do: Khronos' OpenCL.dll, and Intel's ze_loader.dll. */
#include "tools/cli/doctor/drivers.h"

#include "base/numbers.h"
#include "tools/cli/doctor/windows/adapters.h"
#include "tools/compile/calls_windows.h"

#include <stdlib.h>

#define VENDORS_KEY "SOFTWARE\\Khronos\\OpenCL\\Vendors"

/* The loaders pass over an adapter that is disabled or waits for a restart. It gets a finding of its own. */
static void name_adapters_drivers(json_t *candidates, bool is_opencl) {
    unsigned count;
    for (const adapter *each = list_adapters(&count); count-- > 0; each++) {
        const char *library = is_opencl ? each->opencl_driver : each->level_zero_driver;
        if (!*library || each->problem) continue;
        char *source = format_text("HKLM\\%s", each->key);
        name_driver(candidates, source, library);
        free(source);
    }
}

/* ---- OpenCL ---- */

static bool is_elevated(void) {
    union {
        TOKEN_MANDATORY_LABEL token;
        char room[sizeof(TOKEN_MANDATORY_LABEL) + SECURITY_MAX_SID_SIZE];
    } level;
    HANDLE token;
    DWORD size;
    if (!OpenProcessToken(GetCurrentProcess(), TOKEN_QUERY, &token)) return false;
    bool is_known = GetTokenInformation(token, TokenIntegrityLevel, &level, sizeof level, &size);
    CloseHandle(token);
    return is_known && *GetSidSubAuthority(level.token.Label.Sid, 0) > SECURITY_MANDATORY_MEDIUM_RID;
}

static void name_drivers_in_variable(examination *exam, json_t *candidates) {
    static const char *const names[] = {"OCL_ICD_FILENAMES", "OPENCL_LAYERS"};
    if (!is_elevated()) {
        name_drivers_in(candidates, names[0], ";");
        return;
    }
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (getenv(names[i]))
            add_finding(exam, NOTE, "ignored-variable",
                        format_text("OpenCL.dll ignores %s, since this runs as administrator.", names[i]),
                        format_text("Use a terminal that was not started with 'Run as administrator'."));
}

static void report_disabled(examination *exam, const char *library) {
    char *command = format_text("reg add HKLM\\%s /t REG_DWORD /d 0 /f /v ", VENDORS_KEY);
    append_quoted(&command, library);
    json_t *finding =
        add_finding(exam, json_array_size(exam->devices) ? NOTE : PROBLEM, "driver-disabled",
                    format_text("The OpenCL driver %s is disabled: its value in HKLM\\%s is not the number 0.", library,
                                VENDORS_KEY),
                    format_text("Unless that is meant, enable it, in PowerShell as administrator:"));
    json_object_set_new(finding, "command", json_text(command));
    free(command);
}

/* A value's name is the driver. */
static void name_drivers_in_key(examination *exam, json_t *candidates) {
    HKEY key;
    if (RegOpenKeyExA(HKEY_LOCAL_MACHINE, VENDORS_KEY, 0, KEY_QUERY_VALUE, &key)) return;
    char library[LONGEST_PATH / 2];
    for (DWORD i = 0; !RegEnumValueA(key, i, library, &(DWORD){sizeof library}, NULL, NULL, NULL, NULL); i++) {
        DWORD number;
        if (!RegGetValueA(key, NULL, library, RRF_RT_REG_DWORD, NULL, &number, &(DWORD){sizeof number}) && number == 0)
            name_driver(candidates, "HKLM\\" VENDORS_KEY, library);
        else if (*library)
            report_disabled(exam, library);
    }
    RegCloseKey(key);
}

/* Microsoft's compatibility pack is a package of the Store. Wine lacks these calls. */
static void name_packaged_driver(json_t *candidates) {
    HMODULE system = GetModuleHandleA("kernel32.dll");
    LONG(WINAPI * find_packages)
    (PCWSTR, UINT32 *, PWSTR *, UINT32 *, WCHAR *) = library_find(system, "GetPackagesByPackageFamily");
    LONG(WINAPI * find_folder)(PCWSTR, UINT32 *, PWSTR) = library_find(system, "GetPackagePathByFullName");
    WCHAR *packages[16], names[4096], folder[MAX_PATH];
    UINT32 count = COUNT_OF(packages);
    if (!find_packages || !find_folder ||
        find_packages(L"Microsoft.D3DMappingLayers_8wekyb3d8bbwe", &count, packages, &(UINT32){COUNT_OF(names)},
                      names) ||
        count == 0 || find_folder(packages[0], &(UINT32){COUNT_OF(folder)}, folder))
        return;
    char narrow[3 * MAX_PATH] = "";
    WideCharToMultiByte(CP_ACP, 0, folder, -1, narrow, sizeof narrow, NULL, NULL);
    char *library = format_text("%s\\x64\\OpenCLOn12.dll", narrow);
    name_driver(candidates, "Microsoft's compatibility pack", library);
    free(library);
}

static void find_opencl_drivers(examination *exam, json_t *candidates) {
    name_drivers_in_variable(exam, candidates);
    name_adapters_drivers(candidates, true);
    name_packaged_driver(candidates);
    name_drivers_in_key(exam, candidates);
    if (json_array_size(candidates) > 0) return;
    add_finding(exam, json_array_size(exam->devices) ? NOTE : PROBLEM, "no-registered-driver",
                format_text("No OpenCL driver is registered, by a display adapter or in HKLM\\%s.", VENDORS_KEY),
                format_text("Install the graphics driver from the site of Intel, NVIDIA or AMD, or Intel's CPU Runtime "
                            "for OpenCL to run on the processor."));
}

const backend_setup opencl_setup = {
    .loader = "OpenCL.dll",
    .loader_package = "the graphics driver from the site of Intel, NVIDIA or AMD, which puts it in System32. Ambi uses "
                      "no copy from another folder",
    .find_drivers = find_opencl_drivers,
    .leave_out_advice = "It takes every OpenCL program down with it. Update or remove it. One that is named by "
                        "HKLM\\" VENDORS_KEY " is disabled by setting its value there to 1. To do without OpenCL in "
                        "this PowerShell only:",
    .unlisted_advice = "An old OpenCL.dll reads only HKLM\\" VENDORS_KEY ", and may have come with another vendor's "
                       "driver. Install the newest graphics driver again.",
};

/* ---- Level Zero ---- */

static void find_level_zero_drivers(examination *exam, json_t *candidates) {
    (void)exam;
    name_drivers_in(candidates, LEVEL_ZERO_DRIVERS, ",");
    if (json_array_size(candidates) == 0) name_adapters_drivers(candidates, false);
}

const backend_setup level_zero_setup = {
    .loader = "ze_loader.dll",
    .loader_package = "Intel's graphics driver, which puts it in System32. Ambi uses no copy from another folder",
    .find_drivers = find_level_zero_drivers,
    .keep_only = keep_only_level_zero,
    .leave_out_advice = "Update or remove it. To leave it out in this PowerShell only:",
    .unlisted_advice = "The loader is older than the driver. Install Intel's graphics driver again.",
};
