/* What the kernels share. */
#pragma once

#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <math_constants.h>

using u64 = unsigned long long;

#define KERNEL(name) __global__ void name(const unsigned *__restrict__ in, u64 *out)
#define INSTANTIATE(name) template __global__ void name(const unsigned *, u64 *)

__device__ inline unsigned thread_id() { return blockIdx.x * blockDim.x + threadIdx.x; }

/* A whole number, so that sums and products are exact whether or not they are fused. */
__device__ inline float whole(unsigned word) { return (int)(word % 33) - 16; }

/* Appends the bits of values to one thread's part of the output. All NaNs count as one. */
struct writer {
    u64 *at;

    __device__ writer(u64 *out, unsigned room) : at(out + thread_id() * room) {}
    __device__ void put(float x) { *at++ = isnan(x) ? 1 : __float_as_uint(x); }
    __device__ void put(double x) { *at++ = isnan(x) ? 1 : __double_as_longlong(x); }
    __device__ void put(__half x) { put(__half2float(x)); }
    __device__ void put(__nv_bfloat16 x) { put(__bfloat162float(x)); }
    template <class Integer> __device__ void put(Integer x) { *at++ = (u64)x; }
    template <class... T> __device__ void operator()(T... values) { (put(values), ...); }
};

/* The whole output of a kernel whose results are only close to nvcc's. */
template <class... T> __device__ void approximately(u64 *out, T... values) {
    double *numbers = (double *)out, *at = numbers + 1 + threadIdx.x * sizeof...(T);
    ((*at++ = values), ...);
    if (threadIdx.x == 0) numbers[0] = blockDim.x * sizeof...(T);
}
