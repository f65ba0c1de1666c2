/* What a host sees of a CUDA source: names, arguments, variables, messages. */
#include <array>
#include <cassert>
#include <cmath>
#include <cooperative_groups.h>
#include <cuda_fp16.h>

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

/* Each of these pointers is first used as something else. */
struct link_of_list {
    link_of_list *next;
};
__device__ link_of_list *list_head;
__device__ int target = 7, *to_target = &target;

__global__ void pun(int *x) {
    __shared__ int *stored, neighbour;
    static __device__ link_of_list links[3];
    for (link_of_list &each : links)
        each.next = (link_of_list *)atomicExch((unsigned long long *)&list_head, (unsigned long long)&each);
    x[0] = *(char *)&to_target & 3;
    for (link_of_list *at = list_head; at; at = at->next) x[0]++;
    neighbour = 1;
    *(volatile char *)&stored = 0;
    stored = to_target;
    __syncthreads();
    x[1] = *stored + 10 * neighbour;
}

__device__ int negated(int x) { return -x; }
__device__ int (*operation)(int) = negated;
__global__ void apply(int (*function)(int), int *x) { *x = function(*x); }

/* clang passes a class that is not trivial to copy in another way than a plain struct. */
template <class T> struct owned {
    T *data;
    short count, step;
    owned(const owned &);
    ~owned();
};
struct scaling {
    char factors[3];
    ~scaling() {}
};
using constant_scaling = const scaling;

__global__ void scale_owned(constant_scaling by, owned<int> x) {
    while (x.count--) x.data[x.count] = x.data[x.count] * by.factors[x.count] + x.step;
}

__global__ void rarities(int *x, int five) {
    namespace cg = cooperative_groups;
    cg::thread_block block = cg::this_thread_block();
    cg::invoke_one(block, [&] { x[0] = std::ldexp(3, five) + std::llrint(five); });
    block.barrier_wait(block.barrier_arrive());
    x[1] = cg::invoke_one_broadcast(cg::tiled_partition<2>(block), [&] { return x[0] + threadIdx.x; });
    x[2] = __viaddmax_s32_relu(-five, 1, -9) + __vimin3_u32(five, -1, 9) + __half2char_rz(100 * five);
    bool high, low;
    x[3] = __vibmax_s16x2(0xffff0000 + five, 0x00020003, &high, &low) + 16 * high + 32 * low;
    x[4] = std::array<int, 6>{0, 1, 2, 3, 4, 50}.at(five);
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
