/* Optimisers choose between images or samplers with selects and phis, which neither OpenCL C nor valid SPIR-V allows.
 * Such a choice becomes the id of what was chosen, and each use of it a function with a branch for every candidate. */
#include "spirv/passes/repair/repair.h"

typedef struct {
    ir_function *function;
    ir_values arguments;
} helper;

static bool is_choice(const ir_value *value) {
    bool is_handle = value->type->kind == IR_IMAGE || value->type->kind == IR_SAMPLER;
    return is_handle && (value->op == SpvOpPhi || value->op == SpvOpSelect);
}

/* Puts in each choice's `scratch` the same choice between ids, and returns all the images and samplers that can be
 * chosen. */
static ir_values number_choices(ir_function *function) {
    ir_module *module = function->module;
    ir_values candidates = {0};
    uint32_t listed = ir_new_mark(module);
    IR_FOR_INSTRUCTIONS (choice, function) {
        if (!is_choice(choice)) continue;
        ir_builder builder = ir_before(choice);
        ir_value *twin = choice->scratch = ir_build_copy(&builder, choice);
        twin->type = ir_int_type(module, 32);
    }
    IR_FOR_INSTRUCTIONS (choice, function) {
        for (uint32_t i = choice->op == SpvOpSelect; is_choice(choice) && i < choice->operand_count; i++) {
            ir_value *option = choice->operands[i], *twin = choice->scratch;
            twin->operands[i] = is_choice(option) ? option->scratch : ir_constant_u32(module, option->id);
            bool is_real = option->op == SpvOpFunctionParameter || option->op == SpvOpConstantSampler;
            if (!is_real && !is_choice(option) && !ir_is_constant(option))
                ir_refuse(function, "chooses between images or samplers that are kept in memory or returned");
            if (!is_real || option->mark == listed) continue;
            option->mark = listed;
            IR_PUSH(&module->arena, candidates, option);
        }
    }
    return candidates;
}

static ir_value *find_choice(const ir_value *user) {
    for (uint32_t i = 0; i < user->operand_count; i++) {
        ir_value *operand = user->operands[i], *found = operand->op == SpvOpSampledImage ? find_choice(operand) : NULL;
        if (found || is_choice(operand)) return found ? found : operand;
    }
    return NULL;
}

static ir_value *pass_in(helper *into, ir_value *value) {
    if (ir_is_constant(value)) return value;
    IR_PUSH(&into->function->module->arena, into->arguments, value);
    return ir_add_parameter(into->function, value->type);
}

/* A copy of `user`, in no block, on the helper's parameters; the choice stays, to be filled in. */
static ir_value *make_pattern(helper *into, const ir_value *user, const ir_value *choice) {
    ir_value *pattern = ir_copy_value(into->function->module, user);
    for (uint32_t i = 0; i < user->operand_count; i++) {
        ir_value *operand = user->operands[i];
        if (operand == choice) continue;
        pattern->operands[i] =
            operand->op == SpvOpSampledImage ? make_pattern(into, operand, choice) : pass_in(into, operand);
    }
    return pattern;
}

static ir_value *fill_in(ir_builder *builder, const ir_value *pattern, const ir_value *choice, ir_value *candidate) {
    ir_value *copy = ir_copy_value(builder->module, pattern);
    for (uint32_t i = 0; i < copy->operand_count; i++) {
        if (copy->operands[i] == choice) copy->operands[i] = candidate;
        if (copy->operands[i]->op == SpvOpSampledImage)
            copy->operands[i] = fill_in(builder, copy->operands[i], choice, candidate);
    }
    ir_insert(copy, builder->block, NULL);
    return copy;
}

static ir_value *dispatch(ir_builder *builder, const ir_value *user, const ir_value *choice,
                          const ir_values *candidates) {
    helper made = {.function = ir_new_function(builder->module, user->type)};
    ir_value *pattern = make_pattern(&made, user, choice), *chosen = pass_in(&made, choice->scratch);
    ir_builder test = ir_at_end(ir_add_block(made.function));
    for (uint32_t i = 0; i < candidates->count; i++) {
        ir_value *candidate = candidates->items[i];
        if (candidate->type != choice->type) continue;
        ir_builder taken = ir_at_end(ir_add_block(made.function));
        ir_block *next = ir_add_block(made.function);
        ir_value *is_it = ir_build_compare(&test, SpvOpIEqual, chosen, ir_constant_u32(builder->module, candidate->id));
        ir_build_branch_if(&test, is_it, taken.block, next);
        ir_build_return(&taken, fill_in(&taken, pattern, choice, pass_in(&made, candidate)));
        test.block = next;
    }
    ir_build_return(&test, user->type->kind == IR_VOID ? NULL : ir_null(builder->module, user->type));
    ir_order_blocks(made.function);
    return ir_build_call(builder, made.function, made.arguments.items);
}

/* A user with several choices passes the others on to its helper, so the call is a user in turn. */
static ir_value *rewrite(ir_builder *builder, ir_value *user, void *candidates) {
    if (is_choice(user) || user->op == SpvOpSampledImage || !find_choice(user)) return NULL;
    if (user->op != SpvOpFunctionCall && ir_op_has(user->op, IR_OP_MOVES)) {
        ir_refuse(builder->block->function, "stores or returns an image or a sampler that it has chosen");
        return NULL;
    }
    ir_value *call = dispatch(builder, user, find_choice(user), candidates);
    while (find_choice(call)) {
        ir_value *inner = call;
        call = dispatch(builder, inner, find_choice(inner), candidates);
        ir_remove(inner);
    }
    return call;
}

void ir_resolve_image_choices(ir_module *module) {
    uint32_t count = module->functions.count;
    for (uint32_t i = 0; i < count; i++) {
        ir_values candidates = number_choices(module->functions.items[i]);
        if (candidates.count) ir_rewrite_function(module->functions.items[i], rewrite, &candidates);
    }
    ir_clean_up(module);
}
