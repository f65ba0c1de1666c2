/* Provides work-group collectives, in local memory between barriers. Each sub-group leaves its total in a slot, and one
 * work-item scans the slots. That suits a CPU, which runs the work-items in turn anyway; on warps there are only 32. */
#include "spirv/passes/groups/lanes.h"

enum { LOCAL_FENCE = SpvMemorySemanticsSequentiallyConsistentMask | SpvMemorySemanticsWorkgroupMemoryMask };

typedef struct {
    const ir_warp *warp;
    uint32_t width, slot_count;
    bool leaves_core; /* the instructions that OpenCL C has, to the driver */
    ir_value *slots;  /* one array for the whole module, of 64-bit words */
    ir_table helpers;
} provider;

static ir_value *slot(ir_builder *builder, const provider *self, const ir_type *type, ir_value *index) {
    return ir_build_slot(builder, type, self->slots, index);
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
    ir_build_store_if(builder, is_last, slot(builder, self, type, lanes->id), inclusive);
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
    ir_build_store_if(builder, ir_build_compare(builder, SpvOpIEqual, lanes->index, source), place, value);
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
    ir_lanes lanes = ir_find_lanes(&builder, self->warp, self->width);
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

static bool is_for(const provider *self, const ir_value *instruction) {
    if (!(ir_instruction_uses(instruction) & IR_USES_WORK_GROUP_FUNCTIONS)) return false;
    return !self->leaves_core || ir_describe_op(instruction->op)->uses != IR_USES_GROUPS;
}

static ir_value *rewrite(ir_builder *builder, ir_value *collective, void *context) {
    provider *self = context;
    ir_module *module = builder->module;
    if (!is_for(self, collective)) return NULL;
    if (!self->slot_count) {
        ir_refuse(builder->block->function, "needs work-group functions (capability Groups)");
        return NULL;
    }
    if (!self->slots) self->slots = ir_add_local_array(module, ir_int_type(module, 64), self->slot_count);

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
    if (!vote->type->holds_bool || !is_for(context, vote)) return NULL;
    if (vote->op == SpvOpGroupBroadcast) return ir_build_on_integers(builder, vote, vote->op);
    bool is_all = vote->op == SpvOpGroupAll || vote->op == SpvOpGroupNonUniformAll;
    return ir_build_on_integers(builder, vote, is_all ? SpvOpGroupUMin : SpvOpGroupUMax);
}

void ir_provide_work_group_functions(ir_module *module, const ir_group_target *target) {
    const spirv_target *device = target->options->target;
    provider plain = {.width = 1, .slot_count = spirv_largest_group(device)}, usual = plain;
    if (target->warp.lower)
        usual =
            (provider){&target->warp, IR_WARP_SIZE, .slot_count = (plain.slot_count + IR_WARP_SIZE - 1) / IR_WARP_SIZE};
    /* The driver's own hold barriers, which the passes that move barriers would not see. */
    usual.leaves_core =
        (device->features & SPIRV_FEATURE_GROUP_COLLECTIVES) && !spirv_has_fault(device, SPIRV_FAULT_BARRIER_CHOICE);
    for (uint32_t i = 0, count = module->functions.count; i < count; i++) {
        ir_function *function = module->functions.items[i];
        ir_rewrite_function(function, vote_with_integers, function->emulates_warps ? &plain : &usual);
        ir_rewrite_function(function, rewrite, function->emulates_warps ? &plain : &usual);
    }
    ir_clean_up(module);
}
