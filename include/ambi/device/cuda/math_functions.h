/* The math library. Each function has C's two names, and C++'s overload for float. */
#pragma once
#pragma clang system_header

#define __AMBI_EACH_REAL(define, ...) define(float, __VA_ARGS__) define(double, __VA_ARGS__)
#define __AMBI_EACH_NAME(define, name, ...)                                                                            \
    define(float, name##f, __VA_ARGS__) define(float, name, __VA_ARGS__) define(double, name, __VA_ARGS__)

/* ---- What OpenCL's library has too ---- */

#define __AMBI_DECLARE1(T, name) __device__ T name(T);
#define __AMBI_DECLARE2(T, name) __device__ T name(T, T);
#define __AMBI_DEFINE1(T, name, function)                                                                              \
    __AMBI_DEVICE T name(T x) { return function(x); }
#define __AMBI_DEFINE2(T, name, function)                                                                              \
    __AMBI_DEVICE T name(T x, T y) { return function(x, y); }

#define __AMBI_LIBM(count, name)                                                                                       \
    __AMBI_EACH_REAL(__AMBI_DECLARE##count, __spirv_ocl_##name)                                                        \
    __AMBI_EACH_NAME(__AMBI_DEFINE##count, name, __spirv_ocl_##name)

/* --use_fast_math makes approximations of these for floats. */
#ifdef __USE_FAST_MATH__
#define __AMBI_QUICK_LIBM(name)                                                                                        \
    __AMBI_EACH_REAL(__AMBI_DECLARE1, __spirv_ocl_##name)                                                              \
    __AMBI_DECLARE1(float, __spirv_ocl_native_##name)                                                                  \
    __AMBI_DEFINE1(float, name##f, __spirv_ocl_native_##name)                                                          \
    __AMBI_DEFINE1(float, name, __spirv_ocl_native_##name)                                                             \
    __AMBI_DEFINE1(double, name, __spirv_ocl_##name)
#else
#define __AMBI_QUICK_LIBM(name) __AMBI_LIBM(1, name)
#endif

__AMBI_QUICK_LIBM(cos)
__AMBI_QUICK_LIBM(exp)
__AMBI_QUICK_LIBM(exp10)
__AMBI_QUICK_LIBM(exp2)
__AMBI_QUICK_LIBM(log)
__AMBI_QUICK_LIBM(log10)
__AMBI_QUICK_LIBM(log2)
__AMBI_QUICK_LIBM(sin)
__AMBI_QUICK_LIBM(tan)

__AMBI_LIBM(1, acos)
__AMBI_LIBM(1, acosh)
__AMBI_LIBM(1, asin)
__AMBI_LIBM(1, asinh)
__AMBI_LIBM(1, atan)
__AMBI_LIBM(1, atanh)
__AMBI_LIBM(1, cbrt)
__AMBI_LIBM(1, ceil)
__AMBI_LIBM(1, cosh)
__AMBI_LIBM(1, erf)
__AMBI_LIBM(1, erfc)
__AMBI_LIBM(1, expm1)
__AMBI_LIBM(1, fabs)
__AMBI_LIBM(1, floor)
__AMBI_LIBM(1, lgamma)
__AMBI_LIBM(1, log1p)
__AMBI_LIBM(1, logb)
__AMBI_LIBM(1, rint)
__AMBI_LIBM(1, round)
__AMBI_LIBM(1, sinh)
__AMBI_LIBM(1, sqrt)
__AMBI_LIBM(1, tanh)
__AMBI_LIBM(1, tgamma)
__AMBI_LIBM(1, trunc)
__AMBI_LIBM(2, atan2)
__AMBI_LIBM(2, copysign)
__AMBI_LIBM(2, fdim)
__AMBI_LIBM(2, fmax)
__AMBI_LIBM(2, fmin)
__AMBI_LIBM(2, fmod)
__AMBI_LIBM(2, hypot)
__AMBI_LIBM(2, nextafter)
__AMBI_LIBM(2, remainder)
__AMBI_EACH_NAME(__AMBI_DEFINE1, nearbyint, rint)

__AMBI_EACH_REAL(__AMBI_DECLARE2, __spirv_ocl_pow)
__AMBI_DEFINE2(double, pow, __spirv_ocl_pow)
__AMBI_DEVICE float powf(float x, float y) {
#ifdef __USE_FAST_MATH__
    if (x > 0) return exp2f(y * log2f(x));
#endif
    return __spirv_ocl_pow(x, y);
}
__AMBI_DEFINE2(float, pow, powf)

/* Newer C libraries have these, so the host's are templates, which give way. */
#define __AMBI_NEWER_LIBM(name)                                                                                        \
    __AMBI_LIBM(1, name)                                                                                               \
    template <class = void> __host__ float name##f(float);                                                             \
    template <class T> __host__ decltype(T() + 1.0f) name(T);

__AMBI_NEWER_LIBM(cospi)
__AMBI_NEWER_LIBM(rsqrt)
__AMBI_NEWER_LIBM(sinpi)

#define __AMBI_IRREGULAR(T, suffix)                                                                                    \
    __AMBI_DEVICE T fma##suffix(T x, T y, T z) { return __spirv_ocl_fma(x, y, z); }                                    \
    __AMBI_DEVICE T ldexp##suffix(T x, int power) { return __spirv_ocl_ldexp(x, power); }                              \
    __AMBI_DEVICE T scalbn##suffix(T x, int power) { return __spirv_ocl_ldexp(x, power); }                             \
    __AMBI_DEVICE T scalbln##suffix(T x, long power) {                                                                 \
        return __spirv_ocl_ldexp(x, (int)(power < -4096 ? -4096 : power > 4096 ? 4096 : power));                       \
    }                                                                                                                  \
    __AMBI_DEVICE int ilogb##suffix(T x) { return x != x || x == 0 ? -__INT_MAX__ - 1 : __spirv_ocl_ilogb(x); }        \
    __AMBI_DEVICE T frexp##suffix(T x, int *power) { return __spirv_ocl_frexp(x, power); }                             \
    __AMBI_DEVICE T modf##suffix(T x, T *whole) {                                                                      \
        *whole = trunc(x);                                                                                             \
        return copysign(fabs(x) == (T)__builtin_inff() ? 0 : x - *whole, x);                                           \
    }                                                                                                                  \
    __AMBI_DEVICE T remquo##suffix(T x, T y, int *quotient) { return __spirv_ocl_remquo(x, y, quotient); }             \
    __AMBI_DEVICE void sincos##suffix(T x, T *sine, T *cosine) { *sine = sin(x), *cosine = cos(x); }                   \
    __AMBI_ANYWHERE void sincospi##suffix(T x, T *sine, T *cosine) { *sine = sinpi(x), *cosine = cospi(x); }           \
    __AMBI_DEVICE long lrint##suffix(T x) { return (long)rint(x); }                                                    \
    __AMBI_DEVICE long lround##suffix(T x) { return (long)round(x); }                                                  \
    __AMBI_DEVICE long long llrint##suffix(T x) { return (long long)rint(x); }                                         \
    __AMBI_DEVICE long long llround##suffix(T x) { return (long long)round(x); }

#define __AMBI_OVERLOADED(T, Bits)                                                                                     \
    __device__ T __spirv_ocl_fma(T, T, T);                                                                             \
    __device__ T __spirv_ocl_ldexp(T, int);                                                                            \
    __device__ T __spirv_ocl_pown(T, int);                                                                             \
    __device__ int __spirv_ocl_ilogb(T);                                                                               \
    __device__ T __spirv_ocl_frexp(T, int *);                                                                          \
    __device__ T __spirv_ocl_remquo(T, T, int *);                                                                      \
    __AMBI_IRREGULAR(T, )                                                                                              \
    __AMBI_DEVICE T abs(T x) { return fabs(x); }                                                                       \
    __AMBI_DEVICE bool isnan(T x) { return x != x; }                                                                   \
    __AMBI_DEVICE bool isinf(T x) { return fabs(x) == (T)__builtin_inff(); }                                           \
    __AMBI_DEVICE bool isfinite(T x) { return fabs(x) < (T)__builtin_inff(); }                                         \
    __AMBI_DEVICE bool signbit(T x) { return __ambi::bits_as<Bits>(x) < 0; }

__AMBI_OVERLOADED(float, int)
__AMBI_OVERLOADED(double, long)
__AMBI_IRREGULAR(float, f)

#define __AMBI_TESTS(T, f)                                                                                             \
    __AMBI_DEVICE int __isnan##f(T x) { return isnan(x); }                                                             \
    __AMBI_DEVICE int __isinf##f(T x) { return isinf(x); }                                                             \
    __AMBI_DEVICE int __finite##f(T x) { return isfinite(x); }                                                         \
    __AMBI_DEVICE int __signbit##f(T x) { return signbit(x); }

__AMBI_TESTS(float, f)
__AMBI_TESTS(double, )

/* As under nvcc, pow(float, int) stays a float. */
template <class T, class Int>
__AMBI_DEVICE __ambi::only_if<__is_floating_point(T) && __is_same(Int, int), T> pow(T x, Int power) {
    return power == 2 ? x * x : __spirv_ocl_pown(x, power);
}

__AMBI_DEVICE float nanf(const char *) { return __builtin_nanf(""); }
__AMBI_DEVICE double nan(const char *) { return __builtin_nan(""); }
__AMBI_DEVICE float fdividef(float x, float y) { return x / y; }

/* ---- abs, min and max ---- */

#define __AMBI_ABS(name, T)                                                                                            \
    __AMBI_DEVICE T name(T x) { return x < 0 ? (T)(0 - (unsigned T)x) : x; }

__AMBI_ABS(abs, int)
__AMBI_ABS(abs, long)
__AMBI_ABS(abs, long long)
__AMBI_ABS(labs, long)
__AMBI_ABS(llabs, long long)

#define __AMBI_EXTREMES(prefix, Result, A, B)                                                                          \
    __AMBI_ANYWHERE Result prefix##min(A a, B b) { return (Result)a < (Result)b ? (Result)a : (Result)b; }             \
    __AMBI_ANYWHERE Result prefix##max(A a, B b) { return (Result)a > (Result)b ? (Result)a : (Result)b; }

/* Mixed signs compare as unsigned. */
#define __AMBI_INTEGER_EXTREMES(T)                                                                                     \
    __AMBI_EXTREMES(, T, T, T)                                                                                         \
    __AMBI_EXTREMES(, unsigned T, unsigned T, unsigned T)                                                              \
    __AMBI_EXTREMES(, unsigned T, T, unsigned T)                                                                       \
    __AMBI_EXTREMES(, unsigned T, unsigned T, T)

#define __AMBI_REAL_EXTREMES(Result, A, B)                                                                             \
    __AMBI_ANYWHERE Result min(A a, B b) { return fmin((Result)a, (Result)b); }                                        \
    __AMBI_ANYWHERE Result max(A a, B b) { return fmax((Result)a, (Result)b); }

__AMBI_INTEGER_EXTREMES(int)
__AMBI_INTEGER_EXTREMES(long)
__AMBI_INTEGER_EXTREMES(long long)
__AMBI_EXTREMES(u, unsigned, unsigned, unsigned)
__AMBI_EXTREMES(ll, long long, long long, long long)
__AMBI_EXTREMES(ull, unsigned long long, unsigned long long, unsigned long long)
__AMBI_REAL_EXTREMES(float, float, float)
__AMBI_REAL_EXTREMES(double, double, double)
__AMBI_REAL_EXTREMES(double, float, double)
__AMBI_REAL_EXTREMES(double, double, float)
