/* The linker's rules, and what a linked file keeps. tests/tools/cli and tests/tools/layer run linked kernels. */
#include "spirv/ir/ops.h"
#include "tests/unit/spirv/pure/pure.h"

#include "classic_clang_O0.spv.h"
#include "classic_llvm_O2.spv.h"
#include "features_clang_O2.spv.h"
#include "generic_llvm_O0.spv.h"
#include "groups_llvm_O2.spv.h"
#include "halves_llvm_O2.spv.h"
#include "lanes_8.spv.h"
#include "objects_llvm_O0.spv.h"
#include "signatures_clang_O0.spv.h"
#include "signatures_llvm_O2.spv.h"

#include <string.h>

static spirv_status try_link(test_binary first, test_binary second, spirv_module **linked, spirv_error *error) {
    spirv_link_input inputs[] = {{read_module(first), "first"}, {read_module(second), "second"}};
    return spirv_link(inputs, 2, linked, error);
}

static const spirv_module *link_pair(test_binary first, test_binary second) {
    spirv_module *linked;
    spirv_error error;
    cr_assert_eq(try_link(first, second, &linked, &error), SPIRV_OK, "%s", error.message);
    return keep(linked);
}

static void expect_link_error(test_binary first, test_binary second, const char *words) {
    spirv_module *linked;
    spirv_error error = {""};
    cr_expect_eq(try_link(first, second, &linked, &error), SPIRV_INVALID);
    expect_text(error.message, words);
}

static test_binary save(const spirv_module *module) {
    spirv_output *output;
    spirv_error error;
    cr_assert_eq(spirv_save(module, &output, &error), SPIRV_OK, "%s", error.message);
    keep(output);
    return (test_binary){output->code, output->size};
}

static const spirv_output *emit_module(const spirv_module *module, spirv_options options) {
    spirv_output *output;
    spirv_error error;
    options.target = &plain_target;
    options.variables = true;
    if (!options.watcher) options.watcher = &checking_watcher;
    cr_assert_eq(spirv_emit(module, &options, &output, &error), SPIRV_OK, "%s", error.message);
    return keep(output);
}

static const spirv_output *as_text(const spirv_module *module) {
    return emit_module(module, (spirv_options){SPIRV_FORMAT_OPENCL_C});
}

/* A function "f" that takes one parameter. It is an import if `body` is NULL. */
static test_source function_f(const char *linkage, const char *parameter, const char *body) {
    return (test_source){
        format("OpDecorate %%f LinkageAttributes \"f\" %s", linkage),
        format("%%f_type = OpTypeFunction %%i64 %s", parameter),
        format("%%f = OpFunction %%i64 None %%f_type  %%p = OpFunctionParameter %s  %s %s OpFunctionEnd", parameter,
               body ? "%start = OpLabel" : "", body ? body : "")};
}

static test_binary caller(void) {
    return assemble_kernel(function_f("Import", "%global_i64", NULL),
                           "%x = OpFunctionCall %i64 %f %in  OpStore %out %x");
}

static test_binary exporter(const char *linkage, const char *parameter, int result) {
    return assemble(function_f(linkage, parameter, format("OpReturnValue %%i64_%d", result)));
}

static test_binary plain_kernel(void) {
    return assemble((test_source){"OpEntryPoint Kernel %plain \"plain\"", "%none = OpTypeFunction %void",
                                  "%plain = OpFunction %void None %none  %l = OpLabel  OpReturn  OpFunctionEnd"});
}

Test(link, pointers_may_differ_in_what_they_point_to) {
    expect_text(as_text(link_pair(caller(), exporter("Export", "%global_i8", 4242)))->code, "4242");
    expect_text(as_text(link_pair(exporter("Export", "%generic_f32", 4242), caller()))->code, "4242");
    expect_link_error(
        caller(), exporter("Export", "%local_i64", 1),
        "first and second give 'f' different types: parameter 1 is a global pointer in the first and a local");
}

Test(link, an_export_goes_before_link_once_definitions) {
    test_binary both =
        save(link_pair(exporter("LinkOnceODR", "%global_i64", 1111), exporter("Export", "%global_i64", 4242)));
    expect_text(as_text(link_pair(caller(), both))->code, "4242");
    expect_link_error(both, exporter("Export", "%global_i64", 1), "'f' is defined twice, in first and in second");
    expect_link_error(plain_kernel(), plain_kernel(), "the kernel 'plain' is defined twice");
}

static test_source variable_v(const char *linkage, const char *type, const char *start) {
    return (test_source){format("OpDecorate %%v LinkageAttributes \"v\" %s", linkage),
                         format("%%v = OpVariable %%global_%s CrossWorkgroup %s", type, start)};
}

Test(link, variables_of_one_name_become_one) {
    static const char use[] = "%x = OpLoad %i64 %v  OpStore %out %x";
    test_binary user = assemble_kernel(variable_v("Import", "i64", ""), use);
    test_binary once = assemble(variable_v("LinkOnceODR", "i64", "%i64_77"));
    const spirv_output *output = as_text(link_pair(save(link_pair(user, plain_kernel())), save(link_pair(once, once))));
    cr_expect(output->kernels[0].entry && output->variables.size == 8);
    cr_expect_arr_eq(output->variables.initial, &(uint64_t){77}, 8);
    expect_link_error(user, assemble(variable_v("Export", "f64", "")),
                      "it is long in the first and double in the second");
}

static void expect_first_kernel_refused(const spirv_module *linked, const char *words) {
    const spirv_module *forms[] = {linked, read_module(save(linked))};
    for (size_t i = 0; i < LENGTH(forms); i++) {
        const spirv_output *output = as_text(forms[i]);
        expect_refusal(output, 0, words);
        cr_expect_not_null(output->kernels[1].entry);
    }
}

Test(link, a_kernel_that_cannot_run_costs_only_itself) {
    const spirv_module *unresolved = link_pair(caller(), plain_kernel());
    cr_expect_str_eq(spirv_reflect(unresolved)->unresolved, "f");
    expect_first_kernel_refused(unresolved, "'f', an import");

    test_binary recursive =
        assemble(function_f("Export", "%global_i64", "%r = OpFunctionCall %i64 %f %p  OpReturnValue %r"));
    expect_first_kernel_refused(link_pair(save(unresolved), recursive), "recursion");
    expect_first_kernel_refused(link_pair(save(unresolved), save(read_module(recursive))), "recursion");

    test_binary odd = assemble_kernel((test_source){0}, "%x = OpExtInst %i33 %std u_mul_hi %i33_5 %i33_7\n"
                                                        "%y = OpUConvert %i64 %x  OpStore %out %y");
    expect_first_kernel_refused(link_pair(odd, plain_kernel()), "odd-sized");

    test_source newer = {.header = "OpCapability !6187", .declarations = "%untyped = OpTypeEvent"};
    test_binary with_untyped = assemble_kernel(newer, "%x = OpUndef %untyped");
    uint32_t *at = (uint32_t *)with_untyped.bytes + 5;
    while ((*at & SpvOpCodeMask) != SpvOpTypeEvent) at += *at >> SpvWordCountShift;
    *at += IR_NEWER(TypeUntypedPointerKHR) - SpvOpTypeEvent;
    expect_first_kernel_refused(link_pair(with_untyped, plain_kernel()), "OpTypeUntypedPointerKHR");
}

static void note_what_was_read(void *text, const char *pass, const char *ir) {
    if (strcmp(pass, "read") == 0) *(char **)text = format("%s", ir);
}

Test(link, one_kernel_reads_only_the_bodies_that_it_needs) {
    const spirv_module *linked =
        link_pair(save(link_pair(caller(), plain_kernel())), exporter("Export", "%global_i64", 4242));
    for (uint32_t kernel = 0; kernel < 2; kernel++) {
        char *ir = NULL;
        emit_module(linked,
                    (spirv_options){.only_kernel = &kernel, .watcher = &(spirv_watcher){note_what_was_read, &ir}});
        cr_expect_eq(strstr(ir, "ReturnValue i64 4242") != NULL, kernel == 0, "%s", ir);
    }
}

Test(link, a_file_keeps_specialisation_constants_settable) {
    test_source around = {
        "OpExecutionModeId %test LocalSizeId %n %i32_1 %i32_1  OpName %n \"n\"\n"
        "OpDecorate %n SpecId 3  OpDecorate %unused SpecId 4",
        "%n = OpSpecConstant %i32 2  %unused = OpSpecConstantTrue %bool\n"
        "%more = OpSpecConstantOp %i32 IAdd %n %i32_4000  %both = OpSpecConstantComposite %i32x2 %more %i32_1\n"
        "%array = OpTypeArray %i64 %more  %to_array = OpTypePointer Workgroup %array\n"
        "%tile = OpVariable %to_array Workgroup"};
    test_binary binary = assemble_kernel(around, "%i = OpCompositeExtract %i32 %both 0  %j = OpISub %i32 %i %i32_1\n"
                                                 "%p = OpAccessChain %local_i64 %tile %j  OpStore %p %i64_1");
    const spirv_module *module = read_module(save(link_pair(binary, plain_kernel())));
    const spirv_reflection *reflection = spirv_reflect(module);
    cr_assert_eq(reflection->constant_count, 2);
    cr_expect(reflection->constants[0].default_bits == 2 && reflection->constants[1].id == 4);
    cr_expect_str_eq(reflection->constants[0].name, "n");

    spirv_constant_value value = {3, 4, 64};
    const char *code = emit_module(module, (spirv_options){SPIRV_FORMAT_OPENCL_C, NULL, &value, 1})->code;
    expect_text(code, "reqd_work_group_size(64, 1, 1)");
    expect_text(code, "[4064]");
    cr_expect_null(strstr(code, "4002"), "%s", code);
}

Test(link, a_file_keeps_a_table_in_private_memory) {
    test_source source = function_f("Export", "%global_i64", "%x = OpLoad %i64 %table  OpReturnValue %x");
    source.header = format("%s OpDecorate %%table Constant", source.header);
    source.declarations = format("%s %%table = OpVariable %%private_i64 Function %%i64_4242", source.declarations);
    expect_text(as_text(link_pair(caller(), save(read_module(assemble(source)))))->code, "4242");
}

Test(link, what_a_file_cannot_keep_is_an_error) {
    test_binary binary = assemble_kernel((test_source){"OpDecorate %scope SpecId 1", "%scope = OpSpecConstant %i32 2"},
                                         "OpControlBarrier %scope %scope %i32_0");
    spirv_output *output;
    spirv_error error;
    cr_expect_eq(spirv_save(link_pair(binary, plain_kernel()), &output, &error), SPIRV_UNSUPPORTED);
    expect_text(error.message, "in first a specialisation constant decides a scope");
}

Test(link, a_file_keeps_contraction_off) {
    static const char product[] =
        "%a = OpConvertUToF %f32 %i64_3  %b = OpFMul %f32 %a %a  %c = OpConvertFToU %i64 %b\n";
    test_source strict = function_f("Export", "%global_i64", format("%s OpReturnValue %%c", product));
    strict.header = format("%s OpDecorate %%b NoContraction", strict.header);
    expect_text(as_text(link_pair(caller(), save(read_module(assemble(strict)))))->code, "FP_CONTRACT OFF");

    static const char *const modes[] = {"OpExecutionMode %test ContractionOff",
                                        "OpExecutionModeId %test !6028 %f32 %i32_0", ""};
    for (size_t i = 0; i < LENGTH(modes); i++) {
        test_binary kernel = assemble_kernel((test_source){modes[i]}, format("%s OpStore %%out %%c", product));
        cr_expect_eq(strstr(print(save(read_module(kernel))), "FP_CONTRACT OFF") != NULL, *modes[i] != 0, "%s",
                     modes[i]);
    }
}

static const char *describe(const spirv_module *module) {
    const spirv_reflection *reflection = spirv_reflect(module);
    const spirv_output *output = as_text(module);
    test_text text;
    text_open(&text);
    for (const spirv_kernel *k = reflection->kernels; k < reflection->kernels + reflection->kernel_count; k++) {
        const char *refusal = output->kernels[k - reflection->kernels].refusal;
        fprintf(text.file, "%s %u %u %d%d%d%d %s\n", k->name, k->required_group_size[0], k->required_sub_group_size,
                k->sees_groups, k->follows_pointers, k->prints, k->is_constructor, refusal ? refusal : "");
        for (const spirv_arg *a = k->args; a < k->args + k->arg_count; a++)
            fprintf(text.file, "  %s %s %zu %zu %d%d%d%d%d\n", a->type_name, a->name, a->size, a->alignment,
                    a->may_read, a->may_write, a->is_const, a->is_restrict, a->is_volatile);
    }
    return text_close(&text);
}

Test(link, a_file_describes_its_kernels_as_the_compiler_did) {
    const test_binary binaries[] = {
        EMBEDDED(classic_clang_O0),  EMBEDDED(classic_llvm_O2), EMBEDDED(features_clang_O2),
        EMBEDDED(generic_llvm_O0),   EMBEDDED(groups_llvm_O2),  EMBEDDED(halves_llvm_O2),
        EMBEDDED(lanes_8),           EMBEDDED(objects_llvm_O0), EMBEDDED(signatures_clang_O0),
        EMBEDDED(signatures_llvm_O2)};
    for (size_t i = 0; i < LENGTH(binaries); i++) {
        const spirv_module *module = read_module(binaries[i]);
        cr_expect_str_eq(describe(read_module(save(module))), describe(module));
    }
}
