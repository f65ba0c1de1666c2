/* Prints references to values, and constants to the bit. */
#include "spirv/ir/fold.h"
#include "spirv/ir/type_names.h"
#include "spirv/print/printer.h"

#include <inttypes.h>
#include <math.h>

static bool is_at_file_scope(const ir_value *value) {
    return (value->flags & IR_GLOBAL) && value->type->storage != SpvStorageClassWorkgroup;
}

const char *c_name(printer *out, const ir_value *value) {
    return c_format(out, is_at_file_scope(value) ? "ambi_global%u" : "v%u", value->id);
}

static bool is_variable(const ir_value *value) {
    return is_at_file_scope(value) || value->op == SpvOpVariable || (value->flags & IR_BY_VALUE);
}

const ir_type *c_declared_type(printer *out, const ir_value *variable) {
    const ir_type *type = variable->type->element;
    return is_at_file_scope(variable) ? c_padded_type(out, type) : c_stored_type(out, type);
}

bool c_is_object(printer *out, const ir_value *value) {
    const ir_type *type = is_variable(value) ? value->type->element : NULL;
    return type && c_declared_type(out, value) == type && c_stored_type(out, type) == type;
}

static const char *integer(printer *out, const ir_value *constant, bool is_signed) {
    uint32_t bits = constant->type->bits;
    const char *type = ir_plain_type_name(out->arena, constant->type, is_signed), *length = bits == 64 ? "l" : "";
    int64_t number = ir_signed_value(constant);
    if (!is_signed && bits >= 32) return c_format(out, "%" PRIu64 "u%s", constant->literal, length);
    if (!is_signed || constant->literal == UINT64_C(1) << (bits - 1)) /* the least number has no literal */
        return c_format(out, "((%s)%" PRIu64 "u%s)", type, constant->literal, length);
    if (bits < 32) return c_format(out, "((%s)%" PRId64 ")", type, number);
    return c_format(out, number < 0 ? "(%" PRId64 "%s)" : "%" PRId64 "%s", number, length);
}

/* By hand, as printf's %a follows the locale. */
static const char *finite_magnitude(printer *out, double magnitude) {
    if (magnitude < 1e6 && magnitude == floor(magnitude)) return c_format(out, "%d.0", (int)magnitude);
    int exponent;
    uint64_t digits = (uint64_t)ldexp(frexp(magnitude, &exponent), 53);
    uint64_t fraction = digits & ir_mask(52);
    int length = 13;
    for (; length > 1 && fraction % 16 == 0; length--) fraction /= 16;
    return c_format(out, "0x1.%0*" PRIx64 "p%d", length, fraction, exponent - 1);
}

static const char *not_a_number(printer *out, const ir_value *constant) {
    uint32_t bits = constant->type->bits, quiet_bit = bits == 16 ? 9 : bits == 32 ? 22 : 51;
    uint64_t payload = (constant->literal & ir_mask(quiet_bit)) << (bits == 16 ? 13 : 0);
    return c_format(out, "__builtin_nan%s%s(\"0x%" PRIx64 "\")", constant->literal >> quiet_bit & 1 ? "" : "s",
                    bits == 64 ? "" : "f", payload);
}

static const char *floating(printer *out, const ir_value *constant, bool is_initializer) {
    uint32_t bits = constant->type->bits;
    double number = ir_float_value(constant->literal, bits);
    if (isnan(number) && !is_initializer) {
        const ir_value *same_bits = ir_constant(out->module, ir_int_type(out->module, bits), constant->literal);
        return c_format(out, "as_%s(%s)", c_type(out, constant->type), integer(out, same_bits, false));
    }
    /* INFINITY is no constant expression on some drivers. */
    const char *text = isnan(number) ? not_a_number(out, constant)
                       : isinf(number)
                           ? (bits == 64 ? "__builtin_inf()" : "__builtin_inff()")
                           : c_format(out, "%s%s", finite_magnitude(out, fabs(number)), bits == 64 ? "" : "f");
    if (constant->literal >> (bits - 1)) text = c_format(out, "(-%s)", text);
    return bits == 16 ? c_format(out, "((half)%s)", text) : text;
}

static const char *scalar(printer *out, const ir_value *constant, bool is_signed, bool is_initializer) {
    if (constant->type->kind == IR_BOOL) return constant->literal ? "true" : "false";
    return constant->type->kind == IR_FLOAT ? floating(out, constant, is_initializer)
                                            : integer(out, constant, is_signed);
}

static const char *component(printer *out, const ir_value *part, bool is_signed, bool is_initializer) {
    return part->type->kind == IR_BOOL ? (part->literal ? "-1" : "0") : scalar(out, part, is_signed, is_initializer);
}

static const char *vector(printer *out, const ir_value *constant, bool is_signed, bool is_initializer) {
    const ir_type *type = constant->type;
    uint32_t count = 1;
    for (uint32_t i = 1; i < constant->operand_count; i++) {
        if (constant->operands[i]->literal != constant->operands[0]->literal) count = constant->operand_count;
    }
    ir_buffer parts = {0};
    for (uint32_t i = 0; i < count; i++) {
        const ir_value *part = ir_constant_part(out->module, constant, i);
        c_add_item(out, &parts, component(out, part, is_signed, is_initializer));
    }
    if (is_initializer && c_padded_type(out, type) != type) {
        type = c_padded_type(out, type);
        if (count > 1) c_add_item(out, &parts, component(out, ir_null(out->module, type->element), is_signed, true));
    }
    return c_format(out, "((%s)(%s))", is_signed ? c_signed_type(out, type) : c_type(out, type), parts.data);
}

static const char *sampler(printer *out, const ir_value *constant) {
    static const char *const addressing[] = {"NONE", "CLAMP_TO_EDGE", "CLAMP", "REPEAT", "MIRRORED_REPEAT"};
    const uint64_t *fields = constant->index_count ? constant->indices : (const uint64_t[]){0, 0, 0};
    const char *name =
        c_format(out, "ambi_sampler%u%u%u", (unsigned)fields[0], (unsigned)fields[1], (unsigned)fields[2]);
    if (c_is_new(out, name))
        ir_append_format(out->arena, &out->declarations,
                         "constant sampler_t %s = CLK_ADDRESS_%s | CLK_NORMALIZED_COORDS_%s | CLK_FILTER_%s;\n", name,
                         addressing[fields[0]], fields[1] ? "TRUE" : "FALSE", fields[2] ? "LINEAR" : "NEAREST");
    return name;
}

static const char *address(printer *out, const ir_value *constant) {
    const char *type = c_type(out, constant->type);
    if (!constant->operand_count) return c_format(out, "((%s)%" PRIu64 "ul)", type, constant->literal);
    const ir_value *global = constant->operands[0];
    return c_format(out, "((%s)((%s uchar *)&%s + %" PRId64 "))", type, ir_address_space_name(global->type->storage),
                    c_name(out, global), (int64_t)constant->literal);
}

static const char *simple_constant(printer *out, const ir_value *constant, bool is_signed, bool is_initializer) {
    if (constant->op == IR_OP_ADDRESS) return address(out, constant);
    switch (constant->type->kind) {
    case IR_VECTOR: return vector(out, constant, is_signed, is_initializer);
    case IR_POINTER: return c_format(out, "((%s)0)", c_type(out, constant->type));
    case IR_SAMPLER: return sampler(out, constant);
    case IR_EVENT: return "(event_t)0";
    default: return scalar(out, constant, is_signed, is_initializer);
    }
}

static void append_initializer(printer *out, ir_buffer *text, const ir_value *constant) {
    if (!ir_is_aggregate(constant->type)) {
        ir_append_format(out->arena, text, "%s", simple_constant(out, constant, false, true));
        return;
    }
    size_t braces = constant->type->kind == IR_ARRAY && constant->operand_count ? 2 : 1;
    ir_append(out->arena, text, "{{", braces);
    size_t start = 0, length = 0; /* of the last part's text, which a repeat copies */
    for (uint32_t i = 0; i < constant->operand_count; i++) {
        if (i) ir_append(out->arena, text, i % 8 ? ", " : ",\n", 2);
        if (i && constant->operands[i] == constant->operands[i - 1]) {
            ir_append(out->arena, text, text->data + start, length); /* the arena keeps it if the buffer moves */
            continue;
        }
        start = text->size;
        append_initializer(out, text, constant->operands[i]);
        length = text->size - start;
    }
    ir_append(out->arena, text, "}}", braces);
}

const char *c_initializer(printer *out, const ir_value *constant) {
    ir_buffer text = {0};
    append_initializer(out, &text, constant);
    return text.data;
}

static const char *aggregate(printer *out, const ir_value *constant) {
    const ir_type *padded = c_padded_type(out, constant->type);
    const char *type = c_type(out, constant->type), *initializer = c_initializer(out, constant);
    if (padded == constant->type) return c_format(out, "((%s)%s)", type, initializer);
    return c_format(out, "((union { %s padded; %s own; }){%s}).own", c_type(out, padded), type, initializer);
}

const char *c_value(printer *out, const ir_value *value) {
    if (c_is_object(out, value)) return c_format(out, "(&%s)", c_name(out, value));
    if (is_variable(value)) return c_format(out, "((%s)&%s)", c_type(out, value->type), c_name(out, value));
    if (!ir_is_constant(value)) return c_name(out, value);
    if (!ir_is_aggregate(value->type)) return simple_constant(out, value, false, false);
    return aggregate(out, value);
}

const char *c_signed(printer *out, const ir_value *value) {
    if (!ir_is(value->type, IR_INT)) return c_value(out, value);
    if (ir_is_constant(value)) return simple_constant(out, value, true, false);
    return c_format(out, value->type->kind == IR_VECTOR ? "as_%s(%s)" : "(%s)%s", c_signed_type(out, value->type),
                    c_name(out, value));
}

const char *c_from_signed(printer *out, const ir_type *type, const char *expression) {
    if (type->kind != IR_VECTOR || !ir_is(type, IR_INT)) return expression;
    return c_format(out, "as_%s(%s)", c_type(out, type), expression);
}

const char *c_component(printer *out, const ir_value *value, uint32_t index) {
    if (value->type->kind != IR_VECTOR) return c_value(out, value);
    if (ir_is_constant(value) && !value->type->holds_bool)
        return c_value(out, ir_constant_part(out->module, value, index));
    return c_format(out, "%s.s%x", c_value(out, value), index);
}
