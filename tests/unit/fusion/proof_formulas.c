/* The two halves of the proof on made-up input that compilers seldom write, against a count of every work-item.
 * AMBI_TEST_FORMULAS and AMBI_TEST_SEED set the run. */
#include "spirv/fusion/footprint.h"
#include "tests/unit/fusion/arithmetic.h"
#include "tests/unit/fusion/model.h"

#include <criterion/criterion.h>

enum { MAX_NODES = 512, ARGUMENTS = 2, BUFFER = ARGUMENTS };

static uint64_t state;

static size_t below(size_t limit) {
    return random_below(&state, limit);
}

#define ONE_OF(...) ((uint64_t[]){__VA_ARGS__})[below(sizeof((uint64_t[]){__VA_ARGS__}) / sizeof(uint64_t))]

/* ---- Random formulas ---- */

static formula nodes[MAX_NODES];
static size_t node_count;

static const formula *keep(formula made) {
    if (node_count == MAX_NODES) cr_assert_fail("a formula is too large");
    nodes[node_count] = made;
    return &nodes[node_count++];
}

/* Small, or close to where some width wraps. */
static uint64_t random_number(void) {
    if (below(3)) return below(9);
    return (UINT64_C(1) << ONE_OF(4, 7, 8, 15, 16, 23, 31, 32, 63)) * ONE_OF(0, 1, 1, UINT64_MAX) + below(13) - 6;
}

static uint32_t random_width(void) {
    return (uint32_t)ONE_OF(8, 16, 32, 32, 64);
}

static const formula *resize(const formula *value, uint32_t bits) {
    if (value->bits == bits) return value;
    return keep((formula){(ir_op)ONE_OF(SpvOpUConvert, SpvOpSConvert), bits, .operands = {value}});
}

static const formula *random_constant(uint32_t bits) {
    if (below(3) == 0) return keep((formula){SpvOpFunctionParameter, bits, .index = (uint32_t)below(ARGUMENTS)});
    return keep((formula){SpvOpConstant, bits, .literal = random_number() & ir_mask(bits)});
}

static const formula *random_built_in(uint32_t bits) {
    uint64_t which = below(3) ? SpvBuiltInGlobalInvocationId
                              : ONE_OF(SpvBuiltInWorkgroupId, SpvBuiltInLocalInvocationId, SpvBuiltInGlobalSize,
                                       SpvBuiltInGlobalOffset, SpvBuiltInWorkgroupSize, SpvBuiltInNumWorkgroups);
    return resize(keep((formula){IR_OP_BUILT_IN, 64, .index = (uint32_t)ONE_OF(0, 0, 0, 1, 2), .literal = which}),
                  bits);
}

static const formula *random_condition(int depth);

static const formula *negation(const formula *condition) {
    return keep((formula){SpvOpLogicalNot, 1, .operands = {condition}});
}

/* Half of the selections become lists of two ways. The condition of the second may be unknown. */
static const formula *keep_in_some_form(formula made) {
    if (made.op != SpvOpSelect || below(2)) return keep(made);
    const formula *otherwise = below(4) ? negation(made.operands[0]) : NULL;
    const formula *rest = keep((formula){SpvOpPhi, made.bits, .operands = {otherwise, made.operands[2]}});
    return keep((formula){SpvOpPhi, made.bits, .literal = 1, .operands = {made.operands[0], made.operands[1], rest}});
}

static const formula *random_integer(uint32_t bits, int depth) {
    if (depth <= 0 || below(8) == 0) return below(4) ? random_built_in(bits) : random_constant(bits);
    if (below(4) == 0) return resize(random_integer(random_width(), depth - 1), bits);
    formula made = {.bits = bits};
    made.op = (ir_op)ONE_OF(SpvOpIAdd, SpvOpIAdd, SpvOpISub, SpvOpIMul, SpvOpIMul, SpvOpSNegate, SpvOpNot, SpvOpSelect,
                            SpvOpShiftLeftLogical, SpvOpShiftRightLogical, SpvOpShiftRightArithmetic, SpvOpBitwiseAnd,
                            SpvOpBitwiseOr, SpvOpBitwiseXor, SpvOpUDiv, SpvOpSDiv, SpvOpUMod, SpvOpSRem, IR_STD(UMin),
                            IR_STD(SMin), IR_STD(UMax), IR_STD(SMax));
    if (bits == 32 && below(8) == 0)
        made.op = (ir_op)ONE_OF(IR_STD(UMul24), IR_STD(SMul24), IR_STD(UMad24), IR_STD(SMad24));
    size_t deep = below(4) == 0; /* mostly one operand varies, since little else is linear */
    for (size_t i = 0; i < 3; i++)
        made.operands[i] = i == deep || below(4) == 0 ? random_integer(bits, depth - 1) : random_constant(bits);
    if (made.op == SpvOpSelect) made.operands[0] = random_condition(depth - 2);
    return keep_in_some_form(made);
}

static const formula *random_condition(int depth) {
    formula made = {.bits = 1};
    if (depth > 1 && below(3) == 0) {
        made.op = (ir_op)ONE_OF(SpvOpLogicalNot, SpvOpLogicalAnd, SpvOpLogicalOr, SpvOpSelect);
        for (int i = 0; i < 3; i++) made.operands[i] = random_condition(depth - 1);
        return keep_in_some_form(made);
    }
    made.op = (ir_op)ONE_OF(SpvOpIEqual, SpvOpINotEqual, SpvOpULessThan, SpvOpULessThanEqual, SpvOpUGreaterThan,
                            SpvOpUGreaterThanEqual, SpvOpSLessThan, SpvOpSLessThanEqual, SpvOpSGreaterThan,
                            SpvOpSGreaterThanEqual);
    uint32_t bits = random_width();
    made.operands[0] = random_integer(bits, depth - 1);
    made.operands[1] = below(4) ? random_constant(bits) : random_integer(bits, depth - 1);
    return keep(made);
}

/* ---- A formula for one work-item ---- */

typedef struct {
    const spirv_sequence *sequence;
    int64_t place[3];
    bool is_defined;
} work_item;

static uint64_t read_built_in(const work_item *item, uint64_t built_in, uint32_t axis) {
    size_t place = (size_t)item->place[axis], group = item->sequence->launches->group[axis];
    switch (built_in) {
    case SpvBuiltInGlobalInvocationId: return item->sequence->offset[axis] + place;
    case SpvBuiltInWorkgroupId: return place / group;
    case SpvBuiltInLocalInvocationId: return place % group;
    case SpvBuiltInGlobalSize: return item->sequence->size[axis];
    case SpvBuiltInGlobalOffset: return item->sequence->offset[axis];
    case SpvBuiltInWorkgroupSize: return group;
    default: return item->sequence->size[axis] / group;
    }
}

static uint64_t value_for(work_item *item, const formula *self) {
    if (self->op == SpvOpConstant) return self->literal;
    if (self->op == IR_OP_BUILT_IN) return read_built_in(item, self->literal, self->index);
    if (self->op == SpvOpFunctionParameter)
        return *(const uint64_t *)item->sequence->launches->args[self->index].value & ir_mask(self->bits);
    if (self->op == SpvOpPhi)
        return value_for(item, self->operands[self->literal && !value_for(item, self->operands[0]) ? 2 : 1]);
    uint64_t operands[3] = {value_for(item, self->operands[0])}, result = 0;
    for (int i = 1; i < 3 && self->operands[i]; i++) operands[i] = value_for(item, self->operands[i]);
    item->is_defined &= calculate(self->op, self->operands[0]->bits, operands, &result);
    return result & ir_mask(self->bits);
}

static int64_t address_in(const footprint *bytes, const int64_t place[3]) {
    return bytes->origin + bytes->strides[0] * place[0] + bytes->strides[1] * place[1] + bytes->strides[2] * place[2];
}

static bool covers(const footprint *bytes, const int64_t place[3], int64_t address) {
    if (!bytes->memory || !bytes->is_linear) return bytes->memory;
    for (int axis = 0; axis < 3; axis++) {
        if (place[axis] < bytes->first[axis] || place[axis] > bytes->last[axis]) return false;
    }
    return address == address_in(bytes, place) && address >= bytes->low && address + bytes->size <= bytes->high;
}

/* Returns how many work-items make the access. */
static size_t check_items(const spirv_sequence *sequence, const buffer_access *access, const footprint *bytes,
                          size_t number) {
    const size_t *size = sequence->size;
    size_t count = 0;
    for (size_t i = 0; i < size[0] * size[1] * size[2]; i++) {
        work_item item = {sequence,
                          {(int64_t)(i % size[0]), (int64_t)(i / size[0] % size[1]), (int64_t)(i / size[0] / size[1])},
                          true};
        bool passes = true;
        for (const guard *each = access->guard; each; each = each->outer)
            passes &= value_for(&item, each->condition) != 0;
        int64_t address = (int64_t)value_for(&item, access->offset);
        if (!passes || !item.is_defined) continue;
        if (!covers(bytes, item.place, address)) cr_assert_fail("formula %zu misses work-item %zu", number, i);
        count++;
    }
    return count;
}

Test(proof, a_footprint_covers_every_work_item_that_passes_the_guards) {
    state = setting("AMBI_TEST_SEED", 1);
    size_t formulas = setting("AMBI_TEST_FORMULAS", 100000), linear = 0, narrowed = 0;
    for (size_t number = 0; number < formulas; number++) {
        uint64_t values[ARGUMENTS] = {random_number()};
        values[1] = random_number();
        spirv_bound_arg args[] = {{.value = &values[0]}, {.value = &values[1]}, [BUFFER] = {.memory = values}};
        spirv_launch launch = {&(spirv_summary){.address_bits = 64}, .args = args};
        spirv_sequence sequence = {&launch, 1, .dimensions = 3};
        for (int axis = 0; axis < 3; axis++) {
            launch.group[axis] = 1 + below(axis ? 2 : 4);
            sequence.size[axis] = launch.group[axis] * (1 + below((size_t)3 - (size_t)axis));
            sequence.offset[axis] = below(2) ? 0 : random_number() & INT64_MAX / 2;
        }

        node_count = 0;
        guard guards[2];
        buffer_access access = {BUFFER, resize(random_integer(random_width(), (int)below(4)), 64), .size = 4};
        for (size_t i = below(3); i-- > 0; access.guard = &guards[i]) {
            const formula *condition = random_condition((int)below(4));
            guards[i] = (guard){below(2) ? condition : negation(condition), .outer = access.guard};
        }
        footprint bytes = fusion_evaluate(&sequence, &launch, &access);
        if (check_items(&sequence, &access, &bytes, number) == 0 || !bytes.is_linear) continue;
        linear += bytes.strides[0] != 0;
        narrowed += bytes.last[0] - bytes.first[0] + 1 < (int64_t)sequence.size[0];
    }
    cr_assert(linear > formulas / 20 && narrowed > formulas / 200, "%zu and %zu", linear, narrowed);
}

/* ---- Pairs of footprints ---- */

static footprint random_footprint(const footprint *like) {
    footprint made = {&state, .is_linear = true, .origin = (int64_t)below(12), .size = 1 + (int64_t)below(4)};
    made.low = made.origin;
    made.high = made.origin + made.size;
    for (int axis = 0; axis < 3; axis++) {
        int64_t stride = (int64_t)ONE_OF(0, 2, 4, 4, 8, 12, 16, 24, 48) * (below(4) ? 1 : -1);
        made.strides[axis] = stride = like && below(8) ? like->strides[axis] : stride;
        made.first[axis] = below(3) ? 0 : (int64_t)below(3);
        made.last[axis] = made.first[axis] + (int64_t)below((size_t)3 - (size_t)axis / 2);
        made.low += stride * (stride < 0 ? made.last[axis] : made.first[axis]);
        made.high += stride * (stride < 0 ? made.first[axis] : made.last[axis]);
    }
    return made;
}

/* Gives false after the last. */
static bool step(const footprint *bytes, int64_t place[3]) {
    for (int axis = 0; axis < 3; axis++) {
        if (place[axis]++ < bytes->last[axis]) return true;
        place[axis] = bytes->first[axis];
    }
    return false;
}

typedef struct {
    bool within_an_item, across_items;
} meetings;

static meetings count_meetings(const footprint *a, const footprint *b) {
    meetings found = {false, false};
    int64_t one[3] = {a->first[0], a->first[1], a->first[2]}, other[3] = {b->first[0], b->first[1], b->first[2]};
    do {
        do {
            int64_t lead = address_in(b, other) - address_in(a, one);
            bool is_same = one[0] == other[0] && one[1] == other[1] && one[2] == other[2];
            if (lead < a->size && -lead < b->size) *(is_same ? &found.within_an_item : &found.across_items) = true;
        } while (step(b, other));
    } while (step(a, one));
    return found;
}

Test(proof, what_is_said_of_two_footprints_holds_for_every_two_work_items) {
    state = setting("AMBI_TEST_SEED", 1);
    size_t pairs = setting("AMBI_TEST_FORMULAS", 100000), disjoint = 0, within = 0;
    for (size_t number = 0; number < pairs; number++) {
        footprint a = random_footprint(NULL), b = random_footprint(&a);
        meetings truth = count_meetings(&a, &b);
        bool are_disjoint = footprints_are_disjoint(&a, &b), meet_within = footprints_meet_within_items(&a, &b);
        if (((are_disjoint || meet_within) && truth.across_items) ||
            ((are_disjoint || footprints_are_apart(&a, &b)) && truth.within_an_item))
            cr_assert_fail("pair %zu is misjudged", number);
        disjoint += are_disjoint;
        within += meet_within && truth.within_an_item;
    }
    cr_assert(disjoint > pairs / 20 && within > pairs / 200, "%zu and %zu", disjoint, within);
}
