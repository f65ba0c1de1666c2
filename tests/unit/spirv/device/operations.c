/* Single instructions, each with the bits that it must give. Every case runs three ways: on values from memory, on
 * vectors of them, and as a constant operation where SPIR-V allows that. */
#include "tests/unit/spirv/device/device.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define MINUS(number) (0 - UINT64_C(number))

/* Floats, as their bits. */
#define ONE 0x3f800000
#define TWO 0x40000000
#define THREE 0x40400000
#define SIGN 0x80000000
#define INF 0x7f800000
#define QNAN 0x7fc00000
#define HALF_ONE 0x3c00

typedef struct {
    const char *op; /* an opcode, or a function of OpenCL.std in lower case */
    const char *result, *operand;
    uint32_t count;
    uint64_t operands[3], expected;
    const char *decoration;
} operation;

static const operation integers[] = {
    {"IAdd", "i32", "i32", 2, {0x7fffffff, 1}, 0x80000000},
    {"IAdd", "i8", "i8", 2, {200, 100}, 44},
    {"IAdd", "i32", "i32", 2, {MINUS(5), 3}, 0xfffffffe, "NoSignedWrap"},
    {"ISub", "i64", "i64", 2, {UINT64_C(1) << 63, 1}, INT64_MAX},
    {"IMul", "i16", "i16", 2, {0xffff, 0xffff}, 1},
    {"SNegate", "i32", "i32", 1, {0x80000000}, 0x80000000},
    {"Not", "i8", "i8", 1, {0x0f}, 0xf0},
    {"SDiv", "i8", "i8", 2, {MINUS(7), 2}, 0xfd},
    {"UDiv", "i8", "i8", 2, {MINUS(7), 2}, 124},
    {"SMod", "i32", "i32", 2, {MINUS(1), 3}, 2},
    {"SRem", "i32", "i32", 2, {MINUS(1), 3}, 0xffffffff},
    {"SMod", "i16", "i16", 2, {1, MINUS(3)}, 0xfffe},
    {"SMod", "i64", "i64", 2, {MINUS(6), 3}, 0},
    {"UMod", "i32", "i32", 2, {MINUS(1), 7}, 3},
    {"ShiftLeftLogical", "i16", "i16", 2, {0xffff, 15}, 0x8000},
    {"ShiftRightArithmetic", "i8", "i8", 2, {0x80, 3}, 0xf0},
    {"ShiftRightLogical", "i8", "i8", 2, {0x80, 3}, 0x10},
    {"SLessThan", "bool", "i8", 2, {0x80, 1}, 1},
    {"ULessThan", "bool", "i8", 2, {0x80, 1}, 0},
    {"SGreaterThanEqual", "bool", "i64", 2, {1, MINUS(1)}, 1},
    {"LogicalNot", "bool", "bool", 1, {1}, 0},
    {"LogicalNotEqual", "bool", "bool", 2, {1, 0}, 1},
    {"LogicalEqual", "bool", "bool", 2, {1, 1}, 1},
    {"BitReverse", "i32", "i32", 1, {0x12345678}, 0x1e6a2c48},
    {"BitReverse", "i8", "i8", 1, {0x03}, 0xc0},
    {"BitCount", "i32", "i64", 1, {MINUS(2)}, 63},
    {"ctz", "i8", "i8", 1, {0}, 8},
    {"ctz", "i64", "i64", 1, {UINT64_C(1) << 40}, 40},
    {"clz", "i16", "i16", 1, {1}, 15},
    {"s_abs", "i8", "i8", 1, {0x80}, 0x80},
    {"s_upsample", "i16", "i8", 2, {0xff, 0x80}, 0xff80},
    {"s_mul_hi", "i32", "i32", 2, {MINUS(1), 2}, 0xffffffff},
    {"u_mul_hi", "i32", "i32", 2, {MINUS(1), 2}, 1},
    {"s_clamp", "i32", "i32", 3, {MINUS(9), MINUS(2), 5}, 0xfffffffe},

    {"IAdd", "i33", "i33", 2, {0x1ffffffff, 2}, 1},
    {"IMul", "i33", "i33", 2, {0xffffffff, 0xfffffffe}, 0x100000002},
    {"SDiv", "i33", "i33", 2, {MINUS(9), 2}, 0x1fffffffc},
    {"ShiftRightArithmetic", "i24", "i24", 2, {0x800000, 4}, 0xf80000},
    {"SLessThan", "bool", "i3", 2, {7, 1}, 1},
    {"Not", "i2", "i2", 1, {1}, 2},
    {"SConvert", "i64", "i33", 1, {0x100000000}, 0xffffffff00000000},
    {"SConvert", "i7", "i3", 1, {4}, 0x7c},
    {"ConvertSToF", "f32", "i24", 1, {0xffffff}, SIGN | ONE},
    {"s_max", "i12", "i12", 2, {0xfff, 1}, 1},
};

static const operation conversions[] = {
    {"ConvertSToF", "f32", "i32", 1, {MINUS(1)}, SIGN | ONE},
    {"ConvertSToF", "f32", "i8", 1, {MINUS(1)}, SIGN | ONE},
    {"ConvertUToF", "f32", "i32", 1, {MINUS(1)}, 0x4f800000},
    {"ConvertUToF", "f32", "i32", 1, {MINUS(1)}, 0x4f7fffff, "FPRoundingMode RTZ"},
    {"ConvertFToS", "i8", "f32", 1, {SIGN | THREE}, 0xfd},
    {"ConvertFToS", "i32", "f32", 1, {0x40200000}, 2, "FPRoundingMode RTE"},
    {"ConvertFToS", "i32", "f32", 1, {0x40200000}, 3, "FPRoundingMode RTP"},
    {"ConvertFToS", "i32", "f32", 1, {0xc0200000}, 0xfffffffd, "FPRoundingMode RTN"},
    {"ConvertFToU", "i8", "f32", 1, {0x43480000}, 200, "SaturatedConversion"},
    {"ConvertFToU", "i8", "f32", 1, {SIGN | ONE}, 0, "SaturatedConversion"},
    {"ConvertFToS", "i16", "f32", 1, {INF}, 0x7fff, "SaturatedConversion"},
    {"ConvertFToS", "i32", "f32", 1, {QNAN}, 0, "SaturatedConversion"},
    {"SatConvertSToU", "i8", "i32", 1, {200}, 200},
    {"SatConvertSToU", "i8", "i32", 1, {MINUS(1)}, 0},
    {"SatConvertUToS", "i8", "i32", 1, {MINUS(1)}, 127},
    {"SConvert", "i8", "i32", 1, {MINUS(200)}, 0x80, "SaturatedConversion"},
    {"UConvert", "i8", "i32", 1, {300}, 255, "SaturatedConversion"},
    {"SConvert", "i64", "i8", 1, {0x80}, MINUS(128)},
    {"UConvert", "i64", "i8", 1, {0x80}, 128},
    {"FConvert", "f32", "f64", 1, {0x3ff0000010000001}, ONE + 1},
    {"FConvert", "f32", "f64", 1, {0x3ff0000010000001}, ONE, "FPRoundingMode RTZ"},
    {"FConvert", "f16", "f64", 1, {0x3ff0020000000001}, HALF_ONE + 1}, /* by way of a float it would be a tie */
    {"FConvert", "f16", "f32", 1, {ONE + 1}, HALF_ONE + 1, "FPRoundingMode RTP"},
    {"FConvert", "f64", "f16", 1, {1}, 0x3e70000000000000},
    {"ConvertSToF", "f16", "i32", 1, {2049}, 0x6800},
    {"ConvertUToF", "f16", "i64", 1, {MINUS(1)}, 0x7bff, "FPRoundingMode RTZ"},
    {"ConvertFToS", "i16", "f16", 1, {0xc100}, 0xfffd, "FPRoundingMode RTN"},
};

static const operation floats[] = {
    {"FMod", "f32", "f32", 2, {SIGN | ONE, THREE}, TWO},
    {"FRem", "f32", "f32", 2, {SIGN | ONE, THREE}, SIGN | ONE},
    {"FMod", "f32", "f32", 2, {ONE, SIGN | THREE}, SIGN | TWO},
    {"FNegate", "f32", "f32", 1, {0}, SIGN},
    {"FAdd", "f32", "f32", 2, {SIGN, SIGN}, SIGN},
    {"FMul", "f64", "f64", 2, {1, 0x4000000000000000}, 2},
    {"IsNan", "bool", "f64", 1, {0x7ff8000000000000}, 1},
    {"SignBitSet", "bool", "f32", 1, {SIGN}, 1},
    {"Ordered", "bool", "f32", 2, {ONE, QNAN}, 0},
    {"Unordered", "bool", "f32", 2, {ONE, QNAN}, 1},
    {"step", "f32", "f32", 2, {ONE, QNAN}, ONE},
    {"step", "f32", "f32", 2, {TWO, ONE}, 0},
    {"step", "f16", "f16", 2, {HALF_ONE, HALF_ONE}, HALF_ONE},
    {"LessOrGreater", "bool", "f32", 2, {ONE, TWO}, 1},
    {"ilogb", "i32", "f32", 1, {0x3e800000}, 0xfffffffe},

    {"FAdd", "f16", "f16", 2, {0x6800, HALF_ONE}, 0x6800}, /* 2048 + 1 is a tie */
    {"FMul", "f16", "f16", 2, {0x7bff, 0x4000}, 0x7c00},
    {"FDiv", "f16", "f16", 2, {HALF_ONE, 0x4200}, 0x3555},
    {"FMod", "f16", "f16", 2, {0xbc00, 0x4200}, 0x4000},
    {"FNegate", "f16", "f16", 1, {0}, 0x8000},
    {"FOrdLessThan", "bool", "f16", 2, {0x8001, 0}, 1},
    {"IsNormal", "bool", "f16", 1, {0x03ff}, 0},
    {"IsNormal", "bool", "f16", 1, {0x0400}, 1},
    {"fma", "f32", "f32", 3, {0, 0x3f800000, 0x80000000}, 0},          /* 0 + -0 */
    {"fma", "f32", "f32", 3, {0x007fffff, 0xcf000000, 1}, 0x8ffffffe}, /* denormal operands */
    {"fma", "f16", "f16", 3, {0x4200, 0x6156, 0x0001}, 0x6801}, /* 3 * 683 is a tie, which the least half breaks */
    {"nextafter", "f16", "f16", 2, {0, 0xbc00}, 0x8001},
    {"nextafter", "f16", "f16", 2, {0x7bff, 0x7c00}, 0x7c00},
    {"nextafter", "f16", "f16", 2, {0x7c00, 0}, 0x7bff},
    {"nextafter", "f16", "f16", 2, {HALF_ONE, 0}, HALF_ONE - 1},
};

typedef enum { FROM_MEMORY, AS_VECTOR, AS_CONSTANT, WAY_COUNT } way;

typedef struct {
    test_text header, declarations, body;
    uint64_t inputs[1024];
    uint32_t input_count, last_id;
} kernel_text;

static unsigned width_of(const char *type) {
    return *type == 'b' ? 1 : (unsigned)strtoul(type + 1, NULL, 10);
}

/* Writes one instruction and gives its id. */
static const char *add(kernel_text *text, way how, const char *op, const char *type, const char *operands) {
    const char *id = format("%%v%u", ++text->last_id);
    if (how == AS_CONSTANT)
        fprintf(text->declarations.file, "%s = OpSpecConstantOp %%%s %s %s\n", id, type, op, operands);
    else if (*op >= 'a')
        fprintf(text->body.file, "%s = OpExtInst %%%s %%std %s %s\n", id, type, op, operands);
    else
        fprintf(text->body.file, "%s = Op%s %%%s %s\n", id, op, type, operands);
    return id;
}

static const char *make_operand(kernel_text *text, way how, const char *type, uint64_t bits) {
    const char *value = format("%%i64_%" PRIu64, bits);
    if (how != AS_CONSTANT) {
        cr_assert_lt(text->input_count, LENGTH(text->inputs));
        text->inputs[text->input_count] = bits;
        value = add(text, how, "PtrAccessChain", "global_i64", format("%%in %%i32_%u", text->input_count++));
        value = add(text, how, "Load", "i64", value);
    }
    if (*type == 'b') value = add(text, how, "INotEqual", "bool", format("%s %%i64_0", value));
    if (*type != 'b' && width_of(type) != 64) value = add(text, how, "UConvert", format("i%u", width_of(type)), value);
    if (*type == 'f') value = add(text, how, "Bitcast", type, value);
    return how == AS_VECTOR
               ? add(text, how, "CompositeConstruct", format("%sx3", type), format("%s %s %s", value, value, value))
               : value;
}

static void add_case(kernel_text *text, way how, const operation *test, size_t place) {
    const char *operands = "", *type = test->result;
    for (uint32_t i = 0; i < test->count; i++)
        operands = format("%s %s", operands, make_operand(text, how, test->operand, test->operands[i]));
    const char *value = add(text, how, test->op, how == AS_VECTOR ? format("%sx3", type) : type, operands);
    if (test->decoration) fprintf(text->header.file, "OpDecorate %s %s\n", value, test->decoration);

    if (how == AS_VECTOR) value = add(text, how, "CompositeExtract", type, format("%s 2", value));
    if (*type == 'b') value = add(text, FROM_MEMORY, "Select", "i64", format("%s %%i64_1 %%i64_0", value));
    if (*type == 'f') value = add(text, FROM_MEMORY, "Bitcast", format("i%u", width_of(type)), value);
    if (*type != 'b' && width_of(type) != 64) value = add(text, FROM_MEMORY, "UConvert", "i64", value);
    const char *pointer = add(text, FROM_MEMORY, "PtrAccessChain", "global_i64", format("%%out %%i32_%zu", place));
    fprintf(text->body.file, "OpStore %s %s\n", pointer, value);
}

static bool can_run(way how, const operation *test) {
    static const char *const others[] = {"Bit", "Sat", "Is", "Sign", "FOrd", "FUnord", "Ordered", "Unordered", "Less"};
    bool is_constant_operation = !test->decoration && *test->op < 'a';
    for (size_t i = 0; i < LENGTH(others); i++)
        is_constant_operation &= strncmp(test->op, others[i], strlen(others[i])) != 0;
    return how != AS_CONSTANT || is_constant_operation;
}

static void check(const operation *tests, size_t count) {
    static kernel_text text;
    static uint64_t results[1024];
    text_open(&text.header);
    text_open(&text.declarations);
    text_open(&text.body);
    for (size_t i = 0; i < count * WAY_COUNT; i++) {
        if (can_run((way)(i % WAY_COUNT), &tests[i / WAY_COUNT]))
            add_case(&text, (way)(i % WAY_COUNT), &tests[i / WAY_COUNT], i);
    }
    test_source around = {text_close(&text.header), text_close(&text.declarations), NULL};
    test_program program = build(assemble_kernel(around, text_close(&text.body)));
    RUN(&program, "test", RANGE(1, 1), BUFFER(results), BUFFER(text.inputs));
    release(&program);

    static const char *const ways[] = {"from memory", "on vectors", "on constants"};
    for (size_t i = 0; i < count * WAY_COUNT; i++) {
        const operation *test = &tests[i / WAY_COUNT];
        if (!can_run((way)(i % WAY_COUNT), test)) continue;
        cr_expect_eq(results[i], test->expected,
                     "%s of %s 0x%" PRIx64 ", 0x%" PRIx64 " %s gives 0x%" PRIx64 ", not 0x%" PRIx64, test->op,
                     test->operand, test->operands[0], test->operands[1], ways[i % WAY_COUNT], results[i],
                     test->expected);
    }
}

Test(operations, integers_have_no_sign_and_wrap) {
    check(integers, LENGTH(integers));
}

Test(operations, conversions_round_and_saturate) {
    check(conversions, LENGTH(conversions));
}

Test(operations, floats_and_halves_are_exact) {
    check(floats, LENGTH(floats));
}

Test(operations, twelve_comparisons) {
    static const struct {
        const char *name;
        bool when[3]; /* less, equal, greater */
    } relations[] = {{"Equal", {0, 1, 0}},       {"NotEqual", {1, 0, 1}},      {"LessThan", {1, 0, 0}},
                     {"GreaterThan", {0, 0, 1}}, {"LessThanEqual", {1, 1, 0}}, {"GreaterThanEqual", {0, 1, 1}}};
    static const uint64_t pairs[4][2] = {{SIGN | INF, ONE}, {SIGN, 0}, {TWO, ONE}, {ONE, QNAN}};
    operation tests[2 * LENGTH(relations) * LENGTH(pairs)];
    for (size_t i = 0; i < LENGTH(tests); i++) {
        size_t pair = i % 4, relation = i / 4 % LENGTH(relations);
        bool is_unordered = i >= LENGTH(tests) / 2;
        tests[i] = (operation){format("F%s%s", is_unordered ? "Unord" : "Ord", relations[relation].name),
                               "bool",
                               "f32",
                               2,
                               {pairs[pair][0], pairs[pair][1]},
                               pair == 3 ? is_unordered : relations[relation].when[pair],
                               NULL};
    }
    check(tests, LENGTH(tests));
}
