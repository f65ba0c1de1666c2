/* What AMBI_CHECK=bounds costs: each workload in a context that checks, against the same module in one that does not.
 */
#include "bench/cases/cases.h"

#include "tools/support/system.h"

#include <math.h>
#include <stdlib.h>

enum { NAME_SIZE = 64 };

static runner *open_checked(const session *place) {
    set_variable("AMBI_CHECK", "bounds");
    runner *opened = runner_open(&ambi_runner, place->device);
    set_variable("AMBI_CHECK", NULL);
    return opened;
}

static void report_mean(session *place, speedup_tally tally) {
    char size[NAME_SIZE];
    snprintf(size, sizeof size, "%zu workloads", tally.count);
    double mean = exp(tally.log_sum / (double)tally.count);
    result_row row = result_without_baseline(size, mean, "ratio");
    row.higher_is_better = true;
    row.baseline_name = ambi_runner.name;
    row.verified = tally.failures == 0;
    row.error = row.verified ? NULL : "a workload has failed";
    row.baseline = row.verified ? 1 : NAN;
    row.speedup = mean;
    place->case_name = "checked-mean";
    session_report(place, 0, row);
}

/* The workloads run in a session where Ambi itself stands for the native API. */
void case_checked(session *place, size_t variant) {
    (void)variant;
    if (getenv("AMBI_CHECK")) {
        table_note(place->table, "%s is skipped: AMBI_CHECK is set for its baseline too", place->case_name);
        return;
    }
    char name[NAME_SIZE];
    session inner = {place->device,       place->settings,         place->scale, place->table, .case_name = name,
                     .is_workload = true, .wants_producer = {true}};
    for (size_t role = 0; role < RUNNER_ROLES; role++) inner.was_tried[role] = true;
    inner.runners[RUNNER_AMBI] = open_checked(place);
    inner.runners[RUNNER_NATIVE] = session_runner(place, RUNNER_AMBI);
    for (const bench_case *each = all_cases; each < all_cases + case_count; each++) {
        if (!(each->flags & CASE_IN_MEAN)) continue;
        snprintf(name, sizeof name, "checked-%s", each->name);
        each->run(&inner, each->variant);
        arena_clear(&inner.arena);
    }
    runner_close(inner.runners[RUNNER_AMBI]);
    if (inner.workloads[0].count) report_mean(place, inner.workloads[0]);
}
