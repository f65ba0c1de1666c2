/* What the options and the printer promise about an output. */
#include "tests/unit/spirv/pure/pure.h"

#include "classic_clang_O0.spv.h"
#include "classic_llvm_O2.spv.h"
#include "copies.spv.h"
#include "features_llvm_O0.spv.h"
#include "hints.spv.h"
#include "hints_clang.spv.h"
#include "signatures_clang_O2.spv.h"
#include "signatures_llvm_O2.spv.h"

#include <string.h>

Test(output, printed_code_keeps_what_the_driver_optimises_by) {
    const char *code = strstr(print(EMBEDDED(signatures_llvm_O2)), "kernel void loop(");
    cr_assert_not_null(code);
    static const char *const facts[] = {
        "global const float4 *restrict", "ambi_float4_16 *", "#pragma unroll 1", " = fma(", " * (int)v", "->e + "};
    for (size_t i = 0; i < LENGTH(facts); i++) expect_text(code, facts[i]);
}

Test(output, a_loop_without_a_hint_is_a_loop_statement_too) {
    const char *code = print(EMBEDDED(classic_llvm_O2));
    cr_assert_null(strstr(code, "#pragma unroll"));
    expect_text(code, "for (;;)");
}

static bool kernel_has(const char *code, const char *kernel, const char *text) {
    char signature[64];
    snprintf(signature, sizeof signature, "kernel void %s(", kernel);
    const char *start = strstr(code, signature);
    cr_assert_not_null(start, "%s", signature);
    const char *found = strstr(start, text);
    return found && found < strstr(start, "\n}\n");
}

Test(output, hints_for_unrolling_survive_ambi_compile_with_either_producer) {
    spirv_target nvidia;
    cr_assert(spirv_find_target("nvidia", &nvidia));
    const test_binary modules[] = {EMBEDDED(hints), EMBEDDED(hints_clang)};
    for (size_t i = 0; i < LENGTH(modules); i++) {
        const char *code = emit(modules[i], (spirv_options){SPIRV_FORMAT_OPENCL_C, &nvidia})->code;
        cr_expect(kernel_has(code, "hinted", "#pragma unroll\n"));
        cr_expect(kernel_has(code, "hinted", "#pragma unroll 3\n"));
        cr_expect(kernel_has(code, "hinted", "#pragma unroll 1\n"));
        cr_expect(kernel_has(code, "over_a_tile", "#pragma unroll 16\n"));
    }
}

Test(output, nvidia_gets_aligned_tiles_where_there_is_room) {
    spirv_target nvidia;
    cr_assert(spirv_find_target("nvidia", &nvidia));
    const char *code = emit(EMBEDDED(hints), (spirv_options){SPIRV_FORMAT_OPENCL_C, &nvidia})->code;
    cr_expect(kernel_has(code, "small_tile", "_16 v"));
    cr_expect_not(kernel_has(code, "largest_tile", "_16 v"));
    cr_expect_not(kernel_has(code, "tile_and_argument", "_16 v"));
}

Test(output, a_copy_in_cuda_keeps_the_alignment_that_both_its_ends_have) {
    const char *code = print(EMBEDDED(copies));
    cr_expect(kernel_has(code, "whole_vectors", "_16 *)"));
    cr_expect(kernel_has(code, "from_loose_floats", "_4 *)"));
    cr_expect_not(kernel_has(code, "from_loose_floats", "_16 *)"));
    cr_expect(kernel_has(code, "reverse_4", "global ambi_uint4_16 *)"));
}

/* The results are checked where there is such a device. */
Test(output, nvidia_gets_nothing_that_it_miscompiles) {
    spirv_target nvidia = plain_target;
    spirv_set_driver(&nvidia, SPIRV_DRIVER_NVIDIA, 580);
    const char *code =
        emit(EMBEDDED(classic_llvm_O2), (spirv_options){.format = SPIRV_FORMAT_OPENCL_C, .target = &nvidia})->code;
    expect_text(code, "((float4)(5.0f, 6.0f, 7.0f, 0.0f))");
    expect_text(code, " % ((ushort)5u)");
    cr_expect_null(strstr(code, " % ((ushort2)"));
    cr_expect(kernel_has(code, "wrapped_shorts", " = ambi_narrow_int("));
    cr_expect(kernel_has(code, "short_parts", " = ambi_narrow_long("));
    cr_expect(kernel_has(code, "retries", "pmevent"));
    cr_expect_not(kernel_has(code, "small_conversions", "convert_short_sat("));
    cr_expect_not(kernel_has(code, "small_conversions", "as_uchar16("));
    cr_expect_null(strstr(print(EMBEDDED(classic_llvm_O2)), "pmevent"));

    const char *hint = strstr(strstr(code, "kernel void tile_sums("), "#pragma unroll 16");
    cr_assert_not_null(hint);
    cr_expect_null(strstr(hint + 1, "#pragma unroll"), "the loop of unknown length is left to the driver");
    cr_expect_null(strstr(hint, "pmevent"), "both loops count from a constant");
    cr_expect_null(strstr(print(EMBEDDED(classic_llvm_O2)), "#pragma unroll 16"));
}

Test(output, nvidia_sees_no_struct_within_another_in_memory) {
    spirv_target nvidia = plain_target;
    spirv_set_driver(&nvidia, SPIRV_DRIVER_NVIDIA, 580);
    const char *code = emit(EMBEDDED(classic_llvm_O2), (spirv_options){SPIRV_FORMAT_OPENCL_C, &nvidia})->code;
    const char *to_second_item = "->m1)->e + ";
    cr_expect(kernel_has(print(EMBEDDED(classic_llvm_O2)), "global_shelf", to_second_item));
    cr_expect_not(kernel_has(code, "global_shelf", to_second_item));
    cr_expect(kernel_has(code, "local_shelf", "local ulong2 *"), "a local argument keeps its alignment");
}

Test(output, nvidia_shares_no_variable_of_a_loop_that_may_skip_its_test) {
    spirv_target nvidia = plain_target;
    spirv_set_driver(&nvidia, SPIRV_DRIVER_NVIDIA, 580);
    test_binary modules[] = {EMBEDDED(classic_llvm_O2), EMBEDDED(classic_clang_O0)};
    for (size_t i = 0; i < LENGTH(modules); i++) {
        const char *code = emit(modules[i], (spirv_options){.format = SPIRV_FORMAT_OPENCL_C, .target = &nvidia})->code;
        cr_expect(kernel_has(code, "refuels", "ambi_lane_zero()"));
        cr_expect(kernel_has(code, "two_ways_back", "ambi_lane_zero()"));
        cr_expect_not(kernel_has(code, "tile_sums", "ambi_lane_zero()"));
    }
}

/* Whether some line that asks for the zero is followed by its conversion to the type. */
static bool unshares_a(const char *code, const char *type) {
    const char *conversion = format(" = (%s)v", type), *call = "= ambi_lane_zero();\n";
    for (const char *at = strstr(code, call); at; at = strstr(at + 1, call)) {
        const char *next = strstr(at, "\n    v");
        if (strncmp(strstr(next, " = "), conversion, strlen(conversion)) == 0) return true;
    }
    return false;
}

Test(output, nvidia_shares_no_counter_of_a_callee_or_of_a_late_block) {
    spirv_target nvidia = plain_target;
    spirv_set_driver(&nvidia, SPIRV_DRIVER_NVIDIA, 580);
    const char *code = emit(EMBEDDED(classic_clang_O0), (spirv_options){SPIRV_FORMAT_OPENCL_C, &nvidia})->code;
    cr_expect(unshares_a(code, "ulong"));
    cr_expect(unshares_a(code, "ushort"));
    cr_expect_not(unshares_a(code, "uchar"));
}

Test(output, pocl_keeps_the_counters_of_loops_that_end_together) {
    spirv_target pocl = plain_target;
    spirv_set_driver(&pocl, SPIRV_DRIVER_POCL, 7);
    const char *code = emit(EMBEDDED(classic_llvm_O2), (spirv_options){SPIRV_FORMAT_OPENCL_C, &pocl})->code;
    cr_expect(kernel_has(code, "uneven_loops", " >> 31u"));
    const char *sums = strstr(strstr(code, "kernel void tile_sums("), "barrier("), *zero = strstr(sums, " >> 31u");
    cr_expect(!zero || zero > strstr(sums, "\n}\n"));
    cr_expect_not(kernel_has(code, "two_ways_back", " >> 31u"), "it has no barrier");
}

Test(output, a_copy_claims_no_more_alignment_than_its_source_has) {
    const char *code = strstr(print(EMBEDDED(signatures_clang_O2)), "kernel void copy_row(");
    cr_assert_not_null(code);
    const char *source = strstr(code, "= *((global ambi_array");
    cr_assert_not_null(source, "%s", code);
    cr_expect(strncmp(strstr(source, " *)") - 2, "_4", 2) == 0, "%.80s", source);
}

Test(output, a_padded_range_leaves_out_kernels_that_see_groups) {
    const spirv_output *output = emit(EMBEDDED(signatures_llvm_O2), (spirv_options){.range_guard = true});
    expect_refusal(output, 0, "sees work-groups");
    cr_expect_str_eq(output->kernels[1].entry, "chase");
}

Test(output, every_output_of_a_module_has_the_same_variables) {
    const spirv_output *whole = emit(EMBEDDED(features_llvm_O0), (spirv_options){.variables = true});
    const spirv_output *guarded =
        emit(EMBEDDED(features_llvm_O0), (spirv_options){.variables = true, .range_guard = true});
    cr_assert(whole->variables.size > 24 && guarded->variables.size == whole->variables.size);
    cr_expect_arr_eq(whole->variables.initial, guarded->variables.initial, whole->variables.initial_size);
    const spirv_output *one =
        emit(EMBEDDED(features_llvm_O0), (spirv_options){.variables = true, .only_kernel = &(uint32_t){0}});
    cr_assert_eq(one->variables.size, whole->variables.size);
    cr_expect_arr_eq(whole->variables.initial, one->variables.initial, whole->variables.initial_size);
    cr_expect_not(
        emit(EMBEDDED(features_llvm_O0), (spirv_options){.target = &rich_target, .variables = true})->variables.size);
}

Test(output, a_copy_claims_no_alignment_that_its_source_lacks) {
    test_source zeros = {.declarations = "%bytes = OpTypeArray %i8 %i32_24 %none = OpConstantNull %bytes\n"
                                         "%to_bytes = OpTypePointer UniformConstant %bytes\n"
                                         "%zeros = OpVariable %to_bytes UniformConstant %none"};
    expect_text(print(assemble_kernel(zeros, "OpCopyMemorySized %out %zeros %i64_24 Aligned 8")), "_8 ambi_global");

    enum { GENERATOR = 2, LLVM_BACKEND = 43 };
    test_binary copy = assemble_kernel((test_source){0}, "OpCopyMemorySized %out %in %i64_24 Aligned 8");
    cr_expect_null(strstr(print(copy), "_1 *)"));
    ((uint32_t *)copy.bytes)[GENERATOR] = LLVM_BACKEND << 16;
    expect_text(print(copy), "_1 *)");
}

Test(output, a_phi_of_images_with_a_select_of_samplers_needs_no_variable) {
    test_binary binary = assemble((test_source){
        "OpEntryPoint Kernel %k \"k\"",
        "%image = OpTypeImage %void 2D 0 0 0 0 Unknown ReadOnly  %sampler = OpTypeSampler\n"
        "%pair = OpTypeSampledImage %image  %origin = OpConstantNull %f32x2\n"
        "%fixed = OpConstantSampler %sampler Clamp 0 Linear\n"
        "%type = OpTypeFunction %void %global_f32x4 %image %image %sampler %i32",
        "%k = OpFunction %void None %type  %out = OpFunctionParameter %global_f32x4\n"
        "%a = OpFunctionParameter %image  %b = OpFunctionParameter %image  %s = OpFunctionParameter %sampler\n"
        "%n = OpFunctionParameter %i32  %entry = OpLabel  %c = OpIEqual %bool %n %i32_0\n"
        "OpBranchConditional %c %other %end  %other = OpLabel  OpBranch %end\n"
        "%end = OpLabel  %which = OpPhi %image %a %entry %b %other  %how = OpSelect %sampler %c %s %fixed\n"
        "%both = OpSampledImage %pair %which %how  %v = OpImageSampleExplicitLod %f32x4 %both %origin Lod %f32_0\n"
        "OpStore %out %v  OpReturn  OpFunctionEnd"});
    cr_expect_str_eq(emit(binary, (spirv_options){SPIRV_FORMAT_BINARY})->kernels[0].entry, "k");
    const char *code = print(binary);
    expect_text(code, "read_imagef(");
    expect_text(code, "(ambi_sampler201, ");
    cr_expect_null(strstr(code, "    image2d_t "), "%s", code);
    cr_expect_null(strstr(code, "    sampler_t "), "%s", code);
}

Test(output, a_read_write_image_is_refused_where_the_device_has_none) {
    test_binary binary = assemble(
        (test_source){"OpEntryPoint Kernel %k \"k\"",
                      "%image = OpTypeImage %void 2D 0 0 0 0 Unknown ReadWrite  %type = OpTypeFunction %void %image",
                      "%k = OpFunction %void None %type  %a = OpFunctionParameter %image  %entry = OpLabel  OpReturn  "
                      "OpFunctionEnd"});
    spirv_target target = {.features = SPIRV_FEATURE_IMAGES, .address_bits = 64};
    const spirv_output *output = emit(binary, (spirv_options){SPIRV_FORMAT_OPENCL_C, &target});
    expect_text(output->kernels[0].refusal, "needs read_write images");
    cr_expect_str_empty(output->build_options);
}

Test(output, a_refused_constructor_takes_the_users_of_globals_with_it) {
    test_source around = {"OpEntryPoint Kernel %start \"start\"  OpEntryPoint Kernel %fine \"fine\"\n"
                          "OpExecutionMode %start Initializer",
                          "%g = OpVariable %global_i64 CrossWorkgroup  %plain = OpTypeFunction %void",
                          "%start = OpFunction %void None %plain  %l = OpLabel  %d = OpConvertFToU %i64 %f64_1\n"
                          "OpStore %g %d  OpReturn  OpFunctionEnd\n"
                          "%fine = OpFunction %void None %plain  %m = OpLabel  OpReturn  OpFunctionEnd"};
    test_binary binary = assemble_kernel(around, "%x = OpLoad %i64 %g  OpStore %out %x");
    spirv_target without_doubles = {.address_bits = 64};
    const spirv_output *output =
        emit(binary, (spirv_options){SPIRV_FORMAT_OPENCL_C, &without_doubles, .variables = true});
    expect_text(output->kernels[0].refusal, "whose constructor needs 64-bit floating point");
    cr_expect_null(output->kernels[1].entry);
    cr_expect_not_null(output->kernels[2].entry);
}
