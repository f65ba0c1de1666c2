/* Gives printf and kernel faults their strings as literals in constant memory, which is all that drivers can print. C,
 * CUDA and SYCL keep literals in global memory, pass them through functions, and choose between them. */
#include "spirv/ir/clone.h"
#include "spirv/ir/limits.h"
#include "spirv/passes/repair/repair.h"

enum { MOST_NESTED_CHOICES = 64, STRING_USES = IR_USES_PRINTF | IR_USES_KERNEL_FAULTS };

/* The literals that a pointer may lead to. A select or a phi that has the mark has their index as its `scratch`. */
typedef struct {
    ir_module *module;
    uint32_t mark;
    IR_LIST(const char *) texts;
} choices;

/* Repeats the selects and phis that make the pointer, on indices. NULL if it may be something else than a literal. */
static ir_value *build_index(choices *self, ir_value *pointer, uint32_t depth) {
    const char *text = ir_constant_string(self->module, pointer);
    if (text) return ir_constant_u32(self->module, IR_PUSH(&self->module->arena, self->texts, text));
    int64_t offset = 0;
    ir_value *choice = ir_base_pointer(pointer, &offset), *zero = ir_constant_u32(self->module, 0);
    if (offset || (choice->op != SpvOpPhi && choice->op != SpvOpSelect) || depth == MOST_NESTED_CHOICES) return NULL;
    if (choice->mark == self->mark) return choice->scratch;

    ir_builder builder = ir_before(choice);
    ir_value *index = choice->scratch = ir_build_copy(&builder, choice);
    choice->mark = self->mark;
    index->type = zero->type;
    bool is_known = true;
    for (uint32_t i = choice->op == SpvOpSelect; i < choice->operand_count; i++) {
        ir_value *part = is_known ? build_index(self, choice->operands[i], depth + 1) : NULL;
        index->operands[i] = part ? part : zero;
        is_known = part != NULL;
    }
    return is_known ? index : NULL;
}

/* Moves the instruction to a function that has a copy of it for each literal. */
static ir_value *call_by_index(ir_builder *builder, const ir_value *user, uint32_t place, ir_value *index,
                               const choices *found) {
    ir_module *module = builder->module;
    ir_function *function = ir_new_function(module, user->type);
    function->uses = ir_describe_op(user->op)->uses;
    ir_value *inner = ir_copy_value(module, user);
    ir_values arguments = {0};
    for (uint32_t i = 0; i < user->operand_count; i++) {
        ir_value *operand = i == place ? index : user->operands[i];
        if (ir_is_constant(operand) || (operand->flags & IR_GLOBAL)) continue;
        inner->operands[i] = ir_add_parameter(function, operand->type);
        IR_PUSH(&module->arena, arguments, operand);
    }
    ir_builder entry = ir_at_end(ir_add_block(function));
    uint64_t *cases = IR_NEW(&module->arena, uint64_t, found->texts.count);
    for (uint32_t i = 0; i < found->texts.count; i++) {
        ir_builder taken = ir_at_end(ir_add_block(function));
        ir_value *copy = ir_build_copy(&taken, inner);
        copy->operands[place] = ir_add_string(module, found->texts.items[i]);
        ir_build_return(&taken, copy);
        cases[i] = i;
    }
    ir_build_switch(&entry, inner->operands[place], found->texts.count, function->blocks.items + 1, cases + 1);
    ir_order_blocks(function);
    return ir_build_call(builder, function, arguments.items);
}

/* The index of the first pointer from `place` on that is not known to be one literal, or the count of operands. */
static uint32_t find_unknown(ir_module *module, const ir_value *user, uint32_t place) {
    while (place < user->operand_count &&
           (user->operands[place]->type->kind != IR_POINTER || ir_constant_string(module, user->operands[place])))
        place++;
    return place;
}

/* A `__constant__` array of CUDA is read-only to kernels, but the host may write to it by name. */
static bool prints_variable(const ir_value *user, uint32_t place) {
    const ir_value *base = ir_base_pointer(user->operands[place], &(int64_t){0});
    return user->op == IR_STD(Printf) && place && ir_is_named_variable(base) && !ir_is_fixed_variable(base);
}

static ir_value *use_literals(ir_builder *builder, ir_value *user, void *context) {
    ir_module *module = builder->module;
    uint32_t *budget = context, count = user->operand_count;
    if (!ir_op_takes_strings(user->op)) return NULL;
    for (uint32_t i = 0; i < count; i++) {
        const char *text = ir_constant_string(module, user->operands[i]);
        if (text && !prints_variable(user, i)) user->operands[i] = ir_add_string(module, text);
    }
    for (uint32_t i = find_unknown(module, user, 0); i < count; i = find_unknown(module, user, i + 1)) {
        choices found = {.module = module, .mark = ir_new_mark(module)};
        ir_value *index = build_index(&found, user->operands[i], 0);
        if (index && found.texts.count && found.texts.count <= *budget / count) {
            *budget -= found.texts.count * count;
            return call_by_index(builder, user, i, index, &found);
        }
        if (user->op == IR_OP_KERNEL_FAULT) user->operands[i] = ir_add_string(module, "?");
    }
    if (user->op == IR_STD(Printf)) ir_mend_format(user);
    return NULL;
}

static bool needs_its_callers(const ir_function *function) {
    if (function->is_kernel || !(function->uses & STRING_USES)) return false;
    IR_FOR_INSTRUCTIONS (user, function) {
        if (ir_op_takes_strings(user->op) && find_unknown(function->module, user, 0) < user->operand_count) return true;
    }
    return false;
}

/* What the budget leaves out is printed a byte at a time, or refused. */
static void inline_users(ir_module *module) {
    ir_uses uses = 0;
    for (uint32_t i = 0; i < module->functions.count; i++) {
        if (needs_its_callers(module->functions.items[i])) uses |= module->functions.items[i]->uses & STRING_USES;
    }
    if (!uses) return;
    uint32_t budget = ir_copying_budget(module);
    for (uint32_t i = 0; i < module->functions.count; i++) {
        ir_function *function = module->functions.items[i];
        if (!(function->uses & uses) || (!function->is_kernel && function->linkage == IR_PRIVATE)) continue;
        if (uses & IR_USES_PRINTF) ir_inline_calls_that_use(function, IR_USES_PRINTF, &budget);
        if (uses & IR_USES_KERNEL_FAULTS) ir_inline_calls_that_use(function, IR_USES_KERNEL_FAULTS, &budget);
        ir_promote_variables(function);
    }
    ir_order_functions(module);
}

void ir_use_literal_strings(ir_module *module) {
    inline_users(module);
    uint32_t budget = IR_COPYING_ALLOWANCE;
    for (uint32_t i = 0; i < module->functions.count; i++) { /* the new functions too */
        ir_function *function = module->functions.items[i];
        if (function->uses & STRING_USES) ir_rewrite_function(function, use_literals, &budget);
    }
    ir_clean_up(module);
}
