/* Loads and stores of fragments, the places of their elements, and the copies that run ahead of a load. */
#include "spirv/passes/matrices/matrices.h"
#include "spirv/passes/opt/opt.h"

enum { LINE_ALIGNMENT = 16 };

typedef struct {
    const spirv_target *target;
    const ir_matrix_unit *unit;
} mover;

/* ---- Memory ---- */

static ir_place choose_if(ir_builder *builder, ir_value *layout, ir_matrix_layout which, ir_place then,
                          ir_place other) {
    if (layout->op == SpvOpConstant) return layout->literal == which ? then : other;
    ir_value *is_it = ir_build_compare(builder, SpvOpIEqual, layout, ir_constant(builder->module, layout->type, which));
    return (ir_place){ir_build_select(builder, is_it, then.row, other.row),
                      ir_build_select(builder, is_it, then.column, other.column)};
}

/* The line of memory that has an element, and its position there. A packed B has a word's worth of rows in each. */
static ir_place place_in_memory(ir_builder *builder, const ir_form *form, ir_value *layout, ir_place place) {
    ir_place found = choose_if(builder, layout, IR_COLUMN_MAJOR, (ir_place){place.column, place.row}, place);
    if (form->use != IR_MATRIX_B || form->element.size >= 4) return found;
    uint32_t rows = 4 / form->element.size;
    ir_place packed = {ir_index_by(builder, SpvOpUDiv, place.row, rows),
                       ir_index_add(builder, ir_index_by(builder, SpvOpIMul, place.column, rows),
                                    ir_index_by(builder, SpvOpUMod, place.row, rows))};
    return choose_if(builder, layout, IR_PACKED, packed, found);
}

static ir_value *address_of(ir_builder *builder, const ir_transfer *transfer, ir_value *start, ir_place place) {
    const ir_type *type = transfer->stride->type;
    ir_value *line =
        ir_build_binary(builder, SpvOpIMul, ir_build_resize(builder, type, place.row, false), transfer->stride);
    ir_value *index = ir_index_add(builder, line, ir_build_resize(builder, type, place.column, false));
    return IR_BUILD(builder, SpvOpPtrAccessChain, start->type, start, index);
}

static void move(ir_builder *builder, const ir_value *operation, ir_value *slot, ir_value *memory) {
    memory = ir_build_pointer_to(builder, slot->type->element, memory);
    bool stores = operation->op == IR_OP_MATRIX_STORE;
    ir_build_store(builder, stores ? memory : slot, ir_build_load(builder, stores ? slot : memory));
}

/* ---- Element by element ---- */

static ir_value *both_below(ir_builder *builder, ir_place place, ir_value *rows, ir_value *columns) {
    return ir_build_binary(builder, SpvOpLogicalAnd, ir_build_compare(builder, SpvOpULessThan, place.row, rows),
                           ir_build_compare(builder, SpvOpULessThan, place.column, columns));
}

/* What lies outside the matrix, or outside the limits of a checked transfer, loads as zero and is not stored. */
static void move_elements(ir_builder *builder, const ir_value *operation, const ir_transfer *transfer) {
    ir_module *module = builder->module;
    const ir_form *form = &transfer->fragment.form;
    const ir_type *element = transfer->memory->type->element;
    ir_value *lane = ir_build_lane(builder), *const *limits =
                                                 operation->operand_count > 5 ? operation->operands + 5 : NULL;
    for (ir_steps slot = {builder, .count = form->length}; ir_next_step(&slot);) {
        ir_value *own = ir_slot_address(builder, &transfer->fragment, slot.index, element), *is_inside = NULL;
        ir_place place = ir_place_of(builder, form, lane, slot.index);
        if (form->is_padded)
            is_inside =
                both_below(builder, place, ir_constant_u32(module, form->rows), ir_constant_u32(module, form->columns));
        place = place_in_memory(builder, form, operation->operands[4], place);
        if (limits) {
            place.row = ir_index_add(builder, place.row, ir_as_index(builder, limits[0]));
            place.column = ir_index_add(builder, place.column, ir_as_index(builder, limits[1]));
            ir_value *is_within =
                both_below(builder, place, ir_as_index(builder, limits[2]), ir_as_index(builder, limits[3]));
            is_inside = is_inside ? ir_build_binary(builder, SpvOpLogicalAnd, is_inside, is_within) : is_within;
        }
        if (is_inside && operation->op == IR_OP_MATRIX_LOAD) ir_build_store(builder, own, ir_null(module, element));
        ir_block *after = is_inside ? ir_begin_if(builder, is_inside) : NULL;
        move(builder, operation, own, address_of(builder, transfer, transfer->memory, place));
        if (after) ir_continue_in(builder, after);
    }
}

/* ---- From aligned lines ---- */

/* A slot's place is the sum of a lane's part and a constant part, so that the second becomes an offset. */
static void move_runs(ir_builder *builder, const ir_value *operation, const ir_transfer *transfer) {
    ir_module *module = builder->module;
    const ir_form *form = &transfer->fragment.form;
    const ir_type *type = form->element.size < 4 ? ir_int_type(module, 8 * form->element.size * form->run)
                                                 : ir_vector_type(module, transfer->memory->type->element, form->run);
    ir_value *layout = operation->operands[4], *zero = ir_constant_u32(module, 0);
    ir_place first = place_in_memory(builder, form, layout, ir_place_of(builder, form, ir_build_lane(builder), zero));
    ir_value *start = address_of(builder, transfer, transfer->memory, first);
    for (ir_steps run = {builder, .count = form->length / form->run}; ir_next_step(&run);) {
        ir_value *slot = ir_index_by(builder, SpvOpIMul, run.index, form->run);
        ir_place place = place_in_memory(builder, form, layout, ir_place_of(builder, form, zero, slot));
        move(builder, operation, ir_slot_address(builder, &transfer->fragment, slot, type),
             address_of(builder, transfer, start, place));
    }
}

/* NULL if that is sure. */
static ir_value *test_alignment(ir_builder *builder, const ir_transfer *transfer) {
    uint32_t size = transfer->fragment.form.element.size;
    if (transfer->fragment.form.is_aligned || (ir_is_multiple_of(transfer->memory, LINE_ALIGNMENT) &&
                                               ir_is_multiple_of(transfer->stride, LINE_ALIGNMENT / size)))
        return NULL;
    ir_value *address = IR_BUILD(builder, SpvOpConvertPtrToU, ir_size_type(builder->module), transfer->memory);
    ir_value *bits = ir_build_binary(builder, SpvOpBitwiseOr, ir_as_index(builder, address),
                                     ir_index_by(builder, SpvOpIMul, ir_as_index(builder, transfer->stride), size));
    return ir_build_compare(builder, SpvOpIEqual,
                            ir_build_with_constant(builder, SpvOpBitwiseAnd, bits, LINE_ALIGNMENT - 1),
                            ir_constant_u32(builder->module, 0));
}

/* False if alignment gains nothing, and then it builds nothing. */
static bool move_aligned(const mover *self, ir_builder *builder, const ir_value *operation,
                         const ir_transfer *transfer) {
    const ir_form *form = &transfer->fragment.form;
    bool is_packed = operation->operands[4]->literal == IR_PACKED && form->use == IR_MATRIX_B && form->element.size < 4;
    if (operation->op == IR_OP_MATRIX_LOAD && !is_packed && self->unit->load &&
        self->unit->load(builder, self->target, transfer))
        return true;
    if (form->run == 1 || (!transfer->is_along && !is_packed)) return false;
    move_runs(builder, operation, transfer);
    return true;
}

static void transfer_fragment(const mover *self, ir_builder *builder, const ir_value *operation) {
    ir_module *module = builder->module;
    ir_function *kernel = builder->block->function;
    ir_value *memory = operation->operands[2], *layout = operation->operands[4];
    ir_transfer transfer = {.fragment = ir_fragment_operand(operation, 0)};
    const ir_form *form = &transfer.fragment.form;
    const ir_type *index =
        ir_points_to(memory->type, SpvStorageClassWorkgroup) ? ir_int_type(module, 32) : ir_size_type(module);
    transfer.memory = ir_build_pointer_to(builder, ir_element_type(module, form->element), memory);
    transfer.stride = ir_build_resize(builder, index, operation->operands[3], false);
    transfer.is_along = (layout->literal == IR_COLUMN_MAJOR) == form->is_transposed;
    if (kernel->emulates_warps || form->keeps_columns || form->is_padded || layout->op != SpvOpConstant ||
        operation->operand_count > 5) {
        move_elements(builder, operation, &transfer);
        return;
    }
    ir_value *root = ir_root_pointer(memory);
    if (root->op == SpvOpVariable && ir_points_to(root->type, SpvStorageClassWorkgroup) &&
        root->alignment < LINE_ALIGNMENT && root->type->element->alignment < LINE_ALIGNMENT)
        root->alignment = LINE_ALIGNMENT;
    ir_value *is_aligned = test_alignment(builder, &transfer);
    ir_builder fast = is_aligned ? ir_at_end(ir_add_block(kernel)) : *builder;
    ir_block *entry = fast.block;
    if (!move_aligned(self, &fast, operation, &transfer)) {
        if (is_aligned) ir_build(&fast, SpvOpUnreachable, NULL, 0, NULL);
        move_elements(builder, operation, &transfer);
    } else if (is_aligned) {
        ir_block *slow = ir_add_block(kernel), *after = ir_add_block(kernel);
        ir_build_branch_if(builder, is_aligned, entry, slow);
        ir_build_branch(&fast, after);
        *builder = ir_at_end(slow);
        move_elements(builder, operation, &transfer);
        ir_continue_in(builder, after);
    } else {
        *builder = fast;
    }
}

/* ---- The other operations ---- */

static ir_value *find_place(ir_builder *builder, const ir_value *query) {
    ir_form form = ir_form_from(query->operands[1]);
    ir_place place = ir_place_of(builder, &form, ir_build_lane(builder), query->operands[0]);
    return ir_index_add(builder, ir_index_by(builder, SpvOpIMul, place.row, 1 << 16), place.column);
}

/* Without hardware for them, copies are over when they have started. */
static void lower_copy(const mover *self, ir_builder *builder, ir_value *operation) {
    if (self->unit->copy && self->unit->copy(builder, operation, (void *)self->target)) return;
    if (operation->op != IR_OP_COPY_START) return;
    const ir_type *words = ir_vector_type(builder->module, ir_int_type(builder->module, 32),
                                          (uint32_t)operation->operands[2]->literal / 4);
    ir_value *value = ir_build_load(builder, ir_build_pointer_to(builder, words, operation->operands[1]));
    ir_build_store(builder, ir_build_pointer_to(builder, words, operation->operands[0]), value);
}

static void transfer_in(const mover *self, ir_function *kernel) {
    ir_values operations = ir_list_instructions(kernel, IR_USES_MATRICES);
    for (uint32_t i = operations.count; i-- > 0;) {
        ir_value *operation = operations.items[i];
        ir_builder builder = ir_before(operation);
        if (operation->op == IR_OP_MATRIX_PLACE) {
            ir_replace(operation, find_place(&builder, operation));
            continue;
        }
        if (operation->op == IR_OP_MATRIX_LOAD || operation->op == IR_OP_MATRIX_STORE) {
            ir_block *rest = ir_open_gap(&builder);
            transfer_fragment(self, &builder, operation);
            ir_close_gap(&builder, rest);
        } else {
            lower_copy(self, &builder, operation);
        }
        ir_remove(operation);
    }
    ir_update_function(kernel);
    ir_order_blocks(kernel);
}

void ir_transfer_matrices(ir_module *module, const spirv_target *target, const ir_matrix_unit *unit) {
    for (uint32_t i = 0; i < module->functions.count; i++) {
        if (module->functions.items[i]->uses & IR_USES_MATRICES)
            transfer_in(&(mover){target, unit}, module->functions.items[i]);
    }
    ir_clean_up(module);
}
