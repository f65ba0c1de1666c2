/* llvmpipe goes through short branches, and through a loop's last turn, even when no work-item is active there. It
 * masks loads whose address differs between work-items, but not the others, so `if (p) x = *p` reads a null pointer.
 * Each load that may be skipped therefore gets an offset of 0 that seems to differ. */
#include "spirv/drivers/mesa/mesa.h"
#include "spirv/ir/builder.h"

/* Mesa takes what comes from private memory to differ, and leaves an array there if its index is computed. A 0 made
 * from the ids alone would be the same for all in a kernel that requires groups of one. */
static ir_value *build_zero(ir_function *function) {
    ir_module *module = function->module;
    const ir_type *word = ir_size_type(module), *pointer = ir_pointer_type(module, SpvStorageClassFunction, word);
    ir_value *pair = ir_add_variable(function, ir_array_type(module, word, 2));
    ir_builder builder = ir_before(ir_first_instruction(function));
    for (uint64_t i = 0; i < 2; i++) {
        ir_value *place = IR_BUILD(&builder, SpvOpAccessChain, pointer, pair, ir_constant(module, word, i));
        ir_build_store(&builder, place, ir_null(module, word))->flags = IR_VOLATILE;
    }
    ir_value *id = ir_build_built_in(&builder, SpvBuiltInGlobalInvocationId, ir_constant_u32(module, 0));
    ir_value *index = ir_build_with_constant(&builder, SpvOpBitwiseAnd, id, 1);
    ir_value *zero = ir_build_load(&builder, IR_BUILD(&builder, SpvOpAccessChain, pointer, pair, index));
    zero->flags = IR_VOLATILE;
    return zero;
}

static bool may_be_unmapped(const ir_type *type) {
    bool is_outside = ir_points_to(type, SpvStorageClassCrossWorkgroup) || ir_points_to(type, SpvStorageClassGeneric) ||
                      ir_points_to(type, SpvStorageClassUniformConstant);
    return is_outside && type->element->size && !type->element->holds_handle;
}

static void mask_loads(ir_function *function) {
    ir_value *zero = NULL;
    IR_FOR_INSTRUCTIONS (load, function) {
        bool always_runs = function->is_kernel && load->block->index == 0;
        if (always_runs || !ir_op_has(load->op, IR_OP_READS) || load->op == IR_STD(Printf)) continue;
        for (uint32_t i = 0; i < load->operand_count; i++) {
            ir_value *pointer = load->operands[i];
            if (!may_be_unmapped(pointer->type)) continue;
            if (!zero) zero = build_zero(function);
            ir_builder builder = ir_before(load);
            load->operands[i] = IR_BUILD(&builder, SpvOpPtrAccessChain, pointer->type, pointer, zero);
        }
    }
}

void mesa_mask_loads(ir_module *module) {
    for (uint32_t i = 0; i < module->functions.count; i++) mask_loads(module->functions.items[i]);
}
