/* Rounding the command line's numbers to half and single precision. */
#include "tools/cli/numbers.h"

#include <criterion/criterion.h>
#include <math.h>
#include <stdio.h>

static uint64_t parse_half(double value) {
    char text[40];
    snprintf(text, sizeof text, "%a", value);
    return parse_scalar("half", text, AMBI_NUMBER_FLOAT, 2);
}

Test(numbers, halves_have_their_known_values) {
    cr_expect_eq(parse_half(1), 0x3c00);
    cr_expect_eq(parse_half(-0.0), 0x8000);
    cr_expect_eq(parse_half(0.1), 0x2e66);
    cr_expect_eq(parse_half(0x1p-24), 1);
    cr_expect_eq(parse_half(65519), 0x7bff);
    cr_expect_eq(parse_half(-INFINITY), 0xfc00);
    cr_expect(isnan(scalar_as_double(parse_half(NAN), 2)));
}

Test(numbers, every_half_is_kept_and_ties_go_to_even) {
    unsigned wrong = 0;
    for (uint64_t bits = 1; bits < 0x7bff; bits++) {
        double value = scalar_as_double(bits, 2), tie = (value + scalar_as_double(bits + 1, 2)) / 2;
        wrong += parse_half(-value) != (bits | 0x8000) || parse_half(tie) != bits + bits % 2;
        wrong += parse_half(nextafter(tie, 0)) != bits || parse_half(nextafter(tie, INFINITY)) != bits + 1;
    }
    cr_expect_eq(wrong, 0);
}

/* The double nearest to each of these is a tie, which would then go the other way. */
Test(numbers, a_number_beside_a_tie_is_rounded_once) {
    static const struct {
        const char *text;
        size_t size;
        uint64_t bits;
    } cases[] = {
        {"1.00048828125000000001", 2, 0x3c01},
        {"-1.00146484374999999999", 2, 0xbc01},
        {"65519.99999999999999999", 2, 0x7bff},
        {"2.98023223876953125001e-8", 2, 1},
        {"0x1.00200000000000000001p0", 2, 0x3c01},
        {"-0x0.00802fffffffffffffffp9", 2, 0xbc01},
        {"0.000100146484375000e4", 2, 0x3c02}, /* this one is a tie */
        {"1.00000005960464477539062500001", 4, 0x3f800001},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        cr_expect_eq(parse_scalar("x", cases[i].text, AMBI_NUMBER_FLOAT, cases[i].size), cases[i].bits, "%s",
                     cases[i].text);
}
