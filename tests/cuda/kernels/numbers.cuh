/* Arithmetic, at its edges too. */
#include "common.cuh"

#include <cfloat>

__constant__ float edges[16] = {0.0f, -0.0f, 1,     -1.5f,   2.5f,    255.5f, -32769,    65520,
                                3e9f, -3e9f, 1e19f, FLT_MAX, FLT_MIN, 3e-44f, -INFINITY, NAN};

/* The first 256 threads have each pair of edges as operands 0 and 1. Others have any bits, or numbers of like size. */
__device__ float float_operand(const unsigned *in, unsigned which) {
    unsigned t = thread_id(), word = in[(t * 3 + which) % 4096];
    if (t < 256 && (which < 2 || t % 3)) return edges[which < 2 ? t >> 4 * which & 15 : word % 16];
    return __uint_as_float(t & 1 ? word : (word & 0x83ffffff) | 0x3e000000);
}

__device__ double double_operand(const unsigned *in, unsigned which) {
    unsigned t = thread_id(), high = in[(t * 3 + which) % 4096], low = in[(t + 2000 + which) % 4096];
    return t < 256 ? float_operand(in, which) : __hiloint2double(t & 1 ? high : (high & 0x807fffff) | 0x3fc00000, low);
}

KERNEL(shifts_and_extremes) {
    unsigned word = in[threadIdx.x], count = in[threadIdx.x + 128] % 80;
    long long wide = word * 0x123456789ULL;
    int small = word;
    float x = float_operand(in, 0), y = edges[2 + word % 14];
    writer(out, 24)(word << count, word >> count, small >> count, (u64)wide << count, (u64)wide >> count, wide >> count,
                    (1U << count) - 1, min(small, count), max(small, count), min(small, -5), max(wide, 7LL),
                    min(wide, 7ULL), umin(small, 9), min(x, y), max(x, y), fmin((double)x, (double)y), max(x, 1.0),
                    abs(small), llabs(wide), small / 7, small % 7);
}

template <class T> __device__ void put_casts(writer &put, T x) {
    put((int)x, (unsigned)x, (long long)x, (u64)x, (short)x, (unsigned char)x, (bool)x);
}

#define EACH_ROUNDING(name, ...)                                                                                       \
    name##_rn(__VA_ARGS__), name##_rz(__VA_ARGS__), name##_ru(__VA_ARGS__), name##_rd(__VA_ARGS__)

KERNEL(conversions) {
    unsigned t = thread_id(), word = in[t];
    long long wide = word * 0x9e3779b97f4a7c15;
    float x = t < 16 ? edges[t] : ldexpf((int)word, t % 70 - 33);
    double y = t < 16 ? x : ldexp((double)wide, t % 70 - 65);
    writer put(out, 64);
    put_casts(put, x), put_casts(put, y);
    put(EACH_ROUNDING(__float2int, x), EACH_ROUNDING(__float2uint, x), EACH_ROUNDING(__float2ll, x),
        EACH_ROUNDING(__double2int, y), EACH_ROUNDING(__double2ull, y));
    put(EACH_ROUNDING(__int2float, word), EACH_ROUNDING(__uint2float, word), EACH_ROUNDING(__ll2float, wide),
        EACH_ROUNDING(__ull2double, wide), EACH_ROUNDING(__double2float, y));
    put(__saturatef(x), __double2hiint(t == 15 ? 0 : y), (float)wide, (double)word);
}

KERNEL(division) {
    float x = float_operand(in, 0), y = float_operand(in, 1);
    double a = double_operand(in, 0), b = double_operand(in, 1);
    writer(out, 8)(x / y, 1 / y, x / 3, sqrtf(fabsf(x)), sqrt(y), a / b, sqrt(a));
}

KERNEL(directed_rounding) {
    float x = float_operand(in, 0), y = float_operand(in, 1), z = float_operand(in, 2);
    double a = double_operand(in, 0), b = double_operand(in, 1), c = double_operand(in, 2);
    writer put(out, 48);
    put(EACH_ROUNDING(__fadd, x, y), EACH_ROUNDING(__fsub, x, y), EACH_ROUNDING(__fmul, x, y),
        EACH_ROUNDING(__fdiv, x, y), EACH_ROUNDING(__fsqrt, x), EACH_ROUNDING(__fmaf, x, y, z));
    put(__frcp_ru(x), __frsqrt_rn(x), __fadd_rn(x * y, z), __fmul_rn(x, y) + z);
    put(__dadd_rd(a, b), __dmul_ru(a, b), __ddiv_rz(a, b), __dsqrt_rd(a), __fma_ru(a, b, c), __dmul_rn(a, b) + c);
}

KERNEL(integer_intrinsics) {
    unsigned t = threadIdx.x, x = t ? in[t] >> t % 32 << t % 7 : 0, y = in[t + 128], z = in[t + 256];
    u64 wide = (u64)x * y << t % 40;
    writer put(out, 40);
    put(__popc(x), __popcll(wide), __clz(x), __clzll(wide), __ffs(x), __ffsll(wide), __brev(x), __brevll(wide),
        __fns(y, z % 32, (int)(t % 9) - 4), __byte_perm(x, y, z & 0x7777));
    put(__funnelshift_l(x, y, z), __funnelshift_r(x, y, z), __funnelshift_lc(x, y, t), __funnelshift_rc(x, y, t));
    put(__mulhi(y, z), __umulhi(y, z), __mul64hi(wide, ~wide), __umul64hi(wide, ~wide), __mul24(y, z), __umul24(y, z),
        __hadd((int)y, (int)z), __rhadd(y, z), __uhadd(y, z), __urhadd(y, z), __sad(y, z, x), __usad(y, z, x));
    put(__dp4a(x, y, z), __dp4a((int)x, (int)y, (int)z), __dp2a_lo(x, y, z), __dp2a_hi((int)x, (int)y, (int)z));
}

#define BOTH_WIDTHS(name) name##2(x, y), name##4(x, y)

KERNEL(packed_integers) {
    unsigned t = threadIdx.x, x = t ? in[t] : 0x80008080, y = t & 1 ? in[t + 128] : x ^ (in[t + 128] & 0xff00);
    writer put(out, 64);
    put(BOTH_WIDTHS(__vadd), BOTH_WIDTHS(__vsub), BOTH_WIDTHS(__vaddss), BOTH_WIDTHS(__vaddus), BOTH_WIDTHS(__vsubss),
        BOTH_WIDTHS(__vsubus), BOTH_WIDTHS(__vhaddu), BOTH_WIDTHS(__vavgs), BOTH_WIDTHS(__vavgu),
        BOTH_WIDTHS(__vabsdiffs));
    put(BOTH_WIDTHS(__vmaxs), BOTH_WIDTHS(__vminu), BOTH_WIDTHS(__vcmpeq), BOTH_WIDTHS(__vcmplts),
        BOTH_WIDTHS(__vsetgeu), BOTH_WIDTHS(__vsetne), BOTH_WIDTHS(__vsads), BOTH_WIDTHS(__vsadu));
    put(__vabs2(x), __vabs4(x), __vabsss2(x), __vabsss4(x), __vneg2(x), __vnegss4(x));
}

template <class T> __device__ void put_exact_functions(writer &put, T x, T y) {
    int exponent = 0;
    T whole_part, fraction = modf(x, &whole_part), mantissa = frexp(x, &exponent);
    put(ceil(x), floor(x), trunc(x), rint(x), nearbyint(x), round(x), fabs(x), fdim(x, y), fmod(x, y), remainder(x, y),
        nextafter(x, y), fma(x, y, x), ldexp(x, -140), scalbn(x, 9), logb(x), ilogb(x));
    put(fraction, whole_part, mantissa, exponent, isnan(x), isinf(x), isfinite(x));
    if (!isnan(y)) put(copysign(x, y), signbit(y), llrint(y), lround(y));
}

KERNEL(exact_functions) {
    writer put(out, 64);
    put_exact_functions(put, float_operand(in, 0), float_operand(in, 1));
    put_exact_functions(put, double_operand(in, 0), double_operand(in, 1));
}

/* Calls name() or namef(). */
#define CALL(name, ...) (sizeof(T) == sizeof(float) ? (T)name##f(__VA_ARGS__) : (T)name(__VA_ARGS__))

template <class T> KERNEL(functions) {
    const T units[] = {0.03125, 0.625, 0.96875}, sizes[] = {1.25, 6.5, 28};
    T u = units[threadIdx.x], x = sizes[threadIdx.x], sine, cosine;
    sincos(x, &sine, &cosine);
    approximately(out, acos(u), acosh(x), asin(u), asinh(x), atan(x), atanh(u), atan2(u, -x), cbrt(x), cos(x), cosh(x),
                  cospi(u), erf(u), erfc(u), exp(x), exp2(-x), exp10(u), expm1(u), hypot(u, x), lgamma(x + 2), log(x),
                  log10(x), log1p(u), log2(x), pow(x, u), pow(-x, 3), rsqrt(x), sine, cosine, sinh(x), sinpi(u), tan(x),
                  tanh(u), tgamma(x), CALL(erfinv, -u), CALL(erfcinv, u), CALL(erfcx, x), CALL(normcdf, -x / 4),
                  CALL(normcdfinv, u), CALL(rcbrt, x), CALL(rhypot, u, x), CALL(rnorm4d, u, x, u, x));
}
INSTANTIATE(functions<float>);
INSTANTIATE(functions<double>);

template <class T> KERNEL(bessel_functions) {
    const T sizes[] = {1.25, 6.5, 28};
    T x = sizes[threadIdx.x], u = x / 32;
    approximately(out, CALL(j0, x), CALL(j1, -u), CALL(jn, 5, x), CALL(y0, x), CALL(y1, x), CALL(yn, 3, u),
                  CALL(cyl_bessel_i0, x), CALL(cyl_bessel_i1, -x));
}
INSTANTIATE(bessel_functions<float>);
INSTANTIATE(bessel_functions<double>);

KERNEL(quick_functions) {
    float x = 0.4f + threadIdx.x, sine, cosine;
    __sincosf(x, &sine, &cosine);
    approximately(out, sine, cosine, __tanf(x), __expf(x), __exp10f(x), __logf(x), __log2f(x), __log10f(x),
                  __powf(x, 2.5f), __fdividef(3, x), fdividef(x, 7), CUDART_PI_F * x, CUDART_L2E);
}

__device__ void put_conversions(writer &put, __half a, float x, double y, int number) {
    put(EACH_ROUNDING(__float2half, x), __double2half(y), EACH_ROUNDING(__int2half, number),
        EACH_ROUNDING(__half2int, a), __half2ushort_rn(a), __half2short_rd(a));
}

__device__ void put_conversions(writer &put, __nv_bfloat16 a, float x, double y, int number) {
    put(EACH_ROUNDING(__float2bfloat16, x), __double2bfloat16(y), EACH_ROUNDING(__int2bfloat16, number),
        EACH_ROUNDING(__bfloat162int, a), __ull2bfloat16_rz(number), __bfloat162short_rd(a));
}

__device__ __half2 pair_of(__half x, __half y) { return __halves2half2(x, y); }
__device__ __nv_bfloat162 pair_of(__nv_bfloat16 x, __nv_bfloat16 y) { return make_bfloat162(x, y); }

template <class T> KERNEL(short_floats) {
    float x = float_operand(in, 0);
    T a = x, b = float_operand(in, 1), c = float_operand(in, 2), counter = a;
    writer put(out, 56);
    put_conversions(put, a, x, double_operand(in, 0), (int)in[thread_id()] >> thread_id() % 24);
    put(a + b, a - b, a * b, -a, __habs(a), __hfma(a, b, c), __hadd_sat(a, b), __hmul_rn(a, c), ++counter, hfloor(a),
        hrint(a));
    put(a < b, a == b, a != b, __hgeu(a, b), __hne(a, b), __hisnan(a), __hisinf(a), __hmax(a, b), __hmin_nan(a, b));
    auto first = pair_of(a, b), second = __lowhigh2highlow(pair_of(b, c)), result = __hfma2(first, second, first);
    put(result.x, __high2float(result), __hsub2(first, second).y, __hlt2(first, second).x, __hbge2(first, second),
        __hgt2_mask(first, second), a / T(4));
}
INSTANTIATE(short_floats<__half>);
INSTANTIATE(short_floats<__nv_bfloat16>);
