/* Hidden parameters: those that a kernel takes after its own. */
#include "spirv/passes/abi/abi.h"

static const ir_type *type_of(ir_module *module, spirv_parameter parameter) {
    if (parameter.kind == SPIRV_PARAMETER_GATE)
        return ir_pointer_type(module, SpvStorageClassCrossWorkgroup, ir_int_type(module, 32));
    bool is_buffer = parameter.kind == SPIRV_PARAMETER_VARIABLES || parameter.kind == SPIRV_PARAMETER_KERNEL_FAULT ||
                     parameter.kind == SPIRV_PARAMETER_REGIONS;
    return is_buffer ? ir_byte_pointer_type(module, SpvStorageClassCrossWorkgroup) : ir_int_type(module, 64);
}

ir_value *ir_add_hidden_parameter(ir_function *kernel, spirv_parameter parameter) {
    ir_value *const *parameters = kernel->parameters.items + kernel->parameters.count - kernel->hidden.count;
    for (uint32_t i = 0; i < kernel->hidden.count; i++) {
        if (kernel->hidden.items[i].kind == parameter.kind && kernel->hidden.items[i].source == parameter.source)
            return parameters[i];
    }
    IR_PUSH(&kernel->module->arena, kernel->hidden, parameter);
    return ir_add_parameter(kernel, type_of(kernel->module, parameter));
}

ir_value *ir_hidden_value(ir_module *module, spirv_parameter parameter) {
    ir_value *value = ir_new_value(module, SpvOpFunctionParameter, type_of(module, parameter), 0, NULL);
    value->flags = IR_GLOBAL;
    value->literal = (uint64_t)parameter.kind << 32 | parameter.source;
    return value;
}

static bool is_hidden_value(const ir_value *global) {
    return global->op == SpvOpFunctionParameter;
}

static ir_value *find_or_add(ir_function *kernel, ir_value *value) {
    spirv_parameter wanted = {(spirv_parameter_kind)(value->literal >> 32), (uint32_t)value->literal};
    return ir_add_hidden_parameter(kernel, wanted);
}

void ir_pass_down_hidden_values(ir_module *module) {
    ir_pass_down(module, (ir_handover){is_hidden_value, find_or_add});
}
