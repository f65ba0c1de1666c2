/* Which instructions matrices get on chips that no test here can run. tests/conformance has their values. */
#include "spirv/drivers/compilers.h"
#include "tests/unit/spirv/pure/pure.h"

#include "locals.spv.h"
#include "matrices.spv.h"
#include "matrices_khr.spv.h"

#include <string.h>

static spirv_target nvidia_of(uint32_t capability) {
    spirv_target target;
    cr_assert(spirv_find_target("nvidia", &target));
    target.generation = capability / 10;
    target.revision = capability % 10;
    return target;
}

static bool holds(const spirv_output *output, const char *text) {
    for (size_t at = 0; at + strlen(text) <= output->size; at++)
        if (memcmp((const char *)output->code + at, text, strlen(text)) == 0) return true;
    return false;
}

Test(matrices, nvidias_instructions_go_by_compute_capability) {
    static const struct {
        const char *instruction;
        uint32_t first, last;
    } cases[] = {
        {"m16n8k16.row.col.f32.f16.f16.f32", 80, 90},    {"m16n8k16.row.col.f16.f16.f16.f16", 80, 90},
        {"m16n8k16.row.col.f32.bf16.bf16.f32", 80, 90},  {"m16n8k8.row.col.f32.tf32.tf32.f32", 80, 90},
        {"m16n8k32.row.col.s32.s8.u8.s32", 80, 90},      {"m16n8k8.row.col.f32.f16.f16.f32", 75, 75},
        {"m8n8k16.row.col.s32.s8.u8.s32", 75, 75},       {"mma.sync", 75, 90},
        {"ldmatrix.sync.aligned.m8n8.x4.trans", 75, 90}, {"cp.async.cg", 80, 90},
    };
    static const uint32_t capabilities[] = {70, 75, 80, 90};
    for (size_t c = 0; c < LENGTH(capabilities); c++) {
        spirv_target target = nvidia_of(capabilities[c]);
        const spirv_output *output = emit(EMBEDDED(matrices), (spirv_options){SPIRV_FORMAT_OPENCL_C, &target});
        for (size_t i = 0; i < LENGTH(cases); i++)
            cr_expect_eq(holds(output, cases[i].instruction),
                         capabilities[c] >= cases[i].first && capabilities[c] <= cases[i].last, "%s at %u",
                         cases[i].instruction, capabilities[c]);
    }
}

Test(matrices, intels_engines_serve_its_smallest_sub_groups) {
    static const char halves[] = "_Z38intel_sub_group_f16_f16_matrix_mad_k16Dv8_sDv8_iDv8_f";
    static const char bytes[] = "_Z36intel_sub_group_u8_i8_matrix_mad_k32Dv8_jDv8_iS0_";
    for (uint32_t smallest = 8; smallest <= 16; smallest *= 2) {
        spirv_target target = rich_target;
        target.features |= SPIRV_FEATURE_INTEL_MATRICES;
        target.sub_group_sizes = smallest | 16 | 32;
        const spirv_output *output = emit(EMBEDDED(matrices), (spirv_options){SPIRV_FORMAT_BINARY, &target});
        cr_expect_eq(holds(output, halves), smallest == 16);
        cr_expect_eq(holds(output, bytes), smallest == 8);
        spirv_matrix_shape shape;
        cr_assert(spirv_fast_matrix_shape(&target, 0, &shape));
        cr_expect(shape.rows == 8 && shape.columns == smallest && shape.depth == 16 &&
                  shape.sub_group_size == smallest);
    }
}

/* Neither kernel has an instruction on plain floats. */
Test(matrices, a_product_keeps_its_kernel_from_the_fast_math_of_others) {
    const spirv_reflection *values = spirv_reflect(read_module(EMBEDDED(matrices_khr)));
    const spirv_reflection *fragments = spirv_reflect(read_module(EMBEDDED(matrices)));
    cr_expect(values->kernels[1].computes_with_floats && !values->kernels[1].math);
    cr_expect_str_eq(fragments->kernels[4].name, "staged_bytes");
    cr_expect(fragments->kernels[4].computes_with_floats && !fragments->kernels[4].math);
}

Test(matrices, large_local_memory_is_one_block_with_the_arguments_as_offsets) {
    spirv_target target = nvidia_of(90);
    target.local_memory = 48 << 10;
    target.large_local_memory = 100000;
    spirv_options options = {SPIRV_FORMAT_OPENCL_C, &target};
    const spirv_output *output = emit(EMBEDDED(locals), options);
    expect_text(output->code, SPIRV_LARGE_LOCAL "60032*/");
    cr_expect_eq(output->kernels[0].local_size, 1024);
    cr_expect_eq(output->kernels[0].parameters[3].kind, SPIRV_PARAMETER_ARGUMENT);

    options.local_size = 80 << 10;
    output = emit(EMBEDDED(locals), options);
    expect_text(output->code, SPIRV_LARGE_LOCAL "81920*/");
    cr_expect_eq(output->kernels[0].parameters[3].kind, SPIRV_PARAMETER_LOCAL_OFFSET);

    target.large_local_memory = 50000;
    options.local_size = 0;
    expect_refusal(emit(EMBEDDED(locals), options), 1, "needs 60032 bytes of local memory, and the device has 50000");
}
