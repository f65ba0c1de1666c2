/* Names come from modules, drivers and file systems, and may hold any bytes. These keep them text. */
#ifndef AMBI_TOOLS_TEXT_H
#define AMBI_TOOLS_TEXT_H

#include "tools/support/failure.h"

#include <jansson.h>
#include <stdarg.h>
#include <stdio.h>

/* The caller frees the result. */
char *format_text(const char *format, ...) PRINTF_LIKE(1);
char *format_text_list(const char *format, va_list arguments);

/* Adds to the end of `*text`, which is NULL or came from malloc. */
void append_text(char **text, const char *format, ...) PRINTF_LIKE(2);

/* Makes each run of white space one space, in place. */
void join_lines(char *text);

/* Prints control characters, and bytes that are not UTF-8, as \xNN. */
void print_text(FILE *stream, const char *text);

/* Likewise, as one line of standard output. */
void print_line(const char *format, ...) PRINTF_LIKE(1);

/* Likewise, but keeps line breaks, indents each line after the first, and ends the last. */
void print_lines(FILE *stream, const char *text, int indent);

/* A JSON string, with \xNN for bytes that are not UTF-8. NULL gives JSON's null. */
json_t *json_text(const char *text);
json_t *json_text_format(const char *format, ...) PRINTF_LIKE(1);

/* NULL if the object has no such string. */
const char *json_get_text(const json_t *object, const char *key);

/* "1.4" for 0x10400; null for 0. */
json_t *json_spirv_version(uint32_t version);

void print_json(const json_t *value);

static inline const char *plural(size_t count) {
    return count == 1 ? "" : "s";
}

#endif
