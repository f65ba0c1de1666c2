/* nvcuda::wmma, as Ambi's matrices. An accumulator's elements are where NVIDIA's chips have them, except in 8 x 32. */
#pragma once
#pragma clang system_header

#include "../matrix_form.h"
#include "cuda_bf16.h"

extern "C++" {
__device__ void __ambi_matrix_load(void *, unsigned, const void *, unsigned, unsigned);
__device__ void __ambi_matrix_store(const void *, unsigned, void *, unsigned, unsigned);
__device__ void __ambi_matrix_multiply(void *, unsigned, const void *, unsigned, const void *, unsigned, const void *,
                                       unsigned);
}

namespace nvcuda {
namespace wmma {

struct matrix_a;
struct matrix_b;
struct accumulator;
struct row_major;
struct col_major;
enum layout_t { mem_row_major, mem_col_major };

namespace precision {
struct tf32;
}

/* To nearest, with ties away from zero. */
__AMBI_DEVICE float __float_to_tf32(float x) {
    return x != x ? x : __ambi::bits_as<float>((__ambi::bits_as<unsigned>(x) + 0x1000) & 0xffffe000);
}

template <class T> struct __element {
    using held = T;
    static constexpr int kind = __is_floating_point(T) ? __AMBI_FLOAT
                                : __is_signed(T)       ? __AMBI_SIGNED
                                                       : __AMBI_UNSIGNED;
};
template <> struct __element<__half> {
    using held = __half;
    static constexpr int kind = __AMBI_FLOAT;
};
template <> struct __element<__nv_bfloat16> {
    using held = __nv_bfloat16;
    static constexpr int kind = __AMBI_BFLOAT;
};
template <> struct __element<precision::tf32> {
    using held = float;
    static constexpr int kind = __AMBI_TF32;
};

template <class Use, int m, int n, int k, class T, class Layout = void> struct __align__(16) fragment {
    using element_type = T;
    using storage_element_type = typename __element<T>::held;

    static constexpr int __use = __is_same(Use, matrix_a) ? 0 : __is_same(Use, matrix_b) ? 1 : 2;
    static constexpr int __rows = __use == 1 ? k : m, __columns = __use == 0 ? k : n,
                         __size = sizeof(storage_element_type);
    enum : unsigned { __form = __AMBI_FORM(__use, __element<T>::kind, __size, __rows, __columns, 32) };

    enum { num_elements = __AMBI_LENGTH(__use, __size, __rows, __columns, 32), num_storage_elements = num_elements };
    storage_element_type x[num_elements];
};

#define __AMBI_FRAGMENT fragment<Use, m, n, k, T, Layout>
#define __AMBI_FOR_FRAGMENTS template <class Use, int m, int n, int k, class T, class Layout> __AMBI_DEVICE

__AMBI_FOR_FRAGMENTS void fill_fragment(__AMBI_FRAGMENT &matrix, const typename __element<T>::held &value) {
#pragma unroll
    for (int i = 0; i < matrix.num_elements; i++) matrix.x[i] = value;
}

/* CUDA demands that rows start at multiples of 16 bytes, but its tiles of 8 bytes a row cannot keep to that. */
__AMBI_FOR_FRAGMENTS void
load_matrix_sync(__AMBI_FRAGMENT &matrix, const typename __element<T>::held *memory, unsigned stride,
                 layout_t layout = __is_same(Layout, col_major) ? mem_col_major : mem_row_major) {
    __ambi_matrix_load(&matrix, matrix.__form | (sizeof *memory > 1 ? __AMBI_ALIGNED : 0), memory, stride, layout);
}

__AMBI_FOR_FRAGMENTS void store_matrix_sync(typename __element<T>::held *memory, const __AMBI_FRAGMENT &matrix,
                                            unsigned stride, layout_t layout) {
    __ambi_matrix_store(&matrix, matrix.__form | __AMBI_ALIGNED, memory, stride, layout);
}

#undef __AMBI_FRAGMENT
#undef __AMBI_FOR_FRAGMENTS

/* With `saturates`, an infinity becomes the largest number and a NaN zero. */
template <class D, class A, class B, class C>
__AMBI_DEVICE void mma_sync(D &d, const A &a, const B &b, const C &c, bool saturates = false) {
    using T = typename D::element_type;
    if (saturates && __is_integral(T)) {
        __ambi_matrix_multiply(&d, D::__form | __AMBI_SATURATES, &a, A::__form, &b, B::__form, &c, C::__form);
        return;
    }
    __ambi_matrix_multiply(&d, D::__form, &a, A::__form, &b, B::__form, &c, C::__form);
    if (!saturates || sizeof(T) > 4) return;
    const float most = sizeof(T) == 2 ? 65504 : __FLT_MAX__;
#pragma unroll
    for (int i = 0; i < d.num_elements; i++) {
        float x = d.x[i];
        d.x[i] = x != x ? 0 : x > most ? most : x < -most ? -most : x;
    }
}

} // namespace wmma
} // namespace nvcuda
