/* What a host sees of a CUDA source: names, arguments, variables, messages. */
#include <cassert>

namespace filter {
template <class T, unsigned N> __global__ void scale(T *x) { x[threadIdx.x] *= N; }
__global__ void shift(int *x) { *x += 1; }
} // namespace filter

namespace other {
__global__ void shift(int *x) { *x += 2; }
__global__ void fill(int *x) { *x = 3; }
} // namespace other

__global__ void fill(int *x) { *x = 4; }
static __global__ void set(int *x, int value) { *x = value; }
extern "C" __global__ void unnamed(int, int *, float, const int &) {}
static __global__ void set(int *x, float value) { *x = -value; }

__constant__ int weights[2];
static __constant__ int bias = 1;
const __constant__ int zeros[2] = {};
__device__ int from_library(int);

extern "C" __global__ void weigh(int *x) {
    extern __shared__ int parts[];
    parts[threadIdx.x] = weights[threadIdx.x] + bias + zeros[threadIdx.x];
    __syncthreads();
    assert(blockDim.x == 2);
    x[threadIdx.x] = from_library(threadIdx.x);
}

struct rows {
    const int *const *starts;
    int *sum;
};

__device__ __noinline__ int first_of(const rows &all, int row) { return *all.starts[row]; }
__global__ void follow(rows all) { *all.sum = first_of(all, 0) + first_of(all, 1); }

/* Reverses runs of the input through a stack of pointers. */
__global__ void unstack(const int *in, int *out, int runs) {
    const int *stack[8], **top = stack;
    while (runs--) {
        for (int i = 0; i <= runs; i++) *top++ = in++;
        *out++ = **--top;
    }
    while (top != stack) *out++ = **--top;
}

struct counter {
    int value = 0;
    __device__ virtual ~counter() {}
    __device__ virtual void step() { value += 1; }
    __device__ void twice() { value *= 2; }
    __device__ void negate() { value = -value; }
};
struct fast_counter : counter {
    __device__ void step() override { value += 10; }
};
using action = void (counter::*)();
__device__ action last_action;

__global__ void act(int *x) {
    counter slow;
    fast_counter fast;
    counter *chosen = threadIdx.x ? &fast : &slow;
    last_action = &counter::twice;
    for (int i = 0; i < 4; i++) (chosen->*(i == 1 ? last_action : i == 2 ? &counter::negate : &counter::step))();
    x[threadIdx.x] = chosen->value;
}

int main() {
    int *x;
    cudaMalloc(&x, sizeof *x);
    filter::scale<int, 2><<<1, 1>>>(x);
    filter::scale<int, 30><<<1, 1>>>(x);
    filter::scale<float, 2><<<1, 1, 0, cudaStreamDefault>>>((float *)x);
    void (*chosen)(int *, int) = set;
    chosen<<<1, 1>>>(x, 1);
    set<<<1, 1>>>(x, 1.0f);
    return cudaDeviceSynchronize() != cudaSuccess;
}
