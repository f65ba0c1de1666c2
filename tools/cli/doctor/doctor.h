/* The steps of `ambi doctor`. Each adds to one report, which is JSON whichever way it is printed. */
#ifndef AMBI_CLI_DOCTOR_DOCTOR_H
#define AMBI_CLI_DOCTOR_DOCTOR_H

#include "tools/cli/doctor/isolate.h"
#include "tools/support/text.h"

typedef struct {
    const char *root; /* put before /sys, /dev and /etc; "" for the real ones */
    double timeout;
    json_t *report; /* owns the arrays below */
    json_t *variables, *loaders, *drivers, *gpus, *findings;
    json_t *devices;    /* as Ambi lists them for a program */
    json_t *hidden;     /* those that it would list too, but for a variable */
    bool listing_ended; /* false if listing the devices crashes or hangs */
} examination;

/* ---- Findings ---- */

/* A problem makes the exit status 1. */
typedef enum { NOTE, PROBLEM } severity;

/* Takes both texts over. `kind` is a fixed word for scripts. Returns the finding, which the report owns. */
json_t *add_finding(examination *exam, severity level, const char *kind, char *cause, char *remedy);

/* The same, for a job that did not answer: the cause is `subject`, its fate, and what it printed. */
json_t *add_fatal_finding(examination *exam, const char *subject, const job_result *result, char *remedy);
bool finding_is_fatal(const json_t *finding);

/* ---- Steps, in their order ---- */

/* Returns the names of the variables that are set and may hide devices. */
json_t *record_variables(examination *exam);

/* Sets `devices` and `listing_ended`, and returns the choice for conclude(). */
job_result list_devices(examination *exam);
void examine_variables(examination *exam, const json_t *names);
/* Then examine_drivers(), of drivers.h, for each backend. */
void examine_system(examination *exam); /* its GPUs, and whatever else it has */
void conclude(examination *exam, job_result *listing);
void run_self_test(examination *exam, const json_t *device);
void print_report(const json_t *report);

/* ---- Shared by the steps ---- */

bool device_is_gpu(const json_t *device);
bool has_gpu(const json_t *devices);

#endif
