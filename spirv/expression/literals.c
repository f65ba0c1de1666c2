/* Numbers and named constants, with the types that C gives them where `long` has 64 bits. */
#include "spirv/expression/parser.h"
#include "spirv/ir/fold.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static _Noreturn void fail_malformed(const parser *self, token number) {
    parser_fail(self, number, "`%.*s` is not a number as C writes them", TOKEN_TEXT(number));
}

static const term *float_constant(parser *self, token at, expression_type type, double value) {
    return term_constant(self, at, type, ir_float_bits(value, type_bits(type)));
}

/* strtod() wants the decimal point of the program's locale, which is what printf() puts between 0 and 5. */
static const char *with_local_point(ir_arena *arena, const char *digits) {
    const char *point = strchr(digits, '.');
    if (!point) return digits;
    const char *half = ir_format(arena, "%.1f", 0.5);
    return ir_format(arena, "%.*s%.*s%s", (int)(point - digits), digits, (int)strlen(half) - 2, half + 1, point + 1);
}

static const term *read_float(parser *self, token number, const char *digits) {
    expression_type type = strchr("fF", digits[number.length - 1]) ? TYPE_FLOAT : TYPE_DOUBLE;
    const char *local = with_local_point(self->scratch, digits);
    char *end;
    double value = type == TYPE_FLOAT ? strtof(local, &end) : strtod(local, &end);
    if (end + (type == TYPE_FLOAT) != local + strlen(local)) fail_malformed(self, number);
    if (isinf(value))
        parser_fail(self, number, "`%.*s` is too large for a %s", TOKEN_TEXT(number), expression_types[type].name);
    return float_constant(self, number, type, value);
}

static bool take_unsigned_suffix(const char **suffix) {
    bool is_there = **suffix == 'u' || **suffix == 'U';
    *suffix += is_there;
    return is_there;
}

static bool take_long_suffix(const char **suffix) {
    if (**suffix != 'l' && **suffix != 'L') return false;
    *suffix += (*suffix)[0] == (*suffix)[1] ? 2 : 1;
    return true;
}

/* Gives the value of the digits at `*at`, and moves past them. */
static uint64_t take_digits(const parser *self, token number, const char **at, unsigned base) {
    static const char digits[] = "0123456789abcdef0123456789ABCDEF";
    const char *start = *at;
    uint64_t value = 0;
    for (const char *digit; **at && (digit = strchr(digits, **at)); ++*at) {
        unsigned amount = (unsigned)(digit - digits) % 16;
        if (amount >= base) break;
        if (__builtin_mul_overflow(value, base, &value) || __builtin_add_overflow(value, amount, &value))
            parser_fail(self, number, "`%.*s` does not fit in 64 bits", TOKEN_TEXT(number));
    }
    if (*at == start) fail_malformed(self, number);
    return value;
}

static const term *read_integer(parser *self, token number, const char *digits, unsigned base) {
    const char *at = digits + (base == 2 || base == 16 ? 2 : 0);
    uint64_t value = take_digits(self, number, &at, base);
    bool is_unsigned = take_unsigned_suffix(&at), is_long = take_long_suffix(&at);
    is_unsigned = is_unsigned || take_unsigned_suffix(&at);
    if (*at) fail_malformed(self, number);

    for (expression_type type = is_long ? TYPE_INT64 : TYPE_INT32; type <= TYPE_UINT64; type++) {
        bool is_allowed = type_is_signed(type) ? !is_unsigned : is_unsigned || base != 10;
        if (is_allowed && value <= ir_mask(type_bits(type) - type_is_signed(type)))
            return term_constant(self, number, type, value);
    }
    parser_fail(self, number, "`%.*s` is too large for a signed integer; add `u`", TOKEN_TEXT(number));
}

static unsigned base_of(const char *digits) {
    if (digits[0] != '0') return 10;
    if (digits[1] == 'x' || digits[1] == 'X') return 16;
    return digits[1] == 'b' || digits[1] == 'B' ? 2 : 8;
}

const term *term_for_number(parser *self, token number) {
    char *digits = memcpy(ir_allocate(self->scratch, number.length + 1, 1), number.start, number.length);
    unsigned base = base_of(digits);
    bool is_float = strpbrk(digits, base == 16 ? "pP" : ".eE");
    return is_float ? read_float(self, number, digits) : read_integer(self, number, digits, base);
}

static const struct {
    const char *name;
    expression_type type;
    double value;
} named_constants[] = {
    {"true", TYPE_BOOL, 1},
    {"false", TYPE_BOOL, 0},
    {"INT_MIN", TYPE_INT32, INT32_MIN},
    {"INT_MAX", TYPE_INT32, INT32_MAX},
    {"UINT_MAX", TYPE_UINT32, UINT32_MAX},
    {"INFINITY", TYPE_FLOAT, INFINITY},
    {"NAN", TYPE_FLOAT, NAN},
    {"FLT_MIN", TYPE_FLOAT, FLT_MIN},
    {"FLT_MAX", TYPE_FLOAT, FLT_MAX},
    {"FLT_EPSILON", TYPE_FLOAT, FLT_EPSILON},
    {"DBL_MIN", TYPE_DOUBLE, DBL_MIN},
    {"DBL_MAX", TYPE_DOUBLE, DBL_MAX},
    {"DBL_EPSILON", TYPE_DOUBLE, DBL_EPSILON},
    {"M_E", TYPE_DOUBLE, M_E},
    {"M_LN2", TYPE_DOUBLE, M_LN2},
    {"M_LN10", TYPE_DOUBLE, M_LN10},
    {"M_PI", TYPE_DOUBLE, M_PI},
    {"M_SQRT2", TYPE_DOUBLE, M_SQRT2},
    {"M_E_F", TYPE_FLOAT, M_E},
    {"M_PI_F", TYPE_FLOAT, M_PI},
};

const term *term_for_named_constant(parser *self, token name) {
    for (size_t i = 0; i < IR_LENGTH(named_constants); i++) {
        if (!token_is(name, named_constants[i].name)) continue;
        expression_type type = named_constants[i].type;
        double value = named_constants[i].value;
        if (type_is_float(type)) return float_constant(self, name, type, value);
        return term_constant(self, name, type, (uint64_t)(int64_t)value);
    }
    return NULL;
}
