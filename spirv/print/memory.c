/* Prints addresses, loads, stores and copies. */
#include "spirv/ir/type_names.h"
#include "spirv/print/printer.h"

#include <inttypes.h>

static const char *space_of(const ir_value *pointer) {
    return ir_address_space_name(pointer->type->storage);
}

/* From the address of a whole to that of its member, or of its first element. */
static const char *enter(printer *out, const char *address, const ir_type *whole, uint64_t member,
                         const ir_type *result) {
    bool is_bytes = c_stored_type(out, whole) != whole;
    if (whole->kind == IR_STRUCT)
        return is_bytes
                   ? c_format(out, "((%s)(%s->e + %" PRIu64 "))", c_type(out, result), address, whole->offsets[member])
                   : c_format(out, "(&%s->m%" PRIu64 ")", address, member);
    if (whole->kind == IR_ARRAY && !whole->holds_handle && !is_bytes) return c_format(out, "%s->e", address);
    return c_format(out, "((%s)%s)", c_type(out, result), address);
}

const char *c_access_chain(printer *out, const ir_value *chain) {
    const ir_value *base = chain->operands[0];
    const ir_type *type = base->type->element;
    const char *text = c_value(out, base);
    for (uint32_t i = 1; i < chain->operand_count; i++) {
        const ir_value *index = chain->operands[i];
        if (i > 1 || !ir_op_is_pointer_chain(chain->op)) {
            const ir_type *whole = type;
            type = ir_part_type(whole, index->literal);
            text = enter(out, text, whole, index->literal, ir_pointer_type(out->module, base->type->storage, type));
            if (whole->kind == IR_STRUCT) continue;
        }
        if (!ir_is_zero(index)) text = c_format(out, "(%s + %s)", text, c_signed(out, index));
    }
    return text;
}

/* `address` lies in the same space as `pointer`. */
static const char *typed_address(printer *out, const ir_value *pointer, const char *address, const ir_type *type,
                                 uint32_t alignment, bool is_volatile) {
    return c_format(out, "((%s%s %s *)%s)", is_volatile ? "volatile " : "", space_of(pointer),
                    c_memory_type(out, type, alignment), address);
}

const char *c_object(printer *out, const ir_value *pointer, uint32_t alignment, bool is_volatile) {
    if (c_is_object(out, pointer) && !is_volatile) return c_name(out, pointer);
    return c_format(out, "*%s",
                    typed_address(out, pointer, c_value(out, pointer), pointer->type->element, alignment, is_volatile));
}

/* C would also touch a fourth component, whose bytes may belong to other data. */
static const char *access_three(printer *out, c_place where, const ir_value *stored) {
    const ir_type *scalar = where.type->element;
    uint32_t alignment = where.alignment && where.alignment < scalar->alignment ? where.alignment : scalar->alignment;
    const char *parts = typed_address(out, where.pointer, where.address, scalar, alignment, where.is_volatile);
    if (!stored) return c_format(out, "(%s)(%s[0], %s[1], %s[2])", c_type(out, where.type), parts, parts, parts);
    for (uint32_t i = 0; i < 3; i++) c_line(out, "%s[%u] = %s;", parts, i, c_component(out, stored, i));
    return NULL;
}

/* `stored` is NULL for a load. */
static const char *access_place(printer *out, c_place where, const ir_value *stored) {
    const char *special = out->hooks->access ? out->hooks->access(out, where, stored) : NULL;
    if (special) return special;
    bool has_three = ir_components(where.type) == 3 && !where.type->holds_bool;
    if (has_three && (stored || (where.alignment && where.alignment < where.type->alignment)))
        return access_three(out, where, stored);
    const char *address =
        typed_address(out, where.pointer, where.address, where.type, where.alignment, where.is_volatile);
    return stored ? c_format(out, "*%s = %s", address, c_value(out, stored)) : c_format(out, "*%s", address);
}

static const char *load_or_store(printer *out, const ir_value *access) {
    const ir_value *pointer = access->operands[0], *stored = access->op == SpvOpStore ? access->operands[1] : NULL;
    c_place where = {pointer, c_value(out, pointer), pointer->type->element, access->alignment,
                     access->flags & IR_VOLATILE};
    if (!c_is_object(out, pointer) || where.is_volatile) return access_place(out, where, stored);
    return stored ? c_format(out, "%s = %s", c_name(out, pointer), c_value(out, stored)) : c_name(out, pointer);
}

/* A plain access, not the driver's vloadn(): that may assume that different types never overlap. */
static const char *access_vector(printer *out, const ir_value *access) {
    const ir_value *stored = access->op == IR_STD(Vstoren) ? access->operands[0] : NULL;
    const ir_value *offset = access->operands[access->operand_count - 2],
                   *pointer = access->operands[access->operand_count - 1];
    const ir_type *type = stored ? stored->type : access->type;
    const char *address = ir_is_zero(offset) ? c_value(out, pointer)
                                             : c_format(out, "(%s + (size_t)%s * %u)", c_value(out, pointer),
                                                        c_value(out, offset), ir_components(type));
    return access_place(out, (c_place){pointer, address, type, ir_scalar_of(type)->alignment, false}, stored);
}

static const char *access_halves(printer *out, const ir_value *access) {
    ir_op op = access->op;
    bool is_load = access->type->kind != IR_VOID;
    bool is_aligned = op == IR_STD(Vloada_halfn) || op == IR_STD(Vstorea_halfn) || op == IR_STD(Vstorea_halfn_r);
    bool is_rounded = op == IR_STD(Vstore_half_r) || op == IR_STD(Vstore_halfn_r) || op == IR_STD(Vstorea_halfn_r);
    uint32_t count = ir_components(is_load ? access->type : access->operands[0]->type);
    ir_buffer arguments = {0};
    for (uint32_t i = 0; i < access->operand_count; i++) c_add_item(out, &arguments, c_value(out, access->operands[i]));
    const char *call = c_format(out, "%s%s_half%s%s(%s)", is_load ? "vload" : "vstore",
                                is_aligned && count > 1 ? "a" : "", count > 1 ? c_format(out, "%u", count) : "",
                                is_rounded ? c_rounding_suffix(access->literal) : "", c_list(&arguments));
    return is_load && ir_scalar_of(access->type)->bits != 32
               ? c_format(out, "convert_%s(%s)", c_type(out, access->type), call)
               : call;
}

/* The assignment of a struct is what compilers turn into their own memcpy. */
static const char *copy(printer *out, const ir_value *access) {
    const ir_value *to = access->operands[0], *from = access->operands[1];
    bool is_volatile = access->flags & IR_VOLATILE;
    if (access->op == SpvOpCopyMemory)
        return c_format(out, "%s = %s", c_object(out, to, access->alignment, is_volatile),
                        c_object(out, from, access->alignment, is_volatile));

    const ir_value *size = access->operands[2];
    const ir_type *type = ir_int_type(out->module, 8);
    if (ir_is_zero(size)) return NULL;
    bool is_fixed = size->op == SpvOpConstant && size->literal <= INT32_MAX;
    if (is_fixed) type = ir_array_type(out->module, type, size->literal);
    uint32_t alignment = is_fixed && access->alignment ? access->alignment : 1;
    const char *target = typed_address(out, to, c_value(out, to), type, alignment, is_volatile);
    const char *source = typed_address(out, from, c_value(out, from), type, alignment, is_volatile);
    if (is_fixed) return c_format(out, "*%s = *%s", target, source);
    return c_format(out, "for (size_t i = 0; i < %s; i++) %s[i] = %s[i]", c_value(out, size), target, source);
}

static const char *copy_asynchronously(printer *out, const ir_value *access) {
    ir_value *const *operands = access->operands;
    bool is_dense = operands[4]->op == SpvOpConstant && operands[4]->literal == 1;
    return c_format(out, "async_work_group%s_copy(%s, (const %s)%s, %s, %s%s)", is_dense ? "" : "_strided",
                    c_value(out, operands[1]), c_type(out, operands[2]->type), c_value(out, operands[2]),
                    c_value(out, operands[3]), is_dense ? "" : c_format(out, "%s, ", c_value(out, operands[4])),
                    c_value(out, operands[5]));
}

const char *c_memory_access(printer *out, const ir_value *access) {
    switch (access->op) {
    case SpvOpLoad:
    case SpvOpStore: return load_or_store(out, access);
    case SpvOpCopyMemory:
    case SpvOpCopyMemorySized: return copy(out, access);
    case IR_STD(Vloadn):
    case IR_STD(Vstoren): return access_vector(out, access);
    case SpvOpGroupAsyncCopy: return copy_asynchronously(out, access);
    case SpvOpGroupWaitEvents:
        return c_format(out, "wait_group_events(%s, %s)", c_signed(out, access->operands[1]),
                        c_value(out, access->operands[2]));
    default: return access_halves(out, access);
    }
}
