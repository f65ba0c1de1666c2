/* Each case is evaluated as text on the device and as C on the host. A list of cases makes one kernel, in which the
 * element's index picks the case. Results are widened, so that a wrong type shows as a wrong value. */
#include "tests/support/fixture.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>

/* NOLINTBEGIN: these are C's conversions and precedences at their most doubtful, on purpose */

DEVICE_SUITE(arithmetic);

typedef struct {
    bool b;
    int8_t c;
    uint8_t uc;
    int16_t s;
    uint16_t us;
    int32_t i, j;
    uint32_t u;
    int64_t l;
    uint64_t ul;
    float x, y, p; /* 0 < p < 1 */
    double d, e, q;
} sample;

#define FIELDS(X) X(b) X(c) X(uc) X(s) X(us) X(i) X(j) X(u) X(l) X(ul) X(x) X(y) X(p) X(d) X(e) X(q)

enum { SAMPLES = 200 };

static uint64_t random_integer(uint64_t *state) {
    static const int64_t edges[] = {0,    1,   -1,        2,         31,        32,        127,
                                    -128, 255, INT16_MIN, INT32_MIN, INT32_MAX, INT64_MIN, INT64_MAX};
    uint64_t bits = next_random(state) << 32 | next_random(state);
    return next_random(state) % 2 ? bits : (uint64_t)edges[next_random(state) % (sizeof edges / sizeof *edges)];
}

static double random_fraction(uint64_t *state) {
    return ((double)next_random(state) + 1000) / 4294969296.0;
}

static double random_real(uint64_t *state) {
    static const double edges[] = {0.0, -0.0, 1, -1, 0.5, -2.5, 3.5, 1e10, -1e20, INFINITY, -INFINITY, NAN};
    if (next_random(state) % 3) return 40 * random_fraction(state) - 20;
    return edges[next_random(state) % (sizeof edges / sizeof *edges)];
}

static sample sample_for(size_t number) {
    uint64_t state = 77 * number + 1;
    sample made;
    made.b = next_random(&state) % 2;
#define INTEGER(name) made.name = random_integer(&state);
    INTEGER(c)
    INTEGER(uc)
    INTEGER(s) INTEGER(us) INTEGER(i) INTEGER(j) INTEGER(u) INTEGER(l) INTEGER(ul) made.x = random_real(&state);
    made.y = random_real(&state);
    made.d = random_real(&state);
    made.e = random_real(&state);
    made.p = random_fraction(&state);
    made.q = random_fraction(&state);
    return made;
}

/* Element n has sample n / count and case n % count. `result` is an array of `type`. */
static void evaluate_cases(const char *const *cases, size_t count, const char *type, ambi_operand result) {
    char *text = scratch(64 * KIB), *end = text + sprintf(text, "long k = index %% %zu; r = 0;\n", count);
    for (size_t k = 0; k < count; k++) end += sprintf(end, "r = k == %zu ? (%s)(%s) : r;\n", k, type, cases[k]);
#define COLUMN(name) __typeof__(((sample *)0)->name) *name = scratch(SAMPLES * count * sizeof *name);
    FIELDS(COLUMN)
    for (size_t n = 0; n < SAMPLES * count; n++) {
        sample given = sample_for(n / count);
#define FILL(name) name[n] = given.name;
        FIELDS(FILL)
    }
#define OPERAND(name) , AMBI_NAMED(name)
    ambi_operand operands[] = {result FIELDS(OPERAND)};
    OK(ambi_evaluate(queue, text, SAMPLES * count, operands, sizeof operands / sizeof *operands));
}

/* A list has SAME(c) for a case that is C, and MEANS(text, c) for one that C spells otherwise or leaves undefined. */
#define TEXT(expression) #expression,
#define GIVEN_TEXT(text, expression) text,
#define VALUE(expression) *next++ = (expression);
#define GIVEN_VALUE(text, expression) *next++ = (expression);
#define VARIABLE(name) __typeof__(given.name) name = given.name;

#define RUN_CASES(LIST, type)                                                                                          \
    static const char *const cases[] = {LIST(TEXT, GIVEN_TEXT)};                                                       \
    size_t count = sizeof cases / sizeof *cases;                                                                       \
    type *r = scratch(SAMPLES * count * sizeof *r), *expected = scratch(SAMPLES * count * sizeof *r),                  \
         *next = expected;                                                                                             \
    evaluate_cases(cases, count, #type, AMBI_NAMED(r));                                                                \
    for (size_t number = 0; number < SAMPLES; number++) {                                                              \
        sample given = sample_for(number);                                                                             \
        FIELDS(VARIABLE)                                                                                               \
        LIST(VALUE, GIVEN_VALUE)                                                                                       \
    }

static void expect_reals(const char *const *cases, size_t count, const double *got, const double *expected,
                         double tolerance) {
    for (size_t n = 0; n < SAMPLES * count; n++) {
        bool is_same = memcmp(&got[n], &expected[n], sizeof *got) == 0 || (isnan(got[n]) && isnan(expected[n]));
        bool is_close = tolerance > 0 && isfinite(expected[n]) &&
                        fabs(got[n] - expected[n]) <= tolerance * fabs(expected[n]) + FLT_MIN;
        if (!is_same && !is_close)
            cr_assert_fail("`%s` on sample %zu gave %a, not %a", cases[n % count], n / count, got[n], expected[n]);
    }
}

#define SATURATED(value, type, least, most)                                                                            \
    (isnan(value) ? 0 : (value) <= (least) ? (least) : (value) >= (most) ? (most) : (type)(value))

/* clang-format off */
#define INTEGER_CASES(SAME, MEANS) \
    SAME(c + uc) SAME(uc - us) SAME(s * s) SAME(us * us) SAME(i + u) SAME(i - l) SAME(u * l) SAME(i + ul) SAME(b + b) \
    SAME(-uc) SAME(-u) SAME(- -i) SAME(+c) SAME(~uc) SAME(~b) SAME(!i) SAME(!!ul) SAME(!x) SAME(-(i < j)) \
    SAME(i < u) SAME(l < u) SAME(c < uc) SAME(i <= j) SAME(ul >= l) SAME(s > us) SAME(c == ul) SAME(i != j) \
    SAME(x < y) SAME(x <= y) SAME(x > y) SAME(x >= y) SAME(x == y) SAME(x != y) SAME(x == d) SAME(i < x) \
    SAME(i & uc) SAME(u | c) SAME(l ^ u) SAME(i && x) SAME(d || b) SAME(b ? i : u) SAME(x ? c : uc) \
    SAME(i >> 3) SAME(u >> 3) SAME(c >> 1) SAME(uc << 20) SAME(l >> 40) SAME(u << 4L) SAME(ul << (uc & 63)) \
    SAME(i / 7) SAME(i % 7) SAME(i % -7) SAME(u / 7) SAME(i / 7u) SAME(l / -3) SAME(ul % 1000) SAME(us ? i / us : 5) \
    SAME(i - j - u) SAME(i + j * c) SAME(i / 3 * 2) SAME(uc << 1 + 2) SAME(i & j == j) SAME(i | j ^ c & s) \
    SAME(i < j < b) SAME(i < j == b) SAME(b || i && j) SAME(b ? 1 : i ? 2 : 3) SAME(i ? j ? 1 : 2 : 3) SAME(-i >> 1) \
    SAME((char)i) SAME((unsigned char)l) SAME((short)u) SAME((unsigned short int)c) SAME((unsigned)c) SAME((int)ul) \
    SAME((long long)u * u) SAME((uint64_t)i >> 1) SAME((bool)l) SAME((bool)x) SAME((int)(p * -100)) SAME((uint8_t)i + 1) \
    SAME(-2147483648) SAME(-0x80000000) SAME(-2147483648u) SAME(-1u) SAME(017 + 0xfF + 0b101) \
    SAME(0xffffffffffffffff > 0) SAME(1LL << 40) SAME(-1LU > 0) SAME(INT_MIN + i) SAME(INT_MAX) SAME(UINT_MAX + true) \
    SAME(abs(c)) SAME(!!isnan(x)) SAME(!!isinf(d)) SAME(!!isfinite(x)) SAME(!!isnormal(d)) SAME(!!signbit(x)) \
    MEANS("signbit(i) + isinf(x)", (i < 0) + !!isinf(x)) MEANS("abs(l)", l < 0 ? -l : l) MEANS("abs(u)", u) \
    MEANS("min(i, j)", i < j ? i : j) MEANS("max(i, u)", i > u ? i : u) \
    MEANS("clamp(s, -9, uc)", s < -9 ? -9 : s > uc ? uc : s) \
    MEANS("i / j", j == 0 ? 0 : j == -1 ? -i : i / j) MEANS("i % j", j == 0 || j == -1 ? 0 : i % j) \
    MEANS("l / c", c == 0 ? 0 : c == -1 ? -l : l / c) MEANS("ul / u", u ? ul / u : 0) MEANS("u % j", j ? u % j : 0) \
    MEANS("INT_MIN / -1", INT_MIN) MEANS("i / 0", 0) MEANS("i << j", i << (j & 31)) MEANS("l >> i", l >> (i & 63)) \
    MEANS("(int)x", SATURATED(x, int, INT_MIN, INT_MAX)) MEANS("(uchar)(30 * x)", SATURATED(30 * x, uint8_t, 0, 255)) \
    MEANS("(long)d", SATURATED(d, int64_t, INT64_MIN, INT64_MAX)) \
    MEANS("(uint)d", SATURATED(d, unsigned, 0, UINT_MAX)) \
    MEANS("index - 1000000 < 0", 1) MEANS("-1ul >> 1", INT64_MAX)

#define EXACT_CASES(SAME, MEANS) \
    SAME(x + y) SAME(x - y) SAME(x * y) SAME(-x) SAME(-d) SAME(x * y + p) SAME(p - x * y) SAME(d * e + q) SAME(x + d) \
    SAME(d / e) SAME(sqrt(d)) SAME(x * 0.1) SAME(x * 0.1f) SAME(x + i) SAME(x + ul) SAME(d - l) SAME(b * x) \
    SAME(b ? i : x) SAME(x > 0 ? x : d) SAME((float)d) SAME((float)u) SAME((float)c) SAME((double)ul) SAME((float)l) \
    SAME((double)x * y) SAME((float)(i < j)) SAME(i / 2 + 0.5) SAME(i / 2.0) SAME((float)M_PI) SAME((float)-1e300) \
    SAME(1e-3f) SAME(.5e+1 + 5. - 1E2) SAME(0x1.8p-3f) SAME(1.00000005960464478f) SAME(-0.0) SAME(09.5) SAME(-INFINITY) \
    SAME(NAN) SAME(FLT_MAX) SAME(FLT_MIN) SAME(FLT_EPSILON) SAME(DBL_MAX) SAME(DBL_MIN) SAME(DBL_EPSILON) \
    SAME(M_E + M_LN2 * M_LN10 - M_SQRT2) MEANS("M_PI_F + M_E_F", (float)M_PI + (float)M_E) \
    SAME(fabsf(x)) SAME(floorf(x)) SAME(ceil(d)) SAME(truncf(x)) SAME(roundf(x)) SAME(rint(d)) SAME(nearbyintf(x)) \
    SAME(fminf(x, p)) SAME(fmax(d, q)) SAME(fdimf(x, y)) SAME(copysignf(p, y)) SAME(fmaf(x, y, p)) SAME(fma(d, e, q)) \
    SAME(fmodf(x, p)) SAME(remainderf(p, 0.3f)) SAME(nextafterf(p, x)) SAME(ldexpf(p, c / 2)) SAME(logbf(p)) \
    SAME(floorf(d * 1e7)) SAME(sqrt(us)) MEANS("abs(x)", fabsf(x)) MEANS("fmax(p, i)", fmaxf(p, i)) \
    MEANS("min(x, y)", isnan(y) || y < x ? y : x) MEANS("max(x, d)", isnan(d) || d > x ? d : x) \
    MEANS("clamp(x, -1, p)", x < -1 ? -1 : x > p ? p : x)

/* In double, which for the functions of floats gives the true value. */
#define MATHS_CASES(SAME, MEANS) \
    SAME(x / y) SAME(sqrt(x)) SAME(cbrt(x)) SAME(hypot(x, y)) SAME(pow(p, x)) SAME(pow(p - 2, 3)) \
    SAME(sin(x)) SAME(cos(p)) SAME(tan(p)) SAME(asin(p)) SAME(acos(p)) SAME(atan(x)) SAME(atan2(x, y)) \
    SAME(sinh(x)) SAME(cosh(x)) SAME(tanh(x)) SAME(asinh(p)) SAME(acosh(1 + p)) SAME(atanh(p)) \
    SAME(exp(x)) SAME(exp2(x)) SAME(exp10(p)) SAME(expm1(p)) SAME(log(x)) SAME(log2(x)) SAME(log10(x)) SAME(log1p(p)) \
    SAME(erf(x)) SAME(erfc(p)) SAME(tgamma(1 + p)) SAME(lgamma(4 + p)) MEANS("rsqrt(p)", 1 / sqrt(p))

#define DOUBLE_MATHS_CASES(SAME, MEANS) SAME(exp(d)) SAME(log(us)) SAME(sin(q)) SAME(pow(p, 0.3)) SAME(atan2(i, d))
/* clang-format on */

Test(arithmetic, integers_follow_c_and_nothing_is_undefined) {
    RUN_CASES(INTEGER_CASES, int64_t)
    for (size_t n = 0; n < SAMPLES * count; n++) {
        if (r[n] != expected[n])
            cr_assert_fail("`%s` on sample %zu gave %" PRId64 ", not %" PRId64, cases[n % count], n / count, r[n],
                           expected[n]);
    }
}

Test(arithmetic, floats_match_c_bit_for_bit) {
    RUN_CASES(EXACT_CASES, double)
    expect_reals(cases, count, r, expected, 0);
}

/* OpenCL allows up to 16 units in the last place. */
Test(arithmetic, functions_of_floats) {
    RUN_CASES(MATHS_CASES, double)
    expect_reals(cases, count, r, expected, 16 * FLT_EPSILON);
}

Test(arithmetic, functions_of_doubles_and_integers) {
    RUN_CASES(DOUBLE_MATHS_CASES, double)
    expect_reals(cases, count, r, expected, 16 * DBL_EPSILON);
}

#define STATEMENTS                                                                                                     \
    short t = i;                                                                                                       \
    c += t;                                                                                                            \
    t *= 3;                                                                                                            \
    uc -= t;                                                                                                           \
    s ^= c;                                                                                                            \
    us <<= 3;                                                                                                          \
    b = u & 4;                                                                                                         \
    i /= 3u;                                                                                                           \
    j %= 10;                                                                                                           \
    u >>= 1;                                                                                                           \
    l |= b;                                                                                                            \
    ul &= ~0xffu;                                                                                                      \
    x *= 0.1;                                                                                                          \
    y -= x;                                                                                                            \
    p = l;                                                                                                             \
    d /= 3;                                                                                                            \
    e = p;                                                                                                             \
    q += 1
#define STRING(...) #__VA_ARGS__
#define STRING_OF(...) STRING(__VA_ARGS__)

/* The counts take the narrow form, and the wide one with each length of tail. */
Test(arithmetic, statements_update_arrays_of_every_type_and_nothing_past_the_count) {
    enum { WIDE = 1 << 18, ROOM = WIDE + 8 };
    static const size_t counts[] = {0, 1, 257, WIDE, WIDE + 1, WIDE + 3};
    sample samples[SAMPLES], updated[SAMPLES];
    for (size_t n = 0; n < SAMPLES; n++) {
        sample given = samples[n] = sample_for(n);
        FIELDS(VARIABLE)
        STATEMENTS;
#define KEEP(name) updated[n].name = name;
        FIELDS(KEEP)
    }
#define ARRAY(name) __typeof__(samples->name) *name = scratch(ROOM * sizeof *name);
    FIELDS(ARRAY)
    for (size_t round = 0; round < sizeof counts / sizeof *counts; round++) {
        ambi_operand operands[32], *next = operands;
#define UPLOAD(name)                                                                                                   \
    for (size_t n = 0; n < ROOM; n++) name[n] = samples[n % SAMPLES].name;                                             \
    ambi_buffer *name##_buffer = upload(name, ROOM * sizeof *name);                                                    \
    *next++ = ambi_operand_buffer(#name, AMBI_NAMED(name).type, name##_buffer);
        FIELDS(UPLOAD)
        OK(ambi_evaluate(queue, STRING_OF(STATEMENTS), counts[round], operands, next - operands));
#define COMPARE(name)                                                                                                  \
    OK(ambi_read(queue, name##_buffer, 0, name, ROOM * sizeof *name));                                                 \
    for (size_t n = 0; n < ROOM; n++) {                                                                                \
        __typeof__(*name) wanted = (n < counts[round] ? updated : samples)[n % SAMPLES].name;                          \
        if (name[n] != wanted && (name[n] == name[n] || wanted == wanted))                                             \
            cr_assert_fail("with a count of %zu, " #name "[%zu] is wrong", counts[round], n);                          \
    }
        FIELDS(COMPARE)
    }
}

Test(arithmetic, scalars_of_every_type) {
    for (size_t number = 0; number < 20; number++) {
        sample given = sample_for(number);
        FIELDS(VARIABLE)
        int64_t integers;
        double reals;
        ambi_operand operands[] = {AMBI_OPERAND("integers", &integers), AMBI_OPERAND("reals", &reals) FIELDS(OPERAND)};
        OK(ambi_evaluate(queue, "integers = l + b + c + uc + s + us + i + u ^ ul; reals = p - q", 1, operands, 18));
        cr_assert_eq(integers, l + b + c + uc + s + us + i + u ^ ul);
        cr_assert_eq(reals, p - q);
    }
}

/* NOLINTEND */
