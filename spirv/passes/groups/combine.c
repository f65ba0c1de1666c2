/* Reductions and scans among the lanes of a sub-group. */
#include "spirv/ir/fold.h"
#include "spirv/passes/groups/lanes.h"

#include <math.h>

static const struct {
    ir_op uniform, non_uniform, operation;
} combinations[] = {
    {SpvOpGroupIAdd, SpvOpGroupNonUniformIAdd, SpvOpIAdd},
    {SpvOpGroupFAdd, SpvOpGroupNonUniformFAdd, SpvOpFAdd},
    {SpvOpGroupUMin, SpvOpGroupNonUniformUMin, IR_STD(UMin)},
    {SpvOpGroupSMin, SpvOpGroupNonUniformSMin, IR_STD(SMin)},
    {SpvOpGroupFMin, SpvOpGroupNonUniformFMin, IR_STD(Fmin)},
    {SpvOpGroupUMax, SpvOpGroupNonUniformUMax, IR_STD(UMax)},
    {SpvOpGroupSMax, SpvOpGroupNonUniformSMax, IR_STD(SMax)},
    {SpvOpGroupFMax, SpvOpGroupNonUniformFMax, IR_STD(Fmax)},
    {SpvOpNop, SpvOpGroupNonUniformIMul, SpvOpIMul},
    {SpvOpNop, SpvOpGroupNonUniformFMul, SpvOpFMul},
    {SpvOpNop, SpvOpGroupNonUniformBitwiseAnd, SpvOpBitwiseAnd},
    {SpvOpNop, SpvOpGroupNonUniformBitwiseOr, SpvOpBitwiseOr},
    {SpvOpNop, SpvOpGroupNonUniformBitwiseXor, SpvOpBitwiseXor},
};

static size_t row_of(ir_op op) {
    size_t row = 0;
    while (row + 1 < IR_LENGTH(combinations) && combinations[row].uniform != op && combinations[row].non_uniform != op)
        row++;
    return row;
}

ir_value *ir_build_combination(ir_builder *builder, ir_op op, ir_value *left, ir_value *right) {
    return ir_build_binary(builder, combinations[row_of(op)].operation, left, right);
}

/* A compiler that is promised finite numbers may take an infinity for undefined. */
static uint64_t greatest_float(const ir_module *module, uint32_t bits, double sign) {
    return ir_float_bits(sign * INFINITY, bits) - ((module->math & SPIRV_MATH_FINITE) != 0);
}

ir_value *ir_identity_of(ir_module *module, ir_op op, const ir_type *type) {
    uint32_t bits = ir_scalar_of(type)->bits;
    switch (combinations[row_of(op)].operation) {
    case IR_STD(UMin):
    case SpvOpBitwiseAnd: return ir_constant(module, type, UINT64_MAX);
    case IR_STD(SMin): return ir_constant(module, type, ir_mask(bits - 1));
    case IR_STD(SMax): return ir_constant(module, type, ~ir_mask(bits - 1));
    case IR_STD(Fmin): return ir_constant(module, type, greatest_float(module, bits, 1));
    case IR_STD(Fmax): return ir_constant(module, type, greatest_float(module, bits, -1));
    case SpvOpFMul: return ir_float_constant(module, type, 1);
    case SpvOpIMul: return ir_constant(module, type, 1);
    default: return ir_constant(module, type, 0);
    }
}

typedef struct {
    const ir_lanes *lanes;
    ir_op op;
    SpvGroupOperation how; /* a clustered reduction is a reduction here */
    uint32_t cluster;
    ir_value *members; /* the active lanes of this work-item's cluster */
} combination;

/* ---- By shuffles ---- */

static ir_value *exists(ir_builder *builder, ir_value *lane) {
    return ir_build_compare(builder, SpvOpSGreaterThanEqual, lane, ir_constant_u32(builder->module, 0));
}

/* Each step doubles the lanes that a partial result covers. `behind` is the lane just before them, or negative. */
static ir_value *combine_by_scanning(const combination *self, ir_value *value) {
    const ir_lanes *lanes = self->lanes;
    ir_builder *builder = lanes->builder;
    bool is_dense = lanes->active == lanes->present && self->cluster == lanes->width;
    ir_value *earlier = ir_build_binary(builder, SpvOpBitwiseAnd, self->members, ir_lanes_below(lanes, false));
    ir_value *previous =
        is_dense ? ir_build_with_constant(builder, SpvOpISub, lanes->lane, 1) : ir_lanes_highest(lanes, earlier);
    ir_value *behind = previous;
    for (uint32_t covered = 1; covered < self->cluster; covered *= 2) {
        ir_value *has_more = exists(builder, behind), *source = ir_build_select(builder, has_more, behind, lanes->lane);
        ir_value *joined = ir_build_combination(builder, self->op, ir_lanes_shuffle(lanes, value, source), value);
        value = ir_build_select(builder, has_more, joined, value);
        if (2 * covered == self->cluster) break;
        behind = is_dense ? ir_build_with_constant(builder, SpvOpISub, behind, covered)
                          : ir_lanes_shuffle(lanes, behind, source);
    }
    if (self->how == SpvGroupOperationInclusiveScan) return value;
    if (self->how == SpvGroupOperationReduce)
        return ir_lanes_shuffle(lanes, value, ir_lanes_highest(lanes, self->members));

    ir_value *has_previous = exists(builder, previous);
    ir_value *before = ir_lanes_shuffle(lanes, value, ir_build_select(builder, has_previous, previous, lanes->lane));
    return ir_build_select(builder, has_previous, before, ir_identity_of(builder->module, self->op, value->type));
}

/* Where no lane is missing, as is usual, each step can swap halves. */
static ir_value *reduce_by_shuffles(const combination *self, ir_value *value) {
    ir_lanes all = *self->lanes;
    ir_builder *builder = all.builder;
    all.active = ir_lanes_mask(&all, ir_mask(all.width), NULL);
    ir_value *result = ir_add_variable(builder->block->function, value->type), *whole = value;
    ir_block *rest = ir_open_gap(builder);
    ir_block *otherwise = ir_begin_if(builder, ir_build_compare(builder, SpvOpIEqual, self->lanes->active, all.active));
    for (uint32_t distance = self->cluster / 2; distance; distance /= 2) {
        ir_value *partner = ir_build_with_constant(builder, SpvOpBitwiseXor, all.lane, distance);
        whole = ir_build_combination(builder, self->op, whole, ir_lanes_shuffle(&all, whole, partner));
    }
    ir_build_store(builder, result, whole);
    ir_build_branch(builder, rest);
    *builder = ir_at_end(otherwise);
    ir_build_store(builder, result, combine_by_scanning(self, value));
    ir_close_gap(builder, rest);
    return ir_build_load(builder, result);
}

/* ---- In local memory, where a shuffle would cost as much as all of this ---- */

static ir_value *slot(const ir_lanes *lanes, const ir_type *type, ir_value *lane) {
    ir_builder *builder = lanes->builder;
    ir_value *index = ir_build_binary(builder, SpvOpIAdd, lanes->start, lane);
    return ir_build_pointer_to(builder, type, ir_build_element(builder, lanes->slots, index));
}

/* Replaces each member's value by its result. */
static void combine_slots(const combination *self, const ir_type *type) {
    const ir_lanes *lanes = self->lanes;
    ir_builder *builder = lanes->builder;
    ir_value *none = ir_lanes_mask(lanes, 0, NULL), *total = ir_add_variable(builder->block->function, type);
    ir_build_store(builder, total, ir_identity_of(builder->module, self->op, type));
    ir_for left = ir_begin_for(builder, self->members, none);
    ir_value *place = slot(lanes, type, ir_lanes_lowest(lanes, left.value)), *before = ir_build_load(builder, total);
    ir_value *after = ir_build_combination(builder, self->op, before, ir_build_load(builder, place));
    ir_build_store(builder, total, after);
    if (self->how != SpvGroupOperationReduce)
        ir_build_store(builder, place, self->how == SpvGroupOperationInclusiveScan ? after : before);
    ir_end_for(builder, left, ir_lanes_without_lowest(lanes, left.value));
    if (self->how != SpvGroupOperationReduce) return;

    left = ir_begin_for(builder, self->members, none);
    place = slot(lanes, type, ir_lanes_lowest(lanes, left.value));
    ir_build_store(builder, place, ir_build_load(builder, total));
    ir_end_for(builder, left, ir_lanes_without_lowest(lanes, left.value));
}

/* A lane touches only its own slot, except between the two waits. So the next operation cannot overwrite a result. */
static ir_value *combine_in_memory(const combination *self, ir_value *value) {
    const ir_lanes *lanes = self->lanes;
    ir_builder *builder = lanes->builder;
    ir_build_store(builder, slot(lanes, value->type, lanes->lane), value);
    ir_lanes_synchronize(lanes);
    ir_block *rest = ir_open_gap(builder);
    ir_value *leads = ir_build_compare(builder, SpvOpIEqual, lanes->lane, ir_lanes_lowest(lanes, self->members));
    ir_block *after = ir_begin_if(builder, leads);
    combine_slots(self, value->type);
    ir_continue_in(builder, after);
    ir_close_gap(builder, rest);
    ir_lanes_synchronize(lanes);
    return ir_build_load(builder, slot(lanes, value->type, lanes->lane));
}

/* ---- Choosing ---- */

static ir_value *combine_scalar(const combination *self, ir_value *value) {
    const ir_lanes *lanes = self->lanes;
    if (self->cluster == 1) return combine_by_scanning(self, value);
    if (!lanes->warp) return combine_in_memory(self, value);
    if (self->how != SpvGroupOperationReduce) return combine_by_scanning(self, value);
    ir_op op = combinations[row_of(self->op)].non_uniform;
    if (!lanes->warp->has_reductions || value->type != lanes->lane->type || op == SpvOpGroupNonUniformIMul)
        return reduce_by_shuffles(self, value);
    ir_value *mask = ir_build_binary(lanes->builder, SpvOpShiftLeftLogical, self->members, lanes->first);
    ir_value *result = IR_BUILD(lanes->builder, IR_OP_WARP_REDUCE, value->type, mask, value);
    result->literal = op;
    return result;
}

ir_value *ir_lanes_combine(const ir_lanes *lanes, ir_op op, SpvGroupOperation how, uint32_t cluster, ir_value *value) {
    ir_builder *builder = lanes->builder;
    ir_value *start = ir_build_with_constant(builder, SpvOpBitwiseAnd, lanes->lane, ~(cluster - 1));
    combination self = {
        lanes, op, how == SpvGroupOperationClusteredReduce ? SpvGroupOperationReduce : how, cluster,
        ir_build_binary(builder, SpvOpBitwiseAnd, ir_lanes_mask(lanes, ir_mask(cluster), start), lanes->active)};
    ir_value *parts[16] = {0};
    for (uint32_t i = 0; i < ir_components(value->type); i++)
        parts[i] = combine_scalar(&self, ir_build_component(builder, value, i));
    return ir_build_vector(builder, value->type, parts);
}
