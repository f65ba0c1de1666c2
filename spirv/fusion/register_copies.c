#include "spirv/fusion/register_copies.h"
#include "spirv/analysis/analysis.h"

static const ir_type *type_of(const register_copy *self) {
    return self->value->type->element;
}

static void set_flag(ir_builder *builder, ir_value *flag, bool value) {
    ir_build_store(builder, flag, ir_constant(builder->module, flag->type->element, value));
}

register_copy register_copy_create(ir_builder *entry, const ir_value *access, ir_value *buffer) {
    ir_function *kernel = entry->block->function;
    const ir_type *pointer = access->operands[0]->type, *boolean = ir_plain_type(entry->module, IR_BOOL);
    register_copy made = {.alignment = pointer->element->alignment};
    made.value = ir_add_variable(kernel, pointer->element);
    made.address = ir_add_variable(kernel, pointer);
    made.is_held = ir_add_variable(kernel, boolean);
    made.is_changed = ir_add_variable(kernel, boolean);
    ir_build_store(entry, made.value, ir_null(entry->module, pointer->element));
    ir_build_store(entry, made.address, ir_build_pointer_to(entry, pointer->element, buffer));
    set_flag(entry, made.is_held, false);
    set_flag(entry, made.is_changed, false);
    return made;
}

/* A new function that tests a flag and returns. Gives a builder in the branch that it takes if the flag is `wanted`. */
static ir_builder begin_conditional(ir_module *module, ir_value *flag, bool wanted) {
    ir_function *function = ir_new_function(module, ir_plain_type(module, IR_VOID));
    ir_builder test = ir_at_end(ir_add_block(function));
    ir_builder body = ir_at_end(ir_add_block(function));
    ir_builder end = ir_at_end(ir_add_block(function));
    ir_build_branch_if(&test, ir_build_load(&test, flag), wanted ? body.block : end.block,
                       wanted ? end.block : body.block);
    ir_value *last = ir_build_branch(&body, end.block);
    ir_build_return(&end, NULL);
    ir_order_blocks(function);
    return ir_before(last);
}

ir_value *register_copy_load(ir_builder *builder, const register_copy *self, const ir_value *load) {
    ir_builder miss = begin_conditional(builder->module, self->is_held, false);
    ir_value *fetched = ir_build_load(&miss, ir_add_parameter(miss.block->function, load->operands[0]->type));
    fetched->alignment = load->alignment;
    ir_build_store(&miss, self->value, ir_build_bitcast(&miss, type_of(self), fetched));
    set_flag(&miss, self->is_held, true);

    ir_build_call(builder, miss.block->function, load->operands);
    return ir_build_bitcast(builder, load->type, ir_build_load(builder, self->value));
}

void register_copy_store(ir_builder *builder, register_copy *self, const ir_value *store, ir_value *value) {
    uint32_t alignment = store->alignment ? store->alignment : value->type->alignment;
    if (alignment < self->alignment) self->alignment = alignment;
    ir_build_store(builder, self->value, ir_build_bitcast(builder, type_of(self), value));
    ir_build_store(builder, self->address, ir_build_pointer_to(builder, type_of(self), store->operands[0]));
    set_flag(builder, self->is_held, true);
    set_flag(builder, self->is_changed, true);
}

void register_copy_hide_address(ir_builder *builder, const register_copy *self, ir_value *zero) {
    ir_value *offset = ir_build_resize(builder, ir_size_type(builder->module), zero, false);
    ir_value *address = ir_build_load(builder, self->address);
    ir_build_store(builder, self->address, ir_build_offset(builder, type_of(self), address, offset));
}

void register_copy_write_back(ir_builder *builder, const register_copy *self) {
    ir_builder changed = begin_conditional(builder->module, self->is_changed, true);
    ir_value *address = ir_build_load(&changed, self->address);
    ir_build_store(&changed, address, ir_build_load(&changed, self->value))->alignment = self->alignment;
    ir_build_call(builder, changed.block->function, NULL);
}
