/* A device's runners, the size of its problems, and its rows of the table. */
#include "bench/harness/session.h"

#include "base/vendors.h"

#include <math.h>

enum { NAME_SIZE = 128 };

const char *const summary_names[SUMMARY_COUNT] = {"workloads-mean", "workloads-worst"};

static const runner_ops *ops_for(session *self, runner_role role) {
    bool is_opencl = self->device->backend == AMBI_BACKEND_OPENCL;
    if (role == RUNNER_AMBI) return &ambi_runner;
    if (role == RUNNER_NATIVE) return native_runner(self->device);
    if (role == RUNNER_STAGED) return is_opencl ? staged_runner() : NULL;
    /* CLBlast spends longer compiling its kernels than a whole quick run takes. */
    if (role == RUNNER_CLBLAST) return is_opencl && self->scale != SCALE_SMALL ? clblast_runner() : NULL;

    const char *reason;
    if (role == RUNNER_VIENNACL) {
        if (!is_opencl || self->scale == SCALE_SMALL) return NULL; /* and so does ViennaCL */
        const runner_ops *viennacl = viennacl_runner(&reason);
        if (!viennacl) table_note(self->table, "no ViennaCL baseline: %s", reason);
        return viennacl;
    }
    if (self->device->vendor_id != NVIDIA_VENDOR_ID) return NULL;
    const runner_ops *cuda = cuda_runner(&reason);
    if (!cuda) table_note(self->table, "no CUDA baseline: %s", reason);
    return cuda;
}

runner *session_runner(session *self, runner_role role) {
    if (self->was_tried[role]) return self->runners[role];
    self->was_tried[role] = true;
    const runner_ops *ops = ops_for(self, role);
    if (!ops) return NULL;

    runner *opened = runner_open(ops, self->device);
    if (!runner_failed(opened)) return self->runners[role] = opened;
    table_note(self->table, "%s cannot run on %s: %s", ops->name, self->device->id, opened->error);
    runner_close(opened);
    return NULL;
}

bool session_open(session *self, const ambi_device_info *device, session_settings settings, table *output) {
    *self = (session){.device = device, .settings = settings, .table = output};
    if (settings.quick || device->is_simulated)
        self->scale = SCALE_SMALL;
    else
        self->scale = device->type == AMBI_DEVICE_DISCRETE_GPU ? SCALE_GPU : SCALE_CPU;
    return session_runner(self, RUNNER_AMBI) && session_runner(self, RUNNER_NATIVE);
}

/* Without the workloads that failed, a mean would look better than it is. */
static void report_workloads(session *self, size_t producer, const char *name, double speedup) {
    char size[NAME_SIZE];
    snprintf(size, sizeof size, "%zu workloads", self->workloads[producer].count);
    result_row row = result_without_baseline(size, speedup, "ratio");
    row.higher_is_better = true;
    row.baseline_name = self->workloads[producer].baseline_name;
    row.baseline = 1;
    row.speedup = speedup;
    row.verified = self->workloads[producer].failures == 0;
    row.error = row.verified ? NULL : "a workload has failed";
    if (!row.verified) row.baseline = NAN;
    self->case_name = name;
    self->per_producer = true;
    self->is_workload = false;
    session_report(self, producer, row);
}

void session_sum_up(session *self) {
    for (size_t producer = 0; producer < producer_count; producer++) {
        speedup_tally tally = self->workloads[producer];
        if (tally.count < 2) continue;
        report_workloads(self, producer, summary_names[SUMMARY_MEAN], exp(tally.log_sum / (double)tally.count));
        report_workloads(self, producer, summary_names[SUMMARY_WORST], tally.failures ? NAN : tally.worst);
    }
}

void session_close(session *self) {
    for (size_t role = 0; role < RUNNER_ROLES; role++) runner_close(self->runners[role]);
}

size_t session_choose(const session *self, size_t small, size_t cpu, size_t gpu) {
    return self->scale == SCALE_SMALL ? small : self->scale == SCALE_CPU ? cpu : gpu;
}

bool session_has_room(session *self, size_t largest, size_t total) {
    if (largest <= self->device->max_buffer_size && total <= self->device->memory_size / 4 * 3) return true;
    table_note(self->table, "%s is skipped: %s has no room for its %zu MiB", self->case_name, self->device->id,
               total / MiB);
    return false;
}

static void count_workload(speedup_tally *tally, const result_row *row) {
    if (tally->count++ == 0 || row->speedup < tally->worst) tally->worst = row->speedup;
    tally->baseline_name = row->baseline_name;
    tally->log_sum += log(row->speedup); /* NaN after a failure */
    tally->failures += !row->verified;
}

void session_report(session *self, size_t producer, result_row row) {
    char name[NAME_SIZE];
    snprintf(name, sizeof name, "%s/%s", self->case_name, producer_names[producer]);
    row.name = self->per_producer ? name : self->case_name;
    row.backend = self->device->backend_name;
    row.device = self->device->name;
    row.device_id = self->device->id;
    row.driver = self->device->driver_version;
    row.simulated = self->device->is_simulated;
    if (self->is_workload) count_workload(&self->workloads[producer], &row);
    table_add(self->table, &row);
}
