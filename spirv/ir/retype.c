/* Changes a type throughout a module. The passes that use this first rewrite the instructions that give the type its
 * meaning, so that the rest only carry its bits. */
#include "spirv/ir/ir.h"

typedef struct {
    ir_module *module;
    const ir_type **map; /* by id */
    uint32_t mark;
} retyping;

static const ir_type *with_mapped_parts(ir_module *module, const ir_type *type, const ir_type **map) {
    if (!type->element && !type->members) return type;
    ir_type changed = *type;
    if (type->element) changed.element = map[type->element->id];
    if (type->members) changed.members = IR_NEW(&module->arena, const ir_type *, type->length);
    for (uint64_t i = 0; type->members && i < type->length; i++) changed.members[i] = map[type->members[i]->id];
    return ir_intern_type(module, changed);
}

static void retype_value(const retyping *self, ir_value *value) {
    if (value->mark == self->mark) return;
    value->mark = self->mark;
    const ir_type *old = value->type;
    value->type = self->map[old->id];
    if (value->op == SpvOpUndef && value->type != old) value->op = SpvOpConstantNull;
    bool is_number = value->op == SpvOpConstantNull || (value->op == IR_OP_ADDRESS && !value->operand_count);
    if (is_number && value->type->bits) {
        value->op = SpvOpConstant;
        value->flags = 0;
    }
    for (uint32_t i = 0; i < value->operand_count; i++) {
        if (ir_is_constant(value->operands[i])) retype_value(self, value->operands[i]);
    }
    while (value->op == SpvOpConstantComposite && value->operand_count < ir_components(value->type)) {
        ir_value *spare = ir_null(self->module, value->type->element);
        ir_add_operands(self->module, value, 1, &spare);
    }
}

static void retype_values(const retyping *self, const ir_values *values) {
    for (uint32_t i = 0; i < values->count; i++) retype_value(self, values->items[i]);
}

void ir_retype(ir_module *module, const ir_type *(*change)(ir_module *module, const ir_type *type)) {
    uint32_t count = module->types.count;
    retyping self = {module, IR_NEW(&module->arena, const ir_type *, count), ir_new_mark(module)};
    for (uint32_t i = 0; i < count; i++)
        self.map[i] = change(module, with_mapped_parts(module, module->types.items[i], self.map));

    retype_values(&self, &module->globals);
    for (uint32_t i = 0; i < module->functions.count; i++) {
        ir_function *function = module->functions.items[i];
        function->result = self.map[function->result->id];
        retype_values(&self, &function->parameters);
        retype_values(&self, &function->variables);
        IR_FOR_INSTRUCTIONS (instruction, function) retype_value(&self, instruction);
    }
}
