#include "tools/compile/cuda.h"

#include "tools/compile/lines.h"

#include <stdlib.h>
#include <string.h>

/* ---- Before the optimiser, which would exploit what C++ leaves undefined ---- */

/* NVIDIA's GPUs shift all bits out where others take the count modulo the width. */
static bool clamp_shift(blob *out, const char *line) {
    const char *operation = instruction_of(line), *count = strstr(operation, ", %");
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

/* A float saturates at 32 or 64 bits, and a narrower integer is the low part of that. */
static bool saturate_conversion(blob *out, const char *line) {
    const char *operation = instruction_of(line), *target = strstr(operation, " to i");
    if (!target || (!starts_with(operation, "fptosi ") && !starts_with(operation, "fptoui "))) return false;
    int bits = (int)strtol(target + strlen(" to i"), NULL, 10), wide = bits < 32 ? 32 : bits;
    span result = span_until(line + 2, " "), name = span_until(operation, " ");
    const char *operand = operation + name.length + 1;
    size_t id = out->size;
    blob_print(out, "  %%saturated.%zu = call i%d @llvm.%.*s.sat(%.*s)\n", id, wide, SPAN(name),
               (int)(target - operand), operand);
    blob_print(out, "  %.*s = %s i%d %%saturated.%zu to i%d\n", SPAN(result), bits < wide ? "trunc" : "bitcast", wide,
               id, bits);
    return true;
}

/* clang makes a kernel's pointer generic by storing it as one type and loading it as another. */
static bool cast_parameter(blob *out, const char *line) {
    static const char store[] = "  store ptr addrspace(1) ";
    if (!starts_with(line, store)) return false;
    span parameter = span_until(line + strlen(store), ",");
    size_t id = out->size;
    blob_print(out, "  %%generic.%zu = addrspacecast ptr addrspace(1) %.*s to ptr addrspace(4)\n", id, SPAN(parameter));
    blob_print(out, "  store ptr addrspace(4) %%generic.%zu%s\n", id, parameter.start + parameter.length);
    return true;
}

/* clang takes a static __constant__ variable for never changing unless host code in the file names it. */
static bool open_constant(blob *out, const char *line) {
    static const char space[] = " addrspace(1) ";
    const char *section = line[0] == '@' ? strstr(line, ", section \"ambi.constant\"") : NULL;
    if (!section) return false;
    const char *kind = strstr(line, space) + strlen(space);
    bool is_closed = starts_with(kind, "constant ") && !strstr(line, " = external ");
    blob_print(out, "%.*s%s%.*s%s\n", (int)(kind - line), line, is_closed ? "externally_initialized " : "",
               (int)(section - kind), kind, strchr(strchr(section, '"') + 1, '"') + 1);
    return true;
}

static bool define_values(blob *out, const char *line) {
    return clamp_shift(out, line) || saturate_conversion(out, line) || cast_parameter(out, line) ||
           open_constant(out, line);
}

/* ---- The optimiser ---- */

/* Unoptimised C++ keeps its pointers in structs, where their address spaces are lost. Inlining and scalar replacement
 * cure that. The other passes write code that the backend gets wrong or that is slower on a GPU, and the driver has its
 * own. clang has no way to name the passes that run, only those that do not. */
static const char optimiser_options[] =
    "-O1 -emit-llvm -S -fno-discard-value-names -mllvm -inline-threshold=2500 -mllvm -opt-disable="
    "alignment-from-assumptions,bdce,constmerge,deadargelim,div-rem-pairs,float2int,globalopt,indvars,inferattrs,"
    "instcombine,ipsccp,libcalls-shrinkwrap,licm,loop-deletion,loop-distribute,loop-idiom,loop-instsimplify,"
    "loop-load-elim,loop-rotate,loop-simplifycfg,loop-sink,loop-unroll,loop-unroll-full,loop-vectorize,memcpyopt,"
    "reassociate,rel-lookup-table-converter,sccp,simple-loop-unswitch,simplifycfg,transform-warning,vector-combine";

/* ---- After it ---- */

/* The backend forbids contraction in every kernel, unless the module has the first of these. The second is the
 * decoration FPRoundingMode RTE, which Ambi takes to mean that an operation is correctly rounded, by itself. */
#define ROUNDED "!999999999"
static const char arithmetic_metadata[] = "!opencl.enable.FP_CONTRACT = !{}\n" ROUNDED " = !{!{i32 39, i32 0}}\n";

static bool must_be_rounded(const char *operation) {
    if (strstr(operation, " fast ")) return false;
    if (starts_with(operation, "fadd ") || starts_with(operation, "fsub ") || starts_with(operation, "fmul "))
        return !strstr(operation, " contract ");
    return (starts_with(operation, "fdiv ") && strstr(operation, " float ")) ||
           strstr(operation, "@_Z16__spirv_ocl_sqrtf(");
}

static bool decorate_arithmetic(blob *out, const char *line) {
    if (!must_be_rounded(instruction_of(line))) return false;
    blob_print(out, "%s, !spirv.Decorations " ROUNDED "\n", line);
    return true;
}

run_result cuda_prepare(const toolchain *tools, const blob *code) {
    blob defined = rewrite_lines(code, define_values);
    run_result result = toolchain_run_on_code(tools, &defined, optimiser_options);
    blob_free(&defined);
    if (!result.succeeded) return result;
    blob marked = rewrite_lines(&result.output, decorate_arithmetic);
    blob_print(&marked, "%s", arithmetic_metadata);
    blob_free(&result.output);
    result.output = marked;
    return result;
}
