/* Refuses the few things that SPIR-V can say and OpenCL C cannot. */
#include "spirv/analysis/analysis.h"
#include "spirv/print/print.h"

/* Images and samplers can only be named and passed on; events can also be kept, but not in a struct. */
static bool is_expressible(const ir_type *type) {
    while (type->kind == IR_POINTER || type->kind == IR_ARRAY) type = type->element;
    return !type->holds_handle || type->kind == IR_EVENT;
}

static bool has_expressible_types(const ir_value *instruction) {
    if (instruction->op != SpvOpSampledImage && !is_expressible(instruction->type)) return false;
    if (ir_is_aggregate(instruction->type) && instruction->type->holds_handle) return false;
    for (uint32_t i = 0; i < instruction->operand_count; i++) {
        const ir_value *operand = instruction->operands[i];
        switch (operand->type->kind) {
        case IR_SAMPLED_IMAGE:
            if (operand->op != SpvOpSampledImage || instruction->op != SpvOpImageSampleExplicitLod) return false;
            break;
        case IR_IMAGE:
        case IR_SAMPLER:
            if (ir_op_has(instruction->op, IR_OP_MOVES) && instruction->op != SpvOpFunctionCall) return false;
            if (operand->type->kind == IR_IMAGE && ir_is_constant(operand)) return false;
            break;
        default:
            if (!is_expressible(operand->type) || (ir_is_aggregate(operand->type) && operand->type->holds_handle))
                return false;
        }
    }
    return true;
}

static void check_instruction(ir_function *function, const ir_value *instruction) {
    ir_op op = instruction->op;
    if (!has_expressible_types(instruction))
        ir_refuse(function, "keeps an image, a sampler or an event where OpenCL C cannot");
    bool reads_image = op == SpvOpImageRead || op == SpvOpImageSampleExplicitLod;
    if ((reads_image && ir_components(instruction->type) > 4) ||
        (op == SpvOpImageWrite && ir_components(instruction->operands[2]->type) > 4))
        ir_refuse(function, "uses a texel of more than four components");
    if (ir_instruction_uses(instruction) & IR_USES_MIPMAPS)
        ir_refuse(function, "uses mipmaps, which Ambi does not support in OpenCL C");
    if (ir_op_has(op, IR_OP_ATOMIC) && !ir_points_to(instruction->operands[0]->type, SpvStorageClassCrossWorkgroup) &&
        !ir_points_to(instruction->operands[0]->type, SpvStorageClassWorkgroup))
        ir_refuse(function, "uses atomics on memory that is neither global nor local");
    if (op == SpvOpGroupAsyncCopy && !ir_is_number(instruction->operands[1]->type->element))
        ir_refuse(function, "copies something other than numbers asynchronously, which OpenCL C cannot");
    if (op == SpvOpGroupAsyncCopy && instruction->operands[0]->literal != SpvScopeWorkgroup)
        ir_refuse(function, "copies asynchronously in a sub-group, which OpenCL C cannot");
}

void c_refuse_inexpressible(ir_module *module) {
    for (uint32_t i = 0; i < module->functions.count; i++) {
        ir_function *function = module->functions.items[i];
        IR_FOR_INSTRUCTIONS (instruction, function) check_instruction(function, instruction);
    }
    ir_drop_refused(module);
}
