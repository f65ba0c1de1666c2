/* The intrinsics for integers: bits, halves of products, and bytes or shorts that are packed in a word. */
#pragma once
#pragma clang system_header

__device__ int __spirv_ocl_clz(int);
__device__ long __spirv_ocl_clz(long);
__device__ int __spirv_ocl_s_mul_hi(int, int);
__device__ long __spirv_ocl_s_mul_hi(long, long);
__device__ unsigned __spirv_ocl_u_mul_hi(unsigned, unsigned);
__device__ unsigned long __spirv_ocl_u_mul_hi(unsigned long, unsigned long);

/* ---- Bits ---- */

__AMBI_DEVICE int __popc(unsigned x) { return __builtin_popcount(x); }
__AMBI_DEVICE int __popcll(unsigned long long x) { return __builtin_popcountll(x); }
__AMBI_DEVICE int __clz(int x) { return __spirv_ocl_clz(x); }
__AMBI_DEVICE int __clzll(long long x) { return (int)__spirv_ocl_clz((long)x); }
__AMBI_DEVICE int __ffs(int x) { return 32 - __clz(x & (0U - x)); }
__AMBI_DEVICE int __ffsll(long long x) { return 64 - __clzll(x & (0ULL - x)); }
__AMBI_DEVICE unsigned __brev(unsigned x) { return __builtin_bitreverse32(x); }
__AMBI_DEVICE unsigned long long __brevll(unsigned long long x) {
    return (unsigned long long)__brev((unsigned)x) << 32 | __brev((unsigned)(x >> 32));
}
__AMBI_DEVICE unsigned short __nv_bswap16(unsigned short x) { return __builtin_bswap16(x); }
__AMBI_DEVICE unsigned __nv_bswap32(unsigned x) { return __builtin_bswap32(x); }
__AMBI_DEVICE unsigned long long __nv_bswap64(unsigned long long x) { return __builtin_bswap64(x); }

/* The place of the offset-th set bit, counting up or down from `base`. */
__AMBI_DEVICE unsigned __fns(unsigned mask, unsigned base, int offset) {
    if (offset == 0) return mask >> base & 1 ? base : ~0U;
    int step = offset > 0 ? 1 : -1;
    for (unsigned at = base; at < 32; at += step)
        if ((mask >> at & 1) && (offset -= step) == 0) return at;
    return ~0U;
}

__AMBI_DEVICE unsigned __byte_perm(unsigned low, unsigned high, unsigned selector) {
    unsigned long long bytes = (unsigned long long)high << 32 | low;
    auto pick = [=](int place) { return (unsigned)(bytes >> 8 * (selector >> 4 * place & 7) & 0xff) << 8 * place; };
    return pick(0) | pick(1) | pick(2) | pick(3);
}

__AMBI_DEVICE unsigned __funnelshift_lc(unsigned low, unsigned high, unsigned shift) {
    return (unsigned)(((unsigned long long)high << 32 | low) << min(shift, 32U) >> 32);
}
__AMBI_DEVICE unsigned __funnelshift_rc(unsigned low, unsigned high, unsigned shift) {
    return (unsigned)(((unsigned long long)high << 32 | low) >> min(shift, 32U));
}
__AMBI_DEVICE unsigned __funnelshift_l(unsigned low, unsigned high, unsigned shift) {
    return __funnelshift_lc(low, high, shift & 31);
}
__AMBI_DEVICE unsigned __funnelshift_r(unsigned low, unsigned high, unsigned shift) {
    return __funnelshift_rc(low, high, shift & 31);
}

/* ---- Arithmetic ---- */

__AMBI_DEVICE int __mulhi(int x, int y) { return __spirv_ocl_s_mul_hi(x, y); }
__AMBI_DEVICE unsigned __umulhi(unsigned x, unsigned y) { return __spirv_ocl_u_mul_hi(x, y); }
__AMBI_DEVICE long long __mul64hi(long long x, long long y) { return __spirv_ocl_s_mul_hi((long)x, (long)y); }
__AMBI_DEVICE unsigned long long __umul64hi(unsigned long long x, unsigned long long y) {
    return __spirv_ocl_u_mul_hi((unsigned long)x, (unsigned long)y);
}
__AMBI_DEVICE int __mul24(int x, int y) {
    return (int)((unsigned)((int)((unsigned)x << 8) >> 8) * (unsigned)((int)((unsigned)y << 8) >> 8));
}
__AMBI_DEVICE unsigned __umul24(unsigned x, unsigned y) { return (x & 0xffffff) * (y & 0xffffff); }

__AMBI_DEVICE int __hadd(int x, int y) { return (x & y) + ((x ^ y) >> 1); }
__AMBI_DEVICE int __rhadd(int x, int y) { return (x | y) - ((x ^ y) >> 1); }
__AMBI_DEVICE unsigned __uhadd(unsigned x, unsigned y) { return (x & y) + ((x ^ y) >> 1); }
__AMBI_DEVICE unsigned __urhadd(unsigned x, unsigned y) { return (x | y) - ((x ^ y) >> 1); }
__AMBI_DEVICE unsigned __sad(int x, int y, unsigned sum) { return sum + (unsigned)max(x, y) - (unsigned)min(x, y); }
__AMBI_DEVICE unsigned __usad(unsigned x, unsigned y, unsigned sum) { return sum + max(x, y) - min(x, y); }

/* ---- Packed bytes and shorts ---- */

namespace __ambi {

/* The parts of a word are of type T. */
template <class T> __AMBI_DEVICE int part(unsigned word, int index) { return (T)(word >> 8 * sizeof(T) * index); }

template <class T> __AMBI_DEVICE int saturated(int value) {
    constexpr int count = 1 << 8 * sizeof(T), least = (T)-1 < 0 ? -count / 2 : 0;
    return min(max(value, least), least + count - 1);
}

template <class T, class Operation> __AMBI_DEVICE unsigned each_part(unsigned x, unsigned y, Operation operation) {
    constexpr int bits = 8 * sizeof(T);
    auto result = [=](int i) { return (operation(part<T>(x, i), part<T>(y, i)) & ((1U << bits) - 1)) << bits * i; };
    if constexpr (sizeof(T) == 1) return result(0) | result(1) | result(2) | result(3);
    return result(0) | result(1);
}

/* Of the parts of x, and as many bytes of y. */
template <class T, class Byte> __AMBI_DEVICE unsigned dot(unsigned x, unsigned y) {
    auto product = [=](int i) { return (unsigned)(part<T>(x, i) * part<Byte>(y, i)); };
    if constexpr (sizeof(T) == 1) return product(0) + product(1) + product(2) + product(3);
    return product(0) + product(1);
}

} // namespace __ambi

#define __AMBI_DOTS(Sum, sign, Bytes, Shorts)                                                                          \
    __AMBI_DEVICE Sum __dp4a(Sum x, Sum y, Sum sum) { return sum + __ambi::dot<sign char, sign char>(x, y); }          \
    __AMBI_DEVICE Sum __dp2a_lo(Sum x, Sum y, Sum sum) { return sum + __ambi::dot<sign short, sign char>(x, y); }      \
    __AMBI_DEVICE Sum __dp2a_hi(Sum x, Sum y, Sum sum) { return __dp2a_lo(x, y >> 16, sum); }                          \
    __AMBI_DEVICE Sum __dp4a(Bytes x, Bytes y, Sum sum) {                                                              \
        return __dp4a(__ambi::bits_as<Sum>(x), __ambi::bits_as<Sum>(y), sum);                                          \
    }                                                                                                                  \
    __AMBI_DEVICE Sum __dp2a_lo(Shorts x, Bytes y, Sum sum) {                                                          \
        return __dp2a_lo(__ambi::bits_as<Sum>(x), __ambi::bits_as<Sum>(y), sum);                                       \
    }                                                                                                                  \
    __AMBI_DEVICE Sum __dp2a_hi(Shorts x, Bytes y, Sum sum) {                                                          \
        return __dp2a_hi(__ambi::bits_as<Sum>(x), __ambi::bits_as<Sum>(y), sum);                                       \
    }

__AMBI_DOTS(int, signed, char4, short2)
__AMBI_DOTS(unsigned, unsigned, uchar4, ushort2)

/* `value` is in terms of two parts, a and b, of type T. */
#define __AMBI_PACKED_AS(name, Part, value)                                                                            \
    __AMBI_DEVICE unsigned name(unsigned x, unsigned y) {                                                              \
        using T = Part;                                                                                                \
        return __ambi::each_part<T>(x, y, [](int a, int b) { return value; });                                         \
    }
#define __AMBI_PACKED(name, sign, value)                                                                               \
    __AMBI_PACKED_AS(name##2, sign short, value) __AMBI_PACKED_AS(name##4, sign char, value)
#define __AMBI_PACKED_BOTH(name, value) __AMBI_PACKED(name##s, signed, value) __AMBI_PACKED(name##u, unsigned, value)
#define __AMBI_PACKED_ORDER(name, operator)                                                                            \
    __AMBI_PACKED_BOTH(__vcmp##name, -(a operator b)) __AMBI_PACKED_BOTH(__vset##name, +(a operator b))

__AMBI_PACKED(__vadd, unsigned, a + b)
__AMBI_PACKED(__vsub, unsigned, a - b)
__AMBI_PACKED(__vaddss, signed, __ambi::saturated<T>(a + b))
__AMBI_PACKED(__vaddus, unsigned, __ambi::saturated<T>(a + b))
__AMBI_PACKED(__vsubss, signed, __ambi::saturated<T>(a - b))
__AMBI_PACKED(__vsubus, unsigned, __ambi::saturated<T>(a - b))
__AMBI_PACKED(__vhaddu, unsigned, (a + b) >> 1)
__AMBI_PACKED(__vcmpeq, unsigned, -(a == b))
__AMBI_PACKED(__vcmpne, unsigned, -(a != b))
__AMBI_PACKED(__vseteq, unsigned, +(a == b))
__AMBI_PACKED(__vsetne, unsigned, +(a != b))
__AMBI_PACKED_BOTH(__vavg, (a + b + (a + b >= 0)) >> 1)
__AMBI_PACKED_BOTH(__vabsdiff, abs(a - b))
__AMBI_PACKED_BOTH(__vmax, max(a, b))
__AMBI_PACKED_BOTH(__vmin, min(a, b))
__AMBI_PACKED_ORDER(ge, >=)
__AMBI_PACKED_ORDER(gt, >)
__AMBI_PACKED_ORDER(le, <=)
__AMBI_PACKED_ORDER(lt, <)

#define __AMBI_PACKED_DERIVED(count, T)                                                                                \
    __AMBI_DEVICE unsigned __vneg##count(unsigned x) { return __vsub##count(0, x); }                                   \
    __AMBI_DEVICE unsigned __vnegss##count(unsigned x) { return __vsubss##count(0, x); }                               \
    __AMBI_DEVICE unsigned __vabs##count(unsigned x) { return __vabsdiffs##count(x, 0); }                              \
    __AMBI_DEVICE unsigned __vabsss##count(unsigned x) { return __vmaxs##count(x, __vnegss##count(x)); }               \
    __AMBI_DEVICE unsigned __vsads##count(unsigned x, unsigned y) {                                                    \
        return __ambi::dot<T, unsigned char>(__vabsdiffs##count(x, y), 0x01010101);                                    \
    }                                                                                                                  \
    __AMBI_DEVICE unsigned __vsadu##count(unsigned x, unsigned y) {                                                    \
        return __ambi::dot<T, unsigned char>(__vabsdiffu##count(x, y), 0x01010101);                                    \
    }

__AMBI_PACKED_DERIVED(2, unsigned short)
__AMBI_PACKED_DERIVED(4, unsigned char)

/* ---- The extremes of three, and of sums. With _relu, a result is at least 0. ---- */

namespace __ambi {
__AMBI_DEVICE unsigned wrapped_sum(unsigned x, unsigned y) { return x + y; }
} // namespace __ambi

#define __AMBI_OF_THREE(end, format, T, pick, add)                                                                     \
    __AMBI_DEVICE T __vi##end##3_##format(T a, T b, T c) { return pick(pick(a, b), c); }                               \
    __AMBI_DEVICE T __viadd##end##_##format(T a, T b, T c) { return pick((T)add(a, b), c); }
#define __AMBI_WITH_RELU(end, format, T, pick, larger)                                                                 \
    __AMBI_DEVICE T __vi##end##_##format##_relu(T a, T b) { return larger(pick(a, b), 0); }                            \
    __AMBI_DEVICE T __vi##end##3_##format##_relu(T a, T b, T c) { return larger(__vi##end##3_##format(a, b, c), 0); }  \
    __AMBI_DEVICE T __viadd##end##_##format##_relu(T a, T b, T c) {                                                    \
        return larger(__viadd##end##_##format(a, b, c), 0);                                                            \
    }

/* These also tell whether they chose the first. */
#define __AMBI_TELLING(end, sign, T)                                                                                   \
    __AMBI_DEVICE T __vib##end##_##sign##32(T a, T b, bool *is_first) {                                                \
        return *is_first = end(a, b) == a, end(a, b);                                                                  \
    }                                                                                                                  \
    __AMBI_DEVICE unsigned __vib##end##_##sign##16x2(unsigned a, unsigned b, bool *high, bool *low) {                  \
        unsigned result = __v##end##sign##2(a, b);                                                                     \
        return *high = (result ^ a) >> 16 == 0, *low = (result ^ a) << 16 == 0, result;                                \
    }

#define __AMBI_EACH_FORMAT(end)                                                                                        \
    __AMBI_OF_THREE(end, s32, int, end, __ambi::wrapped_sum)                                                           \
    __AMBI_OF_THREE(end, u32, unsigned, end, __ambi::wrapped_sum)                                                      \
    __AMBI_OF_THREE(end, s16x2, unsigned, __v##end##s2, __vadd2)                                                       \
    __AMBI_OF_THREE(end, u16x2, unsigned, __v##end##u2, __vadd2)                                                       \
    __AMBI_WITH_RELU(end, s32, int, end, max)                                                                          \
    __AMBI_WITH_RELU(end, s16x2, unsigned, __v##end##s2, __vmaxs2)                                                     \
    __AMBI_TELLING(end, s, int)                                                                                        \
    __AMBI_TELLING(end, u, unsigned)

__AMBI_EACH_FORMAT(max)
__AMBI_EACH_FORMAT(min)
