#include "spirv/ir/text.h"

#include <stdio.h>
#include <string.h>

void ir_append(ir_arena *arena, ir_buffer *buffer, const void *bytes, size_t size) {
    if (!buffer->data || buffer->size + size >= buffer->capacity) {
        buffer->capacity = 2 * buffer->size + size + 32;
        char *larger = ir_allocate(arena, buffer->capacity, 1);
        buffer->data = buffer->data ? memcpy(larger, buffer->data, buffer->size) : larger;
    }
    if (size) memcpy(buffer->data + buffer->size, bytes, size);
    buffer->size += size;
    buffer->data[buffer->size] = '\0';
}

enum { SHORT_TEXT = 256 };

/* Gives `room` if the text fits there, and a place in the arena otherwise. */
static char *format_in(ir_arena *arena, char room[SHORT_TEXT], const char *format, va_list arguments) {
    va_list again;
    va_copy(again, arguments);
    int length = vsnprintf(room, SHORT_TEXT, format, again);
    va_end(again);
    if (length < 0) ir_fail(arena, SPIRV_UNSUPPORTED, "the module is too large to translate");
    if (length < SHORT_TEXT) return room;

    char *text = ir_allocate(arena, (size_t)length + 1, 1);
    vsnprintf(text, (size_t)length + 1, format, arguments);
    return text;
}

char *ir_format_list(ir_arena *arena, const char *format, va_list arguments) {
    char room[SHORT_TEXT], *text = format_in(arena, room, format, arguments);
    return text == room ? ir_duplicate(arena, room, strlen(room) + 1, 1) : text;
}

void ir_append_list(ir_arena *arena, ir_buffer *buffer, const char *format, va_list arguments) {
    char room[SHORT_TEXT], *text = format_in(arena, room, format, arguments);
    ir_append(arena, buffer, text, strlen(text));
}

char *ir_format(ir_arena *arena, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = ir_format_list(arena, format, arguments);
    va_end(arguments);
    return text;
}

void ir_append_format(ir_arena *arena, ir_buffer *buffer, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    ir_append_list(arena, buffer, format, arguments);
    va_end(arguments);
}
