/* Clones and inlines functions. An original's `scratch` points to its copy while this runs. */
#include "spirv/ir/clone.h"
#include "spirv/ir/builder.h"
#include "spirv/ir/limits.h"
#include "spirv/ir/order.h"

uint32_t ir_count_instructions(const ir_function *function) {
    uint32_t count = 0;
    IR_FOR_INSTRUCTIONS (instruction, function) count++;
    return count;
}

uint32_t ir_copying_budget(const ir_module *module) {
    uint32_t budget = IR_COPYING_ALLOWANCE;
    for (uint32_t i = 0; i < module->functions.count; i++)
        budget += IR_COPYING_FACTOR * ir_count_instructions(module->functions.items[i]);
    return budget;
}

static void map_value(ir_value *original, ir_value *copy, uint32_t mark) {
    original->mark = mark;
    original->scratch = copy;
}

/* Adds copies of the variables and blocks of `from` to `to`, and gives the first block. Parameters are mapped already.
 */
static ir_block *copy_body(const ir_function *from, ir_function *to, uint32_t mark) {
    ir_module *module = to->module;
    for (uint32_t i = 0; i < from->variables.count; i++) {
        ir_value *variable = ir_copy_value(module, from->variables.items[i]);
        IR_PUSH(&module->arena, to->variables, variable);
        map_value(from->variables.items[i], variable, mark);
    }
    uint32_t first = to->blocks.count;
    for (uint32_t i = 0; i < from->blocks.count; i++) ir_add_block(to)->unroll = from->blocks.items[i]->unroll;
    ir_block **copies = to->blocks.items + first;
    IR_FOR_INSTRUCTIONS (instruction, from) {
        map_value(instruction, ir_copy_value(module, instruction), mark);
        ir_insert(instruction->scratch, copies[instruction->block->index], NULL);
    }
    IR_FOR_INSTRUCTIONS (instruction, from) {
        ir_value *copy = instruction->scratch;
        for (uint32_t i = 0; i < copy->operand_count; i++) {
            if (copy->operands[i]->mark == mark) copy->operands[i] = copy->operands[i]->scratch;
        }
        for (uint32_t i = 0; i < copy->target_count; i++) copy->targets[i] = copies[copy->targets[i]->index];
    }
    return copies[0];
}

ir_function *ir_clone_function(const ir_function *original) {
    ir_module *module = original->module;
    ir_function *copy = ir_new_function(module, original->result);
    copy->name = original->name;
    copy->refusal = original->refusal;
    copy->uses = original->uses;
    copy->is_cuda = original->is_cuda;
    copy->inlining = original->inlining;
    copy->math = original->math;
    copy->sub_group_width = original->sub_group_width;
    uint32_t mark = ir_new_mark(module);
    for (uint32_t i = 0; i < original->parameters.count; i++) {
        ir_value *parameter = ir_copy_value(module, original->parameters.items[i]);
        IR_PUSH(&module->arena, copy->parameters, parameter);
        map_value(original->parameters.items[i], parameter, mark);
    }
    copy_body(original, copy, mark);
    ir_order_blocks(copy);
    return copy;
}

ir_function *ir_wrap_function(ir_function *inner) {
    ir_module *module = inner->module;
    ir_function *wrapper = ir_new_function(module, inner->result);
    wrapper->name = inner->name;
    for (uint32_t i = 0; i < inner->parameters.count; i++)
        IR_PUSH(&module->arena, wrapper->parameters, ir_copy_value(module, inner->parameters.items[i]));
    ir_builder builder = ir_at_end(ir_add_block(wrapper));
    ir_build_return(&builder, ir_build_call(&builder, inner, wrapper->parameters.items));
    ir_order_blocks(wrapper);
    return wrapper;
}

static void bind_arguments(ir_value *call, uint32_t mark) {
    ir_builder builder = ir_before(call);
    for (uint32_t i = 0; i < call->operand_count; i++) {
        ir_value *parameter = call->callee->parameters.items[i], *argument = call->operands[i];
        if (parameter->flags & IR_BY_VALUE) {
            ir_value *copy = ir_add_variable(call->block->function, parameter->type->element);
            copy->alignment = parameter->alignment;
            IR_BUILD(&builder, SpvOpCopyMemory, NULL, copy, argument)->alignment = parameter->alignment;
            argument = copy;
        }
        map_value(parameter, argument, mark);
    }
}

static void inline_call(ir_value *call) {
    ir_function *caller = call->block->function;
    ir_module *module = caller->module;
    uint32_t mark = ir_new_mark(module);
    caller->is_cuda |= call->callee->is_cuda;
    caller->math = ir_join_math(caller->math, call->callee->math);
    bind_arguments(call, mark);
    ir_block *rest = ir_split_before(call->next), *entry = copy_body(call->callee, caller, mark);

    ir_values results = {0};
    ir_blocks exits = {0};
    for (uint32_t i = entry->index; i < caller->blocks.count; i++) {
        ir_value *last = caller->blocks.items[i]->last;
        if (last->op != SpvOpReturn && last->op != SpvOpReturnValue) continue;
        if (last->operand_count) IR_PUSH(&module->arena, results, last->operands[0]);
        IR_PUSH(&module->arena, exits, last->block);
        ir_builder leaving = ir_before(last);
        ir_build_branch(&leaving, rest);
        ir_remove(last);
    }
    ir_builder entering = ir_at_end(call->block), joining = ir_before(rest->first);
    ir_build_branch(&entering, entry);
    if (results.count > 1)
        ir_replace(call, ir_build_phi(&joining, results.count, results.items, exits.items));
    else
        ir_replace(call, results.count ? results.items[0] : ir_new_value(module, SpvOpUndef, call->type, 0, NULL));
}

bool ir_inline_calls_that_use(ir_function *function, ir_uses uses, uint32_t *budget) {
    bool is_complete = true;
    for (uint32_t i = 0; i < function->blocks.count && is_complete; i++) {
        /* Backwards, so that each instruction moves to a new block at most once. */
        for (ir_value *at = function->blocks.items[i]->last, *previous; at && is_complete; at = previous) {
            previous = at->previous;
            if (at->op != SpvOpFunctionCall || (at->callee->uses & uses) != uses) continue;
            uint32_t cost = ir_count_instructions(at->callee);
            is_complete = cost <= *budget;
            if (!is_complete) break;
            *budget -= cost;
            inline_call(at);
        }
    }
    ir_update_function(function);
    ir_order_blocks(function);
    return is_complete;
}

bool ir_inline_calls(ir_function *function, uint32_t budget) {
    return ir_inline_calls_that_use(function, 0, &budget);
}
