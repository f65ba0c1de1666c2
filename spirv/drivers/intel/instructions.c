#include "spirv/drivers/intel/intel.h"

static ir_value *by_components(ir_builder *builder, const ir_value *instruction) {
    ir_value *whole = ir_new_value(builder->module, SpvOpUndef, instruction->type, 0, NULL);
    for (uint32_t i = 0; i < ir_components(instruction->type); i++) {
        ir_value *part = ir_copy_value(builder->module, instruction);
        part->type = ir_scalar_of(instruction->type);
        for (uint32_t j = 0; j < part->operand_count; j++) {
            if (part->operands[j]->type == instruction->type)
                part->operands[j] = ir_build_extract(builder, part->operands[j], i);
        }
        ir_insert(part, builder->block, builder->before);
        whole = ir_build_insert(builder, whole, i, part);
    }
    return whole;
}

static ir_value *extract_by_steps(ir_builder *builder, const ir_value *extract) {
    ir_value *part = extract->operands[0];
    for (uint32_t i = 0; i < extract->index_count; i++) part = ir_build_extract(builder, part, extract->indices[i]);
    return part;
}

static ir_value *insert_by_steps(ir_builder *builder, const ir_value *insert) {
    ir_value **wholes = IR_NEW(&builder->module->arena, ir_value *, insert->index_count);
    wholes[0] = insert->operands[1];
    for (uint32_t i = 1; i < insert->index_count; i++)
        wholes[i] = ir_build_extract(builder, wholes[i - 1], insert->indices[i - 1]);
    ir_value *part = insert->operands[0];
    for (uint32_t i = insert->index_count; i-- > 0;)
        part = ir_build_insert(builder, wholes[i], insert->indices[i], part);
    return part;
}

ir_value *intel_index_by_steps(ir_builder *builder, ir_value *instruction, void *context) {
    (void)context;
    if (instruction->index_count <= 1) return NULL;
    if (instruction->op == SpvOpCompositeExtract) return extract_by_steps(builder, instruction);
    return instruction->op == SpvOpCompositeInsert ? insert_by_steps(builder, instruction) : NULL;
}

/* The reader crashes on a vector that is constructed from variables. */
ir_value *intel_construct_by_inserting(ir_builder *builder, ir_value *construct, void *context) {
    (void)context;
    if (construct->op != SpvOpCompositeConstruct) return NULL;
    return ir_build_by_inserting(builder, construct,
                                 ir_new_value(builder->module, SpvOpUndef, construct->type, 0, NULL));
}

ir_value *intel_split_logic(ir_builder *builder, ir_value *instruction, void *context) {
    (void)context;
    if (instruction->op == SpvOpLogicalNot) {
        ir_value *truth = ir_constant(builder->module, instruction->type, 1);
        instruction->op = SpvOpLogicalNotEqual;
        ir_add_operands(builder->module, instruction, 1, &truth);
    }
    bool compares = instruction->op == SpvOpLogicalEqual || instruction->op == SpvOpLogicalNotEqual;
    return compares && instruction->type->kind == IR_VECTOR ? by_components(builder, instruction) : NULL;
}

ir_value *intel_split_collective(ir_builder *builder, ir_value *instruction, void *context) {
    (void)context;
    bool is_arithmetic = instruction->op >= SpvOpGroupIAdd && instruction->op <= SpvOpGroupSMax;
    return is_arithmetic && instruction->type->kind == IR_VECTOR ? by_components(builder, instruction) : NULL;
}

ir_value *intel_query_byte_pointer(ir_builder *builder, ir_value *query, void *context) {
    (void)context;
    if (query->op != SpvOpGenericCastToPtrExplicit && query->op != SpvOpGenericPtrMemSemantics) return NULL;
    const ir_type *byte = ir_int_type(builder->module, 8), *type = query->type;
    ir_value *pointer = ir_build_pointer_to(builder, byte, query->operands[0]);
    ir_value *copy = ir_build_copy(builder, query);
    copy->operands[0] = pointer;
    if (type->kind != IR_POINTER) return copy;
    copy->type = ir_pointer_type(builder->module, type->storage, byte);
    return ir_build_bitcast(builder, type, copy);
}

ir_value *intel_give_copy_size(ir_builder *builder, ir_value *copy, void *context) {
    (void)context;
    if (copy->op != SpvOpCopyMemory) return NULL;
    ir_module *module = builder->module;
    ir_value *size = ir_constant(module, ir_size_type(module), copy->operands[0]->type->element->size);
    copy->op = SpvOpCopyMemorySized;
    ir_add_operands(module, copy, 1, &size);
    return NULL;
}
