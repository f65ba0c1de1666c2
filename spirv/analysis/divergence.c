/* Finds the blocks that the work-items of a group may not all reach together. */
#include "spirv/analysis/analysis.h"

enum { MOST_ROUNDS = 32 }; /* which keeps the time linear; in a function that needs more, all blocks may diverge */

typedef struct {
    const ir_function *function;
    SpvScope scope;
    const ir_span *spans;
    uint32_t varying; /* the mark of the instructions whose values may differ between work-items */
    bool *diverges;
    bool *is_split_into; /* some of the work-items may take a branch to the block, and others not */
    uint32_t furthest;   /* the last position that any such branch has led to; all meet again there */
    bool has_changed;
} search;

static bool built_in_varies(uint64_t built_in, SpvScope scope) {
    switch (built_in) {
    case SpvBuiltInWorkDim:
    case SpvBuiltInGlobalSize:
    case SpvBuiltInGlobalOffset:
    case SpvBuiltInNumWorkgroups:
    case SpvBuiltInWorkgroupId:
    case SpvBuiltInWorkgroupSize:
    case SpvBuiltInEnqueuedWorkgroupSize:
    case SpvBuiltInSubgroupMaxSize:
    case SpvBuiltInNumSubgroups:
    case SpvBuiltInNumEnqueuedSubgroups: return false;
    case SpvBuiltInSubgroupId:
    case SpvBuiltInSubgroupSize: return scope != SpvScopeSubgroup;
    default: return true;
    }
}

static bool operand_varies(const search *self, const ir_value *value) {
    if (value->op == SpvOpVariable) return ir_points_to(value->type, SpvStorageClassFunction);
    if (value->op != SpvOpFunctionParameter) return value->mark == self->varying;
    return !self->function->is_kernel || (value->flags & (IR_BY_VALUE | IR_READ_ONLY)) == IR_BY_VALUE;
}

/* The votes, broadcasts and reductions that a whole group makes. */
static bool gives_all_the_same(const search *self, const ir_value *instruction) {
    return ir_op_has(instruction->op, IR_OP_COLLECTIVE) && ir_describe_op(instruction->op)->uses == IR_USES_GROUPS &&
           instruction->operands[0]->literal <= self->scope && instruction->literal == SpvGroupOperationReduce;
}

/* Work-items that load from one address together get one value, unless they race with a store. */
static bool varies(const search *self, const ir_value *instruction) {
    ir_op op = instruction->op;
    if (self->diverges[instruction->block->index] || (instruction->flags & IR_VOLATILE)) return true;
    if (op == SpvOpPhi && self->is_split_into[instruction->block->index]) return true;
    if (op == IR_OP_BUILT_IN) return built_in_varies(instruction->literal, self->scope);
    if (gives_all_the_same(self, instruction)) return false;
    if (!ir_op_has(op, IR_OP_ENDS_BLOCK) && (ir_op_has(op, IR_OP_WRITES | IR_OP_EFFECT) || ir_describe_op(op)->uses))
        return true;
    for (uint32_t i = 0; i < instruction->operand_count; i++)
        if (operand_varies(self, instruction->operands[i])) return true;
    return false;
}

static void set(search *self, bool *fact) {
    self->has_changed |= !*fact;
    *fact = true;
}

static void split_at(search *self, const ir_block *block) {
    const ir_value *last = block->last;
    if (!last->target_count && last->op != SpvOpUnreachable) self->furthest = self->function->blocks.count;
    for (uint32_t t = 0; t < last->target_count; t++) {
        const ir_block *target = last->targets[t];
        uint32_t position = self->spans[target->index].first;
        set(self, &self->is_split_into[target->index]);
        if (position <= self->spans[block->index].first || target->last->op == SpvOpUnreachable)
            set(self, &self->diverges[target->index]);
        else if (position > self->furthest)
            self->furthest = position;
    }
}

static void visit(search *self, const ir_block *block) {
    if (self->is_split_into[block->index] && self->spans[block->index].first < self->furthest)
        set(self, &self->diverges[block->index]);
    for (ir_value *at = block->first; at; at = at->next) {
        if (at->mark == self->varying || !varies(self, at)) continue;
        at->mark = self->varying;
        self->has_changed = true;
    }
    if (block->last->mark == self->varying) split_at(self, block);
}

const bool *ir_find_divergence(const ir_function *function, SpvScope scope, bool is_entered_apart) {
    ir_arena *arena = &function->module->arena;
    uint32_t count = function->blocks.count;
    search self = {function, scope, ir_lay_out_blocks(function, ir_find_loops(function)), ir_new_mark(function->module),
                   .has_changed = true};
    self.diverges = IR_NEW(arena, bool, count);
    self.is_split_into = IR_NEW(arena, bool, count);
    const ir_block *const *in_order = ir_blocks_by_position(function, self.spans);

    for (uint32_t round = 0; round < MOST_ROUNDS && self.has_changed && !is_entered_apart; round++) {
        self.has_changed = false;
        self.furthest = 0;
        for (uint32_t position = 0; position < count; position++) visit(&self, in_order[position]);
    }
    for (uint32_t b = 0; self.has_changed && b < count; b++) self.diverges[b] = true;
    return self.diverges;
}
