/* To unshare a variable is to make the compiler keep a copy of it for each work-item. */
#include "spirv/drivers/loop_variables.h"

enum { MOST_PARTS = 64 }; /* of one value, which keeps the code linear */

typedef struct {
    const ir_sharing_fault *fault;
    uint32_t called_in_loop; /* a mark of functions */
} unsharing;

static ir_value *add_zero(ir_builder *builder, ir_value *value, ir_value *zero) {
    const ir_type *type = value->type;
    if (type->kind == IR_POINTER) return ir_build_offset(builder, type->element, value, zero);
    if (ir_is(type, IR_BOOL)) {
        ir_value *never = ir_build_compare(builder, SpvOpINotEqual, zero, ir_null(builder->module, zero->type));
        return ir_build_binary(builder, SpvOpLogicalNotEqual, value, ir_build_splat(builder, type, never));
    }
    return ir_build_on_bits(builder, SpvOpIAdd, value, zero);
}

static bool is_spared(const ir_sharing_fault *fault, const ir_type *type) {
    return fault->spares_floats_and_bools && (ir_is(type, IR_FLOAT) || ir_is(type, IR_BOOL));
}

/* The compiler splits a struct or an array into variables, so each part needs its zero. They are put back one by one,
 * which keeps the padding: it may be part of a union. */
static ir_value *make_parts_own(const unsharing *self, ir_builder *builder, ir_value *value, uint32_t *parts_left) {
    const ir_type *type = value->type;
    if (is_spared(self->fault, type)) return value;
    if (ir_is_number(type) || ir_is(type, IR_BOOL) || type->kind == IR_POINTER)
        return add_zero(builder, value, self->fault->build_zero(builder));
    if (!ir_is_aggregate(type) || type->length > *parts_left) return value;
    *parts_left -= (uint32_t)type->length;
    for (uint64_t i = 0; i < type->length; i++) {
        ir_value *part = ir_build_extract(builder, value, i), *own = make_parts_own(self, builder, part, parts_left);
        if (own != part) value = ir_build_insert(builder, value, i, own);
    }
    return value;
}

static ir_value *make_own(const unsharing *self, ir_value *value, ir_value *before) {
    ir_builder builder = ir_before(before);
    return make_parts_own(self, &builder, value, &(uint32_t){MOST_PARTS});
}

static void unshare_phis(const unsharing *self, const ir_block *header) {
    for (ir_value *phi = header->first; phi->op == SpvOpPhi; phi = phi->next) {
        for (uint32_t i = 0; i < phi->operand_count; i++) {
            if (!ir_is_back_edge(phi->targets[i], header))
                phi->operands[i] = make_own(self, phi->operands[i], phi->targets[i]->last);
        }
    }
}

/* A copy, or a built-in function that writes, has no value to add the zero to. With the zero in its address, the
 * variable stays in memory, which is never shared. */
static void keep_in_memory(const unsharing *self, ir_value *writer) {
    for (uint32_t i = 0; i < writer->operand_count; i++) {
        const ir_type *type = writer->operands[i]->type;
        if (ir_points_to(type, SpvStorageClassFunction) && !is_spared(self->fault, type->element))
            writer->operands[i] = make_own(self, writer->operands[i], writer);
    }
}

/* An unoptimised module has its variables in private memory, and the compiler moves them to registers. It inlines
 * calls first, so what a callee stores through a pointer counts too; the callee's own variables last for one iteration.
 */
static void unshare_stores(const unsharing *self, const ir_block *block, bool is_in_own_loop) {
    for (ir_value *at = block->first; at != block->last; at = at->next) {
        if (at->op == SpvOpFunctionCall) {
            at->callee->mark = self->called_in_loop;
        } else if (at->op != SpvOpStore) {
            if (ir_op_has(at->op, IR_OP_WRITES)) keep_in_memory(self, at);
        } else if (ir_points_to(at->operands[0]->type, SpvStorageClassFunction)) {
            if (is_in_own_loop || at->operands[0]->op != SpvOpVariable)
                at->operands[1] = make_own(self, at->operands[1], at);
        }
    }
}

static void unshare_in(const unsharing *self, const ir_function *function) {
    const ir_loop *loops = ir_find_loops(function);
    uint32_t affected = ir_new_mark(function->module);
    uint32_t end = 0; /* of the blocks that lie between an affected loop's start and the back edges into it */
    for (uint32_t b = 0; b < function->blocks.count; b++) {
        ir_block *block = function->blocks.items[b];
        if (loops[b].is_loop && self->fault->affects(block, &loops[b], affected)) {
            block->mark = affected;
            unshare_phis(self, block);
        }
        bool is_in_loop = block->mark == affected || b < end;
        for (uint32_t i = 0; is_in_loop && i < block->predecessors.count; i++)
            if (block->predecessors.items[i]->index >= end) end = block->predecessors.items[i]->index + 1;
        if (is_in_loop || function->mark == self->called_in_loop) unshare_stores(self, block, is_in_loop);
    }
}

void ir_unshare_loop_variables(ir_module *module, const ir_sharing_fault *fault) {
    unsharing self = {fault, ir_new_mark(module)};
    for (uint32_t f = module->functions.count; f-- > 0;) unshare_in(&self, module->functions.items[f]);
}
