/* Specialisation constants. Normally each becomes a plain constant, with the given value or its default. A module that
 * stays linkable also gets a second, IR_SPECIALIZABLE form of every constant that a specialisation could change. */
#include "spirv/ir/fold.h"
#include "spirv/read/reader.h"

#include <inttypes.h>
#include <string.h>

static const spirv_constant_value *find_value(const spirv_constant_value *values, uint32_t count, uint32_t id) {
    while (count--) {
        if (values[count].id == id) return &values[count];
    }
    return NULL;
}

static const spirv_constant_value *find_fixed(const reader *in, const details *about) {
    return find_value(in->binary.fixed, in->binary.fixed_count, about->spec_id);
}

/* llvm-spirv names a constant after the temporary that held it, which clang calls "call", "call1" and so on. */
static const char *constant_name(const reader *in, const details *about) {
    const char *name = about->name;
    if (!name || !read_is_made_by(in, IR_GENERATOR_LLVM_SPIRV) || strncmp(name, "call", 4) != 0) return name;
    return name[4 + strspn(name + 4, "0123456789")] ? name : NULL;
}

/* Constants with one id are one constant to the user, also across binaries. */
static void list_constant(reader *in, const details *about, const ir_type *type, uint64_t default_bits) {
    ir_arena *arena = &in->module->arena;
    void **first_type = ir_table_slot(arena, &in->reading->constants_by_id, &about->spec_id, sizeof about->spec_id);
    if (*first_type) {
        if (in->module->stays_linkable && ((const ir_type *)*first_type)->size != type->size)
            ir_fail(arena, SPIRV_UNSUPPORTED,
                    "two specialisation constants of different sizes have the id %u, so neither could be set",
                    about->spec_id);
        return;
    }
    *first_type = (void *)type;
    spirv_number_kind kind = type->kind == IR_FLOAT ? SPIRV_NUMBER_FLOAT : SPIRV_NUMBER_INT;
    spirv_number number = {type->kind == IR_BOOL ? SPIRV_NUMBER_BOOL : kind, type->bits, 1};
    const char *name = constant_name(in, about);
    spirv_constant constant = {name ? name : "", about->spec_id, number, type->size, default_bits};
    IR_PUSH(arena, in->reading->constants, constant);
}

uint64_t read_specialized_bits(reader *in, const definition *declared, const ir_type *type, uint64_t default_bits) {
    const details *about = declared->about;
    if (!about->has_spec_id) return default_bits;
    const spirv_constant_value *given = find_fixed(in, about);
    if (!given) {
        list_constant(in, about, type, default_bits);
        given = find_value(in->reading->values, in->reading->value_count, about->spec_id);
    }
    if (!given) return default_bits;
    if (given->size != type->size)
        ir_fail(&in->module->arena, SPIRV_BAD_OPTION,
                "specialisation constant %u takes %" PRIu64 " bytes, but its value has %zu", given->id, type->size,
                given->size);
    return type->kind == IR_BOOL ? (uint8_t)given->bits != 0 : given->bits;
}

/* ---- Keeping them settable ---- */

void read_cannot_keep(const reader *in, const char *use) {
    ir_fail(&in->module->arena, SPIRV_UNSUPPORTED,
            "in %s a specialisation constant decides %s, and Ambi cannot keep that settable in a linked file; "
            "link with ambi_module_link() instead",
            in->binary.name, use);
}

uint64_t read_constant_number(reader *in, cursor *at, const ir_value **specializable) {
    cursor ahead = *at;
    bool outer_takes_defaults = in->takes_defaults;
    in->takes_defaults = true;
    const ir_value *value = read_value(in, at);
    in->takes_defaults = outer_takes_defaults;
    if (value->op != SpvOpConstant || value->type->kind != IR_INT) read_fail(in, at, "needs a constant integer");

    const ir_value *other_form = read_id(in, &ahead)->about->specializable;
    if (other_form && !specializable) read_cannot_keep(in, "an alignment or a floating-point mode");
    if (specializable) *specializable = other_form;
    return value->literal;
}

static bool has_specializable_operand(const ir_value *value) {
    for (uint32_t i = 0; i < value->operand_count; i++) {
        const ir_value *operand = value->operands[i];
        if ((operand->flags & IR_SPECIALIZABLE) || (operand->type->uses & IR_USES_SPECIALIZABLE_LENGTH)) return true;
    }
    return false;
}

static ir_value *keep_scalar(reader *in, const definition *declared) {
    if (!declared->about->has_spec_id || find_fixed(in, declared->about)) return NULL;
    ir_value *constant = ir_new_value(in->module, SpvOpSpecConstant, declared->value->type, 0, NULL);
    constant->name = constant_name(in, declared->about);
    constant->literal = declared->value->literal;
    constant->indices = ir_duplicate(&in->module->arena, &(uint64_t){declared->about->spec_id}, 1, sizeof(uint64_t));
    IR_PUSH(&in->module->arena, in->module->public_values, constant);
    return constant;
}

static ir_value *keep_composite(reader *in, cursor *at, const ir_type *type) {
    ir_values parts = read_parts(in, at);
    ir_value *composite = ir_new_value(in->module, SpvOpSpecConstantComposite, type, parts.count, parts.items);
    if (!has_specializable_operand(composite)) return NULL;
    if (!ir_is_composite(type)) return parts.items[0]; /* a vector of one */
    for (uint32_t i = 0; i < parts.count; i++) {
        if (!(parts.items[i]->flags & IR_SPECIALIZABLE))
            composite->operands[i] = ir_retype_constant(in->module, parts.items[i], ir_part_type(type, i));
    }
    return composite;
}

static ir_value *keep_operation(reader *in, cursor *at, const ir_type *type) {
    ir_value *operation = ir_new_value(in->module, read_word(in, at) & SpvOpCodeMask, type, 0, NULL);
    read_operands(in, at, operation);
    return has_specializable_operand(operation) ? ir_new_value(in->module, SpvOpSpecConstantOp, type, 1, &operation)
                                                : NULL;
}

/* The constant has just been read with the defaults, so it is known to be sound. */
ir_value *read_specializable(reader *in, definition *declared) {
    if (!in->module->stays_linkable) return NULL;
    cursor at = read_instruction(declared->definition);
    const ir_type *type = read_type(in, &at);
    read_word(in, &at);
    ir_value *kept = NULL;
    in->takes_defaults = false;
    switch (at.op) {
    case SpvOpSpecConstant:
    case SpvOpSpecConstantTrue:
    case SpvOpSpecConstantFalse: kept = keep_scalar(in, declared); break;
    case SpvOpConstantComposite:
    case SpvOpSpecConstantComposite: kept = keep_composite(in, &at, type); break;
    case SpvOpSpecConstantOp: kept = keep_operation(in, &at, type); break;
    default: break;
    }
    in->takes_defaults = true;
    if (kept) kept->flags |= IR_SPECIALIZABLE;
    return kept;
}
