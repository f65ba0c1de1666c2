/* Evaluates formulas for all the work-items of a launch at once.
 *
 * An integer is a linear function of the ids modulo 2^bits, so sums, products with constants and truncation are exact
 * however they wrap. Extension, comparison and right shifts need the true number, and get it only where no work-item
 * wraps differently from the others. */
#include "spirv/fusion/footprint.h"

#include <string.h>

/* The ids: a work-item's number along each axis, then its group's, then the iterations of the loops that are open. */
enum { AXES = 3, IDS = FOOTPRINT_IDS, OPEN_LOOPS = IDS - FIRST_LOOP_ID };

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
    const spirv_ranged_launch *ranged;
    bool is_by_group;                 /* work-items are numbered within their group, and not within the range */
    bool is_for_now;                  /* arguments that may change are taken as they are */
    const loop_iteration *iterations; /* as an access has them */
    uint32_t open_loops[OPEN_LOOPS];  /* their headers; 0 for none */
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
    size_t size = items->ranged->size[id % AXES], group = items->ranged->launch.group[id % AXES];
    value.factors[id] = id < AXES ? (items->is_by_group ? group : size) > 1 : size > group;
    return value;
}

static linear read_built_in(const item_set *items, uint64_t built_in, uint32_t axis) {
    size_t size = items->ranged->size[axis], offset = items->ranged->offset[axis];
    size_t group = items->ranged->launch.group[axis];
    linear item = id_value(items, axis), group_id = id_value(items, AXES + axis);
    switch (built_in) {
    case SpvBuiltInGlobalInvocationId:
        return add_scaled(add_scaled(constant(offset), item, 1), group_id, items->is_by_group ? group : 0);
    case SpvBuiltInGlobalSize: return constant(size);
    case SpvBuiltInGlobalOffset: return constant(offset);
    case SpvBuiltInWorkDim: return constant(items->ranged->dimensions);
    case SpvBuiltInWorkgroupId: return group_id;
    case SpvBuiltInLocalInvocationId: return add_scaled(item, group_id, items->is_by_group ? 0 : 0 - group);
    case SpvBuiltInWorkgroupSize:
    case SpvBuiltInEnqueuedWorkgroupSize: return constant(group);
    case SpvBuiltInNumWorkgroups: return constant(size / group);
    default: return unknown;
    }
}

static linear read_argument(const item_set *items, const formula *argument) {
    if (items->ranged->launch.args[argument->index].varies && !items->is_for_now) return unknown;
    linear value = constant(0);
    const char *bytes = items->ranged->launch.args[argument->index].value;
    memcpy(&value.constant, bytes + argument->literal, argument->bits / 8);
    return value;
}

static linear read_iteration(const item_set *items, uint32_t loop) {
    for (int i = 0; i < FUSION_MAX_NESTING; i++) {
        if (items->iterations[i].loop == loop) return constant(items->iterations[i].iteration);
    }
    for (int i = 0; i < OPEN_LOOPS; i++) {
        if (items->open_loops[i] != loop) continue;
        linear value = constant(0);
        value.factors[FIRST_LOOP_ID + i] = 1;
        return value;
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

static item_set all_items(const spirv_ranged_launch *ranged, bool is_by_group, const loop_iteration *iterations) {
    item_set items = {ranged, is_by_group, .iterations = iterations};
    for (int axis = 0; axis < AXES; axis++) {
        int64_t size = (int64_t)ranged->size[axis], group = (int64_t)ranged->launch.group[axis];
        items.last[axis] = (is_by_group && group < size ? group : size) - 1;
        items.last[AXES + axis] = (size - 1) / group;
    }
    return items;
}

/* ---- Loops ---- */

static item_set passing(item_set items, int id, int64_t first, int64_t last, const guard *guards) {
    items.first[id] = first;
    items.last[id] = last;
    pass_guards(&items, guards);
    return items;
}

/* An iteration after which no work-item goes on, or -1. A counter that wraps hides the end, so the search starts small.
 */
static int64_t find_last_iteration(item_set items, int id, const guard *repeats) {
    for (int64_t most = 1 << 6; most <= 1 << 30; most <<= 6) {
        item_set going = passing(items, id, 0, most, repeats);
        if (going.is_empty) return 0;
        if (going.last[id] < most) return going.last[id] + 1;
        if (!repeats) break;

        /* A test for inequality rules out only one iteration. */
        item_set ending = passing(items, id, 0, most, repeats->outer);
        assume(&ending, repeats->condition, false);
        int64_t end = ending.first[id];
        if (!ending.is_empty && passing(items, id, end, end, repeats).is_empty) return end;
    }
    return -1;
}

/* Gives the loop the id, unless its end is not known. */
static void open_loop(item_set *items, int id, const kernel_loop *loop) {
    items->open_loops[id - FIRST_LOOP_ID] = loop->header;
    int64_t last = find_last_iteration(*items, id, loop->repeats);
    if (last < 0) items->open_loops[id - FIRST_LOOP_ID] = 0;
    items->last[id] = last < 0 ? 0 : last;
}

static bool is_listed(const loop_iteration *iterations, const kernel_loop *loop) {
    for (int i = 0; i < FUSION_MAX_NESTING; i++) {
        if (iterations[i].loop == loop->header) return true;
    }
    return false;
}

/* Opens the innermost loops that have no iteration yet, from the outside in. */
static void open_loops(item_set *items, int id, const kernel_loop *loop) {
    while (loop && is_listed(items->iterations, loop)) loop = loop->outer;
    if (!loop || id == IDS) return;
    open_loops(items, id + 1, loop->outer);
    open_loop(items, id, loop);
}

uint64_t fusion_count_iterations(const spirv_ranged_launch *launch, const kernel_loop *loop) {
    static const loop_iteration none[FUSION_MAX_NESTING];
    if (loop->iterations) return loop->iterations;
    item_set items = all_items(launch, true, none);
    items.is_for_now = true;
    open_loops(&items, FIRST_LOOP_ID, loop);
    return items.open_loops[0] ? (uint64_t)items.last[FIRST_LOOP_ID] + 1 : 0;
}

/* ---- Footprints ---- */

static bool has_modest_strides(const item_set *items, linear offset) {
    for (int axis = 0; axis < AXES; axis++) {
        int64_t stride = (int64_t)offset.factors[axis], limit = ADDRESS_LIMIT / (int64_t)items->ranged->size[axis];
        if (offset.factors[AXES + axis] || stride > limit || stride < -limit) return false;
    }
    return true;
}

footprint footprint_of_buffer(const spirv_bound_arg *buffer) {
    int64_t start = (int64_t)buffer->start;
    return (footprint){buffer->memory, buffer->kind, .low = start - (int64_t)buffer->reach_back,
                       .high = start + (int64_t)buffer->size};
}

static bool find_offset(const item_set *items, const buffer_access *access, bounded *offset) {
    const spirv_launch *launch = &items->ranged->launch;
    return launch->args[access->argument].kind != SPIRV_MEMORY_SELF_ALIASED && access->size < ADDRESS_LIMIT &&
           unwrap(items, evaluate(items, access->offset), launch->summary->address_bits, true, offset) &&
           is_small(offset, ADDRESS_LIMIT);
}

group_footprint fusion_evaluate_by_group(const spirv_ranged_launch *launch, const buffer_access *access) {
    item_set items = all_items(launch, true, access->iterations);
    group_footprint found = {.bounds = footprint_of_buffer(&launch->launch.args[access->argument])};
    if (access->offset) open_loops(&items, FIRST_LOOP_ID, access->loop);
    pass_guards(&items, access->guard);
    if (items.is_empty) return (group_footprint){0};
    bounded offset;
    found.is_linear = find_offset(&items, access, &offset);
    if (!found.is_linear) return found;

    int64_t start = (int64_t)launch->launch.args[access->argument].start;
    found.size = (int64_t)access->size;
    found.origin = start + (int64_t)offset.value.constant;
    if (start + offset.low > found.bounds.low) found.bounds.low = start + offset.low;
    if (start + offset.high + found.size < found.bounds.high) found.bounds.high = start + offset.high + found.size;
    for (int id = 0; id < IDS; id++) {
        found.strides[id] = (int64_t)offset.value.factors[id];
        found.first[id] = items.first[id];
        found.last[id] = items.last[id];
        /* Where guards leave an id one value, the offset sets no limit to its stride. */
        found.is_linear &= found.strides[id] > -(INT64_C(1) << 31) && found.strides[id] < INT64_C(1) << 31 &&
                           found.last[id] < INT64_C(1) << 26;
    }
    return found;
}

footprint fusion_evaluate(const spirv_sequence *sequence, const spirv_launch *launch, const buffer_access *access) {
    spirv_ranged_launch ranged = {*launch, .dimensions = sequence->dimensions};
    memcpy(ranged.size, sequence->size, sizeof ranged.size);
    memcpy(ranged.offset, sequence->offset, sizeof ranged.offset);
    item_set items = all_items(&ranged, false, access->iterations);
    pass_guards(&items, access->guard);
    if (items.is_empty) return (footprint){0};

    footprint found = footprint_of_buffer(&launch->args[access->argument]);
    int64_t start = (int64_t)launch->args[access->argument].start;
    bounded offset;
    found.is_linear = find_offset(&items, access, &offset) && has_modest_strides(&items, offset.value);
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
