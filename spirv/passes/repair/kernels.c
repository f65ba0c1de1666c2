/* Gives each kernel a function of its own, and takes away the wrappers that producers put around kernels. */
#include "spirv/passes/repair/repair.h"

static ir_function *wrap(ir_function *inner) {
    ir_module *module = inner->module;
    ir_function *wrapper = ir_new_function(module, inner->result);
    wrapper->name = inner->name;
    for (uint32_t i = 0; i < inner->parameters.count; i++)
        IR_PUSH(&module->arena, wrapper->parameters, ir_copy_value(module, inner->parameters.items[i]));
    ir_builder builder = ir_at_end(ir_add_block(wrapper));
    ir_build_call(&builder, inner, wrapper->parameters.items);
    ir_build_return(&builder, NULL);
    ir_order_blocks(wrapper);
    return wrapper;
}

bool ir_separate_kernels(ir_module *module) {
    uint32_t taken = ir_new_mark(module), shared = ir_new_mark(module), count = module->functions.count;
    for (uint32_t i = 0; i < module->kernels.count; i++) {
        ir_function *function = module->kernels.items[i]->function;
        function->mark = function->caller_count || function->mark == taken || function->mark == shared ? shared : taken;
    }
    for (uint32_t i = 0; i < module->kernels.count; i++) {
        ir_kernel *kernel = module->kernels.items[i];
        if (kernel->function->mark == shared) kernel->function = wrap(kernel->function);
    }
    return module->functions.count != count;
}

static ir_function *wrapped_function(const ir_function *wrapper) {
    const ir_value *call = ir_first_instruction(wrapper);
    if (call->op != SpvOpFunctionCall || call->next->op != SpvOpReturn || call->callee->caller_count != 1) return NULL;
    if (call->operand_count != wrapper->parameters.count || call->type->kind != IR_VOID) return NULL;
    for (uint32_t i = 0; i < call->operand_count; i++) {
        if (call->operands[i] != wrapper->parameters.items[i]) return NULL;
    }
    return call->callee;
}

bool ir_unwrap_kernels(ir_module *module) {
    bool has_changed = false;
    for (uint32_t k = 0; k < module->kernels.count; k++) {
        ir_kernel *kernel = module->kernels.items[k];
        for (ir_function *inner; !kernel->refusal && (inner = wrapped_function(kernel->function));) {
            for (uint32_t i = 0; i < inner->parameters.count; i++) {
                const ir_value *outside = kernel->function->parameters.items[i];
                ir_value *inside = inner->parameters.items[i];
                inside->flags |= outside->flags;
                if (outside->name) inside->name = outside->name;
                if (outside->alignment > inside->alignment) inside->alignment = outside->alignment;
            }
            kernel->function = inner;
            has_changed = true;
        }
    }
    return has_changed;
}
