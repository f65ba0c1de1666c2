/* Evaluates formulas for all the work-items of a launch at once.
 *
 * An integer is a linear function of the ids modulo 2^bits, so sums, products with constants and truncation are exact
 * however they wrap. Extension, comparison and right shifts need the true number, and get it only where no work-item
 * wraps differently from the others. */
#include "spirv/fusion/footprint.h"

#include <string.h>

/* The ids: a work-item's number along each axis, then its group's. */
enum { AXES = 3, IDS = 2 * AXES };

/* Below this, a few addresses can be added without a check. */
#define ADDRESS_LIMIT (INT64_C(1) << 58)

typedef struct {
    bool is_known;
    uint64_t constant, factors[IDS];
} linear;

/* An integer that does not wrap, with its least and greatest values. `value` is exact in 64 bits. */
typedef struct {
    linear value;
    int64_t low, high;
} bounded;

/* The work-items that may get to where the formula is used. */
typedef struct {
    const spirv_sequence *sequence;
    const spirv_launch *launch;
    const loop_iteration *iterations; /* as an access has them */
    int64_t first[IDS], last[IDS];
    bool is_empty;
} item_set;

static const linear unknown;

/* ---- Arithmetic ---- */

static linear constant(uint64_t value) {
    return (linear){.is_known = true, .constant = value};
}

static int64_t sign_extend(uint64_t value, uint32_t bits) {
    uint64_t sign = UINT64_C(1) << (bits - 1);
    return (int64_t)(((value & ir_mask(bits)) ^ sign) - sign);
}

static uint64_t varying_bits(linear value, uint32_t bits) {
    uint64_t all = 0;
    for (int id = 0; id < IDS; id++) all |= value.factors[id];
    all &= ir_mask(bits);
    return (all | (0 - all)) & ir_mask(bits); /* carries reach every bit above the lowest */
}

static bool is_constant(linear value, uint32_t bits) {
    return value.is_known && !varying_bits(value, bits);
}

/* sum + addend * factor */
static linear add_scaled(linear sum, linear addend, uint64_t factor) {
    sum.is_known &= addend.is_known;
    sum.constant += addend.constant * factor;
    for (int id = 0; id < IDS; id++) sum.factors[id] += addend.factors[id] * factor;
    return sum;
}

static linear multiply(linear a, linear b, uint32_t bits) {
    if (is_constant(b, bits)) return add_scaled(constant(0), a, b.constant);
    return is_constant(a, bits) ? add_scaled(constant(0), b, a.constant) : unknown;
}

static uint64_t at_first_item(const item_set *items, linear value) {
    for (int id = 0; id < IDS; id++) value.constant += value.factors[id] * (uint64_t)items->first[id];
    return value.constant;
}

static linear starting_from(const item_set *items, linear value, int64_t start) {
    value.constant += (uint64_t)start - at_first_item(items, value);
    return value;
}

/* Finds the number that a value of `bits` bits stands for. False unless it stays in its type's range for all the
 * work-items, since only then is it one linear function. */
static bool unwrap(const item_set *items, linear value, uint32_t bits, bool is_signed, bounded *result) {
    uint64_t corner = at_first_item(items, value) & ir_mask(bits);
    int64_t start = is_signed ? sign_extend(corner, bits) : (int64_t)corner, low = start, high = start;
    for (int id = 0; id < IDS; id++) {
        int64_t factor = sign_extend(value.factors[id], bits), span, *end = factor < 0 ? &low : &high;
        if (__builtin_mul_overflow(factor, items->last[id] - items->first[id], &span) ||
            __builtin_add_overflow(*end, span, end))
            return false;
        value.factors[id] = (uint64_t)factor;
    }
    int64_t largest = (int64_t)ir_mask(is_signed || bits == 64 ? bits - 1 : bits);
    *result = (bounded){starting_from(items, value, start), low, high};
    return value.is_known && high <= largest && low >= (is_signed ? -largest - 1 : 0);
}

static linear extend(const item_set *items, linear value, uint32_t bits, bool is_signed) {
    bounded exact;
    return unwrap(items, value, bits, is_signed, &exact) ? exact.value : unknown;
}

static bool is_small(const bounded *number, int64_t limit) {
    return number->low >= -limit && number->high < limit;
}

static bool find_difference(const item_set *items, linear a, linear b, uint32_t bits, bool is_signed, bounded *result) {
    bounded left, right;
    return unwrap(items, a, bits, is_signed, &left) && unwrap(items, b, bits, is_signed, &right) &&
           is_small(&left, ADDRESS_LIMIT) && is_small(&right, ADDRESS_LIMIT) &&
           unwrap(items, add_scaled(left.value, right.value, UINT64_MAX), 64, true, result);
}

static linear shift_right(const item_set *items, linear value, uint64_t count, uint32_t bits, bool is_signed) {
    value = extend(items, value, bits, is_signed);
    if (varying_bits(value, 64) & ir_mask((uint32_t)count)) return unknown;
    int64_t start = (int64_t)at_first_item(items, value) >> count;
    for (int id = 0; id < IDS; id++) value.factors[id] = (uint64_t)((int64_t)value.factors[id] >> count);
    return starting_from(items, value, start);
}

static linear shift(const item_set *items, ir_op op, linear value, linear count, uint32_t bits) {
    uint64_t places = count.constant & ir_mask(bits);
    if (!is_constant(count, bits) || places >= bits) return unknown;
    if (op == SpvOpShiftLeftLogical) return add_scaled(constant(0), value, UINT64_C(1) << places);
    return shift_right(items, value, places, bits, op == SpvOpShiftRightArithmetic);
}

/* Whether an XOR with the pattern is a subtraction from it. */
static bool complements(const item_set *items, linear value, uint64_t pattern, uint32_t bits) {
    bounded exact;
    if (pattern == ir_mask(bits)) return true;
    return !(pattern & (pattern + 1)) && unwrap(items, value, bits, false, &exact) && (uint64_t)exact.high <= pattern;
}

/* Optimisers write 2 * i + 1 with an OR, n - 1 - i with an XOR, and a cut to 32 bits with an AND. */
static linear combine_bits(const item_set *items, ir_op op, linear value, linear other, uint32_t bits) {
    if (!is_constant(other, bits))
        return is_constant(value, bits) ? combine_bits(items, op, other, value, bits) : unknown;
    uint64_t pattern = other.constant & ir_mask(bits);
    if (op == SpvOpBitwiseXor && complements(items, value, pattern, bits))
        return add_scaled(constant(pattern), value, UINT64_MAX);
    if (op != SpvOpBitwiseAnd) {
        value.constant = op == SpvOpBitwiseOr ? value.constant | pattern : value.constant ^ pattern;
        return varying_bits(value, bits) & pattern ? unknown : value;
    }
    if (!pattern) return constant(0);
    uint32_t width = 64 - (uint32_t)__builtin_clzll(pattern);
    if (varying_bits(value, width) & ~pattern) return unknown;
    value.constant &= pattern;
    return width == bits ? value : extend(items, value, width, false);
}

/* The result is known only if the dividend changes by multiples of the divisor from one work-item to the next. */
static linear divide(const item_set *items, ir_op op, linear a, linear b, uint32_t bits) {
    int64_t divisor = sign_extend(b.constant, bits);
    bounded dividend;
    if (!is_constant(b, bits) || divisor <= 0 || !unwrap(items, a, bits, true, &dividend) || dividend.low < 0)
        return unknown;
    linear quotient = dividend.value;
    for (int id = 0; id < IDS; id++) {
        if ((int64_t)quotient.factors[id] % divisor) return unknown;
        quotient.factors[id] = (uint64_t)((int64_t)quotient.factors[id] / divisor);
    }
    int64_t start = (int64_t)at_first_item(items, dividend.value);
    if (op == SpvOpUMod || op == SpvOpSRem) return constant((uint64_t)(start % divisor));
    return starting_from(items, quotient, start / divisor);
}

static linear choose_extreme(const item_set *items, ir_op op, linear a, linear b, uint32_t bits) {
    bounded excess;
    if (!find_difference(items, a, b, bits, ir_op_has(op, IR_OP_SIGNED), &excess)) return unknown;
    if (excess.low < 0 && excess.high > 0) return unknown;
    return (excess.high <= 0) == (op == IR_STD(UMin) || op == IR_STD(SMin)) ? a : b;
}

static linear multiply_24(const item_set *items, ir_op op, linear a, linear b, uint32_t bits) {
    bounded left, right;
    bool is_signed = ir_op_has(op, IR_OP_SIGNED);
    bool fits = unwrap(items, a, bits, is_signed, &left) && unwrap(items, b, bits, is_signed, &right) &&
                is_small(&left, 1 << 23) && is_small(&right, 1 << 23);
    return fits ? multiply(a, b, bits) : unknown;
}

/* ---- Formulas ---- */

static linear id_value(const item_set *items, uint32_t id) {
    linear value = constant(0);
    size_t size = items->sequence->size[id % AXES];
    value.factors[id] = size > (id < AXES ? 1 : items->launch->group[id % AXES]);
    return value;
}

static linear read_built_in(const item_set *items, uint64_t built_in, uint32_t axis) {
    size_t size = items->sequence->size[axis], offset = items->sequence->offset[axis];
    size_t group = items->launch->group[axis];
    switch (built_in) {
    case SpvBuiltInGlobalInvocationId: return add_scaled(constant(offset), id_value(items, axis), 1);
    case SpvBuiltInGlobalSize: return constant(size);
    case SpvBuiltInGlobalOffset: return constant(offset);
    case SpvBuiltInWorkDim: return constant(items->sequence->dimensions);
    case SpvBuiltInWorkgroupId: return id_value(items, AXES + axis);
    case SpvBuiltInLocalInvocationId: return add_scaled(id_value(items, axis), id_value(items, AXES + axis), 0 - group);
    case SpvBuiltInWorkgroupSize:
    case SpvBuiltInEnqueuedWorkgroupSize: return constant(group);
    case SpvBuiltInNumWorkgroups: return constant(size / group);
    default: return unknown;
    }
}

static linear read_argument(const item_set *items, const formula *argument) {
    if (items->launch->args[argument->index].varies) return unknown;
    linear value = constant(0);
    const char *bytes = items->launch->args[argument->index].value;
    memcpy(&value.constant, bytes + argument->literal, argument->bits / 8);
    return value;
}

static linear read_iteration(const item_set *items, uint32_t loop) {
    for (int i = 0; i < FUSION_MAX_NESTING; i++) {
        if (items->iterations[i].loop == loop) return constant(items->iterations[i].iteration);
    }
    return unknown;
}

static void assume(item_set *items, const formula *condition, bool outcome);

static bool is_impossible(item_set items, const formula *condition, bool outcome) {
    assume(&items, condition, outcome);
    return items.is_empty;
}

/* A phi's value if the work-items can only have come from one predecessor; otherwise NULL. */
static const formula *find_only_predecessor(const item_set *items, const formula *ways) {
    const formula *found = NULL;
    for (; ways; ways = ways->operands[2]) {
        if (ways->op != SpvOpPhi || (ways->literal && !ways->operands[2])) return NULL;
        if (is_impossible(*items, ways->operands[0], true)) continue;
        if (found) return NULL;
        found = ways;
    }
    return found ? found->operands[1] : NULL;
}

static linear evaluate(const item_set *items, const formula *self) {
    if (!self) return unknown;
    if (self->op == SpvOpPhi) return evaluate(items, find_only_predecessor(items, self));
    ir_op op = self->op;
    uint32_t bits = self->bits;
    if (op == SpvOpSelect) {
        if (is_impossible(*items, self->operands[0], false)) return evaluate(items, self->operands[1]);
        return is_impossible(*items, self->operands[0], true) ? evaluate(items, self->operands[2]) : unknown;
    }
    linear a = evaluate(items, self->operands[0]), b = evaluate(items, self->operands[1]);
    switch (op) {
    case SpvOpConstant: return constant(self->literal);
    case SpvOpFunctionParameter: return read_argument(items, self);
    case FORMULA_ITERATION: return read_iteration(items, self->index);
    case IR_OP_BUILT_IN: return read_built_in(items, self->literal, self->index);
    case SpvOpIAdd: return add_scaled(a, b, 1);
    case SpvOpISub: return add_scaled(a, b, UINT64_MAX);
    case SpvOpSNegate: return add_scaled(constant(0), a, UINT64_MAX);
    case SpvOpNot: return add_scaled(constant(UINT64_MAX), a, UINT64_MAX);
    case SpvOpIMul: return multiply(a, b, bits);
    case SpvOpUConvert:
    case SpvOpSConvert:
        if (!a.is_known || bits <= self->operands[0]->bits) return a;
        return extend(items, a, self->operands[0]->bits, op == SpvOpSConvert);
    case SpvOpShiftLeftLogical:
    case SpvOpShiftRightLogical:
    case SpvOpShiftRightArithmetic: return shift(items, op, a, b, bits);
    case SpvOpBitwiseAnd:
    case SpvOpBitwiseOr:
    case SpvOpBitwiseXor: return combine_bits(items, op, a, b, bits);
    case SpvOpUDiv:
    case SpvOpSDiv:
    case SpvOpUMod:
    case SpvOpSRem: return divide(items, op, a, b, bits);
    case IR_STD(UMin):
    case IR_STD(SMin):
    case IR_STD(UMax):
    case IR_STD(SMax): return choose_extreme(items, op, a, b, bits);
    case IR_STD(UMul24):
    case IR_STD(SMul24): return multiply_24(items, op, a, b, bits);
    case IR_STD(UMad24):
    case IR_STD(SMad24): return add_scaled(multiply_24(items, op, a, b, bits), evaluate(items, self->operands[2]), 1);
    default: return unknown;
    }
}

/* ---- Guards: each may only drop work-items that cannot pass it ---- */

/* Keeps the work-items for which sign * number <= limit may hold. */
static void require_at_most(item_set *items, linear number, int sign, int64_t limit) {
    bounded now;
    if (items->is_empty || !unwrap(items, add_scaled(constant(0), number, (uint64_t)sign), 64, true, &now)) return;
    items->is_empty = now.low > limit;
    for (int id = 0; id < IDS && !items->is_empty; id++) {
        uint64_t factor = now.value.factors[id];
        bool rises = (int64_t)factor > 0;
        uint64_t steps = factor ? (uint64_t)(limit - now.low) / (rises ? factor : 0 - factor) : UINT64_MAX;
        if (steps >= (uint64_t)(items->last[id] - items->first[id])) continue;
        if (rises)
            items->last[id] = items->first[id] + (int64_t)steps;
        else
            items->first[id] = items->last[id] - (int64_t)steps;
    }
}

enum { LESS = 1, EQUAL = 2, GREATER = 4, ANY_ORDER = LESS | EQUAL | GREATER };

static unsigned orders_that_satisfy(ir_op op) {
    switch (op) {
    case SpvOpIEqual: return EQUAL;
    case SpvOpINotEqual: return LESS | GREATER;
    case SpvOpULessThan:
    case SpvOpSLessThan: return LESS;
    case SpvOpULessThanEqual:
    case SpvOpSLessThanEqual: return LESS | EQUAL;
    case SpvOpUGreaterThan:
    case SpvOpSGreaterThan: return GREATER;
    case SpvOpUGreaterThanEqual:
    case SpvOpSGreaterThanEqual: return GREATER | EQUAL;
    default: return 0;
    }
}

static void assume_order(item_set *items, const formula *comparison, unsigned orders) {
    linear a = evaluate(items, comparison->operands[0]), b = evaluate(items, comparison->operands[1]);
    bool is_signed = ir_op_has(comparison->op, IR_OP_SIGNED);
    bounded excess;
    if (!a.is_known || !find_difference(items, a, b, comparison->operands[0]->bits, is_signed, &excess)) return;
    if (excess.low >= 0) orders &= ~(unsigned)LESS;
    if (excess.high <= 0) orders &= ~(unsigned)GREATER;
    if (!(orders & GREATER)) require_at_most(items, excess.value, 1, orders & EQUAL ? 0 : -1);
    if (!(orders & LESS)) require_at_most(items, excess.value, -1, orders & EQUAL ? 0 : -1);
}

/* Widens a set to the smallest that also holds the other. */
static void join(item_set *items, const item_set *other) {
    if (other->is_empty) return;
    if (items->is_empty) *items = *other;
    for (int id = 0; id < IDS; id++) {
        if (other->first[id] < items->first[id]) items->first[id] = other->first[id];
        if (other->last[id] > items->last[id]) items->last[id] = other->last[id];
    }
}

static void assume_both(item_set *items, const formula *const *conditions, bool outcome) {
    assume(items, conditions[0], outcome);
    assume(items, conditions[1], outcome);
}

static void assume_either(item_set *items, const formula *const *conditions, bool outcome) {
    item_set otherwise = *items;
    assume(items, conditions[0], outcome);
    assume(&otherwise, conditions[1], outcome);
    join(items, &otherwise);
}

/* Optimisers write && and || as selects. */
static void assume_selected(item_set *items, const formula *const *operands, bool outcome) {
    item_set otherwise = *items;
    assume(items, operands[0], true);
    assume(items, operands[1], outcome);
    assume(&otherwise, operands[0], false);
    assume(&otherwise, operands[2], outcome);
    join(items, &otherwise);
}

static void assume_phi(item_set *items, const formula *ways, bool outcome) {
    item_set otherwise = *items;
    assume(items, ways->operands[0], true);
    assume(items, ways->operands[1], outcome);
    if (!ways->literal) return;
    assume(&otherwise, ways->operands[2], outcome);
    join(items, &otherwise);
}

static void assume(item_set *items, const formula *condition, bool outcome) {
    if (!condition || items->is_empty) return;
    const formula *const *operands = condition->operands;
    unsigned orders = orders_that_satisfy(condition->op);
    if (orders) assume_order(items, condition, outcome ? orders : ANY_ORDER & ~orders);
    switch (condition->op) {
    case SpvOpConstant: items->is_empty = (condition->literal != 0) != outcome; break;
    case SpvOpLogicalNot: assume(items, operands[0], !outcome); break;
    case SpvOpLogicalAnd: (outcome ? assume_both : assume_either)(items, operands, outcome); break;
    case SpvOpLogicalOr: (outcome ? assume_either : assume_both)(items, operands, outcome); break;
    case SpvOpPhi: assume_phi(items, condition, outcome); break;
    case SpvOpSelect: assume_selected(items, operands, outcome); break;
    default: break;
    }
}

static void pass_guards(item_set *items, const guard *innermost) {
    if (!innermost) return;
    pass_guards(items, innermost->outer);
    assume(items, innermost->condition, true);
}

/* ---- Footprints ---- */

static bool has_modest_strides(const item_set *items, linear offset) {
    for (int axis = 0; axis < AXES; axis++) {
        int64_t stride = (int64_t)offset.factors[axis], limit = ADDRESS_LIMIT / (int64_t)items->sequence->size[axis];
        if (offset.factors[AXES + axis] || stride > limit || stride < -limit) return false;
    }
    return true;
}

footprint fusion_evaluate(const spirv_sequence *sequence, const spirv_launch *launch, const buffer_access *access) {
    item_set items = {.sequence = sequence, .launch = launch, .iterations = access->iterations};
    for (int axis = 0; axis < AXES; axis++) {
        items.last[axis] = (int64_t)sequence->size[axis] - 1;
        items.last[AXES + axis] = items.last[axis] / (int64_t)launch->group[axis];
    }
    pass_guards(&items, access->guard);
    if (items.is_empty) return (footprint){0};

    const spirv_bound_arg *buffer = &launch->args[access->argument];
    int64_t start = (int64_t)buffer->start;
    footprint found = {buffer->memory, buffer->kind, .low = start - (int64_t)buffer->reach_back,
                       .high = start + (int64_t)buffer->size};
    if (buffer->kind == SPIRV_MEMORY_SELF_ALIASED) return found;
    bounded offset;
    found.is_linear = unwrap(&items, evaluate(&items, access->offset), launch->summary->address_bits, true, &offset) &&
                      is_small(&offset, ADDRESS_LIMIT) && has_modest_strides(&items, offset.value) &&
                      access->size < ADDRESS_LIMIT;
    if (!found.is_linear) return found;

    found.size = (int64_t)access->size;
    found.origin = start + (int64_t)offset.value.constant;
    found.low = start + offset.low;
    found.high = start + offset.high + found.size;
    for (int axis = 0; axis < AXES; axis++) {
        found.strides[axis] = (int64_t)offset.value.factors[axis];
        found.first[axis] = items.first[axis];
        found.last[axis] = items.last[axis];
    }
    return found;
}
