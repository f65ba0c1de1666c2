/* What producers other than OpenCL C's write, as assembly. tests/producers has the real ones. */
#include "tests/unit/spirv/device/device.h"

#include <criterion/redirect.h>
#include <math.h>
#include <string.h>

static void run_test(test_binary binary, spirv_options options, void *out, void *in, size_t size) {
    test_program program = build_with(binary, options);
    RUN(&program, "test", RANGE(1, 1), ((test_argument){TEST_BUFFER, out, size}),
        ((test_argument){TEST_BUFFER, in, size}));
    release(&program);
}

static void expect_results(test_source around, const char *body, const uint64_t *wanted, size_t count) {
    uint64_t out[8] = {0}, in[8] = {0, 1, 2};
    run_test(assemble_kernel(around, body), (spirv_options){0}, out, in, sizeof out);
    for (size_t i = 0; i < count; i++) cr_expect_eq(out[i], wanted[i], "result %zu is %#lx", i, out[i]);
}

/* Stores %name, an integer that is narrower than 64 bits. */
static const char *give(int place, const char *name) {
    return format(
        "%%p%d = OpPtrAccessChain %%global_i64 %%out %%i32_%d %%w%d = OpUConvert %%i64 %%%s OpStore %%p%d %%w%d\n",
        place, place, place, name, place, place);
}

static const char *import_function(const char *name, const char *result, const char *const *parameters) {
    const char *types = "", *list = "";
    for (int i = 0; parameters[i]; i++) {
        types = format("%s %%%s", types, parameters[i]);
        list = format("%s %%_%s_%d = OpFunctionParameter %%%s", list, name, i, parameters[i]);
    }
    return format("%%_%s_type = OpTypeFunction %%%s%s\n%%_%s = OpFunction %%%s None %%_%s_type%s OpFunctionEnd\n", name,
                  result, types, name, result, name, list);
}

static void add_import(test_source *source, const char *name, const char *result, const char *const *parameters) {
    source->header = format("%s OpDecorate %%_%s LinkageAttributes \"%s\" Import\n", source->header, name, name);
    source->declarations = format("%s%s", source->declarations, import_function(name, result, parameters));
}
#define IMPORT(source, name, result, ...) add_import(source, name, result, (const char *[]){__VA_ARGS__, NULL})

/* A read-only array in global memory, as CUDA and SYCL have their literals, and %name, a generic pointer to it. */
static void add_literal(test_source *source, const char *name, const char *text) {
    const char *bytes = "";
    for (size_t i = 0; i <= strlen(text); i++) bytes = format("%s %%i8_%d", bytes, text[i]);
    source->header = format("%s OpDecorate %%_%s Constant\n", source->header, name);
    source->declarations = format(
        "%s%%_t%s = OpTypeArray %%i8 %%i32_%zu %%_p%s = OpTypePointer CrossWorkgroup %%_t%s\n"
        "%%_c%s = OpConstantComposite %%_t%s%s %%_%s = OpVariable %%_p%s CrossWorkgroup %%_c%s\n"
        "%%%s = OpSpecConstantOp %%generic_i8 PtrCastToGeneric %%_%s\n",
        source->declarations, name, strlen(text) + 1, name, name, name, name, bytes, name, name, name, name, name);
}

static void expect_output(test_source around, const char *body, const char *wanted) {
    cr_redirect_stdout();
    expect_results(around, body, (uint64_t[]){0}, 1);
    fclose(stdout);
    char text[200] = "";
    cr_expect(fread(text, 1, sizeof text - 1, cr_get_redirected_stdout()));
    cr_expect_str_eq(text, wanted, "it printed: %s", text);
}

Test(constructs, libm_gives_the_hosts_values_for_floats_and_doubles) {
#define ONE(name)                                                                                                      \
    { #name, name, NULL }
#define TWO(name)                                                                                                      \
    { #name, NULL, name }
    static const struct {
        const char *name;
        double (*one)(double), (*two)(double, double);
    } functions[] = {
        ONE(acos),  ONE(asin),      ONE(asinh),     ONE(atan),      ONE(atanh), ONE(cbrt), ONE(ceil),   ONE(cos),
        ONE(cosh),  ONE(erf),       ONE(erfc),      ONE(exp),       ONE(exp10), ONE(exp2), ONE(expm1),  ONE(fabs),
        ONE(floor), ONE(log),       ONE(log10),     ONE(log1p),     ONE(log2),  ONE(logb), ONE(lgamma), ONE(rint),
        ONE(round), ONE(sin),       ONE(sinh),      ONE(nearbyint), ONE(sqrt),  ONE(tan),  ONE(tanh),   ONE(tgamma),
        ONE(trunc), TWO(atan2),     TWO(fdim),      TWO(copysign),  TWO(fmax),  TWO(fmin), TWO(fmod),   TWO(hypot),
        TWO(pow),   TWO(remainder), TWO(nextafter),
    };
    test_source source = {"", ""};
    const char *body =
        "%x = OpLoad %f64 %in %y = OpFSub %f64 %x %f64_1 %xf = OpFConvert %f32 %x %yf = OpFConvert %f32 %y\n";
    for (size_t i = 0; i < 2 * LENGTH(functions); i++) {
        bool is_float = i % 2, takes_two = functions[i / 2].two;
        const char *type = is_float ? "f32" : "f64", *suffix = is_float ? "f" : "";
        const char *name = format("%s%s%s", i % 3 ? "" : "__devicelib_", functions[i / 2].name, suffix);
        IMPORT(&source, name, type, type, takes_two ? type : NULL);
        body = format("%s%%r%zu = OpFunctionCall %%%s %%_%s %%x%s %s%s %%w%zu = OpFConvert %%f64 %%r%zu\n"
                      "%%p%zu = OpPtrAccessChain %%global_i64 %%out %%i32_%zu OpStore %%p%zu %%w%zu\n",
                      body, i, type, name, suffix, takes_two ? "%y" : "", takes_two ? suffix : "", i, i, i, i, i, i);
    }
    double out[2 * LENGTH(functions)] = {0}, in[2 * LENGTH(functions)] = {0.625};
    run_test(assemble_kernel(source, body), (spirv_options){0}, out, in, sizeof out);
    for (size_t i = 0; i < LENGTH(out); i++) {
        double wanted = functions[i / 2].two ? functions[i / 2].two(0.625, -0.375) : functions[i / 2].one(0.625);
        cr_expect_float_eq(out[i], wanted, i % 2 ? 1e-5 : 1e-13, "%s gives %.17g", functions[i / 2].name, out[i]);
    }
}

Test(constructs, libm_takes_integers_and_pointers) {
    test_source source = {"", ""};
    IMPORT(&source, "lroundf", "i32", "f32");
    IMPORT(&source, "scalblnf", "f32", "f32", "i64");
    IMPORT(&source, "sincosf", "void", "f32", "generic_f32", "generic_f32");
    IMPORT(&source, "frexp", "f64", "f64", "global_i32");
    expect_results(source,
                   format("%%s = OpVariable %%private_f32 Function %%c = OpVariable %%private_f32 Function\n"
                          "%%e = OpFunctionCall %%f64 %%_frexp %%f64_12 %%out\n"
                          "%%half = OpFDiv %%f32 %%f32_5 %%f32_2 %%rounded = OpFunctionCall %%i32 %%_lroundf %%half\n"
                          "%%huge = OpFunctionCall %%f32 %%_scalblnf %%f32_1 %%i64_0x100000001\n"
                          "%%v = OpFunctionCall %%void %%_sincosf %%f32_0 %%s %%c %%cosine = OpLoad %%f32 %%c\n"
                          "%%b2 = OpBitcast %%i32 %%huge %%b3 = OpBitcast %%i32 %%cosine %s%s%s",
                          give(1, "rounded"), give(2, "b2"), give(3, "b3")),
                   (uint64_t[]){4, 3, 0x7f800000, 0x3f800000}, 4);
}

Test(constructs, memory_and_strings) {
    test_source source = {"", ""};
    add_literal(&source, "abc", "abc");
    add_literal(&source, "abd", "abd");
    IMPORT(&source, "memset", "generic_i8", "generic_i8", "i32", "i64");
    IMPORT(&source, "__devicelib_memcpy", "generic_i8", "generic_i8", "generic_i8", "i64");
    IMPORT(&source, "memmove", "generic_i8", "generic_i8", "generic_i8", "i64");
    IMPORT(&source, "strlen", "i32", "generic_i8");
    IMPORT(&source, "memcmp", "i32", "generic_i8", "generic_i8", "i64");
    IMPORT(&source, "strcmp", "i32", "generic_i8", "generic_i8");
    expect_results(source,
                   format("%%a = OpFunctionCall %%generic_i8 %%_memset %%out %%i32_0x1ee %%i64_7\n"
                          "%%b = OpFunctionCall %%generic_i8 %%___devicelib_memcpy %%a %%abc %%i64_3\n"
                          "%%next = OpPtrAccessChain %%generic_i8 %%b %%i32_1\n"
                          "%%c = OpFunctionCall %%generic_i8 %%_memmove %%next %%b %%i64_3\n"
                          "%%length = OpFunctionCall %%i32 %%_strlen %%c\n"
                          "%%same = OpFunctionCall %%i32 %%_memcmp %%abc %%abd %%i64_2\n"
                          "%%after = OpFunctionCall %%i32 %%_strcmp %%abd %%abc %s%s%s",
                          give(1, "length"), give(2, "same"), give(3, "after")),
                   (uint64_t[]){0xeeeeee63626161, 6, 0, 1}, 4);
}

/* The assembler knows neither instruction, so they are words: OpConvertFToBF16INTEL and OpConvertBF16ToFINTEL. */
Test(constructs, bfloat16_rounds_to_nearest_even) {
    static const char *const body =
        "%four = OpLoad %f32x4 %in Aligned 8 OpNop !0x417e4 %i16x4 %narrow %four %o = OpCopyObject %global_i64 %out\n"
        "OpStore %o %narrow Aligned 8 %first = OpCompositeExtract %i16 %narrow 1 OpNop\n"
        "!0x417e5 %f32 %wide %first\n"
        "%p = OpPtrAccessChain %global_i64 %out %i32_1 OpStore %p %wide";
    uint32_t in[4] = {0x3f808000, 0x3f818000, 0x7f7fffff, 0x7f800001};
    uint64_t out[2] = {0};
    run_test(assemble_kernel((test_source){0}, body), (spirv_options){0}, out, in, sizeof out);
    cr_expect_eq(out[0], 0x7fc07f803f823f80, "%#lx", out[0]);
    cr_expect_eq(out[1], 0x3f820000, "%#lx", out[1]);
}

/* The words are an OpTypeFloat with that encoding. */
Test(constructs, the_type_bfloat16_converts) {
    expect_results((test_source){.declarations = "%before = OpTypeSampler !0x40016 %bfloat !16 !0"},
                   format("%%narrow = OpFConvert %%bfloat %%f32_259 %%wide = OpFConvert %%f32 %%narrow\n"
                          "%%number = OpConvertFToU %%i32 %%wide %s",
                          give(0, "number")),
                   (uint64_t[]){260}, 1);
}

Test(constructs, printf_takes_cs_formats_from_global_memory) {
    test_source source = {"", ""};
    add_literal(&source, "text", "%s %s %lld %zu %*d %Lf [%5.2s]\n");
    add_literal(&source, "yes", "yes");
    add_literal(&source, "no", "no");
    expect_output(
        source,
        "%zero = OpLoad %i64 %in %is_zero = OpIEqual %bool %zero %i64_0\n"
        "%chosen = OpSelect %generic_i8 %is_zero %no %yes %unknown = OpPtrAccessChain %generic_i8 %yes %zero\n"
        "%r = OpExtInst %i32 %std printf %text %yes %chosen %i64_m5000000000 %i64_8 %i32_3 %i32_7 %f64_2 %unknown",
        "yes no -5000000000 8   7 2.000000 [   ye]\n");
}

/* As under the layer, whose kernels have no record. Triton goes on after the call. */
Test(constructs, an_assertion_is_printed_and_stops_its_work_item) {
    test_source source = {"", ""};
    add_literal(&source, "text", "100%d");
    add_literal(&source, "name", "k.py");
    IMPORT(&source, "__devicelib_assert_fail", "void", "generic_i8", "generic_i8", "i32", "generic_i8", "i64");
    expect_output(
        source,
        "%v = OpFunctionCall %void %___devicelib_assert_fail %text %name %i32_9 %name %i64_0 OpStore %out %i64_1",
        "work-item (0, 0, 0) failed the assertion `100%d`, at k.py:9 in k.py\n");
}

Test(constructs, a_local_variable_may_start_as_undefined_parts) {
    test_source source = {
        .declarations =
            "%pair = OpTypeStruct %i32 %i64 %pairs = OpTypeArray %pair %i32_2 %place = OpTypePointer Workgroup %pairs\n"
            "%u32 = OpUndef %i32 %u64 = OpUndef %i64 %one = OpConstantComposite %pair %u32 %u64\n"
            "%both = OpConstantComposite %pairs %one %one %tile = OpVariable %place Workgroup %both",
    };
    expect_results(
        source,
        "%p = OpAccessChain %local_i64 %tile %i32_1 %i32_1 OpStore %p %i64_7 %v = OpLoad %i64 %p OpStore %out %v",
        (uint64_t[]){7}, 1);
}

/* ---- Function pointers ---- */

#define FUNCTION_TYPES "%step = OpTypeFunction %i64 %i64 %code = OpTypePointer CodeSectionINTEL %step\n"

/* Its kernel stores the address of a function that multiplies. */
static test_binary storer(const char *kernel, int factor) {
    return assemble((test_source){
        format("OpEntryPoint Kernel %%store \"%s\"", kernel),
        FUNCTION_TYPES "%kernel = OpTypeFunction %void %global_i64\n"
                       "%address = OpConstantFunctionPointerINTEL %code %scale",
        format("%%scale = OpFunction %%i64 None %%step %%x = OpFunctionParameter %%i64\n"
               "%%a = OpLabel %%y = OpIMul %%i64 %%x %%i64_%d OpReturnValue %%y OpFunctionEnd\n"
               "%%store = OpFunction %%void None %%kernel %%out = OpFunctionParameter %%global_i64\n"
               "%%b = OpLabel %%bits = OpConvertPtrToU %%i64 %%address OpStore %%out %%bits OpReturn OpFunctionEnd",
               factor),
    });
}

static test_binary link_to_file(test_binary first, test_binary second) {
    spirv_module *parts[2], *linked;
    spirv_output *output;
    spirv_error error;
    cr_assert_eq(spirv_read(first.bytes, first.size, &parts[0], &error), SPIRV_OK, "%s", error.message);
    cr_assert_eq(spirv_read(second.bytes, second.size, &parts[1], &error), SPIRV_OK, "%s", error.message);
    spirv_link_input inputs[] = {{parts[0]}, {parts[1]}};
    cr_assert_eq(spirv_link(inputs, 2, &linked, &error), SPIRV_OK, "%s", error.message);
    cr_assert_eq(spirv_save(linked, &output, &error), SPIRV_OK, "%s", error.message);
    test_binary saved = {memcpy(keep(malloc(output->size)), output->code, output->size), output->size};
    spirv_output_free(output);
    for (int i = 0; i < 2; i++) spirv_module_free(parts[i]);
    spirv_module_free(linked);
    return saved;
}

Test(constructs, function_pointers_pass_between_files_and_between_builds) {
    test_binary caller = assemble_kernel((test_source){.declarations = FUNCTION_TYPES},
                                         "%bits = OpLoad %i64 %in %pointer = OpConvertUToPtr %code %bits\n"
                                         "%y = OpFunctionPointerCallINTEL %i64 %pointer %i64_7 OpStore %out %y");
    test_binary all = link_to_file(link_to_file(caller, storer("two", 2)), storer("three", 3));
    for (uint32_t kernel = 1; kernel <= 2; kernel++) {
        uint64_t pointer[1] = {0}, out[1] = {0};
        test_program program = build_with(all, (spirv_options){.only_kernel = &kernel});
        RUN(&program, kernel == 1 ? "two" : "three", RANGE(1, 1), BUFFER(pointer));
        release(&program);
        run_test(all, (spirv_options){.only_kernel = &(uint32_t){0}}, out, pointer, sizeof out);
        cr_expect_eq(out[0], UINT64_C(7) * (kernel + 1));
    }
}

Test(constructs, a_table_of_functions_in_constant_memory) {
    test_source source = {
        "OpDecorate %absolute LinkageAttributes \"llabs\" Import",
        FUNCTION_TYPES
        "%table = OpTypeArray %code %i32_2 %tables = OpTypePointer UniformConstant %table\n"
        "%row = OpTypePointer UniformConstant %code\n"
        "%a0 = OpConstantFunctionPointerINTEL %code %absolute %a1 = OpConstantFunctionPointerINTEL %code %square\n"
        "%both = OpConstantComposite %table %a0 %a1 %steps = OpVariable %tables UniformConstant %both",
        "%absolute = OpFunction %i64 None %step %n = OpFunctionParameter %i64 OpFunctionEnd\n"
        "%square = OpFunction %i64 None %step %x = OpFunctionParameter %i64\n"
        "%l = OpLabel %y = OpIMul %i64 %x %x OpReturnValue %y OpFunctionEnd",
    };
    const char *body = "";
    for (int i = 0; i < 2; i++)
        body = format("%s%%q%d = OpPtrAccessChain %%global_i64 %%in %%i32_%d %%n%d = OpLoad %%i64 %%q%d\n"
                      "%%e%d = OpAccessChain %%row %%steps %%n%d %%c%d = OpLoad %%code %%e%d\n"
                      "%%r%d = OpFunctionPointerCallINTEL %%i64 %%c%d %%i64_m9 %s",
                      body, i, i, i, i, i, i, i, i, i, i, give(i, format("r%d", i)));
    expect_results(source, body, (uint64_t[]){9, 81}, 2);
}
