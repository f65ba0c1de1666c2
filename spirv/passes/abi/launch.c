/* Adds the hidden parameters that tell a kernel what its driver cannot: where in a buffer a view starts, how much of a
 * padded range is meant, whether it is to run at all, and how many dimensions the range has. */
#include "spirv/passes/abi/abi.h"

static void add_offsets(ir_function *kernel) {
    ir_module *module = kernel->module;
    ir_builder builder = ir_before(ir_first_instruction(kernel));
    for (uint32_t i = 0, count = kernel->parameters.count - kernel->hidden.count; i < count; i++) {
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

/* Ends a new entry block: the work-item goes on to `body` if the condition holds, and otherwise returns. */
static void run_only_if(ir_builder *builder, ir_value *condition, ir_block *body) {
    ir_builder exit = ir_at_end(ir_add_block(body->function));
    ir_build_branch_if(builder, condition, body, exit.block);
    ir_build_return(&exit, NULL);
    ir_order_blocks(body->function);
}

static void add_guard(ir_function *kernel) {
    ir_module *module = kernel->module;
    ir_block *body = kernel->blocks.items[0];
    ir_builder builder = ir_at_end(ir_add_entry_block(kernel));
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
    run_only_if(&builder, is_inside, body);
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

/* All work-items find the same value, so the kernel may have barriers. */
static void add_gate(ir_function *kernel) {
    ir_block *body = kernel->blocks.items[0];
    ir_builder builder = ir_at_end(ir_add_entry_block(kernel));
    spirv_parameter gate = {SPIRV_PARAMETER_GATE, kernel->parameters.count - kernel->hidden.count};
    ir_value *value = ir_build_load(&builder, ir_add_hidden_parameter(kernel, gate));
    run_only_if(&builder, ir_build_compare(&builder, SpvOpINotEqual, value, ir_constant_u32(kernel->module, 0)), body);
}

void ir_add_gate(ir_module *module) {
    for (uint32_t i = 0; i < module->functions.count; i++) {
        if (module->functions.items[i]->is_kernel) add_gate(module->functions.items[i]);
    }
}

static ir_value *use_dimensions(ir_builder *builder, ir_value *instruction, void *dimensions) {
    if (instruction->op != IR_OP_BUILT_IN || instruction->literal != SpvBuiltInWorkDim) return NULL;
    return ir_build_resize(builder, instruction->type, dimensions, false);
}

void ir_add_dimensions(ir_module *module) {
    ir_rewrite(module, use_dimensions, ir_hidden_value(module, (spirv_parameter){SPIRV_PARAMETER_DIMENSIONS, 0}));
    ir_pass_down_hidden_values(module);
}
