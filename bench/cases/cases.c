/* Every case, in the order of the table. A name starts with what the case measures. */
#include "bench/cases/cases.h"

enum { WORKLOAD = CASE_PER_PRODUCER | CASE_IN_MEAN };

/* clang-format off */
#define TRANSFERS(direction, function) \
    {"transfer-" direction "-4B", function, 4, 0}, \
    {"transfer-" direction "-4KiB", function, 4 * KiB, 0}, \
    {"transfer-" direction "-64KiB", function, 64 * KiB, 0}, \
    {"transfer-" direction "-256KiB", function, 256 * KiB, 0}, \
    {"transfer-" direction "-1MiB", function, 1 * MiB, 0}, \
    {"transfer-" direction "-4MiB", function, 4 * MiB, 0}, \
    {"transfer-" direction "-16MiB", function, 16 * MiB, 0}, \
    {"transfer-" direction "-128MiB", function, 128 * MiB, CASE_LONG}, \
    {"transfer-" direction "-1GiB", function, 1 * GiB, CASE_LONG}
#define WITH_AND_WITHOUT_FAST_MATH(name, function) \
    {"math-" name, function, PROGRAM_PRODUCTION, CASE_PER_PRODUCER}, \
    {"math-" name "-fast", function, PROGRAM_PRODUCTION_FAST, CASE_PER_PRODUCER}
/* clang-format on */

const bench_case all_cases[] = {
    {"launch-empty", case_launch, LAUNCH_EMPTY, 0},
    {"launch-wait", case_launch, LAUNCH_WAIT, 0},
    {"launch-new-argument", case_launch, LAUNCH_NEW_ARGUMENT, 0},
    {"launch-alternating-buffers", case_alternating_buffers, 0, 0},
    {"launch-alternating-ranges", case_alternating_ranges, 0, 0},
    {"alloc", case_alloc, 512 * KiB, 0},
    {"alloc-large", case_alloc, 16 * MiB, 0},
    {"graph-replay", case_graph, 100, 0},
    {"graph-tiny", case_tiny_chain, 32, 0},
    {"fused-small", case_fused, FUSED_SMALL, 0},
    {"fused-large", case_fused, FUSED_LARGE, CASE_LONG},
    {"fused-nothing", case_fused, FUSED_NOTHING, 0},
    {"step-decoder", case_decoder, 0, 0},
    {"step-solver", case_solver, SOLVER_STEP, 0},
    {"step-cnn", case_cnn, 0, 0},
    {"step-omp", case_omp, OMP_STEP, CASE_LONG},
    {"solve", case_solver, SOLVER_WHOLE, 0},
    TRANSFERS("write", case_write),
    TRANSFERS("read", case_read),
    {"copy", case_stream, STREAM_COPY, WORKLOAD},
    {"scale", case_stream, STREAM_SCALE, WORKLOAD},
    {"add", case_stream, STREAM_ADD, WORKLOAD},
    {"triad", case_stream, STREAM_TRIAD, WORKLOAD},
    {"dot", case_dot, 0, WORKLOAD},
    {"reduction", case_reduction, REDUCTION_PLAIN, WORKLOAD},
    {"scan", case_scan, 0, WORKLOAD},
    {"histogram", case_histogram, 0, WORKLOAD},
    {"transpose", case_transpose, 0, WORKLOAD},
    {"stencil", case_stencil, 0, WORKLOAD},
    {"convolution", case_convolution, 0, WORKLOAD},
    {"spmv", case_spmv, 0, WORKLOAD},
    {"n-body", case_n_body, 0, WORKLOAD},
    {"sgemm", case_sgemm, 0, WORKLOAD},
    WITH_AND_WITHOUT_FAST_MATH("sines", case_oscillators),
    WITH_AND_WITHOUT_FAST_MATH("prices", case_option_prices),
    WITH_AND_WITHOUT_FAST_MATH("division", case_fractions),
    WITH_AND_WITHOUT_FAST_MATH("rays", case_rays),
    WITH_AND_WITHOUT_FAST_MATH("hash", case_hash),
    WITH_AND_WITHOUT_FAST_MATH("halves", case_half_rows),
    {"sgemm-tuned", case_sgemm_tuned, 0, CASE_PER_PRODUCER},
    {"hgemm", case_hgemm, 0, CASE_LONG},
    {"reduction-sub-groups", case_reduction, REDUCTION_SUB_GROUPS, CASE_PER_PRODUCER},
    {"checked", case_checked, 0, CASE_LONG},
    {"prime-size", case_prime, 0, 0},
    {"expression-normalize", case_normalize, NORMALIZE_LARGE, 0},
    {"expression-small", case_normalize, NORMALIZE_SMALL, 0},
    {"expression-from-host", case_normalize_from_host, 0, 0},
    {"expression-sum", case_expression_sum, 0, 0},
    {"omp", case_omp, OMP_WHOLE, CASE_LONG},
    {"warm-load", case_load, LOAD_WARM, 0},
    {"cold-load-1-of-100", case_load, LOAD_ONE_OF_MANY, CASE_LONG},
    {"cold-load-all-of-5", case_load, LOAD_ALL_OF_FEW, CASE_LONG},
    {"cold-load-all-of-100", case_load, LOAD_ALL_OF_MANY, CASE_LONG},
    {"memory-resident", case_resident_memory, 0, 0},
    {"memory-pool-peak", case_pool_peak, 0, 0},
};

const size_t case_count = COUNT_OF(all_cases);
