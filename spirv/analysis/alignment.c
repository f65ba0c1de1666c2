/* Finds whether the low bits of an integer or an address are zeros. */
#include "spirv/analysis/analysis.h"

enum { MOST_STEPS = 512, MOST_OPEN_PHIS = 8 };

typedef struct {
    int steps_left;
    uint32_t open_count;
    struct {
        const ir_value *phi;
        uint64_t power;
    } open[MOST_OPEN_PHIS]; /* taken on trust while their own operands are looked at */
} search;

static bool is_multiple(search *self, const ir_value *value, uint64_t power);

/* What the other factor of a product must be a multiple of. */
static uint64_t beside(uint64_t factor, uint64_t power) {
    return factor % power ? power / (factor & -factor) : 1;
}

static bool is_multiple_product(search *self, const ir_value *left, const ir_value *right, uint64_t power) {
    if (right->op == SpvOpConstant) return is_multiple(self, left, beside(right->literal, power));
    if (left->op == SpvOpConstant) return is_multiple(self, right, beside(left->literal, power));
    return is_multiple(self, left, power) || is_multiple(self, right, power);
}

static bool is_multiple_chain(search *self, const ir_value *chain, uint64_t power) {
    const ir_type *type = chain->operands[0]->type->element;
    for (uint32_t i = 1; i < chain->operand_count; i++) {
        const ir_value *index = chain->operands[i];
        bool enters = i > 1 || !ir_op_is_pointer_chain(chain->op), is_member = enters && type->kind == IR_STRUCT;
        if (is_member && type->offsets[index->literal] % power) return false;
        if (enters) type = ir_part_type(type, index->literal);
        if (!is_member && !is_multiple(self, index, beside(type->size, power))) return false;
    }
    return is_multiple(self, chain->operands[0], power);
}

static bool are_multiples(search *self, const ir_value *user, uint32_t first, uint64_t power) {
    for (uint32_t i = first; i < user->operand_count; i++)
        if (!is_multiple(self, user->operands[i], power)) return false;
    return true;
}

static bool is_multiple_phi(search *self, const ir_value *phi, uint64_t power) {
    for (uint32_t i = 0; i < self->open_count; i++)
        if (self->open[i].phi == phi) return self->open[i].power >= power;
    if (self->open_count == MOST_OPEN_PHIS) return false;
    self->open[self->open_count].phi = phi;
    self->open[self->open_count++].power = power;
    bool holds = are_multiples(self, phi, 0, power);
    self->open_count--;
    return holds;
}

static bool is_multiple(search *self, const ir_value *value, uint64_t power) {
    if (power == 1) return true;
    if (self->steps_left-- <= 0 || (value->type->kind != IR_INT && value->type->kind != IR_POINTER)) return false;
    ir_value *const *operands = value->operands;
    switch (value->op) {
    case SpvOpConstant: return value->literal % power == 0;
    case SpvOpVariable: return (value->alignment ? value->alignment : value->type->element->alignment) >= power;
    case SpvOpFunctionParameter: return value->alignment >= power;
    case SpvOpIAdd:
    case SpvOpISub:
    case SpvOpBitwiseOr:
    case SpvOpBitwiseXor:
    case SpvOpUMod:
    case SpvOpSRem:
    case SpvOpUConvert:
    case SpvOpSConvert: return are_multiples(self, value, 0, power);
    case SpvOpSelect: return are_multiples(self, value, 1, power);
    case SpvOpPhi: return is_multiple_phi(self, value, power);
    case SpvOpBitwiseAnd: return is_multiple(self, operands[1], power) || is_multiple(self, operands[0], power);
    case SpvOpIMul: return is_multiple_product(self, operands[0], operands[1], power);
    case SpvOpShiftLeftLogical: {
        bool is_known = operands[1]->op == SpvOpConstant && operands[1]->literal < value->type->bits;
        return is_multiple(self, operands[0], is_known ? beside(UINT64_C(1) << operands[1]->literal, power) : power);
    }
    default:
        if (ir_op_is_access_chain(value->op)) return is_multiple_chain(self, value, power);
        return ir_op_is_pointer_cast(value->op) && is_multiple(self, operands[0], power);
    }
}

bool ir_is_multiple_of(const ir_value *value, uint32_t power) {
    return is_multiple(&(search){.steps_left = MOST_STEPS}, value, power);
}
