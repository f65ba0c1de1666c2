/* Products of fragments. Where the hardware has no instruction, each lane works out its own elements, and gets the
 * factors that other lanes hold by shuffles or through local memory. */
#include "spirv/passes/groups/lanes.h"
#include "spirv/passes/lower/lower.h"
#include "spirv/passes/matrices/matrices.h"

enum { LEAST_LOCAL_MEMORY = 32 << 10, MOST_UNROLLED_PRODUCTS = 256, MOST_UNROLLED_SUMS = 256, BOARD_ALIGNMENT = 8 };

/* ---- Numbers ---- */

static bool is_integer(spirv_element element) {
    return element.kind == SPIRV_SIGNED || element.kind == SPIRV_UNSIGNED;
}

/* To a float or an integer of at least its own size. Hardware ignores the last bits of a tf32. */
static ir_value *widen(ir_builder *builder, ir_value *value, spirv_element from, spirv_element to) {
    ir_module *module = builder->module;
    const ir_type *type = ir_element_type(module, to);
    if (is_integer(to)) return ir_build_resize(builder, type, value, from.kind == SPIRV_SIGNED);
    if (is_integer(from))
        return IR_BUILD(builder, from.kind == SPIRV_SIGNED ? SpvOpConvertSToF : SpvOpConvertUToF, type, value);
    if (from.kind == SPIRV_TF32)
        value = ir_build_on_bits(builder, SpvOpBitwiseAnd, value, ir_constant_u32(module, 0xffffe000));
    if (from.kind == SPIRV_BFLOAT && to.kind != SPIRV_BFLOAT) {
        value = ir_build_resize(builder, ir_int_type(module, 32), value, false);
        value = ir_build_with_constant(builder, SpvOpShiftLeftLogical, value, 16);
        value = ir_build_bitcast(builder, ir_float_type(module, 32), value);
    }
    return value->type == type ? value : IR_BUILD(builder, SpvOpFConvert, type, value);
}

static ir_value *narrow(ir_builder *builder, ir_value *value, spirv_element to) {
    const ir_type *type = ir_element_type(builder->module, to);
    if (value->type == type) return value;
    if (value->type->kind == IR_INT) return ir_build_resize(builder, type, value, false);
    if (is_integer(to))
        return IR_BUILD(builder, to.kind == SPIRV_SIGNED ? SpvOpConvertFToS : SpvOpConvertFToU, type, value);
    if (to.kind != SPIRV_BFLOAT) return IR_BUILD(builder, SpvOpFConvert, type, value);
    return ir_expand(builder, IR_BUILD(builder, IR_NEWER(ConvertFToBF16INTEL), type, value));
}

/* What plain code computes in. */
static spirv_element working_element(const ir_fragment *fragments, size_t count) {
    spirv_element widest = {SPIRV_SIGNED, 4};
    for (const ir_fragment *at = fragments; at < fragments + count; at++) {
        if (!is_integer(at->form.element)) widest.kind = SPIRV_FLOAT;
        if (at->form.element.size > widest.size) widest.size = at->form.element.size;
    }
    return widest;
}

/* ---- Plain code ---- */

typedef struct {
    const spirv_target *target;
    const ir_matrix_unit *unit;
    ir_value *board;     /* local memory with a place for each work-item; NULL if lanes shuffle */
    uint32_t board_room; /* the bytes of such a place */
} multiplier;

/* A factor, and where its elements start in a work-item's place on the board. */
typedef struct {
    const ir_fragment *fragment;
    uint32_t offset;
} factor;

static uint32_t bytes_on_board(const ir_form *form) {
    uint32_t bytes = form->length * form->element.size;
    return bytes + -bytes % BOARD_ALIGNMENT;
}

static ir_fragment on_board(const multiplier *self, ir_builder *builder, factor of, ir_value *lane) {
    ir_value *item = ir_index_add(builder, ir_find_lanes(builder, NULL, of.fragment->form.lanes).start, lane);
    ir_value *bytes = ir_index_add(builder, ir_index_by(builder, SpvOpIMul, item, self->board_room),
                                   ir_constant_u32(builder->module, of.offset));
    return (ir_fragment){ir_build_offset(builder, ir_int_type(builder->module, 8), self->board, bytes),
                         of.fragment->form};
}

static void publish(const multiplier *self, ir_builder *builder, factor of) {
    ir_fragment own = on_board(self, builder, of, ir_build_lane(builder));
    for (ir_steps slot = {builder, .count = own.form.length}; ir_next_step(&slot);)
        ir_store_slot(builder, &own, slot.index, ir_load_slot(builder, of.fragment, slot.index));
}

static void synchronize(ir_builder *builder) {
    ir_value *scope = ir_constant_u32(builder->module, SpvScopeSubgroup);
    IR_BUILD(builder, SpvOpControlBarrier, NULL, scope, scope, ir_constant_u32(builder->module, IR_FULL_FENCE));
}

/* The element at `place`. All lanes want the same slot of their sources, which is that of lane 0's `first`. */
static ir_value *fetch(const multiplier *self, ir_builder *builder, factor of, ir_place place, ir_place first,
                       spirv_element as) {
    const ir_form *form = &of.fragment->form;
    ir_value *slot = ir_slot_of(builder, form, first), *source = ir_lane_of(builder, form, place);
    bool is_own = form->keeps_columns && form->use == IR_MATRIX_B;
    ir_fragment holder = self->board && !is_own ? on_board(self, builder, of, source) : *of.fragment;
    ir_value *value = widen(builder, ir_load_slot(builder, &holder, slot), form->element, as);
    if (self->board || is_own) return value;
    value = IR_BUILD(builder, SpvOpGroupNonUniformShuffle, value->type,
                     ir_constant_u32(builder->module, SpvScopeSubgroup), value, source);
    value->flags = IR_WHOLE_GROUP;
    return value;
}

/* Adds a column of `a` times a row of `b`. A lane first gathers its part of the column. */
static void add_outer_product(const multiplier *self, ir_builder *builder, factor a, factor b, const ir_fragment *sum,
                              ir_value *k) {
    const ir_form *form = &sum->form;
    ir_value *lane = ir_build_lane(builder), *zero = ir_constant_u32(builder->module, 0);
    ir_value *first_row = ir_place_of(builder, form, lane, zero).row;
    ir_fragment column =
        ir_add_fragment(builder->block->function, (ir_form){.element = form->element, .length = form->lines});
    for (ir_steps line = {builder, .count = form->lines}; ir_next_step(&line);) {
        ir_value *row = ir_index_by(builder, SpvOpIMul, line.index, form->down);
        ir_place place = {ir_index_add(builder, row, first_row), k};
        ir_store_slot(builder, &column, line.index, fetch(self, builder, a, place, (ir_place){row, k}, form->element));
    }
    ir_steps position = {builder, form->runs * form->run, .stays_rolled = form->length > MOST_UNROLLED_SUMS};
    while (ir_next_step(&position)) {
        ir_value *run = ir_index_by(builder, SpvOpUDiv, position.index, form->run);
        ir_value *top = ir_index_add(builder, ir_index_by(builder, SpvOpIMul, run, form->run * form->lines),
                                     ir_index_by(builder, SpvOpUMod, position.index, form->run));
        ir_value *right = fetch(self, builder, b, (ir_place){k, ir_place_of(builder, form, lane, top).column},
                                (ir_place){k, ir_place_of(builder, form, zero, top).column}, form->element);
        for (ir_steps line = {builder, .count = form->lines}; ir_next_step(&line);) {
            ir_value *slot = ir_index_add(builder, top, ir_index_by(builder, SpvOpIMul, line.index, form->run));
            ir_value *left = ir_load_slot(builder, &column, line.index), *old = ir_load_slot(builder, sum, slot);
            bool is_exact = is_integer(form->element);
            ir_value *product = ir_build_binary(builder, is_exact ? SpvOpIMul : SpvOpFMul, left, right);
            ir_store_slot(builder, sum, slot, ir_build_binary(builder, is_exact ? SpvOpIAdd : SpvOpFAdd, old, product));
        }
    }
}

static void multiply_plainly(const multiplier *self, ir_builder *builder, const ir_fragment *a, const ir_fragment *b,
                             const ir_fragment *sum) {
    factor left = {a, 0}, right = {b, bytes_on_board(&a->form)};
    if (self->board) {
        publish(self, builder, left);
        if (!b->form.keeps_columns) publish(self, builder, right);
        synchronize(builder);
    }
    for (ir_steps k = {builder, a->form.columns, .stays_rolled = true}; ir_next_step(&k);) {
        bool is_small = k.count * sum->form.length <= MOST_UNROLLED_PRODUCTS;
        if (is_small && !builder->block->function->emulates_warps) k.index->block->unroll = IR_UNROLL_FULLY;
        add_outer_product(self, builder, left, right, sum, k.index);
    }
    if (self->board) synchronize(builder);
}

/* ---- A whole product ---- */

/* An instruction adds integers of either sign, and their sums are the same bits either way. */
static bool serves(spirv_element listed, spirv_element given) {
    return ir_is_element(listed, given) || (is_integer(listed) && is_integer(given) && listed.size == given.size);
}

static bool find_instruction(const multiplier *self, const ir_form *a, const ir_form *b, spirv_element sum,
                             spirv_matrix_shape *shape) {
    for (uint32_t i = 0; self->unit->list && self->unit->list(self->target, i, shape); i++) {
        if (serves(shape->factors, a->element) && serves(shape->factors, b->element) && serves(shape->sum, sum) &&
            shape->sub_group_size == a->lanes && a->keeps_columns == (a->lanes != IR_WARP_SIZE) &&
            a->columns % shape->depth == 0)
            return true;
    }
    return false;
}

/* The sum is taken in 64 bits, where only a result of that size can overflow. */
static ir_value *add_saturating(ir_builder *builder, ir_value *product, ir_value *c, const ir_fragment *parts) {
    spirv_element result = parts[0].form.element, wide = {result.kind, 8};
    bool is_signed = result.kind == SPIRV_SIGNED;
    bool may_be_negative = parts[1].form.element.kind == SPIRV_SIGNED || parts[2].form.element.kind == SPIRV_SIGNED;
    product = ir_build_resize(builder, ir_element_type(builder->module, wide), product, may_be_negative);
    c = widen(builder, c, parts[3].form.element, wide);
    if (result.size == 8) return ir_build_binary(builder, is_signed ? IR_STD(SAdd_sat) : IR_STD(UAdd_sat), product, c);
    uint64_t most = ir_mask(8 * result.size - is_signed);
    return IR_BUILD(builder, IR_STD(SClamp), c->type, ir_build_binary(builder, SpvOpIAdd, product, c),
                    ir_constant(builder->module, c->type, is_signed ? ~most : 0),
                    ir_constant(builder->module, c->type, most));
}

/* The sum has a fragment of its own, since the result may be any of the operands, and of a type that nothing adds in.
 */
static void multiply(const multiplier *self, ir_builder *builder, const ir_value *operation) {
    ir_fragment parts[4];
    for (uint32_t i = 0; i < 4; i++) parts[i] = ir_fragment_operand(operation, 2 * i);
    const ir_fragment *d = &parts[0], *a = &parts[1], *b = &parts[2], *c = &parts[3];
    ir_form form = d->form;
    spirv_element working = working_element(parts, 4);
    bool saturates = form.saturates && is_integer(working);
    spirv_matrix_shape shape;
    bool is_fast = !saturates && ir_is_element(c->form.element, form.element) &&
                   find_instruction(self, &a->form, &b->form, form.element, &shape);
    if (!is_fast) form.element = working;
    is_fast = is_fast || find_instruction(self, &a->form, &b->form, working, &shape);

    ir_fragment sum = ir_add_fragment(builder->block->function, form);
    ir_value *zero = ir_null(builder->module, ir_element_type(builder->module, form.element));
    for (ir_steps slot = {builder, .count = form.length}; ir_next_step(&slot);) {
        ir_value *start = widen(builder, ir_load_slot(builder, c, slot.index), c->form.element, form.element);
        ir_store_slot(builder, &sum, slot.index, saturates ? zero : start);
    }
    if (is_fast)
        self->unit->multiply(builder, &shape, a, b, &sum);
    else
        multiply_plainly(self, builder, a, b, &sum);
    for (ir_steps slot = {builder, .count = form.length}; ir_next_step(&slot);) {
        ir_value *value = ir_load_slot(builder, &sum, slot.index);
        if (saturates) value = add_saturating(builder, value, ir_load_slot(builder, c, slot.index), parts);
        ir_store_slot(builder, d, slot.index, narrow(builder, value, d->form.element));
    }
}

/* ---- Kernels ---- */

/* What a kernel can spare. Arguments take an amount that only a launch knows. */
static uint64_t spare_local_memory(const ir_function *kernel, const spirv_target *target) {
    uint64_t left = target->local_memory ? target->local_memory : LEAST_LOCAL_MEMORY;
    for (uint32_t i = 0; i < kernel->module->globals.count; i++) {
        const ir_type *type = kernel->module->globals.items[i]->type;
        if (ir_points_to(type, SpvStorageClassWorkgroup))
            left -= type->element->size < left ? type->element->size : left;
    }
    for (uint32_t i = 0; i < kernel->parameters.count; i++)
        if (ir_points_to(kernel->parameters.items[i]->type, SpvStorageClassWorkgroup)) return left / 8;
    return left / 2;
}

/* Each shuffle of an emulated warp is a barrier, so such a kernel gets a board if there is room for one. */
static void add_board(multiplier *self, const ir_kernel *kernel, ir_values operations) {
    for (uint32_t i = 0; i < operations.count; i++) {
        if (operations.items[i]->op != IR_OP_MATRIX_MULTIPLY) continue;
        ir_form a = ir_fragment_operand(operations.items[i], 2).form,
                b = ir_fragment_operand(operations.items[i], 4).form;
        uint32_t room = bytes_on_board(&a) + (b.keeps_columns ? 0 : bytes_on_board(&b));
        if (room > self->board_room) self->board_room = room;
    }
    ir_module *module = kernel->function->module;
    uint64_t bytes = (uint64_t)self->board_room * ir_group_capacity(kernel, self->target);
    if (!bytes || bytes > spare_local_memory(kernel->function, self->target)) return;
    self->board = ir_add_global(module, SpvStorageClassWorkgroup, ir_array_type(module, ir_int_type(module, 8), bytes));
    self->board->alignment = BOARD_ALIGNMENT;
}

/* Code for GPUs counts on all lanes loading or storing a matrix at once, with no barrier between that and their own
 * accesses. Hardware has them together at the start, and after a load only CUDA promises it. */
static void keep_lanes_together(ir_value *transfer) {
    const ir_function *kernel = transfer->block->function;
    bool stores = transfer->op == IR_OP_MATRIX_STORE;
    bool is_global = ir_points_to(ir_root_pointer(transfer->operands[2])->type, SpvStorageClassCrossWorkgroup);
    if (!stores && (!kernel->emulates_warps || is_global)) return;
    ir_builder before = ir_before(transfer), after = ir_before(transfer->next);
    if (kernel->emulates_warps) synchronize(&before);
    if (stores || kernel->is_cuda) synchronize(&after);
}

static void multiply_in(const ir_kernel *kernel, multiplier self) {
    static const ir_matrix_unit none;
    ir_values operations = ir_list_instructions(kernel->function, IR_USES_MATRICES);
    if (kernel->function->emulates_warps) {
        self.unit = &none;
        add_board(&self, kernel, operations);
        /* There are no registers to gain, and each copy of a barrier is slow to compile. */
        for (uint32_t i = 0; i < kernel->function->blocks.count; i++) kernel->function->blocks.items[i]->unroll = 0;
    }
    for (uint32_t i = operations.count; i-- > 0;) {
        ir_value *operation = operations.items[i];
        if (operation->op == IR_OP_MATRIX_LOAD || operation->op == IR_OP_MATRIX_STORE) keep_lanes_together(operation);
        if (operation->op != IR_OP_MATRIX_MULTIPLY) continue;
        ir_builder builder = ir_before(operation);
        ir_block *rest = ir_open_gap(&builder);
        multiply(&self, &builder, operation);
        ir_close_gap(&builder, rest);
        ir_remove(operation);
    }
    ir_order_blocks(kernel->function);
}

void ir_multiply_matrices(ir_module *module, const spirv_target *target, const ir_matrix_unit *unit) {
    for (uint32_t i = 0; i < module->kernels.count; i++) {
        const ir_kernel *kernel = module->kernels.items[i];
        if (!kernel->refusal && (kernel->function->uses & IR_USES_MATRICES))
            multiply_in(kernel, (multiplier){.target = target, .unit = unit});
    }
    ir_clean_up(module);
}
