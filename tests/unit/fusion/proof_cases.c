/* The edges of the proof: ids that wrap, guards, strides, limits, and each reason to refuse. */
#include "base/numbers.h"
#include "tests/unit/fusion/proof.h"

#include "contraction.spv.h"
#include "shapes-clang-O2.spv.h"
#include "shapes-clang.spv.h"
#include "shapes-llvm-spirv-O2.spv.h"
#include "shapes-llvm-spirv.spv.h"
#include "unwritable.spv.h"

#include <criterion/criterion.h>
#include <spirv/unified1/spirv.h>
#include <string.h>

#define POWER(exponent) ((size_t)1 << (exponent))

/* What an obstacle must mention. */
#define FUSED NULL
#define SHARED "another work-item"
#define UNKNOWN "not a linear function"

typedef struct {
    const char *kernel;
    uint32_t values[2];
    uint64_t start; /* of its view */
    size_t group;
} step;

typedef struct {
    step steps[2];
    struct {
        size_t width, offset, height;
    } range;
    const char *obstacle;
} pair;

#define PLAIN(name)                                                                                                    \
    { .kernel = (name) }
#define WITH(name, a, b)                                                                                               \
    {                                                                                                                  \
        .kernel = (name), .values = { a, b }                                                                           \
    }
#define WHOLE PLAIN("whole_id")
#define ITEMS(count)                                                                                                   \
    { .width = (count) }

static const pair pairs[] = {
    /* An id that is cut short is the id only as long as it fits. */
    {{WHOLE, PLAIN("int_id")}, ITEMS(POWER(31)), FUSED},
    {{WHOLE, PLAIN("int_id")}, ITEMS(POWER(31) + 1), UNKNOWN},
    {{WHOLE, PLAIN("uint_id")}, ITEMS(POWER(32)), FUSED},
    {{PLAIN("uint_id"), PLAIN("uint_id")}, ITEMS(POWER(32) + 1), UNKNOWN},
    {{WHOLE, PLAIN("byte_id")}, ITEMS(256), FUSED},
    {{PLAIN("byte_id"), PLAIN("byte_id")}, ITEMS(257), UNKNOWN},
    {{PLAIN("uint_id"), PLAIN("uint_id")}, {8, POWER(32) - 4, 1}, UNKNOWN},
    {{PLAIN("uint_id"), PLAIN("without_offset")}, {8, POWER(32), 1}, FUSED},
    {{PLAIN("uint_id"), PLAIN("without_offset")}, {8, POWER(32) + 1, 1}, SHARED},
    {{WHOLE, PLAIN("without_offset")}, {8, 1, 1}, SHARED},
    {{WHOLE, WHOLE}, ITEMS(POWER(62)), UNKNOWN},

    /* Strides, and products that wrap. */
    {{WITH("affine", 3, 0), WITH("affine", 3, 2)}, ITEMS(64), FUSED},
    {{WITH("affine", 3, 0), WITH("affine", 3, 3)}, ITEMS(64), SHARED},
    {{WITH("affine", 3, 0), WITH("affine", 3, 4)}, ITEMS(64), FUSED},
    {{WITH("affine", 2, 0), WITH("affine", 3, 0)}, ITEMS(64), SHARED},
    {{WITH("affine", 0, 5), WITH("affine", 0, 5)}, ITEMS(64), SHARED},
    {{WITH("affine", 0, 5), WITH("affine", 0, 5)}, ITEMS(1), FUSED},
    {{WITH("affine", 1 << 26, 0), WITH("affine", 1 << 26, 0)}, ITEMS(64), FUSED},
    {{WITH("affine", 1 << 26, 0), WITH("affine", 1 << 26, 0)}, ITEMS(65), UNKNOWN},
    {{WITH("affine", UINT32_MAX, 63), WITH("backwards", 63, 0)}, ITEMS(64), FUSED},
    {{WHOLE, WITH("backwards", 63, 0)}, ITEMS(64), SHARED},
    {{WHOLE, WITH("affine", 1, 64)}, ITEMS(64), FUSED},
    {{WHOLE, WITH("affine", 1, 63)}, ITEMS(64), SHARED},

    /* Views. */
    {{WHOLE, {"whole_id", .start = 4}}, ITEMS(64), SHARED},
    {{WHOLE, {"whole_id", .start = 255}}, ITEMS(64), SHARED},
    {{WHOLE, {"whole_id", .start = 256}}, ITEMS(64), FUSED},
    {{WITH("affine", 1, 1), {"whole_id", .start = 4}}, ITEMS(64), FUSED},

    /* Other arithmetic. */
    {{PLAIN("halved"), PLAIN("halved")}, ITEMS(64), UNKNOWN},
    {{WHOLE, WITH("masked", 63, 0)}, ITEMS(64), FUSED},
    {{WHOLE, WITH("masked", 63, 0)}, ITEMS(65), UNKNOWN},
    {{WHOLE, WITH("masked", 62, 0)}, ITEMS(64), UNKNOWN},
    {{WHOLE, WITH("flipped", 0, 0)}, ITEMS(64), FUSED},
    {{WHOLE, WITH("flipped", 1, 0)}, ITEMS(64), UNKNOWN},
    {{WITH("backwards", 63, 0), WITH("flipped", 63, 0)}, ITEMS(64), FUSED},
    {{WITH("backwards", 63, 0), WITH("flipped", 63, 0)}, ITEMS(65), UNKNOWN},
    {{WHOLE, WITH("clamped", 63, 0)}, ITEMS(64), FUSED},
    {{WHOLE, WITH("clamped", 62, 0)}, ITEMS(64), UNKNOWN},
    {{WHOLE, WITH("chosen", 1, 1)}, ITEMS(64), FUSED},
    {{WHOLE, WITH("chosen", 0, 1)}, ITEMS(64), SHARED},
    {{WHOLE, WITH("struct_shift", 1, 0)}, ITEMS(64), FUSED},
    {{WHOLE, WITH("struct_shift", 0, 1)}, ITEMS(64), SHARED},
    {{WHOLE, WITH("vector_shift", 1, 0)}, ITEMS(64), FUSED},
    {{WHOLE, WITH("vector_shift", 0, 1)}, ITEMS(64), SHARED},
    {{WHOLE, PLAIN("indirect")}, ITEMS(64), UNKNOWN},
    {{WHOLE, WITH("looped", 256, 64)}, ITEMS(64), UNKNOWN},

    /* Guards. */
    {{WITH("between", 8, 16), WITH("affine", 1, 16)}, ITEMS(64), FUSED},
    {{WITH("between", 8, 17), WITH("affine", 1, 16)}, ITEMS(64), SHARED},
    {{WITH("between", 64, 99), WITH("affine", 1, 1)}, ITEMS(64), FUSED},
    {{WHOLE, WITH("outside", 0, 64)}, ITEMS(64), FUSED},
    {{WHOLE, WITH("outside", 0, 62)}, ITEMS(64), SHARED},
    {{WHOLE, WITH("outside", 1, 64)}, ITEMS(64), SHARED},
    {{WHOLE, WITH("only_one", 5, 5)}, ITEMS(64), FUSED},
    {{WHOLE, WITH("only_one", 5, 6)}, ITEMS(64), SHARED},
    {{WITH("only_one", 0, 9), WITH("only_one", 0, 9)}, ITEMS(64), FUSED},
    {{WITH("only_one", 0, 9), WITH("only_one", 1, 9)}, ITEMS(64), SHARED},
    {{WITH("only_one", 1, 9), WITH("all_but_one", 0, 9)}, ITEMS(2), FUSED},
    {{WITH("only_one", 1, 9), WITH("all_but_one", 0, 9)}, ITEMS(3), SHARED},
    {{WHOLE, WITH("signed_bound", UINT32_MAX, 0)}, ITEMS(64), FUSED},
    {{WHOLE, WITH("unsigned_bound", UINT32_MAX, 0)}, ITEMS(64), SHARED},
    {{WHOLE, WITH("signed_bound", 0, 0)}, {8, POWER(31) - 4, 1}, SHARED},

    /* Two dimensions. */
    {{WITH("rows", 16, 0), WITH("rows", 16, 0)}, {16, 0, 8}, FUSED},
    {{WITH("rows", 15, 0), WITH("rows", 15, 0)}, {16, 0, 8}, SHARED},
    {{WITH("rows", 16, 0), WITH("rows", 17, 0)}, {16, 0, 8}, SHARED},
    {{WITH("guarded_rows", 15, 0), WITH("guarded_rows", 15, 0)}, {16, 0, 8}, FUSED},
    {{WITH("guarded_rows", 15, 0), WITH("rows", 15, 0)}, {16, 0, 8}, SHARED},
    {{WHOLE, WHOLE}, {16, 0, 8}, SHARED},

    /* Groups. */
    {{WHOLE, {"group_and_local_id", {8, 0}, .group = 8}}, ITEMS(64), FUSED},
    {{WHOLE, {"group_and_local_id", {7, 0}, .group = 8}}, ITEMS(64), UNKNOWN},
    {{WHOLE, {"group_and_local_id", {8, 0}, .group = 8}}, {64, 8, 1}, SHARED},
    {{{"local_id", .group = 64}, WHOLE}, ITEMS(64), FUSED},
    {{{"local_id", .group = 32}, WHOLE}, ITEMS(64), UNKNOWN},
    {{{"group_and_local_id", {4, 0}, .group = 4}, {"group_and_local_id", {8, 0}, .group = 8}}, ITEMS(64), "groups of"},

    /* Other ways to reach memory. */
    {{PLAIN("triples"), WITH("affine", 3, 2)}, ITEMS(64), FUSED},
    {{PLAIN("triples"), WITH("affine", 3, 3)}, ITEMS(64), SHARED},
    {{PLAIN("halves"), WHOLE}, ITEMS(64), FUSED},
    {{PLAIN("halves"), {"whole_id", .start = 2}}, ITEMS(64), SHARED},
    {{WITH("second_result", 1, 0), WHOLE}, ITEMS(64), FUSED},
    {{WITH("second_result", 1, 1), WHOLE}, ITEMS(64), SHARED},
    {{WITH("affine", 9, 8), WITH("records", 0, 0)}, ITEMS(64), FUSED},
    {{WITH("affine", 9, 8), WITH("records", 1, 0)}, ITEMS(64), SHARED},
    {{WHOLE, PLAIN("from_constant")}, ITEMS(64), "constant memory"},

    /* Never. */
    {{WHOLE, PLAIN("atomically")}, ITEMS(64), "\"atomically\" uses atomics"},
    {{PLAIN("with_barrier"), WHOLE}, ITEMS(64), "\"with_barrier\" has a barrier"},
    {{WHOLE, PLAIN("with_local_memory")}, ITEMS(64), "local memory"},
    {{WHOLE, PLAIN("printing")}, ITEMS(64), "printf"},
    {{WHOLE, PLAIN("volatile_access")}, ITEMS(64), "volatile"},
    {{WHOLE, PLAIN("stored_pointer")}, ITEMS(64), "does not plainly come from one argument"},
};

static void check_pair(library shapes, const pair *test) {
    spirv_bound_arg args[2][3];
    spirv_launch launches[2];
    for (int i = 0; i < 2; i++) {
        const step *given = &test->steps[i];
        args[i][0] = view_at(given->start, 4096);
        for (int index = 1; index < 3; index++) args[i][index] = (spirv_bound_arg){.value = &given->values[index - 1]};
        launches[i] = library_launch(shapes, given->kernel, args[i]);
        if (given->group) launches[i].group[0] = given->group;
    }
    spirv_sequence sequence = sequence_of(launches, 2, test->range.width, test->range.height ? test->range.height : 1);
    sequence.offset[0] = test->range.offset;
    spirv_plan *plan = plan_for(&sequence);
    bool is_right = plan->obstacle ? test->obstacle && strstr(plan->obstacle, test->obstacle) : !test->obstacle;
    cr_expect(is_right && plan->launch_count == (test->obstacle ? 1 : 2), "pair %td (%s, %s) from %s: %s", test - pairs,
              test->steps[0].kernel, test->steps[1].kernel, spirv_reflect(shapes.module)->producer,
              plan->obstacle ? plan->obstacle : "fused");
    if (!plan->obstacle) spirv_module_free(fuse_and_read(plan));
    spirv_plan_free(plan);
}

static void check_pairs(const void *bytes, size_t size) {
    library shapes = library_open(bytes, size);
    for (size_t i = 0; i < COUNT_OF(pairs); i++) check_pair(shapes, &pairs[i]);
    library_close(shapes);
}

Test(proof, pairs_from_llvm_spirv) {
    check_pairs(shapes_llvm_spirv_spv, shapes_llvm_spirv_spv_size);
    check_pairs(shapes_llvm_spirv_O2_spv, shapes_llvm_spirv_O2_spv_size);
}

Test(proof, pairs_from_clang) {
    check_pairs(shapes_clang_spv, shapes_clang_spv_size);
    check_pairs(shapes_clang_O2_spv, shapes_clang_O2_spv_size);
}

static const uint32_t zero;

static uint32_t count_fused(spirv_sequence sequence) {
    spirv_plan *plan = plan_for(&sequence);
    uint32_t count = plan->launch_count;
    spirv_plan_free(plan);
    return count;
}

Test(proof, memories_may_overlap_by_their_kinds) {
    enum { KINDS = SPIRV_MEMORY_FOREIGN + 1 };
    /* For each kind in turn, whether it is fused with another memory of each kind, and with itself. */
    static const char *const fused[KINDS] = {"yyyyn y", "yynnn y", "ynnnn y", "ynnnn n", "nnnnn y"};
    library shapes = library_open(shapes_clang_spv, shapes_clang_spv_size);
    spirv_bound_arg one[] = {view_at(0, 256), {.value = &zero}, {.value = &zero}}, other[] = {one[0], one[1], one[2]};
    other[0].memory = other[0].owner = &zero;
    spirv_launch first = library_launch(shapes, "whole_id", one), second = library_launch(shapes, "whole_id", other);
    for (one[0].kind = 0; (int)one[0].kind < KINDS; one[0].kind++) {
        char got[] = "..... .";
        for (other[0].kind = 0; (int)other[0].kind < KINDS; other[0].kind++)
            got[other[0].kind] = count_fused(sequence_of((spirv_launch[]){first, second}, 2, 64, 1)) == 2 ? 'y' : 'n';
        got[KINDS + 1] = count_fused(sequence_of((spirv_launch[]){first, first}, 2, 64, 1)) == 2 ? 'y' : 'n';
        cr_expect_str_eq(got, fused[one[0].kind]);
    }
    library_close(shapes);
}

Test(proof, kernels_must_agree_on_contraction) {
    library code = library_open(contraction_spv, contraction_spv_size);
    spirv_bound_arg args[] = {view_at(0, 256), {.value = &zero}, {.value = &zero}};
    spirv_launch loose = library_launch(code, "loose", args), strict = library_launch(code, "strict", args);
    cr_expect_eq(count_fused(sequence_of((spirv_launch[]){loose, loose, strict}, 3, 64, 1)), 2);
    cr_expect_eq(count_fused(sequence_of((spirv_launch[]){strict, strict, loose}, 3, 64, 1)), 2);
    library_close(code);
}

Test(proof, a_fused_kernel_that_cannot_be_written_is_an_error) {
    library code = library_open(unwritable_spv, unwritable_spv_size);
    spirv_bound_arg first = view_at(0, 4), second = view_at(4, 4);
    spirv_launch launches[] = {library_launch(code, "odd", &first), library_launch(code, "odd", &second)};
    spirv_sequence sequence = sequence_of(launches, 2, 1, 1);
    spirv_plan *plan = plan_for(&sequence);
    cr_assert_eq(plan->launch_count, 2);
    spirv_output *output;
    spirv_error error = {""};
    cr_expect_eq(spirv_fuse(plan, &output, &error), SPIRV_UNSUPPORTED);
    cr_expect(!output && strstr(error.message, "odd-sized integer"), "%s", error.message);
    spirv_plan_free(plan);
    library_close(code);
}

Test(proof, a_chain_in_place_stores_once_and_splits_at_the_parameter_limit) {
    enum { LENGTH = 20 };
    library shapes = library_open(shapes_clang_spv, shapes_clang_spv_size);
    spirv_bound_arg args[] = {view_at(0, 256), {.value = &zero}, {.value = &zero}};
    spirv_launch launches[LENGTH];
    for (int i = 0; i < LENGTH; i++) launches[i] = library_launch(shapes, i % 2 ? "int_id" : "whole_id", args);
    spirv_sequence sequence = sequence_of(launches, LENGTH, 64, 1);
    spirv_plan *plan = plan_for(&sequence);
    cr_assert_eq(plan->launch_count, LENGTH);
    spirv_output *module = fuse(plan);
    cr_expect_eq(count_instructions(module, SpvOpStore, 5), 1); /* only stores to buffers name an alignment */
    cr_expect_eq(count_instructions(module, SpvOpBitwiseXor, 5), LENGTH, "each result must be opaque to the next");
    spirv_output_free(module);
    spirv_plan_free(plan);

    sequence.parameter_bytes = 16 + 5 * 8 + 8; /* the buffer, five launches' numbers, and the 0 */
    cr_expect_eq(count_fused(sequence), 5);
    library_close(shapes);
}
