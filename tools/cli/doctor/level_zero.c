/* Asks a Level Zero driver for its devices, with the loader held to it alone. */
#include "tools/cli/doctor/drivers.h"

#include "tools/cli/devices.h"
#include "tools/support/system.h"

#include <stdlib.h>

static json_t *list_level_zero_devices(void *handle, const char *library) {
    if (!library_find(handle, "zeGetGlobalProcAddrTable")) return NULL;
    set_variable(LEVEL_ZERO_DRIVERS, library);
    json_t *devices = json_array();
    describe_devices(AMBI_BACKEND_LEVEL_ZERO, devices);
    return devices;
}

char *keep_only_level_zero(const json_t *drivers) {
    char *list = NULL;
    for (size_t i = 0; i < json_array_size(drivers); i++)
        append_text(&list, "%s%s", i > 0 ? "," : "", json_get_text(json_array_get(drivers, i), "library"));
    char *command = command_to_set(LEVEL_ZERO_DRIVERS, list);
    free(list);
    return command;
}

const backend_probe level_zero_probe = {"level_zero", "Level Zero", &level_zero_setup, list_level_zero_devices};
