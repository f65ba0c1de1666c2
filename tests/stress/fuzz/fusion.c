/* Modules, through the analysis of their kernels and the fusion of a few, with arguments that the input chooses. */
#include "spirv/fusion/fusion.h"
#include "tests/stress/fuzz/damage.h"

enum { LAUNCHES = 3, MOST_ARGS = 32, LARGEST_VALUE = 128, ITEMS = 256, MEMORIES = 8 };

static void add_seeds(void) {
    fuzz_seed_files(COMPILED_SEEDS);
}

static spirv_bound_arg choose_arg(const spirv_arg *arg, uint64_t *random) {
    static const uint64_t values[][LARGEST_VALUE / sizeof(uint64_t)] = {
        {0}, {1}, {1}, {2}, {ITEMS}, {ITEMS}, {INT32_MAX}, {UINT64_C(1) << 63}, {UINT64_MAX}};
    static const uint64_t starts[] = {0, 0, 0, 4, 4096};
    static const char memories[MEMORIES];
    if (arg->kind != SPIRV_ARG_BUFFER) return (spirv_bound_arg){.value = PICK(values, random)};
    const char *memory = &PICK(memories, random);
    return (spirv_bound_arg){.memory = memory, .owner = memory, .start = PICK(starts, random), .size = 4096};
}

static bool can_bind(const spirv_kernel *kernel) {
    for (uint32_t i = 0; i < kernel->arg_count; i++)
        if (kernel->args[i].size > LARGEST_VALUE) return false;
    return kernel->arg_count <= MOST_ARGS;
}

/* The result is a module whose one kernel takes what the plan says. */
static void check_fused(const spirv_plan *plan, const spirv_kernel *const *members) {
    spirv_output *code;
    spirv_module *module;
    spirv_error error = {""};
    if (spirv_fuse(plan, &code, &error) != SPIRV_OK) {
        REQUIRE_THAT(*error.message, "a failed fusion has no message");
        return;
    }
    REQUIRE_THAT(spirv_read(code->code, code->size, &module, &error) == SPIRV_OK, "unreadable: %s", error.message);
    const spirv_reflection *reflection = spirv_reflect(module);
    REQUIRE_THAT(reflection->kernel_count == 1 && reflection->kernels->arg_count == plan->source_count + 1,
                 "the fused kernel is not the planned one");
    for (uint32_t i = 0; i < plan->source_count; i++) {
        const spirv_arg *arg = &reflection->kernels->args[i];
        const spirv_arg *source = &members[plan->sources[i].launch]->args[plan->sources[i].argument];
        REQUIRE_THAT(arg->kind == source->kind && (arg->kind == SPIRV_ARG_BUFFER || arg->size == source->size),
                     "parameter %u does not fit its source", i);
    }
    spirv_module_free(module);
    spirv_output_free(code);
}

static void check_plan(const spirv_reflection *reflection, const spirv_summaries *summaries, uint64_t *random) {
    spirv_launch launches[LAUNCHES];
    const spirv_kernel *members[LAUNCHES];
    spirv_bound_arg args[LAUNCHES][MOST_ARGS];
    for (size_t i = 0; i < LAUNCHES; i++) {
        uint32_t index = fuzz_random(random) % reflection->kernel_count;
        members[i] = &reflection->kernels[index];
        if (!can_bind(members[i])) return;
        for (uint32_t arg = 0; arg < members[i]->arg_count; arg++)
            args[i][arg] = choose_arg(&members[i]->args[arg], random);
        launches[i] = (spirv_launch){spirv_summary_of(summaries, index), 1, args[i], {64, 1, 1}};
    }
    size_t rows = fuzz_random(random) % 4 ? 1 : 3;
    spirv_sequence sequence = {launches,
                               LAUNCHES,
                               rows == 1 ? 1 : 2,
                               {ITEMS, rows, 1},
                               .parameter_bytes = 1024,
                               .buffer_bytes = 16,
                               .constant_bytes = 65536};
    spirv_plan *plan;
    spirv_error error;
    REQUIRE_THAT(spirv_plan_fusion(&sequence, &plan, &error) == SPIRV_OK, "there is no plan: %s", error.message);
    REQUIRE_THAT(!plan->obstacle == (plan->launch_count == LAUNCHES), "the plan stops without a reason");
    if (plan->launch_count > 1) check_fused(plan, members);
    spirv_plan_free(plan);
}

static bool try_input(const char *bytes, size_t size) {
    spirv_module *module;
    spirv_summaries *summaries;
    spirv_error error = {""};
    if (spirv_read(bytes, size, &module, &error) != SPIRV_OK) return false;
    bool is_summarized = spirv_summarize(module, NULL, 0, true, &summaries, &error) == SPIRV_OK;
    REQUIRE_THAT(is_summarized || *error.message, "a failed analysis has no message");
    if (is_summarized) {
        uint64_t random = fuzz_hash(bytes, size);
        if (spirv_reflect(module)->kernel_count > 0) check_plan(spirv_reflect(module), summaries, &random);
        spirv_summaries_free(summaries);
    }
    spirv_module_free(module);
    return is_summarized;
}

const fuzz_parser fuzzed = {add_seeds, try_input, .change = damage_module, .quick_runs = 1500};
