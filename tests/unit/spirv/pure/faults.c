/* Each named fault has a workaround that acts, and acts only for a driver with that fault. The suites with a device
 * check the results. */
#include "tests/unit/spirv/pure/pure.h"

#include "awkward.spv.h"
#include "classic_llvm_O2.spv.h"
#include "generic_llvm_O0.spv.h"
#include "groups_llvm_O2.spv.h"
#include "halves_llvm_O2.spv.h"
#include "values_clang_O2.spv.h"

#include <string.h>

static bool changes(test_binary binary, spirv_format form, spirv_fault fault) {
    spirv_target target = form == SPIRV_FORMAT_BINARY ? rich_target : plain_target;
    target.dialect = SPIRV_DIALECT_PTX;
    const spirv_options options = {form, &target, .variables = true, .fitted_group = 1024};
    const spirv_output *without = emit(binary, options);
    target.faults = SPIRV_FAULT_BIT(fault);
    const spirv_output *with = emit(binary, options);
    return with->size != without->size || memcmp(with->code, without->code, with->size) != 0 ||
           strcmp(with->build_options, without->build_options) != 0;
}

Test(faults, each_changes_the_output_for_some_kernel) {
    const test_binary samples[] = {
        EMBEDDED(awkward),
        EMBEDDED(values_clang_O2),
        EMBEDDED(generic_llvm_O0),
        EMBEDDED(classic_llvm_O2),
        EMBEDDED(groups_llvm_O2),
        EMBEDDED(halves_llvm_O2),
        assemble_kernel((test_source){"OpExecutionMode %test SubgroupSize 8"}, ""),
        assemble_kernel((test_source){0}, "%p = OpBitcast %global_f16 %in  %x = OpLoad %f16 %p\n"
                                          "%y = OpExtInst %f16 %std fma %x %x %x\n"
                                          "%z = OpExtInst %f16 %std mad %y %y %y\n"
                                          "%part = OpExtInst %f16 %std fract %z %p  OpStore %p %part"),
        assemble((test_source){"OpEntryPoint Kernel %k \"k\"", "%takes = OpTypeFunction %void %global_f32 %bool",
                               "%k = OpFunction %void None %takes  %p = OpFunctionParameter %global_f32\n"
                               "%flag = OpFunctionParameter %bool  %start = OpLabel  %x = OpLoad %f32 %p\n"
                               "%y = OpExtInst %f32 %std fma %x %x %x  %z = OpSelect %f32 %flag %x %y\n"
                               "OpStore %p %z  OpReturn  OpFunctionEnd"}),
        assemble_kernel((test_source){"OpExecutionMode %test DenormFlushToZero 32  OpDecorate %product NoContraction"},
                        "%byte = OpVariable %private_i64 Function  %word = OpBitcast %private_i32 %byte\n"
                        "%x = OpLoad %i64 %in  OpStore %byte %x  %low = OpLoad %i32 %word Aligned 1\n"
                        "%f = OpBitcast %f32 %low  %product = OpFMul %f32 %f %f  %y = OpConvertFToU %i64 %product\n"
                        "%pair = OpCompositeConstruct %i32x2 %low %low  %z = OpBitcast %i64 %pair  OpStore %in %z\n"
                        "%known = OpBitcast %i32x2 %i64_1  %two = OpBitcast %global_i32x2 %out  OpStore %two %known\n"
                        "%odd = OpIEqual %bool %x %y  OpBranchConditional %odd %a %b\n"
                        "%a = OpLabel  OpStore %out %y  OpBranch %b\n"
                        "%b = OpLabel  OpBranchConditional %odd %a %end  %end = OpLabel")};
    for (spirv_fault fault = 0; fault < SPIRV_FAULT_COUNT; fault++) {
        bool acts = fault == SPIRV_FAULT_WORSE_FROM_SPIRV; /* the runtime's and the layer's business */
        for (size_t i = 0; i < LENGTH(samples) && !acts; i++)
            acts = changes(samples[i], SPIRV_FORMAT_OPENCL_C, fault) || changes(samples[i], SPIRV_FORMAT_BINARY, fault);
        cr_expect(acts, "nothing is done about %s", spirv_fault_name(fault));
    }
}

Test(faults, follow_the_driver_and_its_version) {
    spirv_target old = plain_target, current = plain_target, other = plain_target;
    spirv_set_driver(&old, SPIRV_DRIVER_RUSTICL, 22);
    spirv_set_driver(&current, SPIRV_DRIVER_RUSTICL, 26);
    spirv_set_driver(&other, SPIRV_DRIVER_OTHER, 22);
    cr_expect(spirv_has_fault(&old, SPIRV_FAULT_BARRIER_CHOICE) &&
              spirv_has_fault(&current, SPIRV_FAULT_BARRIER_CHOICE));
    cr_expect(spirv_has_fault(&old, SPIRV_FAULT_TAIL_PADDING) && !spirv_has_fault(&current, SPIRV_FAULT_TAIL_PADDING));
    cr_expect_not(spirv_has_fault(&other, SPIRV_FAULT_BARRIER_CHOICE));
}

static unsigned count_barriers(const char *code, const char *kernel) {
    const char *start = strstr(code, format("kernel void %s(", kernel));
    cr_assert_not_null(start, "%s", kernel);
    const char *end = strstr(start, "\n}\n");
    unsigned count = 0;
    for (const char *at = start; (at = strstr(at + 1, " barrier(")) && at < end;) count++;
    return count;
}

Test(faults, only_kernels_with_a_misleading_branch_get_one_barrier) {
    spirv_target pocl;
    cr_assert(spirv_find_target("pocl", &pocl));
    spirv_options options = {SPIRV_FORMAT_OPENCL_C, .target = &pocl};
    cr_expect_eq(count_barriers(emit(EMBEDDED(values_clang_O2), options)->code, "never_leaves_its_rounds"), 1);
    cr_expect_gt(count_barriers(emit(EMBEDDED(values_clang_O2), options)->code, "sorts"), 1);
}
