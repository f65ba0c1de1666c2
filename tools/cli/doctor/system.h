/* What differs between systems. linux/ and windows/ each have all of this, and also isolate() and examine_system(). */
#ifndef AMBI_CLI_DOCTOR_SYSTEM_H
#define AMBI_CLI_DOCTOR_SYSTEM_H

#include "tools/cli/doctor/doctor.h"

/* Its name, version and processor. */
json_t *describe_system(void);

/* Checks the folder of --root, and points the loaders at it. */
void use_root(const char *root);

/* ---- Loaders and drivers ---- */

typedef struct {
    const char *loader;
    const char *loader_package; /* what follows "Install" */

    /* Names each that the loader would try, with name_driver(). It may add findings. */
    void (*find_drivers)(examination *exam, json_t *candidates);

    /* A shell command after which only these drivers are loaded. There is at least one. NULL if none can do that. */
    char *(*keep_only)(const json_t *drivers);

    const char *leave_out_advice;
    const char *unlisted_advice; /* for a device that its driver offers and the loader does not */
} backend_setup;

extern const backend_setup opencl_setup, level_zero_setup;

/* Looks where Ambi looks for a loader, or a loader for a driver. `description` becomes {status, path}, or
 * {status, detail} if the result is NULL. */
void *library_open(const char *name, bool is_loader, json_t **description);
void *library_find(void *handle, const char *symbol);

/* ---- Remedies. The caller frees what a function returns. ---- */

typedef struct {
    const char *library_path;     /* the variable that adds folders of libraries */
    const char *not_loadable;     /* a whole remedy */
    const char *one_driver_alone; /* how to try that, for OpenCL */
    const char *fewer_gpus;       /* comes before the vendor's remedy, if only some of its GPUs are offered */
} system_advice;

extern const system_advice advice;

char *advise_on_dependency(const char *name);

/* These are for the system's usual shell: sh, or PowerShell. */
void append_quoted(char **command, const char *word);
char *command_to_set(const char *name, const char *value);
char *command_to_unset(const json_t *names);

#endif
