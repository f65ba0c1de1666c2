/* Drivers align a local argument for the type that it points to, and producers may have lost that type. */
#include "spirv/passes/repair/repair.h"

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

void ir_align_local_parameters(ir_module *module) {
    if (!(ir_module_uses(module) & IR_USES_GROUPS)) return;
    uint32_t strictest = strictest_local_alignment(module);
    for (uint32_t i = 0; i < module->functions.count; i++) {
        if (module->functions.items[i]->is_kernel) align_local_parameters(module->functions.items[i], strictest);
    }
}
