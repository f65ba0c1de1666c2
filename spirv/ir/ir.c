/* Makes and edits the parts of a module. */
#include "spirv/ir/ir.h"
#include "spirv/ir/limits.h"

#include <string.h>

enum { SHORTEST_RUN = 32, LONGEST_RUN = 1024 };

/* This is kept out of ir_run(), whose variables longjmp() would otherwise leave indeterminate. */
static __attribute__((noinline)) void attempt(void (*work)(ir_module *, void *), void *context, ir_module *module) {
    if (setjmp(module->arena.escape->jump) == 0) work(module, context);
}

void *ir_run(void (*work)(ir_module *module, void *context), void *context, size_t input_size, spirv_status *status,
             spirv_error *error) {
    ir_escape escape = {.status = SPIRV_OK, .error = error};
    uint64_t limit = ((uint64_t)IR_MEMORY_ALLOWANCE_MIB << 20) + (uint64_t)input_size * IR_MEMORY_FACTOR;
    ir_arena results = {.limit = limit < SIZE_MAX / 2 ? (size_t)limit : SIZE_MAX / 2, .escape = &escape};
    ir_module module = {.arena = results, .results = &results};
    attempt(work, context, &module);
    ir_arena_free(&module.arena);
    *status = escape.status;
    if (escape.status != SPIRV_OK || !module.result_header) {
        ir_arena_free(&results);
        return NULL;
    }
    *module.result_header = (ir_arena){.chunks = results.chunks};
    return module.result_header + 1;
}

void *ir_new_result(ir_module *module, size_t size) {
    module->result_header = ir_allocate(module->results, 1, sizeof(ir_arena) + size);
    return module->result_header + 1;
}

void ir_free_result(void *result) {
    if (result) ir_arena_free((ir_arena *)result - 1);
}

uint32_t ir_new_mark(ir_module *module) {
    return ++module->last_mark;
}

ir_value *ir_new_value(ir_module *module, ir_op op, const ir_type *type, uint32_t count, ir_value *const *operands) {
    if (!module->spare_value_count) {
        module->spare_value_count = module->last_id < LONGEST_RUN ? module->last_id + SHORTEST_RUN : LONGEST_RUN;
        module->spare_values = IR_NEW(&module->arena, ir_value, module->spare_value_count);
    }
    module->spare_value_count--;
    ir_value *value = module->spare_values++;
    value->op = op;
    value->type = type;
    value->id = ++module->last_id;
    value->operand_count = count;
    if (count) value->operands = IR_NEW(&module->arena, ir_value *, count);
    if (count && operands) memcpy(value->operands, operands, count * sizeof *operands);
    return value;
}

ir_value *ir_copy_value(ir_module *module, const ir_value *value) {
    ir_value *copy = ir_new_value(module, value->op, value->type, value->operand_count, value->operands);
    copy->flags = value->flags;
    copy->alignment = value->alignment;
    copy->literal = value->literal;
    copy->callee = value->callee;
    copy->line = value->line;
    copy->index_count = value->index_count;
    copy->indices = value->indices;
    copy->target_count = value->target_count;
    if (value->targets)
        copy->targets = ir_duplicate(&module->arena, value->targets, value->target_count, sizeof(ir_block *));
    return copy;
}

ir_function *ir_new_function(ir_module *module, const ir_type *result) {
    ir_function *function = IR_NEW(&module->arena, ir_function, 1);
    function->module = module;
    function->id = ++module->last_id;
    function->result = result;
    IR_PUSH(&module->arena, module->functions, function);
    return function;
}

ir_value *ir_add_parameter(ir_function *function, const ir_type *type) {
    ir_value *parameter = ir_new_value(function->module, SpvOpFunctionParameter, type, 0, NULL);
    IR_PUSH(&function->module->arena, function->parameters, parameter);
    return parameter;
}

ir_value *ir_add_variable(ir_function *function, const ir_type *pointee) {
    const ir_type *type = ir_pointer_type(function->module, SpvStorageClassFunction, pointee);
    ir_value *variable = ir_new_value(function->module, SpvOpVariable, type, 0, NULL);
    IR_PUSH(&function->module->arena, function->variables, variable);
    return variable;
}

ir_value *ir_add_global(ir_module *module, SpvStorageClass storage, const ir_type *pointee) {
    ir_value *global = ir_new_value(module, SpvOpVariable, ir_pointer_type(module, storage, pointee), 0, NULL);
    global->flags = IR_GLOBAL;
    IR_PUSH(&module->arena, module->globals, global);
    return global;
}

ir_value *ir_add_bytes(ir_module *module, const char *bytes, size_t size) {
    const ir_type *byte = ir_int_type(module, 8), *array = ir_array_type(module, byte, size);
    ir_value *letters = ir_new_value(module, SpvOpConstantComposite, array, (uint32_t)array->length, NULL);
    for (uint32_t i = 0; i < letters->operand_count; i++)
        letters->operands[i] = ir_constant(module, byte, (unsigned char)bytes[i]);
    ir_value *global = ir_add_global(module, SpvStorageClassUniformConstant, array);
    ir_add_operands(module, global, 1, &letters);
    return global;
}

ir_value *ir_add_string(ir_module *module, const char *text) {
    return ir_add_bytes(module, text, strlen(text) + 1);
}

ir_block *ir_add_block(ir_function *function) {
    ir_block *block = IR_NEW(&function->module->arena, ir_block, 1);
    block->function = function;
    block->index = function->blocks.count;
    IR_PUSH(&function->module->arena, function->blocks, block);
    return block;
}

ir_block *ir_add_entry_block(ir_function *function) {
    ir_block *old = function->blocks.items[0], *entry = ir_add_block(function);
    function->blocks.items[entry->index] = old;
    function->blocks.items[0] = entry;
    old->index = entry->index;
    entry->index = 0;
    return entry;
}

ir_kernel *ir_add_kernel(ir_function *function, const char *name) {
    ir_kernel *kernel = IR_NEW(&function->module->arena, ir_kernel, 1);
    kernel->name = name;
    kernel->function = function;
    IR_PUSH(&function->module->arena, function->module->kernels, kernel);
    return kernel;
}

void ir_add_operands(ir_module *module, ir_value *value, uint32_t count, ir_value *const *operands) {
    ir_value **all = IR_NEW(&module->arena, ir_value *, (size_t)value->operand_count + count);
    for (uint32_t i = 0; i < value->operand_count; i++) all[i] = value->operands[i];
    for (uint32_t i = 0; i < count; i++) all[value->operand_count++] = operands[i];
    value->operands = all;
}

uint64_t ir_mask(uint32_t bits) {
    return bits < 64 ? (UINT64_C(1) << bits) - 1 : UINT64_MAX;
}

ir_value *ir_constant(ir_module *module, const ir_type *type, uint64_t bits) {
    ir_value *scalar = ir_new_value(module, SpvOpConstant, ir_scalar_of(type), 0, NULL);
    scalar->literal = bits & ir_mask(scalar->type->bits);
    if (type->kind != IR_VECTOR) return scalar;

    ir_value *vector = ir_new_value(module, SpvOpConstantComposite, type, ir_components(type), NULL);
    for (uint32_t i = 0; i < vector->operand_count; i++) vector->operands[i] = scalar;
    return vector;
}

ir_value *ir_constant_u32(ir_module *module, uint32_t number) {
    return ir_constant(module, ir_int_type(module, 32), number);
}

ir_value *ir_null(ir_module *module, const ir_type *type) {
    return type->bits ? ir_constant(module, type, 0) : ir_new_value(module, SpvOpConstantNull, type, 0, NULL);
}

ir_value *ir_constant_part(ir_module *module, const ir_value *composite, uint64_t index) {
    if (composite->op == SpvOpConstantComposite) return composite->operands[index];
    return ir_null(module, ir_part_type(composite->type, index));
}

bool ir_is_constant(const ir_value *value) {
    switch (value->op) {
    case SpvOpConstant:
    case SpvOpConstantComposite:
    case SpvOpConstantSampler:
    case SpvOpConstantNull:
    case SpvOpUndef:
    case IR_OP_ADDRESS: return true;
    default: return false;
    }
}

bool ir_is_zero(const ir_value *value) {
    return value->op == SpvOpConstantNull || (value->op == SpvOpConstant && value->literal == 0);
}

int64_t ir_signed_value(const ir_value *constant) {
    uint64_t sign = UINT64_C(1) << (constant->type->bits - 1);
    return (int64_t)((constant->literal ^ sign) - sign);
}

void ir_insert(ir_value *instruction, ir_block *block, ir_value *before) {
    instruction->block = block;
    instruction->next = before;
    instruction->previous = before ? before->previous : block->last;
    *(instruction->previous ? &instruction->previous->next : &block->first) = instruction;
    *(before ? &before->previous : &block->last) = instruction;
}

void ir_remove(ir_value *instruction) {
    ir_block *block = instruction->block;
    *(instruction->previous ? &instruction->previous->next : &block->first) = instruction->next;
    *(instruction->next ? &instruction->next->previous : &block->last) = instruction->previous;
    instruction->block = NULL;
}

ir_block *ir_split_before(ir_value *instruction) {
    ir_block *block = instruction->block, *rest = ir_add_block(block->function);
    for (ir_value *moved = instruction, *next; moved; moved = next) {
        next = moved->next;
        ir_remove(moved);
        ir_insert(moved, rest, NULL);
    }
    for (uint32_t t = 0; t < rest->last->target_count; t++) {
        for (ir_value *phi = rest->last->targets[t]->first; phi && phi->op == SpvOpPhi; phi = phi->next) {
            for (uint32_t i = 0; i < phi->target_count; i++) {
                if (phi->targets[i] == block) phi->targets[i] = rest;
            }
        }
    }
    return rest;
}

void ir_replace(ir_value *old, ir_value *with) {
    old->replacement = with;
    if (old->block) ir_remove(old);
}

ir_value *ir_current(ir_value *value) {
    while (value->replacement) {
        if (value->replacement->replacement) value->replacement = value->replacement->replacement;
        value = value->replacement;
    }
    return value;
}

void ir_update_operands(ir_value *value) {
    for (uint32_t i = 0; i < value->operand_count; i++) value->operands[i] = ir_current(value->operands[i]);
}

void ir_update_function(ir_function *function) {
    IR_FOR_INSTRUCTIONS (instruction, function) ir_update_operands(instruction);
}

void ir_morph(ir_module *module, ir_value *instruction, ir_op op, ir_value *operand) {
    instruction->op = op;
    instruction->flags = instruction->alignment = instruction->operand_count = instruction->index_count = 0;
    instruction->literal = 0;
    ir_add_operands(module, instruction, 1, &operand);
}

void ir_refuse(ir_function *function, const char *format, ...) {
    if (function->refusal) return;
    va_list arguments;
    va_start(arguments, format);
    function->refusal = ir_format_list(&function->module->arena, format, arguments);
    va_end(arguments);
}

static ir_value *first_from_block(const ir_function *function, uint32_t index) {
    for (; index < function->blocks.count; index++) {
        if (function->blocks.items[index]->first) return function->blocks.items[index]->first;
    }
    return NULL;
}

ir_value *ir_first_instruction(const ir_function *function) {
    return first_from_block(function, 0);
}

ir_value *ir_next_instruction(const ir_value *instruction) {
    if (instruction->next) return instruction->next;
    return first_from_block(instruction->block->function, instruction->block->index + 1);
}
