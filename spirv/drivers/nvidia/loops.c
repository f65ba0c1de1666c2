/* Loops that NVIDIA's compiler unrolls too little, or whose variables it wrongly keeps once for a warp. */
#include "spirv/drivers/loop_variables.h"
#include "spirv/drivers/nvidia/nvidia.h"

enum { LEAST_TRIPS = 128, MOST_UNROLLED_INSTRUCTIONS = 512, LARGEST_FACTOR = 16, DRIVERS_FACTOR = 4 };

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

void nvidia_hint_unrolling(ir_module *module) {
    for (uint32_t f = 0; f < module->functions.count; f++) {
        const ir_blocks *blocks = &module->functions.items[f]->blocks;
        for (uint32_t b = 0; b < blocks->count; b++) hint_unrolling(blocks->items[b]);
    }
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
    static const ir_intrinsic lane_zero = {
        "ambi_lane_zero", .definition = "uint ambi_lane_zero(void) {\n"
                                        "    uint own, below;\n"
                                        "    __asm__(\"mov.u32 %0, %%lanemask_eq;\" : \"=r\"(own));\n"
                                        "    __asm__(\"mov.u32 %0, %%lanemask_lt;\" : \"=r\"(below));\n"
                                        "    return own & below;\n"
                                        "}\n"};
    return ir_build_intrinsic(builder, &lane_zero, ir_int_type(builder->module, 32), 0, NULL);
}

/* The warp's shared registers can only count and hold addresses. */
void nvidia_unshare_loop_variables(ir_module *module) {
    static const ir_sharing_fault fault = {may_skip_its_test, build_lane_zero, .spares_floats_and_bools = true};
    ir_unshare_loop_variables(module, &fault);
}
