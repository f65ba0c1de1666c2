/* What a module says of its arithmetic, inlining and assumptions reaches the driver, and nothing more does. */
#include "tests/unit/spirv/pure/pure.h"

#include "generic_llvm_O0.spv.h"
#include "math_clang.spv.h"
#include "math_cuda.spv.h"
#include "math_cuda_fast.spv.h"
#include "math_library.spv.h"
#include "math_llvm.spv.h"

#include <string.h>

static const spirv_output *print_kernel(const spirv_module *module, uint32_t index) {
    spirv_target nvidia;
    cr_assert(spirv_find_target("nvidia", &nvidia));
    spirv_options options = {SPIRV_FORMAT_OPENCL_C, &nvidia, .only_kernel = &index, .watcher = &checking_watcher};
    spirv_output *output;
    spirv_error error;
    cr_assert_eq(spirv_emit(module, &options, &output, &error), SPIRV_OK, "%s", error.message);
    cr_assert_not_null(output->kernels[index].entry, "%s", output->kernels[index].refusal);
    return keep(output);
}

static const spirv_module *through_a_file(const spirv_module *module) {
    spirv_output *file;
    spirv_error error;
    cr_assert_eq(spirv_save(module, &file, &error), SPIRV_OK, "%s", error.message);
    const spirv_module *again = read_module((test_binary){file->code, file->size});
    spirv_output_free(file);
    return again;
}

static void expect_recorded_options(const spirv_module *module) {
    const spirv_output *fast = print_kernel(module, 0);
    cr_expect_str_eq(fast->build_options, "-cl-fast-relaxed-math ");
    cr_expect_null(strstr(fast->code, "mul.rn"));
    expect_text(fast->code, "__attribute__((noinline))");
    expect_text(fast->code, "__builtin_assume(");
    cr_expect_str_eq(print_kernel(module, 1)->build_options, "-cl-finite-math-only -cl-no-signed-zeros ");
    cr_expect_str_empty(print_kernel(module, 2)->build_options);
    cr_expect(spirv_reflect(module)->mixes_math);
}

/* They are in the library, which is from clang. By itself that would write the first as fma(). */
static void expect_one_contraction_and_one_mad(const spirv_module *module) {
    spirv_target pocl;
    spirv_output *output;
    cr_assert(spirv_find_target("pocl", &pocl));
    spirv_options options = {SPIRV_FORMAT_OPENCL_C, &pocl, .only_kernel = &(uint32_t){2}};
    cr_assert_eq(spirv_emit(module, &options, &output, NULL), SPIRV_OK);
    expect_text(output->code, "FP_CONTRACT ON");
    expect_text(output->code, "mad(");
    spirv_output_free(output);
}

Test(math, a_kernel_gets_the_options_that_all_of_its_code_was_compiled_with) {
    test_binary programs[] = {EMBEDDED(math_llvm), EMBEDDED(math_clang)};
    for (size_t i = 0; i < LENGTH(programs); i++) {
        spirv_link_input inputs[] = {{read_module(programs[i])}, {read_module(EMBEDDED(math_library))}};
        spirv_module *linked;
        cr_assert_eq(spirv_link(inputs, 2, &linked, NULL), SPIRV_OK);
        expect_recorded_options(linked);
        expect_recorded_options(through_a_file(linked));
        expect_one_contraction_and_one_mad(through_a_file(linked));
        spirv_module_free(linked);
    }
}

Test(math, cuda_rounds_correctly_unless_it_is_told_not_to) {
    const spirv_output *usual = print_kernel(read_module(EMBEDDED(math_cuda)), 0);
    cr_expect_str_eq(usual->build_options, "-cl-fp32-correctly-rounded-divide-sqrt ");
    cr_expect_null(strstr(usual->code, "native_"));

    const spirv_module *module = through_a_file(read_module(EMBEDDED(math_cuda_fast)));
    const spirv_output *fast = print_kernel(module, 0), *named = print_kernel(module, 1);
    cr_expect_str_eq(fast->build_options, "-cl-denorms-are-zero ");
    expect_text(fast->code, "native_sin(");
    expect_text(fast->code, "native_divide(");
    expect_text(named->build_options, "-cl-fp32-correctly-rounded-divide-sqrt");
    cr_expect_null(strstr(named->code, "native_"));
}

#define ON_ALL(mask)                                                                                                   \
    "OpDecorate %p FPFastMathMode " mask " OpDecorate %s FPFastMathMode " mask " OpDecorate %q FPFastMathMode " mask
#define DEFAULT(mask) "OpExecutionModeId %test !6028 %f32 %i32_" #mask " "

Test(math, decorations_and_execution_modes_are_honoured) {
    static const struct {
        const char *header, *options;
        bool contracts, inverts;
    } cases[] = {
        {"OpExecutionMode %test ContractionOff", "", false, false},
        {"OpExecutionMode %test ContractionOff " ON_ALL("Fast"), "-cl-fast-relaxed-math ", true, false},
        {"OpExecutionMode %test ContractionOff " ON_ALL("NotNaN|NotInf"), "-cl-finite-math-only ", false, false},
        {ON_ALL("NotNaN"), "", true, false},
        {"OpDecorate %p FPFastMathMode Fast OpDecorate %q FPFastMathMode NSZ|AllowRecip", "", true, true},
        {DEFAULT(458767), "-cl-fast-relaxed-math ", true, false},
        {DEFAULT(458767) "OpDecorate %p FPFastMathMode NSZ", "-cl-no-signed-zeros ", false, true},
        {DEFAULT(0), "", false, false},
        {"OpExecutionMode %test DenormFlushToZero 32", "-cl-denorms-are-zero ", true, false},
    };
    static const char body[] = "%w = OpLoad %i64 %in %n = OpUConvert %i32 %w %x = OpBitcast %f32 %n\n"
                               "%p = OpFMul %f32 %x %x %s = OpFAdd %f32 %p %x %q = OpFDiv %f32 %s %x\n"
                               "%b = OpBitcast %i32 %q %r = OpUConvert %i64 %b OpStore %out %r";
    for (size_t i = 0; i < LENGTH(cases); i++) {
        const spirv_module *module = read_module(assemble_kernel((test_source){cases[i].header}, body));
        const spirv_output *output = print_kernel(module, 0);
        cr_expect_str_eq(output->build_options, cases[i].options, "%s", cases[i].header);
        cr_expect_eq(!strstr(output->code, "mul.rn"), cases[i].contracts, "%s", cases[i].header);
        cr_expect_eq(strstr(output->code, "native_divide") != NULL, cases[i].inverts, "%s", cases[i].header);
        cr_expect_str_eq(print_kernel(through_a_file(module), 0)->build_options, cases[i].options, "%s",
                         cases[i].header);
    }
    test_source doubles = {"OpExecutionMode %test DenormFlushToZero 64"};
    expect_refusal(emit(assemble_kernel(doubles, body), (spirv_options){0}), 0, "denormals of 64 bits");
}

Test(math, unoptimised_code_is_not_kept_from_inlining) {
    cr_expect_null(strstr(print(EMBEDDED(generic_llvm_O0)), "noinline"));
}
