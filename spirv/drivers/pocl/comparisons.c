/* PoCL optimises a kernel once before it makes loops of it, and that may join eight or more comparisons into a vector
 * of bits. If the vector is saved at a barrier, LLVM before 18 reads each bit back from a byte of its own. Comparisons
 * that depend on each other cannot be joined, so each is made to depend on the one before it, through a zero that PoCL
 * removes afterwards. */
#include "spirv/drivers/pocl/pocl.h"
#include "spirv/passes/abi/abi.h"
#include "spirv/passes/lower/lower.h"

#include <string.h>

enum { LEAST_MISREAD_BITS = 8, MOST_ROUNDS = 8 };

static bool compares_numbers(const ir_value *instruction) {
    const char *signature = ir_describe_op(instruction->op)->signature;
    return strncmp(signature, "b:i", 3) == 0 || strncmp(signature, "b:f", 3) == 0;
}

/* It is negated, so that none of its bits is known, the sign included. */
static ir_value *build_zero(ir_builder *builder) {
    ir_value *width = ir_build_built_in(builder, SpvBuiltInWorkgroupSize, ir_constant_u32(builder->module, 0));
    return IR_BUILD(builder, SpvOpSNegate, width->type, pocl_build_late_zero(builder, width));
}

/* ---- Inputs ---- */

/* Only what comes from the kernel's input is disguised. PoCL must go on folding the rest as it unrolls loops, or it
 * meets barriers under conditions, and private arrays with unknown indices. */
static bool comes_from_input(const ir_value *value, uint32_t input) {
    if (value->op == IR_OP_BUILT_IN || ir_op_has(value->op, IR_OP_READS | IR_OP_WRITES | IR_OP_EFFECT)) return true;
    for (uint32_t i = 0; i < value->operand_count; i++)
        if (value->operands[i]->mark == input) return true;
    return false;
}

/* Callers have marked the function's parameters. It gives its own mark to its callees, which PoCL will inline. */
static void mark_inputs(ir_function *function, uint32_t input) {
    for (uint32_t i = 0; function->is_kernel && i < function->parameters.count; i++)
        function->parameters.items[i]->mark = input;
    bool has_changed = true;
    for (uint32_t round = 0; round < MOST_ROUNDS && has_changed; round++) {
        has_changed = false;
        IR_FOR_INSTRUCTIONS (at, function) {
            if (at->mark == input || !comes_from_input(at, input)) continue;
            at->mark = input;
            has_changed = true;
        }
    }
    IR_FOR_INSTRUCTIONS (call, function) {
        if (call->op != SpvOpFunctionCall) continue;
        call->callee->mark = function->mark;
        for (uint32_t i = 0; i < call->operand_count; i++)
            if (call->operands[i]->mark == input) call->callee->parameters.items[i]->mark = input;
    }
}

/* ---- What a chain cannot take as it is ---- */

static ir_value *compare_by_component(ir_builder *builder, const ir_value *comparison) {
    ir_value *parts[16], *operands[2];
    for (uint32_t i = 0; i < ir_components(comparison->type); i++) {
        for (uint32_t o = 0; o < comparison->operand_count; o++)
            operands[o] = ir_build_extract(builder, comparison->operands[o], i);
        parts[i] = ir_build(builder, comparison->op, comparison->type->element, comparison->operand_count, operands);
    }
    return ir_build_vector(builder, comparison->type, parts);
}

/* LLVM makes a comparison of its own where such a bit is used as a factor or a mask. */
static bool takes_one_bit(const ir_value *instruction) {
    if (instruction->operand_count != 2 || instruction->operands[1]->op != SpvOpConstant) return false;
    uint64_t constant = instruction->operands[1]->literal;
    switch (instruction->op) {
    case SpvOpBitwiseAnd: return constant == 1;
    case SpvOpUMod: return constant == 2;
    case SpvOpShiftRightLogical:
    case SpvOpShiftRightArithmetic: return constant + 1 == instruction->type->bits;
    default: return false;
    }
}

static ir_value *prepare(ir_builder *builder, ir_value *instruction, void *input) {
    if (instruction->mark != *(const uint32_t *)input) return NULL;
    if (instruction->op == SpvOpPtrEqual || instruction->op == SpvOpPtrNotEqual)
        return ir_compare_addresses(builder, instruction);
    if (compares_numbers(instruction) && ir_components(instruction->type) >= LEAST_MISREAD_BITS)
        return compare_by_component(builder, instruction);
    if (!takes_one_bit(instruction)) return NULL;
    ir_value *zero = build_zero(builder);
    return ir_build_on_bits(builder, SpvOpBitwiseXor, ir_build_copy(builder, instruction), zero);
}

/* ---- The chain ---- */

/* The tests that end a loop or lead to a barrier stay branches, and so are never joined. PoCL's loops are better if it
 * can see through them. */
static void unmark_lasting_tests(const ir_function *function) {
    const ir_loop *loops = ir_find_loops(function);
    uint32_t lasting = ir_new_mark(function->module);
    bool *is_above_barrier = IR_NEW(&function->module->arena, bool, function->blocks.count);
    for (uint32_t b = function->blocks.count; b-- > 1;) {
        const ir_block *block = function->blocks.items[b], *above = block->dominator;
        if (loops[b].is_loop && loops[b].only_exit) loops[b].only_exit->operands[0]->mark = lasting;
        if (!is_above_barrier[b] && !ir_runs_barrier(block)) continue;
        is_above_barrier[above->index] = true;
        if (block->predecessors.count == 1 && above->last->operand_count) above->last->operands[0]->mark = lasting;
    }
}

/* What `link` holds does not matter. It is chosen from two unrelated values, so that the choice is not folded away. */
static void chain(ir_value *comparison, ir_value *link) {
    ir_builder builder = ir_before(comparison);
    ir_value *earlier = ir_build_load(&builder, link), *zero = build_zero(&builder);
    ir_value *linked_zero = ir_build_binary(&builder, SpvOpBitwiseAnd, earlier, zero);
    ir_value **number = &comparison->operands[comparison->operand_count > 1 && ir_is_constant(comparison->operands[0])];
    *number = ir_build_on_bits(&builder, SpvOpBitwiseXor, *number, linked_zero);

    builder = ir_before(comparison->next);
    ir_value *holds = ir_build_component(&builder, comparison, 0);
    ir_value *next = ir_build_with_constant(&builder, SpvOpIAdd, earlier, 1);
    ir_build_store(&builder, link, ir_build_select(&builder, holds, next, zero));
}

/* Where two ways meet, the chain goes on from before they parted. PoCL takes minutes over a long series of phis. */
static void bypass_branches(const ir_block *block, ir_value *link) {
    if (block->predecessors.count < 2) return;
    for (uint32_t i = 0; i < block->predecessors.count; i++)
        if (ir_is_back_edge(block->predecessors.items[i], block)) return;
    ir_value *first = block->first;
    while (first->op == SpvOpPhi) first = first->next;
    ir_builder parting = ir_before(block->dominator->last), meeting = ir_before(first);
    ir_build_store(&meeting, link, ir_build_load(&parting, link));
}

static void chain_in(ir_function *function, ir_value *link, uint32_t input) {
    mark_inputs(function, input);
    ir_rewrite_function(function, prepare, &input);
    mark_inputs(function, input);
    unmark_lasting_tests(function);
    IR_FOR_INSTRUCTIONS (at, function)
        if (compares_numbers(at) && at->mark == input) chain(at, link);
    for (uint32_t b = 0; b < function->blocks.count; b++) bypass_branches(function->blocks.items[b], link);
}

void pocl_chain_comparisons(ir_module *module) {
    if (!(ir_module_uses(module) & IR_USES_BARRIERS)) return;
    ir_value *link = ir_add_global(module, SpvStorageClassFunction, ir_size_type(module));
    ir_add_operands(module, link, 1, (ir_value *[]){ir_null(module, ir_size_type(module))});
    uint32_t reached = ir_new_mark(module), input = ir_new_mark(module);
    for (uint32_t i = module->functions.count; i-- > 0;) { /* callers first */
        ir_function *function = module->functions.items[i];
        if (function->uses & IR_USES_BARRIERS) function->mark = reached;
        if (function->mark == reached) chain_in(function, link, input);
    }
    ir_localize_private_globals(module);
}
