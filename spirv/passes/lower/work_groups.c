/* Provides work-group collectives, in local memory between barriers. Each sub-group leaves its total in a slot, and one
 * work-item scans the slots. That suits a CPU, which runs the work-items in turn anyway; on warps there are only 32. */
#include "spirv/passes/lower/lanes.h"
#include "spirv/passes/lower/lower.h"

enum { LOCAL_FENCE = SpvMemorySemanticsSequentiallyConsistentMask | SpvMemorySemanticsWorkgroupMemoryMask };

typedef struct {
    const ir_warp *warp;
    uint32_t width, slot_count;
    ir_value *slots; /* one array for the whole module, of 64-bit words */
    ir_table helpers;
} provider;

static ir_value *slot(ir_builder *builder, const provider *self, const ir_type *type, ir_value *index) {
    ir_value *first = ir_build_pointer_to(builder, type, self->slots);
    return IR_BUILD(builder, SpvOpInBoundsPtrAccessChain, first->type, first, index);
}

static void store_if(ir_builder *builder, ir_value *condition, ir_value *pointer, ir_value *value) {
    ir_block *after = ir_begin_if(builder, condition);
    ir_build_store(builder, pointer, value);
    ir_continue_in(builder, after);
}

static void scan_slots(const ir_lanes *lanes, const provider *self, ir_op op, const ir_type *type) {
    ir_builder *builder = lanes->builder;
    ir_value *zero = ir_constant_u32(builder->module, 0), *one = ir_constant_u32(builder->module, 1);
    ir_value *is_first = ir_build_compare(builder, SpvOpIEqual, lanes->index, zero);
    ir_value *has_several = ir_build_compare(builder, SpvOpUGreaterThan, lanes->count, one);
    ir_block *after = ir_begin_if(builder, ir_build_binary(builder, SpvOpLogicalAnd, is_first, has_several));
    ir_value *start = ir_build_load(builder, slot(builder, self, type, zero));
    ir_block *from[] = {builder->block, ir_add_block(builder->block->function)};
    ir_continue_in(builder, from[1]);

    ir_value *index = ir_build_phi(builder, 2, (ir_value *[]){one, one}, from);
    ir_value *sum = ir_build_phi(builder, 2, (ir_value *[]){start, start}, from);
    ir_value *place = slot(builder, self, type, index);
    sum->operands[1] = ir_build_combination(builder, op, sum, ir_build_load(builder, place));
    ir_build_store(builder, place, sum->operands[1]);
    index->operands[1] = ir_build_with_constant(builder, SpvOpIAdd, index, 1);
    ir_build_branch_if(builder, ir_build_compare(builder, SpvOpULessThan, index->operands[1], lanes->count), from[1],
                       after);
    builder->block = after;
}

static ir_value *combine(const ir_lanes *lanes, const provider *self, ir_op op, SpvGroupOperation how,
                         ir_value *value) {
    ir_builder *builder = lanes->builder;
    const ir_type *type = value->type;
    ir_value *zero = ir_constant_u32(builder->module, 0);
    ir_value *inclusive = ir_lanes_combine(lanes, op, SpvGroupOperationInclusiveScan, lanes->width, value);
    ir_value *is_last =
        ir_build_compare(builder, SpvOpIEqual, ir_build_with_constant(builder, SpvOpIAdd, lanes->lane, 1), lanes->size);
    store_if(builder, is_last, slot(builder, self, type, lanes->id), inclusive);
    ir_build_barrier(builder, LOCAL_FENCE);
    scan_slots(lanes, self, op, type);
    ir_build_barrier(builder, LOCAL_FENCE);

    ir_value *wanted =
        how == SpvGroupOperationReduce ? lanes->count : ir_build_with_constant(builder, IR_STD(UMax), lanes->id, 1);
    ir_value *earlier =
        ir_build_load(builder, slot(builder, self, type, ir_build_with_constant(builder, SpvOpISub, wanted, 1)));
    if (how == SpvGroupOperationReduce) return earlier;

    ir_value *own = inclusive, *is_in_first = ir_build_compare(builder, SpvOpIEqual, lanes->id, zero);
    if (how == SpvGroupOperationExclusiveScan) {
        ir_value *leads = ir_build_compare(builder, SpvOpIEqual, lanes->lane, zero);
        own = ir_lanes_shuffle(lanes, inclusive, ir_build_with_constant(builder, IR_STD(USub_sat), lanes->lane, 1));
        own = ir_build_select(builder, leads, ir_identity_of(builder->module, op, type), own);
    }
    return ir_build_select(builder, is_in_first, own, ir_build_combination(builder, op, earlier, own));
}

static ir_value *broadcast(const ir_lanes *lanes, const provider *self, ir_value *value, ir_value *source) {
    ir_builder *builder = lanes->builder;
    ir_value *place = slot(builder, self, value->type, ir_constant_u32(builder->module, 0));
    store_if(builder, ir_build_compare(builder, SpvOpIEqual, lanes->index, source), place, value);
    ir_build_barrier(builder, LOCAL_FENCE);
    return ir_build_load(builder, place);
}

/* It takes a scalar, and the linear index that a broadcast comes from. */
static ir_function *helper_for(ir_module *module, provider *self, ir_op op, SpvGroupOperation how,
                               const ir_type *type) {
    uint32_t key[] = {op, how, type->id};
    void **known = ir_table_slot(&module->arena, &self->helpers, key, sizeof key);
    if (*known) return *known;

    ir_function *function = *known = ir_new_function(module, type);
    ir_value *value = ir_add_parameter(function, type);
    ir_builder builder = ir_at_end(ir_add_block(function));
    ir_lanes lanes = ir_find_lanes(&builder, self->warp, self->width, true);
    ir_value *result = op == SpvOpGroupBroadcast
                           ? broadcast(&lanes, self, value, ir_add_parameter(function, lanes.index->type))
                           : combine(&lanes, self, op, how, value);
    ir_build_barrier(&builder, LOCAL_FENCE); /* before the slots are used again */
    ir_build_return(&builder, result);
    ir_order_blocks(function);
    return function;
}

static ir_value *linear_index(ir_builder *builder, ir_value *id) {
    const ir_type *word = ir_int_type(builder->module, 32);
    ir_value *index = ir_null(builder->module, word);
    for (uint32_t i = ir_components(id->type) < 3 ? ir_components(id->type) : 3; i-- > 0;) {
        ir_value *size = ir_build_built_in(builder, SpvBuiltInWorkgroupSize, ir_constant_u32(builder->module, i));
        ir_value *part = ir_build_resize(builder, word, ir_build_component(builder, id, i), false);
        index = ir_build_binary(builder, SpvOpIMul, index, ir_build_resize(builder, word, size, false));
        index = ir_build_binary(builder, SpvOpIAdd, index, part);
    }
    return index;
}

static ir_value *rewrite(ir_builder *builder, ir_value *collective, void *context) {
    provider *self = context;
    ir_module *module = builder->module;
    if (!ir_op_has(collective->op, IR_OP_COLLECTIVE) || (ir_instruction_uses(collective) & IR_USES_SUB_GROUPS))
        return NULL;
    if (!self->slot_count) {
        ir_refuse(builder->block->function, "needs work-group functions (capability Groups)");
        return NULL;
    }
    if (!self->slots)
        self->slots = ir_add_global(module, SpvStorageClassWorkgroup,
                                    ir_array_type(module, ir_int_type(module, 64), self->slot_count));

    const ir_type *type = collective->type;
    ir_function *helper =
        helper_for(module, self, collective->op, (SpvGroupOperation)collective->literal, ir_scalar_of(type));
    ir_value *value = collective->operands[1], *parts[16] = {0};
    ir_value *source = collective->op == SpvOpGroupBroadcast ? linear_index(builder, collective->operands[2]) : NULL;
    for (uint32_t i = 0; i < ir_components(type); i++)
        parts[i] = ir_build_call(builder, helper, (ir_value *[]){ir_build_component(builder, value, i), source});
    return ir_build_vector(builder, type, parts);
}

/* A Boolean has no form in memory that every driver takes. */
static ir_value *vote_with_integers(ir_builder *builder, ir_value *vote, void *context) {
    (void)context;
    bool is_vote = vote->op == SpvOpGroupAll || vote->op == SpvOpGroupAny || vote->op == SpvOpGroupBroadcast;
    if (!is_vote || !vote->type->holds_bool || vote->operands[0]->literal != SpvScopeWorkgroup) return NULL;
    const ir_type *words = ir_shaped_like(builder->module, ir_int_type(builder->module, 32), vote->type);
    ir_value *zero = ir_constant(builder->module, words, 0);
    ir_value *number = ir_build_select(builder, vote->operands[1], ir_constant(builder->module, words, 1), zero);
    ir_value *result = ir_build_copy(builder, vote);
    if (vote->op != SpvOpGroupBroadcast) result->op = vote->op == SpvOpGroupAll ? SpvOpGroupUMin : SpvOpGroupUMax;
    result->type = words;
    result->operands[1] = number;
    return ir_build_compare(builder, SpvOpINotEqual, result, zero);
}

void ir_provide_work_group_functions(ir_module *module, const spirv_target *target, const ir_warp *warp) {
    provider self = {.warp = warp, .width = warp ? warp->size : 1};
    self.slot_count = (spirv_largest_group(target) + self.width - 1) / self.width;
    ir_rewrite(module, vote_with_integers, NULL);
    ir_rewrite(module, rewrite, &self);
    ir_clean_up(module);
}
