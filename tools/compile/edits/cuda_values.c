#include "tools/compile/edits/cuda_values.h"

#include "tools/compile/edits/lines.h"
#include "tools/compile/math.h"

#include <stdlib.h>
#include <string.h>

/* ---- What C++ leaves undefined ---- */

/* NVIDIA's GPUs shift all bits out where others take the count modulo the width. */
static bool clamp_shift(blob *out, const char *line) {
    const char *operation = operation_of(line), *count = strstr(operation, ", %");
    bool is_arithmetic = starts_with(operation, "ashr ");
    if (!count || (!is_arithmetic && !starts_with(operation, "shl ") && !starts_with(operation, "lshr "))) return false;
    if (strchr(operation, '<')) return false; /* vectors are no part of CUDA */
    int bits = (int)strtol(strstr(operation, " i") + 2, NULL, 10);
    span result = span_until(line + 2, " "), amount = span_until(count + 2, ",");
    size_t id = out->size;
    blob_print(out, "  %%fits.%zu = icmp ult i%d %.*s, %d\n", id, bits, SPAN(amount), bits);
    if (is_arithmetic) {
        blob_print(out, "  %%count.%zu = select i1 %%fits.%zu, i%d %.*s, i%d %d\n", id, id, bits, SPAN(amount), bits,
                   bits - 1);
        blob_print(out, "%.*s, %%count.%zu\n", (int)(count - line), line, id);
    } else {
        blob_print(out, "  %%shifted.%zu = %s\n", id, operation);
        blob_print(out, "  %.*s = select i1 %%fits.%zu, i%d %%shifted.%zu, i%d 0\n", SPAN(result), id, bits, id, bits);
    }
    return true;
}

/* A float saturates at 32 or 64 bits, and a narrower integer is the low part of that. NaN gives 0, or just the highest
 * bit if either type has 64. */
static bool saturate_conversion(blob *out, const char *line) {
    const char *operation = operation_of(line), *target = strstr(operation, " to i");
    if (!target || (!starts_with(operation, "fptosi ") && !starts_with(operation, "fptoui "))) return false;
    int bits = (int)strtol(target + strlen(" to i"), NULL, 10), wide = bits < 32 ? 32 : bits;
    span result = span_until(line + 2, " "), name = span_until(operation, " ");
    span operand = {operation + name.length + 1, (int)(target - operation) - name.length - 1};
    bool keeps_nan = wide == 64 || starts_with(operand.start, "double ");
    size_t id = out->size;
    blob_print(out, "  %%saturated.%zu = call i%d @llvm.%.*s.sat(%.*s)\n", id, wide, SPAN(name), SPAN(operand));
    blob_print(out, "  %%nan.%zu = fcmp %s %.*s, 0.0\n", id, keeps_nan ? "uno" : "false", SPAN(operand));
    blob_print(out, "  %%whole.%zu = select i1 %%nan.%zu, i%d u0x8%0*d, i%d %%saturated.%zu\n", id, id, wide,
               wide / 4 - 1, 0, wide, id);
    blob_print(out, "  %.*s = %s i%d %%whole.%zu to i%d\n", SPAN(result), bits < wide ? "trunc" : "bitcast", wide, id,
               bits);
    return true;
}

static bool define_value(blob *out, const char *line, void *context) {
    (void)context;
    return clamp_shift(out, line) || saturate_conversion(out, line);
}

void define_cuda_values(blob *code) {
    rewrite_lines(code, define_value, NULL);
}

/* ---- Rounding ---- */

/* The backend forbids contraction in every kernel, unless the module has the first of these. The second is the
 * decoration FPRoundingMode RTE, which Ambi takes to mean that an operation is correctly rounded, by itself. */
#define ROUNDED "!999999999"
static const char arithmetic_metadata[] = "!opencl.enable.FP_CONTRACT = !{}\n" ROUNDED " = !{!{i32 39, i32 0}}\n";

/* An operation without the flag `contract` comes from an intrinsic such as __fdiv_rn(), which no option loosens. */
static bool must_be_rounded(const char *operation, unsigned math) {
    if (strstr(operation, " fast ")) return false;
    bool is_lone = !strstr(operation, " contract ");
    if (starts_with(operation, "fdiv ") && strstr(operation, " float "))
        return is_lone || !(math & MATH_LOOSE_DIVISION);
    if (strstr(operation, "@_Z16__spirv_ocl_sqrtf(")) return is_lone || !(math & MATH_LOOSE_ROOT);
    return is_lone &&
           (starts_with(operation, "fadd ") || starts_with(operation, "fsub ") || starts_with(operation, "fmul "));
}

static bool decorate_arithmetic(blob *out, const char *line, void *context) {
    static const char division[] = "fdiv contract float ";
    unsigned math = *(const unsigned *)context;
    const char *operation = operation_of(line);
    if (must_be_rounded(operation, math))
        blob_print(out, "%s, !spirv.Decorations " ROUNDED "\n", line);
    else if ((math & MATH_BY_RECIPROCAL) && starts_with(operation, division))
        blob_print(out, "%.*sfdiv arcp contract float %s\n", (int)(operation - line), line,
                   operation + strlen(division));
    else
        return false;
    return true;
}

void state_cuda_rounding(blob *code, unsigned math) {
    rewrite_lines(code, decorate_arithmetic, &math);
    blob_print(code, "%s", arithmetic_metadata);
}
