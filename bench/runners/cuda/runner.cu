/* CUDA by hand: a plug-in, so that ambi-bench starts without CUDA. */
#include "bench/runners/cuda/routines.h"

#include <algorithm>
#include <vector>

void launch_function(runner *base, const call *work, const void *function, bool is_guarded) {
    const size_t *global = work->range.global, *group = work->range.group;
    dim3 block = group[0] ? dim3(group[0], group[1], group[2]) : dim3(std::min<size_t>(global[0], TUNED_GROUP_SIZE));
    dim3 grid((global[0] + block.x - 1) / block.x, global[1] / block.y, global[2] / block.z);
    if (!is_guarded && global[0] % block.x != 0) return runner_fail(base, "%s needs a guard", work->name);
    unsigned count = global[0];
    const void *args[MAX_CALL_ARGS + 1];
    for (size_t i = 0; i < work->arg_count; i++) args[i] = arg_bytes(&work->args[i]);
    args[work->arg_count] = &count;
    TRY(cudaLaunchKernel, function, grid, block, const_cast<void **>(args), 0, state_of(base)->stream);
}

namespace {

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
        TRY(cudaMemPoolSetAttribute, pool, cudaMemPoolAttrReleaseThreshold, &keep_all) &&
        TRY(cudaMallocHost, &state_of(base)->condition, sizeof(unsigned)))
        TRY(cudaStreamCreateWithFlags, &state_of(base)->stream, cudaStreamNonBlocking);
}

void close_device(runner *base) {
    cuda_state *self = state_of(base);
    if (self->blas) cublasDestroy(self->blas);
    if (self->condition) cudaFreeHost(self->condition);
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

/* All code is built in, so a module only says whose routines are meant. */
void *load(runner *, const program *code, size_t) {
    return const_cast<program *>(code);
}

void unload(runner *, void *) {
}

void bind_call(runner *base, void *module, call *work) {
    for (std::span<const routine> routines : {opencl_kernels, cuda_workloads, library_routines}) {
        for (const routine &candidate : routines) {
            if (candidate.program == static_cast<program *>(module)->id && strcmp(candidate.name, work->name) == 0)
                work->handle = const_cast<routine *>(&candidate);
        }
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

/* ---- Graphs ---- */

/* Where calls take the step's number, each step gets a graph of its own, so that no replay pays for an update. */
struct step_graphs {
    std::vector<cudaGraphExec_t> graphs;
    size_t steps;
    void *condition;
};

cudaGraphExec_t capture(runner *base, std::span<const call> calls, size_t step) {
    cudaStream_t stream = state_of(base)->stream;
    if (!TRY(cudaStreamBeginCapture, stream, cudaStreamCaptureModeThreadLocal)) return nullptr;
    for (call work : calls) {
        std::replace_if(work.args, work.args + work.arg_count, is_step_arg, ambi_arg_int(step, sizeof(unsigned)));
        launch(base, &work);
    }
    cudaGraph_t graph;
    if (!TRY(cudaStreamEndCapture, stream, &graph)) return nullptr;
    cudaGraphExec_t ready = nullptr;
    TRY(cudaGraphInstantiateWithFlags, &ready, graph, 0);
    cudaGraphDestroy(graph);
    return ready;
}

bool takes_step(const call &work) {
    return std::any_of(work.args, work.args + work.arg_count, is_step_arg);
}

void *record(runner *base, const recording *wanted) {
    std::span<const call> calls(wanted->calls, wanted->count);
    auto *made = new step_graphs{{}, wanted->steps, wanted->condition};
    size_t count = std::ranges::any_of(calls, takes_step) ? wanted->steps : 1;
    for (size_t step = 0; step < count; step++) {
        if (cudaGraphExec_t graph = capture(base, calls, step)) made->graphs.push_back(graph);
    }
    return made;
}

/* The host looks at the condition after each step. */
void replay(runner *base, void *graph) {
    const step_graphs &all = *static_cast<step_graphs *>(graph);
    cuda_state *self = state_of(base);
    for (size_t step = 0; step < all.steps; step++) {
        TRY(cudaGraphLaunch, all.graphs[step % all.graphs.size()], self->stream);
        if (!all.condition) continue;
        read_buffer(base, all.condition, self->condition, sizeof *self->condition);
        if (*self->condition == 0) break;
    }
}

void discard(runner *base, void *graph) {
    auto *all = static_cast<step_graphs *>(graph);
    for (cudaGraphExec_t each : all->graphs) TRY(cudaGraphExecDestroy, each);
    delete all;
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
    .load = load,
    .unload = unload,
    .bind = bind_call,
    .unbind = unbind_call,
    .launch = launch,
    .finish = finish,
    .record = record,
    .replay = replay,
    .discard = discard,
};
