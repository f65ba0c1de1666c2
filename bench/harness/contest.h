/* A contest times Ambi and its baselines in turn, checks what each computed, and reports a row for each pair. */
#ifndef AMBI_BENCH_CONTEST_H
#define AMBI_BENCH_CONTEST_H

#include "bench/harness/entry.h"
#include "bench/harness/session.h"

enum { MAX_ENTRIES = MAX_PRODUCERS + 4 };

/* What a figure counts. `work` is in launches or loads, bytes, and floating-point operations. */
typedef enum { UNIT_MICROSECONDS, UNIT_MILLISECONDS, UNIT_GIGABYTES, UNIT_GIGAFLOPS } figure_unit;

typedef struct contest contest;
struct contest {
    char size[64]; /* for the reader; see contest_describe() */
    figure_unit unit;
    double work;     /* in one repeat */
    bool try_styles; /* the case has a choice that runner_style settles */
    void *shared;    /* handed to every entry */

    /* NULL: entry_run_calls(). */
    void (*run)(entry *self, size_t repeats);
    /* Instead of run() and check(), for work that times and checks itself. Returns seconds. */
    double (*sample)(entry *self);

    /* The result buffer must match this: bit for bit, or as floats within a tolerance that is not 0. */
    const void *expected;
    double tolerance;
    /* Instead of that. Calls runner_fail() if the result is wrong. */
    void (*check)(entry *self, void *result);

    entry entries[MAX_ENTRIES];
    size_t entry_count;
};

void contest_describe(contest *self, const char *format, ...) PRINTF_LIKE(2);

/* Enters Ambi, once for each producer that is wanted. CUDA source is matched with nvcc's build of it, where that runs.
 */
void contest_add_ambi(contest *self, session *place, const job *task);

/* Does nothing if the session has no such runner. A NULL name is the runner's own. */
void contest_add_baseline(contest *self, session *place, runner_role role, const job *task, const char *name);

/* Enters the runner doing the work in another way, under a name such as "OpenCL, pinned". The runner must exist. */
entry *contest_add_variant(contest *self, session *place, runner_role role, const job *task, const char *way);

/* Enters the job's graph in CUDA, and in Ambi with fusion off. */
void contest_add_graph_baselines(contest *self, session *place, const job *task);

void contest_run(contest *self, session *place);

/* All of the above for the usual cases, on one job: Ambi against the native API, or against the graph's baselines. */
void contest_run_against_native(contest *self, session *place, const job *task);
void contest_run_against_graphs(contest *self, session *place, const job *task);

#endif
