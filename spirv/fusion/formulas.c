/* Gives a flat kernel's integers, Booleans and pointers in terms of constants, arguments and built-ins. */
#include "spirv/fusion/formulas.h"
#include "spirv/analysis/analysis.h"

/* Formulas are evaluated as trees, by recursion, for every plan, so they must stay small. */
enum { MAX_DEPTH = 48, MAX_COST = 256, MAX_SPREAD_COST = 128 };

/* ---- Making formulas ---- */

static bool is_choice(const formula *self) {
    return self && (self->op == SpvOpSelect || self->op == SpvOpPhi);
}

static const formula *keep_as_it_is(analyzer *self, formula made) {
    made.cost = 1;
    made.has_iteration = made.op == FORMULA_ITERATION;
    made.is_fixed = made.op == SpvOpConstant || (made.operands[0] && !is_choice(&made));
    for (int i = 0; i < 3; i++) {
        if (!made.operands[i]) continue;
        made.cost += made.operands[i]->cost;
        made.has_iteration |= made.operands[i]->has_iteration;
        made.is_fixed &= made.operands[i]->is_fixed;
    }
    if (made.op == SpvOpSelect && made.operands[0]) made.cost += made.operands[0]->cost; /* it is tried both ways */
    return made.cost > MAX_COST ? NULL : ir_duplicate(self->results, &made, 1, sizeof made);
}

/* The first operand that is a choice, if all others are choices or fixed; otherwise NULL. */
static const formula *find_choice_to_spread_over(const formula *made) {
    if (is_choice(made) || made->op == SpvOpLogicalAnd || made->op == SpvOpLogicalOr) return NULL;
    const formula *found = NULL;
    uint32_t cost = 0;
    for (int i = 0; i < 3; i++) {
        const formula *operand = made->operands[i];
        if (!operand) continue;
        if (!is_choice(operand) && !operand->is_fixed) return NULL;
        if (!found && is_choice(operand)) found = operand;
        cost += operand->cost;
    }
    return cost <= MAX_SPREAD_COST ? found : NULL;
}

/* Unoptimised code stores a condition as a number and tests that later: (c ? 1 : 0) != 0. Moving the test into both
 * arms of the choice brings back the condition c. */
const formula *formula_keep(analyzer *self, formula made) {
    const formula *inner = find_choice_to_spread_over(&made);
    if (!inner) return keep_as_it_is(self, made);
    formula choice = *inner;
    choice.bits = made.bits;
    for (int i = 1; i < 3; i++) {
        if (!choice.operands[i]) continue;
        formula branch = made;
        for (int j = 0; j < 3; j++) {
            if (made.operands[j] == inner) branch.operands[j] = inner->operands[i];
        }
        choice.operands[i] = formula_keep(self, branch);
    }
    const formula *spread = keep_as_it_is(self, choice);
    return spread ? spread : keep_as_it_is(self, made);
}

const formula *formula_constant(analyzer *self, uint32_t bits, uint64_t value) {
    return formula_keep(self, (formula){.op = SpvOpConstant, .bits = bits, .literal = value});
}

static const formula *combine(analyzer *self, ir_op op, const formula *a, const formula *b) {
    return a && b ? formula_keep(self, (formula){op, a->bits, .operands = {a, b}}) : NULL;
}

const formula *formula_advance(analyzer *self, const formula *offset, const formula *index, ir_op extension,
                               uint64_t stride) {
    if (!offset || !index) return NULL;
    if (index->bits < 64) index = formula_keep(self, (formula){.op = extension, .bits = 64, .operands = {index}});
    return combine(self, SpvOpIAdd, offset, combine(self, SpvOpIMul, index, formula_constant(self, 64, stride)));
}

/* ---- A number that is taken apart and put together again ---- */

static bool are_same(const formula *a, const formula *b) {
    if (a == b || !a || !b) return a && b;
    bool is_leaf = a->op == SpvOpConstant || a->op == SpvOpFunctionParameter || a->op == IR_OP_BUILT_IN;
    if (a->op != b->op || a->bits != b->bits || a->index != b->index || a->literal != b->literal) return false;
    bool is_conversion = a->op == SpvOpUConvert || a->op == SpvOpSConvert;
    return is_leaf || (is_conversion && are_same(a->operands[0], b->operands[0]));
}

/* Whether they are x / w * w and x % w. */
static bool are_rows_and_rest(const formula *rows, const formula *rest) {
    if (rows->op != SpvOpIMul || (rest->op != SpvOpUMod && rest->op != SpvOpSRem)) return false;
    for (int i = 0; i < 2; i++) {
        const formula *row = rows->operands[i], *width = rest->operands[1];
        if (row->op == (rest->op == SpvOpUMod ? SpvOpUDiv : SpvOpSDiv) && are_same(rows->operands[!i], width) &&
            are_same(row->operands[0], rest->operands[0]) && are_same(row->operands[1], width))
            return true;
    }
    return false;
}

/* Whether they are x >> n << n and the lowest n bits of x. */
static bool are_high_and_low_bits(const formula *high, const formula *low) {
    if (high->op != SpvOpShiftLeftLogical || low->op != SpvOpBitwiseAnd) return false;
    const formula *cut = high->operands[0], *count = high->operands[1], *mask = low->operands[1];
    if (cut->op != SpvOpShiftRightLogical && cut->op != SpvOpShiftRightArithmetic) return false;
    return count->op == SpvOpConstant && count->literal < high->bits && are_same(cut->operands[1], count) &&
           mask->op == SpvOpConstant && mask->literal == (UINT64_C(1) << count->literal) - 1 &&
           are_same(cut->operands[0], low->operands[0]);
}

/* The x that such a sum puts together again, or NULL. */
static const formula *find_whole(const formula *sum) {
    if ((sum->op != SpvOpIAdd && sum->op != SpvOpBitwiseOr) || !sum->operands[0] || !sum->operands[1]) return NULL;
    for (int i = 0; i < 2; i++) {
        const formula *upper = sum->operands[i], *lower = sum->operands[!i];
        if (are_high_and_low_bits(upper, lower) || (sum->op == SpvOpIAdd && are_rows_and_rest(upper, lower)))
            return lower->operands[0];
    }
    return NULL;
}

/* ---- Choices and counters ---- */

static uint32_t bits_of(const ir_type *type) {
    return type->kind == IR_POINTER ? 64 : type->bits;
}

/* A condition, and the values if it is true and false. */
static const formula *formula_of_choice(analyzer *self, ir_value *const operands[3], uint32_t depth) {
    formula choice = {.op = SpvOpSelect, .bits = bits_of(operands[1]->type)};
    for (int i = 0; i < 3; i++) choice.operands[i] = formula_of(self, operands[i], depth);
    return formula_keep(self, choice);
}

static bool is_resize(const ir_value *value) {
    return (value->op == SpvOpUConvert || value->op == SpvOpSConvert) && !(value->flags & IR_SATURATED);
}

/* What is added to the phi on the way to `value`. The sum may be of a wider type, as in `i += get_global_size(0)`. */
static const formula *formula_of_step(analyzer *self, const ir_value *phi, const ir_value *value, uint32_t depth) {
    enum { MAX_TERMS = 8 };
    uint32_t bits = bits_of(phi->type);
    const formula *step = formula_constant(self, bits, 0);
    for (int terms = 0; step && value != phi; terms++) {
        if (terms == MAX_TERMS || bits_of(value->type) < bits) return NULL;
        ir_value *const *operands = value->operands;
        bool is_swapped = false;
        if (ir_op_is_pointer_chain(value->op) && value->operand_count == 2) {
            step = formula_advance(self, step, formula_of(self, operands[1], depth), SpvOpSConvert,
                                   operands[0]->type->element->size);
        } else if (value->op == SpvOpIAdd || value->op == SpvOpISub) {
            is_swapped =
                value->op == SpvOpIAdd && (is_resize(operands[1]) ? operands[1]->operands[0] : operands[1]) == phi;
            const formula *added = formula_of(self, operands[!is_swapped], depth);
            if (added && added->bits > bits)
                added = formula_keep(self, (formula){SpvOpUConvert, bits, .operands = {added}});
            step = combine(self, value->op, step, added);
        } else if (!is_resize(value)) {
            return NULL;
        }
        value = operands[is_swapped];
    }
    return step;
}

/* A phi of a loop, if it takes the same step in every iteration. */
static const formula *formula_of_counter(analyzer *self, const ir_value *phi, uint32_t depth) {
    const formula *step = formula_of_step(self, phi, phi->operands[1], depth);
    if (!step || step->has_iteration) return NULL;
    const formula *iteration = formula_keep(self, (formula){FORMULA_ITERATION, step->bits, .index = phi->block->index});
    return combine(self, SpvOpIAdd, formula_of(self, phi->operands[0], depth),
                   combine(self, SpvOpIMul, iteration, step));
}

static const formula *formula_of_phi(analyzer *self, const ir_value *phi, uint32_t depth) {
    if (heads_plain_loop(phi->block)) return formula_of_counter(self, phi, depth);
    if (phi->block->index >= self->guarded_blocks) return NULL;
    for (uint32_t i = 0; i < phi->operand_count; i++) {
        if (ir_is_back_edge(phi->targets[i], phi->block)) return NULL;
    }
    const formula *rest = NULL;
    for (uint32_t i = 0; i < phi->operand_count && (rest || i == 0); i++) {
        const formula *condition = condition_of_arrival(self, phi->targets[i], phi->block, depth);
        const formula *value = formula_of(self, phi->operands[i], depth);
        formula way = {SpvOpPhi, bits_of(phi->type), .literal = i > 0, .operands = {condition, value, rest}};
        rest = formula_keep(self, way);
    }
    return rest;
}

/* ---- Values ---- */

static const formula *formula_of_pointer(analyzer *self, const ir_value *pointer, uint32_t depth) {
    if (pointer->op == SpvOpFunctionParameter) return formula_constant(self, 64, 0);
    if (pointer->op == SpvOpSelect) return formula_of_choice(self, pointer->operands, depth);
    if (pointer->op == SpvOpPhi) return formula_of_phi(self, pointer, depth);
    if (!ir_op_is_pointer_cast(pointer->op) && !ir_op_is_access_chain(pointer->op)) return NULL;
    const formula *offset = formula_of(self, pointer->operands[0], depth);
    const ir_type *type = pointer->operands[0]->type->element;
    for (uint32_t i = 1; i < pointer->operand_count; i++) {
        ir_value *index = pointer->operands[i];
        const ir_type *whole = type;
        bool descends = i > 1 || !ir_op_is_pointer_chain(pointer->op);
        if (descends) type = ir_part_type(whole, index->literal);
        if (descends && whole->kind == IR_STRUCT)
            offset = formula_advance(self, offset, formula_constant(self, 64, 1), SpvOpUConvert,
                                     ir_part_offset(whole, index->literal));
        else
            offset = formula_advance(self, offset, formula_of(self, index, depth), SpvOpSConvert, type->size);
    }
    return offset;
}

/* An integer that lies `offset` bytes into an argument. */
static const formula *formula_of_argument(analyzer *self, ir_value *parameter, int64_t offset, const ir_type *type) {
    const ir_type *whole = parameter->flags & IR_BY_VALUE ? parameter->type->element : parameter->type;
    bool fits = offset >= 0 && (uint64_t)offset + type->size <= whole->size;
    if (parameter->op != SpvOpFunctionParameter || !fits || type->bits != 8 * type->size) return NULL;
    uint32_t index = (uint32_t)facts_of(self, parameter)->origin;
    if ((parameter->flags & IR_BY_VALUE) && self->is_overwritten[index]) return NULL;
    self->summary->occurs_in_formulas[index] = true;
    return formula_keep(self,
                        (formula){SpvOpFunctionParameter, type->bits, .index = index, .literal = (uint64_t)offset});
}

static const formula *formula_of_extract(analyzer *self, const ir_value *extract) {
    const ir_type *type = extract->operands[0]->type;
    uint64_t offset = 0;
    for (uint32_t i = 0; i < extract->index_count; i++) {
        offset += ir_part_offset(type, extract->indices[i]);
        type = ir_part_type(type, extract->indices[i]);
    }
    return formula_of_argument(self, extract->operands[0], (int64_t)offset, extract->type);
}

static const formula *formula_of_load(analyzer *self, const ir_value *load) {
    int64_t offset = 0;
    ir_value *base = ir_base_pointer(load->operands[0], &offset);
    return base->flags & IR_BY_VALUE ? formula_of_argument(self, base, offset, load->type) : NULL;
}

static const formula *formula_of_scalar(analyzer *self, ir_value *value, uint32_t depth) {
    formula made = {.op = value->op, .bits = value->type->bits, .literal = value->literal};
    switch (value->op) {
    case SpvOpConstant: return formula_keep(self, made);
    case SpvOpFunctionParameter: return formula_of_argument(self, value, 0, value->type);
    case SpvOpCompositeExtract: return formula_of_extract(self, value);
    case SpvOpLoad: return formula_of_load(self, value);
    case SpvOpSelect: return formula_of_choice(self, value->operands, depth);
    case SpvOpPhi: return formula_of_phi(self, value, depth);
    case IR_OP_BUILT_IN:
        made.index = value->operand_count ? (uint32_t)value->operands[0]->literal : 0;
        return made.index < 3 ? formula_keep(self, made) : NULL;
    default: break;
    }
    if (value->operand_count > 3 || (value->flags & IR_SATURATED)) return NULL;
    bool has_operand = false;
    for (uint32_t i = 0; i < value->operand_count; i++) {
        if (value->operands[i]->type->kind == IR_POINTER) return NULL;
        made.operands[i] = formula_of(self, value->operands[i], depth);
        if (!made.operands[i] && value->operands[i]->type->kind != IR_BOOL) return NULL;
        has_operand |= made.operands[i] != NULL;
    }
    if (!has_operand) return NULL;
    const formula *whole = find_whole(&made);
    return whole ? whole : formula_keep(self, made);
}

const formula *formula_of(analyzer *self, ir_value *value, uint32_t depth) {
    value_facts *known = facts_of(self, value);
    if (known->has_formula || depth > MAX_DEPTH) return known->formula;
    known->has_formula = true; /* a counter's step may lead back to it */
    ir_type_kind kind = value->type->kind;
    if (kind == IR_POINTER) known->formula = formula_of_pointer(self, value, depth + 1);
    if (kind == IR_INT || kind == IR_BOOL) known->formula = formula_of_scalar(self, value, depth + 1);
    return known->formula;
}
