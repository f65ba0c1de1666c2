/* Each variable gets a few unused bytes before it, since the compiler chooses which comes first. That takes memory, so
 * it is done only where the code mentions a null pointer into the space. */
#include "spirv/drivers/null_address.h"
#include "spirv/ir/builder.h"
#include "spirv/ir/order.h"

static bool mentions_null(const ir_value *instruction, const void *storage) {
    for (uint32_t i = 0; i < instruction->operand_count; i++) {
        const ir_value *operand = instruction->operands[i];
        if (operand->op == SpvOpConstantNull && ir_points_to(operand->type, *(const SpvStorageClass *)storage))
            return true;
    }
    return false;
}

static uint32_t alignment_of(const ir_value *variable) {
    uint32_t own = variable->type->element->alignment;
    return variable->alignment > own ? variable->alignment : own;
}

static const ir_type *padded_type(ir_module *module, const ir_value *variable) {
    return ir_array_type(module, ir_int_type(module, 8), alignment_of(variable) + variable->type->element->size);
}

/* Gives the variable's new address, inside `padded`. */
static ir_value *move_into(ir_builder *builder, const ir_value *variable, ir_value *padded) {
    padded->alignment = alignment_of(variable);
    ir_value *gap = ir_constant(builder->module, ir_size_type(builder->module), padded->alignment);
    return ir_build_offset(builder, variable->type->element, padded, gap);
}

static bool is_local(const ir_value *value) {
    return ir_points_to(value->type, SpvStorageClassWorkgroup);
}

static bool takes_local_memory(const ir_function *kernel) {
    for (uint32_t i = 0; i < kernel->parameters.count; i++)
        if (is_local(kernel->parameters.items[i])) return true;
    return false;
}

static void pad_locals(ir_function *kernel) {
    ir_module *module = kernel->module;
    ir_builder builder = ir_before(ir_first_instruction(kernel));
    uint32_t moved = ir_new_mark(module);
    IR_FOR_INSTRUCTIONS (instruction, kernel) {
        for (uint32_t i = 0; i < instruction->operand_count; i++) {
            ir_value *variable = instruction->operands[i];
            if (!(variable->flags & IR_GLOBAL) || !is_local(variable)) continue;
            if (variable->mark != moved) {
                ir_value *padded = ir_add_global(module, SpvStorageClassWorkgroup, padded_type(module, variable));
                variable->scratch = move_into(&builder, variable, padded);
                variable->mark = moved;
            }
            instruction->operands[i] = variable->scratch;
        }
    }
    if (!takes_local_memory(kernel)) return;
    /* The arguments' memory follows that of the variables, so there has to be one. Mesa drops any other use of it. */
    const ir_type *word = ir_int_type(module, 32);
    IR_BUILD(&builder, SpvOpAtomicIAdd, word, ir_add_global(module, SpvStorageClassWorkgroup, word),
             ir_constant_u32(module, SpvScopeWorkgroup), ir_null(module, word), ir_constant_u32(module, 1));
}

void ir_keep_locals_off_null(ir_module *module) {
    uint32_t uses_null = ir_mark_functions_with(module, mentions_null, &(SpvStorageClass){SpvStorageClassWorkgroup});
    if (!uses_null) return;
    for (uint32_t i = 0; i < module->functions.count; i++) {
        ir_function *function = module->functions.items[i];
        if (function->is_kernel && function->mark == uses_null) pad_locals(function);
    }
    ir_order_functions(module);
}

static void pad_privates(ir_function *function) {
    ir_builder builder = ir_before(ir_first_instruction(function));
    for (uint32_t i = 0, count = function->variables.count; i < count; i++) {
        ir_value *variable = function->variables.items[i];
        if (variable->type->element->holds_handle) continue;
        ir_value *padded = ir_add_variable(function, padded_type(function->module, variable));
        ir_replace(variable, move_into(&builder, variable, padded));
    }
    ir_update_function(function);
}

void ir_keep_privates_off_null(ir_module *module) {
    if (!ir_mark_functions_with(module, mentions_null, &(SpvStorageClass){SpvStorageClassFunction})) return;
    for (uint32_t i = 0; i < module->functions.count; i++) pad_privates(module->functions.items[i]);
}
