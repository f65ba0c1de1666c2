/* The functions that a text may call, and the types of their arguments and results. */
#include "spirv/expression/parser.h"

#include <string.h>

typedef struct function function;

/* A call whose number of arguments is right. */
typedef struct {
    parser *from;
    token name;
    const function *callee;
    const term *const *arguments;
    bool is_single; /* the name has C's suffix for float: sqrtf */
} call;

struct function {
    const char *name;
    const term *(*make)(const call *self);
    uint32_t argument_count;
    uint32_t detail; /* an ir_op or a reduction_kind */
};

static expression_type common_type(const call *self, uint32_t count) {
    expression_type type = TYPE_INT32;
    for (uint32_t i = 0; i < count; i++) type = type_common(type, self->arguments[i]->type);
    return type;
}

/* NULL past the last. */
static const term *argument_as(const call *self, uint32_t index, expression_type type) {
    if (index >= self->callee->argument_count) return NULL;
    return term_convert(self->from, self->name, self->arguments[index], type);
}

static const term *apply(const call *self, ir_op op, expression_type type, const term *first, const term *second) {
    return term_instruction(self->from, self->name, op, type, first, second, NULL);
}

/* ---- <math.h> ---- */

static expression_type float_type(const call *self, uint32_t count) {
    return self->is_single || common_type(self, count) == TYPE_FLOAT ? TYPE_FLOAT : TYPE_DOUBLE;
}

static const term *make_maths(const call *self) {
    expression_type type = float_type(self, self->callee->argument_count);
    const term *inputs[MAX_INPUTS];
    for (uint32_t i = 0; i < MAX_INPUTS; i++) inputs[i] = argument_as(self, i, type);
    return term_instruction(self->from, self->name, self->callee->detail, type, inputs[0], inputs[1], inputs[2]);
}

static const term *make_ldexp(const call *self) {
    const term *value = argument_as(self, 0, float_type(self, 1));
    return apply(self, IR_STD(Ldexp), value->type, value, argument_as(self, 1, TYPE_INT32));
}

/* An integer is tested as a float: it stays finite, and keeps its sign. */
static const term *make_test(const call *self) {
    expression_type type = self->arguments[0]->type == TYPE_DOUBLE ? TYPE_DOUBLE : TYPE_FLOAT;
    return apply(self, self->callee->detail, TYPE_BOOL, argument_as(self, 0, type), NULL);
}

/* ---- For any type ---- */

static const term *make_abs(const call *self) {
    expression_type type = common_type(self, 1);
    const term *value = argument_as(self, 0, type);
    if (type_is_float(type)) return apply(self, IR_STD(Fabs), type, value, NULL);
    if (!type_is_signed(type)) return value;
    const term *zero = term_constant(self->from, self->name, type, 0);
    const term *is_negative = apply(self, SpvOpSLessThan, TYPE_BOOL, value, zero);
    return term_conditional(self->from, self->name, is_negative, apply(self, SpvOpSNegate, type, value, NULL), value);
}

/* Like the reductions, and unlike fmin() and fmax(), it does not hide a NaN. */
static const term *extreme(const call *self, reduction_kind kind, const term *first, const term *second) {
    static const op_family less = {SpvOpSLessThan, SpvOpULessThan, SpvOpFOrdLessThan};
    ir_op op = op_for(less, first->type);
    const term *wins =
        apply(self, op, TYPE_BOOL, kind == REDUCE_MIN ? second : first, kind == REDUCE_MIN ? first : second);
    if (type_is_float(first->type))
        wins = apply(self, SpvOpLogicalOr, TYPE_BOOL, wins, apply(self, SpvOpIsNan, TYPE_BOOL, second, NULL));
    return term_conditional(self->from, self->name, wins, second, first);
}

static const term *make_extreme(const call *self) {
    expression_type type = common_type(self, 2);
    const term *first = argument_as(self, 0, type);
    return extreme(self, self->callee->detail, first, argument_as(self, 1, type));
}

static const term *make_clamp(const call *self) {
    expression_type type = common_type(self, 3);
    const term *value = argument_as(self, 0, type);
    value = extreme(self, REDUCE_MAX, value, argument_as(self, 1, type));
    return extreme(self, REDUCE_MIN, value, argument_as(self, 2, type));
}

/* ---- Reductions ---- */

static expression_type accumulator_type(reduction_kind kind, expression_type given) {
    if (kind != REDUCE_SUM) return given == TYPE_BOOL ? TYPE_UINT8 : given;
    if (type_is_float(given)) return given;
    return type_is_signed(type_promoted(given)) ? TYPE_INT64 : TYPE_UINT64;
}

static const term *make_reduction(const call *self) {
    expression *parsed = self->from->parsed;
    if (self->arguments[0]->stage == STAGE_REDUCED)
        parser_fail(self->from, self->name, "%s() got the result of another reduction, which is a single value",
                    self->callee->name);
    if (parsed->summary.reduction_count == EXPRESSION_MAX_REDUCTIONS)
        parser_fail(self->from, self->name,
                    "the text has more than the limit of %d reductions; split it over several calls",
                    EXPRESSION_MAX_REDUCTIONS);
    reduction_kind kind = self->callee->detail;
    const term *input = argument_as(self, 0, accumulator_type(kind, self->arguments[0]->type));
    expression_type type = kind == REDUCE_ARGMIN || kind == REDUCE_ARGMAX ? TYPE_INT64 : input->type;
    term reduction = {TERM_REDUCTION, type, STAGE_REDUCED, .literal = kind, .input_count = 1, .inputs = {input}};
    return parsed->reductions[parsed->summary.reduction_count++] = term_add(self->from, self->name, reduction);
}

/* ---- The list ---- */

/* clang-format off */
#define MATHS(name, count, instruction) {name, make_maths, count, IR_STD(instruction)}

static const function functions[] = {
    MATHS("sin", 1, Sin),     MATHS("cos", 1, Cos),       MATHS("tan", 1, Tan),       MATHS("asin", 1, Asin),
    MATHS("acos", 1, Acos),   MATHS("atan", 1, Atan),     MATHS("atan2", 2, Atan2),   MATHS("hypot", 2, Hypot),
    MATHS("sinh", 1, Sinh),   MATHS("cosh", 1, Cosh),     MATHS("tanh", 1, Tanh),     MATHS("asinh", 1, Asinh),
    MATHS("acosh", 1, Acosh), MATHS("atanh", 1, Atanh),   MATHS("exp", 1, Exp),       MATHS("exp2", 1, Exp2),
    MATHS("exp10", 1, Exp10), MATHS("expm1", 1, Expm1),   MATHS("log", 1, Log),       MATHS("log2", 1, Log2),
    MATHS("log10", 1, Log10), MATHS("log1p", 1, Log1p),   MATHS("logb", 1, Logb),     MATHS("pow", 2, Pow),
    MATHS("sqrt", 1, Sqrt),   MATHS("rsqrt", 1, Rsqrt),   MATHS("cbrt", 1, Cbrt),     MATHS("erf", 1, Erf),
    MATHS("erfc", 1, Erfc),   MATHS("tgamma", 1, Tgamma), MATHS("lgamma", 1, Lgamma), MATHS("fabs", 1, Fabs),
    MATHS("floor", 1, Floor), MATHS("ceil", 1, Ceil),     MATHS("trunc", 1, Trunc),   MATHS("round", 1, Round),
    MATHS("rint", 1, Rint),   MATHS("fmin", 2, Fmin),     MATHS("fmax", 2, Fmax),     MATHS("fdim", 2, Fdim),
    MATHS("fmod", 2, Fmod),   MATHS("fma", 3, Fma),       MATHS("nearbyint", 1, Rint),
    MATHS("copysign", 2, Copysign), MATHS("remainder", 2, Remainder), MATHS("nextafter", 2, Nextafter),
    {"ldexp", make_ldexp, 2, 0},

    {"isnan", make_test, 1, SpvOpIsNan},       {"isinf", make_test, 1, SpvOpIsInf},
    {"isfinite", make_test, 1, SpvOpIsFinite}, {"isnormal", make_test, 1, SpvOpIsNormal},
    {"signbit", make_test, 1, SpvOpSignBitSet},

    {"sum", make_reduction, 1, REDUCE_SUM},
    {"min", make_reduction, 1, REDUCE_MIN},       {"max", make_reduction, 1, REDUCE_MAX},
    {"argmin", make_reduction, 1, REDUCE_ARGMIN}, {"argmax", make_reduction, 1, REDUCE_ARGMAX},

    {"min", make_extreme, 2, REDUCE_MIN}, {"max", make_extreme, 2, REDUCE_MAX},
    {"abs", make_abs, 1, 0},              {"clamp", make_clamp, 3, 0},
};
/* clang-format on */

static bool names_single_form(token name, const function *candidate) {
    bool has_one = candidate->make == make_maths || candidate->make == make_ldexp;
    return has_one && name.start[--name.length] == 'f' && token_is(name, candidate->name);
}

const term *term_call(parser *self, token name, const term *const *arguments, uint32_t count) {
    ir_buffer counts = {0};
    for (const function *each = functions; each < functions + IR_LENGTH(functions); each++) {
        bool is_single = names_single_form(name, each);
        if (!is_single && !token_is(name, each->name)) continue;
        if (each->argument_count == count) return each->make(&(call){self, name, each, arguments, is_single});
        ir_append_format(self->scratch, &counts, "%s%u", counts.size ? " or " : "", each->argument_count);
    }
    if (!counts.size) parser_fail(self, name, "there is no function `%.*s`", TOKEN_TEXT(name));
    parser_fail(self, name, "%.*s() takes %s argument%s, but got %u", TOKEN_TEXT(name), counts.data,
                strcmp(counts.data, "1") == 0 ? "" : "s", count);
}
