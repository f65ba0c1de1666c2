/* Bodies for the functions of C's <math.h> that a module imports. */
#include "spirv/ir/builder.h"
#include "spirv/read/reader.h"

#include <string.h>

/* A prototype is the result, a colon and the parameters: x is the float or double that the name asks for, i an integer,
 * p a pointer and - nothing. */
typedef struct {
    const char *name; /* of the form for doubles */
    const char *prototype;
    ir_op op;
    ir_value *(*build)(ir_builder *builder, ir_op op, ir_value *const *arguments); /* NULL if `op` is all it takes */
} math_function;

static ir_value *build_rounded_integer(ir_builder *builder, ir_op rounding, ir_value *const *arguments) {
    ir_value *whole = IR_BUILD(builder, rounding, arguments[0]->type, arguments[0]);
    return IR_BUILD(builder, SpvOpConvertFToS, builder->block->function->result, whole);
}

/* OpenCL's exponents are ints. Any larger one has the effect of the largest. */
static ir_value *build_with_exponent(ir_builder *builder, ir_op op, ir_value *const *arguments) {
    ir_value *exponent = IR_BUILD(builder, SpvOpSConvert, ir_int_type(builder->module, 32), arguments[1]);
    exponent->flags |= IR_SATURATED;
    return IR_BUILD(builder, op, arguments[0]->type, arguments[0], exponent);
}

static ir_value *build_sine_and_cosine(ir_builder *builder, ir_op op, ir_value *const *arguments) {
    return ir_build_store(builder, arguments[1], IR_BUILD(builder, op, arguments[0]->type, arguments[0], arguments[2]));
}

static ir_value *build_quiet_nan(ir_builder *builder, ir_op op, ir_value *const *arguments) {
    (void)op;
    (void)arguments;
    const ir_type *type = builder->block->function->result;
    return ir_constant(builder->module, type, type->bits == 32 ? 0x7fc00000 : UINT64_C(0x7ff8) << 48);
}

static const math_function math_functions[] = {
#define SAME(name, prototype, op)                                                                                      \
    { name, prototype, IR_STD(op), NULL }
    SAME("acos", "x:x", Acos),
    SAME("acosh", "x:x", Acosh),
    SAME("acospi", "x:x", Acospi),
    SAME("asin", "x:x", Asin),
    SAME("asinh", "x:x", Asinh),
    SAME("asinpi", "x:x", Asinpi),
    SAME("atan", "x:x", Atan),
    SAME("atan2", "x:xx", Atan2),
    SAME("atan2pi", "x:xx", Atan2pi),
    SAME("atanh", "x:x", Atanh),
    SAME("atanpi", "x:x", Atanpi),
    SAME("cbrt", "x:x", Cbrt),
    SAME("ceil", "x:x", Ceil),
    SAME("copysign", "x:xx", Copysign),
    SAME("cos", "x:x", Cos),
    SAME("cosh", "x:x", Cosh),
    SAME("cospi", "x:x", Cospi),
    SAME("erf", "x:x", Erf),
    SAME("erfc", "x:x", Erfc),
    SAME("exp", "x:x", Exp),
    SAME("exp10", "x:x", Exp10),
    SAME("exp2", "x:x", Exp2),
    SAME("expm1", "x:x", Expm1),
    SAME("fabs", "x:x", Fabs),
    SAME("fdim", "x:xx", Fdim),
    SAME("floor", "x:x", Floor),
    SAME("fma", "x:xxx", Fma),
    SAME("fmax", "x:xx", Fmax),
    SAME("fmin", "x:xx", Fmin),
    SAME("fmod", "x:xx", Fmod),
    SAME("frexp", "x:xp", Frexp),
    SAME("hypot", "x:xx", Hypot),
    SAME("ilogb", "i:x", Ilogb),
    SAME("lgamma", "x:x", Lgamma),
    SAME("lgamma_r", "x:xp", Lgamma_r),
    SAME("log", "x:x", Log),
    SAME("log10", "x:x", Log10),
    SAME("log1p", "x:x", Log1p),
    SAME("log2", "x:x", Log2),
    SAME("logb", "x:x", Logb),
    SAME("modf", "x:xp", Modf),
    SAME("nearbyint", "x:x", Rint),
    SAME("nextafter", "x:xx", Nextafter),
    SAME("pow", "x:xx", Pow),
    SAME("powr", "x:xx", Powr),
    SAME("remainder", "x:xx", Remainder),
    SAME("remquo", "x:xxp", Remquo),
    SAME("rint", "x:x", Rint),
    SAME("round", "x:x", Round),
    SAME("roundeven", "x:x", Rint),
    SAME("rsqrt", "x:x", Rsqrt),
    SAME("sin", "x:x", Sin),
    SAME("sinh", "x:x", Sinh),
    SAME("sinpi", "x:x", Sinpi),
    SAME("sqrt", "x:x", Sqrt),
    SAME("tan", "x:x", Tan),
    SAME("tanh", "x:x", Tanh),
    SAME("tanpi", "x:x", Tanpi),
    SAME("tgamma", "x:x", Tgamma),
    SAME("trunc", "x:x", Trunc),
#undef SAME
    {"ldexp", "x:xi", IR_STD(Ldexp), build_with_exponent},
    {"llrint", "i:x", IR_STD(Rint), build_rounded_integer},
    {"llround", "i:x", IR_STD(Round), build_rounded_integer},
    {"lrint", "i:x", IR_STD(Rint), build_rounded_integer},
    {"lround", "i:x", IR_STD(Round), build_rounded_integer},
    {"nan", "x:p", SpvOpNop, build_quiet_nan},
    {"scalbln", "x:xi", IR_STD(Ldexp), build_with_exponent},
    {"scalbn", "x:xi", IR_STD(Ldexp), build_with_exponent},
    {"sincos", "-:xpp", IR_STD(Sincos), build_sine_and_cosine},
};

/* The width of the numbers that `name` takes, if it is a form of this function; otherwise 0. The form for floats has an
 * f after the first word: sinf, lgammaf_r. LLVM's intrinsics name their types: llvm.ldexp.f32.i32. */
static uint32_t width_of_form(const math_function *row, const char *name) {
    const char *intrinsic = read_after_prefix(name, "llvm."),
               *types = intrinsic ? read_after_prefix(intrinsic, row->name) : NULL;
    if (types && *types == '.') return strstr(types, ".f32") ? 32 : 64;
    size_t word = strcspn(row->name, "_");
    if (strcmp(name, row->name) == 0) return 64;
    bool is_for_floats = strncmp(name, row->name, word) == 0 && name[word] == 'f';
    return is_for_floats && strcmp(name + word + 1, row->name + word) == 0 ? 32 : 0;
}

bool read_provide_math(ir_function *import, const char *name) {
    for (const math_function *row = math_functions; row < math_functions + IR_LENGTH(math_functions); row++) {
        uint32_t width = width_of_form(row, name);
        if (!width || !read_has_prototype(import, row->prototype, width)) continue;
        ir_builder builder = ir_at_end(ir_add_block(import));
        ir_values given = import->parameters;
        ir_build_return(&builder, row->build ? row->build(&builder, row->op, given.items)
                                             : ir_build(&builder, row->op, import->result, given.count, given.items));
        return true;
    }
    return false;
}
