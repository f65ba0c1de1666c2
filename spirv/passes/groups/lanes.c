/* Masks, shuffles and votes among the lanes of a sub-group. */
#include "spirv/passes/groups/lanes.h"
#include "spirv/passes/lower/lower.h"

static ir_value *number(const ir_lanes *lanes, uint32_t value) {
    return ir_constant_u32(lanes->builder->module, value);
}

const ir_type *ir_mask_type(ir_module *module, uint32_t width) {
    return ir_int_type(module, width > 32 ? 64 : 32);
}

static const ir_type *mask_type(const ir_lanes *lanes) {
    return ir_mask_type(lanes->builder->module, lanes->width);
}

static ir_value *shift(const ir_lanes *lanes, ir_op op, ir_value *mask, ir_value *distance) {
    if (ir_is_zero(distance)) return mask;
    return ir_build_binary(lanes->builder, op, mask, ir_build_resize(lanes->builder, mask->type, distance, false));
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

ir_value *ir_build_slot(ir_builder *builder, const ir_type *type, ir_value *array, ir_value *index) {
    ir_value *first = ir_build_pointer_to(builder, type, array);
    return IR_BUILD(builder, SpvOpInBoundsPtrAccessChain, first->type, first, index);
}

ir_value *ir_build_element(ir_builder *builder, ir_value *array, ir_value *index) {
    return ir_build_slot(builder, array->type->element->element, array, index);
}

ir_value *ir_add_local_array(ir_module *module, const ir_type *type, uint32_t length) {
    return ir_add_global(module, SpvStorageClassWorkgroup, ir_array_type(module, type, length));
}

/* Warps are cut from a work-group in the order of its linear index. What goes unused here is removed as dead code. */
ir_lanes ir_find_lanes(ir_builder *builder, const ir_warp *warp, uint32_t width) {
    ir_lanes lanes = {.builder = builder, .warp = warp, .width = width};
    lanes.index = ir_build_resize(builder, ir_int_type(builder->module, 32), ir_build_local_index(builder), false);
    lanes.total = ir_group_total(builder, SpvBuiltInWorkgroupSize);
    lanes.id = ir_build_with_constant(builder, SpvOpUDiv, lanes.index, width);
    lanes.count = ir_build_with_constant(builder, SpvOpUDiv,
                                         ir_build_with_constant(builder, SpvOpIAdd, lanes.total, width - 1), width);
    lanes.lane = ir_build_with_constant(builder, SpvOpBitwiseAnd, lanes.index, width - 1);
    lanes.start = ir_build_binary(builder, SpvOpISub, lanes.index, lanes.lane);
    lanes.first = warp && width < IR_WARP_SIZE
                      ? ir_build_with_constant(builder, SpvOpBitwiseAnd, lanes.index, IR_WARP_SIZE - width)
                      : number(&lanes, 0);
    ir_value *left = ir_build_binary(builder, SpvOpISub, lanes.total, lanes.start);
    lanes.size = width > 1 ? ir_build_with_constant(builder, IR_STD(UMin), left, width) : number(&lanes, 1);
    ir_value *absent = ir_build_binary(builder, SpvOpISub, number(&lanes, mask_type(&lanes)->bits), lanes.size);
    lanes.present = shift(&lanes, SpvOpShiftRightLogical, ir_lanes_mask(&lanes, UINT64_MAX, NULL), absent);
    lanes.active = lanes.present;
    return lanes;
}

/* ---- Masks ---- */

ir_value *ir_lanes_mask(const ir_lanes *lanes, uint64_t bits, ir_value *from_lane) {
    ir_value *mask = ir_constant(lanes->builder->module, mask_type(lanes), bits);
    return from_lane ? shift(lanes, SpvOpShiftLeftLogical, mask, from_lane) : mask;
}

ir_value *ir_lanes_below(const ir_lanes *lanes, bool with_own) {
    return ir_build_with_constant(lanes->builder, SpvOpISub, ir_lanes_mask(lanes, with_own ? 2 : 1, lanes->lane), 1);
}

ir_value *ir_lanes_has(const ir_lanes *lanes, ir_value *mask, ir_value *lane) {
    ir_value *bit = ir_build_binary(lanes->builder, SpvOpBitwiseAnd, mask, ir_lanes_mask(lanes, 1, lane));
    return ir_build_compare(lanes->builder, SpvOpINotEqual, bit, ir_lanes_mask(lanes, 0, NULL));
}

ir_value *ir_lanes_without(const ir_lanes *lanes, ir_value *mask, ir_value *others) {
    return ir_build_binary(lanes->builder, SpvOpBitwiseAnd, mask,
                           IR_BUILD(lanes->builder, SpvOpNot, others->type, others));
}

ir_value *ir_lanes_without_lowest(const ir_lanes *lanes, ir_value *mask) {
    return ir_build_binary(lanes->builder, SpvOpBitwiseAnd, mask,
                           ir_build_with_constant(lanes->builder, SpvOpISub, mask, 1));
}

ir_value *ir_lanes_lowest(const ir_lanes *lanes, ir_value *mask) {
    return ir_lanes_highest(lanes, ir_lanes_without(lanes, mask, ir_lanes_without_lowest(lanes, mask)));
}

ir_value *ir_lanes_highest(const ir_lanes *lanes, ir_value *mask) {
    ir_value *zeros = IR_BUILD(lanes->builder, IR_STD(Clz), mask->type, mask);
    return ir_build_binary(lanes->builder, SpvOpISub, number(lanes, mask->type->bits - 1),
                           ir_build_resize(lanes->builder, lanes->lane->type, zeros, false));
}

/* ---- Operations ---- */

static ir_value *from_warp_mask(const ir_lanes *lanes, ir_value *mask) {
    mask = shift(lanes, SpvOpShiftRightLogical, mask, lanes->first);
    return ir_build_binary(lanes->builder, SpvOpBitwiseAnd, mask, lanes->present);
}

static ir_value *active_in_warp(const ir_lanes *lanes) {
    return shift(lanes, SpvOpShiftLeftLogical, lanes->active, lanes->first);
}

ir_value *ir_lanes_here(const ir_lanes *lanes) {
    if (lanes->width == 1) return lanes->present;
    return from_warp_mask(lanes, ir_build(lanes->builder, IR_OP_WARP_ACTIVE, mask_type(lanes), 0, NULL));
}

static ir_value *count_votes(const ir_lanes *lanes, ir_value *vote) {
    if (lanes->width == 1) return vote;
    ir_value *mask = active_in_warp(lanes);
    return from_warp_mask(lanes, IR_BUILD(lanes->builder, IR_OP_WARP_BALLOT, mask->type, mask, vote));
}

ir_value *ir_lanes_ballot(const ir_lanes *lanes, ir_value *predicate) {
    return count_votes(lanes, ir_build_select(lanes->builder, predicate, number(lanes, 1), number(lanes, 0)));
}

ir_value *ir_lanes_remaining(const ir_lanes *lanes) {
    return count_votes(lanes, number(lanes, 1));
}

void ir_lanes_synchronize(const ir_lanes *lanes) {
    if (lanes->width == 1) return;
    ir_value *mask = active_in_warp(lanes);
    IR_BUILD(lanes->builder, IR_OP_WARP_SYNC, NULL, mask);
}

/* A warp moves 32 bits at a time. */
static ir_value *shuffle_in_warp(const ir_lanes *lanes, ir_value *value, ir_value *source) {
    ir_builder *builder = lanes->builder;
    const ir_type *type = value->type, *word = source->type;
    if (type == word)
        return IR_BUILD(builder, IR_OP_WARP_SHUFFLE, word, active_in_warp(lanes), value, source,
                        number(lanes, IR_WARP_SIZE));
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
