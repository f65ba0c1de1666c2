/* Gets kernels with matrices ready for any device: all their operations are on fragments, in the kernel itself, and
 * agree with the size of its sub-groups. */
#include "spirv/ir/clone.h"
#include "spirv/passes/groups/groups.h"
#include "spirv/passes/matrices/matrices.h"

#include <string.h>

enum { MOST_INDEXING_TRIPS = 64, MOST_PRODUCT_TRIPS = 8, MOST_PRODUCT_COPIES = 64, MOST_STEPS_BACK = 12 };

/* ---- Checks ---- */

static bool is_form(const ir_value *operation, uint32_t index) {
    if (operation->op == IR_OP_MATRIX_MULTIPLY) return index % 2;
    return index == 1 && operation->op >= IR_OP_MATRIX_LOAD && operation->op <= IR_OP_MATRIX_PLACE;
}

static void check_product(const ir_value *product) {
    ir_form d = ir_form_from(product->operands[1]), a = ir_form_from(product->operands[3]);
    ir_form b = ir_form_from(product->operands[5]), c = ir_form_from(product->operands[7]);
    ir_require(product,
               a.use == IR_MATRIX_A && b.use == IR_MATRIX_B && c.use == IR_MATRIX_ACCUMULATOR && d.use == c.use &&
                   a.rows == c.rows && a.columns == b.rows && b.columns == c.columns && d.rows == c.rows &&
                   d.columns == c.columns && a.keeps_columns == d.keeps_columns && b.keeps_columns == d.keeps_columns &&
                   c.keeps_columns == d.keeps_columns,
               "has matrices that do not fit together");
}

/* A kernel that requires no size of sub-groups takes that of its first fragment. */
static void check_operation(ir_kernel *kernel, const ir_value *operation) {
    for (uint32_t i = 0; i < operation->operand_count; i++) {
        if (!is_form(operation, i)) continue;
        ir_require(operation, ir_form_is_valid(operation->operands[i]), "has a matrix of an unknown form");
        uint32_t lanes = ir_form_from(operation->operands[i]).lanes;
        if (!kernel->sub_group_size) kernel->sub_group_size = lanes;
        kernel->needs_whole_sub_groups = true;
        if (kernel->sub_group_size != lanes)
            ir_refuse(kernel->function, "has a matrix for %u lanes, but sub-groups of %u", lanes,
                      kernel->sub_group_size);
    }
    if (operation->op == IR_OP_MATRIX_MULTIPLY) check_product(operation);
    if (operation->op == IR_OP_MATRIX_PLACE) ir_require(operation, operation->type->bits == 32, "has the wrong type");
    if (operation->op != IR_OP_COPY_START) return;
    uint64_t size = operation->operands[2]->literal;
    ir_require(operation, size == 4 || size == 8 || size == 16, "copies something other than 4, 8 or 16 bytes");
}

/* ---- Unrolling ---- */

/* The most that a loop can run, going by a test of a counter against a constant; UINT64_MAX if that does not tell. */
static uint64_t most_trips(const ir_loop *loops, const ir_block *header) {
    const ir_value *exit = loops[header->index].only_exit, *test = exit ? exit->operands[0] : NULL;
    if (!test || test->operand_count != 2) return UINT64_MAX;
    bool ends_first = test->operands[0]->op == SpvOpConstant;
    const ir_value *counter = test->operands[ends_first], *end = test->operands[!ends_first];
    if (counter->op == SpvOpSConvert || counter->op == SpvOpUConvert) counter = counter->operands[0];
    if (counter->op == SpvOpIAdd) counter = counter->operands[0];
    if (end->op != SpvOpConstant || counter->op != SpvOpPhi || counter->block != header || counter->operand_count != 2)
        return UINT64_MAX;
    const ir_value *next = counter->operands[1];
    if (counter->operands[0]->op != SpvOpConstant || next->op != SpvOpIAdd || next->operands[1]->op != SpvOpConstant)
        return UINT64_MAX;
    int64_t step = ir_signed_value(next->operands[1]);
    uint64_t distance = end->literal - counter->operands[0]->literal;
    return step > 0 ? distance / (uint64_t)step : step < 0 ? -distance / -(uint64_t)step : UINT64_MAX;
}

/* A pointer that walks over an array of fragments, as in their construction by C++, has few steps too. */
static void unroll_counters_in(const ir_loop *loops, ir_value *value, uint32_t seen, int steps_left) {
    if (!value->block || value->mark == seen || !steps_left || ir_op_has(value->op, IR_OP_READS | IR_OP_EFFECT)) return;
    value->mark = seen;
    if (value->op != SpvOpPhi) {
        for (uint32_t i = 0; i < value->operand_count; i++)
            unroll_counters_in(loops, value->operands[i], seen, steps_left - 1);
        return;
    }
    ir_block *header = value->block;
    bool is_short = value->type->kind == IR_POINTER || most_trips(loops, header) <= MOST_INDEXING_TRIPS;
    if (is_short && loops[header->index].is_loop && !header->unroll) header->unroll = IR_UNROLL_FULLY;
}

/* A short loop over a tile can then load its next factors while it multiplies. */
static void unroll_around(const ir_loop *loops, const ir_block *block) {
    uint64_t copies = 1;
    if (!loops[block->index].is_loop) block = loops[block->index].outer;
    for (; block && !loops[block->index].has_barrier; block = loops[block->index].outer) {
        uint64_t trips = most_trips(loops, block);
        if (trips > MOST_PRODUCT_COPIES || (copies *= trips) > MOST_PRODUCT_COPIES) return;
        if (!block->unroll && trips <= MOST_PRODUCT_TRIPS)
            block->function->blocks.items[block->index]->unroll = IR_UNROLL_FULLY;
    }
}

static uint32_t mark_variables_of_fragments(const ir_function *kernel) {
    uint32_t mark = ir_new_mark(kernel->module);
    for (uint32_t i = 0; i < kernel->variables.count; i++) {
        if (kernel->variables.items[i]->type->uses & IR_USES_MATRICES) kernel->variables.items[i]->mark = mark;
    }
    IR_FOR_INSTRUCTIONS (operation, kernel) {
        for (uint32_t i = 1; operation->op != IR_OP_MATRIX_PLACE && i < operation->operand_count; i++)
            if (is_form(operation, i)) ir_root_pointer(operation->operands[i - 1])->mark = mark;
    }
    return mark;
}

static ir_values find_indexing_of_fragments(const ir_function *kernel) {
    ir_values found = {0};
    uint32_t holds_fragments = mark_variables_of_fragments(kernel);
    IR_FOR_INSTRUCTIONS (step, kernel) {
        bool derives = ir_op_is_access_chain(step->op) || ir_op_is_pointer_cast(step->op) || step->op == SpvOpPhi;
        if (!derives || step->operands[0]->mark != holds_fragments) continue;
        step->mark = holds_fragments;
        IR_PUSH(&kernel->module->arena, found, step);
    }
    return found;
}

/* Fragments stay in registers only if every index into them is a constant. Sources leave that to a compiler that knows
 * how little their operations cost, and a driver sees them only written out. */
static void hint_unrolling(ir_function *kernel, ir_values steps) {
    const ir_loop *loops = ir_find_loops(kernel);
    uint32_t seen = ir_new_mark(kernel->module);
    for (uint32_t i = 0; i < steps.count; i++) unroll_counters_in(loops, steps.items[i], seen, MOST_STEPS_BACK);
    IR_FOR_INSTRUCTIONS (product, kernel) {
        if (product->op == IR_OP_MATRIX_MULTIPLY) unroll_around(loops, product->block);
    }
}

/* ---- Kernels ---- */

static bool has_matrix_values(const ir_function *function) {
    IR_FOR_INSTRUCTIONS (instruction, function) {
        if (ir_instruction_uses(instruction) & IR_USES_MATRICES && !ir_import_for_op(instruction->op)) return true;
    }
    return false;
}

static bool takes_matrices(const ir_function *function) {
    ir_uses uses = function->result->uses;
    for (uint32_t i = 0; i < function->parameters.count; i++) uses |= function->parameters.items[i]->type->uses;
    return uses & IR_USES_MATRICES;
}

static void split_kernel(ir_kernel *kernel, uint32_t *budget) {
    ir_function *function = kernel->function;
    if (takes_matrices(function)) ir_refuse(function, "takes a cooperative matrix, which no kernel may");
    if (!ir_inline_calls_that_use(function, IR_USES_MATRICES, budget))
        ir_refuse(function, "has too many calls to functions with matrices to inline them all");
    if (function->refusal) return;
    ir_promote_variables(function);
    ir_simplify(function);
    ir_values indexing = find_indexing_of_fragments(function);
    if (has_matrix_values(function)) {
        if (!kernel->sub_group_size) kernel->sub_group_size = IR_WARP_SIZE;
        uint32_t lanes = kernel->sub_group_size;
        if (lanes > IR_LARGEST_SUB_GROUP || (lanes & (lanes - 1)))
            ir_refuse(function, "has cooperative matrices in sub-groups of %u, a size that no device has", lanes);
        else
            ir_turn_values_to_fragments(function, lanes);
    }
    if (function->refusal) return;
    IR_FOR_INSTRUCTIONS (instruction, function) check_operation(kernel, instruction);
    hint_unrolling(function, indexing);
}

/* How a matrix is split depends on the kernel, so a linked file cannot offer a function with one to others. */
static void withdraw_exports(ir_module *module) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < module->exports.count; i++) {
        ir_function *function = module->exports.items[i];
        if (takes_matrices(function)) continue;
        if (has_matrix_values(function))
            ir_refuse(function, "calls a function with cooperative matrices in a file that was linked already");
        module->exports.items[kept++] = function;
    }
    module->exports.count = kept;
}

void ir_split_matrices(ir_module *module) {
    for (uint32_t i = 0; i < module->functions.count; i++) {
        ir_function *function = module->functions.items[i];
        if (!function->blocks.count && takes_matrices(function))
            ir_refuse(function, "passes a cooperative matrix to '%.100s', which is in another file", function->name);
    }
    ir_order_functions(module);
    uint32_t budget = ir_copying_budget(module);
    for (uint32_t i = 0; i < module->kernels.count; i++) {
        ir_kernel *kernel = module->kernels.items[i];
        if (!kernel->refusal && (kernel->function->uses & IR_USES_MATRICES)) split_kernel(kernel, &budget);
    }
    withdraw_exports(module);
    ir_order_functions(module);
    ir_clean_up(module);
}

/* ---- Linked files ---- */

/* An import has one type, so the name tells the address spaces and the widths. */
static ir_value *call_import(ir_builder *builder, ir_value *operation, void *imports) {
    if (!ir_import_for_op(operation->op)) return NULL;
    ir_module *module = builder->module;
    const char *name = ir_import_for_op(operation->op);
    for (uint32_t i = 0; i < operation->operand_count; i++) {
        ir_value **operand = &operation->operands[i];
        bool is_pointer = (*operand)->type->kind == IR_POINTER;
        if (is_pointer) *operand = ir_build_pointer_to(builder, ir_int_type(module, 8), *operand);
        name = ir_format(&module->arena, "%s_%c%u", name, is_pointer ? 'p' : 'i',
                         is_pointer ? (*operand)->type->storage : (*operand)->type->bits);
    }
    void **import = ir_table_slot(&module->arena, imports, name, strlen(name));
    if (!*import) {
        ir_function *function = *import = ir_new_function(module, operation->type);
        function->name = name;
        for (uint32_t i = 0; i < operation->operand_count; i++)
            ir_add_parameter(function, operation->operands[i]->type);
    }
    return ir_build_call(builder, *import, operation->operands);
}

void ir_import_matrix_operations(ir_module *module) {
    ir_rewrite(module, call_import, &(ir_table){0});
    ir_order_functions(module);
}
