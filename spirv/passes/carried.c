/* NVIDIA's assembler keeps a variable once for the warp if it finds that all work-items change it together. It
 * concludes that of any block that lies on every way out of a loop, even if some work-items go round without passing
 * through it. So in a loop that can go round without testing for its end, the variables start from a value of each
 * work-item's own. */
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

static ir_value *make_own(ir_builder *builder, ir_value *start) {
    const ir_type *type = start->type;
    ir_value *zero = ir_build(builder, IR_OP_LANE_ZERO, ir_int_type(builder->module, 32), 0, NULL);
    if (type->kind == IR_POINTER) return ir_build_offset(builder, type->element, start, zero);
    zero = ir_build_splat(builder, type, ir_build_resize(builder, ir_scalar_of(type), zero, false));
    return ir_build_binary(builder, SpvOpIAdd, start, zero);
}

/* The warp's shared registers can only count and hold addresses. */
void ir_unshare_loop_variables(ir_function *function) {
    for (uint32_t b = 0; b < function->blocks.count; b++) {
        const ir_block *header = function->blocks.items[b];
        if (tests_every_turn(header)) continue;
        for (ir_value *phi = header->first; phi->op == SpvOpPhi; phi = phi->next) {
            if (!ir_is(phi->type, IR_INT) && phi->type->kind != IR_POINTER) continue;
            for (uint32_t i = 0; i < phi->operand_count; i++) {
                if (is_way_back(phi->targets[i], header)) continue;
                ir_builder builder = ir_before(phi->targets[i]->last);
                phi->operands[i] = make_own(&builder, phi->operands[i]);
            }
        }
    }
}
