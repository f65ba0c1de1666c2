/* Trying loaders and drivers: what both backends have in common. */
#ifndef AMBI_CLI_DOCTOR_DRIVERS_H
#define AMBI_CLI_DOCTOR_DRIVERS_H

#include "tools/cli/doctor/system.h"

typedef struct {
    const char *backend; /* "opencl" */
    const char *title;   /* "OpenCL" */
    const backend_setup *setup;

    /* In a child process, with the driver loaded: its devices, each with a name, type and vendor_id. NULL if the
     * library is no driver. */
    json_t *(*list_devices)(void *handle, const char *library);
} backend_probe;

extern const backend_probe opencl_probe, level_zero_probe;

/* Notes a driver in the array, for a backend_setup. `source` is the file, key or variable that names it; "" if
 * the loader looks for it anyway, and it need not be there. */
void name_driver(json_t *candidates, const char *source, const char *library);

/* Likewise for each library in a variable, if it is set. */
void name_drivers_in(json_t *candidates, const char *variable, const char *separators);

/* Level Zero's loader takes this list in place of its own. */
#define LEVEL_ZERO_DRIVERS "ZE_ENABLE_ALT_DRIVERS"

/* For a backend_setup. */
char *keep_only_level_zero(const json_t *drivers);

/* Tries the loader and each driver, and adds them and their findings to the report. */
void examine_drivers(examination *exam, const backend_probe *probe);

#endif
