/* Fused kernels leave the bytes that their members do. They are interpreted, so every chain can be a new one.
 * AMBI_TEST_CHAINS and AMBI_TEST_SEED set the run. */
#include "spirv/module.h"
#include "spirv/pipeline.h"
#include "tests/unit/fusion/interpreter.h"
#include "tests/unit/fusion/proof.h"

#include <criterion/criterion.h>
#include <stdio.h>
#include <string.h>

enum { MAX_PARAMETERS = MAX_LINKS * LINK_ARGS + 1 };

typedef struct {
    library libraries[BUILDS];
    ir_kernel *const *kernels[BUILDS]; /* of each library, in its order */
    uint64_t random;
    size_t fused, with_registers;

    /* The current chain. */
    chain links;
    chain_range range;
    chain_binding binding;
    bound_chain bound;
    uint8_t wanted[MEMORY_SIZE], got[MEMORY_SIZE];
} trial;

static uint64_t argument_of(const spirv_launch *launch, uint32_t index) {
    const spirv_bound_arg *arg = &launch->args[index];
    return arg->value ? *(const uint32_t *)arg->value : arg->start;
}

static void run_link(trial *self, size_t index, uint8_t *memory) {
    const chain_link *link = &self->links.links[index];
    const spirv_launch *launch = &self->bound.launches[index];
    uint64_t args[LINK_ARGS];
    for (uint32_t i = 0; i < LINK_ARGS; i++) args[i] = argument_of(launch, i);
    uint32_t kernel = library_find(self->libraries[link->build], model_kernel_name(link->kernel));
    interpret(self->kernels[link->build][kernel]->function, args, &self->range, launch->group[0], memory);
}

static void require(const trial *self, bool holds, const char *problem) {
    if (!holds) cr_assert_fail("%s for %s", problem, describe_chain(&self->links, &self->range, &self->binding));
}

typedef struct {
    trial *run;
    spirv_module *module;
    uint64_t args[MAX_PARAMETERS];
} fused_job;

static void interpret_fused(ir_module *ir, void *context) {
    fused_job *job = context;
    trial *run = job->run;
    ir_load(ir, job->module, NULL, 0);
    ir_prepare(ir);
    size_t group = run->bound.launches[0].group[0];
    require(run, interpret(ir->kernels.items[0]->function, job->args, &run->range, group, run->got),
            "a restrict parameter is aliased");
}

static void run_fused(trial *self, const spirv_plan *plan, const spirv_launch *members) {
    fused_job job = {.run = self, .module = fuse_and_read(plan)};
    for (uint32_t i = 0; i < plan->source_count; i++)
        job.args[i] = argument_of(&members[plan->sources[i].launch], plan->sources[i].argument);
    with_ir(interpret_fused, &job);
    spirv_module_free(job.module);
    self->fused++;
    self->with_registers += plan->values_in_registers > 0;
}

static void try_chain(trial *self) {
    self->links = random_chain(&self->random, MAX_LINKS, BUILDS);
    self->range = random_range(&self->random, &self->links);
    self->binding = random_binding(&self->random, &self->links, &self->range);
    spirv_sequence rest = bind_chain(&self->bound, self->libraries, &self->links, &self->range, &self->binding);
    random_memory(&self->random, self->wanted);
    memcpy(self->got, self->wanted, MEMORY_SIZE);

    for (size_t done = 0; done < self->links.length;) {
        spirv_plan *plan = plan_for(&rest);
        if (plan->launch_count > 1)
            run_fused(self, plan, rest.launches);
        else
            run_link(self, done, self->got);
        for (size_t i = 0; i < plan->launch_count; i++) run_link(self, done++, self->wanted);
        require(self, memcmp(self->got, self->wanted, MEMORY_SIZE) == 0, "the bytes differ");
        rest.launches += plan->launch_count;
        rest.launch_count -= plan->launch_count;
        spirv_plan_free(plan);
    }
}

static void try_chains(ir_module *ir, void *context) {
    trial *self = context;
    uint32_t firsts[BUILDS];
    for (size_t i = 0; i < BUILDS; i++) {
        firsts[i] = ir->kernels.count;
        ir_load(ir, self->libraries[i].module, NULL, 0);
    }
    ir_prepare(ir);
    for (size_t i = 0; i < BUILDS; i++) self->kernels[i] = ir->kernels.items + firsts[i];

    size_t chains = setting("AMBI_TEST_CHAINS", 1500);
    for (size_t number = 0; number < chains; number++) try_chain(self);
    fprintf(stderr, "%zu chains gave %zu fused kernels, %zu with values in registers\n", chains, self->fused,
            self->with_registers);
    cr_assert(self->with_registers > chains / 4 && self->fused > self->with_registers);
}

Test(proof, fused_kernels_leave_the_same_bytes) {
    static trial run;
    run.random = setting("AMBI_TEST_SEED", 1);
    open_modelled(run.libraries);
    with_ir(try_chains, &run);
    for (size_t i = 0; i < BUILDS; i++) library_close(run.libraries[i]);
}
