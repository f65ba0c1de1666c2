/* Prints printf(). Drivers want its format, and whatever %s prints, as literals. A vector is printed a component at a
 * time, because some drivers lose text around a vector's conversion. */
#include "spirv/analysis/analysis.h"
#include "spirv/print/printer.h"

#include <string.h>

#define CONVERSIONS "diouxXfFeEgGaAcsp%"

typedef struct {
    printer *out;
    ir_buffer format, arguments;
} call;

static void add_argument(call *self, ir_value *argument) {
    const char *text = argument->type->kind == IR_POINTER ? ir_constant_string(self->out->module, argument) : NULL;
    c_add_item(self->out, &self->arguments, text ? c_quote(self->out, text) : c_value(self->out, argument));
}

/* `options` is the conversion up to its `v`. Components narrower than an int or a float are widened here. */
static void add_vector(call *self, const char *options, size_t length, char conversion, const ir_value *vector) {
    printer *out = self->out;
    const ir_type *scalar = vector->type->element;
    bool is_long = scalar->kind == IR_INT && scalar->bits == 64;
    const char *own = (conversion == 'd' || conversion == 'i' ? c_signed_type : c_type)(out, scalar);
    const char *widening = scalar->bits >= 32 ? "" : scalar->kind == IR_FLOAT ? "(float)" : "(int)";
    for (uint32_t i = 0; i < ir_components(vector->type); i++) {
        ir_append_format(out->arena, &self->format, "%s%.*s%s%c", i ? "," : "", (int)length, options,
                         is_long ? "l" : "", conversion);
        c_add_item(out, &self->arguments, c_format(out, "%s(%s)%s", widening, own, c_component(out, vector, i)));
    }
}

/* Copies the format through the next conversion that takes an argument, and gives what is left of it. */
static const char *convert_next(call *self, const char *rest, ir_value *argument) {
    const char *start = strchr(rest, '%');
    while (start && start[1] == '%') start = strchr(start + 2, '%');
    const char *end = start ? strpbrk(start + 1, CONVERSIONS) : NULL;
    const char *vector_flag = end ? memchr(start, 'v', (size_t)(end - start)) : NULL;
    if (vector_flag && argument->type->kind == IR_VECTOR) {
        ir_append(self->out->arena, &self->format, rest, (size_t)(start - rest));
        add_vector(self, start, (size_t)(vector_flag - start), *end, argument);
    } else {
        ir_append(self->out->arena, &self->format, rest, end ? (size_t)(end + 1 - rest) : 0);
        add_argument(self, argument);
    }
    return end ? end + 1 : rest;
}

const char *c_printf(printer *out, const ir_value *instruction) {
    call self = {.out = out};
    const char *known = ir_constant_string(out->module, instruction->operands[0]), *rest = known ? known : "";
    for (uint32_t i = 1; i < instruction->operand_count; i++)
        rest = convert_next(&self, rest, instruction->operands[i]);
    ir_append(out->arena, &self.format, rest, strlen(rest));
    const char *format = known ? c_quote(out, self.format.data)
                               : c_format(out, "(constant char *)%s", c_value(out, instruction->operands[0]));
    return c_format(out, "printf(%s%s%s)", format, self.arguments.size ? ", " : "", c_list(&self.arguments));
}
