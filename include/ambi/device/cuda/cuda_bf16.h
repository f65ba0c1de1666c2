/* __nv_bfloat16 and __nv_bfloat162. They are computed as floats, which have enough digits to round twice. */
#pragma once
#pragma clang system_header

#include "cuda_fp16.h"

#define __CUDA_BF16_H__ /* sources test for these */
#define __CUDA_BF16_TYPES_EXIST__

namespace __ambi {

struct bfloat16_format {
    using Number = float;
    __AMBI_ANYWHERE Number decode(unsigned short bits) { return bits_as<float>((unsigned)bits << 16); }
    __AMBI_ANYWHERE unsigned short encode(Number x) {
        unsigned bits = bits_as<unsigned>(x);
        return x != x ? 0x7fff : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
    }
    __AMBI_DEVICE Number multiply_add(Number x, Number y, Number z) {
        float sum = fma(x, y, z), error = two_sum(lone_product(x, y), z).error;
        return isfinite(sum) ? to_odd(sum, error > 0, error < 0) : sum;
    }
};

} // namespace __ambi

#define __AMBI_FORMAT __ambi::bfloat16_format
#define __AMBI_NAMED(before, after) before##bfloat16##after
#define __AMBI_ONE __nv_bfloat16
#define __AMBI_TWO __nv_bfloat162
#define __AMBI_RAW_ONE __nv_bfloat16_raw
#define __AMBI_RAW_TWO __nv_bfloat162_raw
#ifndef __CUDA_NO_BFLOAT16_OPERATORS__
#define __AMBI_WITH_OPERATORS
#endif
#ifndef __CUDA_NO_BFLOAT162_OPERATORS__
#define __AMBI_WITH_PAIR_OPERATORS
#endif
#include "intrinsics/short_floats.h"

__AMBI_ANYWHERE __nv_bfloat162 __bfloat162bfloat162(__nv_bfloat16 a) { return {a, a}; }

typedef __nv_bfloat16 nv_bfloat16;
typedef __nv_bfloat162 nv_bfloat162;

#define CUDART_ZERO_BF16 __ushort_as_bfloat16(0)
#define CUDART_NEG_ZERO_BF16 __ushort_as_bfloat16(0x8000)
#define CUDART_ONE_BF16 __ushort_as_bfloat16(0x3f80)
#define CUDART_MIN_DENORM_BF16 __ushort_as_bfloat16(1)
#define CUDART_MAX_NORMAL_BF16 __ushort_as_bfloat16(0x7f7f)
#define CUDART_INF_BF16 __ushort_as_bfloat16(0x7f80)
#define CUDART_NAN_BF16 __ushort_as_bfloat16(0x7fff)
