/* OpenCL has one name, cl_khr_fp16, for `half` in modules and in source. A program that sees it may use both, so a
 * source that mentions it gets a prelude. That turns the type on in the driver's compiler, which is clang and can do
 * the arithmetic on any processor, and adds the vector types and the math functions.
 *
 * The macro cl_khr_fp16 stays undefined: a source that tests it has a way to do without, and the prelude lacks some of
 * the extension's functions.
 */
#include "tools/layer/half_source.h"

#include "tools/layer/device.h"

#include <stdlib.h>
#include <string.h>

#define EXTENSION "cl_khr_fp16"

/* `begin` makes clang accept an extension that it was not told about. A header may bring a second prelude. */
static const char prelude[] =
    "#if defined __clang__ && !defined cl_khr_fp16 && !defined AMBI_VECTORS /* added by Ambi's layer */\n"
    "#pragma OPENCL EXTENSION cl_khr_fp16 : begin\n"
    "#pragma OPENCL EXTENSION cl_khr_fp16 : end\n"
    "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n"
    "#define AMBI_VECTORS(X, f) X(f, 2) X(f, 3) X(f, 4) X(f, 8) X(f, 16)\n"
    "#define AMBI_TYPE(f, n) typedef half half##n __attribute__((ext_vector_type(n)));\n"
    "#define AMBI_DEFINE static __attribute__((overloadable, unused))\n"
    "#define AMBI_UP(n, x) __builtin_convertvector(x, float##n)\n"
    "#define AMBI_DOWN(n, x) { return __builtin_convertvector(x, half##n); }\n"
    "#define AMBI_V1(f, n) AMBI_DEFINE half##n f(half##n a) AMBI_DOWN(n, f(AMBI_UP(n, a)))\n"
    "#define AMBI_V2(f, n) AMBI_DEFINE half##n f(half##n a, half##n b) \\\n"
    "    AMBI_DOWN(n, f(AMBI_UP(n, a), AMBI_UP(n, b)))\n"
    "#define AMBI_V3(f, n) AMBI_DEFINE half##n f(half##n a, half##n b, half##n c) \\\n"
    "    AMBI_DOWN(n, f(AMBI_UP(n, a), AMBI_UP(n, b), AMBI_UP(n, c)))\n"
    "#define AMBI_1(f) AMBI_DEFINE half f(half a) { return f((float)a); } AMBI_VECTORS(AMBI_V1, f)\n"
    "#define AMBI_2(f) AMBI_DEFINE half f(half a, half b) { return f((float)a, (float)b); } \\\n"
    "    AMBI_VECTORS(AMBI_V2, f)\n"
    "#define AMBI_3(f) AMBI_DEFINE half f(half a, half b, half c) { return f((float)a, (float)b, (float)c); } \\\n"
    "    AMBI_VECTORS(AMBI_V3, f)\n"
    "AMBI_VECTORS(AMBI_TYPE, )\n"
    "AMBI_1(acos) AMBI_1(asin) AMBI_1(atan) AMBI_1(cbrt) AMBI_1(ceil) AMBI_1(cos) AMBI_1(cosh) AMBI_1(erf)\n"
    "AMBI_1(exp) AMBI_1(exp2) AMBI_1(expm1) AMBI_1(fabs) AMBI_1(floor) AMBI_1(log) AMBI_1(log10) AMBI_1(log1p)\n"
    "AMBI_1(log2) AMBI_1(rint) AMBI_1(round) AMBI_1(rsqrt) AMBI_1(sign) AMBI_1(sin) AMBI_1(sinh) AMBI_1(sqrt)\n"
    "AMBI_1(tan) AMBI_1(tanh) AMBI_1(trunc)\n"
    "AMBI_2(atan2) AMBI_2(copysign) AMBI_2(fdim) AMBI_2(fmax) AMBI_2(fmin) AMBI_2(fmod) AMBI_2(hypot) AMBI_2(max)\n"
    "AMBI_2(min) AMBI_2(pow) AMBI_2(remainder) AMBI_2(step)\n"
    "AMBI_3(clamp) AMBI_3(mad) AMBI_3(mix)\n"
    "#pragma OPENCL EXTENSION cl_khr_fp16 : disable\n"
    "#endif\n"
    "#line 1\n";

enum { PRELUDE_LENGTH = sizeof prelude - 1 };

/* Compilers take it only at the very start, so it stays ahead of the prelude. */
static const char byte_order_mark[] = {'\xef', '\xbb', '\xbf'};

static size_t length_of_mark(const char *text, size_t size) {
    bool has_it = size >= sizeof byte_order_mark && memcmp(text, byte_order_mark, sizeof byte_order_mark) == 0;
    return has_it ? sizeof byte_order_mark : 0;
}

static size_t length_of(const char *const *strings, const size_t *lengths, cl_uint index) {
    return lengths && lengths[index] ? lengths[index] : strlen(strings[index]);
}

/* False for arguments that the driver will refuse. */
static bool mentions_half(cl_uint count, const char *const *strings, const size_t *lengths) {
    bool found = false;
    for (cl_uint i = 0; strings && i < count; i++) {
        if (!strings[i]) return false;
        found = found || memmem(strings[i], length_of(strings, lengths, i), EXTENSION, strlen(EXTENSION));
    }
    return found;
}

/* NVIDIA's compiler has `half` of its own, though it does not say so. */
static bool lacks_half(cl_context context) {
    if (!context_is_translated(context)) return false;
    cl_uint count;
    cl_int status;
    cl_device_id *devices = context_devices(context, &count, &status);
    bool lacks = count && !(common_target((device_list){devices, count}).features &
                            (SPIRV_FEATURE_FP16 | SPIRV_FEATURE_INLINE_PTX));
    free(devices);
    return lacks;
}

static cl_program CL_API_CALL create_program_with_source(cl_context context, cl_uint count, const char **strings,
                                                         const size_t *lengths, cl_int *status) {
    if (!mentions_half(count, strings, lengths) || !lacks_half(context))
        return driver.clCreateProgramWithSource(context, count, strings, lengths, status);

    size_t size = PRELUDE_LENGTH;
    for (cl_uint i = 0; i < count; i++) size += length_of(strings, lengths, i);
    char *source = malloc(size);
    if (!source) return with_status(NULL, CL_OUT_OF_HOST_MEMORY, status);
    char *end = source + PRELUDE_LENGTH;
    for (cl_uint i = 0; i < count; i++) end = mempcpy(end, strings[i], length_of(strings, lengths, i));
    size_t mark = length_of_mark(source + PRELUDE_LENGTH, size - PRELUDE_LENGTH);
    memcpy(mempcpy(source, byte_order_mark, mark), prelude, PRELUDE_LENGTH);
    cl_program program = driver.clCreateProgramWithSource(context, 1, (const char **)&source, &size, status);
    free(source);
    return program;
}

cl_int reply_original_source(cl_program program, query_reply reply) {
    size_t size = 0;
    cl_int status = driver.clGetProgramInfo(program, CL_PROGRAM_SOURCE, 0, NULL, &size);
    if (status != CL_SUCCESS || size <= PRELUDE_LENGTH)
        return driver.clGetProgramInfo(program, CL_PROGRAM_SOURCE, reply.capacity, reply.value, reply.size);

    char *source = malloc(size);
    if (!source) return CL_OUT_OF_HOST_MEMORY;
    status = driver.clGetProgramInfo(program, CL_PROGRAM_SOURCE, size, source, NULL);
    if (status == CL_SUCCESS) {
        size_t mark = length_of_mark(source, size - PRELUDE_LENGTH);
        size_t skipped = memcmp(source + mark, prelude, PRELUDE_LENGTH) == 0 ? PRELUDE_LENGTH : 0;
        memcpy(source + skipped, byte_order_mark, mark);
        status = reply_bytes(reply, source + skipped, size - skipped);
    }
    free(source);
    return status;
}

void intercept_half_source(cl_icd_dispatch *table) {
    table->clCreateProgramWithSource = create_program_with_source;
}
