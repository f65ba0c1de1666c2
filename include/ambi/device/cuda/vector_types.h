/* float4 and its like, with CUDA's sizes and alignments, and dim3. */
#pragma once
#pragma clang system_header

#define __AMBI_VECTOR4(name, T, alignment)                                                                             \
    struct __align__(alignment) name {                                                                                 \
        T x, y, z, w;                                                                                                  \
    };                                                                                                                 \
    __AMBI_ANYWHERE name make_##name(T x, T y, T z, T w) { return {x, y, z, w}; }

#define __AMBI_VECTORS(name, T)                                                                                        \
    struct name##1 {                                                                                                   \
        T x;                                                                                                           \
    };                                                                                                                 \
    struct __align__(2 * sizeof(T)) name##2 {                                                                          \
        T x, y;                                                                                                        \
    };                                                                                                                 \
    struct name##3 {                                                                                                   \
        T x, y, z;                                                                                                     \
    };                                                                                                                 \
    __AMBI_ANYWHERE name##1 make_##name##1(T x) { return {x}; }                                                        \
    __AMBI_ANYWHERE name##2 make_##name##2(T x, T y) { return {x, y}; }                                                \
    __AMBI_ANYWHERE name##3 make_##name##3(T x, T y, T z) { return {x, y, z}; }                                        \
    __AMBI_VECTOR4(name##4, T, sizeof(T) < 4 ? 4 * sizeof(T) : 16)

#define __AMBI_WIDE_VECTORS(name, T)                                                                                   \
    __AMBI_VECTORS(name, T) __AMBI_VECTOR4(name##4_16a, T, 16) __AMBI_VECTOR4(name##4_32a, T, 32)

__AMBI_VECTORS(char, signed char)
__AMBI_VECTORS(uchar, unsigned char)
__AMBI_VECTORS(short, short)
__AMBI_VECTORS(ushort, unsigned short)
__AMBI_VECTORS(int, int)
__AMBI_VECTORS(uint, unsigned)
__AMBI_VECTORS(float, float)
__AMBI_WIDE_VECTORS(long, long)
__AMBI_WIDE_VECTORS(ulong, unsigned long)
__AMBI_WIDE_VECTORS(longlong, long long)
__AMBI_WIDE_VECTORS(ulonglong, unsigned long long)
__AMBI_WIDE_VECTORS(double, double)

struct dim3 {
    unsigned x, y, z;
    __host__ __device__ constexpr dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
    __host__ __device__ constexpr dim3(uint3 sizes) : x(sizes.x), y(sizes.y), z(sizes.z) {}
    __host__ __device__ constexpr operator uint3() const { return {x, y, z}; }
};
