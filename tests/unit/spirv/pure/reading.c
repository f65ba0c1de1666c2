/* What is accepted, what is an error, and what refuses one kernel only. */
#include "tests/unit/spirv/pure/pure.h"

#include <stdlib.h>
#include <string.h>

#define TEXT(string) ((test_binary){string, sizeof(string) - 1})

static test_binary sample(void) {
    return assemble_kernel((test_source){0}, "%x = OpLoad %i64 %in  OpStore %out %x");
}

static uint32_t *copy_with_room(test_binary binary, size_t room) {
    return memcpy(keep(calloc(1, binary.size + room)), binary.bytes, binary.size);
}

Test(reading, other_files_are_named) {
    expect_error((test_binary){"", 0}, SPIRV_INVALID, "empty");
    expect_error(TEXT("kernel void f(global int *p) {}\n"), SPIRV_INVALID, "OpenCL C source text, not SPIR-V; compile");
    expect_error(TEXT("; SPIR-V\nOpCapability Kernel\n"), SPIRV_INVALID, "spirv-as");
    expect_error(TEXT("BC\xc0\xde\x35\x14"), SPIRV_INVALID, "LLVM bitcode");
    expect_error(TEXT("\177ELF\2\1\1"), SPIRV_INVALID, "ELF");
    expect_error(TEXT("\1\2\3\4\5\6\7"), SPIRV_INVALID, "magic number");

    static const uint32_t shader[] = {0x07230203, 0x10000, 0, 1, 0, 0x20011, 1, 0x3000e, 0, 1};
    expect_error((test_binary){shader, sizeof shader}, SPIRV_UNSUPPORTED, "Vulkan");
}

Test(reading, swapped_padded_and_unaligned_bytes_read_the_same) {
    test_binary original = sample();
    uint32_t *words = copy_with_room(original, 64);
    cr_expect_str_eq(print((test_binary){words, original.size + 30}), print(original));
    for (size_t i = 0; i < original.size / 4; i++) words[i] = __builtin_bswap32(words[i]);
    cr_expect_str_eq(print((test_binary){words, original.size}), print(original));
    cr_expect_str_eq(print((test_binary){memmove((char *)words + 1, words, original.size), original.size}),
                     print(original));
}

Test(reading, no_cut_gives_a_kernel) {
    test_binary whole = sample();
    for (size_t size = 4; size < whole.size; size++) {
        spirv_module *module;
        spirv_error error;
        if (spirv_read(whole.bytes, size, &module, &error) == SPIRV_OK)
            cr_expect_eq(spirv_reflect(module)->kernel_count, 0, "cut after %zu bytes", size);
        else
            expect_text(error.message, "cut short");
        spirv_module_free(module);
    }
}

Test(reading, versions_from_1_0_to_1_6) {
    test_binary original = sample();
    uint32_t *words = copy_with_room(original, 0);
    for (words[1] = SPIRV_VERSION(1, 0); words[1] <= SPIRV_VERSION(1, 6); words[1] += SPIRV_VERSION(0, 1))
        cr_expect_eq(spirv_reflect(read_module((test_binary){words, original.size}))->version, words[1]);
    expect_error((test_binary){words, original.size}, SPIRV_UNSUPPORTED, "version 1.7");
}

Test(reading, address_width_must_match_the_device) {
    spirv_target narrow = plain_target;
    narrow.address_bits = 32;
    spirv_output *output;
    spirv_error error;
    cr_expect_eq(spirv_emit(read_module(sample()), &(spirv_options){.target = &narrow}, &output, &error),
                 SPIRV_UNSUPPORTED);
    expect_text(error.message, "--target=spirv32");
}

Test(reading, damage_is_an_error_that_says_where) {
    static const char *const cases[][2] = {
        {"OpStore %out %nowhere", "never defined"},
        {"%x = OpLoad %i64 %in  %y = OpFAdd %i64 %x %x", "OpFAdd"},
        {"%x = OpIAdd %i64 %x %i64_1", "not defined on every path"},
        {"OpBranchConditional %true %a %b  %a = OpLabel %x = OpLoad %i64 %in OpBranch %b  %b = OpLabel OpStore %out %x",
         "not defined on every path"},
        {"OpBranchConditional %true %a %b  %a = OpLabel OpBranch %b  %b = OpLabel %x = OpPhi %i64 %i64_1 %a", "OpPhi"},
        {"OpBranch %entry %a = OpLabel", "entry block"},
        {"%a = OpLabel", "has no end"},
        {"%x = OpCompositeExtract %i64 %i64_1 3", "index"},
        {"%x = OpBitcast %i32 %i64_1", "changes the size"},
        {"OpSwitch %i32_1 %a 1 %a 1 %a  %a = OpLabel", "repeats a case"},
        {"%x = OpFunctionCall %void %test %out", "number of arguments"},
    };
    for (size_t i = 0; i < LENGTH(cases); i++)
        expect_error(assemble_kernel((test_source){0}, cases[i][0]), SPIRV_INVALID, cases[i][1]);
}

#define FUNCTION(name, body)                                                                                           \
    "%" name " = OpFunction %void None %test_type  %" name "_a = OpFunctionParameter %global_i64\n"                    \
    "%" name "_b = OpFunctionParameter %global_i64\n" body " OpFunctionEnd\n"

Test(reading, a_refused_kernel_leaves_the_others_running) {
    static const struct {
        const char *reason, *body;
        test_source around;
    } cases[] = {
        {"Float64", "%p = OpBitcast %global_f64 %out  OpStore %p %f64_1"},
        {"Int64Atomics", "%x = OpAtomicIIncrement %i64 %out %i32_1 %i32_0"},
        {"recursion (through function 'again')",
         "%x = OpFunctionCall %void %f %out %in",
         {"OpName %f \"again\"", NULL, FUNCTION("f", "%l = OpLabel %y = OpFunctionCall %void %f %f_a %f_b OpReturn")}},
        {"function 'elsewhere', an import",
         "%x = OpFunctionCall %void %f %out %in",
         {"OpDecorate %f LinkageAttributes \"elsewhere\" Import", NULL, FUNCTION("f", "")}},
        {"variable 'counter', an import",
         "OpStore %g %i32_1",
         {"OpDecorate %g LinkageAttributes \"counter\" Import", "%g = OpVariable %global_i32 CrossWorkgroup"}},
        {"program-scope variables", "OpStore %g %i32_1", {NULL, "%g = OpVariable %global_i32 CrossWorkgroup"}},
        {"is an initializer, yet has parameters", "", {"OpExecutionMode %test Initializer"}},
        {"pipes (OpTypePipe)", "%x = OpUndef %pipe", {NULL, "%pipe = OpTypePipe ReadOnly"}},
        {"device-side enqueue", "%x = OpGetDefaultQueue %queue", {NULL, "%queue = OpTypeQueue"}},
        {"OpDPdx", "%x = OpDPdx %f32 %f32_1"},
        {"128-bit integer", "%x = OpUndef %i128"},
        {"sub-groups of 16",
         "%x = OpGroupIAdd %i64 %i32_3 Reduce %i64_1  OpStore %out %x",
         {"OpExecutionMode %test SubgroupSize 16"}},
    };
    spirv_target bare = {.address_bits = 64, .spirv_version = SPIRV_VERSION(1, 0)};
    for (size_t i = 0; i < 2 * LENGTH(cases); i++) {
        test_source around = cases[i / 2].around;
        around.header = format("OpEntryPoint Kernel %%fine \"fine\"\n%s", around.header ? around.header : "");
        around.functions =
            format("%s%s", around.functions ? around.functions : "", FUNCTION("fine", "%k = OpLabel OpReturn"));
        const spirv_output *output =
            emit(assemble_kernel(around, cases[i / 2].body), (spirv_options){(spirv_format)(i % 2), &bare});
        expect_refusal(output, 0, cases[i / 2].reason);
        cr_expect_str_eq(output->kernels[1].entry, "fine");
    }
}

Test(reading, specialisation_values_are_checked) {
    const spirv_module *module = read_module(assemble_kernel(
        (test_source){"OpDecorate %c SpecId 3  OpName %c \"tile\"", "%c = OpSpecConstant %i64 12", NULL},
        "OpStore %out %c"));
    const spirv_constant *constant = spirv_reflect(module)->constants;
    cr_assert_eq(spirv_reflect(module)->constant_count, 1);
    cr_expect(constant->id == 3 && constant->size == 8 && constant->default_bits == 12 &&
              strcmp(constant->name, "tile") == 0);

    static const spirv_constant_value wrong[] = {{4, 8, 1}, {3, 4, 1}};
    for (size_t i = 0; i < LENGTH(wrong); i++) {
        spirv_options options = {.target = &plain_target, .constants = &wrong[i], .constant_count = 1};
        spirv_output *output;
        spirv_error error;
        cr_expect_eq(spirv_emit(module, &options, &output, &error), SPIRV_BAD_OPTION);
        expect_text(error.message, i ? "takes 8 bytes" : "id 4");
    }
}
