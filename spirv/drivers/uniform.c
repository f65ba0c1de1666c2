#include "spirv/drivers/uniform.h"

#include "spirv/analysis/analysis.h"

enum { MOST_STEPS = 64 }; /* for each question, which keeps the time linear */

typedef struct {
    const ir_function *function;
    ir_loop_test *iterates_together;
    const void *context;
    uint32_t seen; /* a mark of values */
    uint32_t steps;
} search;

static bool is_of_the_group(uint64_t built_in) {
    static const SpvBuiltIn alike[] = {SpvBuiltInWorkDim,       SpvBuiltInGlobalSize,  SpvBuiltInGlobalOffset,
                                       SpvBuiltInNumWorkgroups, SpvBuiltInWorkgroupId, SpvBuiltInWorkgroupSize};
    for (size_t i = 0; i < IR_LENGTH(alike); i++)
        if (built_in == alike[i]) return true;
    return false;
}

static bool is_even_counter(const search *self, const ir_value *phi) {
    const ir_block *header = phi->block;
    return phi->operand_count == 2 &&
           ir_is_back_edge(phi->targets[0], header) != ir_is_back_edge(phi->targets[1], header) &&
           self->iterates_together(header, self->context);
}

static bool depends_only_on_operands(const search *self, const ir_value *value) {
    switch (value->op) {
    case SpvOpVariable: return value->flags & IR_GLOBAL;
    case SpvOpFunctionParameter: return self->function->is_kernel && !(value->flags & IR_BY_VALUE);
    case IR_OP_BUILT_IN: return is_of_the_group(value->literal);
    case SpvOpPhi: return is_even_counter(self, value);
    case SpvOpLoad: return !(value->flags & IR_VOLATILE);
    default:
        return !ir_op_has(value->op, IR_OP_READS | IR_OP_WRITES | IR_OP_EFFECT) && !ir_describe_op(value->op)->uses;
    }
}

static bool is_uniform(search *self, ir_value *value) {
    if (ir_is_constant(value) || value->mark == self->seen) return true;
    value->mark = self->seen;
    if (++self->steps > MOST_STEPS || !depends_only_on_operands(self, value)) return false;
    for (uint32_t i = 0; i < value->operand_count; i++)
        if (!is_uniform(self, value->operands[i])) return false;
    return true;
}

bool ir_is_surely_uniform(const ir_function *function, ir_value *value, ir_loop_test *iterates_together,
                          const void *context) {
    search self = {function, iterates_together, context, .seen = ir_new_mark(function->module)};
    return is_uniform(&self, value);
}
