/* The functions of CUDA's math library that OpenCL's lacks. Those for floats use no doubles. */
#pragma once
#pragma clang system_header

namespace __ambi {

template <class T> constexpr T pi = (T)3.1415926535897932385;
template <class T> constexpr T epsilon = sizeof(T) == sizeof(float) ? (T)__FLT_EPSILON__ : (T)__DBL_EPSILON__;
template <class T> constexpr T root_of_pi = (T)1.7724538509055160273;
template <class T> constexpr T root_of_half = (T)0.70710678118654752440;

/* ---- The error function's relatives ---- */

template <class T> __device__ inline T exp_of_square(T x, T factor) {
    T square = lone_product(x, x), power = exp(factor * square);
    return power > 0 && isfinite(power) ? fma(power, factor * fma(x, x, -square), power) : power;
}

/* exp(x * x) * erfc(x). Far out, that is Laplace's continued fraction. */
template <class T> __device__ inline T erfcx(T x) {
    if (!(x > 8)) return exp_of_square(x, (T)1) * erfc(x);
    T rest = x;
    for (int k = 14; k > 0; k--) rest = x + (T)k / 2 / rest;
    return 1 / root_of_pi<T> / rest;
}

/* For |y| up to a half: Newton's method, from the start of the series. */
template <class T> __device__ inline T central_erfinv(T y) {
    T x = root_of_pi<T> / 2 * y * (1 + pi<T> / 12 * y * y);
    for (int step = 0; step < 4 && y != 0; step++) x -= (erf(x) - y) * exp(x * x) * (root_of_pi<T> / 2);
    return x;
}

/* For y up to a half: Newton's method on the logarithm, which is nearly a parabola. */
template <class T> __device__ inline T outer_erfcinv(T y) {
    T target = log(y), x = sqrt(-target);
    for (int step = 0; step < 7 && y != 0; step++) {
        T scaled = erfcx(x);
        x += (log(scaled) - fma(x, x, target)) * scaled * (root_of_pi<T> / 2);
    }
    return x;
}

template <class T> __device__ inline T erfinv(T y) {
    return fabs(y) <= (T)0.5 ? central_erfinv(y) : copysign(outer_erfcinv(1 - fabs(y)), y);
}

template <class T> __device__ inline T erfcinv(T y) { return y < (T)0.5 ? outer_erfcinv(y) : erfinv(1 - y); }

template <class T> __device__ inline T normcdf(T x) {
    T z = -x * root_of_half<T>;
    return x < -1 ? erfcx(z) / 2 * exp_of_square(x, (T)-0.5) : erfc(z) / 2;
}

template <class T> __device__ inline T normcdfinv(T p) { return erfcinv(2 * p) / -root_of_half<T>; }

/* ---- Bessel functions ---- */

template <class T> struct bessel_pair { T j, y; };

/* Past this, the asymptotic series reach the precision of a double. */
constexpr int far_for_bessel = 25;

/* Hankel's expansion, for orders 0 and 1. */
template <class T> __device__ inline bessel_pair<T> far_bessel(int order, T x) {
    if (isinf(x)) return {0, 0};
    T term = 1, p = 0, q = 0;
    for (int k = 1; k < 24; k += 2) {
        p += term;
        term *= (T)(4 * order - (2 * k - 1) * (2 * k - 1)) / (8 * k) / x;
        q += term;
        term *= -(T)(4 * order - (2 * k + 1) * (2 * k + 1)) / (8 * k + 8) / x;
    }
    T sum = sin(x) + cos(x), difference = sin(x) - cos(x), scale = rsqrt(x) / root_of_pi<T>;
    T cosine = order ? difference : sum, sine = order ? -sum : difference;
    return {scale * (p * cosine - q * sine), scale * (p * sine + q * cosine)};
}

/* Miller's recurrence from high orders downward gives J of any order. Neumann's series gives Y of orders 0 and 1. */
template <class T> __device__ inline bessel_pair<T> near_bessel(int order, T x) {
    constexpr T euler = (T)0.57721566490153286061, large = (T)0x1p40;
    T logarithm = log(x) - log((T)2) + euler;
    if (x < epsilon<T>) {
        T j = 1;
        for (int k = 1; k <= order && j != 0; k++) j *= x / 2 / k;
        return {j, 2 / pi<T> * (order ? -1 / x : logarithm)};
    }
    int top = max(order, (int)x);
    T above = 0, current = 1, wanted = 0, norm = 0, even_sum = 0, odd_sum = 0;
    for (int k = top + 12 + (int)sqrt((T)64 * top); k > 0; k--) {
        int m = k / 2;
        T signed_current = m % 2 ? -current : current;
        if (k == order) wanted = current;
        if (k % 2 == 0) norm += 2 * current, even_sum += signed_current / m;
        if (k % 2 == 1 && m) odd_sum += signed_current * k / ((T)m * (m + 1));
        T below = 2 * k / x * current - above, scale = fabs(below) > large ? 1 / large : 1;
        above = current * scale, current = below * scale;
        wanted *= scale, norm *= scale, even_sum *= scale, odd_sum *= scale;
    }
    norm += current;
    T y = order ? (logarithm - 1) * above - current / x - odd_sum : logarithm * current - 2 * even_sum;
    return {(order ? wanted : current) / norm, 2 / pi<T> * (y / norm)};
}

template <class T> __device__ inline bessel_pair<T> first_bessel(int order, T x) {
    return x < far_for_bessel ? near_bessel(order, x) : far_bessel(order, x);
}

/* From the values of orders 0 and 1. */
template <class T> __device__ inline T recur_upward(int order, T x, T below, T current) {
    for (int k = 1; k < order && isfinite(current); k++) {
        T above = 2 * k / x * current - below;
        below = current, current = above;
    }
    return order ? current : below;
}

template <class T> __device__ inline T jn(int order, T x) {
    T size = fabs(x);
    if (order < 0 || isnan(x)) return (T)__builtin_nanf("");
    T j = size < max(order, far_for_bessel) ? near_bessel(order, size).j
                                            : recur_upward(order, size, far_bessel(0, size).j, far_bessel(1, size).j);
    return order % 2 && signbit(x) ? -j : j;
}

template <class T> __device__ inline T yn(int order, T x) {
    if (order < 0 || !(x >= 0)) return (T)__builtin_nanf("");
    return recur_upward(order, x, first_bessel(0, fabs(x)).y, first_bessel(1, fabs(x)).y);
}

/* Of orders 0 and 1: the power series, or far out the asymptotic one. */
template <class T> __device__ inline T modified_bessel(int order, T x) {
    T size = fabs(x), term = 1, sum = 0;
    bool is_near = size < far_for_bessel;
    for (int k = 1; fabs(term) > epsilon<T> / 4 * sum; k++) {
        sum += term;
        term *= is_near ? x * x / (4 * k * (k + order)) : (T)((2 * k - 1) * (2 * k - 1) - 4 * order) / (8 * k) / size;
    }
    if (is_near) return order ? sum * x / 2 : sum;
    T root = exp(size / 2), value = isinf(x) ? size : root * (sum * rsqrt(2 * pi<T> * size)) * root;
    return order ? copysign(value, x) : value;
}

/* ---- Lengths ---- */

template <class T> __device__ inline T length(int count, const T *parts) {
    T whole = 0;
    for (int i = 0; i < count; i++) whole = hypot(whole, parts[i]);
    return whole;
}

} // namespace __ambi

/* Host code may call those that the C library lacks. */
#define __AMBI_SPECIAL(T, f)                                                                                           \
    __AMBI_ANYWHERE T erfcx##f(T x) { return __ambi::erfcx(x); }                                                       \
    __AMBI_ANYWHERE T erfinv##f(T y) { return __ambi::erfinv(y); }                                                     \
    __AMBI_ANYWHERE T erfcinv##f(T y) { return __ambi::erfcinv(y); }                                                   \
    __AMBI_ANYWHERE T normcdf##f(T x) { return __ambi::normcdf(x); }                                                   \
    __AMBI_ANYWHERE T normcdfinv##f(T p) { return __ambi::normcdfinv(p); }                                             \
    __AMBI_ANYWHERE T rcbrt##f(T x) { return 1 / cbrt(x); }                                                            \
    __AMBI_DEVICE T j0##f(T x) { return __ambi::jn(0, x); }                                                            \
    __AMBI_DEVICE T j1##f(T x) { return __ambi::jn(1, x); }                                                            \
    __AMBI_DEVICE T jn##f(int order, T x) { return __ambi::jn(order, x); }                                             \
    __AMBI_DEVICE T y0##f(T x) { return __ambi::yn(0, x); }                                                            \
    __AMBI_DEVICE T y1##f(T x) { return __ambi::yn(1, x); }                                                            \
    __AMBI_DEVICE T yn##f(int order, T x) { return __ambi::yn(order, x); }                                             \
    __AMBI_DEVICE T cyl_bessel_i0##f(T x) { return __ambi::modified_bessel(0, x); }                                    \
    __AMBI_DEVICE T cyl_bessel_i1##f(T x) { return __ambi::modified_bessel(1, x); }                                    \
    __AMBI_DEVICE T rhypot##f(T x, T y) { return 1 / hypot(x, y); }                                                    \
    __AMBI_DEVICE T norm3d##f(T x, T y, T z) { return hypot(hypot(x, y), z); }                                         \
    __AMBI_DEVICE T norm4d##f(T x, T y, T z, T w) { return hypot(hypot(x, y), hypot(z, w)); }                          \
    __AMBI_DEVICE T norm##f(int count, const T *parts) { return __ambi::length(count, parts); }                        \
    __AMBI_DEVICE T rnorm3d##f(T x, T y, T z) { return 1 / norm3d##f(x, y, z); }                                       \
    __AMBI_DEVICE T rnorm4d##f(T x, T y, T z, T w) { return 1 / norm4d##f(x, y, z, w); }                               \
    __AMBI_DEVICE T rnorm##f(int count, const T *parts) { return 1 / __ambi::length(count, parts); }

__AMBI_SPECIAL(float, f)
__AMBI_SPECIAL(float, )
__AMBI_SPECIAL(double, )
