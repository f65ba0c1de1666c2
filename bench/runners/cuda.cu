/* CUDA by hand, with cuBLAS and CUB: a plug-in, so that ambi-bench starts without CUDA. It has no loadable code;
 * a call names one of the routines below. */
#include "bench/kernels/fused.cl"
#include "bench/runners/runner.h"

#include <cub/device/device_reduce.cuh>
#include <cublas_v2.h>

namespace {

struct cuda_state {
    runner base;
    cudaStream_t stream;
    cublasHandle_t blas;
    void *scratch; /* CUB's */
    size_t scratch_size;
};

cuda_state *state_of(runner *base) {
    return reinterpret_cast<cuda_state *>(base);
}

#define TRY(function, ...) runner_check(base, #function, function(__VA_ARGS__))

/* ---- The kernels of overheads.cl ---- */

__global__ void tally(unsigned *total, unsigned amount) {
    if (amount) *total += amount;
}

__global__ void touch_pages(volatile unsigned *scratch, unsigned *total) {
    size_t page = blockIdx.x * blockDim.x + threadIdx.x;
    scratch[page * 1024] = 1;
    if (page == 0) *total += scratch[0];
}

__global__ void advance(unsigned *next, const unsigned *last, unsigned link) {
    size_t i = blockIdx.x * blockDim.x + threadIdx.x;
    next[i] = last[i ^ 1] * 3 + link;
}

__global__ void count_visits(unsigned *visits) {
    visits[blockIdx.x * blockDim.x + threadIdx.x]++;
}

/* ---- The kernels of fused.cl ---- */

#define STAGE_KERNEL(number, formula)                                                                                  \
    __global__ void stage_##number(float *out, const float *in, float a, int n) {                                      \
        int i = blockIdx.x * blockDim.x + threadIdx.x;                                                                 \
        if (i >= n) return;                                                                                            \
        float x = in[i];                                                                                               \
        out[i] = formula;                                                                                              \
    }
STAGES(STAGE_KERNEL)

#define STAGE_ROUTINE(number, formula) {"stage_" #number, launch_kernel<stage_##number>},

template <auto kernel> void launch_kernel(runner *base, const call *work) {
    void *args[MAX_CALL_ARGS];
    for (size_t i = 0; i < work->arg_count; i++) args[i] = const_cast<uint64_t *>(&work->args[i].as.bits);
    unsigned group = unsigned(work->range.group[0]), groups = unsigned(work->range.global[0]) / group;
    TRY(cudaLaunchKernel, reinterpret_cast<const void *>(kernel), groups, group, args, 0, state_of(base)->stream);
}

/* ---- Libraries ---- */

template <typename T> T *buffer_at(const call *work, size_t index) {
    return static_cast<T *>(const_cast<void *>(work->args[index].as.pointer));
}

/* sgemm(c, a, b, side), in true fp32, which is cuBLAS's default. Its matrices are column-major, so a and b swap. */
void sgemm(runner *base, const call *work) {
    cuda_state *self = state_of(base);
    if (!self->blas && !(TRY(cublasCreate, &self->blas) && TRY(cublasSetStream, self->blas, self->stream))) return;
    const float one = 1, zero = 0;
    int side = int(work->args[3].as.bits);
    TRY(cublasSgemm, self->blas, CUBLAS_OP_N, CUBLAS_OP_N, side, side, side, &one, buffer_at<float>(work, 2), side,
        buffer_at<float>(work, 1), side, &zero, buffer_at<float>(work, 0), side);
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

struct routine {
    const char *name;
    void (*launch)(runner *base, const call *work);
};

routine routines[] = {{"tally", launch_kernel<tally>},
                      {"touch_pages", launch_kernel<touch_pages>},
                      {"advance", launch_kernel<advance>},
                      {"count_visits", launch_kernel<count_visits>},
                      {"sgemm", sgemm},
                      {"sum", sum},
                      STAGES(STAGE_ROUTINE)};

/* ---- The runner ---- */

int find_device(runner *base) {
    int count = 0;
    unsigned twins = 0;
    TRY(cudaGetDeviceCount, &count);
    for (int device = 0; device < count; device++) {
        cudaDeviceProp properties;
        if (TRY(cudaGetDeviceProperties, &properties, device) && runner_is_device(base, properties.name, &twins))
            return device;
    }
    runner_fail(base, "CUDA lists no device called %s", base->device->name);
    return -1;
}

/* By default the pool behind cudaMallocAsync() gives its memory back at every wait. */
void open_device(runner *base) {
    int device = find_device(base);
    cudaMemPool_t pool;
    uint64_t keep_all = UINT64_MAX;
    if (device >= 0 && TRY(cudaSetDevice, device) && TRY(cudaDeviceGetDefaultMemPool, &pool, device) &&
        TRY(cudaMemPoolSetAttribute, pool, cudaMemPoolAttrReleaseThreshold, &keep_all))
        TRY(cudaStreamCreateWithFlags, &state_of(base)->stream, cudaStreamNonBlocking);
}

void close_device(runner *base) {
    cuda_state *self = state_of(base);
    if (self->blas) cublasDestroy(self->blas);
    if (self->stream) cudaStreamDestroy(self->stream);
}

void *allocate(runner *base, size_t size) {
    void *buffer;
    return TRY(cudaMallocAsync, &buffer, size, state_of(base)->stream) ? buffer : nullptr;
}

void release(runner *base, void *buffer) {
    TRY(cudaFreeAsync, buffer, state_of(base)->stream);
}

void finish(runner *base) {
    TRY(cudaStreamSynchronize, state_of(base)->stream);
}

/* Like cudaMemcpy(), but on the runner's stream, and waiting until the last staged bytes have arrived. */
void copy_and_wait(runner *base, void *destination, const void *source, size_t size, cudaMemcpyKind kind) {
    if (TRY(cudaMemcpyAsync, destination, source, size, kind, state_of(base)->stream)) finish(base);
}

void write_buffer(runner *base, void *buffer, const void *source, size_t size) {
    copy_and_wait(base, buffer, source, size, cudaMemcpyHostToDevice);
}

void read_buffer(runner *base, void *buffer, void *destination, size_t size) {
    copy_and_wait(base, destination, buffer, size, cudaMemcpyDeviceToHost);
}

void bind_call(runner *base, void *, call *work) {
    for (routine &candidate : routines) {
        if (strcmp(candidate.name, work->name) == 0) work->handle = &candidate;
    }
    if (!work->handle) runner_fail(base, "the CUDA plug-in has no %s", work->name);
}

void unbind_call(runner *base, call *) {
    cudaFree(state_of(base)->scratch);
    state_of(base)->scratch = nullptr;
}

void launch(runner *base, const call *work) {
    static_cast<const routine *>(work->handle)->launch(base, work);
}

void *record(runner *base, const call *calls, size_t count) {
    cudaStream_t stream = state_of(base)->stream;
    if (!TRY(cudaStreamBeginCapture, stream, cudaStreamCaptureModeThreadLocal)) return nullptr;
    for (size_t i = 0; i < count; i++) launch(base, &calls[i]);
    cudaGraph_t graph;
    if (!TRY(cudaStreamEndCapture, stream, &graph)) return nullptr;
    cudaGraphExec_t ready = nullptr;
    TRY(cudaGraphInstantiateWithFlags, &ready, graph, 0);
    cudaGraphDestroy(graph);
    return ready;
}

void replay(runner *base, void *graph) {
    TRY(cudaGraphLaunch, static_cast<cudaGraphExec_t>(graph), state_of(base)->stream);
}

void discard(runner *base, void *graph) {
    TRY(cudaGraphExecDestroy, static_cast<cudaGraphExec_t>(graph));
}

} // namespace

extern "C" const runner_ops ambi_bench_cuda_runner = {
    .name = "CUDA",
    .size = sizeof(cuda_state),
    .open = open_device,
    .close = close_device,
    .allocate = allocate,
    .release = release,
    .write = write_buffer,
    .read = read_buffer,
    .bind = bind_call,
    .unbind = unbind_call,
    .launch = launch,
    .finish = finish,
    .record = record,
    .replay = replay,
    .discard = discard,
};
