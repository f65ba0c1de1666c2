/* The proof needs no optimiser to see through structs, vectors, helpers and small loops. */
#include "base/numbers.h"
#include "tests/unit/fusion/idioms.h"
#include "tests/unit/fusion/proof.h"

#include "idioms-clang.spv.h"
#include "idioms-llvm-spirv.spv.h"

#include <criterion/criterion.h>

static const char *const neighbours_words[] = {
    "five_each",
    "tests_too_late",
    "other_width",
    "after_the_loop",
    "growing_step",
    "one_more_way",
    "changed_on_one_path",
    "changed_after_the_copy",
    "changed_in_the_last_turn",
    "changed_at_some_index",
};

static void expect_launches(library idioms, const char *kernel, uint32_t fused) {
    static const uint32_t bound = IDIOM_BOUND;
    spirv_bound_arg args[] = {view_at(0, 4096), {.value = &bound}};
    spirv_launch launches[] = {library_launch(idioms, kernel, args), library_launch(idioms, "reference", args)};
    spirv_sequence sequence = sequence_of(launches, 2, IDIOM_ITEMS, 1);
    sequence.is_cpu = true;
    spirv_plan *plan = plan_for(&sequence);
    cr_expect_eq(plan->launch_count, fused, "%s from %s: %s", kernel, spirv_reflect(idioms.module)->producer,
                 plan->obstacle ? plan->obstacle : "fused");
    if (!plan->obstacle) spirv_module_free(fuse_and_read(plan));
    spirv_plan_free(plan);
}

static void check_idioms(const void *bytes, size_t size) {
    library idioms = library_open(bytes, size);
    for (size_t i = 0; i < COUNT_OF(own_words); i++) expect_launches(idioms, own_words[i], 2);
    for (size_t i = 0; i < COUNT_OF(neighbours_words); i++) expect_launches(idioms, neighbours_words[i], 1);
    library_close(idioms);
}

Test(proof, idioms_from_llvm_spirv) {
    check_idioms(idioms_llvm_spirv_spv, idioms_llvm_spirv_spv_size);
}

Test(proof, idioms_from_clang) {
    check_idioms(idioms_clang_spv, idioms_clang_spv_size);
}
