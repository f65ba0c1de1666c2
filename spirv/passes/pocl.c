/* Works around PoCL's compiler (3.1 and 7.1). Across a barrier it keeps one copy of a loop's variable for the whole
 * group if that starts and steps alike everywhere, even where work-items leave the loop on different turns. */
#include "spirv/passes/carried.h"
#include "spirv/passes/passes.h"

enum { MOST_STEPS = 64 }; /* for each loop, which keeps the time linear */

typedef struct {
    const ir_block *header;
    uint32_t affected, seen; /* marks, of blocks and of values */
    uint32_t steps;
} search;

static bool is_of_the_group(uint64_t built_in) {
    static const SpvBuiltIn alike[] = {SpvBuiltInWorkDim,       SpvBuiltInGlobalSize,  SpvBuiltInGlobalOffset,
                                       SpvBuiltInNumWorkgroups, SpvBuiltInWorkgroupId, SpvBuiltInWorkgroupSize};
    for (size_t i = 0; i < IR_LENGTH(alike); i++)
        if (built_in == alike[i]) return true;
    return false;
}

/* Of the loop in question, or of an earlier one that all work-items leave together. */
static bool is_even_counter(const search *self, const ir_value *phi) {
    const ir_block *block = phi->block;
    return block->index <= self->header->index && block->mark != self->affected && phi->operand_count == 2 &&
           ir_is_way_back(phi->targets[0], block) != ir_is_way_back(phi->targets[1], block);
}

static bool depends_only_on_operands(const search *self, const ir_value *value) {
    switch (value->op) {
    case SpvOpVariable: return value->flags & IR_GLOBAL;
    case SpvOpFunctionParameter: return self->header->function->is_kernel && !(value->flags & IR_BY_VALUE);
    case IR_OP_BUILT_IN: return is_of_the_group(value->literal);
    case SpvOpPhi: return is_even_counter(self, value);
    case SpvOpLoad: return !(value->flags & IR_VOLATILE);
    default:
        return !ir_op_has(value->op, IR_OP_READS | IR_OP_WRITES | IR_OP_EFFECT) && !ir_describe_op(value->op)->uses;
    }
}

/* Whether the value is surely the same for all work-items on the same turn. */
static bool is_uniform(search *self, ir_value *value) {
    if (ir_is_constant(value) || value->mark == self->seen) return true;
    value->mark = self->seen;
    if (++self->steps > MOST_STEPS || !depends_only_on_operands(self, value)) return false;
    for (uint32_t i = 0; i < value->operand_count; i++)
        if (!is_uniform(self, value->operands[i])) return false;
    return true;
}

/* The others are left alone, because PoCL can run their turns for the whole group at once. */
static bool may_end_unevenly(const ir_block *header, const ir_loop *loop, uint32_t affected) {
    const ir_function *function = header->function;
    if (function->is_kernel && !(function->uses & IR_USES_GROUPS)) return false;
    if (!loop->latch || loop->exit_count != 1 || !(loop->latch_leaves || loop->header_leaves)) return true;
    search self = {header, affected, .seen = ir_new_mark(function->module)};
    return !is_uniform(&self, (loop->latch_leaves ? loop->latch : header)->last->operands[0]);
}

static ir_value *build_top_bit_of_id(ir_builder *builder) {
    const ir_type *word = ir_int_type(builder->module, 32);
    ir_value *id = ir_build_built_in(builder, SpvBuiltInLocalInvocationId, ir_null(builder->module, word));
    return ir_build_with_constant(builder, SpvOpShiftRightLogical, ir_build_resize(builder, word, id, false), 31);
}

void ir_suit_pocl(ir_module *module) {
    ir_unshare_loop_variables(module,
                              &(ir_sharing_fault){.affects = may_end_unevenly, .build_zero = build_top_bit_of_id});
}
