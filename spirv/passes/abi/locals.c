/* A kernel's local memory as one block, for a driver that gives a kernel's own variables more than it gives arguments.
 */
#include "spirv/passes/abi/abi.h"

static uint64_t round_up(uint64_t size, uint64_t alignment) {
    return (size + alignment - 1) / alignment * alignment;
}

ir_local_layout ir_lay_out_locals(const ir_function *kernel) {
    ir_module *module = kernel->module;
    ir_local_layout layout = {0};
    uint32_t seen = ir_new_mark(module);
    IR_FOR_INSTRUCTIONS (instruction, kernel) {
        for (uint32_t i = 0; i < instruction->operand_count; i++) {
            ir_value *variable = instruction->operands[i];
            if (!(variable->flags & IR_GLOBAL) || !ir_points_to(variable->type, SpvStorageClassWorkgroup)) continue;
            if (variable->mark != seen) IR_PUSH(&module->arena, layout.variables, variable);
            variable->mark = seen;
        }
    }
    layout.offsets = IR_NEW(&module->arena, uint64_t, layout.variables.count);
    for (uint32_t i = 0; i < layout.variables.count; i++) {
        const ir_value *variable = layout.variables.items[i];
        const ir_type *type = variable->type->element;
        layout.offsets[i] =
            round_up(round_up(layout.size, type->alignment), variable->alignment ? variable->alignment : 1);
        layout.size = layout.offsets[i] + type->size;
    }
    layout.size = round_up(layout.size, SPIRV_LOCAL_ALIGNMENT);
    return layout;
}

bool ir_move_local_arguments(ir_function *kernel, uint64_t size) {
    ir_module *module = kernel->module;
    ir_builder builder = ir_before(ir_first_instruction(kernel));
    ir_value *room = NULL;
    for (uint32_t i = 0; i < kernel->parameters.count; i++) {
        ir_value *argument = kernel->parameters.items[i];
        if (!ir_points_to(argument->type, SpvStorageClassWorkgroup)) continue;
        if (!room)
            room = ir_add_global(module, SpvStorageClassWorkgroup, ir_array_type(module, ir_int_type(module, 8), size));
        room->alignment = SPIRV_LOCAL_ALIGNMENT;
        ir_value *offset = ir_new_value(module, SpvOpFunctionParameter, ir_int_type(module, 64), 0, NULL);
        offset->flags = IR_LOCAL_OFFSET;
        kernel->parameters.items[i] = offset;
        ir_replace(argument, ir_build_offset(&builder, argument->type->element, room,
                                             ir_build_resize(&builder, ir_int_type(module, 32), offset, false)));
    }
    ir_update_function(kernel);
    return room != NULL;
}
