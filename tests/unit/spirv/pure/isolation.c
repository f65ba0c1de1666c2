/* What one kernel needs, and Ambi or the device lacks, costs only that kernel. */
#include "tests/unit/spirv/pure/pure.h"

#include <spirv/unified1/spirv.h>
#include <string.h>

enum { HEADER_WORDS = 5, UNKNOWN_OPCODE = 0x7abc };

/* The first kernel does nothing, and the second is "test". */
static test_binary beside_a_plain_kernel(const char *header, const char *declarations, const char *body) {
    return assemble_kernel((test_source){format("OpEntryPoint Kernel %%plain \"plain\"\n%s", header),
                                         format("%%no_parameters = OpTypeFunction %%void\n%s", declarations),
                                         "%plain = OpFunction %void None %no_parameters  %plain_start = OpLabel\n"
                                         "OpReturn  OpFunctionEnd"},
                           body);
}

static test_binary with_unknown_opcode_for(test_binary binary, SpvOp known) {
    uint32_t *words = (uint32_t *)binary.bytes, *at = words + HEADER_WORDS;
    while ((*at & SpvOpCodeMask) != known) at += *at >> SpvWordCountShift;
    *at = (*at & ~SpvOpCodeMask) | UNKNOWN_OPCODE;
    return binary;
}

static void expect_only_test_refused(test_binary binary, const char *words) {
    const spirv_reflection *reflection = spirv_reflect(read_module(binary));
    for (spirv_format form = SPIRV_FORMAT_BINARY; form <= SPIRV_FORMAT_OPENCL_C; form++) {
        const spirv_output *output = emit(binary, (spirv_options){form, .variables = true});
        for (uint32_t i = 0; i < reflection->kernel_count; i++) {
            if (strcmp(reflection->kernels[i].name, "test") == 0)
                expect_refusal(output, i, words);
            else
                cr_expect_not_null(output->kernels[i].entry, "%s", output->kernels[i].refusal);
        }
    }
}

Test(isolation, of_an_unknown_type_constant_or_annotation) {
    test_binary type = beside_a_plain_kernel("", "%new = OpTypeEvent", "%x = OpUndef %new");
    expect_only_test_refused(with_unknown_opcode_for(type, SpvOpTypeEvent), "opcode 31420");
    test_binary constant = beside_a_plain_kernel("", "%new = OpConstantNull %i64", "OpStore %out %new");
    expect_only_test_refused(with_unknown_opcode_for(constant, SpvOpConstantNull), "opcode 31420");
    test_binary annotation =
        beside_a_plain_kernel("OpDecorate %x NoSignedWrap", "", "%x = OpIAdd %i64 %i64_1 %i64_2  OpStore %out %x");
    expect_only_test_refused(with_unknown_opcode_for(annotation, SpvOpDecorate), "opcode 31420");
}

Test(isolation, of_a_table_whose_contents_are_refused) {
    expect_only_test_refused(beside_a_plain_kernel("",
                                                   "%address = OpSpecConstantOp %i64 ConvertPtrToU %plain\n"
                                                   "%table = OpVariable %constant_i64 UniformConstant %address\n"
                                                   "%to_table = OpSpecConstantOp %i64 ConvertPtrToU %table\n"
                                                   "%object = OpVariable %constant_i64 UniformConstant %to_table",
                                                   "%x = OpLoad %i64 %object  OpStore %out %x"),
                             "address of a function");
}

Test(isolation, of_a_dot_product_that_has_lost_its_signs) {
    expect_only_test_refused(
        beside_a_plain_kernel("", "%bytes = OpConstantNull %i8x4", "%x = OpDot %i64 %bytes %bytes  OpStore %out %x"),
        "ambi compile");
}

static test_binary with_image(const char *shape, const char *use) {
    return assemble((test_source){
        "OpEntryPoint Kernel %plain \"plain\"  OpEntryPoint Kernel %test \"test\"",
        format("%%image = OpTypeImage %%void %s  %%type = OpTypeFunction %%void %%image\n"
               "%%none = OpTypeFunction %%void  %%origin = OpConstantNull %%i32x4  %%black = OpConstantNull %%f32x4",
               shape),
        format("%%plain = OpFunction %%void None %%none  %%l = OpLabel  OpReturn  OpFunctionEnd\n"
               "%%test = OpFunction %%void None %%type  %%a = OpFunctionParameter %%image  %%m = OpLabel\n"
               "%s  OpReturn  OpFunctionEnd",
               use)});
}

Test(isolation, of_image_features_that_the_device_lacks) {
    const char *write = "OpImageWrite %a %origin %black";
    expect_only_test_refused(with_image("3D 0 0 0 0 Unknown WriteOnly", write), "cl_khr_3d_image_writes");
    expect_only_test_refused(with_image("2D 1 0 0 0 Unknown ReadOnly", ""), "cl_khr_depth_images");
    expect_only_test_refused(with_image("2D 0 0 0 0 Unknown WriteOnly", format("%s Lod %%i32_1", write)), "mipmaps");
    cr_expect_null(strstr(print(with_image("2D 0 0 0 0 Unknown WriteOnly", write)), "cl_khr_3d_image_writes"));
}

Test(isolation, of_sub_group_sizes_on_warps) {
    test_binary binary = assemble((test_source){
        "OpEntryPoint Kernel %eight \"eight\"  OpEntryPoint Kernel %any \"any\"  OpEntryPoint Kernel %four \"four\"\n"
        "OpExecutionMode %eight SubgroupSize 8  OpExecutionMode %four SubgroupSize 4",
        "%type = OpTypeFunction %void",
        "%meet = OpFunction %void None %type  %a = OpLabel  OpControlBarrier %i32_3 %i32_3 %i32_0  OpReturn  "
        "OpFunctionEnd\n"
        "%eight = OpFunction %void None %type  %b = OpLabel  %p = OpFunctionCall %void %meet  OpReturn  OpFunctionEnd\n"
        "%any = OpFunction %void None %type  %c = OpLabel  %q = OpFunctionCall %void %meet  OpReturn  OpFunctionEnd\n"
        "%four = OpFunction %void None %type  %d = OpLabel  %r = OpFunctionCall %void %meet  OpReturn  OpFunctionEnd"});
    spirv_target target;
    cr_assert(spirv_find_target("nvidia", &target));
    const spirv_output *output = emit(binary, (spirv_options){SPIRV_FORMAT_OPENCL_C, &target});
    static const uint32_t sizes[] = {8, 32, 4};
    for (size_t i = 0; i < LENGTH(sizes); i++) {
        cr_expect_eq(output->kernels[i].sub_group_size, sizes[i]);
        expect_text(output->code, format(" & %uu;", sizes[i] - 1));
    }
}
