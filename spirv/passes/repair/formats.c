/* Turns a format of C's printf into one of OpenCL's, which has no `ll`, `z`, `j`, `t`, `L` or `*`, and whose %s takes
 * only literals. A vector is printed a component at a time, because drivers lose signs and text around one. */
#include "spirv/passes/repair/repair.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define FLAGS "-+ #0"
#define DIGITS "0123456789"

typedef struct {
    ir_builder builder; /* before the printf */
    const ir_value *print;
    const char *rest;   /* of its format */
    uint32_t next;      /* of its operands */
    ir_buffer format;   /* what takes the place of the format so far... */
    ir_values operands; /* ...and of the operands, of which the first is not filled in */
} mending;

static const char *take(mending *self, size_t length) {
    self->rest += length;
    return ir_format(&self->builder.module->arena, "%.*s", (int)length, self->rest - length);
}

static ir_value *take_argument(mending *self) {
    return self->next < self->print->operand_count ? self->print->operands[self->next++] : NULL;
}

/* A width or a precision. */
static const char *take_number(mending *self) {
    if (*self->rest != '*') return take(self, strspn(self->rest, DIGITS));
    self->rest++;
    const ir_value *number = take_argument(self);
    if (number && number->op == SpvOpConstant && number->type->kind == IR_INT)
        return ir_format(&self->builder.module->arena, "%" PRId64, ir_signed_value(number));
    ir_refuse(self->print->block->function,
              "gives printf a width or a precision at run time, which OpenCL does not allow");
    return "";
}

static void begin_format(mending *self) {
    self->format = (ir_buffer){0};
    self->operands = (ir_values){0};
    ir_append(&self->builder.module->arena, &self->format, "", 0);
    IR_PUSH(&self->builder.module->arena, self->operands, NULL);
}

static ir_value *build_printf(ir_builder *builder, const char *format, uint32_t count, ir_value **operands) {
    operands[0] = ir_add_string(builder->module, format);
    return ir_build(builder, IR_STD(Printf), ir_int_type(builder->module, 32), count, operands);
}

static void build_padding(ir_builder *builder, ir_value *length, uint64_t width) {
    ir_value *index = ir_begin_loop(builder, length->type), *used = ir_build_binary(builder, SpvOpIAdd, index, length);
    ir_value *limit = ir_constant(builder->module, length->type, width);
    ir_block *done = ir_begin_if(builder, ir_build_compare(builder, SpvOpULessThan, used, limit));
    build_printf(builder, " ", 1, (ir_value *[]){NULL});
    ir_end_loop(builder, index, done);
}

/* A negative width puts the padding after the text. */
static ir_function *add_text_printer(ir_module *module, const ir_type *pointer, int64_t width, uint64_t precision) {
    ir_function *function = ir_new_function(module, ir_plain_type(module, IR_VOID));
    ir_builder builder = ir_at_end(ir_add_block(function));
    ir_value *text = ir_add_parameter(function, pointer), *length = ir_build_string_length(&builder, text, precision);
    if (width > 0) build_padding(&builder, length, (uint64_t)width);
    ir_value *index = ir_begin_loop(&builder, length->type);
    ir_block *done = ir_begin_if(&builder, ir_build_compare(&builder, SpvOpULessThan, index, length));
    ir_value *byte = ir_build_load(&builder, ir_build_offset(&builder, ir_int_type(module, 8), text, index));
    build_printf(&builder, "%c", 2,
                 (ir_value *[]){NULL, ir_build_resize(&builder, ir_int_type(module, 32), byte, false)});
    ir_end_loop(&builder, index, done);
    if (width < 0) build_padding(&builder, length, 0 - (uint64_t)width);
    ir_build_return(&builder, NULL);
    ir_order_blocks(function);
    return function;
}

/* Prints what has been gathered, and then a string that is no literal. */
static void print_bytewise(mending *self, ir_value *text, int64_t width, const char *precision) {
    if (self->format.size) build_printf(&self->builder, self->format.data, self->operands.count, self->operands.items);
    uint64_t most = precision ? strtoull(precision, NULL, 10) : UINT64_MAX;
    ir_build_call(&self->builder, add_text_printer(self->builder.module, text->type, width, most), &text);
    begin_format(self);
}

static void add_conversion(mending *self, const char *options, const char *length, const char *letter,
                           ir_value *argument) {
    ir_arena *arena = &self->builder.module->arena;
    if (argument && *length && *length != 'h')
        length = argument->type->kind == IR_INT && argument->type->bits == 64 ? "l" : "";
    ir_append_format(arena, &self->format, "%%%s%s%s", options, length, letter);
    if (argument) IR_PUSH(arena, self->operands, argument);
}

/* Components narrower than an int or a float are widened, as C does with scalars. */
static void add_vector(mending *self, const char *options, const char *letter, ir_value *vector) {
    ir_module *module = self->builder.module;
    for (uint32_t i = 0; i < ir_components(vector->type); i++) {
        ir_value *part = ir_build_extract(&self->builder, vector, i);
        if (part->type->bits < 32 && part->type->kind == IR_FLOAT)
            part = IR_BUILD(&self->builder, SpvOpFConvert, ir_float_type(module, 32), part);
        else if (part->type->bits < 32 && part->type->kind == IR_INT)
            part = ir_build_resize(&self->builder, ir_int_type(module, 32), part, *letter == 'd' || *letter == 'i');
        if (i) ir_append(&module->arena, &self->format, ",", 1);
        add_conversion(self, options, "l", letter, part);
    }
}

/* After its %. */
static void mend_conversion(mending *self) {
    ir_module *module = self->builder.module;
    const char *flags = take(self, strspn(self->rest, FLAGS)), *width = take_number(self), *precision = NULL;
    if (*self->rest == '.') {
        self->rest++;
        precision = take_number(self);
        if (*precision == '-') precision = NULL;
    }
    if (*self->rest == 'v') self->rest += 1 + strspn(self->rest + 1, DIGITS);
    const char *length = take(self, strspn(self->rest, "hlzjtLq")), *letter = take(self, *self->rest != '\0');
    ir_value *argument = *letter && *letter != '%' ? take_argument(self) : NULL;

    const char *options =
        ir_format(&module->arena, "%s%s%s%s", flags, width, precision ? "." : "", precision ? precision : "");

    const ir_type *type = argument ? argument->type : ir_plain_type(module, IR_VOID);
    int64_t columns = (int32_t)strtoll(width, NULL, 10);
    if (argument && *letter == 's' && type->kind == IR_POINTER && type->storage != SpvStorageClassUniformConstant)
        print_bytewise(self, argument, strchr(flags, '-') && columns > 0 ? -columns : columns, precision);
    else if (argument && type->kind == IR_VECTOR)
        add_vector(self, options, letter, argument);
    else
        add_conversion(self, options, length, letter, argument);
}

void ir_mend_format(ir_value *print) {
    ir_module *module = print->block->function->module;
    const char *format = ir_constant_string(module, print->operands[0]);
    if (!format && !ir_points_to(print->operands[0]->type, SpvStorageClassUniformConstant))
        ir_refuse(print->block->function, "gives printf a format that is not a string literal");
    if (!format) return;

    mending self = {.builder = ir_before(print), .print = print, .rest = format, .next = 1};
    begin_format(&self);
    while (*self.rest) {
        ir_append_format(&module->arena, &self.format, "%s", take(&self, strcspn(self.rest, "%")));
        if (*take(&self, *self.rest == '%')) mend_conversion(&self);
    }
    if (strcmp(self.format.data, format) == 0) return;
    self.operands.items[0] = ir_add_string(module, self.format.data);
    print->operands = self.operands.items;
    print->operand_count = self.operands.count;
}
