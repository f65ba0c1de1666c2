/* Intel's matrix engines, through the functions of cl_intel_subgroup_matrix_multiply_accumulate. They need the smallest
 * sub-groups that the device has.
 *
 * Those functions want a lane to have neighbours in each row of A, where a fragment has elements that lie a sub-group
 * apart. The order of a sum's terms is free, so B's rows are given in the order that makes up for that. */
#include "spirv/drivers/intel/intel.h"

#include <string.h>

enum { ROWS = 8, ROW_BYTES = 32, WORDS_OF_B = 8 };

static bool list(const spirv_target *target, uint32_t index, spirv_matrix_shape *shape) {
    static const spirv_element factors[] = {{SPIRV_FLOAT, 2}, {SPIRV_BFLOAT, 2}, {SPIRV_SIGNED, 1}};
    uint32_t lanes = target->sub_group_sizes & -target->sub_group_sizes;
    if (index >= IR_LENGTH(factors) || (lanes != 8 && lanes != 16)) return false;
    spirv_element sum = {factors[index].size == 1 ? SPIRV_SIGNED : SPIRV_FLOAT, 4};
    *shape = (spirv_matrix_shape){ROWS, lanes, ROW_BYTES / factors[index].size, lanes, factors[index], sum};
    return true;
}

static const char *name_of(spirv_element element) {
    static const char *const names[] = {
        [SPIRV_UNSIGNED] = "u8", [SPIRV_SIGNED] = "i8", [SPIRV_FLOAT] = "f16", [SPIRV_BFLOAT] = "bf16"};
    return names[element.kind];
}

static const char *mangled_name(ir_arena *arena, const ir_form *a, const ir_form *b) {
    const char *name = ir_format(arena, "intel_sub_group_%s_%s_matrix_mad_k%u", name_of(a->element),
                                 name_of(b->element), ROW_BYTES / a->element.size);
    char letters[] = {"ijst"[(a->lanes == 16 ? 2 : 0) + (a->element.kind == SPIRV_UNSIGNED)],
                      b -> element.kind == SPIRV_UNSIGNED ? 'j' : 'i', a->element.size == 1 ? 'i' : 'f', 0};
    name = ir_format(arena, "_Z%zu%s", strlen(name), name);
    for (const char *at = letters; *at; at++) { /* a type that has come before is named by its number */
        const char *first = strchr(letters, *at);
        name = first == at ? ir_format(arena, "%sDv8_%c", name, *at)
                           : ir_format(arena, "%sS%s_", name, first == letters ? "" : "0");
    }
    return name;
}

static ir_value *call_driver(ir_builder *builder, const char *name, ir_value *const arguments[3]) {
    ir_module *module = builder->module;
    for (uint32_t i = module->functions.count; i-- > 0;) {
        ir_function *known = module->functions.items[i];
        if (!known->blocks.count && strcmp(known->name, name) == 0) return ir_build_call(builder, known, arguments);
    }
    ir_function *import = ir_new_function(module, arguments[2]->type);
    import->name = name;
    import->keeps_name = true;
    for (uint32_t i = 0; i < 3; i++) ir_add_parameter(import, arguments[i]->type);
    return ir_build_call(builder, import, arguments);
}

static ir_value *slot_at(ir_builder *builder, const ir_fragment *fragment, ir_value *row, ir_value *run,
                         uint32_t more_rows, uint32_t more_runs) {
    uint32_t lines = fragment->form.lines;
    ir_value *first = ir_index_add(builder, ir_index_by(builder, SpvOpIMul, run, lines), row);
    return ir_index_add(builder, first, ir_constant_u32(builder->module, more_runs * lines + more_rows));
}

/* Eight integers, each packed from as many of the elements as fit. */
static ir_value *pack(ir_builder *builder, ir_value **elements, uint32_t count) {
    ir_module *module = builder->module;
    const ir_type *bits = ir_int_type(module, elements[0]->type->bits),
                  *packed = ir_int_type(module, bits->bits * count);
    ir_value *integers[ROWS];
    for (uint32_t i = 0; i < ROWS; i++) {
        ir_value **parts = elements + (size_t)i * count;
        for (uint32_t j = 0; j < count; j++) parts[j] = ir_build_bitcast(builder, bits, parts[j]);
        integers[i] =
            ir_build_bitcast(builder, packed, ir_build_vector(builder, ir_vector_type(module, bits, count), parts));
    }
    return ir_build_vector(builder, ir_vector_type(module, packed, ROWS), integers);
}

/* One call: eight rows from `row` on, a lane's column number `column`, and step `k` of the depth. */
static void multiply_tile(ir_builder *builder, const ir_fragment *const parts[3], uint32_t row, ir_value *column,
                          ir_value *k) {
    ir_module *module = builder->module;
    const ir_fragment *a = parts[0], *b = parts[1], *sum = parts[2];
    uint32_t depth = ROW_BYTES / a->form.element.size, each = depth / a->form.lanes;
    uint32_t rows = sum->form.rows - row < ROWS ? sum->form.rows - row : ROWS;
    const ir_type *sum_type = ir_element_type(module, sum->form.element);
    ir_value *left[ROWS * 4], *right[ROW_BYTES], *sums[ROWS], *top = ir_constant_u32(module, row);
    ir_value *first_run = ir_index_by(builder, SpvOpIMul, k, each),
             *first_row = ir_index_by(builder, SpvOpIMul, k, depth);
    for (uint32_t i = 0; i < ROWS * each; i++)
        left[i] = i / each < rows ? ir_load_slot(builder, a, slot_at(builder, a, top, first_run, i / each, i % each))
                                  : ir_null(module, ir_element_type(module, a->form.element));
    for (uint32_t i = 0; i < depth; i++)
        right[i] =
            ir_load_slot(builder, b, slot_at(builder, b, first_row, column, i % each * a->form.lanes + i / each, 0));
    for (uint32_t i = 0; i < ROWS; i++)
        sums[i] =
            i < rows ? ir_load_slot(builder, sum, slot_at(builder, sum, top, column, i, 0)) : ir_null(module, sum_type);

    ir_value *arguments[] = {pack(builder, left, each), pack(builder, right, depth / WORDS_OF_B),
                             ir_build_vector(builder, ir_vector_type(module, sum_type, ROWS), sums)};
    ir_value *result = call_driver(builder, mangled_name(&module->arena, &a->form, &b->form), arguments);
    for (uint32_t i = 0; i < rows; i++)
        ir_store_slot(builder, sum, slot_at(builder, sum, top, column, i, 0), ir_build_extract(builder, result, i));
}

static void multiply(ir_builder *builder, const spirv_matrix_shape *shape, const ir_fragment *a, const ir_fragment *b,
                     const ir_fragment *sum) {
    for (uint32_t k = 0; k < a->form.columns / shape->depth; k++) {
        for (uint32_t row = 0; row < sum->form.rows; row += ROWS) {
            for (ir_steps column = {builder, .count = sum->form.runs}; ir_next_step(&column);)
                multiply_tile(builder, (const ir_fragment *[]){a, b, sum}, row, column.index,
                              ir_constant_u32(builder->module, k));
        }
    }
}

const ir_matrix_unit intel_matrix_engines = {.list = list, .multiply = multiply};
