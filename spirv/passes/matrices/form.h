/* How a matrix is spread over the lanes of a sub-group, and helpers for code that walks a lane's fragment of it.
 *
 * The lanes form a grid of `down` x `across`, which is repeated over the matrix's lines. In each repetition a lane has
 * a `run` of neighbours in one line. A fragment holds its runs in the order of their position, and those at one
 * position in the order of their line. Where the grid overhangs the matrix, the fragment has padding.
 *
 * The grid for 32 lanes is that of NVIDIA's tensor cores. Otherwise a lane has whole columns, as Intel's engines want.
 */
#ifndef AMBI_SPIRV_PASSES_MATRICES_FORM_H
#define AMBI_SPIRV_PASSES_MATRICES_FORM_H

#include "spirv/ir/builder.h"
#include "spirv/target.h"

typedef enum { IR_ROW_MAJOR, IR_COLUMN_MAJOR, IR_PACKED } ir_matrix_layout; /* SPIR-V's numbers, and Intel's */

/* include/ambi/device/matrix_form.h writes the first part of this as a number, as ir_form_number() does. */
typedef struct {
    uint32_t rows, columns;
    ir_matrix_use use;
    spirv_element element;
    uint32_t lanes;
    bool keeps_columns; /* whole, even among 32 lanes */
    bool is_aligned;    /* of a load or a store: each line in memory starts at a multiple of 16 bytes */
    bool saturates;     /* of a product's result */

    /* Filled in by ir_lay_out_form(). */
    bool is_transposed; /* its lines are columns */
    uint32_t down, across, run;
    uint32_t lines, runs, length; /* that a lane has; the second in each line */
    bool is_padded;
} ir_form;

ir_form ir_lay_out_form(ir_form form);
ir_form ir_form_from(const ir_value *number);
ir_value *ir_form_number(ir_module *module, const ir_form *form);
bool ir_form_is_valid(const ir_value *number);

static inline bool ir_is_element(spirv_element element, spirv_element other) {
    return element.kind == other.kind && element.size == other.size;
}

/* bfloat16 is held as an integer. */
const ir_type *ir_element_type(ir_module *module, spirv_element element);

typedef struct {
    ir_value *address;
    ir_form form;
} ir_fragment;

ir_fragment ir_fragment_operand(const ir_value *operation, uint32_t index);
ir_fragment ir_add_fragment(ir_function *function, ir_form form);

/* ---- Indices: 32-bit integers, which are folded where they are constant ---- */

ir_value *ir_as_index(ir_builder *builder, ir_value *integer);
ir_value *ir_index_add(ir_builder *builder, ir_value *left, ir_value *right);
ir_value *ir_index_by(ir_builder *builder, ir_op op, ir_value *index, uint32_t number); /* IMul, UDiv or UMod */

typedef struct {
    ir_value *row, *column;
} ir_place;

ir_value *ir_build_lane(ir_builder *builder);
ir_place ir_place_of(ir_builder *builder, const ir_form *form, ir_value *lane, ir_value *slot);
ir_value *ir_lane_of(ir_builder *builder, const ir_form *form, ir_place place);
ir_value *ir_slot_of(ir_builder *builder, const ir_form *form, ir_place place);

/* The address of a slot, as that of `type`. */
ir_value *ir_slot_address(ir_builder *builder, const ir_fragment *fragment, ir_value *slot, const ir_type *type);
ir_value *ir_load_slot(ir_builder *builder, const ir_fragment *fragment, ir_value *slot);
void ir_store_slot(ir_builder *builder, const ir_fragment *fragment, ir_value *slot, ir_value *value);

/* `for (ir_steps step = {builder, count}; ir_next_step(&step);)` builds its body for each `index` below the count: over
 * and over where that keeps a fragment in registers, and otherwise once, as a loop. The builder must be at the end of
 * its block. */
typedef struct {
    ir_builder *builder;
    uint32_t count;
    bool stays_rolled;
    ir_value *index;
    ir_for loop;
} ir_steps;
bool ir_next_step(ir_steps *steps);

#endif
