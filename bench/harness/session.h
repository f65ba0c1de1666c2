/* A session runs cases on one device. It holds that device's runners, and what lasts for the current case. */
#ifndef AMBI_BENCH_SESSION_H
#define AMBI_BENCH_SESSION_H

#include "bench/harness/host.h"
#include "bench/report/table.h"
#include "bench/runners/runner.h"

typedef enum {
    RUNNER_AMBI,
    RUNNER_NATIVE, /* the API under the device's backend */
    RUNNER_STAGED, /* OpenCL, with transfers staged by hand */
    RUNNER_CLBLAST,
    RUNNER_VIENNACL,
    RUNNER_CUDA,
    RUNNER_ROLES
} runner_role;

typedef enum { SCALE_SMALL, SCALE_CPU, SCALE_GPU } problem_scale;

typedef struct {
    bool quick;
    double seconds_per_case;
} session_settings;

typedef struct {
    const char *baseline_name;
    double log_sum;
    double worst;
    size_t count;
    size_t failures; /* of those */
} speedup_tally;

/* The rows that sum up the workloads. */
enum { SUMMARY_MEAN, SUMMARY_WORST, SUMMARY_COUNT };
extern const char *const summary_names[SUMMARY_COUNT];

typedef struct {
    const ambi_device_info *device;
    session_settings settings;
    problem_scale scale;
    table *table;
    runner *runners[RUNNER_ROLES];
    bool was_tried[RUNNER_ROLES];
    speedup_tally workloads[MAX_PRODUCERS];

    /* The current case. */
    const char *case_name;
    bool is_workload;
    bool per_producer;
    bool wants_producer[MAX_PRODUCERS]; /* only the first, unless the case is per producer */
    arena arena;
} session;

/* Says why, if Ambi or the native API cannot open the device. Close the session either way. */
bool session_open(session *self, const ambi_device_info *device, session_settings settings, table *output);

/* Adds the rows that sum up the workloads, if there were several. */
void session_sum_up(session *self);

void session_close(session *self);

/* NULL if an optional runner does not apply to this device or is not installed. */
runner *session_runner(session *self, runner_role role);

/* The one of three that suits the device and the settings. */
size_t session_choose(const session *self, size_t small, size_t cpu, size_t gpu);

/* Whether the device can hold `total` bytes, `largest` of them in one buffer. If not, says that the case is skipped. */
bool session_has_room(session *self, size_t largest, size_t total);

/* Fills in the row's name and device, and adds it to the table. */
void session_report(session *self, size_t producer, result_row row);

#endif
