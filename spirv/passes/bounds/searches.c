/* A stray read gives zero, so a loop that searches past the end of its array might never end. A work-item leaves such
 * loops once it has made many stray accesses. */
#include "spirv/passes/bounds/bounds.h"

enum { MOST_STRAYS = 1 << 16, MOST_ROUNDS = 8 };

typedef struct {
    const ir_checker *checker;
    const ir_loop *loops;
    const ir_span *spans;
    bool *is_collective; /* by a header's index: other work-items wait for this one in the loop */
} loop_facts;

/* Of the innermost loop that holds the block, or NULL. */
static const ir_block *header_of(const ir_loop *loops, const ir_block *block) {
    return loops[block->index].is_loop ? block : loops[block->index].outer;
}

static bool *find_collective_loops(const ir_function *function, const ir_loop *loops) {
    enum { WAITS = IR_USES_BARRIERS | IR_USES_WARPS | IR_USES_SUB_GROUPS | IR_USES_WORK_GROUP_FUNCTIONS };
    bool *is_collective = IR_NEW(&function->module->arena, bool, function->blocks.count);
    IR_FOR_INSTRUCTIONS (at, function) {
        ir_uses uses = at->op == SpvOpFunctionCall ? at->callee->uses : ir_describe_op(at->op)->uses;
        if (!(uses & WAITS) && at->op != SpvOpControlBarrier) continue;
        const ir_block *header = header_of(loops, at->block);
        for (; header && !is_collective[header->index]; header = loops[header->index].outer)
            is_collective[header->index] = true;
    }
    return is_collective;
}

/* ---- What may depend on a read ---- */

/* A phi that joins two ways through a loop may tell which way a read has chosen, as a flag `found` does. */
static bool may_show_read(const ir_value *instruction, const ir_loop *loops) {
    if (instruction->op == SpvOpPhi) return !loops[instruction->block->index].latch;
    return instruction->op == SpvOpFunctionCall || ir_op_has(instruction->op, IR_OP_READS);
}

/* Only values in loops get the mark. Each round takes it through one more iteration. */
static uint32_t mark_read_values(const ir_function *function, const ir_loop *loops) {
    uint32_t mark = ir_new_mark(function->module);
    bool has_changed = true;
    for (int round = 0; has_changed && round < MOST_ROUNDS; round++) {
        has_changed = false;
        IR_FOR_INSTRUCTIONS (instruction, function) {
            if (instruction->mark == mark || !header_of(loops, instruction->block)) continue;
            bool is_read = may_show_read(instruction, loops);
            for (uint32_t i = 0; i < instruction->operand_count; i++) is_read |= instruction->operands[i]->mark == mark;
            if (is_read) instruction->mark = mark;
            has_changed |= is_read;
        }
    }
    return mark;
}

/* ---- Ways out ---- */

static bool is_way_out(const loop_facts *self, const ir_block *header, const ir_block *target) {
    ir_span inside = self->spans[header->index];
    uint32_t position = self->spans[target->index].first;
    return (position < inside.first || position > inside.last) && target->first->op != SpvOpUnreachable;
}

/* The least selector that takes a switch to its default. It is at most the number of labels. */
static uint64_t find_unused_label(ir_arena *arena, const ir_value *branch) {
    bool *is_used = IR_NEW(arena, bool, branch->index_count + 1);
    for (uint32_t i = 0; i < branch->index_count; i++)
        if (branch->indices[i] < branch->index_count) is_used[branch->indices[i]] = true;
    uint64_t label = 0;
    while (is_used[label]) label++;
    return label;
}

static void give_way_out(const loop_facts *self, ir_value *branch, uint32_t target) {
    ir_builder builder = ir_before(branch);
    ir_value *selector = branch->operands[0], *count = ir_build_load(&builder, self->checker->stray_count);
    bool is_switch = branch->op == SpvOpSwitch, stays_if_true = !is_switch && target == 1;
    ir_value *test = ir_build_compare(&builder, stays_if_true ? SpvOpULessThan : SpvOpUGreaterThanEqual, count,
                                      ir_constant_u32(builder.module, MOST_STRAYS));
    if (!is_switch) {
        branch->operands[0] =
            ir_build_binary(&builder, stays_if_true ? SpvOpLogicalAnd : SpvOpLogicalOr, selector, test);
        return;
    }
    uint64_t label = target ? branch->indices[target - 1] : find_unused_label(&builder.module->arena, branch);
    branch->operands[0] = ir_build_select(&builder, test, ir_constant(builder.module, selector->type, label), selector);
}

void ir_end_stray_searches(const ir_checker *checker, ir_function *function) {
    const ir_loop *loops = ir_find_loops(function);
    loop_facts self = {checker, loops, ir_lay_out_blocks(function, loops), find_collective_loops(function, loops)};
    uint32_t is_read = mark_read_values(function, loops);
    for (uint32_t b = 0; b < function->blocks.count; b++) {
        const ir_block *header = header_of(loops, function->blocks.items[b]);
        ir_value *branch = function->blocks.items[b]->last;
        if (branch->target_count < 2 || branch->mark != is_read || self.is_collective[header->index]) continue;
        uint32_t target = 0;
        while (target < branch->target_count && !is_way_out(&self, header, branch->targets[target])) target++;
        if (target < branch->target_count) give_way_out(&self, branch, target);
    }
}
