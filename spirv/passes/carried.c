/* NVIDIA's assembler keeps a variable once for the warp if it finds that all work-items change it together. It
 * concludes that of any block on every way out of a loop, even if some work-items go round without passing through it.
 * So in a loop that can go round without testing for its end, the variables get values of each work-item's own. */
#include "spirv/ir/analysis.h"
#include "spirv/passes/passes.h"

static bool is_way_back(const ir_block *from, const ir_block *to) {
    return from->index >= to->index;
}

/* True also of a block that starts no loop. */
static bool tests_every_turn(const ir_block *header) {
    const ir_block *latch = NULL;
    for (uint32_t i = 0; i < header->predecessors.count; i++) {
        const ir_block *from = header->predecessors.items[i];
        if (!is_way_back(from, header)) continue;
        if (latch || !ir_dominates(header, from)) return false;
        latch = from;
    }
    if (!latch || latch->last->op == SpvOpBranchConditional) return true;
    if (header->last->op != SpvOpBranchConditional) return false;

    /* If one target is the only way to the latch, the other leaves the loop. */
    for (uint32_t i = 0; i < header->last->target_count; i++) {
        const ir_block *body = header->last->targets[i];
        if (body->predecessors.count == 1 && ir_dominates(body, latch)) return true;
    }
    return false;
}

/* The warp's shared registers can only count and hold addresses. */
static ir_value *make_own(ir_value *value, ir_value *before) {
    const ir_type *type = value->type;
    if (!ir_is(type, IR_INT) && type->kind != IR_POINTER) return value;
    ir_builder builder = ir_before(before);
    ir_value *zero = ir_build(&builder, IR_OP_LANE_ZERO, ir_int_type(builder.module, 32), 0, NULL);
    if (type->kind == IR_POINTER) return ir_build_offset(&builder, type->element, value, zero);
    zero = ir_build_splat(&builder, type, ir_build_resize(&builder, ir_scalar_of(type), zero, false));
    return ir_build_binary(&builder, SpvOpIAdd, value, zero);
}

static void unshare_phis(const ir_block *header) {
    for (ir_value *phi = header->first; phi->op == SpvOpPhi; phi = phi->next) {
        for (uint32_t i = 0; i < phi->operand_count; i++) {
            if (!is_way_back(phi->targets[i], header))
                phi->operands[i] = make_own(phi->operands[i], phi->targets[i]->last);
        }
    }
}

/* An unoptimised module has its variables in private memory, and the compiler moves them to registers. */
static void unshare_stores(const ir_block *block) {
    for (ir_value *at = block->first; at != block->last; at = at->next) {
        if (at->op == SpvOpStore && ir_points_to(at->operands[0]->type, SpvStorageClassFunction))
            at->operands[1] = make_own(at->operands[1], at);
    }
}

void ir_unshare_loop_variables(ir_function *function) {
    uint32_t end = 0; /* of the blocks that lie between such a loop's start and its ways back */
    for (uint32_t b = 0; b < function->blocks.count; b++) {
        const ir_block *block = function->blocks.items[b];
        if (!tests_every_turn(block)) {
            unshare_phis(block);
            for (uint32_t i = 0; i < block->predecessors.count; i++)
                if (block->predecessors.items[i]->index >= end) end = block->predecessors.items[i]->index + 1;
        }
        if (b < end) unshare_stores(block);
    }
}
