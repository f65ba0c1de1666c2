/* Has SPIRV-Tools validate what is written: some drivers end the process on a module that is not valid. */
#include "spirv/ir/analysis.h"
#include "spirv/ir/builder.h"
#include "spirv/spirv_tools.h"
#include "spirv/write/write.h"
#include "spirv/write/writer.h"

enum { MOST_NODES = 400 };

static void validate(ir_module *module, ir_buffer binary) {
    char problem[400];
    spv_result_t result = spirv_tools_validate((const uint32_t *)(const void *)binary.data,
                                               binary.size / sizeof(uint32_t), problem, sizeof problem);
    if (result == SPV_ERROR_OUT_OF_MEMORY) ir_fail(&module->arena, SPIRV_NO_MEMORY, "out of host memory");
    if (result != SPV_SUCCESS) ir_fail(&module->arena, SPIRV_INVALID, "the module is not valid SPIR-V: %s", problem);
}

/* The validator's time grows faster than the square of a function's blocks, and with the square of the functions. */
static bool is_quick_to_validate(const ir_module *module) {
    for (uint32_t i = 0; i < module->functions.count; i++) {
        if (module->functions.items[i]->blocks.count > MOST_NODES) return false;
    }
    return module->functions.count <= MOST_NODES;
}

static bool is_at_module_scope(const ir_value *value) {
    return ir_is_constant(value) || (value->flags & IR_GLOBAL);
}

typedef struct {
    ir_table seen;
    ir_buffer key;
} forms;

/* A form is all that flatten() keeps of an instruction. */
static bool has_new_form(ir_arena *arena, forms *known, const ir_value *instruction) {
    uint64_t fields[] = {instruction->op,        instruction->type->id, instruction->flags,
                         instruction->alignment, instruction->literal,  instruction->index_count};
    known->key.size = 0;
    ir_append(arena, &known->key, fields, sizeof fields);
    ir_append(arena, &known->key, instruction->indices, instruction->index_count * sizeof *instruction->indices);
    for (uint32_t i = 0; i < instruction->operand_count; i++) {
        const ir_value *operand = instruction->operands[i];
        uint32_t identity[] = {operand->type->id, is_at_module_scope(operand) ? operand->id : 0};
        ir_append(arena, &known->key, identity, sizeof identity);
    }
    void **slot = ir_table_slot(arena, &known->seen, known->key.data, known->key.size);
    if (*slot) return false;
    *slot = known;
    return true;
}

/* Leaves one block with every form of instruction but those of control flow, on undefined operands of the right types.
 * The validator still judges all that a producer chose; the graphs that it no longer sees, ir_check() has checked. */
static void flatten(ir_module *module) {
    ir_functions all = module->functions;
    uint32_t uses = ir_module_uses(module);
    module->functions = (ir_functions){0};
    ir_function *flat = ir_new_function(module, ir_plain_type(module, IR_VOID));
    flat->uses = uses;
    ir_builder builder = ir_at_end(ir_add_block(flat));
    forms known = {0};
    for (uint32_t f = 0; f < all.count; f++) {
        IR_FOR_INSTRUCTIONS (original, all.items[f]) {
            if (original == original->block->last || original->op == SpvOpPhi || original->op == SpvOpFunctionCall)
                continue;
            if (!has_new_form(&module->arena, &known, original)) continue;
            ir_value *copy = ir_build_copy(&builder, original);
            for (uint32_t i = 0; i < copy->operand_count; i++) {
                if (!is_at_module_scope(copy->operands[i]))
                    copy->operands[i] = ir_new_value(module, SpvOpUndef, copy->operands[i]->type, 0, NULL);
            }
        }
    }
    ir_build_return(&builder, NULL);
}

ir_buffer ir_write(ir_module *module, const spirv_target *target) {
    ir_buffer binary = write_module(module, target);
    if (is_quick_to_validate(module)) {
        validate(module, binary);
        return binary;
    }
    ir_module whole = *module;
    module->kernels.count = 0;
    flatten(module);
    validate(module, write_module(module, target));
    module->functions = whole.functions;
    module->kernels = whole.kernels;
    return binary;
}
