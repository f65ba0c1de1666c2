/* Turns variables that are stored to once, before every load, into values. That covers what unoptimised code does with
 * parameters, images and most pointers, and unlike full SSA construction it takes linear time. */
#include "spirv/passes/passes.h"

static void find_single_stores(ir_function *function, uint32_t plain) {
    for (uint32_t i = 0; i < function->variables.count; i++) function->variables.items[i]->scratch = NULL;
    IR_FOR_INSTRUCTIONS (access, function) {
        if (access->op != SpvOpLoad && access->op != SpvOpStore) continue;
        ir_value *variable = access->operands[0];
        if (variable->mark != plain) continue;
        const ir_value *store = variable->scratch;
        if (access->op == SpvOpStore ? store != NULL : !store || !ir_dominates(store->block, access->block))
            variable->mark = 0;
        if (access->op == SpvOpStore) variable->scratch = access;
    }
}

static ir_value *forward_store(ir_builder *builder, ir_value *access, void *plain) {
    (void)builder;
    if (access->op != SpvOpLoad && access->op != SpvOpStore) return NULL;
    if (access->operands[0]->mark != *(uint32_t *)plain) return NULL;
    const ir_value *store = access->operands[0]->scratch;
    if (access->op == SpvOpLoad) return store->operands[1];
    ir_remove(access);
    return NULL;
}

void ir_promote_variables(ir_function *function) {
    if (!function->variables.count) return;
    uint32_t plain = ir_mark_plain_variables(function);
    find_single_stores(function, plain);
    bool has_any = false;
    for (uint32_t i = 0; i < function->variables.count; i++) has_any |= function->variables.items[i]->mark == plain;
    if (has_any) ir_rewrite_function(function, forward_store, &plain);
}
