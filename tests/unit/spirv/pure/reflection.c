/* What reflection says of kernels from both producers. */
#include "tests/unit/spirv/pure/pure.h"

#include "features_llvm_O0.spv.h"
#include "groups_llvm_O2.spv.h"
#include "signatures_clang_O0.spv.h"
#include "signatures_clang_O2.spv.h"
#include "signatures_llvm_O0.spv.h"
#include "signatures_llvm_O2.spv.h"
#include "speak_llvm_O2.spv.h"

#include <string.h>

static const spirv_kernel *find(test_binary binary, const char *name) {
    const spirv_reflection *reflection = spirv_reflect(read_module(binary));
    uint32_t index = 0;
    while (index < reflection->kernel_count && strcmp(reflection->kernels[index].name, name) != 0) index++;
    cr_assert_lt(index, reflection->kernel_count);
    return &reflection->kernels[index];
}

Test(reflection, kinds_and_access_from_every_producer) {
    static const struct {
        spirv_arg_kind kind;
        bool may_read, may_write;
    } expected[] = {
        {SPIRV_ARG_BUFFER, false, true},
        {SPIRV_ARG_BUFFER, true, false},
        {SPIRV_ARG_BUFFER, true, true},
        {SPIRV_ARG_BUFFER, false, false},
        {SPIRV_ARG_BUFFER, true, false},
        {SPIRV_ARG_LOCAL, true, false},
        {SPIRV_ARG_STRUCT},
        {SPIRV_ARG_VALUE},
        {SPIRV_ARG_IMAGE, false, true},
        {SPIRV_ARG_SAMPLER},
    };
    test_binary binaries[] = {EMBEDDED(signatures_llvm_O0), EMBEDDED(signatures_llvm_O2), EMBEDDED(signatures_clang_O0),
                              EMBEDDED(signatures_clang_O2)};
    for (size_t b = 0; b < LENGTH(binaries); b++) {
        const spirv_kernel *kernel = find(binaries[b], "everything");
        cr_assert_eq(kernel->arg_count, LENGTH(expected));
        for (size_t i = 0; i < LENGTH(expected); i++) {
            const spirv_arg *arg = &kernel->args[i];
            cr_expect(arg->kind == expected[i].kind && arg->may_read == expected[i].may_read &&
                          arg->may_write == expected[i].may_write,
                      "module %zu, argument %zu: kind %d, read %d, write %d", b, i, arg->kind, arg->may_read,
                      arg->may_write);
        }
        cr_expect(kernel->args[4].is_constant && kernel->args[6].size == 16 && kernel->args[8].image_dimensions == 3);
        cr_expect(kernel->args[7].size == 4 && kernel->args[7].number.bits == 8 &&
                  kernel->args[7].number.components == 3);
        cr_expect_arr_eq(kernel->required_group_size, ((uint32_t[]){4, 2, 1}), sizeof kernel->required_group_size);
        cr_expect(kernel->sees_groups && !kernel->follows_pointers, "module %zu", b);
        cr_expect(find(binaries[b], "chase")->follows_pointers && !find(binaries[b], "loop")->sees_groups, "module %zu",
                  b);
    }
}

Test(reflection, names_and_qualifiers) {
    const spirv_arg *args = find(EMBEDDED(signatures_llvm_O2), "everything")->args;
    cr_expect_str_eq(args[1].name, "read");
    cr_expect_str_eq(args[1].type_name, "global const float4*");
    cr_expect_str_eq(args[1].base_type_name, "float4*");
    cr_expect(args[1].is_const && args[1].is_restrict && args[1].size == 16 && !args[2].is_restrict);
    cr_expect_str_eq(args[6].type_name, "struct entry");
    cr_expect_str_eq(args[8].type_name, "write_only image3d_t");
}

Test(reflection, what_a_kernel_does) {
    cr_expect(find(EMBEDDED(speak_llvm_O2), "speak")->prints);
    cr_expect(find(EMBEDDED(groups_llvm_O2), "sub_groups")->uses_sub_groups);
    cr_expect_not(find(EMBEDDED(groups_llvm_O2), "work_groups")->uses_sub_groups);
}
