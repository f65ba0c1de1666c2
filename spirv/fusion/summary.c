/* Summarises every kernel of a module. */
#include "spirv/fusion/summary.h"
#include "spirv/module.h"
#include "spirv/passes/lower/lower.h"
#include "spirv/pipeline.h"

struct spirv_summaries {
    spirv_summary *kernels;
};

static bool share_module(const spirv_summary *a, const spirv_summary *b) {
    return a->module == b->module && a->constants == b->constants;
}

ir_kernel **fusion_load_kernels(ir_module *module, const spirv_summary *const *summaries, uint32_t count) {
    uint32_t *firsts = IR_NEW(&module->arena, uint32_t, count); /* the first kernel of each one's module */
    for (uint32_t i = 0; i < count; i++) {
        uint32_t earliest = 0;
        while (!share_module(summaries[earliest], summaries[i])) earliest++;
        firsts[i] = earliest < i ? firsts[earliest] : module->kernels.count;
        if (earliest == i) ir_load(module, summaries[i]->module, summaries[i]->constants, summaries[i]->constant_count);
    }
    ir_prepare(module);
    if (!summaries[0]->has_doubles) ir_narrow_doubles(module);
    ir_kernel **kernels = IR_NEW(&module->arena, ir_kernel *, count);
    for (uint32_t i = 0; i < count; i++) kernels[i] = module->kernels.items[firsts[i] + summaries[i]->kernel];
    return kernels;
}

static void summarize_kernel(const ir_kernel *kernel, spirv_summary *summary) {
    ir_function *flat = kernel->refusal ? NULL : fusion_flatten(kernel);
    if (!flat) {
        summary->refusal = summary->merge_refusal = kernel->refusal ? "cannot run" : "is too long";
        return;
    }
    fusion_check_eligibility(flat, summary);
    if (!summary->refusal || !summary->merge_refusal) fusion_find_accesses(flat, summary);
    fusion_check_rounding(flat, summary); /* last, since temporaries need the accesses of a kernel that it refuses */
}

static void summarize_module(ir_module *ir, void *context) {
    const spirv_summary *blank = context;
    ir_load(ir, blank->module, blank->constants, blank->constant_count);
    ir_prepare(ir);
    if (!blank->has_doubles) ir_narrow_doubles(ir);
    spirv_summaries *result = ir_new_result(ir, sizeof *result);
    result->kernels = IR_NEW(ir->results, spirv_summary, ir->kernels.count);
    for (uint32_t i = 0; i < ir->kernels.count; i++) {
        spirv_summary *summary = &result->kernels[i];
        *summary = *blank;
        summary->kernel = i;
        summary->signature = &spirv_reflect(summary->module)->kernels[i];
        summary->address_bits = ir->address_bits;
        summarize_kernel(ir->kernels.items[i], summary);
    }
}

spirv_status spirv_summarize(const spirv_module *module, const spirv_constant_value *constants, uint32_t constant_count,
                             bool has_doubles, spirv_summaries **summaries, spirv_error *error) {
    spirv_summary blank = {
        .module = module, .constants = constants, .constant_count = constant_count, .has_doubles = has_doubles};
    spirv_status status;
    *summaries = ir_run(summarize_module, &blank, ir_module_size(module), &status, error);
    return status;
}

void spirv_summaries_free(spirv_summaries *summaries) {
    ir_free_result(summaries);
}

const spirv_summary *spirv_summary_of(const spirv_summaries *summaries, uint32_t kernel) {
    return &summaries->kernels[kernel];
}

bool spirv_argument_affects_plan(const spirv_summary *summary, uint32_t argument) {
    return summary->occurs_in_formulas &&
           (summary->occurs_in_formulas[argument] || summary->signature->args[argument].kind == SPIRV_ARG_BUFFER);
}
