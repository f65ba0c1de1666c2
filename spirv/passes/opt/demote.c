/* Keeps every value that crosses from one block to another in a variable. A pass may then change any branch without
 * regard to phis or dominance, and call ir_promote_variables() afterwards. */
#include "spirv/passes/opt/opt.h"

static void demote_phi(ir_value *phi) {
    ir_value *variable = ir_add_variable(phi->block->function, phi->type);
    for (uint32_t i = 0; i < phi->operand_count; i++) {
        ir_builder leaving = ir_before(phi->targets[i]->last);
        ir_build_store(&leaving, variable, phi->operands[i]);
    }
    ir_morph(phi->block->function->module, phi, SpvOpLoad, variable);
    phi->target_count = 0;
}

/* A value's `scratch` is its variable, if it has the mark `stored`. */
static ir_value *variable_of(ir_value *value, uint32_t stored) {
    if (value->mark != stored) {
        value->mark = stored;
        value->scratch = ir_add_variable(value->block->function, value->type);
        ir_builder after = ir_before(value->next);
        ir_build_store(&after, value->scratch, value);
    }
    return value->scratch;
}

void ir_demote_values(ir_function *function) {
    IR_FOR_INSTRUCTIONS (instruction, function) {
        if (instruction->op == SpvOpPhi) demote_phi(instruction);
    }
    uint32_t stored = ir_new_mark(function->module);
    IR_FOR_INSTRUCTIONS (user, function) {
        ir_builder before = ir_before(user);
        for (uint32_t i = 0; i < user->operand_count; i++) {
            ir_value *operand = user->operands[i];
            if (!operand->block || operand->block == user->block) continue;
            /* An image with its sampler has no form in memory, so the pair is made again. */
            user->operands[i] = operand->op == SpvOpSampledImage ? ir_build_copy(&before, operand)
                                                                 : ir_build_load(&before, variable_of(operand, stored));
        }
    }
}
