/* Builds the straight-line code of an expression: loads, its terms, and stores. */
#include "spirv/expression/emitter.h"
#include "spirv/ir/fold.h"

const ir_type *emit_stored_type(const emitter *self, expression_type type) {
    return (type_is_float(type) ? ir_float_type : ir_int_type)(self->module, type_bits(type));
}

const ir_type *emit_type(const emitter *self, expression_type type) {
    return type == TYPE_BOOL ? ir_plain_type(self->module, IR_BOOL) : emit_stored_type(self, type);
}

ir_value *emit_u64(const emitter *self, uint64_t number) {
    return ir_constant(self->module, ir_int_type(self->module, 64), number);
}

ir_value *emit_address(emitter *self, ir_value *pointer, ir_value *index) {
    return IR_BUILD(&self->builder, SpvOpInBoundsPtrAccessChain, pointer->type, pointer, index);
}

/* ---- Conversions ---- */

static ir_value *convert(emitter *self, ir_value *value, expression_type from, expression_type to) {
    ir_builder *builder = &self->builder;
    const ir_type *type = emit_type(self, to);
    if (to == TYPE_BOOL)
        return ir_build_compare(builder, type_is_float(from) ? SpvOpFUnordNotEqual : SpvOpINotEqual, value,
                                ir_null(self->module, value->type));
    if (from == TYPE_BOOL) {
        ir_value *one = ir_constant(self->module, type, type_is_float(to) ? ir_float_bits(1, type->bits) : 1);
        return ir_build_select(builder, value, one, ir_null(self->module, type));
    }
    if (type_is_float(to))
        return IR_BUILD(builder, op_for((op_family){SpvOpConvertSToF, SpvOpConvertUToF, SpvOpFConvert}, from), type,
                        value);
    if (!type_is_float(from)) return ir_build_resize(builder, type, value, type_is_signed(from));
    ir_value *integer = IR_BUILD(builder, type_is_signed(to) ? SpvOpConvertFToS : SpvOpConvertFToU, type, value);
    integer->flags |= IR_SATURATED;
    return integer;
}

static ir_value *from_storage(emitter *self, ir_value *value, expression_type type) {
    return type == TYPE_BOOL ? convert(self, value, TYPE_UINT8, TYPE_BOOL) : value;
}

static ir_value *to_storage(emitter *self, const term *stored) {
    ir_value *value = self->values[stored->id];
    return stored->type == TYPE_BOOL ? convert(self, value, TYPE_BOOL, TYPE_UINT8) : value;
}

/* ---- Terms ---- */

typedef struct {
    ir_value *index;
    ir_value *operands[EXPRESSION_MAX_OPERANDS];
} element;

static ir_value *entry_address(emitter *self, uint32_t operand, uint64_t subscript) {
    return emit_address(self, self->operands[operand], emit_u64(self, subscript));
}

static ir_value *build_term(emitter *self, const term *each, const element *present) {
    const ir_type *type = emit_type(self, each->type);
    ir_value *inputs[MAX_INPUTS] = {0};
    for (uint32_t i = 0; i < each->input_count; i++) inputs[i] = self->values[each->inputs[i]->id];
    switch (each->kind) {
    case TERM_CONSTANT: return ir_constant(self->module, type, each->literal);
    case TERM_SCALAR: return from_storage(self, self->operands[each->operand], each->type);
    case TERM_ENTRY:
        return from_storage(self, ir_build_load(&self->builder, entry_address(self, each->operand, each->literal)),
                            each->type);
    case TERM_ELEMENT: return from_storage(self, present->operands[each->operand], each->type);
    case TERM_INDEX: return present->index;
    case TERM_CONVERSION: return convert(self, self->values[each->inputs[0]->id], each->inputs[0]->type, each->type);
    case TERM_INSTRUCTION: return ir_build(&self->builder, each->op, type, each->input_count, inputs);
    case TERM_REDUCTION: break;
    }
    return self->values[each->id];
}

static void build_stage(emitter *self, term_stage stage, const element *present) {
    for (uint32_t i = 0; i < self->parsed->terms.count; i++) {
        const term *each = self->parsed->terms.items[i];
        if (each->stage == stage) self->values[i] = build_term(self, each, present);
    }
}

void emit_uniform_values(emitter *self) {
    build_stage(self, STAGE_UNIFORM, &(element){0});
}

void emit_results(emitter *self) {
    build_stage(self, STAGE_REDUCED, &(element){0});
    for (uint32_t i = 0; i < self->parsed->results.count; i++) {
        const expression_result *result = &self->parsed->results.items[i];
        ir_value *address = entry_address(self, result->operand, result->subscript);
        ir_build_store(&self->builder, address, to_storage(self, result->value));
    }
}

/* ---- Elements: memory is moved in vectors, and arithmetic done in scalars ---- */

static const ir_type *vector_type(const emitter *self, uint32_t operand, uint32_t length) {
    return ir_vector_type(self->module, self->operands[operand]->type->element, length);
}

static ir_value *vector_address(emitter *self, uint32_t operand, ir_value *first, uint32_t length) {
    ir_value *address = emit_address(self, self->operands[operand], first);
    return ir_build_pointer_to(&self->builder, vector_type(self, operand, length), address);
}

static ir_value *with_alignment(const emitter *self, ir_value *access) {
    if (!self->layout.is_aligned) access->alignment = ir_scalar_of(access->operands[0]->type->element)->alignment;
    return access;
}

void emit_elements(emitter *self, ir_value *first, uint32_t length, ir_value *inputs[][EXPRESSION_MAX_VECTOR_LENGTH]) {
    const expression *parsed = self->parsed;
    ir_builder *builder = &self->builder;
    ir_value *loaded[EXPRESSION_MAX_OPERANDS] = {0}, *stored[EXPRESSION_MAX_OPERANDS] = {0};
    for (uint32_t i = 0; i < parsed->operand_count; i++) {
        const expression_use *use = &parsed->summary.uses[i];
        if (use->by_element && use->is_read)
            loaded[i] = with_alignment(self, ir_build_load(builder, vector_address(self, i, first, length)));
        if (parsed->stores[i]) stored[i] = ir_null(self->module, vector_type(self, i, length));
    }

    for (uint32_t component = 0; component < length; component++) {
        element present = {.index = ir_build_with_constant(builder, SpvOpIAdd, first, component)};
        for (uint32_t i = 0; i < parsed->operand_count; i++)
            present.operands[i] = loaded[i] ? ir_build_component(builder, loaded[i], component) : NULL;
        build_stage(self, STAGE_ELEMENT, &present);
        for (uint32_t i = 0; i < parsed->operand_count; i++) {
            if (!stored[i]) continue;
            ir_value *value = to_storage(self, parsed->stores[i]);
            stored[i] = length > 1 ? ir_build_insert(builder, stored[i], component, value) : value;
        }
        for (uint32_t i = 0; i < parsed->summary.reduction_count; i++)
            inputs[i][component] = self->values[parsed->reductions[i]->inputs[0]->id];
    }

    for (uint32_t i = 0; i < parsed->operand_count; i++) {
        if (stored[i]) with_alignment(self, ir_build_store(builder, vector_address(self, i, first, length), stored[i]));
    }
}
