/* Loops that NVIDIA's compiler unrolls too little, or whose variables it wrongly keeps once for a warp. */
#include "spirv/drivers/loop_variables.h"
#include "spirv/drivers/nvidia/nvidia.h"

enum { LEAST_TRIPS = 128, MOST_UNROLLED_INSTRUCTIONS = 512, LARGEST_FACTOR = 16, DRIVERS_FACTOR = 4 };

/* The instructions of a loop that only computes on a tile of local memory, with no branch but its test; otherwise 0. */
static uint32_t measure_tile_loop(const ir_block *header, const ir_block *latch) {
    uint32_t size = 0;
    bool reads_tile = false;
    for (const ir_block *block = latch;; block = block->predecessors.items[0]) {
        for (const ir_value *at = block->first; at != block->last; at = at->next, size++) {
            if (at->op == SpvOpLoad && ir_points_to(at->operands[0]->type, SpvStorageClassWorkgroup))
                reads_tile = true;
            else if (ir_op_has(at->op, IR_OP_READS | IR_OP_WRITES | IR_OP_EFFECT))
                return 0;
        }
        if (block == header) return reads_tile ? size : 0;
        if (block->predecessors.count != 1) return 0;
    }
}

/* A producer turns `a * b + c` into a call, which the compiler counts as larger, and so it unrolls such a loop less
 * than it would the source. A long loop over a tile depends on unrolling to hide the latency of its loads. */
static void hint_unrolling(ir_block *header, const ir_loop *loop) {
    if (!loop->only_exit || header->unroll || loop->latch->unroll) return;
    uint64_t trips = ir_count_trips(header, loop->only_exit->operands[0]);
    uint32_t size = measure_tile_loop(header, loop->latch);
    if (trips < LEAST_TRIPS || !size) return;
    for (uint32_t factor = LARGEST_FACTOR; factor > DRIVERS_FACTOR && !header->unroll; factor /= 2)
        if (trips % factor == 0 && size <= MOST_UNROLLED_INSTRUCTIONS / factor) header->unroll = factor;
}

void nvidia_hint_unrolling(ir_module *module) {
    for (uint32_t f = 0; f < module->functions.count; f++) {
        const ir_blocks *blocks = &module->functions.items[f]->blocks;
        const ir_loop *loops = ir_find_loops(module->functions.items[f]);
        for (uint32_t b = 0; b < blocks->count; b++) hint_unrolling(blocks->items[b], &loops[b]);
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
