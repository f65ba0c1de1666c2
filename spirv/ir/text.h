/* Text and bytes that grow in an arena. */
#ifndef AMBI_SPIRV_IR_TEXT_H
#define AMBI_SPIRV_IR_TEXT_H

#include "spirv/ir/arena.h"

/* Growing text or bytes, which always end in a NUL. Formats must not hold floating-point conversions: those follow the
 * locale. */
typedef struct {
    char *data;
    size_t size, capacity;
} ir_buffer;

void ir_append(ir_arena *arena, ir_buffer *buffer, const void *bytes, size_t size);
void ir_append_format(ir_arena *arena, ir_buffer *buffer, const char *format, ...) PRINTF_LIKE(3);
void ir_append_list(ir_arena *arena, ir_buffer *buffer, const char *format, va_list arguments);
char *ir_format(ir_arena *arena, const char *format, ...) PRINTF_LIKE(2);
char *ir_format_list(ir_arena *arena, const char *format, va_list arguments);

#endif
