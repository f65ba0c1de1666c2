#include "tools/compile/math.h"

#include "tools/compile/edits/lines.h"
#include "tools/compile/edits/marks.h"

#include <string.h>

/* ---- Options ---- */

enum { LOOSE = MATH_LOOSE_DIVISION | MATH_LOOSE_ROOT };

static const struct {
    const char *name;
    unsigned sets, clears;
    const char *for_clang; /* NULL for the name itself */
} options[] = {
    /* OpenCL's, which are also how a mark spells them */
    {"-cl-mad-enable", .sets = MATH_MAD},
    {"-cl-denorms-are-zero", .sets = MATH_FLUSH_DENORMALS},
    {"-cl-fp32-correctly-rounded-divide-sqrt", .sets = MATH_ROUNDED_DIVISION},
    /* clang's */
    {"-ffast-math", .sets = LOOSE},
    {"-Ofast", .sets = LOOSE},
    {"-fno-fast-math", .clears = LOOSE},
    {"-fgpu-flush-denormals-to-zero", .sets = MATH_FLUSH_DENORMALS},
    {"-fdenormal-fp-math=preserve-sign", .sets = MATH_FLUSH_DENORMALS},
    /* nvcc's */
    {"-use_fast_math", .sets = MATH_FLUSH_DENORMALS | LOOSE | MATH_BY_RECIPROCAL, .for_clang = "-D__USE_FAST_MATH__"},
    {"-ftz=true", .sets = MATH_FLUSH_DENORMALS, .for_clang = ""},
    {"-ftz=false", .clears = MATH_FLUSH_DENORMALS, .for_clang = ""},
    {"-prec-div=false", .sets = MATH_LOOSE_DIVISION, .for_clang = ""},
    {"-prec-div=true", .clears = MATH_LOOSE_DIVISION, .for_clang = ""},
    {"-prec-sqrt=false", .sets = MATH_LOOSE_ROOT, .for_clang = ""},
    {"-prec-sqrt=true", .clears = MATH_LOOSE_ROOT, .for_clang = ""},
    {"-fmad=false", .for_clang = "-ffp-contract=off"},
    {"-fmad=true", .for_clang = ""},
};

bool math_take_option(unsigned *math, strings *for_clang, const char *word) {
    for (size_t i = 0; i < LENGTH(options); i++) {
        if (strcmp(word + (options[i].for_clang && starts_with(word, "--")), options[i].name) != 0) continue;
        *math = (*math | options[i].sets) & ~options[i].clears;
        strings_add_words(for_clang, options[i].for_clang ? options[i].for_clang : word);
        return true;
    }
    return false;
}

/* ---- Marks ---- */

/* The other options are read from the flags of instructions, which also follow pragmas and options that take back
 * others. A set of modes has a bit for each row. */
static const struct {
    const char *option, *flags[5];
} modes[] = {
    {"-ffp-contract=fast", {" contract "}},
    {"-cl-no-signed-zeros", {" nsz "}},
    {"-cl-finite-math-only", {" nnan ", " ninf "}},
    {"-cl-unsafe-math-optimizations", {" reassoc ", " nsz ", " arcp ", " afn "}},
};
enum { MODE_SETS = 1 << LENGTH(modes), NO_ARITHMETIC = 2 * MODE_SETS - 1 /* it takes nothing from a set */ };

/* The part of an instruction where it could have flags, if it computes with floats; otherwise nothing. */
static span find_flags(span line) {
    static const char *const operations[] = {"= fadd ", "= fsub ", "= fmul ", "= fdiv ", "= frem ", "= fcmp "};
    static const char *const results[] = {" half @", " float @", " double @", " half> @", " float> @", " double> @"};
    for (size_t i = 0; i < LENGTH(operations); i++)
        if (span_find(line, operations[i])) return line;
    span call = span_until(line.start, "@\n");
    call.length++;
    for (size_t i = 0; i < LENGTH(results); i++)
        if (span_find(call, results[i])) return call;
    return (span){0};
}

static unsigned modes_of_function(const char *definition) {
    unsigned common = NO_ARITHMETIC;
    for (span line = span_until(definition, "\n"); (line = next_in_function(line)).start;) {
        span flags = find_flags(line);
        if (flags.start) common &= MODE_SETS - 1;
        for (size_t i = 0; flags.start && !span_find(flags, " fast ") && i < LENGTH(modes); i++) {
            for (const char *const *flag = modes[i].flags; *flag; flag++)
                if (!span_find(flags, *flag)) common &= ~(1U << i);
        }
    }
    return common;
}

static void mark_with_modes(blob *module, strings *functions, unsigned set, unsigned math) {
    blob name = {0};
    blob_print(&name, "ambi.math"); /* IR_MATH_PREFIX in spirv/ir/ir.h */
    size_t bare = name.size;
    for (size_t i = 0; i < LENGTH(modes); i++)
        if (set & 1U << i) blob_print(&name, " %s", modes[i].option);
    for (size_t i = 0; starts_with(options[i].name, "-cl-"); i++)
        if (math & options[i].sets) blob_print(&name, " %s", options[i].name);
    if (functions->count && name.size > bare) mark_functions(module, functions, name.data);
    blob_free(&name);
}

/* A function may have floats and no instruction with flags. It gets what all the others have. */
void mark_math(blob *module, const blob *code, unsigned math) {
    strings by_set[MODE_SETS] = {{0}}, others = {0};
    unsigned common = NO_ARITHMETIC;
    for (const char *at = code->data; (at = next_function(at));) {
        unsigned set = modes_of_function(at);
        add_function_name(set == NO_ARITHMETIC ? &others : &by_set[set], at);
        common &= set;
    }
    mark_with_modes(module, &others, common == NO_ARITHMETIC ? 0 : common, math);
    strings_free(&others);
    for (unsigned set = 0; set < MODE_SETS; set++) {
        mark_with_modes(module, &by_set[set], set, math);
        strings_free(&by_set[set]);
    }
}

/* ---- Contraction ---- */

/* The backend goes by the name alone, so the intrinsic's ending can stand for the mangled types. */
static bool call_mad(blob *out, const char *line, void *context) {
    (void)context;
    static const char intrinsic[] = "@llvm.fmuladd.";
    const char *name = find_in_code(line, intrinsic), *ending = name ? name + strlen(intrinsic) : NULL;
    if (name)
        blob_print(out, "%.*s@_Z15__spirv_ocl_mad%d%s\n", (int)(name - line), line, span_until(ending, "(").length,
                   ending);
    return name;
}

void loosen_contractions(blob *code) {
    rewrite_lines(code, call_mad, NULL);
}
