/* Holds vectors of lengths that OpenCL lacks, which LLVM makes out of parts of larger ones, in the next length that it
 * has. The spare components hold anything, and never reach memory. Such a vector is built by inserting components,
 * which stays well-formed when its type grows. */
#include "spirv/passes/repair/repair.h"

static bool is_odd(const ir_type *type) {
    return type->kind == IR_VECTOR && (type->uses & IR_USES_ODD_LENGTHS);
}

static const ir_type *pad_type(ir_module *module, const ir_type *type) {
    return is_odd(type) ? ir_vector_type(module, type->element, type->length < 8 ? 8 : 16) : type;
}

static ir_value *shuffle(ir_builder *builder, const ir_value *instruction) {
    ir_value *whole = ir_null(builder->module, instruction->type);
    uint64_t first_length = instruction->operands[0]->type->length;
    for (uint32_t i = 0; i < instruction->index_count; i++) {
        uint64_t index = instruction->indices[i] == UINT32_MAX ? 0 : instruction->indices[i];
        bool is_second = index >= first_length;
        ir_value *part =
            ir_build_extract(builder, instruction->operands[is_second], is_second ? index - first_length : index);
        whole = ir_build_insert(builder, whole, i, part);
    }
    return whole;
}

static ir_value *access_components(ir_builder *builder, const ir_value *access) {
    ir_module *module = builder->module;
    const ir_type *type = access->operands[0]->type->element;
    ir_value *whole = ir_null(module, type), *last = NULL;
    for (uint64_t i = 0; i < type->length; i++) {
        ir_value *offset = ir_constant(module, ir_size_type(module), ir_part_offset(type, i));
        ir_value *pointer = ir_build_offset(builder, type->element, access->operands[0], offset);
        if (access->op == SpvOpLoad) {
            last = ir_build_load(builder, pointer);
            whole = ir_build_insert(builder, whole, i, last);
        } else {
            last = ir_build_store(builder, pointer, ir_build_extract(builder, access->operands[1], i));
        }
        last->flags = access->flags;
        if (access->alignment < type->element->alignment) last->alignment = access->alignment;
    }
    return access->op == SpvOpLoad ? whole : last;
}

/* Whether what the spare components hold could show in the result, or trap. */
static bool sees_spare_components(const ir_value *instruction) {
    switch (instruction->op) {
    case SpvOpUDiv:
    case SpvOpSDiv:
    case SpvOpUMod:
    case SpvOpSRem:
    case SpvOpSMod: return true;
    case SpvOpBitcast: return !is_odd(instruction->type) || !is_odd(instruction->operands[0]->type);
    default:
        return !ir_op_has(instruction->op, IR_OP_MOVES) &&
               (!is_odd(instruction->type) || ir_op_has(instruction->op, IR_OP_READS | IR_OP_WRITES));
    }
}

static ir_value *rewrite(ir_builder *builder, ir_value *instruction, void *context) {
    (void)context;
    bool has_odd = is_odd(instruction->type);
    for (uint32_t i = 0; i < instruction->operand_count; i++) has_odd |= is_odd(instruction->operands[i]->type);
    if (!has_odd) return NULL;

    if (instruction->op == SpvOpLoad || instruction->op == SpvOpStore) return access_components(builder, instruction);
    if (instruction->op == SpvOpVectorShuffle) return shuffle(builder, instruction);
    if (instruction->op == SpvOpCompositeConstruct && instruction->type->kind == IR_VECTOR)
        return ir_build_by_inserting(builder, instruction, ir_null(builder->module, instruction->type));
    if (sees_spare_components(instruction))
        ir_refuse(builder->block->function, "computes with a vector of a length that OpenCL does not have");
    return NULL;
}

void ir_pad_odd_vectors(ir_module *module) {
    ir_rewrite(module, rewrite, NULL);
    ir_order_functions(module);
    ir_retype(module, pad_type);
    ir_clean_up(module);
}
