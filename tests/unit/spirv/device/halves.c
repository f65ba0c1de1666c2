/* Half arithmetic, against exact results that are rounded once on the host; and functions that move halves. */
#include "tests/unit/spirv/device/device.h"

#include "halves_llvm_O2.spv.h"

#include <math.h>
#include <string.h>

enum { COUNT = 1 << 16, RESULTS = 8, INFINITE = 0x7c00, SIGN = 0x8000 };

/* Infinity's bits give 65536, which is where rounding needs it. */
static double magnitude_of(uint32_t bits) {
    uint32_t exponent = bits >> 10 & 31, fraction = bits & 1023;
    return exponent ? ldexp(1024 + fraction, (int)exponent - 25) : ldexp(fraction, -24);
}

static double value_of(uint32_t bits) {
    uint32_t rest = bits & ~(uint32_t)SIGN;
    double magnitude = rest < INFINITE ? magnitude_of(rest) : rest == INFINITE ? INFINITY : NAN;
    return bits & SIGN ? -magnitude : magnitude;
}

/* By search, so that it shares nothing with the translator's own rounding. */
static double rounded(double value) {
    if (isnan(value)) return value;
    uint32_t below = 0;
    for (uint32_t step = 1 << 14; step; step /= 2) {
        if (below + step < INFINITE && magnitude_of(below + step) <= fabs(value)) below += step;
    }
    double middle = (magnitude_of(below) + magnitude_of(below + 1)) / 2;
    return copysign(value_of(below + (fabs(value) > middle || (fabs(value) == middle && below % 2))), value);
}

Test(halves, every_operation_rounds_once) {
    static uint16_t in[COUNT], out[COUNT][RESULTS];
    for (uint32_t i = 0; i < COUNT; i++) in[i] = (uint16_t)i;
    test_program program = build(EMBEDDED(halves_llvm_O2));
    RUN(&program, "halves", RANGE(COUNT, 64), BUFFER(out), BUFFER(in));
    release(&program);

    for (uint32_t i = 0; i < COUNT; i++) {
        double a = value_of(i), b = value_of(i * 40503 % COUNT), c = value_of((i * 25717 + 11) % COUNT);
        double fraction = isinf(a) || a == 0 ? copysign(0, a) : isnan(a) ? a : fmin(rounded(a - floor(a)), 0x1.ffcp-1);
        double exact[RESULTS] = {a + b,        rounded(a * b) + c, a / b,    sqrt(a),
                                 fma(a, b, c), fraction,           floor(a), a < b ? a : b};
        for (size_t r = 0; r < RESULTS; r++) {
            double expected = rounded(exact[r]), actual = value_of(out[i][r]);
            bool is_same = isnan(expected) ? isnan(actual)
                                           : expected == actual && (r == 5 || !signbit(expected) == !signbit(actual));
            if (!is_same) cr_assert_fail("result %zu of %a, %a, %a is %a, not %a", r, a, b, c, actual, expected);
        }
    }
}

Test(halves, and_doubles_are_shuffled_by_the_low_bits_of_a_mask) {
    enum { ITEMS = 8, NUMBERS = 4 * ITEMS, ONE = 0x3c00 };
    double doubles[NUMBERS];
    uint16_t halves[NUMBERS];
    uint64_t picks[NUMBERS];
    for (uint32_t i = 0; i < NUMBERS; i++) {
        doubles[i] = halves[i] = (uint16_t)(ONE + i);
        picks[i] = i * UINT64_C(0x9e3779b97f4a7c15) >> i % 7;
    }
    test_program program = build(EMBEDDED(halves_llvm_O2));
    RUN(&program, "shuffles", RANGE(ITEMS, ITEMS), BUFFER(doubles), BUFFER(halves), BUFFER(picks));
    release(&program);

    for (size_t i = 0; i < NUMBERS; i++) {
        size_t wanted = ONE + i / 4 * 4 + picks[i] % 4;
        cr_expect_eq(doubles[i], (double)wanted, "double %zu", i);
        cr_expect_eq(halves[i], wanted, "half %zu", i);
    }
}

Test(halves, an_aligned_store_of_three_steps_by_four_and_spares_the_fourth) {
    double in[4] = {1, 2, 1.9999, 4};
    uint16_t out[4][8];
    memset(out, 7, sizeof out);
    uint32_t one = 1;
    test_program program = build(EMBEDDED(halves_llvm_O2));
    RUN(&program, "stores_three", RANGE(1, 1), BUFFER(out), BUFFER(in), VALUE(one));
    release(&program);

    for (size_t row = 0; row < LENGTH(out); row++) {
        const uint16_t wanted[8] = {0x707, 0x707, 0x707, 0x707, 0x3c00, 0x4000, row == 1 ? 0x3fff : 0x4000, 0x707};
        for (size_t i = 0; i < LENGTH(wanted); i++)
            cr_expect_eq(out[row][i], wanted[i], "store %zu leaves %x at %zu", row, out[row][i], i);
    }
}
