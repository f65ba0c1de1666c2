/* From SPIR-V, PoCL gives all work-items of a group one copy of a struct argument, so each sees the others' changes. */
#include "spirv/drivers/pocl/pocl.h"
#include "spirv/ir/builder.h"

static void copy_arguments(ir_function *kernel) {
    ir_builder builder = ir_before(ir_first_instruction(kernel));
    for (uint32_t i = 0; i < kernel->parameters.count; i++) {
        ir_value *old = kernel->parameters.items[i];
        if (!(old->flags & IR_BY_VALUE)) continue;
        ir_value *shared = kernel->parameters.items[i] = ir_copy_value(kernel->module, old);
        ir_value *own = ir_add_variable(kernel, old->type->element);
        own->alignment = old->alignment;
        IR_BUILD(&builder, SpvOpCopyMemory, NULL, own, shared)->alignment = old->alignment;
        ir_replace(old, own);
    }
    ir_update_function(kernel);
}

void pocl_copy_struct_arguments(ir_module *module) {
    for (uint32_t i = 0; i < module->functions.count; i++) {
        if (module->functions.items[i]->is_kernel) copy_arguments(module->functions.items[i]);
    }
}
