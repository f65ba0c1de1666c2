/* A stray read gives zero, so a loop that searches past the end of its array might never end. A work-item leaves such
 * loops once it has made many stray accesses. */
#include "spirv/passes/bounds/bounds.h"

enum { MOST_STRAYS = 1 << 16 };

/* Of the innermost loop that holds the block, or NULL. */
static const ir_block *header_of(const ir_loop *loops, const ir_block *block) {
    return loops[block->index].is_loop ? block : loops[block->index].outer;
}

static bool may_stray(ir_value *instruction) {
    int64_t offset = 0;
    if (instruction->op == SpvOpLoad) return ir_base_pointer(instruction->operands[0], &offset)->op != SpvOpVariable;
    return instruction->op == SpvOpFunctionCall || ir_op_has(instruction->op, IR_OP_READS);
}

/* Marks what depends on a read in a loop. The second round follows phis. */
static uint32_t mark_read_values(const ir_function *function, const ir_loop *loops) {
    uint32_t mark = ir_new_mark(function->module);
    for (int round = 0; round < 2; round++) {
        IR_FOR_INSTRUCTIONS (instruction, function) {
            if (!header_of(loops, instruction->block)) continue;
            if (may_stray(instruction)) instruction->mark = mark;
            for (uint32_t i = 0; i < instruction->operand_count; i++)
                if (instruction->operands[i]->mark == mark) instruction->mark = mark;
        }
    }
    return mark;
}

static void give_way_out(const ir_checker *self, ir_value *branch, bool leaves_if_true) {
    ir_builder builder = ir_before(branch);
    ir_value *count = ir_build_load(&builder, self->stray_count);
    ir_value *test = ir_build_compare(&builder, leaves_if_true ? SpvOpUGreaterThanEqual : SpvOpULessThan, count,
                                      ir_constant_u32(self->module, MOST_STRAYS));
    branch->operands[0] =
        ir_build_binary(&builder, leaves_if_true ? SpvOpLogicalOr : SpvOpLogicalAnd, branch->operands[0], test);
}

void ir_end_stray_searches(const ir_checker *self, ir_function *function) {
    const ir_loop *loops = ir_find_loops(function);
    const ir_span *spans = ir_lay_out_blocks(function, loops);
    uint32_t is_read = mark_read_values(function, loops);
    for (uint32_t b = 0; b < function->blocks.count; b++) {
        const ir_block *header = header_of(loops, function->blocks.items[b]);
        ir_value *branch = function->blocks.items[b]->last;
        if (branch->op != SpvOpBranchConditional || branch->mark != is_read || loops[header->index].has_barrier)
            continue;
        bool leaves[2];
        for (uint32_t t = 0; t < 2; t++) {
            uint32_t position = spans[branch->targets[t]->index].first;
            leaves[t] = position < spans[header->index].first || position > spans[header->index].last;
        }
        if (leaves[0] != leaves[1]) give_way_out(self, branch, leaves[0]);
    }
}
