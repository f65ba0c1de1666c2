/* Gives each kernel a function of its own, and takes away the wrappers that producers put around kernels. */
#include "spirv/ir/clone.h"
#include "spirv/passes/repair/repair.h"

#include <string.h>

bool ir_separate_kernels(ir_module *module) {
    uint32_t taken = ir_new_mark(module), shared = ir_new_mark(module), count = module->functions.count;
    for (uint32_t i = 0; i < module->kernels.count; i++) {
        ir_function *function = module->kernels.items[i]->function;
        function->mark = function->caller_count || function->mark == taken || function->mark == shared ? shared : taken;
    }
    for (uint32_t i = 0; i < module->kernels.count; i++) {
        ir_kernel *kernel = module->kernels.items[i];
        if (kernel->function->mark == shared) kernel->function = ir_wrap_function(kernel->function);
    }
    return module->functions.count != count;
}

static ir_function *wrapped_function(const ir_function *wrapper) {
    const ir_value *call = ir_first_instruction(wrapper);
    if (call->op != SpvOpFunctionCall || !call->callee->blocks.count || call->next->op != SpvOpReturn) return NULL;
    if (call->operand_count != wrapper->parameters.count || call->type->kind != IR_VOID) return NULL;
    for (uint32_t i = 0; i < call->operand_count; i++) {
        if (call->operands[i] != wrapper->parameters.items[i]) return NULL;
    }
    return call->callee;
}

static void describe_like(ir_function *function, const ir_function *model, uint32_t flags) {
    for (uint32_t i = 0; i < function->parameters.count; i++) {
        const ir_value *from = model->parameters.items[i];
        ir_value *to = function->parameters.items[i];
        to->flags |= from->flags & flags;
        if (from->name) to->name = from->name;
        if (from->alignment > to->alignment) to->alignment = from->alignment;
    }
}

/* A wrapper has to stay if others call what it wraps. Then it gets the names, which llvm-spirv leaves inside. */
static bool unwrap(ir_kernel *kernel) {
    ir_function *inner = kernel->refusal ? NULL : wrapped_function(kernel->function);
    if (!inner) return false;
    if (inner->caller_count != 1) {
        bool is_same_kernel = inner->name && strcmp(inner->name, kernel->name) == 0;
        if (is_same_kernel) describe_like(kernel->function, inner, ~(uint32_t)IR_BY_VALUE);
        return false;
    }
    describe_like(inner, kernel->function, UINT32_MAX);
    inner->math = kernel->function->math;
    kernel->function = inner;
    return true;
}

bool ir_unwrap_kernels(ir_module *module) {
    bool has_changed = false;
    for (uint32_t k = 0; k < module->kernels.count; k++) {
        while (unwrap(module->kernels.items[k])) has_changed = true;
    }
    return has_changed;
}
