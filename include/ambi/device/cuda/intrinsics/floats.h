/* The intrinsics for floats: quick approximations, conversions, and arithmetic with a rounding of its own. */
#pragma once
#pragma clang system_header

/* ---- Approximations ---- */

#define __AMBI_QUICK(name)                                                                                             \
    __device__ float __spirv_ocl_native_##name(float);                                                                 \
    __AMBI_DEVICE float __##name##f(float x) { return __spirv_ocl_native_##name(x); }

__AMBI_QUICK(cos)
__AMBI_QUICK(exp)
__AMBI_QUICK(exp10)
__AMBI_QUICK(exp2)
__AMBI_QUICK(log)
__AMBI_QUICK(log10)
__AMBI_QUICK(log2)
__AMBI_QUICK(sin)
__AMBI_QUICK(tan)

__device__ float __spirv_ocl_native_divide(float, float);
__AMBI_DEVICE float __fdividef(float x, float y) { return __spirv_ocl_native_divide(x, y); }
__AMBI_DEVICE float __powf(float x, float y) { return __exp2f(y * __log2f(x)); }
__AMBI_DEVICE float __tanhf(float x) { return tanh(x); }
__AMBI_DEVICE void __sincosf(float x, float *sine, float *cosine) { *sine = __sinf(x), *cosine = __cosf(x); }
__AMBI_DEVICE float __saturatef(float x) { return x > 0 ? fmin(x, 1.0f) : 0.0f; }

/* ---- The same bits as another type ---- */

__AMBI_DEVICE int __float_as_int(float x) { return __ambi::bits_as<int>(x); }
__AMBI_DEVICE unsigned __float_as_uint(float x) { return __ambi::bits_as<unsigned>(x); }
__AMBI_DEVICE float __int_as_float(int x) { return __ambi::bits_as<float>(x); }
__AMBI_DEVICE float __uint_as_float(unsigned x) { return __ambi::bits_as<float>(x); }
__AMBI_DEVICE long long __double_as_longlong(double x) { return __ambi::bits_as<long long>(x); }
__AMBI_DEVICE double __longlong_as_double(long long x) { return __ambi::bits_as<double>(x); }
__AMBI_DEVICE int __double2hiint(double x) { return (int)(__double_as_longlong(x) >> 32); }
__AMBI_DEVICE int __double2loint(double x) { return (int)__double_as_longlong(x); }
__AMBI_DEVICE double __hiloint2double(int high, int low) {
    return __ambi::bits_as<double>((unsigned long long)(unsigned)high << 32 | (unsigned)low);
}

/* ---- Conversions ---- */

/* A cast saturates, as `ambi compile` sees to. */
#define __AMBI_TO_INTEGER(name, From, To)                                                                              \
    __AMBI_DEVICE To name##_rn(From x) { return (To)rint(x); }                                                         \
    __AMBI_DEVICE To name##_rz(From x) { return (To)x; }                                                               \
    __AMBI_DEVICE To name##_ru(From x) { return (To)ceil(x); }                                                         \
    __AMBI_DEVICE To name##_rd(From x) { return (To)floor(x); }

__AMBI_TO_INTEGER(__float2int, float, int)
__AMBI_TO_INTEGER(__float2uint, float, unsigned)
__AMBI_TO_INTEGER(__float2ll, float, long long)
__AMBI_TO_INTEGER(__float2ull, float, unsigned long long)
__AMBI_TO_INTEGER(__double2int, double, int)
__AMBI_TO_INTEGER(__double2uint, double, unsigned)
__AMBI_TO_INTEGER(__double2ll, double, long long)
__AMBI_TO_INTEGER(__double2ull, double, unsigned long long)

/* These are OpenCL C's, by their symbols, in which `letter` stands for the parameter's type. */
#define __AMBI_TO_REAL(name, From, letter, To, symbol)                                                                 \
    __AMBI_DEVICE To name##_rn(From x) { return (To)x; }                                                               \
    __device__ To name##_rz(From) __asm__(symbol "_rtz" letter);                                                       \
    __device__ To name##_ru(From) __asm__(symbol "_rtp" letter);                                                       \
    __device__ To name##_rd(From) __asm__(symbol "_rtn" letter);

__AMBI_TO_REAL(__int2float, int, "i", float, "_Z17convert_float")
__AMBI_TO_REAL(__uint2float, unsigned, "j", float, "_Z17convert_float")
__AMBI_TO_REAL(__ll2float, long long, "l", float, "_Z17convert_float")
__AMBI_TO_REAL(__ull2float, unsigned long long, "m", float, "_Z17convert_float")
__AMBI_TO_REAL(__double2float, double, "d", float, "_Z17convert_float")
__AMBI_TO_REAL(__ll2double, long long, "l", double, "_Z18convert_double")
__AMBI_TO_REAL(__ull2double, unsigned long long, "m", double, "_Z18convert_double")
__AMBI_DEVICE double __int2double_rn(int x) { return x; }
__AMBI_DEVICE double __uint2double_rn(unsigned x) { return x; }

/* ---- Arithmetic that is rounded as its name says, and never fused ---- */

namespace __ambi {

enum rounding { to_nearest, to_zero, upward, downward };

/* A result that was rounded to the nearest, and a number with the sign of what it lacks of the exact one. */
template <class T> struct inexact {
    T nearest, error;

    __device__ __forceinline__ T rounded(rounding mode) const {
        bool goes_up = error > 0 && (mode == upward || (mode == to_zero && nearest < 0));
        bool goes_down = error < 0 && (mode == downward || (mode == to_zero && nearest > 0));
        return goes_up || goes_down ? nextafter(nearest, copysign((T)__builtin_inff(), error)) : nearest;
    }
};

template <class T> __AMBI_DEVICE T lone_sum(T x, T y) {
#pragma clang fp contract(off)
    return x + y;
}

template <class T> __AMBI_DEVICE T lone_product(T x, T y) {
#pragma clang fp contract(off)
    return x * y;
}

template <class T> __AMBI_DEVICE T lone_quotient(T x, T y) {
#pragma clang fp contract(off)
    return x / y;
}

template <class T> __AMBI_DEVICE T lone_root(T x) {
#pragma clang fp contract(off)
    return __spirv_ocl_sqrt(x);
}

template <class T> __AMBI_DEVICE inexact<T> two_sum(T x, T y) {
    T sum = lone_sum(x, y), large = fabs(x) < fabs(y) ? y : x, small = fabs(x) < fabs(y) ? x : y;
    return {sum, small - (sum - large)};
}

template <rounding mode, class T> __AMBI_DEVICE T add(T x, T y) {
    if (mode == to_nearest) return lone_sum(x, y);
    inexact<T> sum = two_sum(x, y);
    return mode == downward && sum.nearest == 0 ? -(-x - y) : sum.rounded(mode); /* x - x is then -0 */
}

/* The errors of the next three are found from the operands' fractions, where they cannot underflow. */
template <rounding mode, class T> __AMBI_DEVICE T multiply(T x, T y) {
    if (mode == to_nearest) return lone_product(x, y);
    int i, j;
    T product = lone_product(x, y), a = frexp(x, &i), b = frexp(y, &j);
    return inexact<T>{product, fma(a, b, -ldexp(product, -i - j))}.rounded(mode);
}

template <rounding mode, class T> __AMBI_DEVICE T divide(T x, T y) {
    if (mode == to_nearest) return lone_quotient(x, y);
    int i, j;
    T quotient = lone_quotient(x, y), a = frexp(x, &i), b = frexp(y, &j);
    return inexact<T>{quotient, fma(-ldexp(quotient, j - i), b, a) * b}.rounded(mode);
}

template <rounding mode, class T> __AMBI_DEVICE T square_root(T x) {
    if (mode == to_nearest) return lone_root(x);
    int i;
    T root = lone_root(x), a = frexp(root, &i);
    return inexact<T>{root, fma(-a, a, ldexp(x, -2 * i))}.rounded(mode);
}

/* The product and the sums are each split into a rounded part and an exact rest, and the result is taken from them. */
template <rounding mode, class T> __AMBI_DEVICE T multiply_add(T x, T y, T z) {
    T result = fma(x, y, z);
    if (mode == to_nearest) return result;
    if (!isfinite(x) || !isfinite(y) || !isfinite(z)) return result;
    if (x == 0 || y == 0) return add<mode>(x * y, z);
    if (z == 0) return multiply<mode>(x, y);
    if (isinf(result)) return inexact<T>{result, -result}.rounded(mode);

    /* The larger term is scaled to about 1. One that is far smaller counts only by its sign, and must not vanish. */
    constexpr int far = sizeof(T) == sizeof(float) ? 60 : 120;
    int i, j, k;
    T a = frexp(x, &i), b = frexp(y, &j), c = frexp(z, &k);
    int scale = max(i + j, k);
    a = ldexp(a, max(i + j - scale, -far));
    c = ldexp(c, max(k - scale, -far));
    T product = lone_product(a, b);
    inexact<T> low = two_sum(c, fma(a, b, -product)), high = two_sum(product, low.nearest);
    T error = ((high.nearest - ldexp(result, -scale)) + high.error) + low.error;
    return mode == downward && result == 0 && error == 0 ? -(T)0 : inexact<T>{result, error}.rounded(mode);
}

} // namespace __ambi

#define __AMBI_ROUNDED_AS(prefix, T, fma, suffix, mode)                                                                \
    __AMBI_DEVICE T prefix##add##suffix(T x, T y) { return __ambi::add<__ambi::mode>(x, y); }                          \
    __AMBI_DEVICE T prefix##sub##suffix(T x, T y) { return __ambi::add<__ambi::mode>(x, -y); }                         \
    __AMBI_DEVICE T prefix##mul##suffix(T x, T y) { return __ambi::multiply<__ambi::mode>(x, y); }                     \
    __AMBI_DEVICE T prefix##div##suffix(T x, T y) { return __ambi::divide<__ambi::mode>(x, y); }                       \
    __AMBI_DEVICE T prefix##rcp##suffix(T x) { return __ambi::divide<__ambi::mode>((T)1, x); }                         \
    __AMBI_DEVICE T prefix##sqrt##suffix(T x) { return __ambi::square_root<__ambi::mode>(x); }                         \
    __AMBI_DEVICE T fma##suffix(T x, T y, T z) { return __ambi::multiply_add<__ambi::mode>(x, y, z); }

#define __AMBI_ROUNDED(suffix, mode)                                                                                   \
    __AMBI_ROUNDED_AS(__f, float, __fmaf, suffix, mode)                                                                \
    __AMBI_ROUNDED_AS(__d, double, __fma, suffix, mode)                                                                \
    __AMBI_DEVICE float __fmaf_ieee##suffix(float x, float y, float z) { return __fmaf##suffix(x, y, z); }

__AMBI_ROUNDED(_rn, to_nearest)
__AMBI_ROUNDED(_rz, to_zero)
__AMBI_ROUNDED(_ru, upward)
__AMBI_ROUNDED(_rd, downward)

/* One step of Newton's method, with the residue in twice the precision. */
__AMBI_DEVICE float __frsqrt_rn(float x) {
    float guess = rsqrt(x), root = __fmul_rn(x, guess);
    float residue = fma(-fma(x, guess, -root), guess, fma(-root, guess, 1.0f));
    return isfinite(residue) ? fma(residue, 0.5f * guess, guess) : guess;
}

/* ---- On the way to a float of 16 bits ---- */

namespace __ambi {

/* Of the two floats around a number, gives the one whose last bit is set. Rounding that to fewer digits, in any
 * direction, gives the same as rounding the number. */
__AMBI_ANYWHERE float to_odd(float nearest, bool is_too_small, bool is_too_large) {
    int bits = bits_as<int>(nearest), up = is_too_small - is_too_large;
    return bits_as<float>(bits + (bits & 1 ? 0 : bits < 0 ? -up : up));
}

__AMBI_ANYWHERE float to_odd(float x) { return x; }
__AMBI_ANYWHERE float to_odd(double x) { return to_odd((float)x, (float)x<x, (float)x> x); }

template <class Int> __AMBI_ANYWHERE float to_odd(Int x) {
    unsigned long long size = x < 0 ? 0ULL - x : +x, lost = ~0ULL >> __builtin_clzll(size | 1) >> 24;
    float magnitude = (float)((size | ((size & lost) + lost)) & ~lost);
    return x < 0 ? -magnitude : magnitude;
}

} // namespace __ambi
