/* Whether a GPU that the system has is offered by a compute driver. Drivers do not reliably say which card a device is,
 * so cards and devices are matched by their number. */
#ifndef AMBI_CLI_DOCTOR_GPUS_H
#define AMBI_CLI_DOCTOR_GPUS_H

#include "tools/cli/doctor/doctor.h"

typedef struct {
    int id;
    const char *name;
    const char *libraries[4]; /* parts of the names of its compute drivers; NULL ends them */
    const char *compute_remedy, *unoffered_remedy;
} gpu_vendor;

/* Of a fault that keeps one of the vendor's GPUs from working: a note if some other works. */
severity severity_for_gpu(const examination *exam, const gpu_vendor *vendor);

/* For a GPU whose kernel driver works. `title` starts a sentence, and `place` counts the vendor's others before it. */
void check_compute_driver(examination *exam, const gpu_vendor *vendor, const char *title, size_t place);

#endif
