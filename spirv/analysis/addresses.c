/* Works out where pointers lead. */
#include "spirv/analysis/analysis.h"
#include "spirv/ir/fold.h"

enum { MOST_STEPS = 32 };

ir_value *ir_base_pointer(ir_value *pointer, int64_t *offset) {
    for (int step = 0; step < MOST_STEPS; step++) {
        bool is_cast = ir_op_is_pointer_cast(pointer->op) && pointer->operands[0]->type->kind == IR_POINTER;
        if (!is_cast && !(ir_op_is_access_chain(pointer->op) && ir_constant_chain_offset(pointer, offset))) break;
        pointer = ir_current(pointer->operands[0]);
    }
    return pointer;
}

ir_value *ir_root_pointer(ir_value *pointer) {
    for (int step = 0; step < MOST_STEPS; step++) {
        if (!ir_op_is_access_chain(pointer->op) && !ir_op_is_pointer_cast(pointer->op)) break;
        pointer = ir_current(pointer->operands[0]);
    }
    return pointer;
}

uint32_t ir_mark_plain_variables(ir_function *function) {
    uint32_t mark = ir_new_mark(function->module);
    for (uint32_t i = 0; i < function->variables.count; i++) function->variables.items[i]->mark = mark;
    IR_FOR_INSTRUCTIONS (instruction, function) {
        bool is_access = instruction->op == SpvOpLoad || instruction->op == SpvOpStore;
        bool is_plain = is_access && !(instruction->flags & IR_VOLATILE);
        for (uint32_t i = is_plain; i < instruction->operand_count; i++) {
            if (instruction->operands[i]->mark == mark) instruction->operands[i]->mark = 0;
        }
    }
    return mark;
}

const char *ir_constant_string(ir_module *module, ir_value *pointer) {
    int64_t offset = 0;
    const ir_value *global = ir_base_pointer(pointer, &offset);
    if (!(global->flags & IR_GLOBAL) || global->op != SpvOpVariable) return NULL;
    bool is_constant = global->type->storage == SpvStorageClassUniformConstant;
    if (!is_constant && !(global->flags & IR_READ_ONLY)) return NULL;
    const ir_type *type = global->type->element;
    if (type->kind != IR_ARRAY || type->element != ir_int_type(module, 8) || !global->operand_count) return NULL;

    ir_buffer text = {0};
    for (uint64_t i = (uint64_t)offset; i < type->length; i++) {
        char letter = (char)ir_constant_part(module, global->operands[0], i)->literal;
        ir_append(&module->arena, &text, &letter, 1);
        /* The host may write to a read-only variable, so one counts only if it has the exact size of a literal. */
        if (!letter) return is_constant || i + 1 == type->length ? text.data : NULL;
    }
    return NULL;
}
