/* Trying loaders and drivers: what both backends have in common. */
#ifndef AMBI_CLI_DOCTOR_DRIVERS_H
#define AMBI_CLI_DOCTOR_DRIVERS_H

#include "tools/cli/doctor/doctor.h"

typedef struct {
    const char *backend; /* "opencl" */
    const char *title;   /* "OpenCL" */
    const char *loader;
    const char *loader_package;

    /* In a child process, with the driver loaded: its devices, each with a name, type and vendor_id. NULL if the
     * library is no driver. */
    json_t *(*list_devices)(void *handle, const char *library);

    /* A shell command after which only these of the report's drivers are loaded. There is at least one. */
    char *(*keep_only)(const json_t *drivers);

    const char *leave_out_advice;
    const char *unlisted_advice; /* for a device that its driver offers and the loader does not */
} backend_probe;

/* Notes a driver in the array, for examine_drivers(). `source` is the .icd file or the variable that names it; "" if
 * the loader looks for it anyway, and it need not be there. */
void name_driver(json_t *candidates, const char *source, const char *library);

/* Likewise for each library in a variable, if it is set. */
void name_drivers_in(json_t *candidates, const char *variable, const char *separators);

/* Tries the loader and each candidate, and adds them and their findings to the report. */
void examine_drivers(examination *exam, const backend_probe *probe, const json_t *candidates);

/* Adds `word` as the shell would need it. */
void append_quoted(char **command, const char *word);

#endif
