/* A float of 16 bits, a pair of them, and their functions. cuda_fp16.h and cuda_bf16.h each include this, having
 * defined
 *
 *   __AMBI_ONE, __AMBI_TWO, __AMBI_RAW_ONE, __AMBI_RAW_TWO   the names of the four types
 *   __AMBI_NAMED(before, after)                              a name with "half" or "bfloat16" in its middle
 *   __AMBI_FORMAT                                            a type to compute in, and the way to it and back */
#pragma clang system_header

/* ---- The types ---- */

struct __align__(2) __AMBI_RAW_ONE {
    unsigned short x;
};
struct __align__(4) __AMBI_RAW_TWO {
    unsigned short x, y;
};

struct __align__(2) __AMBI_ONE {
    unsigned short __x;

    __AMBI_ONE() = default;
    __host__ __device__ constexpr __AMBI_ONE(__AMBI_RAW_ONE raw) : __x(raw.x) {}
    __host__ __device__ __AMBI_ONE(float x) : __x(__AMBI_FORMAT::encode(x)) {}
    template <class T, class = __ambi::only_if<__is_arithmetic(T), void>>
    __host__ __device__ __AMBI_ONE(T x) : __AMBI_ONE(__ambi::to_odd(+x)) {}

    __host__ __device__ operator float() const { return __AMBI_FORMAT::decode(__x); }
    __host__ __device__ operator __AMBI_RAW_ONE() const volatile { return {__x}; }
    template <class = void> __host__ __device__ void operator=(const __AMBI_RAW_ONE &raw) volatile { __x = raw.x; }
};

struct __align__(4) __AMBI_TWO {
    __AMBI_ONE x, y;

    __AMBI_TWO() = default;
    __host__ __device__ constexpr __AMBI_TWO(__AMBI_ONE x, __AMBI_ONE y) : x(x), y(y) {}
    __host__ __device__ __AMBI_TWO(__AMBI_RAW_TWO raw) : x(__AMBI_RAW_ONE{raw.x}), y(__AMBI_RAW_ONE{raw.y}) {}
    __host__ __device__ operator __AMBI_RAW_TWO() const { return {x.__x, y.__x}; }
};

namespace __ambi {

__AMBI_ANYWHERE __AMBI_FORMAT::Number number(__AMBI_ONE a) { return __AMBI_FORMAT::decode(a.__x); }

__AMBI_ANYWHERE __AMBI_ONE __AMBI_NAMED(to_, )(float x, rounding mode) {
    __AMBI_ONE nearest = x;
    bool is_negative = nearest.__x >> 15;
    bool goes_up = (float)nearest < x && (mode == upward || (mode == to_zero && is_negative));
    bool goes_down = (float)nearest > x && (mode == downward || (mode == to_zero && !is_negative));
    nearest.__x += is_negative ? goes_down - goes_up : goes_up - goes_down;
    return nearest;
}

} // namespace __ambi

/* ---- Conversions ---- */

__AMBI_ANYWHERE float __AMBI_NAMED(__, 2float)(__AMBI_ONE a) { return a; }
__AMBI_ANYWHERE __AMBI_ONE __AMBI_NAMED(__float2, )(float x) { return x; }
__AMBI_ANYWHERE __AMBI_ONE __AMBI_NAMED(__double2, )(double x) { return x; }
__AMBI_ANYWHERE short __AMBI_NAMED(__, _as_short)(__AMBI_ONE a) { return a.__x; }
__AMBI_ANYWHERE unsigned short __AMBI_NAMED(__, _as_ushort)(__AMBI_ONE a) { return a.__x; }
__AMBI_ANYWHERE __AMBI_ONE __AMBI_NAMED(__short_as_, )(short bits) { return __ambi::bits_as<__AMBI_ONE>(bits); }
__AMBI_ANYWHERE __AMBI_ONE __AMBI_NAMED(__ushort_as_, )(unsigned short bits) { return __AMBI_RAW_ONE{bits}; }

#define __AMBI_FROM(name, T, suffix, mode)                                                                             \
    __AMBI_ANYWHERE __AMBI_ONE __AMBI_NAMED(__##name##2, suffix)(T x) {                                                \
        return __ambi::__AMBI_NAMED(to_, )(__ambi::to_odd(x), __ambi::mode);                                           \
    }
#define __AMBI_BOTH_WAYS(name, T, suffix, mode, ...)                                                                   \
    __AMBI_FROM(name, T, suffix, mode)                                                                                 \
    __AMBI_ANYWHERE T __AMBI_NAMED(__, 2##name##suffix)(__AMBI_ONE a) { return __VA_ARGS__; }
#define __AMBI_CONVERSIONS(suffix, mode)                                                                               \
    __AMBI_FROM(float, float, suffix, mode)                                                                            \
    __AMBI_BOTH_WAYS(short, short, suffix, mode, __ambi::saturated<short>(__float2int##suffix(a)))                     \
    __AMBI_BOTH_WAYS(ushort, unsigned short, suffix, mode, min(__float2uint##suffix(a), 0xffffU))                      \
    __AMBI_BOTH_WAYS(int, int, suffix, mode, __float2int##suffix(a))                                                   \
    __AMBI_BOTH_WAYS(uint, unsigned, suffix, mode, __float2uint##suffix(a))                                            \
    __AMBI_BOTH_WAYS(ll, long long, suffix, mode, __float2ll##suffix(a))                                               \
    __AMBI_BOTH_WAYS(ull, unsigned long long, suffix, mode, __float2ull##suffix(a))

__AMBI_CONVERSIONS(_rn, to_nearest)
__AMBI_CONVERSIONS(_rz, to_zero)
__AMBI_CONVERSIONS(_ru, upward)
__AMBI_CONVERSIONS(_rd, downward)

__AMBI_ANYWHERE signed char __AMBI_NAMED(__, 2char_rz)(__AMBI_ONE a) {
    return __ambi::saturated<signed char>(__float2int_rz(a));
}
__AMBI_ANYWHERE unsigned char __AMBI_NAMED(__, 2uchar_rz)(__AMBI_ONE a) { return min(__float2uint_rz(a), 0xffU); }

/* ---- Making pairs and taking them apart ---- */

__AMBI_ANYWHERE __AMBI_TWO __AMBI_NAMED(make_, 2)(__AMBI_ONE x, __AMBI_ONE y) { return {x, y}; }
__AMBI_ANYWHERE __AMBI_TWO __AMBI_NAMED(__halves2, 2)(__AMBI_ONE x, __AMBI_ONE y) { return {x, y}; }
__AMBI_ANYWHERE __AMBI_TWO __AMBI_NAMED(__floats2, 2_rn)(float x, float y) { return {x, y}; }
__AMBI_ANYWHERE __AMBI_TWO __AMBI_NAMED(__float2, 2_rn)(float x) { return {x, x}; }
__AMBI_ANYWHERE __AMBI_TWO __AMBI_NAMED(__float22, 2_rn)(float2 a) { return {a.x, a.y}; }
__AMBI_ANYWHERE float2 __AMBI_NAMED(__, 22float2)(__AMBI_TWO a) { return {a.x, a.y}; }
__AMBI_ANYWHERE float __low2float(__AMBI_TWO a) { return a.x; }
__AMBI_ANYWHERE float __high2float(__AMBI_TWO a) { return a.y; }
__AMBI_ANYWHERE __AMBI_ONE __AMBI_NAMED(__low2, )(__AMBI_TWO a) { return a.x; }
__AMBI_ANYWHERE __AMBI_ONE __AMBI_NAMED(__high2, )(__AMBI_TWO a) { return a.y; }
__AMBI_ANYWHERE __AMBI_TWO __AMBI_NAMED(__low2, 2)(__AMBI_TWO a) { return {a.x, a.x}; }
__AMBI_ANYWHERE __AMBI_TWO __AMBI_NAMED(__high2, 2)(__AMBI_TWO a) { return {a.y, a.y}; }
__AMBI_ANYWHERE __AMBI_TWO __AMBI_NAMED(__lows2, 2)(__AMBI_TWO a, __AMBI_TWO b) { return {a.x, b.x}; }
__AMBI_ANYWHERE __AMBI_TWO __AMBI_NAMED(__highs2, 2)(__AMBI_TWO a, __AMBI_TWO b) { return {a.y, b.y}; }
__AMBI_ANYWHERE __AMBI_TWO __lowhigh2highlow(__AMBI_TWO a) { return {a.y, a.x}; }

/* ---- Arithmetic. Each macro defines a function of numbers, and one of pairs. ---- */

#define __AMBI_UNARY(name, pair_name, ...)                                                                             \
    __AMBI_ANYWHERE __AMBI_ONE name(__AMBI_ONE a) { return __VA_ARGS__; }                                              \
    __AMBI_ANYWHERE __AMBI_TWO pair_name(__AMBI_TWO a) { return {name(a.x), name(a.y)}; }
#define __AMBI_BINARY(name, ending, ...)                                                                               \
    __AMBI_ANYWHERE __AMBI_ONE name##ending(__AMBI_ONE a, __AMBI_ONE b) { return __VA_ARGS__; }                        \
    __AMBI_ANYWHERE __AMBI_TWO name##2##ending(__AMBI_TWO a, __AMBI_TWO b) {                                           \
        return {name##ending(a.x, b.x), name##ending(a.y, b.y)};                                                       \
    }
#define __AMBI_TERNARY(name, ending, ...)                                                                              \
    __AMBI_DEVICE __AMBI_ONE name##ending(__AMBI_ONE a, __AMBI_ONE b, __AMBI_ONE c) { return __VA_ARGS__; }            \
    __AMBI_DEVICE __AMBI_TWO name##2##ending(__AMBI_TWO a, __AMBI_TWO b, __AMBI_TWO c) {                               \
        return {name##ending(a.x, b.x, c.x), name##ending(a.y, b.y, c.y)};                                             \
    }

#define __AMBI_ENCODED(x)                                                                                              \
    __AMBI_RAW_ONE { __AMBI_FORMAT::encode(x) }
#define __AMBI_EXACT(name, operator, lone)                                                                             \
    __AMBI_BINARY(name, , __AMBI_ENCODED(__ambi::number(a) operator __ambi::number(b)))                                \
    __AMBI_BINARY(name, _rn, __AMBI_ENCODED(lone))                                                                     \
    __AMBI_BINARY(name, _sat, __saturatef(name(a, b)))

__AMBI_EXACT(__hadd, +, __ambi::lone_sum(__ambi::number(a), __ambi::number(b)))
__AMBI_EXACT(__hsub, -, __ambi::lone_sum(__ambi::number(a), -__ambi::number(b)))
__AMBI_EXACT(__hmul, *, __ambi::lone_product(__ambi::number(a), __ambi::number(b)))
__AMBI_ANYWHERE __AMBI_ONE __hdiv(__AMBI_ONE a, __AMBI_ONE b) { return (float)a / (float)b; }
__AMBI_ANYWHERE __AMBI_TWO __h2div(__AMBI_TWO a, __AMBI_TWO b) { return {__hdiv(a.x, b.x), __hdiv(a.y, b.y)}; }

__AMBI_ANYWHERE bool __hisnan(__AMBI_ONE a) { return (float)a != (float)a; }
__AMBI_ANYWHERE __AMBI_TWO __hisnan2(__AMBI_TWO a) { return {(float)__hisnan(a.x), (float)__hisnan(a.y)}; }
__AMBI_ANYWHERE int __hisinf(__AMBI_ONE a) { return ((float)a == __builtin_inff()) - ((float)a == -__builtin_inff()); }

__AMBI_UNARY(__hneg, __hneg2, __AMBI_RAW_ONE{(unsigned short)(a.__x ^ 0x8000)})
__AMBI_UNARY(__habs, __habs2, __AMBI_RAW_ONE{(unsigned short)(a.__x & 0x7fff)})
/* To these, -0 is less than +0. */
__AMBI_BINARY(__hmax, , __hisnan(a) || (float)b > (float)a || (a.__x == 0x8000 && b.__x == 0) ? b : a)
__AMBI_BINARY(__hmin, , __hneg(__hmax(__hneg(a), __hneg(b))))
__AMBI_BINARY(__hmax, _nan, __hisnan(a) ? a : __hisnan(b) ? b : __hmax(a, b))
__AMBI_BINARY(__hmin, _nan, __hisnan(a) ? a : __hisnan(b) ? b : __hmin(a, b))
__AMBI_TERNARY(__hfma, ,
               __AMBI_ENCODED(__AMBI_FORMAT::multiply_add(__ambi::number(a), __ambi::number(b), __ambi::number(c))))
__AMBI_TERNARY(__hfma, _sat, __saturatef(__hfma(a, b, c)))
__AMBI_TERNARY(__hfma, _relu, __hmax_nan(__hfma(a, b, c), __AMBI_ONE(0.0f)))

/* The pairs are complex numbers. */
__AMBI_DEVICE __AMBI_TWO __hcmadd(__AMBI_TWO a, __AMBI_TWO b, __AMBI_TWO c) {
    return {__hfma(__hneg(a.y), b.y, __hfma(a.x, b.x, c.x)), __hfma(a.x, b.y, __hfma(a.y, b.x, c.y))};
}

#define __AMBI_THROUGH_FLOAT(name) __AMBI_UNARY(h##name, h2##name, name##f(a))
__AMBI_THROUGH_FLOAT(ceil)
__AMBI_THROUGH_FLOAT(cos)
__AMBI_THROUGH_FLOAT(exp)
__AMBI_THROUGH_FLOAT(exp10)
__AMBI_THROUGH_FLOAT(exp2)
__AMBI_THROUGH_FLOAT(floor)
__AMBI_THROUGH_FLOAT(log)
__AMBI_THROUGH_FLOAT(log10)
__AMBI_THROUGH_FLOAT(log2)
__AMBI_THROUGH_FLOAT(rint)
__AMBI_THROUGH_FLOAT(rsqrt)
__AMBI_THROUGH_FLOAT(sin)
__AMBI_THROUGH_FLOAT(sqrt)
__AMBI_THROUGH_FLOAT(tanh)
__AMBI_THROUGH_FLOAT(trunc)
__AMBI_UNARY(hrcp, h2rcp, 1 / (float)a)
__AMBI_UNARY(htanh_approx, h2tanh_approx, htanh(a))

/* ---- Comparisons. For pairs they give 1.0 or 0.0 twice, 16 bits twice, or whether both hold. ---- */

#define __AMBI_COMPARISON_AS(name, ...)                                                                                \
    __AMBI_ANYWHERE bool __h##name(__AMBI_ONE a, __AMBI_ONE b) { return __VA_ARGS__; }                                 \
    __AMBI_ANYWHERE bool __hb##name##2(__AMBI_TWO a, __AMBI_TWO b) {                                                   \
        return __h##name(a.x, b.x) && __h##name(a.y, b.y);                                                             \
    }                                                                                                                  \
    __AMBI_ANYWHERE __AMBI_TWO __h##name##2(__AMBI_TWO a, __AMBI_TWO b) {                                              \
        return {(float)__h##name(a.x, b.x), (float)__h##name(a.y, b.y)};                                               \
    }                                                                                                                  \
    __AMBI_ANYWHERE unsigned __h##name##2_mask(__AMBI_TWO a, __AMBI_TWO b) {                                           \
        return __h##name(a.x, b.x) * 0xffffU | __h##name(a.y, b.y) * 0xffff0000U;                                      \
    }
#define __AMBI_COMPARISON(name, operator)                                                                              \
    __AMBI_COMPARISON_AS(name, !__hisnan(a) && !__hisnan(b) && (float)a operator(float) b)                             \
    __AMBI_COMPARISON_AS(name##u, __hisnan(a) || __hisnan(b) || (float)a operator(float) b)

__AMBI_COMPARISON(eq, ==)
__AMBI_COMPARISON(ne, !=)
__AMBI_COMPARISON(lt, <)
__AMBI_COMPARISON(le, <=)
__AMBI_COMPARISON(gt, >)
__AMBI_COMPARISON(ge, >=)

/* ---- Operators ---- */

#define __AMBI_ARITHMETIC_OPERATOR(T, sign, function)                                                                  \
    __AMBI_ANYWHERE T operator sign(const T &a, const T &b) { return function(a, b); }                                 \
    __AMBI_ANYWHERE T &operator sign##=(T &a, const T &b) { return a = function(a, b); }
#define __AMBI_STEP_OPERATOR(T, sign, one)                                                                             \
    __AMBI_ANYWHERE T &operator sign##sign(T &a) { return a sign## = one; }                                            \
    __AMBI_ANYWHERE T operator sign##sign(T &a, int) {                                                                 \
        T old = a;                                                                                                     \
        return sign##sign a, old;                                                                                      \
    }
#define __AMBI_ORDER_OPERATOR(T, sign, function)                                                                       \
    __AMBI_ANYWHERE bool operator sign(const T &a, const T &b) { return function(a, b); }
#define __AMBI_OPERATORS(T, count, divide, compare, one)                                                               \
    __AMBI_ARITHMETIC_OPERATOR(T, +, __hadd##count)                                                                    \
    __AMBI_ARITHMETIC_OPERATOR(T, -, __hsub##count)                                                                    \
    __AMBI_ARITHMETIC_OPERATOR(T, *, __hmul##count)                                                                    \
    __AMBI_ARITHMETIC_OPERATOR(T, /, divide)                                                                           \
    __AMBI_STEP_OPERATOR(T, +, one)                                                                                    \
    __AMBI_STEP_OPERATOR(T, -, one)                                                                                    \
    __AMBI_ORDER_OPERATOR(T, ==, compare##eq##count)                                                                   \
    __AMBI_ORDER_OPERATOR(T, !=, compare##neu##count)                                                                  \
    __AMBI_ORDER_OPERATOR(T, <, compare##lt##count)                                                                    \
    __AMBI_ORDER_OPERATOR(T, <=, compare##le##count)                                                                   \
    __AMBI_ORDER_OPERATOR(T, >, compare##gt##count)                                                                    \
    __AMBI_ORDER_OPERATOR(T, >=, compare##ge##count)                                                                   \
    __AMBI_ANYWHERE T operator+(const T &a) { return a; }                                                              \
    __AMBI_ANYWHERE T operator-(const T &a) { return __hneg##count(a); }

#ifdef __AMBI_WITH_OPERATORS
__AMBI_OPERATORS(__AMBI_ONE, , __hdiv, __h, __AMBI_ONE(1.0f))
#endif
#ifdef __AMBI_WITH_PAIR_OPERATORS
__AMBI_OPERATORS(__AMBI_TWO, 2, __h2div, __hb, __AMBI_TWO(1.0f, 1.0f))
#endif

/* ---- Warps and atomics ---- */

__AMBI_SHUFFLES(__AMBI_ONE)
__AMBI_SHUFFLES(__AMBI_TWO)

#if __CUDA_ARCH__ >= 600
__AMBI_DEVICE __AMBI_TWO atomicAdd(__AMBI_TWO *address, __AMBI_TWO value) {
    return __ambi::update(address, [=](__AMBI_TWO old) { return __hadd2(old, value); });
}
#endif
#if __CUDA_ARCH__ >= 700
__AMBI_DEVICE __AMBI_ONE atomicAdd(__AMBI_ONE *address, __AMBI_ONE value) {
    return __ambi::update(address, [=](__AMBI_ONE old) { return __hadd(old, value); });
}
#endif

#undef __AMBI_FORMAT
#undef __AMBI_NAMED
#undef __AMBI_ONE
#undef __AMBI_TWO
#undef __AMBI_RAW_ONE
#undef __AMBI_RAW_TWO
#undef __AMBI_WITH_OPERATORS
#undef __AMBI_WITH_PAIR_OPERATORS
