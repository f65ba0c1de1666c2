/* Loop variables that clang does not make, but other producers do. Those that it makes are in classic.cl. */
#include "tests/unit/spirv/device/device.h"

enum { ITEMS = 8 };

/* The variable is one value of the type struct { uint turn; ulong sums[2]; }. Odd work-items leave on turn 5 and even
 * ones on turn 6. `way_on` ends the loop's first block, and may use %is_mine and %is_last. */
static void check_counters_in_a_struct(const char *way_on) {
    test_source around = {"OpDecorate %work_item BuiltIn LocalInvocationId",
                          "%input = OpTypePointer Input %i64x3  %work_item = OpVariable %input Input\n"
                          "%sums = OpTypeArray %i64 %i32_2  %state = OpTypeStruct %i32 %sums\n"
                          "%start = OpConstantNull %state"};
    test_program program = build(assemble_kernel(
        around, format("%s\n%s\n%s",
                       "%ids = OpLoad %i64x3 %work_item  %id = OpCompositeExtract %i64 %ids 0\n"
                       "%own = OpPtrAccessChain %global_i64 %in %id  %long_parity = OpLoad %i64 %own\n"
                       "%parity = OpUConvert %i32 %long_parity  OpBranch %before\n"
                       "%before = OpLabel  OpBranch %loop\n"
                       "%loop = OpLabel  %old = OpPhi %state %start %before %new %again\n"
                       "%old_turn = OpCompositeExtract %i32 %old 0  %turn = OpIAdd %i32 %old_turn %i32_1\n"
                       "%old_sum = OpCompositeExtract %i64 %old 1 1  %sum = OpIAdd %i64 %old_sum %i64_57\n"
                       "%half = OpCompositeInsert %state %turn %old 0  %new = OpCompositeInsert %state %sum %half 1 1\n"
                       "%odd = OpBitwiseAnd %i32 %turn %i32_1  %is_mine = OpIEqual %bool %odd %parity\n"
                       "%is_last = OpUGreaterThan %bool %turn %i32_4",
                       way_on,
                       "%again = OpLabel  OpBranch %loop\n"
                       "%done = OpLabel  OpControlBarrier %i32_2 %i32_2 %i32_528\n"
                       "%place = OpPtrAccessChain %global_i64 %out %id  OpStore %place %sum")));
    uint64_t sums[ITEMS] = {0}, parities[ITEMS] = {0, 1, 0, 1, 0, 1, 0, 1};
    RUN(&program, "test", RANGE(ITEMS, ITEMS), BUFFER(sums), BUFFER(parities));
    for (int i = 0; i < ITEMS; i++) cr_expect_eq(sums[i], i % 2 ? 5 * 57 : 6 * 57, "work-item %d", i);
    release(&program);
}

Test(loops, counters_in_a_struct_are_each_work_items_own_after_a_barrier) {
    check_counters_in_a_struct("%ends = OpLogicalAnd %bool %is_mine %is_last  OpBranchConditional %ends %done %again");
}

Test(loops, counters_in_a_struct_are_each_work_items_own_if_turns_skip_the_test) {
    check_counters_in_a_struct("OpBranchConditional %is_mine %check %again\n"
                               "%check = OpLabel  OpBranchConditional %is_last %done %again");
}
