/* Random expressions, from tables of templates that are each defined for every operand.
 *
 * Arithmetic that could overflow is done unsigned, and a divisor is neither 0 nor -1. Floating point keeps to
 * operations that OpenCL rounds correctly. A NaN may arise, but passes through tame() wherever its sign or payload
 * would show.
 */
#include "tests/stress/generator/writer.h"

#include <inttypes.h>

/* A rule applies to the types that it has both the element's bit and the shape's bit for. */
enum {
    NARROW_SIGNED = 1 << CHAR | 1 << SHORT,
    NARROW = NARROW_SIGNED | 1 << UCHAR | 1 << USHORT,
    SIGNED = NARROW_SIGNED | 1 << INT | 1 << LONG,
    UNSIGNED = SIGNED << 1,
    INTEGER = SIGNED | UNSIGNED,
    WIDE = INTEGER & ~NARROW,
    REAL = 1 << FLOAT | 1 << DOUBLE,
    NUMBER = INTEGER | REAL,
    SCALAR = 1 << ELEMENT_COUNT,
    VECTOR = SCALAR << 1,
    ANY_SHAPE = SCALAR | VECTOR,
};

typedef struct {
    unsigned applies;
    unsigned weight;
    const char *text;
} rule;

static const rule value_rules[] = {
    {(WIDE & UNSIGNED) | ANY_SHAPE, 8, "$e + $e"},
    {(WIDE & UNSIGNED) | ANY_SHAPE, 6, "$e - $e"},
    {(WIDE & UNSIGNED) | ANY_SHAPE, 6, "$e * $e"},
    {(WIDE & SIGNED) | ANY_SHAPE, 6, "as_$T(as_$U($e) + as_$U($e))"},
    {(WIDE & SIGNED) | ANY_SHAPE, 4, "as_$T(as_$U($e) - $u)"},
    {(WIDE & SIGNED) | ANY_SHAPE, 4, "as_$T(as_$U($e) * $u)"},
    {(WIDE & SIGNED) | ANY_SHAPE, 3, "($e >> 1) + ($e >> 1)"},
    {(WIDE & SIGNED) | ANY_SHAPE, 2, "-($e | ($T)1)"},
    {NARROW | SCALAR, 8, "$e + $e"},
    {NARROW | SCALAR, 6, "$e - $e"},
    {NARROW | SCALAR, 6, "(uint)$e * (uint)$e"},
    {NARROW_SIGNED | SCALAR, 2, "($e * $e) >> $N"},
    {NARROW | VECTOR, 8, "as_$T(as_$U($e) + $u)"},
    {NARROW | VECTOR, 4, "as_$T(as_$U($e) - $u)"},
    {NARROW | VECTOR, 4, "as_$T(as_$U($e) * $u)"},
    {INTEGER | ANY_SHAPE, 2, "$e / (($e & ($T)~2) | ($T)1)"},
    {INTEGER | ANY_SHAPE, 2, "$e % (($e & ($T)~2) | ($T)1)"},
    {INTEGER | ANY_SHAPE, 1, "$e / ($T)($N + 2)"},
    {INTEGER | ANY_SHAPE, 1, "$e % ($T)($N + 2)"},
    {INTEGER | ANY_SHAPE, 2, "$e & $e"},
    {INTEGER | ANY_SHAPE, 2, "$e | $e"},
    {INTEGER | ANY_SHAPE, 6, "$e ^ $e"},
    {INTEGER | ANY_SHAPE, 2, "~$e"},
    {INTEGER | ANY_SHAPE, 3, "$e >> $e"},
    {INTEGER | ANY_SHAPE, 2, "$e >> $N"},
    {INTEGER | VECTOR, 3, "as_$T($u << $u)"},
    {INTEGER | SCALAR, 3, "(ulong)$e << ($e & $B)"},
    {(WIDE & UNSIGNED) | SCALAR, 2, "$e << $e"},
    {INTEGER | ANY_SHAPE, 1, "min($e, $e)"},
    {INTEGER | ANY_SHAPE, 1, "max($e, $e)"},
    {INTEGER | ANY_SHAPE, 1, "add_sat($e, $e)"},
    {INTEGER | ANY_SHAPE, 1, "sub_sat($e, $e)"},
    {INTEGER | ANY_SHAPE, 1, "hadd($e, $e)"},
    {INTEGER | ANY_SHAPE, 1, "rhadd($e, $e)"},
    {INTEGER | ANY_SHAPE, 1, "mul_hi($e, $e)"},
    {INTEGER | ANY_SHAPE, 1, "rotate($e, $e)"},
    {INTEGER | ANY_SHAPE, 1, "clz($e)"},
    {INTEGER | ANY_SHAPE, 1, "popcount($e)"},
    {INTEGER | ANY_SHAPE, 1, "bitselect($e, $e, $e)"},
    {UNSIGNED | ANY_SHAPE, 1, "abs_diff($s, $s)"},
    {UNSIGNED | ANY_SHAPE, 1, "abs(($S)($s | ($S)1))"},
    {INTEGER | SCALAR, 8, "$i"},
    {INTEGER | SCALAR, 2, "$c"},
    {INTEGER | VECTOR, 4, "CONVERT($T, $i)"},
    {INTEGER | ANY_SHAPE, 1, "convert_$T($o)"},
    {INTEGER | ANY_SHAPE, 2, "convert_$T_sat($o)"},
    {SIGNED | ANY_SHAPE, 1, "SATURATE($T, $L, $w >> $N, (long)(~0UL << $B), (long)~(~0UL << $B))"},
    {UNSIGNED | ANY_SHAPE, 1, "SATURATE($T, $L, $w >> $N, 0UL, ~0UL >> (63 - $B))"},
    {INTEGER | ANY_SHAPE, 2, "convert_$T_sat$R(tame($f))"},
    {SIGNED | SCALAR, 2, "fmin(fmax((float)tame($f), -100.0f), 100.0f)"},
    {INTEGER | VECTOR, 3, "as_$T($e $C $e)"},
    {INTEGER | VECTOR, 1, "as_$T(($e $C $e) && ($e $C $e))"},
    {INTEGER | VECTOR, 1, "as_$T(!$e || !$e)"},
    {INTEGER | VECTOR, 2, "CONVERT($T, tame($f) $C 1)"},

    {REAL | ANY_SHAPE, 8, "$e + $e"},
    {REAL | ANY_SHAPE, 6, "$e - $e"},
    {REAL | ANY_SHAPE, 6, "$e * $e"},
    {REAL | ANY_SHAPE, 3, "$e * $e + $e"},
    {REAL | VECTOR, 2, "$e * $l"},
    {REAL | ANY_SHAPE, 2, "-$e"},
    {1 << DOUBLE | ANY_SHAPE, 2, "$e / $e"},
    {1 << DOUBLE | ANY_SHAPE, 1, "sqrt(fabs($e))"},
    {REAL | ANY_SHAPE, 2, "fma($e, $e, $e)"},
    {REAL | ANY_SHAPE, 1, "fabs($e)"},
    {REAL | ANY_SHAPE, 1, "floor($e)"},
    {REAL | ANY_SHAPE, 1, "trunc($e)"},
    {REAL | ANY_SHAPE, 1, "rint($e)"},
    {REAL | ANY_SHAPE, 1, "copysign($e, tame($e))"},
    {REAL | ANY_SHAPE, 1, "fmin($e, $e) + ($T)0"}, /* either zero may come of fmin(-0, 0) */
    {REAL | ANY_SHAPE, 1, "fmax($e, $e) + ($T)0"},
    {REAL | ANY_SHAPE, 1, "tame(as_$T($u))"},
    {REAL | ANY_SHAPE, 1, "tame(as_$T(as_$U(tame($e)) ^ ($U)1))"},
    {REAL | SCALAR, 4, "$i"},
    {REAL | SCALAR, 2, "$f"},
    {REAL | ANY_SHAPE, 2, "convert_$T$R($i)"},
    {REAL | ANY_SHAPE, 1, "convert_$T$R($f)"},

    {NUMBER | ANY_SHAPE, 4, "$c ? $e : $e"},
    {NUMBER | ANY_SHAPE, 1, "select($e, $e, $s)"},
    {NUMBER | VECTOR, 3, "($e $C $e) ? $e : $e"},
    {NUMBER | VECTOR, 1, "$l"},
};

static const rule condition_rules[] = {
    {NUMBER | SCALAR, 12, "$e $C $e"},         {NUMBER | SCALAR, 3, "!($e $C $e)"},
    {NUMBER | SCALAR, 3, "$c && $c"},          {NUMBER | SCALAR, 3, "$c || $c"},
    {NUMBER | SCALAR, 1, "$c != $c"},          {INTEGER | SCALAR, 5, "($e >> $N & 1) != 0"},
    {REAL | SCALAR, 1, "isnan($e)"},           {REAL | SCALAR, 1, "isinf($e)"},
    {REAL | SCALAR, 1, "isunordered($e, $e)"}, {REAL | SCALAR, 1, "islessgreater($e, $e)"},
    {REAL | SCALAR, 1, "signbit(tame($e))"},   {NUMBER | VECTOR, 2, "any($e $C $e)"},
    {NUMBER | VECTOR, 2, "all($e $C $e)"},     {REAL | VECTOR, 1, "any(isnan($e))"},
    {SIGNED | VECTOR, 1, "any($e)"},
};

/* ---- Chance and types ---- */

static uint32_t random_word(writer *w) {
    w->random = w->random * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(w->random >> 32);
}

unsigned random_below(writer *w, unsigned limit) {
    return (unsigned)((uint64_t)random_word(w) * limit >> 32);
}

bool one_in(writer *w, unsigned odds) {
    return random_below(w, odds) == 0;
}

#define PICK(w, array) (array)[random_below(w, COUNT(array))]

value_type random_type(writer *w) {
    static const unsigned widths[] = {1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 2, 2, 2, 3, 3, 3, 4, 4, 4, 8, 16};
    element_kind element = (element_kind)random_below(w, ELEMENT_COUNT);
    return (value_type){element, PICK(w, widths)};
}

value_type favoured_type(writer *w) {
    return PICK(w, w->palette);
}

bool same_type(value_type a, value_type b) {
    return a.element == b.element && a.width == b.width;
}

bool is_float(value_type type) {
    return type.element >= FLOAT;
}

unsigned element_bits(value_type type) {
    static const unsigned bits[ELEMENT_COUNT] = {8, 8, 16, 16, 32, 32, 64, 64, 32, 64};
    return bits[type.element];
}

const char *type_name(value_type type) {
#define NAME(type) #type
#define NAMES(t)                                                                                                       \
    { [1] = NAME(t), [2] = NAME(t##2), [3] = NAME(t##3), [4] = NAME(t##4), [8] = NAME(t##8), [16] = NAME(t##16) }
    static const char *const names[ELEMENT_COUNT][17] = {
        NAMES(char), NAMES(uchar), NAMES(short), NAMES(ushort), NAMES(int),
        NAMES(uint), NAMES(long),  NAMES(ulong), NAMES(float),  NAMES(double),
    };
    return names[type.element][type.width];
}

static value_type signed_twin(value_type type) {
    static const element_kind twins[ELEMENT_COUNT] = {CHAR, CHAR, SHORT, SHORT, INT, INT, LONG, LONG, INT, LONG};
    return (value_type){twins[type.element], type.width};
}

static value_type unsigned_twin(value_type type) {
    return (value_type){signed_twin(type).element + 1, type.width};
}

static value_type element_of(value_type type) {
    return (value_type){type.element, 1};
}

/* One of `count` elements from `first` on, preferably one that the kernel has values of. */
static value_type sibling(writer *w, value_type type, element_kind first, unsigned count) {
    element_kind favoured = favoured_type(w).element;
    bool fits = favoured >= first && favoured < first + count;
    return (value_type){fits ? favoured : first + random_below(w, count), type.width};
}

static bool is_signed(value_type type) {
    return same_type(type, signed_twin(type));
}

static value_type of_other_sign(writer *w, value_type type) {
    value_type any = sibling(w, type, CHAR, FLOAT);
    return is_signed(type) ? unsigned_twin(any) : signed_twin(any);
}

static value_type widest(value_type type) {
    return (value_type){is_signed(type) ? LONG : ULONG, type.width};
}

/* ---- Leaves ---- */

static void write_scalar_literal(writer *w, value_type type) {
    static const char *const reals[] = {"0.0",
                                        "-0.0",
                                        "1.0",
                                        "-1.0",
                                        "0.1",
                                        "-2.5",
                                        "3.75",
                                        "1e-3",
                                        "16777217",
                                        "0x1p-140",
                                        "0x1p-1060",
                                        "1e30",
                                        "0.7",
                                        "0x1.fp127",
                                        "-7.125",
                                        "255.5",
                                        "__builtin_inff()",
                                        "__builtin_nanf(\"\")"};
    if (is_float(type)) {
        fprintf(w->out, "(%s)%s", type_name(type), PICK(w, reals));
        return;
    }
    uint64_t top = (uint64_t)1 << (element_bits(type) - 1);
    uint64_t any = (uint64_t)random_word(w) << 32;
    any |= random_word(w);
    uint64_t values[] = {0, 1, UINT64_MAX, top, top - 1, any & 15, any & 255, any, any, any, any, ~(any & 31)};
    fprintf(w->out, "(%s)0x%" PRIx64 "UL", type_name(type), PICK(w, values) & (2 * top - 1));
}

static void write_literal(writer *w, value_type type) {
    fprintf(w->out, "(%s)(", type_name(type));
    for (unsigned i = 0; i < type.width; i++) {
        if (i) fputs(", ", w->out);
        write_scalar_literal(w, element_of(type));
    }
    fputc(')', w->out);
}

/* What goes around a value of type `from` to make it one of type `to`. */
static const char *conversion(value_type from, value_type to, const char **closing) {
    bool saturates = is_float(from) && !is_float(to);
    *closing = saturates ? "))" : ")";
    if (saturates) return "convert_$T_sat(tame(";
    if (to.width == 1 || from.element == to.element) return "(";
    return is_float(to) ? "convert_$T(" : "CONVERT($T, ";
}

/* The place's value in the wanted shape, by a swizzle or by repeating it, and ready for a cast to `type`. */
static void write_place_as(writer *w, const place *source, value_type type) {
    value_type shaped = {source->type.element, type.width};
    const char *closing;
    write_template(w, conversion(shaped, type, &closing), type, 0);
    if (source->type.width == 1 && type.width > 1) fprintf(w->out, "(%s)", type_name(shaped));
    write_template(w, source->text, source->type, 0);
    if (source->type.width > 1 && (source->type.width != type.width || one_in(w, 4))) {
        fputs(".s", w->out);
        for (unsigned i = 0; i < type.width; i++) fprintf(w->out, "%x", random_below(w, source->type.width));
    }
    fputs(closing, w->out);
}

static void write_leaf(writer *w, value_type type) {
    if (one_in(w, 6)) {
        write_literal(w, type);
        return;
    }
    const place *source = &w->places[random_below(w, w->place_count)];
    for (unsigned tries = 0; tries < 6 && source->type.element != type.element; tries++)
        source = &w->places[random_below(w, w->place_count)];
    write_place_as(w, source, type);
}

static void write_index(writer *w) {
    static const char *const indices[] = {"trace", "(trace >> 7)", "(trace >> 13)", "id", "(id + 1)", "1U", "2U", "7U"};
    fputs(PICK(w, indices), w->out);
}

/* ---- Expressions ---- */

static const char *pick_rule(writer *w, const rule *rules, unsigned count, value_type type) {
    unsigned wanted = 1U << type.element | (type.width == 1 ? SCALAR : VECTOR);
    unsigned total = 0;
    const char *picked = NULL;
    for (unsigned i = 0; i < count; i++) {
        if ((rules[i].applies & wanted) != wanted) continue;
        total += rules[i].weight;
        if (random_below(w, total) < rules[i].weight) picked = rules[i].text;
    }
    return picked;
}

static void write_expression(writer *w, value_type type, unsigned depth) {
    fprintf(w->out, "((%s)(", type_name(type));
    if (depth == 0 || one_in(w, 5)) {
        write_leaf(w, type);
    } else if (type.width > 1 && type.width <= 4 && one_in(w, 10)) {
        for (unsigned i = 0; i < type.width; i++) write_template(w, i ? ", $l" : "$l", type, depth - 1);
    } else {
        write_template(w, pick_rule(w, value_rules, COUNT(value_rules), type), type, depth - 1);
    }
    fputs("))", w->out);
}

static void write_condition(writer *w, unsigned depth) {
    value_type type = favoured_type(w);
    if (depth == 0 || one_in(w, 2)) type = element_of(type);
    const char *text = depth ? pick_rule(w, condition_rules, COUNT(condition_rules), type) : "$e $C $e";
    fputc('(', w->out);
    write_template(w, text, type, depth ? depth - 1 : 0);
    fputc(')', w->out);
}

static void write_placeholder(writer *w, char letter, value_type type, unsigned depth) {
    static const char *const comparisons[] = {"<", "<=", ">", ">=", "<", ">", "==", "!="};
    static const char *const roundings[] = {"", "_rte", "_rtz", "_rtp", "_rtn"};
    switch (letter) {
    case 'T': fputs(type_name(type), w->out); break;
    case 'U': fputs(type_name(unsigned_twin(type)), w->out); break;
    case 'S': fputs(type_name(signed_twin(type)), w->out); break;
    case 'E': fputs(type_name(element_of(type)), w->out); break;
    case 'L': fputs(type_name(widest(type)), w->out); break;
    case 'B': fprintf(w->out, "%u", element_bits(type) - 1); break;
    case 'N': fprintf(w->out, "%u", random_below(w, element_bits(type) - 1)); break;
    case 'W': fprintf(w->out, "%u", type.width); break;
    case 'R': fputs(PICK(w, roundings), w->out); break;
    case 'C': fputs(PICK(w, comparisons), w->out); break;
    case 'e': write_expression(w, type, depth); break;
    case 'u': write_expression(w, unsigned_twin(type), depth); break;
    case 's': write_expression(w, signed_twin(type), depth); break;
    case 'l': write_expression(w, element_of(type), depth); break;
    case 'i': write_expression(w, sibling(w, type, CHAR, FLOAT), depth); break;
    case 'o': write_expression(w, of_other_sign(w, type), depth); break;
    case 'w': write_expression(w, widest(type), depth); break;
    case 'f': write_expression(w, sibling(w, type, FLOAT, 2), depth); break;
    case 'k': write_literal(w, type); break;
    case 'c': write_condition(w, depth); break;
    default: write_index(w); break;
    }
}

void write_template(writer *w, const char *text, value_type type, unsigned depth) {
    for (; *text; text++) {
        if (*text == '$')
            write_placeholder(w, *++text, type, depth);
        else
            fputc(*text, w->out);
    }
}
