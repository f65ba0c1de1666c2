/* Expressions: any text is a mistake with a place, or a kernel that does what its summary says. */
#include "spirv/expression/expression.h"
#include "tests/stress/fuzz/fuzz.h"

#include <string.h>

static const expression_operand operands[] = {
    {"y", TYPE_FLOAT, true, false},  {"d", TYPE_DOUBLE, true, false},  {"s", TYPE_INT64, true, false},
    {"c", TYPE_UINT8, true, false},  {"b", TYPE_BOOL, true, false},    {"h", TYPE_INT16, true, false},
    {"u", TYPE_UINT32, true, false}, {"x", TYPE_FLOAT, true, true},    {"i", TYPE_INT32, true, true},
    {"a", TYPE_FLOAT, false, false}, {"g", TYPE_DOUBLE, false, false}, {"n", TYPE_UINT64, false, false},
    {"k", TYPE_INT8, false, false},  {"w", TYPE_UINT16, false, false}, {"f", TYPE_BOOL, false, false},
};

static void add_seeds(void) {
    static const char *const texts[] = {
        "y = a * x + y",
        "y += x > 0.5f ? sqrtf(x) : -fabs(x) // the rest\n",
        "d = pow(d, g) - M_PI * ldexp(1e-3, k); b = isnan(d) || !f",
        "u ^= (unsigned int)i % 7u << (w & 0x1f); c = ~c / (signed char)index",
        "float t = x - y; y = t; d = sqrt(sum(t * t) / n)",
        "s = argmax(fabs(x)); y[1] = max(x); y[2] += min(i)",
        "h = clamp(h, INT_MIN, 0b101L) /* stays */; b = (bool)abs(k)",
        "y = x / d[0] + x[3]; s[0] = s[1] + 017ull",
        "y = fma(x, 0x1.8p1f, (float)0.1); u = 3e9",
    };
    fuzz_seed_texts(texts, LENGTH(texts));
}

/* clang-format off */
static const char *const words[] = {
    "y", "d", "s", "c", "b", "h", "u", "x", "i", "a", "g", "n", "k", "w", "f", "t", "index", "[0]", "[1]",
    " + d", " - k", " * g", " / i", " % n", " << c", " >> s", " & w", " | b", " ^ u", " && f", " || x", " < a", " >= h",
    " == 1", " != 0.0", " ? y : ", "-", "~", "!", "(", ")", ",", "=", "+=", "/=", ">>=", ";", "/*", "*/", "//", "\n",
    "; y = ", "; d = ", "; b = ", "; s = ", "; c[0] = ", "; double t = ", "double t = d; ", "bool t = g; ",
    "(float)", "(double)", "(bool)", "(char)", "(ushort)", "(long long)", "(size_t)", "unsigned ",
    "sum(", "min(", "max(", "argmin(", "argmax(", "abs(", "clamp(", "fma(", "sinf(", "ldexp(", "signbit(", "sum(b)",
    "0", "1", "-1", "0x80000000", "18446744073709551615u", "72057594037927936", "1e38f", "1e308", "1e-320", ".5", "0x1p",
    "NAN", "INFINITY", "DBL_MAX", "UINT_MAX", "true", "\xc3\xa9", NULL,
};
/* clang-format on */

static void check_arguments(const expression_summary *summary, const spirv_kernel *kernel) {
    uint32_t place = 0;
    for (size_t i = 0; i < LENGTH(operands); i++) {
        const expression_use *use = &summary->uses[i];
        const char *name = operands[i].name;
        REQUIRE_THAT(!use->is_written || (use->is_used && operands[i].is_array && !operands[i].is_const),
                     "`%s` cannot be written", name);
        if (!use->is_used) continue;
        REQUIRE_THAT(place < kernel->arg_count, "`%s` has no parameter", name);
        const spirv_arg *arg = &kernel->args[place++];
        REQUIRE_THAT((arg->kind == SPIRV_ARG_BUFFER) == operands[i].is_array, "`%s` is of the wrong kind", name);
        if (!operands[i].is_array) continue;
        REQUIRE_THAT(!arg->may_write || use->is_written, "the kernel writes `%s` unannounced", name);
        REQUIRE_THAT(!arg->may_read || use->is_read, "the kernel reads `%s` unannounced", name);
    }
    REQUIRE_THAT(kernel->arg_count == place + (summary->has_results ? 3 : 1), "there are parameters to spare");
}

/* For a device that has doubles only if the summary asks for them. */
static void check_printing(const expression_summary *summary, const spirv_module *module) {
    spirv_target target = {.features = summary->needs_doubles ? SPIRV_FEATURE_FP64 : 0, .max_group_size = 256};
    spirv_options options = {.format = SPIRV_FORMAT_OPENCL_C, .target = &target, .buffer_offsets = true};
    spirv_output *output;
    spirv_error error;
    REQUIRE_THAT(spirv_emit(module, &options, &output, &error) == SPIRV_OK, "cannot print: %s", error.message);
    for (uint32_t i = 0; i < spirv_reflect(module)->kernel_count; i++)
        REQUIRE_THAT(output->kernels[i].entry, "a kernel is refused: %s", output->kernels[i].refusal);
    spirv_output_free(output);
}

static void check_kernels(const expression *parsed, expression_layout layout) {
    spirv_output *code;
    spirv_module *module;
    spirv_error error;
    REQUIRE_THAT(expression_emit(parsed, layout, &code, &error) == SPIRV_OK, "cannot emit: %s", error.message);
    REQUIRE_THAT(spirv_read(code->code, code->size, &module, &error) == SPIRV_OK, "unreadable: %s", error.message);
    const expression_summary *summary = expression_summarize(parsed);
    const spirv_reflection *reflection = spirv_reflect(module);
    REQUIRE_THAT(reflection->kernel_count == (summary->has_results ? 2 : 1), "the number of kernels is wrong");
    for (uint32_t i = 0; i < reflection->kernel_count; i++) check_arguments(summary, &reflection->kernels[i]);
    check_printing(summary, module);
    spirv_module_free(module);
    spirv_output_free(code);
}

static bool try_input(const char *text, size_t size) {
    static const expression_layout layouts[] = {
        {64, 256, 1, true, false}, {64, 256, 4, true, true}, {64, 64, 4, false, false}, {32, 1, 1, true, true}};
    expression *parsed;
    size_t position;
    spirv_error error = {""};
    spirv_status status = expression_parse(text, operands, LENGTH(operands), &parsed, &position, &error);
    if (status != SPIRV_OK) {
        REQUIRE_THAT(status == SPIRV_INVALID && !parsed && *error.message && position <= strlen(text),
                     "a mistake lacks its message or its place: %s", error.message);
        return false;
    }
    check_kernels(parsed, layouts[fuzz_hash(text, size) % LENGTH(layouts)]);
    expression_free(parsed);
    return true;
}

const fuzz_parser fuzzed = {add_seeds, try_input, .words = words, .quick_runs = 4000};
