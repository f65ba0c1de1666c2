/* Puts text together. */
#include "spirv/print/printer.h"

#include <string.h>

const char *c_format(printer *out, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *text = ir_format_list(out->arena, format, arguments);
    va_end(arguments);
    return text;
}

void c_line(printer *out, const char *format, ...) {
    ir_append(out->arena, &out->body, "    ", 4);
    va_list arguments;
    va_start(arguments, format);
    ir_append_list(out->arena, &out->body, format, arguments);
    va_end(arguments);
    ir_append(out->arena, &out->body, "\n", 1);
}

bool c_is_new(printer *out, const char *name) {
    void **seen = ir_table_slot(out->arena, &out->declared, name, strlen(name));
    bool is_new = !*seen;
    *seen = out;
    return is_new;
}

void c_add_item(printer *out, ir_buffer *list, const char *item) {
    if (list->size) ir_append(out->arena, list, ", ", 2);
    ir_append(out->arena, list, item, strlen(item));
}

const char *c_list(const ir_buffer *list) {
    return list->data ? list->data : "";
}

/* Octal escapes have a fixed length, and no question mark is left to start a trigraph. */
const char *c_quote(printer *out, const char *text) {
    ir_buffer quoted = {0};
    ir_append(out->arena, &quoted, "\"", 1);
    for (; *text; text++) {
        if (*text == '\n')
            ir_append(out->arena, &quoted, "\\n", 2);
        else if (*text < ' ' || *text > '~' || strchr("\"\\?", *text))
            ir_append_format(out->arena, &quoted, "\\%03o", (unsigned char)*text);
        else
            ir_append(out->arena, &quoted, text, 1);
    }
    ir_append(out->arena, &quoted, "\"", 1);
    return quoted.data;
}
