/* Lists a flat kernel's loops: how they nest, when they go on, and how much work an iteration is. */
#include "spirv/fusion/formulas.h"
#include "spirv/ir/order.h"

enum { WORK_OF_AN_ACCESS = 8, WORK_OF_A_ROUTINE = 10 }; /* in instructions */

static bool starts_loop(const ir_block *block) {
    for (uint32_t i = 0; i < block->predecessors.count; i++) {
        if (ir_is_back_edge(block->predecessors.items[i], block)) return true;
    }
    return false;
}

/* Gives the loop to the blocks that lead back to its header. An inner loop comes later, and takes its own. */
static void claim_blocks(analyzer *self, ir_block *header, kernel_loop *loop) {
    ir_arena *arena = &self->function->module->arena;
    ir_blocks pending = {0};
    self->blocks[header->index].loop = loop;
    IR_PUSH(arena, pending, header);
    while (pending.count > 0) {
        const ir_block *block = pending.items[--pending.count];
        for (uint32_t i = 0; i < block->predecessors.count; i++) {
            ir_block *from = block->predecessors.items[i];
            if (from->index < header->index || self->blocks[from->index].loop == loop) continue;
            self->blocks[from->index].loop = loop;
            IR_PUSH(arena, pending, from);
        }
    }
}

static bool doubles_a_variable(const ir_block *header) {
    for (const ir_value *phi = header->first; phi->op == SpvOpPhi; phi = phi->next) {
        const ir_value *next = phi->operands[1];
        bool shifts = next->op >= SpvOpShiftRightLogical && next->op <= SpvOpShiftLeftLogical;
        bool scales = next->op == SpvOpIMul || next->op == SpvOpUDiv || next->op == SpvOpSDiv;
        if ((shifts || scales) && next->operands[0] == phi) return true;
    }
    return false;
}

static uint64_t work_of(const ir_value *instruction) {
    ir_op op = instruction->op;
    if (ir_op_has(op, IR_OP_READS | IR_OP_WRITES)) return WORK_OF_AN_ACCESS;
    if (fusion_is_approximation(instruction) || (op >= SpvOpUDiv && op <= SpvOpSMod)) return WORK_OF_A_ROUTINE;
    return !ir_op_has(op, IR_OP_MOVES) && op != SpvOpBranch;
}

void list_loops(analyzer *self) {
    const ir_blocks *blocks = &self->function->blocks;
    spirv_summary *summary = self->summary;
    uint32_t count = 0;
    for (uint32_t b = 0; b < blocks->count; b++) count += starts_loop(blocks->items[b]);
    summary->loops = IR_NEW(self->results, kernel_loop, count);
    for (uint32_t b = 0; b < blocks->count; b++) {
        ir_block *header = blocks->items[b];
        if (!starts_loop(header)) continue;
        kernel_loop *loop = &summary->loops[summary->loop_count++];
        *loop = (kernel_loop){b, self->blocks[b].iterations, .outer = self->blocks[b].loop};
        claim_blocks(self, header, loop);
        if (!heads_plain_loop(header)) continue;
        loop->repeats = guard_of_edge(self, header->predecessors.items[1], header);
        loop->doubles = doubles_a_variable(header);
    }
    IR_FOR_INSTRUCTIONS (instruction, self->function) {
        kernel_loop *loop = self->blocks[instruction->block->index].loop;
        *(loop ? &loop->work : &summary->work) += work_of(instruction);
    }
}
