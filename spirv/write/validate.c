/* Has SPIRV-Tools validate what is written: some drivers end the process on a module that is not valid. */
#include "spirv/ir/builder.h"
#include "spirv/ir/order.h"
#include "spirv/ir/spirv_tools.h"
#include "spirv/write/write.h"
#include "spirv/write/writer.h"

enum { MOST_NODES = 400, MOST_BYTES = 256 << 10 };

static void validate(ir_module *module, ir_buffer binary) {
    char problem[400];
    spv_result_t result = spirv_tools_validate((const uint32_t *)(const void *)binary.data,
                                               binary.size / sizeof(uint32_t), problem, sizeof problem);
    if (result == SPV_ERROR_OUT_OF_MEMORY) ir_fail(&module->arena, SPIRV_NO_MEMORY, "out of host memory");
    if (result != SPV_SUCCESS) ir_fail(&module->arena, SPIRV_INVALID, "the module is not valid SPIR-V: %s", problem);
}

/* The validator's time grows faster than the square of a function's blocks, and with the square of the functions. */
static bool has_large_graph(const ir_module *module) {
    for (uint32_t i = 0; i < module->functions.count; i++) {
        if (module->functions.items[i]->blocks.count > MOST_NODES) return true;
    }
    return module->functions.count > MOST_NODES;
}

static bool is_control_flow(const ir_value *instruction) {
    return instruction == instruction->block->last || instruction->op == SpvOpPhi;
}

/* Only of these does the validator look at more than the type. */
static bool is_declared(const ir_value *value) {
    return value->op != SpvOpUndef && (ir_is_constant(value) || (value->flags & IR_GLOBAL));
}

typedef struct {
    ir_table seen;
    ir_buffer key;
} forms;

/* An instruction's form is all of it but where its computed operands come from. The validator judges two of one form
 * alike, except for whether those operands are defined there, which ir_check_function() has seen to. */
static bool has_new_form(ir_arena *arena, forms *known, const ir_value *instruction) {
    uint64_t fields[] = {instruction->op,
                         instruction->type->id,
                         instruction->flags,
                         instruction->alignment,
                         instruction->literal,
                         instruction->index_count,
                         instruction->op == SpvOpFunctionCall ? instruction->callee->id : 0};
    known->key.size = 0;
    ir_append(arena, &known->key, fields, sizeof fields);
    ir_append(arena, &known->key, instruction->indices, instruction->index_count * sizeof *instruction->indices);
    for (uint32_t i = 0; i < instruction->operand_count; i++) {
        const ir_value *operand = instruction->operands[i];
        uint64_t identity[3] = {operand->type->id};
        if (is_declared(operand)) {
            identity[1] = operand->op;
            identity[2] = operand->op == SpvOpConstant ? operand->literal : operand->id;
        }
        ir_append(arena, &known->key, identity, sizeof identity);
    }
    void **slot = ir_table_slot(arena, &known->seen, known->key.data, known->key.size);
    if (*slot) return false;
    *slot = known;
    return true;
}

/* Leaves the functions, their control flow and the first instruction of each form. */
static ir_value *drop_repeat(ir_builder *builder, ir_value *instruction, void *known) {
    if (is_control_flow(instruction) || has_new_form(&builder->module->arena, known, instruction)) return NULL;
    return ir_new_value(builder->module, SpvOpUndef, instruction->type, 0, NULL);
}

/* Leaves one block with every form but those of control flow and calls, on undefined operands of the right types. */
static void flatten(ir_module *module, forms *known) {
    ir_functions all = module->functions;
    uint32_t uses = ir_module_uses(module);
    module->kernels.count = 0;
    module->functions = (ir_functions){0};
    ir_function *flat = ir_new_function(module, ir_plain_type(module, IR_VOID));
    flat->uses = uses;
    ir_builder builder = ir_at_end(ir_add_block(flat));
    for (uint32_t f = 0; f < all.count; f++) {
        IR_FOR_INSTRUCTIONS (original, all.items[f]) {
            if (is_control_flow(original) || original->op == SpvOpFunctionCall) continue;
            if (!has_new_form(&module->arena, known, original)) continue;
            ir_value *copy = ir_build_copy(&builder, original);
            for (uint32_t i = 0; i < copy->operand_count; i++) {
                if (!is_declared(copy->operands[i]))
                    copy->operands[i] = ir_new_value(module, SpvOpUndef, copy->operands[i]->type, 0, NULL);
            }
        }
    }
    ir_build_return(&builder, NULL);
}

/* The validator takes many times a module's size in memory, and slows down once that outgrows the cache. */
ir_buffer ir_write(ir_module *module, const spirv_target *target) {
    ir_buffer binary = write_module(module, target);
    ir_functions functions = module->functions;
    uint32_t kernel_count = module->kernels.count;
    forms known = {0};
    bool needs_flattening = has_large_graph(module), is_abridged = needs_flattening || binary.size > MOST_BYTES;
    if (needs_flattening)
        flatten(module, &known);
    else if (is_abridged)
        ir_rewrite(module, drop_repeat, &known);
    validate(module, is_abridged ? write_module(module, target) : binary);
    module->functions = functions;
    module->kernels.count = kernel_count;
    return binary;
}
