/* __half and __half2. */
#pragma once
#pragma clang system_header

#define __CUDA_FP16_H__ /* sources test for these */
#define __CUDA_FP16_TYPES_EXIST__

__device__ _Float16 __spirv_ocl_fma(_Float16, _Float16, _Float16);

namespace __ambi {

struct half_format {
    using Number = _Float16;
    __AMBI_ANYWHERE Number decode(unsigned short bits) { return bits_as<Number>(bits); }
    __AMBI_ANYWHERE unsigned short encode(Number x) { return bits_as<unsigned short>(x); }
    __AMBI_DEVICE Number multiply_add(Number x, Number y, Number z) { return __spirv_ocl_fma(x, y, z); }
};

} // namespace __ambi

#define __AMBI_FORMAT __ambi::half_format
#define __AMBI_NAMED(before, after) before##half##after
#define __AMBI_ONE __half
#define __AMBI_TWO __half2
#define __AMBI_RAW_ONE __half_raw
#define __AMBI_RAW_TWO __half2_raw
#ifndef __CUDA_NO_HALF_OPERATORS__
#define __AMBI_WITH_OPERATORS
#endif
#ifndef __CUDA_NO_HALF2_OPERATORS__
#define __AMBI_WITH_PAIR_OPERATORS
#endif
#include "intrinsics/short_floats.h"

__AMBI_ANYWHERE __half2 __half2half2(__half a) { return {a, a}; }

typedef __half __nv_half, nv_half;
typedef __half2 __nv_half2, nv_half2;
#ifndef CUDA_NO_HALF
typedef __half half;
typedef __half2 half2;
#endif

#define CUDART_ZERO_FP16 __ushort_as_half(0)
#define CUDART_NEG_ZERO_FP16 __ushort_as_half(0x8000)
#define CUDART_ONE_FP16 __ushort_as_half(0x3c00)
#define CUDART_MIN_DENORM_FP16 __ushort_as_half(1)
#define CUDART_MAX_NORMAL_FP16 __ushort_as_half(0x7bff)
#define CUDART_INF_FP16 __ushort_as_half(0x7c00)
#define CUDART_NAN_FP16 __ushort_as_half(0x7fff)
