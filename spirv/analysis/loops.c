/* Finds each loop's back edge and exits. Inner loops are gathered first and then count as one block. */
#include "spirv/analysis/analysis.h"

typedef struct {
    ir_arena *arena;
    ir_loop *loops;
    ir_blocks pending;
} search;

/* The header of the outermost loop gathered so far that holds the block, or else the block. `scratch` leads there. */
static ir_block *outermost(ir_block *block) {
    while (block->scratch) {
        ir_block *holder = block->scratch;
        if (holder->scratch) block->scratch = holder->scratch;
        block = block->scratch;
    }
    return block;
}

bool ir_has_barrier(const ir_block *block) {
    for (const ir_value *at = block->first; at; at = at->next)
        if (at->op == SpvOpControlBarrier) return true;
    return false;
}

bool ir_runs_barrier(const ir_block *block) {
    for (const ir_value *at = block->first; at; at = at->next)
        if (at->op == SpvOpFunctionCall && (at->callee->uses & IR_USES_BARRIERS)) return true;
    return ir_has_barrier(block);
}

static void gather(search *self, ir_block *header) {
    ir_loop *loop = &self->loops[header->index];
    loop->exit_count = header->last->target_count;
    loop->has_barrier = ir_has_barrier(header);
    IR_PUSH(self->arena, self->pending, header);
    while (self->pending.count > 0) {
        const ir_block *block = self->pending.items[--self->pending.count];
        for (uint32_t i = 0; i < block->predecessors.count; i++) {
            ir_block *from = block->predecessors.items[i], *member = outermost(from);
            if (member->index > header->index) {
                member->scratch = header;
                self->loops[member->index].outer = header;
                loop->exit_count += self->loops[member->index].exit_count;
                loop->has_barrier |= self->loops[member->index].has_barrier;
                IR_PUSH(self->arena, self->pending, member);
            }
            /* An inner loop has counted its own back edges. */
            if (member->index >= header->index && (block == header || !ir_is_back_edge(from, block)))
                loop->exit_count--;
        }
    }
}

static bool may_leave(const ir_value *branch, const ir_block *header) {
    return branch->op == SpvOpBranchConditional &&
           (outermost(branch->targets[0]) != header || outermost(branch->targets[1]) != header);
}

static void describe(ir_loop *loop, const ir_block *header) {
    for (uint32_t i = 0; i < header->predecessors.count; i++) {
        const ir_block *from = header->predecessors.items[i];
        if (!ir_is_back_edge(from, header)) continue;
        loop->latch = !loop->is_loop && ir_dominates(header, from) ? from : NULL;
        loop->is_loop = true;
    }
    if (!loop->latch) return;
    loop->latch_leaves = may_leave(loop->latch->last, header);
    const ir_value *test = (loop->latch_leaves ? loop->latch : header)->last;
    if (loop->exit_count == 1 && may_leave(test, header)) loop->only_exit = test;
}

const ir_loop *ir_find_loops(const ir_function *function) {
    ir_arena *arena = &function->module->arena;
    search self = {arena, .loops = IR_NEW(arena, ir_loop, function->blocks.count)};
    for (uint32_t b = 0; b < function->blocks.count; b++) function->blocks.items[b]->scratch = NULL;
    for (uint32_t b = function->blocks.count; b-- > 0;) {
        gather(&self, function->blocks.items[b]);
        describe(&self.loops[b], function->blocks.items[b]);
    }
    return self.loops;
}

const ir_span *ir_lay_out_blocks(const ir_function *function, const ir_loop *loops) {
    ir_arena *arena = &function->module->arena;
    uint32_t count = function->blocks.count, next_outside = 0;
    uint32_t *members = IR_NEW(arena, uint32_t, count), *next_inside = IR_NEW(arena, uint32_t, count);
    for (uint32_t b = count; b-- > 0;) {
        if (loops[b].outer) members[loops[b].outer->index] += members[b] + 1;
    }
    ir_span *spans = IR_NEW(arena, ir_span, count);
    for (uint32_t b = 0; b < count; b++) {
        uint32_t *next = loops[b].outer ? &next_inside[loops[b].outer->index] : &next_outside;
        spans[b] = (ir_span){*next, *next + members[b]};
        *next = spans[b].last + 1;
        next_inside[b] = spans[b].first + 1;
    }
    return spans;
}

const ir_block *const *ir_blocks_by_position(const ir_function *function, const ir_span *spans) {
    const ir_block **blocks = IR_NEW(&function->module->arena, const ir_block *, function->blocks.count + 1);
    for (uint32_t b = 0; b < function->blocks.count; b++) blocks[spans[b].first] = function->blocks.items[b];
    return blocks;
}

uint64_t ir_count_trips(const ir_block *header, const ir_value *test) {
    if (test->operand_count != 2 || test->operands[1]->op != SpvOpConstant) return 0;
    const ir_value *counter = test->operands[0]->op == SpvOpIAdd ? test->operands[0]->operands[0] : test->operands[0];
    if (counter->op != SpvOpPhi || counter->block != header || counter->operand_count != 2) return 0;
    bool enters_first = !ir_is_back_edge(counter->targets[0], header);
    const ir_value *start = counter->operands[!enters_first], *next = counter->operands[enters_first];
    if (start->op != SpvOpConstant || next->op != SpvOpIAdd || next->operands[0] != counter ||
        next->operands[1]->op != SpvOpConstant)
        return 0;
    uint64_t step = next->operands[1]->literal, end = test->operands[1]->literal;
    bool runs_at_end = test->operands[0] == counter && test->block == counter->targets[enters_first];
    return step && end > start->literal ? (end - start->literal) / step + runs_at_end : 0;
}
