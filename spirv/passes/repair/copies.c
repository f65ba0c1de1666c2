/* A sized copy has one alignment for both its pointers, and producers do not always mean it for both: LLVM's own
 * backend gives the target's, and constants that stand in for memset() have none. A GPU faults on a claim that is
 * false. */
#include "spirv/passes/repair/repair.h"

enum { MOST_STEPS = 32 };

/* An offset's lowest bit is the alignment that it keeps, so offsets can be gathered with OR. */
static uint64_t known_factor(const ir_value *index) {
    if (index->op == SpvOpConstant) return index->literal;
    const ir_value *right = index->operand_count == 2 ? index->operands[1] : NULL;
    if (!right || right->op != SpvOpConstant) return 1;
    if (index->op == SpvOpShiftLeftLogical && right->literal < 64) return UINT64_C(1) << right->literal;
    return index->op == SpvOpIMul || index->op == SpvOpBitwiseAnd ? right->literal : 1;
}

static uint64_t offsets_of_chain(const ir_value *chain) {
    const ir_type *type = chain->operands[0]->type->element;
    uint64_t offsets = 0;
    for (uint32_t i = 1; i < chain->operand_count; i++) {
        uint64_t factor = known_factor(chain->operands[i]);
        bool steps_over_wholes = i == 1 && ir_op_is_pointer_chain(chain->op);
        offsets |= steps_over_wholes ? factor * type->size : ir_part_offset(type, factor);
        if (!steps_over_wholes) type = ir_part_type(type, factor);
    }
    return offsets;
}

/* If the source is a variable, it gets the alignment that the copy claims. Otherwise the claim is lowered to what is
 * known. */
void ir_mend_copy(ir_value *copy) {
    if (copy->op != SpvOpCopyMemorySized || !copy->alignment) return;
    ir_value *base = copy->operands[1];
    uint64_t offsets = copy->alignment;
    for (int step = 0; step < MOST_STEPS; step++) {
        if (ir_op_is_access_chain(base->op))
            offsets |= offsets_of_chain(base);
        else if (!ir_op_is_pointer_cast(base->op))
            break;
        base = base->operands[0];
    }
    uint32_t wanted = (uint32_t)(offsets & (~offsets + 1));
    if (base->op == SpvOpVariable && base->alignment < wanted && wanted <= sizeof(uint64_t[16]))
        base->alignment = wanted;
    if (!(copy->flags & IR_ALIGNS_TARGET_ONLY)) return;

    uint32_t known = !base->block && base->alignment ? base->alignment : 1; /* a pointee's type is only a guess */
    copy->alignment = known < wanted ? known : wanted;
    copy->flags &= ~(uint32_t)IR_ALIGNS_TARGET_ONLY;
}
