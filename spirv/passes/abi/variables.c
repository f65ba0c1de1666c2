/* Moves program-scope variables into one buffer, which kernels take as a hidden parameter. Every output of a module
 * lays it out alike, so they can all share it. */
#include "spirv/ir/limits.h"
#include "spirv/passes/abi/abi.h"

#include <string.h>

static bool is_in(const ir_value *value, SpvStorageClass storage) {
    return (value->flags & IR_GLOBAL) && value->op == SpvOpVariable && value->type->storage == storage;
}

static bool is_variable(const ir_value *value) {
    return is_in(value, SpvStorageClassCrossWorkgroup);
}

static bool is_constant_data(const ir_value *value) {
    return is_in(value, SpvStorageClassUniformConstant) && !value->type->element->holds_handle;
}

static bool starts_with_address(const ir_value *global) {
    return global->operand_count && (global->operands[0]->flags & IR_HAS_ADDRESS);
}

/* ---- Constants that have to move too ---- */

static bool needs_constants_moved(const ir_value *holder, ir_value *part, uint32_t seen) {
    if (part->flags & IR_GLOBAL) {
        if (!is_constant_data(part)) return is_constant_data(holder) && is_variable(part);
        return is_variable(holder) || (is_constant_data(holder) && starts_with_address(part));
    }
    if (!(part->flags & IR_HAS_ADDRESS) || part->mark == seen) return false;
    part->mark = seen;
    for (uint32_t i = 0; i < part->operand_count; i++) {
        if (needs_constants_moved(holder, part->operands[i], seen)) return true;
    }
    return false;
}

/* Constants move into the buffer too if they point to variables or variables to them, since neither's address is known
 * when the other is initialised. They also move if they may point to each other in a cycle, which SPIR-V cannot hold;
 * any chain of three constants is taken for one. For some drivers, any address in a constant is reason enough. So is
 * a constant that the host has to set. */
static bool must_move_constants(ir_module *module, const spirv_target *target) {
    uint32_t seen[] = {ir_new_mark(module), ir_new_mark(module)};
    for (uint32_t i = 0; i < module->declared_globals.count; i++) {
        const ir_value *global = module->declared_globals.items[i];
        if (is_constant_data(global) && ir_is_named_variable(global) && !ir_is_fixed_variable(global)) return true;
        bool may_point = starts_with_address(global) && (is_variable(global) || is_constant_data(global));
        if (may_point && is_constant_data(global) && spirv_has_fault(target, SPIRV_FAULT_ADDRESS_IN_CONSTANT))
            return true;
        if (may_point && needs_constants_moved(global, global->operands[0], seen[is_variable(global)])) return true;
    }
    return false;
}

static const ir_type *constant_as_global(ir_module *module, const ir_type *type) {
    if (!ir_points_to(type, SpvStorageClassUniformConstant)) return type;
    return ir_pointer_type(module, SpvStorageClassCrossWorkgroup, type->element);
}

typedef struct {
    ir_value **operand;
    const char *text;
} printed_string;

/* Every pointer to constant memory becomes one to global memory. Only the strings of messages stay, as copies. */
static void move_constants(ir_module *module) {
    IR_LIST(printed_string) strings = {0};
    for (uint32_t f = 0; f < module->functions.count; f++) {
        IR_FOR_INSTRUCTIONS (print, module->functions.items[f]) {
            for (uint32_t i = 0; ir_op_takes_strings(print->op) && i < print->operand_count; i++) {
                const char *text = ir_constant_string(module, print->operands[i]);
                if (text) IR_PUSH(&module->arena, strings, ((printed_string){&print->operands[i], text}));
                if (!text && i == 0)
                    ir_refuse(print->block->function, "chooses printf's format at run time, in a module whose "
                                                      "constants and variables point to each other");
            }
        }
    }
    ir_retype(module, constant_as_global);
    for (uint32_t i = 0; i < strings.count; i++)
        *strings.items[i].operand = ir_add_string(module, strings.items[i].text);
}

/* ---- The layout ---- */

typedef struct {
    ir_module *module;
    bool moves_constants;
    uint64_t size;
    unsigned char *initial;
    IR_LIST(uint64_t) addresses; /* the places that hold an offset in the buffer, to which its address must be added */
} layout;

static bool is_moved(const layout *self, const ir_value *global) {
    return is_variable(global) || (self->moves_constants && is_constant_data(global));
}

static bool starts_as_zeros(const ir_value *global) {
    return !global->operand_count || ir_is_zero(global->operands[0]);
}

static uint64_t reserve(layout *self, uint64_t size, uint32_t alignment) {
    uint64_t place = (self->size + alignment - 1) / alignment * alignment;
    self->size = place + (size ? size : 1);
    return place;
}

/* Each variable's offset goes in its `literal`. */
static void place_variables(layout *self, bool those_of_zeros) {
    for (uint32_t i = 0; i < self->module->declared_globals.count; i++) {
        ir_value *global = self->module->declared_globals.items[i];
        if (!is_moved(self, global) || starts_as_zeros(global) != those_of_zeros) continue;
        const ir_type *type = global->type->element;
        global->literal =
            reserve(self, type->size, global->alignment > type->alignment ? global->alignment : type->alignment);
    }
}

static const uint64_t *list_offsets(const ir_module *module) {
    uint64_t *offsets = IR_NEW(module->results, uint64_t, module->declared_globals.count), *next = offsets;
    for (uint32_t i = 0; i < module->declared_globals.count; i++) {
        if (ir_is_named_variable(module->declared_globals.items[i]))
            *next++ = module->declared_globals.items[i]->literal;
    }
    return offsets;
}

static void put_number(unsigned char *bytes, uint64_t number, uint64_t size) {
    for (uint64_t i = 0; i < size; i++) bytes[i] = (unsigned char)(number >> 8 * i);
}

static bool serialize(layout *self, const ir_value *constant, uint64_t place) {
    const ir_type *type = constant->type;
    uint64_t bits = constant->literal;
    if (constant->op == IR_OP_ADDRESS && constant->operand_count) {
        if (!is_moved(self, constant->operands[0]) || 8 * type->size != self->module->address_bits) return false;
        IR_PUSH(&self->module->arena, self->addresses, place);
        bits += constant->operands[0]->literal;
    }
    if (constant->op == SpvOpConstant || constant->op == IR_OP_ADDRESS)
        put_number(self->initial + place, bits, type->size);
    for (uint32_t i = 0; constant->op == SpvOpConstantComposite && type->size && i < constant->operand_count; i++) {
        if (!serialize(self, constant->operands[i], place + ir_part_offset(type, i))) return false;
    }
    return true;
}

/* ---- Addresses in initial values ---- */

static ir_value *add_table_of_places(const layout *self) {
    ir_module *module = self->module;
    const ir_type *word = ir_size_type(module), *array = ir_array_type(module, word, self->addresses.count);
    ir_value *places = ir_new_value(module, SpvOpConstantComposite, array, self->addresses.count, NULL);
    for (uint32_t i = 0; i < self->addresses.count; i++)
        places->operands[i] = ir_constant(module, word, self->addresses.items[i]);
    ir_value *table = ir_add_global(module, SpvStorageClassUniformConstant, array);
    ir_add_operands(module, table, 1, &places);
    return table;
}

/* A function that turns each of those offsets into an address. */
static ir_function *add_relocation(const layout *self) {
    ir_module *module = self->module;
    const ir_type *word = ir_size_type(module);
    const ir_type *whole = ir_array_type(module, ir_int_type(module, 8), self->size);
    ir_value *start = ir_add_global(module, SpvStorageClassCrossWorkgroup, whole); /* at offset 0 */
    ir_function *function = ir_new_function(module, ir_plain_type(module, IR_VOID));
    ir_block *entry = ir_add_block(function), *loop = ir_add_block(function), *end = ir_add_block(function);
    ir_builder builder = ir_at_end(entry);
    ir_value *table = ir_build_pointer_to(&builder, word, add_table_of_places(self)), *zero = ir_null(module, word);
    ir_build_branch(&builder, loop);

    builder = ir_at_end(loop);
    ir_value *index = ir_build_phi(&builder, 2, (ir_value *[]){zero, zero}, (ir_block *[]){entry, loop});
    ir_value *place = ir_build_load(&builder, IR_BUILD(&builder, SpvOpPtrAccessChain, table->type, table, index));
    ir_value *holder = ir_build_offset(&builder, word, start, place), *offset = ir_build_load(&builder, holder);
    ir_value *address =
        ir_build_binary(&builder, SpvOpIAdd, IR_BUILD(&builder, SpvOpConvertPtrToU, word, start), offset);
    offset->alignment = ir_build_store(&builder, holder, address)->alignment = 1; /* it may be in a packed struct */
    ir_value *next = index->operands[1] = ir_build_with_constant(&builder, SpvOpIAdd, index, 1);
    ir_value *count = ir_constant(module, word, self->addresses.count);
    ir_build_branch_if(&builder, ir_build_compare(&builder, SpvOpULessThan, next, count), loop, end);

    builder = ir_at_end(end);
    ir_build_return(&builder, NULL);
    ir_order_blocks(function);
    return function;
}

static const char *write_initial_values(layout *self, uint64_t size) {
    ir_module *module = self->module;
    if (size > (uint64_t)IR_MAX_VARIABLES_MIB << 20)
        return ir_format(&module->arena, "has more than the limit of %d MiB of initialised program-scope variables",
                         IR_MAX_VARIABLES_MIB);
    self->initial = ir_allocate(module->results, (size_t)size, 1);
    for (uint32_t i = 0; i < module->declared_globals.count; i++) {
        const ir_value *global = module->declared_globals.items[i];
        if (is_moved(self, global) && !starts_as_zeros(global) &&
            !serialize(self, global->operands[0], global->literal))
            return "has an initial value with a part of an address, or the address of something private or local";
    }
    return NULL;
}

ir_function *ir_lay_out_variables(ir_module *module, const spirv_target *target, spirv_variables *variables) {
    layout self = {module, .moves_constants = must_move_constants(module, target)};
    place_variables(&self, false);
    uint64_t initial_size = self.size;
    place_variables(&self, true);
    if (!self.size) return NULL;

    const uint64_t *offsets = list_offsets(module);
    const char *refusal = write_initial_values(&self, initial_size);
    if (self.moves_constants) move_constants(module);
    for (uint32_t i = 0; i < module->globals.count; i++) {
        if (is_variable(module->globals.items[i])) module->globals.items[i]->operand_count = 0;
    }
    ir_clean_up(module);
    for (uint32_t i = 0; refusal && i < module->functions.count; i++) {
        if (module->functions.items[i]->uses & IR_USES_VARIABLES) ir_refuse(module->functions.items[i], "%s", refusal);
    }
    if (refusal) return NULL;
    *variables = (spirv_variables){self.size, self.initial, (size_t)initial_size, offsets};
    return self.addresses.count ? add_relocation(&self) : NULL;
}

/* ---- The parameter ---- */

static ir_value *use_buffer(ir_builder *builder, ir_value *instruction, void *buffer) {
    for (uint32_t i = 0; i < instruction->operand_count; i++) {
        const ir_value *global = instruction->operands[i];
        if (!is_variable(global)) continue;
        ir_builder place = instruction->op == SpvOpPhi ? ir_before(instruction->targets[i]->last) : *builder;
        ir_value *offset = ir_constant(place.module, ir_size_type(place.module), global->literal);
        instruction->operands[i] = ir_build_offset(&place, global->type->element, buffer, offset);
    }
    return NULL;
}

/* Every kernel takes it, since one that names no variable may still be handed the address of one. */
void ir_add_variables_buffer(ir_module *module) {
    spirv_parameter buffer = {SPIRV_PARAMETER_VARIABLES, 0};
    ir_rewrite(module, use_buffer, ir_hidden_value(module, buffer));
    for (uint32_t i = 0; i < module->functions.count; i++) {
        if (module->functions.items[i]->is_kernel) ir_add_hidden_parameter(module->functions.items[i], buffer);
    }
    ir_pass_down_hidden_values(module);
}
