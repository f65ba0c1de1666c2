/* Turns the matrices of SPV_KHR_cooperative_matrix, which are values, into fragments. Each becomes an array of a lane's
 * elements, and an operation on it goes by way of a variable. */
#include "spirv/analysis/analysis.h"
#include "spirv/passes/lower/lower.h"
#include "spirv/passes/matrices/matrices.h"

#include <string.h>

/* The operands of OpCooperativeMatrixMulAddKHR. The last four are Intel's. */
enum {
    SIGNED_A = 1 << 0, /* and so on for B, C and the result */
    SATURATING = 1 << 4,
    TF32_FACTORS = 1 << 5,
    BFLOAT16_FACTORS = 1 << 6,
    BFLOAT16_C = 1 << 7,
    BFLOAT16_RESULT = 1 << 8,
};
enum { MOST_PHIS = 3 };

static bool is_matrix(const ir_type *type) {
    return type->kind == IR_MATRIX;
}

static bool holds_matrix(const ir_type *type) {
    return type->uses & IR_USES_MATRICES;
}

/* ---- Before the check ---- */

/* DPC++ indexes a matrix through a pointer to the struct around it. */
static void mend_element_pointer(ir_value *chain) {
    const ir_type *base = chain->operands[0]->type;
    if (chain->operand_count != 2 || base->kind != IR_POINTER || holds_matrix(chain->type)) return;
    const ir_type *inner = base->element;
    while (inner->kind == IR_ARRAY || (inner->kind == IR_STRUCT && inner->length == 1)) inner = ir_part_type(inner, 0);
    ir_builder builder = ir_before(chain);
    if (is_matrix(inner)) chain->operands[0] = ir_build_pointer_to(&builder, inner, chain->operands[0]);
}

static bool acts_on_elements(const ir_value *instruction) {
    ir_op op = instruction->op;
    if (!is_matrix(instruction->type) || !instruction->operand_count) return false;
    if (op == SpvOpCompositeConstruct || op == SpvOpBitcast) return true;
    const char *signature = ir_describe_op(op)->signature;
    return strchr("if", signature[0]) && strspn(signature + 2, "Rif") == strlen(signature + 2);
}

/* After a loop over its elements, an optimiser has the matrix in a phi, of which one side is a load. */
static bool is_rounded(const ir_value *factor, uint32_t holds_rounded, int phis_left) {
    if (factor->op == SpvOpPhi && factor->operand_count <= 2 && phis_left) {
        for (uint32_t i = 0; i < factor->operand_count; i++)
            if (is_rounded(factor->operands[i], holds_rounded, phis_left - 1)) return true;
    }
    if (factor->op == SpvOpLoad) return ir_root_pointer(factor->operands[0])->mark == holds_rounded;
    return factor->op == IR_OP_ON_ELEMENTS && factor->indices[0] == IR_NEWER(RoundFToTF32INTEL);
}

/* DPC++ leaves out that a product's factors are tf32. It shows only where the code rounds the elements of both. */
static void find_tf32_factors(ir_function *function) {
    uint32_t holds_rounded = ir_new_mark(function->module);
    IR_FOR_INSTRUCTIONS (store, function) {
        if (store->op == SpvOpStore && store->operands[1]->op == IR_NEWER(RoundFToTF32INTEL))
            ir_root_pointer(store->operands[0])->mark = holds_rounded;
    }
    IR_FOR_INSTRUCTIONS (product, function) {
        if (product->op == IR_NEWER(CooperativeMatrixMulAddKHR) &&
            is_rounded(product->operands[0], holds_rounded, MOST_PHIS) &&
            is_rounded(product->operands[1], holds_rounded, MOST_PHIS))
            product->literal |= TF32_FACTORS;
    }
}

void ir_mend_matrix_instructions(ir_function *function) {
    bool rounds = false;
    IR_FOR_INSTRUCTIONS (instruction, function) {
        rounds |= instruction->op == IR_NEWER(RoundFToTF32INTEL);
        if (instruction->op == SpvOpAccessChain) mend_element_pointer(instruction);
        if (!acts_on_elements(instruction)) continue;
        instruction->indices =
            ir_duplicate(&function->module->arena, &(uint64_t){instruction->op}, 1, sizeof(uint64_t));
        instruction->index_count = 1;
        instruction->op = IR_OP_ON_ELEMENTS;
    }
    if (rounds) find_tf32_factors(function);
}

/* ---- Forms ---- */

typedef struct {
    ir_function *kernel;
    uint32_t lanes;
    bool keeps_columns;
    const ir_type **lowered; /* by id */
    ir_values on_elements;   /* new instructions, which may be rare ones */
} splitter;

static ir_form form_of(const splitter *self, const ir_type *matrix) {
    spirv_element_kind kind = matrix->element->kind == IR_FLOAT ? SPIRV_FLOAT : SPIRV_UNSIGNED;
    return ir_lay_out_form((ir_form){
        .rows = matrix->rows,
        .columns = (uint32_t)(matrix->length / matrix->rows),
        .use = matrix->matrix_use,
        .element = {matrix->is_bfloat16 ? SPIRV_BFLOAT : kind, (uint32_t)matrix->element->size},
        .lanes = self->lanes,
        .keeps_columns = self->keeps_columns,
    });
}

static ir_form form_of_operand(const splitter *self, const ir_value *instruction, const ir_value *matrix) {
    ir_require(instruction, is_matrix(matrix->type), "needs a matrix");
    return form_of(self, matrix->type);
}

/* The matrix of which an instruction names one element, or NULL. */
static const ir_type *indexed_matrix(const ir_value *instruction) {
    ir_op op = instruction->op;
    const ir_type *type = NULL;
    if (ir_op_is_access_chain(op)) {
        uint32_t first = ir_op_is_pointer_chain(op) ? 2 : 1;
        if (instruction->operand_count > first) type = instruction->operands[0]->type->element;
        for (uint32_t i = first; i + 1 < instruction->operand_count; i++)
            type = ir_part_type(type, instruction->operands[i]->literal);
    } else if (op == SpvOpCompositeExtract || op == SpvOpCompositeInsert) {
        type = instruction->operands[op == SpvOpCompositeInsert]->type;
        for (uint32_t i = 0; i + 1 < instruction->index_count; i++) type = ir_part_type(type, instruction->indices[i]);
    }
    return type && is_matrix(type) ? type : NULL;
}

static void compare_with_others(splitter *self, ir_table *by_shape, const ir_type *matrix) {
    if (!matrix || !is_matrix(matrix)) return;
    uint64_t shape[] = {matrix->rows, matrix->length};
    void **first = ir_table_slot(&self->kernel->module->arena, by_shape, shape, sizeof shape);
    if (!*first) *first = (void *)matrix;
    ir_form form = form_of(self, matrix), other = form_of(self, *first);
    self->keeps_columns |= form.is_transposed != other.is_transposed || form.run != other.run;
}

/* Code that copies one matrix to another by elements counts on each index meaning the same place in both. Where the
 * grid for 32 lanes would break that, all of the kernel's matrices do without it. */
static void choose_grid(splitter *self) {
    ir_table by_shape = {0};
    IR_FOR_INSTRUCTIONS (instruction, self->kernel) {
        compare_with_others(self, &by_shape, indexed_matrix(instruction));
        if (instruction->op != IR_OP_ON_ELEMENTS || instruction->operands[0]->type == instruction->type) continue;
        if (!is_matrix(instruction->operands[0]->type)) continue;
        compare_with_others(self, &by_shape, instruction->type);
        compare_with_others(self, &by_shape, instruction->operands[0]->type);
    }
}

/* ---- Elements. A module sees no padding, so its indices pass over that. ---- */

/* How many of a lane's places along one side are inside the matrix. It has `run` in each `period`, from `first` on. */
static ir_value *count_inside(ir_builder *builder, uint32_t side, uint32_t period, uint32_t run, ir_value *first) {
    ir_value *rest = ir_build_binary(builder, IR_STD(USub_sat), ir_constant_u32(builder->module, side % period), first);
    return ir_build_with_constant(builder, SpvOpIAdd, ir_build_with_constant(builder, IR_STD(UMin), rest, run),
                                  (uint64_t)(side / period) * run);
}

/* The lines that a lane really has, and the positions in each. */
static void measure_fragment(ir_builder *builder, const ir_form *form, ir_value **lines, ir_value **positions) {
    ir_place first = ir_place_of(builder, form, ir_build_lane(builder), ir_constant_u32(builder->module, 0));
    bool turns = form->is_transposed;
    *lines = count_inside(builder, turns ? form->columns : form->rows, form->down, 1, turns ? first.column : first.row);
    *positions = count_inside(builder, turns ? form->rows : form->columns, form->across * form->run, form->run,
                              turns ? first.row : first.column);
}

static ir_value *count_elements(ir_builder *builder, const ir_form *form) {
    if (!form->is_padded) return ir_constant_u32(builder->module, form->length);
    ir_value *lines, *positions;
    measure_fragment(builder, form, &lines, &positions);
    return ir_build_binary(builder, SpvOpIMul, lines, positions);
}

static ir_value *slot_of_element(ir_builder *builder, const ir_form *form, ir_value *index) {
    if (!form->is_padded) return index;
    ir_value *lines, *positions;
    measure_fragment(builder, form, &lines, &positions);
    lines = ir_build_with_constant(builder, IR_STD(UMax), lines, 1);
    ir_value *line = ir_build_binary(builder, SpvOpUMod, ir_as_index(builder, index), lines);
    ir_value *position = ir_build_binary(builder, SpvOpUDiv, ir_as_index(builder, index), lines);
    ir_value *run = ir_index_by(builder, SpvOpIMul, ir_index_by(builder, SpvOpUDiv, position, form->run), form->lines);
    ir_value *start = ir_index_by(builder, SpvOpIMul, ir_index_add(builder, run, line), form->run);
    return ir_index_add(builder, start, ir_index_by(builder, SpvOpUMod, position, form->run));
}

static ir_value *keep_in_variable(ir_builder *builder, ir_value *value) {
    ir_value *variable = ir_add_variable(builder->block->function, value->type);
    ir_build_store(builder, variable, value);
    return variable;
}

/* An extraction or an insertion, whose index may now differ between lanes. */
static ir_value *reach_element(ir_builder *builder, const ir_form *form, const ir_value *access) {
    bool inserts = access->op == SpvOpCompositeInsert;
    ir_value *whole = keep_in_variable(builder, access->operands[inserts]);
    ir_value *element = IR_BUILD(builder, SpvOpInBoundsAccessChain, NULL, whole);
    for (uint32_t i = 0; i < access->index_count; i++) {
        ir_value *index = ir_constant_u32(builder->module, (uint32_t)access->indices[i]);
        ir_builder before = ir_before(element);
        if (i + 1 == access->index_count) index = slot_of_element(&before, form, index);
        ir_add_operands(builder->module, element, 1, &index);
    }
    element->type =
        ir_pointer_type(builder->module, SpvStorageClassFunction, inserts ? access->operands[0]->type : access->type);
    if (!inserts) return ir_build_load(builder, element);
    ir_build_store(builder, element, access->operands[0]);
    return ir_build_load(builder, whole);
}

/* ---- Whole matrices ---- */

/* Its variable has the matrix's own type until all types are lowered. */
static ir_fragment new_fragment(const splitter *self, const ir_value *instruction, const ir_value *matrix) {
    ir_fragment fragment = ir_add_fragment(self->kernel, form_of_operand(self, instruction, matrix));
    fragment.address->type = ir_pointer_type(self->kernel->module, SpvStorageClassFunction, matrix->type);
    return fragment;
}

static ir_fragment as_fragment(const splitter *self, ir_builder *builder, const ir_value *user, ir_value *matrix) {
    ir_fragment fragment = new_fragment(self, user, matrix);
    ir_build_store(builder, fragment.address, matrix);
    return fragment;
}

/* DPC++ passes a half or a bfloat16 as a struct, or as a pointer to one. */
static ir_value *as_element(ir_builder *builder, const ir_value *user, ir_value *given) {
    const ir_type *element = user->type->element;
    if (ir_is_aggregate(given->type) && given->type->size == element->size) given = keep_in_variable(builder, given);
    if (given->type->kind == IR_POINTER) return ir_build_load(builder, ir_build_pointer_to(builder, element, given));
    ir_require(user, given->type->bits == element->bits, "has an operand of the wrong type");
    return ir_build_bitcast(builder, element, given);
}

static ir_value *apply_to_elements(ir_builder *builder, const ir_value *whole, ir_value **operands) {
    ir_op op = (ir_op)whole->indices[0];
    if (op == SpvOpFMul && whole->type->element->kind == IR_INT && !whole->type->is_bfloat16) op = SpvOpIMul;
    if (op == SpvOpFConvert && whole->type->is_bfloat16) op = IR_NEWER(ConvertFToBF16INTEL);
    if (op == SpvOpFConvert && whole->operands[0]->type->is_bfloat16) op = IR_NEWER(ConvertBF16ToFINTEL);
    ir_value *element = ir_build(builder, op, whole->type->element, whole->operand_count, operands);
    element->flags = whole->flags;
    element->literal = whole->literal;
    return element;
}

static ir_value *on_elements(splitter *self, ir_builder *builder, const ir_value *whole) {
    ir_fragment result = new_fragment(self, whole, whole), given[2] = {0};
    ir_value *operands[2] = {0};
    for (uint32_t i = 0; i < whole->operand_count; i++) {
        const ir_type *type = whole->operands[i]->type;
        if (!is_matrix(type)) {
            operands[i] = as_element(builder, whole, whole->operands[i]);
            continue;
        }
        ir_require(whole, type->rows == whole->type->rows && type->length == whole->type->length, "mixes two shapes");
        given[i] = as_fragment(self, builder, whole, whole->operands[i]);
    }
    bool is_fill = whole->indices[0] == SpvOpCompositeConstruct;
    ir_require(whole, !is_fill || (whole->operand_count == 1 && !given[0].address), "needs one number");
    for (ir_steps slot = {builder, .count = result.form.length}; ir_next_step(&slot);) {
        for (uint32_t i = 0; i < whole->operand_count; i++)
            if (given[i].address) operands[i] = ir_load_slot(builder, &given[i], slot.index);
        ir_value *element = operands[0];
        if (!is_fill) {
            element = apply_to_elements(builder, whole, operands);
            IR_PUSH(&builder->module->arena, self->on_elements, element);
        }
        ir_store_slot(builder, &result, slot.index, element);
    }
    return ir_build_load(builder, result.address);
}

/* Its operands are a first row and column, their limits, and what goes inside those. */
static ir_value *fill_inside(const splitter *self, ir_builder *builder, const ir_value *fill) {
    ir_fragment result = new_fragment(self, fill, fill);
    ir_value *value = as_element(builder, fill, fill->operands[4]), *lane = ir_build_lane(builder);
    for (ir_steps slot = {builder, .count = result.form.length}; ir_next_step(&slot);) {
        ir_place place = ir_place_of(builder, &result.form, lane, slot.index);
        ir_value *element = value;
        for (uint32_t side = 0; side < 2; side++) {
            ir_value *at =
                ir_index_add(builder, ir_as_index(builder, fill->operands[side]), side ? place.column : place.row);
            ir_value *is_inside =
                ir_build_compare(builder, SpvOpULessThan, at, ir_as_index(builder, fill->operands[2 + side]));
            element = ir_build_select(builder, is_inside, element, ir_null(builder->module, value->type));
        }
        ir_store_slot(builder, &result, slot.index, element);
    }
    return ir_build_load(builder, result.address);
}

static ir_value *transfer(const splitter *self, ir_builder *builder, const ir_value *access) {
    bool stores = access->type->kind == IR_VOID, is_checked = access->operand_count > 4;
    ir_value *const *given = access->operands, *const *rest = given + (is_checked ? 3 : 1) + stores;
    ir_fragment fragment = stores ? as_fragment(self, builder, access, rest[-1]) : new_fragment(self, access, access);
    ir_value *stride = given[access->operand_count - 1];
    if (access->literal && access->literal != fragment.form.element.size) {
        stride = ir_build_with_constant(builder, SpvOpIMul, stride, access->literal);
        stride = ir_build_with_constant(builder, SpvOpUDiv, stride, fragment.form.element.size);
    }
    ir_value *operation = IR_BUILD(builder, stores ? IR_OP_MATRIX_STORE : IR_OP_MATRIX_LOAD, NULL, fragment.address,
                                   ir_form_number(builder->module, &fragment.form), given[0], stride, rest[0]);
    if (is_checked)
        ir_add_operands(builder->module, operation, 4, (ir_value *[]){given[1], given[2], rest[1], rest[2]});
    return stores ? operation : ir_build_load(builder, fragment.address);
}

/* The instruction says what the bits of its operands mean. */
static ir_value *multiply(const splitter *self, ir_builder *builder, const ir_value *product) {
    static const uint32_t is_bfloat16[] = {BFLOAT16_FACTORS, BFLOAT16_FACTORS, BFLOAT16_C, BFLOAT16_RESULT};
    ir_fragment parts[4];
    for (uint32_t i = 0; i < 3; i++) parts[i] = as_fragment(self, builder, product, product->operands[i]);
    parts[3] = new_fragment(self, product, product);
    parts[3].form.saturates = product->literal & SATURATING;
    bool is_tf32 = product->literal & TF32_FACTORS;
    ir_value *operands[8];
    for (uint32_t i = 0; i < 4; i++) {
        spirv_element *element = &parts[i].form.element;
        if (element->kind == SPIRV_UNSIGNED && (product->literal & (unsigned)SIGNED_A << i))
            element->kind = SPIRV_SIGNED;
        if (element->size == 2 && (product->literal & is_bfloat16[i])) element->kind = SPIRV_BFLOAT;
        if (i < 2 && is_tf32 && ir_is_element(*element, (spirv_element){SPIRV_FLOAT, 4})) element->kind = SPIRV_TF32;
        size_t place = 2 * (size_t)((i + 1) % 4); /* the result comes first */
        operands[place] = parts[i].address;
        operands[place + 1] = ir_form_number(builder->module, &parts[i].form);
    }
    ir_build(builder, IR_OP_MATRIX_MULTIPLY, NULL, IR_LENGTH(operands), operands);
    return ir_build_load(builder, parts[3].address);
}

static ir_value *find_coordinates(const splitter *self, ir_builder *builder, const ir_value *query) {
    ir_form form = form_of_operand(self, query, query->operands[0]);
    ir_require(query, ir_components(query->type) == 2, "has a result of the wrong type");
    ir_value *slot = ir_as_index(builder, slot_of_element(builder, &form, query->operands[1]));
    ir_place place = ir_place_of(builder, &form, ir_build_lane(builder), slot);
    ir_value *both[] = {ir_build_resize(builder, query->type->element, place.row, false),
                        ir_build_resize(builder, query->type->element, place.column, false)};
    return ir_build_vector(builder, query->type, both);
}

/* Gives what replaces the instruction, or NULL. */
static ir_value *split(splitter *self, ir_builder *builder, ir_value *instruction) {
    switch (instruction->op) {
    case IR_OP_ON_ELEMENTS:
    case IR_NEWER(CooperativeMatrixConstructCheckedINTEL): { /* these may build a loop */
        ir_block *rest = ir_open_gap(builder);
        ir_value *result = instruction->op == IR_OP_ON_ELEMENTS ? on_elements(self, builder, instruction)
                                                                : fill_inside(self, builder, instruction);
        ir_close_gap(builder, rest);
        return result;
    }
    case IR_NEWER(CooperativeMatrixLoadKHR):
    case IR_NEWER(CooperativeMatrixStoreKHR):
    case IR_NEWER(CooperativeMatrixLoadCheckedINTEL):
    case IR_NEWER(CooperativeMatrixStoreCheckedINTEL): return transfer(self, builder, instruction);
    case IR_NEWER(CooperativeMatrixMulAddKHR): return multiply(self, builder, instruction);
    case IR_NEWER(CooperativeMatrixGetElementCoordINTEL): return find_coordinates(self, builder, instruction);
    case IR_NEWER(CooperativeMatrixLengthKHR): {
        ir_form form = form_of_operand(self, instruction, instruction->operands[0]);
        return ir_build_resize(builder, instruction->type, count_elements(builder, &form), false);
    }
    default: break;
    }
    ir_form form = form_of(self, indexed_matrix(instruction));
    if (!ir_op_is_access_chain(instruction->op)) return reach_element(builder, &form, instruction);
    ir_value **index = &instruction->operands[instruction->operand_count - 1];
    *index = slot_of_element(builder, &form, *index);
    return NULL;
}

static bool must_split(const ir_value *instruction) {
    bool is_for_values =
        (ir_describe_op(instruction->op)->uses & IR_USES_MATRICES) && !ir_import_for_op(instruction->op);
    return is_for_values || indexed_matrix(instruction);
}

/* ---- Types ---- */

static const ir_type *lower_type(const splitter *self, const ir_type *type) {
    if (!holds_matrix(type)) return type;
    if (self->lowered[type->id]) return self->lowered[type->id];
    ir_module *module = self->kernel->module;
    if (is_matrix(type))
        return self->lowered[type->id] = ir_array_type(module, type->element, form_of(self, type).length);
    ir_type changed = *type;
    if (type->element) changed.element = lower_type(self, type->element);
    if (type->members) changed.members = IR_NEW(&module->arena, const ir_type *, type->length);
    for (uint64_t i = 0; type->members && i < type->length; i++)
        changed.members[i] = lower_type(self, type->members[i]);
    return self->lowered[type->id] = ir_intern_type(module, changed);
}

/* Other kernels may share a constant, so it is copied. A constant's parts may repeat, so each is copied only once. */
static ir_value *lower_constant(const splitter *self, ir_value *constant, uint32_t copied) {
    if (!ir_is_constant(constant) || !holds_matrix(constant->type)) return constant;
    if (constant->mark == copied) return constant->scratch;
    ir_value *copy = constant->scratch = ir_copy_value(self->kernel->module, constant);
    constant->mark = copied;
    copy->type = lower_type(self, constant->type);
    if (is_matrix(constant->type) && constant->operand_count) {
        copy->operand_count = 0;
        while (copy->operand_count < copy->type->length)
            ir_add_operands(self->kernel->module, copy, 1, constant->operands);
    }
    for (uint32_t i = 0; i < copy->operand_count; i++)
        copy->operands[i] = lower_constant(self, copy->operands[i], copied);
    return copy;
}

static void lower_types(splitter *self) {
    ir_function *kernel = self->kernel;
    self->lowered = IR_NEW(&kernel->module->arena, const ir_type *, kernel->module->types.count);
    uint32_t copied = ir_new_mark(kernel->module);
    for (uint32_t i = 0; i < kernel->variables.count; i++)
        kernel->variables.items[i]->type = lower_type(self, kernel->variables.items[i]->type);
    IR_FOR_INSTRUCTIONS (instruction, kernel) {
        instruction->type = lower_type(self, instruction->type);
        for (uint32_t i = 0; i < instruction->operand_count; i++)
            instruction->operands[i] = lower_constant(self, instruction->operands[i], copied);
    }
}

/* A producer takes a matrix for the size of a pointer, so its sizes and offsets in bytes no longer hold. */
static bool counts_bytes_of_matrices(const ir_value *instruction) {
    bool counts = instruction->op == SpvOpCopyMemorySized || ir_op_is_pointer_chain(instruction->op);
    for (uint32_t i = 0; counts && i < instruction->operand_count; i++) {
        const ir_value *pointer = instruction->operands[i];
        if (instruction->op != SpvOpCopyMemorySized && holds_matrix(pointer->type)) continue;
        while (ir_op_is_pointer_cast(pointer->op) && !holds_matrix(pointer->type)) pointer = pointer->operands[0];
        if (holds_matrix(pointer->type)) return true;
    }
    return false;
}

static void expand_elements(const splitter *self) {
    for (uint32_t i = 0; i < self->on_elements.count; i++) {
        ir_builder builder = ir_before(self->on_elements.items[i]);
        ir_value *expanded = ir_expand(&builder, self->on_elements.items[i]);
        if (expanded) ir_replace(self->on_elements.items[i], expanded);
    }
    ir_update_function(self->kernel);
}

void ir_turn_values_to_fragments(ir_function *kernel, uint32_t lanes) {
    splitter self = {kernel, .lanes = lanes};
    ir_values found = {0};
    IR_FOR_INSTRUCTIONS (instruction, kernel) {
        if (must_split(instruction)) IR_PUSH(&kernel->module->arena, found, instruction);
        if (counts_bytes_of_matrices(instruction)) ir_refuse(kernel, "treats cooperative matrices as bytes");
    }
    if (kernel->refusal) return;
    choose_grid(&self);
    for (uint32_t i = found.count; i-- > 0;) { /* backwards, so that an instruction moves to a new block only once */
        ir_builder builder = ir_before(found.items[i]);
        ir_value *replacement = split(&self, &builder, found.items[i]);
        if (replacement) ir_replace(found.items[i], replacement);
    }
    ir_update_function(kernel);
    ir_order_blocks(kernel);
    lower_types(&self);
    ir_check_function(kernel);
    expand_elements(&self);
}
