/* The list of cases. To add one, write its function beside its kin and give it a line in cases.c. */
#ifndef AMBI_BENCH_CASES_H
#define AMBI_BENCH_CASES_H

#include "bench/harness/contest.h"

enum {
    CASE_PER_PRODUCER = 1 << 0, /* a row for each producer's module, named CASE/PRODUCER */
    CASE_IN_MEAN = 1 << 1,      /* counts towards workloads-mean and workloads-worst */
    CASE_LONG = 1 << 2,         /* left out of quick runs and simulated devices */
};

/* `variant` is the case's own parameter. */
typedef void case_function(session *place, size_t variant);

typedef struct {
    const char *name;
    case_function *run;
    size_t variant;
    unsigned flags;
} bench_case;

extern const bench_case all_cases[];
extern const size_t case_count;

enum { GROUP = 256, TILE = 16 }; /* as in the kernels */

enum { LAUNCH_EMPTY, LAUNCH_WAIT, LAUNCH_NEW_ARGUMENT };
case_function case_launch, case_alternating_buffers, case_alternating_ranges;
case_function case_alloc; /* the variant is the size */
case_function case_graph;

enum { FUSED_SMALL, FUSED_LARGE, FUSED_NOTHING };
case_function case_fused;
case_function case_tiny_chain; /* the variant is the length */

enum { SOLVER_STEP, SOLVER_WHOLE };
case_function case_solver, case_decoder, case_cnn;

enum { OMP_STEP, OMP_WHOLE };
case_function case_omp;

case_function case_write, case_read; /* the variant is the size */

enum { STREAM_COPY, STREAM_SCALE, STREAM_ADD, STREAM_TRIAD };
case_function case_stream, case_dot, case_prime;

enum { REDUCTION_PLAIN, REDUCTION_SUB_GROUPS };
case_function case_reduction, case_scan, case_histogram;

case_function case_transpose, case_stencil, case_convolution, case_spmv, case_n_body;

case_function case_sgemm, case_sgemm_tuned, case_hgemm;

case_function case_oscillators, case_option_prices, case_fractions, case_rays, case_hash, case_half_rows;

case_function case_checked; /* a row for each workload, and their mean */

enum { NORMALIZE_LARGE, NORMALIZE_SMALL };
case_function case_normalize, case_normalize_from_host, case_expression_sum;

enum { LOAD_WARM, LOAD_ONE_OF_MANY, LOAD_ALL_OF_FEW, LOAD_ALL_OF_MANY };
case_function case_load;

case_function case_resident_memory, case_pool_peak;

/* case_load() starts this program again with LOAD_CHILD_FLAG as its first argument; this is that child's main. */
#define LOAD_CHILD_FLAG "--time-one-load"
int load_child_main(int argc, char **argv);

#endif
