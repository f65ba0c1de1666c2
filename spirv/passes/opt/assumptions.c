/* What a module promises of its values. OpenCL C can hand that on, and SPIR-V only by an extension. */
#include "spirv/passes/opt/opt.h"

/* Bytes are what a producer without typed pointers writes for anything. */
static bool is_aligned_beyond_its_type(const ir_value *parameter) {
    const ir_type *type = parameter->type;
    return ir_points_to(type, SpvStorageClassCrossWorkgroup) && ir_is_number(type->element) &&
           type->element->size > 1 && parameter->alignment > type->element->alignment;
}

void ir_assume_alignments(ir_module *module) {
    for (uint32_t f = 0; f < module->functions.count; f++) {
        const ir_function *function = module->functions.items[f];
        for (uint32_t i = 0; function->is_kernel && i < function->parameters.count; i++) {
            ir_value *parameter = function->parameters.items[i];
            if (!is_aligned_beyond_its_type(parameter)) continue;
            ir_builder builder = ir_before(ir_first_instruction(function));
            ir_value *address = IR_BUILD(&builder, SpvOpConvertPtrToU, ir_size_type(module), parameter);
            ir_value *excess = ir_build_with_constant(&builder, SpvOpBitwiseAnd, address, parameter->alignment - 1);
            IR_BUILD(&builder, SpvOpAssumeTrueKHR, NULL,
                     ir_build_compare(&builder, SpvOpIEqual, excess, ir_null(module, excess->type)));
        }
    }
}

ir_value *ir_drop_assumption(ir_builder *builder, ir_value *instruction, void *context) {
    (void)builder, (void)context;
    if (instruction->op == SpvOpAssumeTrueKHR) ir_remove(instruction);
    return NULL;
}
