/* What a call can name in the CUDA plug-in: kernels and libraries' routines, all of which are built in. */
#ifndef AMBI_BENCH_CUDA_ROUTINES_H
#define AMBI_BENCH_CUDA_ROUTINES_H

#include "bench/runners/runner.h"

#include <cublas_v2.h>
#include <span>

struct cuda_state {
    runner base;
    cudaStream_t stream;
    cublasHandle_t blas;
    void *scratch; /* CUB's */
    size_t scratch_size;
    unsigned *condition; /* pinned; a copy of the word that ends a loop */
};

inline cuda_state *state_of(runner *base) {
    return reinterpret_cast<cuda_state *>(base);
}

#define TRY(function, ...) runner_check(base, #function, function(__VA_ARGS__))

struct routine {
    program_id program;
    const char *name;
    void (*launch)(runner *base, const call *work);
};

extern const std::span<const routine> opencl_kernels, cuda_workloads, library_routines;

/* A range without groups gets those of TUNED_GROUP_SIZE. A guarded kernel takes the range's size after its arguments,
 * and so the last group need not be full. */
void launch_function(runner *base, const call *work, const void *function, bool is_guarded);

template <auto function, bool is_guarded = false> void launch_kernel(runner *base, const call *work) {
    launch_function(base, work, reinterpret_cast<const void *>(function), is_guarded);
}

/* A row of a table of routines, for a kernel in a namespace. */
#define KERNEL(program, space, name)                                                                                   \
    { PROGRAM_##program, #name, launch_kernel<space::name> }

#endif
