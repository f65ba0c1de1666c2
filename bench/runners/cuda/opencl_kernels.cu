/* The kernels that Ambi runs as OpenCL C, compiled by nvcc from the same files. */
#include "bench/runners/cuda/routines.h"

template <auto body, typename... Args> __global__ void guarded(Args... args, unsigned count) {
    if (blockIdx.x * blockDim.x + threadIdx.x < count) body(args...);
}

#include "bench/runners/cuda/opencl_c.h"

namespace opencl_c {
namespace overheads {
#include "bench/kernels/overheads.cl"
}
namespace fused {
#include "bench/kernels/fused.cl"
}
namespace decoder {
#include "examples/decoder/decoder.cl"
}
namespace omp {
#include "examples/omp/omp.cl"
}
namespace solver {
#include "examples/solver/solver.cl"
}

/* No group size divides all of the network's ranges, so its kernels become the bodies of guarded ones. */
#undef kernel
#define kernel __device__ __forceinline__
namespace cnn {
#include "examples/cnn/cnn.cl"
}
} // namespace opencl_c
#undef static

namespace {

using namespace opencl_c;

template <auto body, typename... Args> constexpr auto guard(void (*)(Args...)) {
    return launch_kernel<guarded<body, Args...>, true>;
}

#define STAGE(number, formula) KERNEL(FUSED, fused, stage_##number),
#define CNN_KERNEL(name)                                                                                               \
    { PROGRAM_CNN, #name, guard<cnn::name>(decltype(&cnn::name){}) }

const routine kernels[] = {
    KERNEL(OVERHEADS, overheads, tally),
    KERNEL(OVERHEADS, overheads, touch_pages),
    KERNEL(OVERHEADS, overheads, advance),
    KERNEL(OVERHEADS, overheads, count_visits),
    STAGES(STAGE) KERNEL(FUSED, fused, blend),

    KERNEL(DECODER, decoder, embed),
    KERNEL(DECODER, decoder, add),
    KERNEL(DECODER, decoder, gate),
    KERNEL(DECODER, decoder, remember),
    KERNEL(DECODER, decoder, project),
    KERNEL(DECODER, decoder, attend),
    KERNEL(DECODER, decoder, rms_norm),
    KERNEL(DECODER, decoder, choose),

    KERNEL(OMP, omp, correlate),
    KERNEL(OMP, omp, project),
    KERNEL(OMP, omp, extend),

    KERNEL(SOLVER, solver, guess_zero),
    KERNEL(SOLVER, solver, multiply),
    KERNEL(SOLVER, solver, advance),
    KERNEL(SOLVER, solver, turn),
    KERNEL(SOLVER, solver, dot_parts),
    KERNEL(SOLVER, solver, set_goal),
    KERNEL(SOLVER, solver, choose_stride),
    KERNEL(SOLVER, solver, judge),

    CNN_KERNEL(gather),
    CNN_KERNEL(convolve),
    CNN_KERNEL(convolve_back),
    CNN_KERNEL(weigh),
    CNN_KERNEL(add_shares),
    CNN_KERNEL(relu),
    CNN_KERNEL(relu_back),
    CNN_KERNEL(pool),
    CNN_KERNEL(pool_back),
    CNN_KERNEL(softmax),
};

} // namespace

const std::span<const routine> opencl_kernels = kernels;
