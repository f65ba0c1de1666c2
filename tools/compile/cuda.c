#include "tools/compile/cuda.h"

#include "tools/compile/edits/constants.h"
#include "tools/compile/edits/copies.h"
#include "tools/compile/edits/lines.h"
#include "tools/compile/edits/pointers.h"
#include "tools/compile/math.h"

#include <stdlib.h>
#include <string.h>

/* ---- Kernels, which ambi/device/cuda/host_defines.h leaves as plain functions ---- */

#define GENERIC "ptr addrspace(4) "
#define GLOBAL "ptr addrspace(1) "

static void overwrite(char *text, const char *old, const char *with) {
    while ((text = find_in_code(text, old)))
        for (const char *letter = with; *letter; letter++) *text++ = *letter;
}

/* The kernel's pointers become global. `head` keeps its first line, with a comma after every parameter. */
static bool declare_kernel(blob *out, const char *line, blob *head) {
    static const char function[] = " spir_func ";
    blob_free(head);
    const char *convention = strstr(line, function);
    if (!convention || !find_in_code(line, " section \"ambi.kernel\"")) return false;
    blob_print(head, "%.*s spir_kernel %s\n", (int)(convention - line), line, convention + strlen(function));
    overwrite(head->data, GENERIC, GLOBAL);
    blob_append(out, head->data, head->size);
    overwrite(head->data, ")", ",");
    return true;
}

/* All that unoptimised code does with a parameter is to store it. */
static bool make_kernels(blob *out, const char *line, void *context) {
    static const char store[] = "  store " GENERIC;
    blob *head = context, mention = {0};
    if (starts_with(line, "define ")) return declare_kernel(out, line, head);
    if (!head->data || !starts_with(line, store) || line[strlen(store)] != '%') return false;
    span value = span_until(line + strlen(store), ",");
    blob_print(&mention, " %.*s,", SPAN(value));
    bool is_parameter = strstr(head->data, mention.data);
    blob_free(&mention);
    if (!is_parameter) return false;
    size_t id = out->size;
    blob_print(out, "  %%generic.%zu = addrspacecast " GLOBAL "%.*s to " GENERIC "\n", id, SPAN(value));
    blob_print(out, "%s%%generic.%zu%s\n", store, id, value.start + value.length);
    return true;
}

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

/* A float saturates at 32 or 64 bits, and a narrower integer is the low part of that. NaN gives 0, or just the highest
 * bit if either type has 64. */
static bool saturate_conversion(blob *out, const char *line) {
    const char *operation = instruction_of(line), *target = strstr(operation, " to i");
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

/* A local array gets its first values from a twin in constant memory, as in OpenCL C, where a driver can fold them. The
 * optimiser drops whichever of the two is not used. */
static bool copy_from_constant(blob *out, const char *line) {
    static const char table[] = "@__const.", space[] = " addrspace(1) ";
    const char *name = strstr(line, table), *at = name ? strstr(line, space) : NULL;
    if (!at || (name != line && !starts_with(line, "  call void @llvm.memcpy.p4.p1."))) return false;
    const char *after = at + strlen(space);
    if (name == line) {
        blob_print(out, "%s\n@twin%.*s addrspace(2) %s\n", line, (int)(at - line - 1), line + 1, after);
        return true;
    }
    const char *operands = strchr(line, '(');
    if (span_until(after, "(,").length < name - after) return false; /* the source is an expression */
    blob_print(out, "  call void @llvm.memcpy%.*s addrspace(2) %.*s@twin%s\n", (int)(at - operands), operands,
               (int)(name - after), after, name + 1);
    return true;
}

static bool define_values(blob *out, const char *line, void *context) {
    (void)context;
    return clamp_shift(out, line) || saturate_conversion(out, line) || copy_from_constant(out, line);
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

/* The intrinsics that name their rounding forbid contraction, which tells their operations from those that an option
 * loosens. */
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
    const char *operation = instruction_of(line);
    if (must_be_rounded(operation, math))
        blob_print(out, "%s, !spirv.Decorations " ROUNDED "\n", line);
    else if ((math & MATH_BY_RECIPROCAL) && starts_with(operation, division))
        blob_print(out, "%.*sfdiv arcp contract float %s\n", (int)(operation - line), line,
                   operation + strlen(division));
    else
        return false;
    return true;
}

run_result cuda_prepare(const toolchain *tools, blob *code, unsigned math) {
    blob head = {0};
    rewrite_lines(code, make_kernels, &head);
    blob_free(&head);
    rewrite_lines(code, define_values, NULL);
    choose_members_by_halves(code);
    run_result result = toolchain_run_on_code(tools, code, optimiser_options);
    if (!result.succeeded) return result;
    rewrite_lines(&result.output, decorate_arithmetic, &math);
    align_copies(&result.output);
    simplify_constants(&result.output);
    blob_print(&result.output, "%s", arithmetic_metadata);
    return result;
}

/* ---- What Ambi does not offer ---- */

const char *cuda_explain(const char *messages) {
    static const char libraries[] = "it uses one of NVIDIA's libraries, which only NVIDIA's toolkit has";
    static const char textures[] = "textures and surfaces are not supported; read through a pointer";
    static const struct {
        const char *complaint, *names, *reason;
    } causes[] = {
        {"'",
         "cub/ cuda/ cuda_fp8 cuda_pipeline cublas cudnn cufft curand cusolver cusparse cute/ cutlass/ nccl npp nvml "
         "nvrtc nvToolsExt nvtx thrust/",
         libraries},
        {"'", "mma.h'", "tensor cores are not supported"},
        {"unknown type name '", "cudaTexture cudaSurface", textures},
        {"use of undeclared identifier '", "cudaReadMode tex1D tex2D tex3D surf1D surf2D surf3D", textures},
        {"no template named '", "texture", textures},
        {"put constraint ", "'", "it has inline PTX, which SPIR-V cannot hold; write it in C++ or with intrinsics"},
        {"kernel launch from ", "__", "a kernel cannot launch another"},
    };
    const char *reason = NULL;
    for (size_t i = 0; i < LENGTH(causes) && !reason; i++) {
        strings texts = {0};
        strings_add_words(&texts, causes[i].names);
        for (size_t n = 0, count = texts.count; n < count; n++)
            if (strstr(messages, strings_add(&texts, "%s%s", causes[i].complaint, texts.items[n])))
                reason = causes[i].reason;
        strings_free(&texts);
    }
    return reason;
}
