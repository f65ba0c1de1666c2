#include "spirv/passes/matrices/form.h"
#include "spirv/ir/limits.h"
#include "spirv/passes/groups/lanes.h"

/* The first bit of each field of a form's number. Sizes and lanes are there as their logarithms. */
enum { ROWS = 0, COLUMNS = 9, USE = 18, SIZE = 20, KIND = 22, LANES = 25, KEEPS_COLUMNS = 28, ALIGNED, SATURATES, END };

enum { FRAGMENT_ALIGNMENT = 16, MOST_UNROLLED_STEPS = 64 };

static uint32_t field(const ir_value *number, uint32_t first, uint32_t next) {
    return (uint32_t)(number->literal >> first & ir_mask(next - first));
}

static uint32_t divide_up(uint32_t count, uint32_t unit) {
    return (count + unit - 1) / unit;
}

ir_form ir_lay_out_form(ir_form form) {
    form.keeps_columns |= form.lanes != IR_WARP_SIZE;
    form.is_transposed = !form.keeps_columns && form.use == IR_MATRIX_B;
    form.down = form.keeps_columns ? 1 : 8;
    form.across = form.lanes / form.down;
    form.run = form.keeps_columns ? 1 : form.use == IR_MATRIX_ACCUMULATOR ? 2 : divide_up(4, form.element.size);
    form.lines = divide_up(form.is_transposed ? form.columns : form.rows, form.down);
    form.runs = divide_up(form.is_transposed ? form.rows : form.columns, form.across * form.run);
    form.length = form.lines * form.runs * form.run;
    form.is_padded = form.length * form.lanes != form.rows * form.columns;
    return form;
}

ir_form ir_form_from(const ir_value *number) {
    return ir_lay_out_form((ir_form){
        .rows = field(number, ROWS, COLUMNS),
        .columns = field(number, COLUMNS, USE),
        .use = (ir_matrix_use)field(number, USE, SIZE),
        .element = {(spirv_element_kind)field(number, KIND, LANES), 1U << field(number, SIZE, KIND)},
        .lanes = 1U << field(number, LANES, KEEPS_COLUMNS),
        .keeps_columns = field(number, KEEPS_COLUMNS, ALIGNED),
        .is_aligned = field(number, ALIGNED, SATURATES),
        .saturates = field(number, SATURATES, END),
    });
}

ir_value *ir_form_number(ir_module *module, const ir_form *form) {
    uint32_t size = (uint32_t)__builtin_ctz(form->element.size), lanes = (uint32_t)__builtin_ctz(form->lanes);
    return ir_constant_u32(module, form->rows << ROWS | form->columns << COLUMNS | form->use << USE | size << SIZE |
                                       form->element.kind << KIND | lanes << LANES |
                                       (uint32_t)form->keeps_columns << KEEPS_COLUMNS |
                                       (uint32_t)form->is_aligned << ALIGNED | (uint32_t)form->saturates << SATURATES);
}

bool ir_form_is_valid(const ir_value *number) {
    static const uint32_t sizes[] = {[SPIRV_UNSIGNED] = 1 | 2 | 4 | 8,
                                     [SPIRV_SIGNED] = 1 | 2 | 4 | 8,
                                     [SPIRV_FLOAT] = 2 | 4 | 8,
                                     [SPIRV_BFLOAT] = 2,
                                     [SPIRV_TF32] = 4};
    ir_form form = ir_form_from(number);
    return form.length && form.rows <= IR_MAX_MATRIX_SIDE && form.columns <= IR_MAX_MATRIX_SIDE &&
           form.use <= IR_MATRIX_ACCUMULATOR && form.element.kind < IR_LENGTH(sizes) &&
           (sizes[form.element.kind] & form.element.size);
}

const ir_type *ir_element_type(ir_module *module, spirv_element element) {
    bool is_float = element.kind == SPIRV_FLOAT || element.kind == SPIRV_TF32;
    return (is_float ? ir_float_type : ir_int_type)(module, 8 * element.size);
}

ir_fragment ir_fragment_operand(const ir_value *operation, uint32_t index) {
    return (ir_fragment){operation->operands[index], ir_form_from(operation->operands[index + 1])};
}

ir_fragment ir_add_fragment(ir_function *function, ir_form form) {
    const ir_type *element = ir_element_type(function->module, form.element);
    ir_value *variable = ir_add_variable(function, ir_array_type(function->module, element, form.length));
    variable->alignment = FRAGMENT_ALIGNMENT;
    return (ir_fragment){variable, form};
}

/* ---- Indices ---- */

ir_value *ir_as_index(ir_builder *builder, ir_value *integer) {
    return ir_build_resize(builder, ir_int_type(builder->module, 32), integer, false);
}

ir_value *ir_index_add(ir_builder *builder, ir_value *left, ir_value *right) {
    if (ir_is_zero(left) || ir_is_zero(right)) return ir_is_zero(left) ? right : left;
    if (left->op == SpvOpConstant && right->op == SpvOpConstant)
        return ir_constant(builder->module, left->type, left->literal + right->literal);
    return ir_build_binary(builder, SpvOpIAdd, left, right);
}

ir_value *ir_index_by(ir_builder *builder, ir_op op, ir_value *index, uint32_t number) {
    if (number == 1) return op == SpvOpUMod ? ir_null(builder->module, index->type) : index;
    if (index->op != SpvOpConstant) return ir_build_with_constant(builder, op, index, number);
    uint64_t value = index->literal;
    return ir_constant(builder->module, index->type,
                       op == SpvOpIMul   ? value * number
                       : op == SpvOpUDiv ? value / number
                                         : value % number);
}

/* high * base + low */
static ir_value *join(ir_builder *builder, ir_value *high, uint32_t base, ir_value *low) {
    return ir_index_add(builder, ir_index_by(builder, SpvOpIMul, high, base), low);
}

/* number / unit % base */
static ir_value *digit(ir_builder *builder, ir_value *number, uint32_t unit, uint32_t base) {
    return ir_index_by(builder, SpvOpUMod, ir_index_by(builder, SpvOpUDiv, number, unit), base);
}

ir_value *ir_build_lane(ir_builder *builder) {
    uint32_t width = builder->block->function->sub_group_width;
    return width ? ir_find_lanes(builder, NULL, width).lane
                 : ir_build_built_in(builder, SpvBuiltInSubgroupLocalInvocationId, NULL);
}

/* Between a row and a column, and a line and a position in it. */
static ir_place turned(const ir_form *form, ir_place place) {
    return form->is_transposed ? (ir_place){place.column, place.row} : place;
}

ir_place ir_place_of(ir_builder *builder, const ir_form *form, ir_value *lane, ir_value *slot) {
    ir_value *line = join(builder, digit(builder, slot, form->run, form->lines), form->down,
                          digit(builder, lane, form->across, form->down));
    ir_value *repetition = ir_index_by(builder, SpvOpUDiv, slot, form->run * form->lines);
    ir_value *start = join(builder, repetition, form->across * form->run, digit(builder, slot, 1, form->run));
    return turned(form, (ir_place){line, join(builder, digit(builder, lane, 1, form->across), form->run, start)});
}

ir_value *ir_lane_of(ir_builder *builder, const ir_form *form, ir_place place) {
    place = turned(form, place);
    return join(builder, digit(builder, place.row, 1, form->down), form->across,
                digit(builder, place.column, form->run, form->across));
}

ir_value *ir_slot_of(ir_builder *builder, const ir_form *form, ir_place place) {
    place = turned(form, place);
    ir_value *run = join(builder, ir_index_by(builder, SpvOpUDiv, place.column, form->across * form->run), form->lines,
                         ir_index_by(builder, SpvOpUDiv, place.row, form->down));
    return join(builder, run, form->run, digit(builder, place.column, 1, form->run));
}

/* ---- Slots ---- */

ir_value *ir_slot_address(ir_builder *builder, const ir_fragment *fragment, ir_value *slot, const ir_type *type) {
    const ir_type *element = ir_element_type(builder->module, fragment->form.element);
    return ir_build_pointer_to(builder, type, ir_build_slot(builder, element, fragment->address, slot));
}

ir_value *ir_load_slot(ir_builder *builder, const ir_fragment *fragment, ir_value *slot) {
    const ir_type *element = ir_element_type(builder->module, fragment->form.element);
    return ir_build_load(builder, ir_slot_address(builder, fragment, slot, element));
}

void ir_store_slot(ir_builder *builder, const ir_fragment *fragment, ir_value *slot, ir_value *value) {
    ir_build_store(builder, ir_slot_address(builder, fragment, slot, value->type), value);
}

bool ir_next_step(ir_steps *steps) {
    ir_builder *builder = steps->builder;
    if (steps->loop.value) {
        ir_end_for(builder, steps->loop, NULL);
        return false;
    }
    if (steps->stays_rolled || steps->count > MOST_UNROLLED_STEPS || builder->block->function->emulates_warps) {
        steps->loop =
            ir_begin_for(builder, ir_constant_u32(builder->module, 0), ir_constant_u32(builder->module, steps->count));
        steps->index = steps->loop.value;
        return true;
    }
    steps->index = ir_constant_u32(builder->module, steps->index ? (uint32_t)steps->index->literal + 1 : 0);
    return steps->index->literal < steps->count;
}
