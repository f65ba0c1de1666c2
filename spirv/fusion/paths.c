/* Finds what must be true for each block of a flat kernel to run, and which loops have a small, constant count. */
#include "spirv/analysis/analysis.h"
#include "spirv/fusion/formulas.h"
#include "spirv/ir/fold.h"

enum { MAX_GUARDS = 16, MAX_COUNTER_DEPTH = 4 };

/* ---- Conditions. NULL means "may be true", so it can replace any condition that is never negated. ---- */

static const formula *both(analyzer *self, const formula *a, const formula *b) {
    if (!a || !b) return a ? a : b;
    const formula *made = formula_keep(self, (formula){SpvOpLogicalAnd, 1, .operands = {a, b}});
    return made ? made : a;
}

static const formula *either(analyzer *self, const formula *a, const formula *b) {
    return a && b ? formula_keep(self, (formula){SpvOpLogicalOr, 1, .operands = {a, b}}) : NULL;
}

static const formula *condition_of_case(analyzer *self, const ir_value *branch, const ir_block *to, uint32_t depth) {
    const formula *selector = formula_of(self, branch->operands[0], depth), *condition = NULL;
    bool is_default = branch->targets[0] == to, is_first = true;
    for (uint32_t i = 0; selector && i < branch->index_count; i++) {
        if ((branch->targets[i + 1] == to) == is_default) continue;
        const formula *label = formula_constant(self, selector->bits, branch->indices[i]);
        const formula *test =
            formula_keep(self, (formula){is_default ? SpvOpINotEqual : SpvOpIEqual, 1, .operands = {selector, label}});
        condition = is_first ? test : (is_default ? both : either)(self, condition, test);
        is_first = false;
    }
    return condition;
}

static const formula *condition_of_edge(analyzer *self, const ir_block *from, const ir_block *to, uint32_t depth) {
    const ir_value *branch = from->last;
    if (branch->op == SpvOpSwitch) return condition_of_case(self, branch, to, depth);
    if (branch->op != SpvOpBranchConditional || branch->targets[0] == branch->targets[1]) return NULL;
    const formula *condition = formula_of(self, branch->operands[0], depth);
    if (!condition || branch->targets[0] == to) return condition;
    return formula_keep(self, (formula){SpvOpLogicalNot, 1, .operands = {condition}});
}

/* The outer guards come first, because the inner ones may only be linear for the work-items that pass those. */
static const formula *condition_of_guards(analyzer *self, const guard *innermost, const guard *known) {
    if (innermost == known) return NULL;
    return both(self, condition_of_guards(self, innermost->outer, known), innermost->condition);
}

const formula *condition_of_arrival(analyzer *self, const ir_block *from, const ir_block *to, uint32_t depth) {
    const guard *known = self->blocks[to->dominator->index].guard;
    const formula *passed = condition_of_guards(self, self->blocks[from->index].guard, known);
    return both(self, passed, condition_of_edge(self, from, to, depth));
}

/* ---- Guards ---- */

/* Whether some path from the block's dominator avoids it. If none does, the block needs no condition of its own. */
static bool may_be_skipped(const ir_block *block) {
    for (uint32_t b = block->dominator->index; b < block->index; b++) {
        const ir_value *last = block->function->blocks.items[b]->last;
        if (last->target_count == 0) return true;
        for (uint32_t i = 0; i < last->target_count; i++) {
            if (last->targets[i]->index > block->index) return true;
        }
    }
    return false;
}

static const formula *condition_of_block(analyzer *self, const ir_block *block) {
    if (block->predecessors.count == 1) return condition_of_edge(self, block->dominator, block, 0);
    if (!may_be_skipped(block)) return NULL;
    const formula *condition = NULL;
    for (uint32_t i = 0; i < block->predecessors.count; i++) {
        const ir_block *from = block->predecessors.items[i];
        if (ir_dominates(block, from)) continue;
        if (ir_is_back_edge(from, block)) return NULL;
        const formula *arrival = condition_of_arrival(self, from, block, 0);
        condition = condition ? either(self, condition, arrival) : arrival;
        if (!condition) return NULL;
    }
    return condition;
}

static const guard *add_guard(analyzer *self, const ir_block *passed, const formula *condition) {
    const guard *outer = self->blocks[passed->index].guard;
    guard made = {condition, outer ? outer->depth + 1 : 1, outer};
    return condition && made.depth <= MAX_GUARDS ? ir_duplicate(self->results, &made, 1, sizeof made) : outer;
}

static const guard *find_guard(analyzer *self, const ir_block *block) {
    return block->dominator ? add_guard(self, block->dominator, condition_of_block(self, block)) : NULL;
}

const guard *guard_of_edge(analyzer *self, const ir_block *from, const ir_block *to) {
    return add_guard(self, from, condition_of_edge(self, from, to, 0));
}

/* ---- Counted loops, which an optimiser would have unrolled ---- */

/* A branch that every iteration of a loop must pass, at its start or at its end. Zeros for none. */
typedef struct {
    const ir_value *branch;
    const ir_block *onward; /* the target that stays in the loop */
} loop_test;

static bool has_two_ways(const ir_value *branch) {
    return branch->op == SpvOpBranchConditional && branch->targets[0] != branch->targets[1];
}

bool heads_plain_loop(const ir_block *block) {
    const ir_blocks *parents = &block->predecessors;
    return parents->count == 2 && !ir_is_back_edge(parents->items[0], block) && ir_dominates(block, parents->items[1]);
}

static loop_test find_loop_test(const ir_block *header, bool is_at_end) {
    if (!heads_plain_loop(header)) return (loop_test){0};
    const ir_block *latch = header->predecessors.items[1];
    if (!has_two_ways((is_at_end ? latch : header)->last)) return (loop_test){0};
    if (is_at_end) return (loop_test){latch->last, header};
    for (int i = 0; i < 2; i++) {
        const ir_block *body = header->last->targets[i];
        if (body->predecessors.count == 1 && ir_dominates(body, latch)) return (loop_test){header->last, body};
    }
    return (loop_test){0};
}

/* The constant that a value is while the counter is `now`, or NULL. */
static ir_value *fold_with(ir_value *value, const ir_value *counter, ir_value *now, uint32_t depth) {
    if (value == counter) return now;
    if (value->op == SpvOpConstant) return value;
    bool is_scalar = value->type->kind == IR_INT || value->type->kind == IR_BOOL;
    if (!is_scalar || !value->block || value->op == SpvOpPhi || depth == MAX_COUNTER_DEPTH) return NULL;
    if (value->operand_count == 0 || (value->flags & IR_SATURATED)) return NULL;
    ir_module *module = value->block->function->module;
    ir_value *copy = ir_copy_value(module, value);
    for (uint32_t i = 0; i < copy->operand_count; i++) {
        copy->operands[i] = fold_with(value->operands[i], counter, now, depth + 1);
        if (!copy->operands[i]) return NULL;
    }
    return ir_fold(module, copy);
}

/* How often the counter passes the test; -1 if that is unknown or too often. */
static int count_passes(const ir_value *counter, loop_test test) {
    ir_value *now = fold_with(counter->operands[0], NULL, NULL, 0);
    for (int passes = 0; now && passes <= FUSION_MAX_ITERATIONS; passes++) {
        const ir_value *outcome = fold_with(test.branch->operands[0], counter, now, 0);
        if (!outcome) return -1;
        if (test.branch->targets[!outcome->literal] != test.onward) return passes;
        now = fold_with(counter->operands[1], counter, now, 0);
    }
    return -1;
}

static block_facts count_iterations(const ir_block *header) {
    for (int is_at_end = 0; is_at_end < 2; is_at_end++) {
        loop_test test = find_loop_test(header, is_at_end);
        for (const ir_value *phi = header->first; test.branch && phi->op == SpvOpPhi; phi = phi->next) {
            int passes = count_passes(phi, test);
            if (passes >= 0) return (block_facts){.iterations = (uint32_t)(passes + is_at_end), .body = test.onward};
        }
    }
    return (block_facts){0};
}

void find_guards_and_loops(analyzer *self) {
    const ir_blocks *blocks = &self->function->blocks;
    self->blocks = IR_NEW(&self->function->module->arena, block_facts, blocks->count);
    for (uint32_t b = 0; b < blocks->count; b++) self->blocks[b] = count_iterations(blocks->items[b]);
    for (; self->guarded_blocks < blocks->count; self->guarded_blocks++)
        self->blocks[self->guarded_blocks].guard = find_guard(self, blocks->items[self->guarded_blocks]);
}
