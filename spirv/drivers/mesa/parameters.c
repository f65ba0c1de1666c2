/* A kernel from CUDA may take a bool, which the host passes as a byte. OpenCL has no such parameter, and Rusticl
 * expects another size for it. */
#include "spirv/drivers/mesa/mesa.h"

static void take_bytes(ir_function *kernel) {
    ir_module *module = kernel->module;
    ir_builder builder = ir_before(ir_first_instruction(kernel));
    bool has_changed = false;
    for (uint32_t i = 0; i < kernel->parameters.count; i++) {
        ir_value *old = kernel->parameters.items[i];
        if (old->type->kind != IR_BOOL) continue;
        ir_value *byte = kernel->parameters.items[i] = ir_copy_value(module, old);
        byte->type = ir_int_type(module, 8);
        ir_replace(old, ir_build_compare(&builder, SpvOpINotEqual, byte, ir_null(module, byte->type)));
        has_changed = true;
    }
    if (has_changed) ir_update_function(kernel);
}

void mesa_take_bools_as_bytes(ir_module *module) {
    for (uint32_t i = 0; i < module->functions.count; i++) {
        if (module->functions.items[i]->is_kernel) take_bytes(module->functions.items[i]);
    }
}
