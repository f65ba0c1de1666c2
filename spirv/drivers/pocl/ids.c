/* PoCL saves each work-item's values in arrays at a barrier. An address that was worked out from an id is then just a
 * number from memory, and neighbours' accesses are gathered one by one. So such values are worked out again where they
 * are used. The id is combined with a zero that PoCL learns only once it knows the size of the group, by which time its
 * optimiser can no longer put the old value back. */
#include "spirv/analysis/analysis.h"
#include "spirv/drivers/pocl/pocl.h"

enum { MOST_STEPS = 12 }; /* to repeat for one value */

/* The `scratch` of a value that comes from an id. */
typedef struct {
    uint32_t steps;
    uint32_t stretch; /* that it is defined in */
    uint32_t copied;  /* the mark of the place that `copy` serves */
    ir_value *copy;
} derivation;

/* The code that one barrier is the last to dominate. */
typedef struct {
    uint32_t number;   /* 0 before the first barrier */
    bool is_hoistable; /* it is in a loop with no counter, so that new values would be moved out and saved too */
    ir_value *counter; /* of its loop, or NULL */
} stretch;

typedef struct {
    ir_module *module;
    uint32_t derived, place; /* marks: of values that have a derivation; of a stretch's part of one block */
    uint32_t barrier_count;
    stretch current;
} renewal;

static bool is_id(const ir_value *value) {
    return value->op == IR_OP_BUILT_IN &&
           (value->literal == SpvBuiltInLocalInvocationId || value->literal == SpvBuiltInGlobalInvocationId);
}

static bool is_cheap(const ir_value *value) {
    switch (value->op) {
    case SpvOpIAdd:
    case SpvOpISub:
    case SpvOpIMul:
    case SpvOpShiftLeftLogical:
    case SpvOpShiftRightLogical:
    case SpvOpShiftRightArithmetic:
    case SpvOpBitwiseAnd:
    case SpvOpUConvert:
    case SpvOpSConvert:
    case SpvOpBitcast:
    case SpvOpIEqual:
    case SpvOpINotEqual:
    case SpvOpULessThan:
    case SpvOpSLessThan: return true;
    default: return ir_op_is_access_chain(value->op);
    }
}

static derivation *derivation_of(const renewal *self, const ir_value *value) {
    return value->mark == self->derived ? value->scratch : NULL;
}

static void note_derivation(renewal *self, ir_value *value) {
    uint32_t steps = is_id(value);
    for (uint32_t i = 0; i < value->operand_count && is_cheap(value); i++)
        if (derivation_of(self, value->operands[i])) steps += derivation_of(self, value->operands[i])->steps + 1;
    if (!steps || steps > MOST_STEPS) return;
    derivation *noted = value->scratch = IR_NEW(&self->module->arena, derivation, 1);
    *noted = (derivation){steps, .stretch = self->current.number};
    value->mark = self->derived;
}

ir_value *pocl_build_late_zero(ir_builder *builder, ir_value *group_size) {
    enum { BEYOND_ANY_GROUP = 24 };
    return ir_build_with_constant(builder, SpvOpShiftRightLogical, group_size, BEYOND_ANY_GROUP);
}

static ir_value *build_id(const renewal *self, ir_builder *builder, const ir_value *old) {
    ir_value *axis = old->operands[0], *size = ir_build_built_in(builder, SpvBuiltInWorkgroupSize, axis);
    ir_value *zero = pocl_build_late_zero(builder, size);
    zero = ir_build_with_constant(builder, SpvOpIMul, zero, self->current.number);
    if (self->current.counter)
        zero = ir_build_binary(builder, SpvOpBitwiseAnd, zero,
                               ir_build_resize(builder, zero->type, self->current.counter, false));
    ir_value *id =
        ir_build_binary(builder, SpvOpBitwiseXor, ir_build_built_in(builder, SpvBuiltInLocalInvocationId, axis), zero);
    if (old->literal == SpvBuiltInLocalInvocationId) return id;
    ir_value *first =
        ir_build_binary(builder, SpvOpIMul, ir_build_built_in(builder, SpvBuiltInWorkgroupId, axis), size);
    first = ir_build_binary(builder, SpvOpIAdd, first, ir_build_built_in(builder, SpvBuiltInGlobalOffset, axis));
    return ir_build_binary(builder, SpvOpIAdd, first, id);
}

/* An id is renewed even if it is asked for in this stretch, or the optimiser would take an earlier answer. */
static ir_value *renew(const renewal *self, ir_builder *builder, ir_value *value) {
    derivation *known = derivation_of(self, value);
    if (!known || (known->stretch == self->current.number && !is_id(value))) return value;
    if (known->copied == self->place) return known->copy;
    known->copied = self->place;
    if (is_id(value)) return known->copy = build_id(self, builder, value);
    ir_value *copy = ir_copy_value(self->module, value);
    for (uint32_t i = 0; i < copy->operand_count; i++) copy->operands[i] = renew(self, builder, copy->operands[i]);
    ir_insert(copy, builder->block, builder->before);
    return known->copy = copy;
}

static void begin_stretch(renewal *self, const ir_block *block, const ir_loop *loops) {
    const ir_block *header = loops[block->index].is_loop ? block : loops[block->index].outer;
    ir_value *counter = header && ir_dominates(header, block) ? header->first : NULL;
    while (counter && counter->op == SpvOpPhi && counter->type->kind != IR_INT) counter = counter->next;
    if (counter && counter->op != SpvOpPhi) counter = NULL;
    self->current = (stretch){++self->barrier_count, header && !counter, counter};
    self->place = ir_new_mark(self->module);
}

static void renew_in(renewal *self, const ir_function *function) {
    const ir_loop *loops = ir_find_loops(function);
    stretch *at_end = IR_NEW(&self->module->arena, stretch, function->blocks.count);
    for (uint32_t b = 0; b < function->blocks.count; b++) {
        const ir_block *block = function->blocks.items[b];
        self->current = b ? at_end[block->dominator->index] : (stretch){0};
        self->place = ir_new_mark(self->module);
        for (ir_value *at = block->first; at; at = at->next) {
            note_derivation(self, at);
            ir_builder builder = ir_before(at);
            bool renews = self->current.number && !self->current.is_hoistable && at->op != SpvOpPhi;
            for (uint32_t i = 0; renews && i < at->operand_count; i++)
                at->operands[i] = renew(self, &builder, at->operands[i]);
            if (ir_is_group_barrier(at) || (at->op == SpvOpFunctionCall && (at->callee->uses & IR_USES_BARRIERS)))
                begin_stretch(self, block, loops);
        }
        at_end[b] = self->current;
    }
}

void pocl_renew_ids(ir_module *module) {
    renewal self = {module, .derived = ir_new_mark(module)};
    for (uint32_t i = 0; i < module->functions.count; i++)
        if (module->functions.items[i]->uses & IR_USES_BARRIERS) renew_in(&self, module->functions.items[i]);
}
