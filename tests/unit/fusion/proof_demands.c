/* How much one fused kernel may ask of a compiler and of a stack, and that it is made for no driver. */
#include "tests/unit/fusion/proof.h"

#include "bulky.spv.h"

#include <criterion/criterion.h>
#include <spirv/unified1/spirv.h>
#include <string.h>

enum { LENGTH = 256, ITEMS = 1 << 16 };

static library bulky;

static void open_bulky(void) {
    bulky = library_open(bulky_spv, bulky_spv_size);
}

static void close_bulky(void) {
    library_close(bulky);
}

TestSuite(demands, .init = open_bulky, .fini = close_bulky);

/* For one launch of `first`, and many of `rest`. */
static spirv_plan *plan_chain(const char *first, const char *rest, size_t group, bool is_cpu) {
    static const uint32_t three = 3;
    spirv_bound_arg args[] = {view_at(0, (uint64_t)64 * ITEMS), {.value = &three}};
    spirv_launch launches[LENGTH];
    for (int i = 0; i < LENGTH; i++) {
        launches[i] = library_launch(bulky, i ? rest : first, args);
        launches[i].group[0] = group;
    }
    spirv_sequence sequence = sequence_of(launches, LENGTH, ITEMS, 1);
    sequence.parameter_bytes = 4096;
    sequence.is_cpu = is_cpu;
    return plan_for(&sequence);
}

static void expect_split(const char *kernel, bool is_cpu, uint32_t launches, const char *obstacle) {
    spirv_plan *plan = plan_chain(kernel, kernel, 1, is_cpu);
    cr_expect_eq(plan->launch_count, launches, "%u launches of %s", plan->launch_count, kernel);
    cr_expect(obstacle ? plan->obstacle && strstr(plan->obstacle, obstacle) : !plan->obstacle, "%s", kernel);
    spirv_plan_free(plan);
}

Test(demands, a_chain_is_split_sooner_on_a_cpu) {
    expect_split("straight", true, LENGTH, NULL);
    expect_split("guarded", true, 64, "loops and branches");
    expect_split("guarded", false, 128, "loops and branches");
    expect_split("looping", true, 4, "loops and branches");
    expect_split("looping", false, 64, "loops and branches");
    expect_split("branching", true, 32, "loops and branches");
    expect_split("branching", false, 64, "loops and branches");
    expect_split("calling", true, 8, "functions");
    expect_split("calling", false, 32, "functions");
    expect_split("tabulating", false, 4, "private memory");
    expect_split("picking", false, 64, "private memory");
}

Test(demands, a_group_on_a_cpu_has_half_a_mebibyte_of_stack) {
    spirv_plan *plan = plan_chain("tabulating", "tabulating", 4096, true);
    cr_expect(plan->launch_count > 1 && plan->max_group_size >= 64);
    cr_expect_leq(plan->max_group_size * plan->launch_count * sizeof(uint32_t[250]), 512 << 10);
    spirv_plan_free(plan);

    for (size_t group = 64; group <= 4096; group *= 4) {
        plan = plan_chain("grouped", "tabulating", group, true);
        cr_expect_leq(group * (plan->launch_count - 1) * sizeof(uint32_t[250]), 512 << 10);
        cr_expect_eq(plan->launch_count > 1, group <= 256);
        spirv_plan_free(plan);
    }
}

/* PoCL's workaround would add the top bit of the local id, by a shift, to what the loop carries. */
Test(demands, no_drivers_workaround_is_in_the_fused_module) {
    spirv_plan *plan = plan_chain("grouped", "uneven_loop", 1, true);
    cr_assert_gt(plan->launch_count, 1);
    spirv_output *module = fuse(plan);
    cr_expect_eq(count_instructions(module, SpvOpShiftRightLogical, 5), 0);
    spirv_output_free(module);
    spirv_plan_free(plan);
}

/* An opaque zero on an address is the only thing that widens an integer here. */
Test(demands, an_address_is_made_opaque_after_every_twelve_forks) {
    spirv_plan *plan = plan_chain("branching", "branching", 1, false);
    spirv_output *module = fuse(plan);
    cr_expect_eq(count_instructions(module, SpvOpUConvert, 4), (plan->launch_count - 1) / 12);
    spirv_output_free(module);
    spirv_plan_free(plan);
}
