/* Writes sub-group instructions as operations on warps, where the driver's own will not do. */
#include "spirv/passes/groups/lanes.h"

/* A ballot is a vector of four words. */
static ir_value *word_of(const ir_lanes *lanes, ir_value *mask, uint64_t index) {
    if (32 * index >= mask->type->bits) return ir_constant_u32(lanes->builder->module, 0);
    if (index) mask = ir_build_with_constant(lanes->builder, SpvOpShiftRightLogical, mask, 32);
    return ir_build_resize(lanes->builder, lanes->lane->type, mask, false);
}

static ir_value *as_ballot(const ir_lanes *lanes, const ir_type *type, ir_value *mask) {
    ir_value *words[4];
    for (uint32_t i = 0; i < 4; i++) words[i] = word_of(lanes, mask, i);
    return ir_build_vector(lanes->builder, type, words);
}

static ir_value *as_mask(const ir_lanes *lanes, ir_value *ballot) {
    ir_builder *builder = lanes->builder;
    const ir_type *type = lanes->present->type;
    ir_value *mask = ir_build_resize(builder, type, ir_build_extract(builder, ballot, 0), false);
    if (type->bits == 32) return mask;
    ir_value *high = ir_build_resize(builder, type, ir_build_extract(builder, ballot, 1), false);
    return ir_build_binary(builder, SpvOpBitwiseOr, mask,
                           ir_build_with_constant(builder, SpvOpShiftLeftLogical, high, 32));
}

static ir_value *mask_built_in(const ir_lanes *lanes, SpvBuiltIn built_in) {
    ir_builder *builder = lanes->builder;
    ir_value *below = ir_lanes_below(lanes, false), *through = ir_lanes_below(lanes, true);
    switch (built_in) {
    case SpvBuiltInSubgroupLtMask: return below;
    case SpvBuiltInSubgroupLeMask: return through;
    case SpvBuiltInSubgroupEqMask: return ir_build_binary(builder, SpvOpBitwiseXor, through, below);
    case SpvBuiltInSubgroupGeMask: return ir_build_binary(builder, SpvOpBitwiseXor, lanes->present, below);
    default: return ir_build_binary(builder, SpvOpBitwiseXor, lanes->present, through);
    }
}

static ir_value *provide_built_in(const ir_lanes *lanes, const ir_value *built_in) {
    ir_builder *builder = lanes->builder;
    switch (built_in->literal) {
    case SpvBuiltInSubgroupSize: return lanes->size;
    case SpvBuiltInSubgroupMaxSize: return ir_constant_u32(builder->module, lanes->width);
    case SpvBuiltInNumSubgroups: return lanes->count;
    case SpvBuiltInSubgroupId: return lanes->id;
    case SpvBuiltInSubgroupLocalInvocationId: return lanes->lane;
    case SpvBuiltInNumEnqueuedSubgroups: {
        ir_value *total = ir_group_total(builder, SpvBuiltInEnqueuedWorkgroupSize);
        return ir_build_with_constant(
            builder, SpvOpUDiv, ir_build_with_constant(builder, SpvOpIAdd, total, lanes->width - 1), lanes->width);
    }
    default: return word_of(lanes, mask_built_in(lanes, (SpvBuiltIn)built_in->literal), built_in->operands[0]->literal);
    }
}

static ir_value *last_as_lane(const ir_lanes *lanes, const ir_value *instruction) {
    ir_value *last = ir_build_component(lanes->builder, instruction->operands[instruction->operand_count - 1], 0);
    return ir_build_resize(lanes->builder, lanes->lane->type, last, false);
}

static ir_value *inspect_ballot(const ir_lanes *lanes, const ir_value *instruction) {
    ir_builder *builder = lanes->builder;
    ir_value *whole = as_mask(lanes, instruction->operands[1]), *result;
    ir_value *mask = ir_build_binary(builder, SpvOpBitwiseAnd, whole, lanes->present);
    switch (instruction->op) {
    case SpvOpGroupNonUniformBallotFindLSB: result = ir_lanes_lowest(lanes, mask); break;
    case SpvOpGroupNonUniformBallotFindMSB: result = ir_lanes_highest(lanes, mask); break;
    case SpvOpGroupNonUniformBallotBitCount:
        if (instruction->literal != SpvGroupOperationReduce)
            mask = ir_build_binary(builder, SpvOpBitwiseAnd, mask,
                                   ir_lanes_below(lanes, instruction->literal == SpvGroupOperationInclusiveScan));
        result = IR_BUILD(builder, IR_STD(Popcount), mask->type, mask);
        break;
    case SpvOpGroupNonUniformInverseBallot: return ir_lanes_has(lanes, whole, lanes->lane);
    default: return ir_lanes_has(lanes, whole, last_as_lane(lanes, instruction));
    }
    return ir_build_resize(builder, instruction->type, result, false);
}

static ir_value *any_of(const ir_lanes *lanes, ir_value *predicate) {
    return ir_build_compare(lanes->builder, SpvOpINotEqual, ir_lanes_ballot(lanes, predicate),
                            ir_lanes_mask(lanes, 0, NULL));
}

static ir_value *all_of(const ir_lanes *lanes, ir_value *predicate) {
    return ir_build_compare(lanes->builder, SpvOpIEqual, ir_lanes_ballot(lanes, predicate), lanes->active);
}

static ir_value *all_equal(const ir_lanes *lanes, ir_value *value) {
    ir_builder *builder = lanes->builder;
    ir_op equal = ir_is(value->type, IR_FLOAT) ? SpvOpFOrdEqual
                  : ir_is(value->type, IR_INT) ? SpvOpIEqual
                                               : SpvOpLogicalEqual;
    ir_value *is_same =
        ir_build_compare(builder, equal, value, ir_lanes_shuffle(lanes, value, ir_lanes_lowest(lanes, lanes->active)));
    if (is_same->type->kind == IR_VECTOR) is_same = IR_BUILD(builder, SpvOpAll, is_same->type->element, is_same);
    return all_of(lanes, is_same);
}

static ir_value *shuffle_xor(const ir_lanes *lanes, const ir_value *shuffle, ir_value *value) {
    ir_value *source = ir_build_binary(lanes->builder, SpvOpBitwiseXor, lanes->lane, last_as_lane(lanes, shuffle));
    return ir_lanes_shuffle(lanes, value, source);
}

/* Intel's shifts read from two values laid end to end. */
static ir_value *shuffle_across(const ir_lanes *lanes, const ir_value *shuffle) {
    ir_builder *builder = lanes->builder;
    bool is_down = shuffle->op == SpvOpSubgroupShuffleDownINTEL;
    ir_value *source =
        ir_build_binary(builder, is_down ? SpvOpIAdd : SpvOpISub, lanes->lane, last_as_lane(lanes, shuffle));
    ir_value *own = ir_lanes_shuffle(lanes, shuffle->operands[!is_down], source);
    ir_value *other = ir_lanes_shuffle(lanes, shuffle->operands[is_down], source);
    ir_value *is_inside =
        ir_build_compare(builder, SpvOpULessThan, source, ir_constant_u32(builder->module, lanes->width));
    return ir_build_select(builder, is_inside, own, other);
}

static ir_value *access_block(const ir_lanes *lanes, const ir_value *access) {
    ir_builder *builder = lanes->builder;
    ir_value *base = access->operands[0], *data = access->operand_count > 1 ? access->operands[1] : NULL,
             *parts[16] = {0};
    const ir_type *type = data ? data->type : access->type;
    for (uint32_t i = 0; i < ir_components(type); i++) {
        ir_value *index = ir_build_with_constant(builder, SpvOpIAdd, lanes->lane, (uint64_t)i * lanes->width);
        ir_value *pointer = IR_BUILD(builder, SpvOpInBoundsPtrAccessChain, base->type, base, index);
        parts[i] = data ? ir_build_store(builder, pointer, ir_build_component(builder, data, i))
                        : ir_build_load(builder, pointer);
    }
    return data ? parts[0] : ir_build_vector(builder, type, parts);
}

static ir_value *combine(const ir_lanes *lanes, const ir_value *instruction) {
    uint64_t cluster = instruction->operand_count == 3 ? instruction->operands[2]->literal : lanes->width;
    if (!cluster || (cluster & (cluster - 1)) || cluster > lanes->width) {
        ir_refuse(lanes->builder->block->function, "reduces clusters of %llu work-items, but sub-groups here have %u",
                  (unsigned long long)cluster, lanes->width);
        cluster = 1;
    }
    return ir_lanes_combine(lanes, instruction->op, (SpvGroupOperation)instruction->literal, (uint32_t)cluster,
                            instruction->operands[1]);
}

static void provide_barrier(const ir_lanes *lanes, ir_value *barrier) {
    ir_value *scope = barrier->operands[1];
    bool stays_inside = scope->op == SpvOpConstant && scope->literal >= SpvScopeSubgroup;
    if (!stays_inside && !ir_is_zero(barrier->operands[2]))
        IR_BUILD(lanes->builder, SpvOpMemoryBarrier, NULL, scope, barrier->operands[2]);
    ir_lanes_synchronize(lanes);
    ir_remove(barrier);
}

static ir_value *provide_collective(const ir_lanes *lanes, ir_value *instruction) {
    ir_builder *builder = lanes->builder;
    ir_value *const *operands = instruction->operands;
    switch (instruction->op) {
    case SpvOpGroupAll:
    case SpvOpGroupNonUniformAll: return all_of(lanes, operands[1]);
    case SpvOpGroupAny:
    case SpvOpGroupNonUniformAny: return any_of(lanes, operands[1]);
    case SpvOpGroupNonUniformAllEqual: return all_equal(lanes, operands[1]);
    case SpvOpGroupNonUniformElect:
        return ir_build_compare(builder, SpvOpIEqual, lanes->lane, ir_lanes_lowest(lanes, lanes->active));
    case SpvOpGroupNonUniformBallot: return as_ballot(lanes, instruction->type, ir_lanes_ballot(lanes, operands[1]));
    case SpvOpGroupNonUniformBroadcastFirst:
        return ir_lanes_shuffle(lanes, operands[1], ir_lanes_lowest(lanes, lanes->active));
    case SpvOpGroupBroadcast:
    case SpvOpGroupNonUniformBroadcast:
    case SpvOpGroupNonUniformShuffle: return ir_lanes_shuffle(lanes, operands[1], last_as_lane(lanes, instruction));
    case SpvOpGroupNonUniformShuffleXor: return shuffle_xor(lanes, instruction, operands[1]);
    case SpvOpSubgroupShuffleINTEL: return ir_lanes_shuffle(lanes, operands[0], last_as_lane(lanes, instruction));
    case SpvOpSubgroupShuffleXorINTEL: return shuffle_xor(lanes, instruction, operands[0]);
    case SpvOpSubgroupShuffleUpINTEL:
    case SpvOpSubgroupShuffleDownINTEL: return shuffle_across(lanes, instruction);
    case SpvOpControlBarrier: provide_barrier(lanes, instruction); return NULL;
    default: return combine(lanes, instruction);
    }
}

typedef struct {
    const ir_warp *warp; /* NULL in a kernel that emulates it */
    ir_value *slots;
} provider;

/* Free lanes need not have come together again after a branch, so they are asked where they are only if nothing says
 * that all will come. */
static ir_value *find_active(const ir_lanes *lanes, const ir_value *instruction) {
    bool all_come = ir_describe_op(instruction->op)->uses == IR_USES_GROUPS || (instruction->flags & IR_WHOLE_GROUP);
    if (!all_come || !lanes->warp || !lanes->warp->has_free_lanes) return ir_lanes_here(lanes);
    return instruction->op == SpvOpControlBarrier ? lanes->present : ir_lanes_remaining(lanes);
}

static ir_value *provide(provider *self, ir_value *instruction, bool diverges) {
    ir_builder builder = ir_before(instruction);
    ir_lanes lanes = ir_find_lanes(&builder, self->warp, builder.block->function->sub_group_width);
    lanes.slots = self->slots;
    if (ir_describe_op(instruction->op)->uses & IR_USES_MATRICES) return NULL; /* a later pass has these */
    if (ir_describe_op(instruction->op)->uses & IR_USES_WARPS) return ir_lanes_expand(&lanes, instruction);
    switch (instruction->op) {
    case IR_OP_BUILT_IN: return provide_built_in(&lanes, instruction);
    case SpvOpGroupNonUniformInverseBallot:
    case SpvOpGroupNonUniformBallotBitExtract:
    case SpvOpGroupNonUniformBallotBitCount:
    case SpvOpGroupNonUniformBallotFindLSB:
    case SpvOpGroupNonUniformBallotFindMSB: return inspect_ballot(&lanes, instruction);
    case SpvOpSubgroupBlockReadINTEL:
    case SpvOpSubgroupBlockWriteINTEL: return access_block(&lanes, instruction);
    default:
        if (diverges) lanes.active = find_active(&lanes, instruction);
        return provide_collective(&lanes, instruction);
    }
}

/* Gives the mark `entered_apart` to the callees that a part of a sub-group may call. */
static void provide_in(provider *self, ir_function *function, uint32_t entered_apart) {
    const bool *diverges = ir_find_divergence(function, SpvScopeSubgroup, function->mark == entered_apart);
    IR_FOR_INSTRUCTIONS (call, function) {
        if (call->op == SpvOpFunctionCall && diverges[call->block->index]) call->callee->mark = entered_apart;
    }
    /* Backwards, so that an instruction is still in its first block when its turn comes. */
    ir_values found = ir_list_instructions(function, IR_USES_SUB_GROUPS);
    for (uint32_t i = found.count; i-- > 0;) {
        ir_value *replacement = provide(self, found.items[i], diverges[found.items[i]->block->index]);
        if (replacement) ir_replace(found.items[i], replacement);
    }
    ir_update_function(function);
    ir_order_blocks(function);
    ir_promote_variables(function);
}

/* The array is dropped again if nothing comes to use it. */
static ir_value *add_slots(const ir_function *kernel, uint32_t capacity) {
    uint32_t bits = 32;
    IR_FOR_INSTRUCTIONS (at, kernel) {
        if (ir_op_has(at->op, IR_OP_COLLECTIVE) && !ir_op_has(at->op, IR_OP_MOVES) && ir_scalar_of(at->type)->bits > 32)
            bits = 64;
    }
    return ir_add_local_array(kernel->module, ir_int_type(kernel->module, bits), capacity);
}

void ir_provide_sub_groups(ir_module *module, const ir_group_target *target) {
    uint32_t entered_apart = ir_new_mark(module);
    for (uint32_t i = 0; i < module->kernels.count; i++) {
        const ir_kernel *kernel = module->kernels.items[i];
        if (kernel->refusal || !kernel->function->emulates_warps) continue;
        provider self = {.slots = add_slots(kernel->function, ir_group_capacity(kernel, target->options->target))};
        provide_in(&self, kernel->function, entered_apart);
    }
    provider self = {.warp = ir_find_warp(target)};
    for (uint32_t i = module->functions.count; i-- > 0;) { /* callers first */
        ir_function *function = module->functions.items[i];
        if (function->sub_group_width && !function->emulates_warps && (function->uses & IR_USES_SUB_GROUPS))
            provide_in(&self, function, entered_apart);
    }
    ir_clean_up(module);
}
