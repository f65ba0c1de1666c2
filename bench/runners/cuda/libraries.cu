/* The routines that a CUDA program takes from cuBLAS, CUB and the runtime. */
#include "bench/runners/cuda/routines.h"

#include <cub/block/block_reduce.cuh>
#include <cub/device/device_reduce.cuh>

namespace {

template <typename T> T *buffer_at(const call *work, size_t index) {
    return static_cast<T *>(const_cast<void *>(work->args[index].as.pointer));
}

bool open_blas(runner *base) {
    cuda_state *self = state_of(base);
    return self->blas || (TRY(cublasCreate, &self->blas) && TRY(cublasSetStream, self->blas, self->stream));
}

/* sgemm(c, a, b, side), in true fp32, which is cuBLAS's default. Its matrices are column-major, so a and b swap. */
void sgemm(runner *base, const call *work) {
    cuda_state *self = state_of(base);
    if (!open_blas(base)) return;
    const float one = 1, zero = 0;
    int side = int(work->args[3].as.bits);
    TRY(cublasSgemm, self->blas, CUBLAS_OP_N, CUBLAS_OP_N, side, side, side, &one, buffer_at<float>(work, 2), side,
        buffer_at<float>(work, 1), side, &zero, buffer_at<float>(work, 0), side);
}

/* hgemm(c, a, transposed b, side), from halves to floats. */
void hgemm(runner *base, const call *work) {
    if (!open_blas(base)) return;
    const float one = 1, zero = 0;
    int side = int(work->args[3].as.bits);
    TRY(cublasGemmEx, state_of(base)->blas, CUBLAS_OP_T, CUBLAS_OP_N, side, side, side, &one, buffer_at<void>(work, 2),
        CUDA_R_16F, side, buffer_at<void>(work, 1), CUDA_R_16F, side, &zero, buffer_at<void>(work, 0), CUDA_R_32F, side,
        CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT);
}

/* sum(total, values, count). Scratch memory is allocated by the first call, which is not timed. */
void sum(runner *base, const call *work) {
    cuda_state *self = state_of(base);
    unsigned *total = buffer_at<unsigned>(work, 0);
    const unsigned *values = buffer_at<unsigned>(work, 1);
    int count = int(work->args[2].as.bits);
    if (!self->scratch && !(TRY(cub::DeviceReduce::Sum, nullptr, self->scratch_size, values, total, count) &&
                            TRY(cudaMalloc, &self->scratch, self->scratch_size)))
        return;
    TRY(cub::DeviceReduce::Sum, self->scratch, self->scratch_size, values, total, count, self->stream);
}

/* clear(buffer, size) */
void clear(runner *base, const call *work) {
    TRY(cudaMemsetAsync, buffer_at<void>(work, 0), 0, work->args[1].as.bits, state_of(base)->stream);
}

/* copy(destination, source, size) */
void copy(runner *base, const call *work) {
    TRY(cudaMemcpyAsync, buffer_at<void>(work, 0), buffer_at<void>(work, 1), work->args[2].as.bits,
        cudaMemcpyDeviceToDevice, state_of(base)->stream);
}

/* best = argmax(fabs(values)), in one group of 1024: at the pursuit's size, cub::DeviceReduce takes two launches. */
__global__ void largest_magnitude(unsigned *best, const float *values, unsigned count) {
    using candidate = cub::KeyValuePair<unsigned, float>;
    candidate own = {0, -1};
    for (unsigned i = threadIdx.x; i < count; i += 1024) {
        float magnitude = fabsf(values[i]);
        if (magnitude > own.value) own = {i, magnitude};
    }
    own = cub::BlockReduce<candidate, 1024>().Reduce(own, cub::ArgMax());
    if (threadIdx.x == 0) *best = own.key;
}

const routine routines[] = {
    {PROGRAM_SGEMM, "sgemm", sgemm},
    {PROGRAM_HGEMM, "hgemm_large", hgemm},
    {PROGRAM_HGEMM, "hgemm_small", hgemm},
    {PROGRAM_REDUCTION_SUB_GROUPS, "sum", sum},
    {PROGRAM_OMP, "clear", clear},
    {PROGRAM_OMP, "copy", copy},
    {PROGRAM_OMP, "largest_magnitude", launch_kernel<largest_magnitude>},
};

} // namespace

const std::span<const routine> library_routines = routines;
