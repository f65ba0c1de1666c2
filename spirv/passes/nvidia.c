/* Works around the compiler of NVIDIA's OpenCL driver (NVVM 7.0.1, in driver 580). */
#include "spirv/passes/carried.h"
#include "spirv/passes/passes.h"

enum { LEAST_TRIPS = 128, MOST_UNROLLED_INSTRUCTIONS = 512, LARGEST_FACTOR = 16, DRIVERS_FACTOR = 4 };

/* When a quotient of vectors is shuffled, the compiler may make the unused components of its divisor undefined, and
 * then takes the whole quotient for undefined. */
static ir_value *divide_by_component(ir_builder *builder, ir_value *division, void *context) {
    (void)context;
    ir_op op = division->op;
    bool divides = op == SpvOpUDiv || op == SpvOpSDiv || op == SpvOpUMod || op == SpvOpSRem;
    if (!divides || division->type->kind != IR_VECTOR) return NULL;
    ir_value *parts[16];
    uint32_t count = ir_components(division->type);
    for (uint32_t i = 0; i < count; i++) {
        ir_value *dividend = ir_build_extract(builder, division->operands[0], i);
        parts[i] = ir_build_binary(builder, op, dividend, ir_build_extract(builder, division->operands[1], i));
    }
    return ir_build(builder, SpvOpCompositeConstruct, division->type, count, parts);
}

/* The assembler folds this conversion into one from a float before it, and so loses that one's lower limit of 0. */
static ir_value *saturate_by_minimum(ir_builder *builder, ir_value *conversion, void *context) {
    (void)context;
    if (conversion->op != SpvOpSatConvertUToS) return NULL;
    ir_value *operand = conversion->operands[0];
    uint32_t bits = ir_scalar_of(conversion->type)->bits;
    if (bits <= ir_scalar_of(operand->type)->bits)
        operand = ir_build_with_constant(builder, IR_STD(UMin), operand, ir_mask(bits - 1));
    return ir_build_resize(builder, conversion->type, operand, false);
}

/* Producers narrow a vector's component to a byte by seeing the vector as bytes. The compiler then takes that byte with
 * its neighbour still attached, and may leave out a later extension of the sign. */
static ir_value *shift_byte_out(ir_builder *builder, ir_value *extract, void *context) {
    (void)context;
    if (extract->op != SpvOpCompositeExtract || extract->type != ir_int_type(builder->module, 8)) return NULL;
    const ir_value *bytes = extract->operands[0];
    if (bytes->op != SpvOpBitcast || bytes->operands[0]->type->kind != IR_VECTOR) return NULL;
    ir_value *whole = bytes->operands[0];
    uint32_t bits = whole->type->element->bits;
    uint64_t first_bit = 8 * extract->indices[0];
    ir_value *part = ir_build_extract(builder, whole, first_bit / bits);
    part = ir_build_bitcast(builder, ir_int_type(builder->module, bits), part);
    part = ir_build_with_constant(builder, SpvOpShiftRightLogical, part, first_bit % bits);
    return ir_build_resize(builder, extract->type, part, false);
}

static bool may_become_negation(const ir_value *instruction) {
    if (!ir_is(instruction->type, IR_INT) || ir_scalar_of(instruction->type)->bits != 16) return false;
    switch (instruction->op) {
    case SpvOpSNegate:
    case SpvOpIMul:
    case SpvOpNot:        /* ~x + 1 */
    case SpvOpBitwiseXor: /* the same, and (x + sign) ^ sign */
    case IR_STD(SAbs): return true;
    case SpvOpISub: return !ir_is_constant(instruction->operands[1]);
    case SpvOpUConvert:
    case SpvOpSConvert:
        return ir_scalar_of(instruction->operands[0]->type)->bits > 16 && !(instruction->flags & IR_SATURATED);
    default: return false;
    }
}

static ir_value *build_component(ir_builder *builder, ir_value *whole, uint32_t index) {
    return whole->type->kind == IR_VECTOR ? ir_build_extract(builder, whole, index) : whole;
}

/* A component of the result, before it is cut to 16 bits. */
static ir_value *build_wide_component(ir_builder *builder, const ir_value *instruction, uint32_t index) {
    if (ir_op_has(instruction->op, IR_OP_CONVERTS)) return build_component(builder, instruction->operands[0], index);
    const ir_type *word = ir_int_type(builder->module, 32);
    ir_value *operands[2] = {NULL};
    for (uint32_t i = 0; i < instruction->operand_count; i++)
        operands[i] = ir_build_resize(builder, word, build_component(builder, instruction->operands[i], index), true);
    return ir_build(builder, instruction->op, word, instruction->operand_count, operands);
}

/* The assembler takes the 16-bit negation or magnitude of -32768 for +32768. So whatever the optimiser could turn into
 * one is done in 32 bits, and is narrowed where the optimiser cannot follow. */
static ir_value *negate_in_32_bits(ir_builder *builder, ir_value *instruction, void *context) {
    (void)context;
    if (!may_become_negation(instruction)) return NULL;
    const ir_type *type = instruction->type;
    ir_value *parts[16];
    for (uint32_t i = 0; i < ir_components(type); i++) {
        ir_value *wide = build_wide_component(builder, instruction, i);
        ir_op narrow = wide->type->bits == 32 ? IR_OP_NARROW_INT : IR_OP_NARROW_LONG;
        parts[i] = IR_BUILD(builder, narrow, ir_scalar_of(type), wide);
    }
    if (type->kind != IR_VECTOR) return parts[0];
    return ir_build(builder, SpvOpCompositeConstruct, type, ir_components(type), parts);
}

/* Of a loop of one block that counts up to a constant, to within one; otherwise 0. */
static uint64_t count_trips(const ir_block *loop) {
    const ir_value *test = loop->last->operands[0];
    if (test->operand_count != 2 || test->operands[1]->op != SpvOpConstant) return 0;
    const ir_value *counter = test->operands[0]->op == SpvOpIAdd ? test->operands[0]->operands[0] : test->operands[0];
    if (counter->op != SpvOpPhi || counter->block != loop || counter->operand_count != 2) return 0;
    bool enters_first = counter->targets[0] != loop;
    const ir_value *start = counter->operands[!enters_first], *next = counter->operands[enters_first];
    if (start->op != SpvOpConstant || next->op != SpvOpIAdd || next->operands[0] != counter ||
        next->operands[1]->op != SpvOpConstant)
        return 0;
    uint64_t step = next->operands[1]->literal, end = test->operands[1]->literal;
    return step && end > start->literal ? (end - start->literal) / step + (test->operands[0] == counter) : 0;
}

/* The instructions of a block that only computes on a tile of local memory; otherwise 0. */
static uint32_t measure_tile_loop(const ir_block *loop) {
    uint32_t size = 0;
    bool reads_tile = false;
    for (const ir_value *at = loop->first; at != loop->last; at = at->next, size++) {
        if (at->op == SpvOpLoad && ir_points_to(at->operands[0]->type, SpvStorageClassWorkgroup))
            reads_tile = true;
        else if (ir_op_has(at->op, IR_OP_READS | IR_OP_WRITES | IR_OP_EFFECT))
            return 0;
    }
    return reads_tile ? size : 0;
}

/* A producer turns `a * b + c` into a call, which the compiler counts as larger, and so it unrolls such a loop less
 * than it would the source. A long loop over a tile depends on unrolling to hide the latency of its loads. */
static void hint_unrolling(ir_block *loop) {
    const ir_value *last = loop->last;
    if (loop->unroll || last->op != SpvOpBranchConditional || (last->targets[0] != loop && last->targets[1] != loop))
        return;
    uint64_t trips = count_trips(loop);
    uint32_t size = measure_tile_loop(loop);
    if (trips < LEAST_TRIPS || !size) return;
    for (uint32_t factor = LARGEST_FACTOR; factor > DRIVERS_FACTOR && !loop->unroll; factor /= 2)
        if (trips % factor == 0 && size <= MOST_UNROLLED_INSTRUCTIONS / factor) loop->unroll = factor;
}

/* The assembler keeps a variable once for the warp if it finds that all work-items change it together. It concludes
 * that of any block on every way out of a loop, even if some work-items go round without passing through it. */
static bool may_skip_its_test(const ir_block *header, const ir_loop *loop, uint32_t affected) {
    (void)affected;
    if (loop->latch_leaves) return false;
    if (!loop->latch || header->last->op != SpvOpBranchConditional) return true;

    /* If one target is the only way to the latch, the other leaves the loop. */
    for (uint32_t i = 0; i < header->last->target_count; i++) {
        const ir_block *body = header->last->targets[i];
        if (body->predecessors.count == 1 && ir_dominates(body, loop->latch)) return false;
    }
    return true;
}

static ir_value *build_lane_zero(ir_builder *builder) {
    return ir_build(builder, IR_OP_LANE_ZERO, ir_int_type(builder->module, 32), 0, NULL);
}

void ir_suit_nvidia(ir_module *module) {
    ir_rewrite(module, divide_by_component, NULL);
    ir_rewrite(module, saturate_by_minimum, NULL);
    ir_rewrite(module, shift_byte_out, NULL);
    ir_rewrite(module, negate_in_32_bits, NULL);
    for (uint32_t f = 0; f < module->functions.count; f++) {
        const ir_blocks *blocks = &module->functions.items[f]->blocks;
        for (uint32_t b = 0; b < blocks->count; b++) hint_unrolling(blocks->items[b]);
    }
    /* The warp's shared registers can only count and hold addresses. */
    ir_unshare_loop_variables(module,
                              &(ir_sharing_fault){may_skip_its_test, build_lane_zero, .spares_floats_and_bools = true});
}
