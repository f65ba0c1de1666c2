/* The workloads that Ambi runs from CUDA source, compiled by nvcc from the same file. */
#include "bench/runners/cuda/routines.h"

namespace workloads {
#include "bench/kernels/workloads.cu"
}

static const routine kernels[] = {
    KERNEL(STREAM, workloads, copy),
    KERNEL(STREAM, workloads, scale),
    KERNEL(STREAM, workloads, add),
    KERNEL(STREAM, workloads, triad),
    KERNEL(STREAM, workloads, dot_product),
    KERNEL(REDUCTION, workloads, sum),
    KERNEL(WORKLOADS, workloads, scan_totals),
    KERNEL(WORKLOADS, workloads, scan_spans),
    KERNEL(WORKLOADS, workloads, histogram_clear),
    KERNEL(WORKLOADS, workloads, histogram),
    KERNEL(WORKLOADS, workloads, transpose),
    KERNEL(WORKLOADS, workloads, stencil),
    KERNEL(WORKLOADS, workloads, convolution),
    KERNEL(WORKLOADS, workloads, sgemm_tiled),
    KERNEL(WORKLOADS, workloads, spmv),
    KERNEL(WORKLOADS, workloads, n_body),
};

const std::span<const routine> cuda_workloads = kernels;
