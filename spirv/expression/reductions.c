/* What each reduction starts from, and how it combines two partial results. A NaN beats every number, and of two equal
 * values the lower index wins, so only the rounding of a sum depends on the order of combining. */
#include "spirv/expression/emitter.h"
#include "spirv/ir/fold.h"

#include <math.h>

static bool reduction_has_index(const term *reduction) {
    return reduction->literal == REDUCE_ARGMIN || reduction->literal == REDUCE_ARGMAX;
}

static bool seeks_least(const term *reduction) {
    return reduction->literal == REDUCE_MIN || reduction->literal == REDUCE_ARGMIN;
}

static uint64_t identity_bits(const term *reduction) {
    expression_type type = reduction->inputs[0]->type;
    if (reduction->literal == REDUCE_SUM) return 0;
    if (type_is_float(type)) return ir_float_bits(seeks_least(reduction) ? INFINITY : -INFINITY, type_bits(type));
    uint64_t greatest = ir_mask(type_bits(type) - type_is_signed(type));
    return seeks_least(reduction) ? greatest : ~greatest;
}

/* The index is -1, which as an unsigned number loses every tie. */
partial partial_of_nothing(const emitter *self, const term *reduction) {
    ir_value *value = ir_constant(self->module, emit_type(self, reduction->inputs[0]->type), identity_bits(reduction));
    return (partial){value, reduction_has_index(reduction) ? emit_u64(self, UINT64_MAX) : NULL};
}

static ir_value *beats(emitter *self, const term *reduction, ir_value *challenger, ir_value *holder) {
    static const op_family less = {SpvOpSLessThan, SpvOpULessThan, SpvOpFUnordLessThan};
    static const op_family greater = {SpvOpSGreaterThan, SpvOpUGreaterThan, SpvOpFUnordGreaterThan};
    ir_builder *builder = &self->builder;
    expression_type type = reduction->inputs[0]->type;
    ir_value *wins =
        ir_build_compare(builder, op_for(seeks_least(reduction) ? less : greater, type), challenger, holder);
    if (!type_is_float(type)) return wins;
    return ir_build_binary(builder, SpvOpLogicalAnd, wins, ir_build_compare(builder, SpvOpFOrdEqual, holder, holder));
}

partial partial_combine(emitter *self, const term *reduction, partial first, partial second) {
    ir_builder *builder = &self->builder;
    if (reduction->literal == REDUCE_SUM) {
        ir_op add = type_is_float(reduction->type) ? SpvOpFAdd : SpvOpIAdd;
        return (partial){ir_build_binary(builder, add, first.value, second.value), NULL};
    }
    ir_value *takes_second = beats(self, reduction, second.value, first.value), *index = NULL;
    if (reduction_has_index(reduction)) {
        ir_value *is_beaten = beats(self, reduction, first.value, second.value);
        ir_value *is_earlier = ir_build_compare(builder, SpvOpULessThan, second.index, first.index);
        ir_value *wins_tie = ir_build_binary(builder, SpvOpLogicalAnd, is_earlier,
                                             IR_BUILD(builder, SpvOpLogicalNot, is_beaten->type, is_beaten));
        takes_second = ir_build_binary(builder, SpvOpLogicalOr, takes_second, wins_tie);
        index = ir_build_select(builder, takes_second, second.index, first.index);
    }
    return (partial){ir_build_select(builder, takes_second, second.value, first.value), index};
}

partial partial_load(emitter *self, partial pointers) {
    ir_value *value = ir_build_load(&self->builder, pointers.value);
    return (partial){value, pointers.index ? ir_build_load(&self->builder, pointers.index) : NULL};
}

void partial_store(emitter *self, partial pointers, partial contents) {
    ir_build_store(&self->builder, pointers.value, contents.value);
    if (pointers.index) ir_build_store(&self->builder, pointers.index, contents.index);
}
