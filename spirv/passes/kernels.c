/* Gives each kernel a function of its own, takes away the wrappers that producers put around kernels, and
 * hands what is known of a kernel on to where it is needed. */
#include "spirv/passes/passes.h"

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

/* The mode is a kernel's, but as a flag on instructions it survives any moving of code. */
bool ir_mark_contraction(ir_module *module) {
    bool has_changed = false;
    uint32_t strict = ir_new_mark(module);
    for (uint32_t i = 0; i < module->kernels.count; i++) {
        if (module->kernels.items[i]->forbids_contraction) module->kernels.items[i]->function->mark = strict;
    }
    for (uint32_t i = module->functions.count; i-- > 0;) {
        if (module->functions.items[i]->mark != strict) continue;
        has_changed = true;
        IR_FOR_INSTRUCTIONS (instruction, module->functions.items[i]) {
            ir_op op = instruction->op;
            if (op == SpvOpFunctionCall) instruction->callee->mark = strict;
            if (op == SpvOpFMul || op == SpvOpFAdd || op == SpvOpFSub) instruction->flags |= IR_NO_CONTRACTION;
        }
    }
    return has_changed;
}

static uint32_t strictest_local_alignment(const ir_module *module) {
    uint32_t strictest = 1;
    for (uint32_t f = 0; f < module->functions.count; f++) {
        IR_FOR_INSTRUCTIONS (access, module->functions.items[f]) {
            for (uint32_t i = 0; ir_op_has(access->op, IR_OP_READS | IR_OP_WRITES) && i < access->operand_count; i++) {
                const ir_type *type = access->operands[i]->type;
                if (!ir_points_to(type, SpvStorageClassWorkgroup) && !ir_points_to(type, SpvStorageClassGeneric))
                    continue;
                uint32_t alignment = access->alignment ? access->alignment : type->element->alignment;
                if (access->op == IR_STD(Vloada_halfn) || access->op == IR_STD(Vstorea_halfn) ||
                    access->op == IR_STD(Vstorea_halfn_r))
                    alignment = sizeof(uint16_t[16]);
                if (alignment > strictest) strictest = alignment;
            }
        }
    }
    return strictest;
}

static void align_local_parameters(ir_function *kernel, uint32_t strictest) {
    ir_module *module = kernel->module;
    ir_builder builder = ir_before(ir_first_instruction(kernel));
    for (uint32_t i = 0; i < kernel->parameters.count; i++) {
        ir_value *old = kernel->parameters.items[i];
        if (!ir_points_to(old->type, SpvStorageClassWorkgroup)) continue;
        const ir_type *pointee = old->type->element;
        uint32_t needed = old->alignment > strictest ? old->alignment : strictest;
        if (needed <= pointee->alignment && !pointee->holds_struct) continue; /* those may be printed as bytes */
        if (needed < pointee->alignment) needed = pointee->alignment;

        const ir_type *word = ir_int_type(module, needed < 8 ? 8 * needed : 64);
        const ir_type *aligned = ir_vector_type(module, word, needed < 128 ? needed / word->alignment : 16);
        ir_value *parameter = kernel->parameters.items[i] = ir_copy_value(module, old);
        parameter->type = ir_pointer_type(module, SpvStorageClassWorkgroup, aligned);
        ir_replace(old, ir_build_bitcast(&builder, old->type, parameter));
    }
    ir_update_function(kernel);
}

/* Drivers align a local argument for the type that it points to, and producers may have lost that type. */
void ir_align_local_parameters(ir_module *module) {
    if (!(ir_module_uses(module) & IR_USES_GROUPS)) return;
    uint32_t strictest = strictest_local_alignment(module);
    for (uint32_t i = 0; i < module->functions.count; i++) {
        if (module->functions.items[i]->is_kernel) align_local_parameters(module->functions.items[i], strictest);
    }
}
