/* Summarises every kernel of a module. */
#include "spirv/fusion/summary.h"
#include "spirv/module.h"
#include "spirv/pipeline.h"

struct spirv_summaries {
    ir_arena arena; /* holds all of it, this struct too */
    spirv_summary *kernels;
};

typedef struct {
    spirv_summary blank;
    spirv_summaries *result;
} summary_job;

static void summarize_kernel(const ir_kernel *kernel, spirv_summary *summary) {
    ir_function *flat = kernel->refusal ? NULL : fusion_flatten(kernel);
    if (!flat) {
        summary->refusal = kernel->refusal ? "cannot run" : "is too long";
        return;
    }
    fusion_find_traits(flat, summary);
    if (!summary->refusal) fusion_find_accesses(flat, summary);
}

static void summarize_module(ir_module *ir, void *context) {
    summary_job *job = context;
    ir_load(ir, job->blank.module, job->blank.constants, job->blank.constant_count);
    ir_prepare(ir);
    job->result = IR_NEW(ir->results, spirv_summaries, 1);
    job->result->kernels = IR_NEW(ir->results, spirv_summary, ir->kernels.count);
    for (uint32_t i = 0; i < ir->kernels.count; i++) {
        spirv_summary *summary = &job->result->kernels[i];
        *summary = job->blank;
        summary->kernel = i;
        summary->signature = &spirv_reflect(summary->module)->kernels[i];
        summary->address_bits = ir->address_bits;
        summarize_kernel(ir->kernels.items[i], summary);
    }
}

spirv_status spirv_summarize(const spirv_module *module, const spirv_constant_value *constants, uint32_t constant_count,
                             spirv_summaries **summaries, spirv_error *error) {
    summary_job job = {.blank = {.module = module, .constants = constants, .constant_count = constant_count}};
    ir_arena results;
    spirv_status status = ir_run(summarize_module, &job, ir_module_size(module), &results, error);
    *summaries = status == SPIRV_OK ? job.result : NULL;
    if (*summaries)
        (*summaries)->arena = results;
    else
        ir_arena_free(&results);
    return status;
}

void spirv_summaries_free(spirv_summaries *summaries) {
    if (summaries) ir_arena_free(&summaries->arena);
}

const spirv_summary *spirv_summary_of(const spirv_summaries *summaries, uint32_t kernel) {
    return &summaries->kernels[kernel];
}

bool spirv_argument_steers(const spirv_summary *summary, uint32_t argument) {
    return !summary->refusal &&
           (summary->steers[argument] || summary->signature->args[argument].kind == SPIRV_ARG_BUFFER);
}
