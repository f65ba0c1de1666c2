/* Runs a job in a child process with a time limit, so that no driver can take the doctor down with it. The doctor's
 * own process never loads one. */
#ifndef AMBI_CLI_DOCTOR_ISOLATE_H
#define AMBI_CLI_DOCTOR_ISOLATE_H

#include <jansson.h>

typedef enum { JOB_ANSWERED, JOB_EXITED, JOB_CRASHED, JOB_HUNG } job_ending;

typedef struct {
    job_ending ending;
    json_t *answer; /* what the job returned; NULL unless it answered */
    char *fate;     /* "crashes (Segmentation fault)"; NULL if it answered */
    char *output;   /* the end of what it printed, on either stream */
} job_result;

/* A job knows only its argument, which may be NULL. It may change the environment, and need not free anything. */
typedef json_t *isolated_job(const json_t *argument);

/* Answers {devices, chosen, error}, with the variables named in the array unset, if any. */
isolated_job listing_job;
isolated_job opening_job, probe_job, check_job;

enum { JOB_OUTPUT_KEPT = 2000 };

job_result isolate(isolated_job *job, const json_t *argument, double seconds);
void job_result_free(job_result *result);

/* For the start of main(). Where a child is this program started anew, it does its job here, and does not return. */
void do_job_if_child(int argc, char **argv);

#endif
