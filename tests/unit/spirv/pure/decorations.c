/* What Ambi does not know is refused if it could change a result, and only in the kernels that use it. */
#include "tests/unit/spirv/pure/pure.h"

static const spirv_output *emit_with(const char *header, const char *body) {
    test_source around = {
        format("OpEntryPoint Kernel %%other \"other\"\n%s", header),
        "%pair = OpTypeStruct %i8 %i64 %pairs = OpTypeArray %pair %i32_2 %place = OpTypePointer CrossWorkgroup %pairs\n"
        "%table = OpVariable %place CrossWorkgroup %nothing = OpTypeFunction %void",
        "%other = OpFunction %void None %nothing %label = OpLabel OpReturn OpFunctionEnd",
    };
    body = format(
        "%%p = OpAccessChain %%global_i64 %%table %%i32_1 %%i32_1 %%x = OpLoad %%i64 %%p OpStore %%out %%x\n%s", body);
    const spirv_output *output = emit(assemble_kernel(around, body), (spirv_options){.variables = true});
    cr_expect_not_null(output->kernels[1].entry, "%s: %s", header, output->kernels[1].refusal);
    return output;
}

Test(decorations, the_harmless_ones_of_real_producers_are_dropped) {
    static const char *const headers[] = {
        "OpCapability !6146 OpDecorate %table !6147 !1 !0x6c62 OpDecorate %table !6188 !1 !0x6c62",
        "OpDecorate %p !6442 !0 !1 OpDecorate %x !5915 %x OpDecorate %in MaxByteOffset 8",
        "OpDecorate %x !6170 !0x40200000 OpDecorateString %x UserSemantic \"note\"",
        "OpMemberDecorate %pair 1 Offset 8 OpDecorate %pairs ArrayStride 16",
        "OpExecutionMode %test !5893 !64 !1 !1 OpExecutionMode %test !6461 !128",
    };
    for (size_t i = 0; i < LENGTH(headers); i++) {
        const spirv_emitted_kernel *kernel = &emit_with(headers[i], "")->kernels[0];
        cr_expect_not_null(kernel->entry, "%s: %s", headers[i], kernel->refusal);
    }
}

Test(decorations, the_others_refuse_the_kernels_that_use_them) {
    static const char *const cases[][2] = {
        {"OpDecorate %x !7777", "decoration 7777"},
        {"OpDecorate %in !7777", "decoration 7777"},
        {"OpDecorate %table !7777", "decoration 7777"},
        {"OpDecorate %pair !7777", "decoration 7777"},
        {"OpMemberDecorate %pair 0 !7777", "decoration 7777"},
        {"OpDecorate %group !7777 %group = OpDecorationGroup OpGroupDecorate %group %p", "decoration 7777"},
        {"OpDecorate %test !5822 !32 !1", "decoration 5822"},
        {"OpDecorate %x !6170 !0x3f000000", "decoration 6170"},
        {"OpMemberDecorate %pair 1 Offset 4", "Offset"},
        {"OpDecorate %pairs ArrayStride 12", "ArrayStride"},
        {"OpExecutionMode %test !7777", "execution mode 7777"},
    };
    for (size_t i = 0; i < LENGTH(cases); i++) expect_refusal(emit_with(cases[i][0], ""), 0, cases[i][1]);
}

Test(decorations, intels_matrix_instructions_are_refused_by_name) {
    expect_refusal(emit_with("", "OpNop !0x1185b"), 0, "matrices (OpSubgroup2DBlockStoreINTEL)");
}
