/* As much of OpenCL C as the kernels in opencl_kernels.cu use, in terms of CUDA. Include it last: its macros take
 * common words. Indices have 32 bits, as they would in CUDA. Those kernels must do without
 * (float2)(x, y), which C++ takes for y alone. */
#ifndef AMBI_BENCH_CUDA_OPENCL_C_H
#define AMBI_BENCH_CUDA_OPENCL_C_H

#include <cuda_fp16.h>

namespace opencl_c {

using uchar = unsigned char;

/* ---- Work-items, in one dimension ---- */

__device__ inline uint get_local_id(int) {
    return threadIdx.x;
}

__device__ inline uint get_group_id(int) {
    return blockIdx.x;
}

__device__ inline uint get_global_id(int) {
    return blockIdx.x * blockDim.x + threadIdx.x;
}

__device__ inline uint get_global_size(int) {
    return gridDim.x * blockDim.x;
}

/* ---- Vectors ---- */

struct alignas(8) float2 {
    float x, y;

    float2() = default;
    __device__ float2(float x, float y) : x(x), y(y) {
    }
    __device__ float2(float all) : x(all), y(all) {
    }
};

struct alignas(16) float4 {
    float x, y, z, w;

    float4() = default;
    __device__ float4(float x, float y, float z, float w) : x(x), y(y), z(z), w(w) {
    }
    __device__ float4(float all) : x(all), y(all), z(all), w(all) {
    }
};

#define VECTOR_OPERATOR(op)                                                                                            \
    __device__ inline float2 operator op(float2 a, float2 b) {                                                         \
        return {a.x op b.x, a.y op b.y};                                                                               \
    }                                                                                                                  \
    __device__ inline float4 operator op(float4 a, float4 b) {                                                         \
        return {a.x op b.x, a.y op b.y, a.z op b.z, a.w op b.w};                                                       \
    }                                                                                                                  \
    __device__ inline void operator op##=(float2 &a, float2 b) {                                                       \
        a = a op b;                                                                                                    \
    }                                                                                                                  \
    __device__ inline void operator op##=(float4 &a, float4 b) {                                                       \
        a = a op b;                                                                                                    \
    }
VECTOR_OPERATOR(+)
VECTOR_OPERATOR(-)
VECTOR_OPERATOR(*)
VECTOR_OPERATOR(/)

__device__ inline float dot(float4 a, float4 b) {
    return a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w;
}

/* ---- Numbers ---- */

/* CUDA's own would take fmax(x, 0) in double precision. */
__device__ inline float fmax(float a, float b) {
    return fmaxf(a, b);
}

__device__ inline float vload_half(uint index, const half *halves) {
    return halves[index];
}

__device__ inline float4 vload_half4(uint index, const half *halves) {
    struct alignas(8) four {
        half x, y, z, w;
    } loaded = reinterpret_cast<const four *>(halves)[index];
    return {loaded.x, loaded.y, loaded.z, loaded.w};
}

} // namespace opencl_c

#define __OPENCL_C_VERSION__ 120
#undef __global__ /* which expands to the word `global` */
#define kernel __attribute__((__global__))
#define static __device__ static
#define global
#define local __shared__
#define barrier(fences) __syncthreads()
#define reqd_work_group_size(x, y, z) launch_bounds((x) * (y) * (z))

#pragma nv_diag_suppress 1835 /* that __shared__ means nothing on a parameter */

#endif
