/* Shuffles, votes, reductions and scans among the lanes of a sub-group. */
#include "spirv/passes/lower/lanes.h"
#include "spirv/ir/fold.h"
#include "spirv/passes/lower/lower.h"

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
    {SpvOpGroupAll, SpvOpGroupNonUniformLogicalAnd, SpvOpLogicalAnd},
    {SpvOpGroupAny, SpvOpGroupNonUniformLogicalOr, SpvOpLogicalOr},
    {SpvOpNop, SpvOpGroupNonUniformLogicalXor, SpvOpLogicalNotEqual},
    {SpvOpNop, SpvOpGroupNonUniformIMul, SpvOpIMul},
    {SpvOpNop, SpvOpGroupNonUniformFMul, SpvOpFMul},
    {SpvOpNop, SpvOpGroupNonUniformBitwiseAnd, SpvOpBitwiseAnd},
    {SpvOpNop, SpvOpGroupNonUniformBitwiseOr, SpvOpBitwiseOr},
    {SpvOpNop, SpvOpGroupNonUniformBitwiseXor, SpvOpBitwiseXor},
};

static ir_op operation_of(ir_op op) {
    for (size_t i = 0; i < IR_LENGTH(combinations); i++) {
        if (combinations[i].uniform == op || combinations[i].non_uniform == op) return combinations[i].operation;
    }
    return SpvOpNop;
}

ir_value *ir_build_combination(ir_builder *builder, ir_op op, ir_value *left, ir_value *right) {
    return ir_build_binary(builder, operation_of(op), left, right);
}

ir_value *ir_identity_of(ir_module *module, ir_op op, const ir_type *type) {
    uint32_t bits = ir_scalar_of(type)->bits;
    switch (operation_of(op)) {
    case IR_STD(UMin):
    case SpvOpBitwiseAnd:
    case SpvOpLogicalAnd: return ir_constant(module, type, UINT64_MAX);
    case IR_STD(SMin): return ir_constant(module, type, ir_mask(bits - 1));
    case IR_STD(SMax): return ir_constant(module, type, ~ir_mask(bits - 1));
    case IR_STD(Fmin): return ir_constant(module, type, ir_float_bits(INFINITY, bits));
    case IR_STD(Fmax): return ir_constant(module, type, ir_float_bits(-INFINITY, bits));
    case SpvOpFMul: return ir_constant(module, type, ir_float_bits(1, bits));
    case SpvOpIMul: return ir_constant(module, type, 1);
    default: return ir_constant(module, type, 0);
    }
}

static ir_value *number(const ir_lanes *lanes, uint32_t value) {
    return ir_constant_u32(lanes->builder->module, value);
}

ir_value *ir_group_total(ir_builder *builder, SpvBuiltIn size) {
    ir_value *total = NULL;
    for (uint32_t i = 0; i < 3; i++) {
        ir_value *extent = ir_build_built_in(builder, size, ir_constant_u32(builder->module, i));
        extent = ir_build_resize(builder, ir_int_type(builder->module, 32), extent, false);
        total = total ? ir_build_binary(builder, SpvOpIMul, total, extent) : extent;
    }
    return total;
}

static ir_value *from_warp_mask(const ir_lanes *lanes, ir_value *mask) {
    mask = ir_build_binary(lanes->builder, SpvOpShiftRightLogical, mask, lanes->first);
    return ir_build_binary(lanes->builder, SpvOpBitwiseAnd, mask, lanes->present);
}

static ir_value *active_in_warp(const ir_lanes *lanes) {
    return ir_build_binary(lanes->builder, SpvOpShiftLeftLogical, lanes->active, lanes->first);
}

/* Warps are cut from a work-group in the order of its linear index. What goes unused here is removed as dead code. */
ir_lanes ir_find_lanes(ir_builder *builder, const ir_warp *warp, uint32_t width, bool is_uniform) {
    const ir_type *word = ir_int_type(builder->module, 32);
    ir_lanes lanes = {.builder = builder, .warp = warp, .width = width, .is_uniform = is_uniform};
    lanes.index = ir_build_resize(builder, word, ir_build_local_index(builder), false);
    lanes.total = ir_group_total(builder, SpvBuiltInWorkgroupSize);
    lanes.id = ir_build_with_constant(builder, SpvOpUDiv, lanes.index, width);
    lanes.count = ir_build_with_constant(builder, SpvOpUDiv,
                                         ir_build_with_constant(builder, SpvOpIAdd, lanes.total, width - 1), width);
    if (width == 1) {
        lanes.lane = lanes.first = number(&lanes, 0);
        lanes.size = lanes.present = lanes.active = number(&lanes, 1);
        return lanes;
    }
    lanes.lane = ir_build_with_constant(builder, SpvOpBitwiseAnd, lanes.index, width - 1);
    lanes.first = ir_build_with_constant(builder, SpvOpBitwiseAnd, lanes.index, warp->size - width);
    ir_value *left =
        ir_build_binary(builder, SpvOpISub, lanes.total, ir_build_with_constant(builder, SpvOpIMul, lanes.id, width));
    lanes.size = ir_build_with_constant(builder, IR_STD(UMin), left, width);
    ir_value *absent = ir_build_binary(builder, SpvOpISub, number(&lanes, 32), lanes.size);
    lanes.present = ir_build_binary(builder, SpvOpShiftRightLogical, number(&lanes, UINT32_MAX), absent);
    lanes.active =
        is_uniform ? lanes.present : from_warp_mask(&lanes, ir_build_intrinsic(builder, &warp->active, word, 0, NULL));
    return lanes;
}

ir_value *ir_lanes_below(const ir_lanes *lanes, bool with_own) {
    ir_value *next =
        ir_build_binary(lanes->builder, SpvOpShiftLeftLogical, number(lanes, with_own ? 2 : 1), lanes->lane);
    return ir_build_with_constant(lanes->builder, SpvOpISub, next, 1);
}

/* -1 for an empty mask. */
ir_value *ir_lanes_highest(const ir_lanes *lanes, ir_value *mask) {
    return ir_build_binary(lanes->builder, SpvOpISub, number(lanes, 31),
                           IR_BUILD(lanes->builder, IR_STD(Clz), mask->type, mask));
}

ir_value *ir_lanes_ballot(const ir_lanes *lanes, ir_value *predicate) {
    if (lanes->width == 1) return ir_build_select(lanes->builder, predicate, number(lanes, 1), number(lanes, 0));
    ir_value *mask = active_in_warp(lanes);
    return from_warp_mask(lanes, ir_build_intrinsic(lanes->builder, &lanes->warp->ballot, mask->type, 2,
                                                    (ir_value *[]){mask, predicate}));
}

void ir_lanes_synchronize(const ir_lanes *lanes) {
    if (lanes->width > 1)
        ir_build_intrinsic(lanes->builder, &lanes->warp->barrier, NULL, 1, (ir_value *[]){active_in_warp(lanes)});
}

/* A warp moves 32 bits at a time. */
static ir_value *shuffle_in_warp(const ir_lanes *lanes, ir_value *value, ir_value *source) {
    ir_builder *builder = lanes->builder;
    const ir_type *type = value->type, *word = source->type;
    if (type == word)
        return ir_build_intrinsic(builder, &lanes->warp->shuffle, word, 3,
                                  (ir_value *[]){active_in_warp(lanes), value, source});
    if (type->kind == IR_VECTOR) {
        ir_value *parts[16];
        for (uint32_t i = 0; i < ir_components(type); i++)
            parts[i] = shuffle_in_warp(lanes, ir_build_extract(builder, value, i), source);
        return ir_build_vector(builder, type, parts);
    }
    if (type->kind == IR_BOOL) {
        ir_value *moved =
            shuffle_in_warp(lanes, ir_build_select(builder, value, number(lanes, 1), number(lanes, 0)), source);
        return ir_build_compare(builder, SpvOpINotEqual, moved, number(lanes, 0));
    }
    if (type->bits == 64) {
        ir_value *halves = ir_build_bitcast(builder, ir_vector_type(builder->module, word, 2), value);
        return ir_build_bitcast(builder, type, shuffle_in_warp(lanes, halves, source));
    }
    const ir_type *integer = ir_int_type(builder->module, type->bits);
    ir_value *moved = shuffle_in_warp(
        lanes, ir_build_resize(builder, word, ir_build_bitcast(builder, integer, value), false), source);
    return ir_build_bitcast(builder, type, ir_build_resize(builder, integer, moved, false));
}

ir_value *ir_lanes_shuffle(const ir_lanes *lanes, ir_value *value, ir_value *from_lane) {
    if (lanes->width == 1) return value;
    ir_value *source = ir_build_with_constant(lanes->builder, SpvOpBitwiseAnd, from_lane, lanes->width - 1);
    return shuffle_in_warp(lanes, value, ir_build_binary(lanes->builder, SpvOpBitwiseOr, source, lanes->first));
}

static ir_value *exists(const ir_lanes *lanes, ir_value *lane) {
    return ir_build_compare(lanes->builder, SpvOpSGreaterThanEqual, lane, number(lanes, 0));
}

static bool is_dense(const ir_lanes *lanes, uint32_t cluster) {
    return lanes->is_uniform && cluster == lanes->width;
}

/* Each step doubles the lanes that a partial result covers. `behind` is the lane just before them, or negative. */
static ir_value *scan(const ir_lanes *lanes, ir_op op, uint32_t cluster, ir_value *value, ir_value *behind) {
    ir_builder *builder = lanes->builder;
    for (uint32_t covered = 1; covered < cluster; covered *= 2) {
        ir_value *has_more = exists(lanes, behind), *source = ir_build_select(builder, has_more, behind, lanes->lane);
        ir_value *joined = ir_build_combination(builder, op, ir_lanes_shuffle(lanes, value, source), value);
        value = ir_build_select(builder, has_more, joined, value);
        behind = is_dense(lanes, cluster) ? ir_build_with_constant(builder, SpvOpISub, behind, covered)
                                          : ir_lanes_shuffle(lanes, behind, source);
    }
    return value;
}

ir_value *ir_lanes_combine(const ir_lanes *lanes, ir_op op, SpvGroupOperation how, uint32_t cluster, ir_value *value) {
    ir_builder *builder = lanes->builder;
    ir_value *start = ir_build_with_constant(builder, SpvOpBitwiseAnd, lanes->lane, ~(cluster - 1));
    ir_value *members =
        ir_build_binary(builder, SpvOpShiftLeftLogical, number(lanes, (uint32_t)ir_mask(cluster)), start);
    members = ir_build_binary(builder, SpvOpBitwiseAnd, members, lanes->active);
    ir_value *previous =
        is_dense(lanes, cluster)
            ? ir_build_with_constant(builder, SpvOpISub, lanes->lane, 1)
            : ir_lanes_highest(lanes, ir_build_binary(builder, SpvOpBitwiseAnd, members, ir_lanes_below(lanes, false)));
    ir_value *inclusive = scan(lanes, op, cluster, value, previous);
    if (how == SpvGroupOperationInclusiveScan) return inclusive;
    if (how != SpvGroupOperationExclusiveScan)
        return ir_lanes_shuffle(lanes, inclusive, ir_lanes_highest(lanes, members));

    ir_value *has_previous = exists(lanes, previous);
    ir_value *before =
        ir_lanes_shuffle(lanes, inclusive, ir_build_select(builder, has_previous, previous, lanes->lane));
    return ir_build_select(builder, has_previous, before, ir_identity_of(builder->module, op, value->type));
}
