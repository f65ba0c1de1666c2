/* Finds Level Zero drivers as the loader does, and asks each for its devices with the loader held to it alone. */
#include "tools/cli/doctor/drivers.h"

#include "tools/cli/devices.h"

#include <dlfcn.h>
#include <stdlib.h>

static const char drivers_variable[] = "ZE_ENABLE_ALT_DRIVERS";

static json_t *list_level_zero_devices(void *handle, const char *library) {
    if (!dlsym(handle, "zeGetGlobalProcAddrTable")) return NULL;
    setenv(drivers_variable, library, 1);
    json_t *devices = json_array();
    describe_devices(AMBI_BACKEND_LEVEL_ZERO, devices);
    return devices;
}

static char *keep_only_level_zero(const json_t *drivers) {
    char *command = format_text("export %s=", drivers_variable);
    for (size_t i = 0; i < json_array_size(drivers); i++) {
        if (i > 0) append_text(&command, ",");
        append_quoted(&command, json_get_text(json_array_get(drivers, i), "library"));
    }
    return command;
}

static const backend_probe level_zero = {
    .backend = "level_zero",
    .title = "Level Zero",
    .loader = "libze_loader.so.1",
    .loader_package = "libze1",
    .list_devices = list_level_zero_devices,
    .keep_only = keep_only_level_zero,
    .leave_out_advice = "Update or remove it. To leave it out in this shell only:",
    .unlisted_advice = "The loader is older than the driver. Update it, or name the driver in ZE_ENABLE_ALT_DRIVERS.",
};

void examine_level_zero(examination *exam) {
    json_t *candidates = json_array();
    name_drivers_in(candidates, drivers_variable, ",");
    if (json_array_size(candidates) == 0) {
        name_driver(candidates, "", "libze_intel_gpu.so.1");
        name_driver(candidates, "", "libze_intel_gpu_legacy1.so.1");
    }
    examine_drivers(exam, &level_zero, candidates);
    json_decref(candidates);
}
