/* Replaces loads of built-in variables by IR_OP_BUILT_IN, one component at a time. */
#include "spirv/passes/lower/lower.h"

static ir_value *component(ir_builder *builder, SpvBuiltIn built_in, uint32_t index) {
    return ir_build_built_in(builder, built_in, ir_constant_u32(builder->module, index));
}

static ir_value *linear_id(ir_builder *builder, bool is_global) {
    ir_value *sum = NULL;
    for (uint32_t i = 3; i-- > 0;) {
        ir_value *id = component(builder, is_global ? SpvBuiltInGlobalInvocationId : SpvBuiltInLocalInvocationId, i);
        if (is_global) id = ir_build_binary(builder, SpvOpISub, id, component(builder, SpvBuiltInGlobalOffset, i));
        if (sum) {
            ir_value *size = component(builder, is_global ? SpvBuiltInGlobalSize : SpvBuiltInWorkgroupSize, i);
            id = ir_build_binary(builder, SpvOpIAdd, ir_build_binary(builder, SpvOpIMul, sum, size), id);
        }
        sum = id;
    }
    return sum;
}

ir_value *ir_build_local_index(ir_builder *builder) {
    return linear_id(builder, false);
}

static ir_value *fetch(ir_builder *builder, SpvBuiltIn built_in, uint32_t index) {
    if (built_in == SpvBuiltInGlobalLinearId || built_in == SpvBuiltInLocalInvocationIndex)
        return linear_id(builder, built_in == SpvBuiltInGlobalLinearId);
    if (ir_describe_built_in(built_in)->components == 1) return ir_build_built_in(builder, built_in, NULL);
    return component(builder, built_in, index);
}

static ir_value *lower_load(ir_builder *builder, ir_value *load) {
    int64_t offset = 0;
    const ir_value *variable = ir_base_pointer(load->operands[0], &offset);
    if (!(variable->flags & IR_BUILT_IN)) return NULL;
    const ir_type *scalar = ir_scalar_of(load->type), *stored = ir_scalar_of(variable->type->element);
    if (scalar->kind != IR_INT || stored->kind != IR_INT || offset < 0 || (uint64_t)offset % stored->size) return NULL;

    uint32_t available = ir_describe_built_in(variable->literal)->components, count = ir_components(load->type);
    uint64_t first = (uint64_t)offset / stored->size;
    if (first + count > available || (scalar != stored && count > 1) || scalar->bits > stored->bits) return NULL;
    ir_value *parts[4] = {0};
    for (uint32_t i = 0; i < count; i++) {
        ir_value *part = fetch(builder, (SpvBuiltIn)variable->literal, (uint32_t)first + i);
        parts[i] = ir_build_resize(builder, scalar, part, false);
    }
    return ir_build_vector(builder, load->type, parts);
}

/* Producers write get_global_size(d) as a dynamic extract, and it is defined even where d is out of range. */
static ir_value *lower_dynamic_extract(ir_builder *builder, const ir_value *extract) {
    const ir_value *vector = extract->operands[0];
    if (vector->op != SpvOpCompositeConstruct || vector->operand_count != 3) return NULL;
    for (uint32_t i = 0; i < 3; i++) {
        const ir_value *part = vector->operands[i];
        if (part->op != IR_OP_BUILT_IN || !part->operand_count || part->literal != vector->operands[0]->literal ||
            part->operands[0]->op != SpvOpConstant || part->operands[0]->literal != i)
            return NULL;
    }
    SpvBuiltIn built_in = (SpvBuiltIn)vector->operands[0]->literal;
    ir_value *index = extract->operands[1];
    bool is_size = built_in == SpvBuiltInGlobalSize || built_in == SpvBuiltInWorkgroupSize ||
                   built_in == SpvBuiltInEnqueuedWorkgroupSize || built_in == SpvBuiltInNumWorkgroups;
    ir_value *result = ir_constant(builder->module, extract->type, is_size);
    if (index->op == SpvOpConstant) return index->literal < 3 ? vector->operands[index->literal] : result;
    for (uint32_t i = 0; i < 3; i++) {
        ir_value *is_it = ir_build_compare(builder, SpvOpIEqual, index, ir_constant(builder->module, index->type, i));
        result = ir_build_select(builder, is_it, vector->operands[i], result);
    }
    return result;
}

ir_value *ir_lower_built_in(ir_builder *builder, ir_value *instruction) {
    if (instruction->op == SpvOpLoad) return lower_load(builder, instruction);
    return instruction->op == SpvOpVectorExtractDynamic ? lower_dynamic_extract(builder, instruction) : NULL;
}

void ir_refuse_built_in_address(const ir_value *instruction) {
    for (uint32_t i = 0; i < instruction->operand_count; i++) {
        if (instruction->operands[i]->flags & IR_BUILT_IN)
            ir_refuse(instruction->block->function,
                      "uses the address of the built-in variable %s, which Ambi does not support",
                      ir_describe_built_in(instruction->operands[i]->literal)->name);
    }
}
