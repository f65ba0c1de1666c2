/* Rewrites what SPIR-V gained after version 1.0, or what the validator is strict about, in older and stricter terms. */
#include "spirv/passes/lower/lower.h"

ir_value *ir_compare_addresses(ir_builder *builder, const ir_value *comparison) {
    const ir_type *size = ir_size_type(builder->module);
    ir_value *left = IR_BUILD(builder, SpvOpConvertPtrToU, size, comparison->operands[0]);
    ir_value *right = IR_BUILD(builder, SpvOpConvertPtrToU, size, comparison->operands[1]);
    return ir_build_compare(builder, comparison->op == SpvOpPtrEqual ? SpvOpIEqual : SpvOpINotEqual, left, right);
}

static ir_value *select_through_memory(ir_builder *builder, const ir_value *select) {
    ir_value *places[2];
    for (int i = 0; i < 2; i++) {
        places[i] = ir_add_variable(builder->block->function, select->type);
        ir_build_store(builder, places[i], select->operands[1 + i]);
    }
    return ir_build_load(builder, ir_build_select(builder, select->operands[0], places[0], places[1]));
}

static void resize_operand(ir_builder *builder, ir_value *instruction, uint32_t index, const ir_type *type) {
    instruction->operands[index] = ir_build_resize(builder, type, instruction->operands[index], false);
}

static void narrow_member_indices(ir_module *module, ir_value *chain) {
    const ir_type *type = chain->operands[0]->type->element;
    for (uint32_t i = ir_op_is_pointer_chain(chain->op) ? 2 : 1; i < chain->operand_count; i++) {
        uint64_t index = chain->operands[i]->literal;
        if (type->kind == IR_STRUCT) chain->operands[i] = ir_constant_u32(module, (uint32_t)index);
        type = ir_part_type(type, index);
    }
}

static ir_value *rewrite(ir_builder *builder, ir_value *instruction, void *context) {
    (void)context;
    ir_module *module = builder->module;
    ir_op op = instruction->op;
    if (op == SpvOpPtrEqual || op == SpvOpPtrNotEqual) return ir_compare_addresses(builder, instruction);
    if (op == SpvOpSelect && ir_is_aggregate(instruction->type)) return select_through_memory(builder, instruction);
    if (op == SpvOpCopyMemorySized && ir_is_zero(instruction->operands[2])) ir_remove(instruction);
    if (op >= IR_STD(Vloadn) && op <= IR_STD(Vstorea_halfn_r))
        resize_operand(builder, instruction, instruction->operand_count - 2, ir_size_type(module));
    for (uint32_t i = 3; op == SpvOpGroupAsyncCopy && i <= 4; i++)
        resize_operand(builder, instruction, i, ir_size_type(module));
    if (op == IR_STD(Printf))
        instruction->operands[0] = ir_build_pointer_to(builder, ir_int_type(module, 8), instruction->operands[0]);
    if (ir_op_is_access_chain(op)) narrow_member_indices(module, instruction);
    return NULL;
}

void ir_lower_to_older_spirv(ir_module *module) {
    ir_rewrite(module, rewrite, NULL);
}
