/* The parser and the builder without a driver: any text gives a valid module or a mistake with a place. */
#include "base/numbers.h"
#include "spirv/expression/expression.h"
#include "tests/support/system.h"

#include <criterion/criterion.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define PICK(array) (array)[(size_t)nrand48(seed) % COUNT_OF(array)]

/* Their names are no part of the code, whatever they mean in OpenCL C. */
static const expression_operand operands[] = {
    {"y", TYPE_FLOAT, true, false},    {"kernel", TYPE_DOUBLE, true, false},
    {"s", TYPE_INT64, true, false},    {"get_global_id", TYPE_UINT8, true, false},
    {"b", TYPE_BOOL, true, false},     {"i", TYPE_INT16, true, true},
    {"a", TYPE_FLOAT, false, false},   {"n", TYPE_UINT32, false, false},
    {"flag", TYPE_BOOL, false, false},
};

static unsigned short seed[3] = {1, 2, 3};

/* NULL for a mistake. */
static spirv_output *compile(const char *text, expression_layout layout) {
    expression *parsed;
    size_t position;
    spirv_error error;
    spirv_status status = expression_parse(text, operands, COUNT_OF(operands), &parsed, &position, &error);
    if (status != SPIRV_OK) {
        if (status != SPIRV_INVALID || position > strlen(text)) cr_assert_fail("%s: %s", text, error.message);
        return NULL;
    }
    spirv_output *code;
    spirv_module *module;
    if (expression_emit(parsed, layout, &code, &error) != SPIRV_OK ||
        spirv_read(code->code, code->size, &module, &error) != SPIRV_OK)
        cr_assert_fail("%s: %s", text, error.message);
    cr_assert_eq(spirv_reflect(module)->kernel_count, expression_summarize(parsed)->has_results ? 2 : 1, "%s", text);
    spirv_module_free(module);
    expression_free(parsed);
    return code;
}

/* Each # of a pattern becomes a random value. */
static char *expand(char *end, const char *pattern, int depth) {
    static const char *const leaves[] = {"y",  "kernel", "get_global_id", "b",    "i",    "a",
                                         "n",  "flag",   "index",         "i[3]", "s[1]", "0",
                                         "-1", "7u",     "2.5f",          "1e9",  "true", "3L"};
    static const char *const branches[] = {"# + #",
                                           "# * #",
                                           "# / #",
                                           "((int)(#) % (ulong)(#))",
                                           "((char)(#) << (long)(#))",
                                           "# < #",
                                           "# == #",
                                           "# && #",
                                           "!#",
                                           "-(#)",
                                           "~(bool)(#)",
                                           "(# ? # : #)",
                                           "(uchar)#",
                                           "(float)#",
                                           "(#)",
                                           "abs(#)",
                                           "min(#, #)",
                                           "clamp(#, #, #)",
                                           "sqrtf(#)",
                                           "fma(#, #, #)",
                                           "ldexp(#, #)",
                                           "isnan(#)"};
    for (; *pattern; pattern++) {
        if (*pattern == '#')
            end = expand(end, depth > 0 ? PICK(branches) : PICK(leaves), depth - 1 - (int)(nrand48(seed) % 2));
        else
            *end++ = *pattern;
    }
    *end = '\0';
    return end;
}

static void random_text(char *text) {
    static const char *const statements[] = {"y = #",
                                             "b = #; kernel += #",
                                             "short t = #; get_global_id -= t",
                                             "s = sum(#) + argmin(#)",
                                             "y *= #; s[2] = max(#)",
                                             "s[0] += n; b = #",
                                             "double t = min(#); s = t > 0 ? argmax(#) : s[1]"};
    expand(text, PICK(statements), 3);
}

Test(texts, that_are_right_give_valid_modules_in_every_layout) {
    static const expression_layout layouts[] = {{64, 256, 1, .is_aligned = true},
                                                {64, 256, 4, .is_aligned = true},
                                                {64, 64, 4, .is_for_cpu = true},
                                                {32, 1, 4, .is_aligned = true}};
    for (int round = 0; round < 400; round++) {
        char text[8192];
        random_text(text);
        spirv_output *code = compile(text, PICK(layouts));
        cr_assert_not_null(code, "%s was refused", text);
        spirv_output_free(code);
    }
}

Test(texts, need_doubles_for_an_operand_that_nothing_depends_on) {
    expression *parsed;
    size_t position;
    cr_assert_eq(expression_parse("y = kernel; y = 1", operands, COUNT_OF(operands), &parsed, &position, NULL),
                 SPIRV_OK);
    cr_expect(expression_summarize(parsed)->needs_doubles);
    cr_expect_eq(expression_summarize(parsed)->double_position, 4);
    expression_free(parsed);
}

Test(texts, mean_the_same_with_decimal_commas) {
    static const char text[] = "y = 1.5f * pow(2,5) + 0.25e1";
    expression_layout layout = {64, 256, 1, .is_aligned = true};
    spirv_output *plain = compile(text, layout);
    setenv("LOCPATH", LOCALES, 1);
    cr_assert(setlocale(LC_NUMERIC, COMMA_LOCALE) && strtod("0,5", NULL) == 0.5);
    spirv_output *with_commas = compile(text, layout);
    cr_assert(plain && with_commas && plain->size == with_commas->size);
    cr_assert_arr_eq(plain->code, with_commas->code, plain->size);
    spirv_output_free(plain);
    spirv_output_free(with_commas);
}

/* ---- The limits that docs/expressions.md states ---- */

TestSuite(limits, .init = cap_resources);

/* `s = `, then `before` so many times, then `a`, then `after` as often. The caller frees it. */
static char *repeated(const char *before, size_t count, const char *after) {
    char *text = malloc(count * (strlen(before) + strlen(after)) + sizeof "s = a"), *end = stpcpy(text, "s = ");
    for (size_t i = 0; i < count; i++) end = stpcpy(end, before);
    end = stpcpy(end, "a");
    for (size_t i = 0; i < count; i++) end = stpcpy(end, after);
    return text;
}

Test(limits, hold_just_past_them_and_far_past_them) {
    static const struct {
        const char *before, *after;
        size_t most;
        const char *refusal;
    } cases[] = {
        {"(", ")", 128, "limit of 128 levels"},
        {"- ", "", 128, "limit of 128 levels"},
        {"(int)", "", 128, "limit of 128 levels"},
        {"sin(", ")", 128, "limit of 128 levels"},
        {"b ? y : ", "", 128, "limit of 128 levels"},
        {"n || n && n | n ^ n & n == n < n << n + n * (bool)(", ")", 64, "limit of 128 levels"},
        {"y + ", "", 4093, "limit of 4096 values and operations"},
        {"sum(y) + ", "", 8, "limit of 8 reductions"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char *text = repeated(cases[i].before, cases[i].most, cases[i].after);
        spirv_output *code = compile(text, (expression_layout){64, 256, 4, .is_aligned = true});
        cr_expect_not_null(code, "%zu times %s was refused", cases[i].most, cases[i].before);
        spirv_output_free(code);
        free(text);
        for (size_t excess = 1; excess <= 1000000; excess *= 1000000) {
            expression *parsed;
            size_t position;
            spirv_error error = {""};
            text = repeated(cases[i].before, cases[i].most + excess, cases[i].after);
            expression_parse(text, operands, COUNT_OF(operands), &parsed, &position, &error);
            cr_expect(strstr(error.message, cases[i].refusal), "%s: %s", cases[i].before, error.message);
            free(text);
        }
    }
}
