// Global variables that the host reads and writes, and a struct of pointers by value.

__constant__ int weights[4] = {1, 2, 3, 4};
static __constant__ int bias = 100;
__device__ unsigned launches;
__device__ int *target;
__device__ long long never_used = -5;

namespace filter {
__device__ int scale = 1;
}

extern "C" __global__ void weigh(int *out) {
    out[threadIdx.x] = filter::scale * weights[threadIdx.x % 4] + weights[1] + bias;
    if (threadIdx.x == 0) launches++;
}

extern "C" __global__ void double_target() {
    target[threadIdx.x] *= 2;
}

struct span {
    int *items;
    unsigned count;
};

extern "C" __global__ void negate(span values) {
    if (threadIdx.x < values.count) values.items[threadIdx.x] = -values.items[threadIdx.x];
}
