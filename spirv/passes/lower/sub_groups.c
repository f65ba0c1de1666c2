/* Provides sub-groups where the driver does not: on the hardware's warps, or as sub-groups of one work-item, which
 * OpenCL allows and which no control flow can get wrong. */
#include "spirv/passes/lower/lanes.h"
#include "spirv/passes/lower/lower.h"

static ir_value *as_ballot(const ir_lanes *lanes, ir_value *mask) {
    ir_value *zero = ir_null(lanes->builder->module, mask->type);
    return IR_BUILD(lanes->builder, SpvOpCompositeConstruct, ir_vector_type(lanes->builder->module, mask->type, 4),
                    mask, zero, zero, zero);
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
    default:
        return built_in->operands[0]->literal ? ir_constant_u32(builder->module, 0)
                                              : mask_built_in(lanes, (SpvBuiltIn)built_in->literal);
    }
}

static ir_value *lowest(const ir_lanes *lanes, ir_value *mask) {
    ir_value *negated = IR_BUILD(lanes->builder, SpvOpSNegate, mask->type, mask);
    return ir_lanes_highest(lanes, ir_build_binary(lanes->builder, SpvOpBitwiseAnd, mask, negated));
}

static ir_value *last_as_lane(const ir_lanes *lanes, const ir_value *instruction) {
    ir_value *last = ir_build_component(lanes->builder, instruction->operands[instruction->operand_count - 1], 0);
    return ir_build_resize(lanes->builder, lanes->lane->type, last, false);
}

static ir_value *inspect_ballot(const ir_lanes *lanes, const ir_value *instruction) {
    ir_builder *builder = lanes->builder;
    ir_value *whole = ir_build_extract(builder, instruction->operands[1], 0), *result;
    ir_value *mask = ir_build_binary(builder, SpvOpBitwiseAnd, whole, lanes->present);
    switch (instruction->op) {
    case SpvOpGroupNonUniformBallotFindLSB: result = lowest(lanes, mask); break;
    case SpvOpGroupNonUniformBallotFindMSB: result = ir_lanes_highest(lanes, mask); break;
    case SpvOpGroupNonUniformBallotBitCount:
        if (instruction->literal != SpvGroupOperationReduce)
            mask = ir_build_binary(builder, SpvOpBitwiseAnd, mask,
                                   ir_lanes_below(lanes, instruction->literal == SpvGroupOperationInclusiveScan));
        result = IR_BUILD(builder, IR_STD(Popcount), mask->type, mask);
        break;
    default:
        result = instruction->op == SpvOpGroupNonUniformInverseBallot ? lanes->lane : last_as_lane(lanes, instruction);
        result = ir_build_with_constant(builder, SpvOpBitwiseAnd,
                                        ir_build_binary(builder, SpvOpShiftRightLogical, whole, result), 1);
        return ir_build_compare(builder, SpvOpINotEqual, result, ir_constant_u32(builder->module, 0));
    }
    return ir_build_resize(builder, instruction->type, result, false);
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
        ir_build_compare(builder, equal, value, ir_lanes_shuffle(lanes, value, lowest(lanes, lanes->active)));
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

static ir_value *provide_collective(const ir_lanes *lanes, const ir_value *instruction) {
    ir_builder *builder = lanes->builder;
    ir_value *const *operands = instruction->operands;
    switch (instruction->op) {
    case SpvOpGroupAll:
    case SpvOpGroupNonUniformAll: return all_of(lanes, operands[1]);
    case SpvOpGroupAny:
    case SpvOpGroupNonUniformAny:
        return ir_build_compare(builder, SpvOpINotEqual, ir_lanes_ballot(lanes, operands[1]),
                                ir_constant_u32(builder->module, 0));
    case SpvOpGroupNonUniformAllEqual: return all_equal(lanes, operands[1]);
    case SpvOpGroupNonUniformElect:
        return ir_build_compare(builder, SpvOpIEqual, lanes->lane, lowest(lanes, lanes->active));
    case SpvOpGroupNonUniformBallot: return as_ballot(lanes, ir_lanes_ballot(lanes, operands[1]));
    case SpvOpGroupNonUniformInverseBallot:
    case SpvOpGroupNonUniformBallotBitExtract:
    case SpvOpGroupNonUniformBallotBitCount:
    case SpvOpGroupNonUniformBallotFindLSB:
    case SpvOpGroupNonUniformBallotFindMSB: return inspect_ballot(lanes, instruction);
    case SpvOpGroupNonUniformBroadcastFirst: return ir_lanes_shuffle(lanes, operands[1], lowest(lanes, lanes->active));
    case SpvOpGroupBroadcast:
    case SpvOpGroupNonUniformBroadcast:
    case SpvOpGroupNonUniformShuffle: return ir_lanes_shuffle(lanes, operands[1], last_as_lane(lanes, instruction));
    case SpvOpGroupNonUniformShuffleXor: return shuffle_xor(lanes, instruction, operands[1]);
    case SpvOpSubgroupShuffleINTEL: return ir_lanes_shuffle(lanes, operands[0], last_as_lane(lanes, instruction));
    case SpvOpSubgroupShuffleXorINTEL: return shuffle_xor(lanes, instruction, operands[0]);
    case SpvOpSubgroupShuffleUpINTEL:
    case SpvOpSubgroupShuffleDownINTEL: return shuffle_across(lanes, instruction);
    case SpvOpSubgroupBlockReadINTEL:
    case SpvOpSubgroupBlockWriteINTEL: return access_block(lanes, instruction);
    default: return combine(lanes, instruction);
    }
}

static void provide_barrier(const ir_lanes *lanes, ir_value *barrier) {
    ir_value *scope = barrier->operands[1];
    bool stays_inside = scope->op == SpvOpConstant && scope->literal >= SpvScopeSubgroup;
    if (!stays_inside && !ir_is_zero(barrier->operands[2]))
        IR_BUILD(lanes->builder, SpvOpMemoryBarrier, NULL, scope, barrier->operands[2]);
    ir_lanes_synchronize(lanes);
    ir_remove(barrier);
}

typedef struct {
    const ir_warp *warp;
    uint32_t width;
    uint32_t converged; /* the mark of the blocks that every work-item runs exactly once */
} provider;

/* In reverse postorder, a block is converged if no branch jumps over it in either direction, and no return precedes it.
 */
static void mark_converged_blocks(const ir_function *function, uint32_t converged) {
    ir_block *const *blocks = function->blocks.items;
    uint32_t count = function->blocks.count, furthest = 0, earliest = count;
    for (uint32_t i = 0; i < count; i++) {
        const ir_value *last = blocks[i]->last;
        if (furthest <= i) blocks[i]->mark = converged;
        if (!last->target_count) furthest = count;
        for (uint32_t t = 0; t < last->target_count; t++) {
            if (last->targets[t]->index > furthest) furthest = last->targets[t]->index;
        }
    }
    for (uint32_t i = count; i-- > 0;) {
        const ir_value *last = blocks[i]->last;
        for (uint32_t t = 0; t < last->target_count; t++) {
            if (last->targets[t]->index < earliest) earliest = last->targets[t]->index;
        }
        if (earliest <= i) blocks[i]->mark = 0;
    }
}

/* A warp need not have reconverged after a branch, so its mask of active lanes is used only in blocks that this does
 * not mark. */
static uint32_t mark_converged(ir_module *module) {
    uint32_t converged = ir_new_mark(module), divergent = ir_new_mark(module);
    for (uint32_t i = module->functions.count; i-- > 0;) {
        const ir_function *function = module->functions.items[i];
        if (function->mark != divergent) mark_converged_blocks(function, converged);
        IR_FOR_INSTRUCTIONS (call, function) {
            if (call->op == SpvOpFunctionCall && call->block->mark != converged) call->callee->mark = divergent;
        }
    }
    return converged;
}

static ir_value *rewrite(ir_builder *builder, ir_value *instruction, void *context) {
    const provider *self = context;
    ir_op op = instruction->op;
    if (!(ir_instruction_uses(instruction) & IR_USES_SUB_GROUPS) || op == SpvOpGroupAsyncCopy ||
        op == SpvOpGroupWaitEvents)
        return NULL;
    bool is_uniform =
        op == IR_OP_BUILT_IN || ir_describe_op(op)->uses == IR_USES_GROUPS || builder->block->mark == self->converged;
    ir_lanes lanes = ir_find_lanes(builder, self->warp, self->width, is_uniform);
    if (op == IR_OP_BUILT_IN) return provide_built_in(&lanes, instruction);
    if (op != SpvOpControlBarrier) return provide_collective(&lanes, instruction);
    provide_barrier(&lanes, instruction);
    return NULL;
}

void ir_provide_sub_groups(ir_module *module, const spirv_options *options, const ir_warp *warp) {
    ir_choose_sub_group_sizes(module, options, warp);
    if (!(ir_module_uses(module) & IR_USES_SUB_GROUPS)) return;
    provider self = {warp, .converged = mark_converged(module)};
    for (uint32_t i = 0; i < module->functions.count; i++) {
        ir_function *function = module->functions.items[i];
        self.width = function->sub_group_width;
        if (self.width) ir_rewrite_function(function, rewrite, &self);
    }
    ir_clean_up(module);
}
