/* Finds what rules a kernel out of fusion or of stages, apart from how it rounds. */
#include "spirv/fusion/summary.h"
#include "spirv/ir/order.h"

/* ---- Fusion ---- */

static const struct {
    ir_uses use;
    const char *refusal;
} refused_uses[] = {
    {IR_USES_PRINTF, "calls printf"},
    {IR_USES_KERNEL_FAULTS, "can fail an assertion or trap"},
    {IR_USES_IMAGES, "uses images"},
    {IR_USES_SUB_GROUPS, "uses sub-groups"},
};

static const char *refuse_operand(const ir_value *operand) {
    if (ir_points_to(operand->type, SpvStorageClassWorkgroup)) return "uses local memory";
    if (operand->type->holds_handle) return "uses images, samplers or events";
    bool is_variable = (operand->flags & IR_GLOBAL) && operand->type->storage != SpvStorageClassUniformConstant;
    return is_variable ? "uses program-scope variables" : NULL;
}

static const char *refuse_instruction(const ir_value *instruction) {
    ir_op op = instruction->op;
    if (ir_op_has(op, IR_OP_ATOMIC)) return "uses atomics";
    if (op == SpvOpControlBarrier || op == SpvOpMemoryBarrier) return "has a barrier or a fence";
    if (ir_describe_op(op)->uses & IR_USES_GROUPS) return "calls functions of a whole group";
    if (instruction->flags & IR_VOLATILE) return "has a volatile access";
    for (uint32_t i = 0; i < instruction->operand_count; i++) {
        if (refuse_operand(instruction->operands[i])) return refuse_operand(instruction->operands[i]);
    }
    return NULL;
}

static const char *refuse_function(const ir_function *function) {
    for (size_t i = 0; i < IR_LENGTH(refused_uses); i++) {
        if (function->uses & refused_uses[i].use) return refused_uses[i].refusal;
    }
    IR_FOR_INSTRUCTIONS (instruction, function) {
        if (refuse_instruction(instruction)) return refuse_instruction(instruction);
    }
    for (uint32_t i = 0; i < function->parameters.count; i++) {
        if (refuse_operand(function->parameters.items[i])) return refuse_operand(function->parameters.items[i]);
    }
    return NULL;
}

/* ---- Stages ---- */

static bool is_shared_effect(const ir_value *instruction) {
    if (!ir_op_has(instruction->op, IR_OP_ATOMIC) && !(instruction->flags & IR_VOLATILE)) return false;
    for (uint32_t i = 0; i < instruction->operand_count; i++) {
        const ir_type *type = instruction->operands[i]->type;
        if (ir_points_to(type, SpvStorageClassCrossWorkgroup) || ir_points_to(type, SpvStorageClassGeneric))
            return true;
    }
    return false;
}

static bool shows_address(const ir_value *instruction) {
    ir_op op = instruction->op;
    if (op == SpvOpStore) return instruction->operands[1]->type->holds_pointer;
    if (op == SpvOpBitcast) return instruction->operands[0]->type->holds_pointer && !instruction->type->holds_pointer;
    return op == SpvOpConvertPtrToU;
}

/* Whether it may differ between the iterations of a loop. `steps` bounds the search. */
static bool may_change_in(const ir_block *header, const ir_value *value, uint32_t *steps) {
    enum { MOST_STEPS = 32 };
    if (!value->block || value->block->index < header->index || ++*steps > MOST_STEPS) return false;
    if (value->op == SpvOpPhi || ir_op_has(value->op, IR_OP_READS)) return true;
    for (uint32_t i = 0; i < value->operand_count; i++) {
        if (may_change_in(header, value->operands[i], steps)) return true;
    }
    return false;
}

/* A compare-and-swap that expects what it has last seen. One that always expects the same value waits for that. */
static bool is_retry(const ir_value *instruction, const ir_block *header) {
    if (instruction->op != SpvOpAtomicCompareExchange && instruction->op != SpvOpAtomicCompareExchangeWeak)
        return false;
    const ir_value *desired = instruction->operands[4], *expected = instruction->operands[5];
    return !ir_is_constant(desired) && desired != expected && may_change_in(header, expected, &(uint32_t){0});
}

/* Whether it may fetch what another group writes, and leave that as it is. `used` marks the results that are used. */
static bool may_poll(const ir_value *instruction, uint32_t used) {
    ir_op op = instruction->op;
    if (op == SpvOpMemoryBarrier) return true;
    if (!is_shared_effect(instruction) || instruction->mark != used) return false;
    if (op == SpvOpAtomicIAdd || op == SpvOpAtomicISub)
        return instruction->operands[3]->op != SpvOpConstant || ir_is_zero(instruction->operands[3]);
    return op != SpvOpAtomicIIncrement && op != SpvOpAtomicIDecrement;
}

/* Looks at the blocks from a loop's start to its back edge. A loop that retries a compare-and-swap needs no other group
 * in order to end, whatever else it reads, unless that is in an inner loop. */
static bool loop_may_wait(const ir_block *header, const ir_block *latch, uint32_t used) {
    bool polls = false, retries = false, is_innermost = true;
    for (uint32_t b = header->index; b <= latch->index; b++) {
        const ir_block *block = header->function->blocks.items[b];
        for (const ir_value *at = block->first; at; at = at->next) {
            if (is_retry(at, header))
                retries = true;
            else
                polls |= may_poll(at, used);
        }
        for (uint32_t i = 0; block != latch && i < block->last->target_count; i++)
            is_innermost &= !ir_is_back_edge(block, block->last->targets[i]) || block->last->targets[i] == header;
    }
    return polls && !(retries && is_innermost);
}

/* In a stage, the group that it waits for may be the next that its own work-items were to run. */
static bool may_wait_for_other_groups(const ir_function *function) {
    uint32_t used = ir_new_mark(function->module);
    IR_FOR_INSTRUCTIONS (instruction, function) {
        for (uint32_t i = 0; i < instruction->operand_count; i++) instruction->operands[i]->mark = used;
    }
    for (uint32_t b = 0; b < function->blocks.count; b++) {
        const ir_block *latch = function->blocks.items[b];
        for (uint32_t i = 0; i < latch->last->target_count; i++) {
            const ir_block *header = latch->last->targets[i];
            if (ir_is_back_edge(latch, header) && loop_may_wait(header, latch, used)) return true;
        }
    }
    return false;
}

static bool has_constant_buffer(const ir_function *function) {
    for (uint32_t i = 0; i < function->parameters.count; i++) {
        if (ir_points_to(function->parameters.items[i]->type, SpvStorageClassUniformConstant)) return true;
    }
    return false;
}

/* A stage takes a constant buffer as an ordinary one, which needs every pointer to constant memory to be in sight. */
static bool may_hide_constant_pointer(const ir_value *value) {
    const ir_type *type = value->type;
    if (type->kind != IR_POINTER) return type->holds_pointer;
    return type->element->holds_pointer ||
           (!value->block && value->op != SpvOpFunctionParameter && type->storage == SpvStorageClassUniformConstant);
}

static const char *refuse_to_merge(const ir_function *function) {
    if (function->uses & IR_USES_PRINTF) return "calls printf";
    if (function->uses & IR_USES_KERNEL_FAULTS) return "has an assertion or a trap";
    if (function->uses & IR_USES_IMAGES) return "uses images";
    if (function->uses & IR_USES_MATRICES) return "uses matrices";
    if (function->uses & IR_USES_VARIABLES) return "uses program-scope variables";
    for (uint32_t i = 0; i < function->parameters.count; i++) {
        if (function->parameters.items[i]->type->holds_handle) return "takes a sampler";
    }
    bool takes_constants = has_constant_buffer(function);
    IR_FOR_INSTRUCTIONS (instruction, function) {
        if (instruction->op == SpvOpGroupAsyncCopy || instruction->op == SpvOpGroupWaitEvents)
            return "copies asynchronously";
        for (uint32_t i = 0; i < instruction->operand_count; i++) {
            const ir_value *operand = instruction->operands[i];
            if ((operand->flags & IR_GLOBAL) && operand->operand_count &&
                (operand->operands[0]->flags & IR_HAS_ADDRESS))
                return "uses a table of addresses";
            if (takes_constants && may_hide_constant_pointer(operand))
                return "has a constant buffer beside constant tables or stored pointers";
        }
    }
    return may_wait_for_other_groups(function) ? "may wait for other groups" : NULL;
}

void fusion_check_eligibility(ir_function *flat, spirv_summary *summary) {
    summary->refusal = refuse_function(flat);
    summary->merge_refusal = refuse_to_merge(flat);
    summary->uses = flat->uses;
    IR_FOR_INSTRUCTIONS (instruction, flat) {
        summary->has_shared_effects |= is_shared_effect(instruction);
        summary->shows_addresses |= shows_address(instruction);
    }
    summary->demands = demands_measure(flat);
}
