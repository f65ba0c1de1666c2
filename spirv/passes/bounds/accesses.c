/* Which bytes an instruction touches. */
#include "spirv/passes/bounds/bounds.h"

/* Nothing is ever in the fourth place of a vector of three. */
static uint64_t length_of(const ir_type *type) {
    return type->kind == IR_VECTOR ? type->length * type->element->size : type->size;
}

static ir_access of_pointee(const ir_value *instruction, uint32_t operand, spirv_access_kind kind) {
    ir_value *pointer = instruction->operands[operand];
    const ir_type *type = pointer->type->element;
    return (ir_access){pointer, kind, instruction->alignment ? instruction->alignment : type->alignment,
                       .length = length_of(type)};
}

/* vloadn() and its kin, whose last operands are an index and a pointer. */
static ir_access of_vector(const ir_value *instruction, bool is_aligned) {
    bool loads = instruction->type->kind != IR_VOID;
    uint32_t last = instruction->operand_count - 1;
    uint32_t count = ir_components(loads ? instruction->type : instruction->operands[0]->type);
    ir_access access = of_pointee(instruction, last, loads ? SPIRV_ACCESS_READ : SPIRV_ACCESS_WRITE);
    access.index = instruction->operands[last - 1];
    access.stride = access.length * (is_aligned && count == 3 ? 4 : count);
    access.length *= count;
    if (is_aligned) access.alignment = (uint32_t)access.stride;
    return access;
}

static uint32_t list_copy(const ir_value *copy, ir_access accesses[IR_MOST_ACCESSES]) {
    accesses[0] = of_pointee(copy, 1, SPIRV_ACCESS_READ);
    accesses[1] = of_pointee(copy, 0, SPIRV_ACCESS_WRITE);
    for (uint32_t i = 0; i < 2 && copy->op == SpvOpCopyMemorySized; i++) {
        accesses[i].length = 0;
        accesses[i].alignment = copy->alignment ? copy->alignment : 1;
    }
    return 2;
}

static uint32_t list_all(const ir_value *instruction, ir_access accesses[IR_MOST_ACCESSES]) {
    ir_op op = instruction->op;
    spirv_access_kind kind = ir_op_has(op, IR_OP_WRITES) ? SPIRV_ACCESS_WRITE : SPIRV_ACCESS_READ;
    switch (op) {
    case SpvOpCopyMemory:
    case SpvOpCopyMemorySized: return list_copy(instruction, accesses);
    case SpvOpLoad:
    case SpvOpStore: *accesses = of_pointee(instruction, 0, kind); return 1;
    case SpvOpSubgroupBlockReadINTEL:
    case SpvOpSubgroupBlockWriteINTEL:
        *accesses = of_pointee(instruction, 0, kind);
        accesses->length = 0;
        return 1;
    case IR_STD(Vloadn):
    case IR_STD(Vstoren):
    case IR_STD(Vload_half):
    case IR_STD(Vload_halfn):
    case IR_STD(Vstore_half):
    case IR_STD(Vstore_half_r):
    case IR_STD(Vstore_halfn):
    case IR_STD(Vstore_halfn_r): *accesses = of_vector(instruction, false); return 1;
    case IR_STD(Vloada_halfn):
    case IR_STD(Vstorea_halfn):
    case IR_STD(Vstorea_halfn_r): *accesses = of_vector(instruction, true); return 1;
    default: break;
    }
    if (ir_op_has(op, IR_OP_ATOMIC))
        *accesses = of_pointee(instruction, 0, kind);
    else if (op >= IR_OP_FIRST_STD && kind == SPIRV_ACCESS_WRITE) /* frexp() and its kin */
        *accesses = of_pointee(instruction, instruction->operand_count - 1, kind);
    else
        return 0;
    return 1;
}

/* No phi can hold an image or an event, which are not bytes anyway. */
uint32_t ir_list_accesses(const ir_value *instruction, ir_access accesses[IR_MOST_ACCESSES]) {
    uint32_t count = list_all(instruction, accesses);
    return count && accesses->pointer->type->element->holds_handle ? 0 : count;
}

ir_value *ir_build_length(ir_builder *builder, const ir_value *instruction, const ir_access *access) {
    ir_value *known = ir_number(builder->module, access->length);
    if (instruction->op == SpvOpCopyMemorySized)
        return ir_build_resize(builder, known->type, instruction->operands[2], false);
    bool reads_block = instruction->op == SpvOpSubgroupBlockReadINTEL;
    if (!reads_block && instruction->op != SpvOpSubgroupBlockWriteINTEL) return known;

    /* A block has a row for each component, and the sub-group may be too small to fill the last. */
    const ir_type *type = reads_block ? instruction->type : instruction->operands[1]->type;
    ir_value *row = ir_build_built_in(builder, SpvBuiltInSubgroupMaxSize, NULL);
    ir_value *count = ir_build_binary(builder, SpvOpIAdd, ir_build_built_in(builder, SpvBuiltInSubgroupSize, NULL),
                                      ir_build_with_constant(builder, SpvOpIMul, row, ir_components(type) - 1));
    return ir_build_with_constant(builder, SpvOpIMul, ir_build_resize(builder, known->type, count, false),
                                  ir_scalar_of(type)->size);
}
