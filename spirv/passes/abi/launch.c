/* Adds the hidden parameters that tell a kernel what its driver cannot: where in a buffer a view starts, how much of a
 * padded range is meant, and how many dimensions the range has. */
#include "spirv/passes/abi/abi.h"

static void add_offsets(ir_function *kernel) {
    ir_module *module = kernel->module;
    ir_builder builder = ir_before(ir_first_instruction(kernel));
    for (uint32_t i = 0, count = kernel->parameters.count; i < count; i++) {
        ir_value *old = kernel->parameters.items[i];
        if (!ir_points_to(old->type, SpvStorageClassCrossWorkgroup) &&
            !ir_points_to(old->type, SpvStorageClassUniformConstant))
            continue;
        ir_value *base = kernel->parameters.items[i] = ir_copy_value(module, old);
        ir_value *offset = ir_add_hidden_parameter(kernel, (spirv_parameter){SPIRV_PARAMETER_OFFSET, i});
        ir_replace(old, ir_build_offset(&builder, old->type->element, base, offset));
    }
    ir_update_function(kernel);
}

void ir_add_buffer_offsets(ir_module *module) {
    for (uint32_t i = 0; i < module->functions.count; i++) {
        if (module->functions.items[i]->is_kernel) add_offsets(module->functions.items[i]);
    }
}

static ir_value *use_true_size(ir_builder *builder, ir_value *instruction, void *sizes) {
    if (instruction->op != IR_OP_BUILT_IN || instruction->literal != SpvBuiltInGlobalSize) return NULL;
    return ir_build_resize(builder, instruction->type, ((ir_value **)sizes)[instruction->operands[0]->literal], false);
}

static void add_guard(ir_function *kernel) {
    ir_module *module = kernel->module;
    ir_block *body = kernel->blocks.items[0], *guard = ir_add_entry_block(kernel), *exit = ir_add_block(kernel);
    ir_builder builder = ir_at_end(guard);
    ir_value *is_inside = NULL;
    for (uint32_t i = 0; i < 3; i++) {
        ir_value *size = ir_add_hidden_parameter(kernel, (spirv_parameter){SPIRV_PARAMETER_TRUE_SIZE, i});
        ir_value *dimension = ir_constant_u32(module, i);
        ir_value *id = ir_build_built_in(&builder, SpvBuiltInGlobalInvocationId, dimension);
        id = ir_build_binary(&builder, SpvOpISub, id, ir_build_built_in(&builder, SpvBuiltInGlobalOffset, dimension));
        ir_value *is_below =
            ir_build_compare(&builder, SpvOpULessThan, ir_build_resize(&builder, size->type, id, false), size);
        is_inside = is_inside ? ir_build_binary(&builder, SpvOpLogicalAnd, is_inside, is_below) : is_below;
    }
    ir_build_branch_if(&builder, is_inside, body, exit);
    builder = ir_at_end(exit);
    ir_build_return(&builder, NULL);
    ir_order_blocks(kernel);
}

void ir_add_range_guard(ir_module *module) {
    ir_value *sizes[3];
    for (uint32_t i = 0; i < 3; i++)
        sizes[i] = ir_hidden_value(module, (spirv_parameter){SPIRV_PARAMETER_TRUE_SIZE, i});
    ir_rewrite(module, use_true_size, sizes);
    for (uint32_t i = 0; i < module->functions.count; i++) {
        if (module->functions.items[i]->is_kernel) add_guard(module->functions.items[i]);
    }
    ir_pass_down_hidden_values(module);
}

static ir_value *use_dimensions(ir_builder *builder, ir_value *instruction, void *dimensions) {
    if (instruction->op != IR_OP_BUILT_IN || instruction->literal != SpvBuiltInWorkDim) return NULL;
    return ir_build_resize(builder, instruction->type, dimensions, false);
}

void ir_add_dimensions(ir_module *module) {
    ir_rewrite(module, use_dimensions, ir_hidden_value(module, (spirv_parameter){SPIRV_PARAMETER_DIMENSIONS, 0}));
    ir_pass_down_hidden_values(module);
}
