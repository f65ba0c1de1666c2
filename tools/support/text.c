/* Names come from modules, drivers and file systems, and may hold any bytes. These keep them text. */
#include "tools/support/text.h"

#include <stdlib.h>

char *format_text_list(const char *format, va_list arguments) {
    char *text = NULL;
    return allocated(vasprintf(&text, format, arguments) < 0 ? NULL : text);
}

char *format_text(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = format_text_list(format, arguments);
    va_end(arguments);
    return text;
}

void append_text(char **text, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *tail = format_text_list(format, arguments);
    va_end(arguments);
    char *whole = format_text("%s%s", *text ? *text : "", tail);
    free(tail);
    free(*text);
    *text = whole;
}

void join_lines(char *text) {
    char *end = text;
    for (const char *at = text; *at; at++) {
        if (!strchr(" \t\r\n", *at))
            *end++ = *at;
        else if (end != text && end[-1] != ' ')
            *end++ = ' ';
    }
    *end = '\0';
}

/* The length of the UTF-8 character at `text`, or 0 if there is none. jansson judges, since it has to take them. */
static size_t character_size(const char *text) {
    unsigned char first = (unsigned char)*text;
    if (first < 0x80) return 1;
    size_t size = first < 0xe0 ? 2 : first < 0xf0 ? 3 : 4;
    json_t *character = json_stringn(text, strnlen(text, size));
    json_decref(character);
    return character ? size : 0;
}

/* With U+FFFE and U+FFFF, which XML forbids. */
static bool is_control(const char *text, size_t size) {
    unsigned char first = (unsigned char)text[0];
    if (size == 3) return memcmp(text, "\xef\xbf", 2) == 0 && (unsigned char)text[2] >= 0xbe;
    if (size == 2) return first == 0xc2 && (unsigned char)text[1] < 0xa0;
    return (first < ' ' && first != '\t') || first == 0x7f;
}

/* The caller frees the result. */
static char *escape(const char *text, const char *end, bool keep_controls) {
    enum { ESCAPE_SIZE = sizeof "\\xff" - 1 };
    char *escaped = allocate(ESCAPE_SIZE * (size_t)(end - text) + 1), *next = escaped;
    while (text < end) {
        size_t size = character_size(text);
        if (size > 0 && (keep_controls || !is_control(text, size))) {
            memcpy(next, text, size);
            next += size;
        } else {
            next += snprintf(next, ESCAPE_SIZE + 1, "\\x%02x", (unsigned char)*text);
            size = 1;
        }
        text += size;
    }
    return escaped;
}

static void write_escaped(FILE *stream, const char *text, const char *end) {
    char *escaped = escape(text, end, false);
    fputs(escaped, stream);
    free(escaped);
}

void print_text(FILE *stream, const char *text) {
    write_escaped(stream, text, text + strlen(text));
}

void print_line(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *line = format_text_list(format, arguments);
    va_end(arguments);
    print_text(stdout, line);
    putchar('\n');
    free(line);
}

void print_lines(FILE *stream, const char *text, int indent) {
    for (;;) {
        const char *end = text + strcspn(text, "\n");
        write_escaped(stream, text, end);
        fputc('\n', stream);
        if (end[0] == '\0' || end[1] == '\0') return;
        fprintf(stream, "%*s", indent, "");
        text = end + 1;
    }
}

json_t *json_text(const char *text) {
    if (!text) return json_null();
    char *valid = escape(text, text + strlen(text), true);
    json_t *string = json_string(valid);
    free(valid);
    return string;
}

json_t *json_text_format(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = format_text_list(format, arguments);
    va_end(arguments);
    json_t *string = json_text(text);
    free(text);
    return string;
}

const char *json_get_text(const json_t *object, const char *key) {
    return json_string_value(json_object_get(object, key));
}

json_t *json_spirv_version(uint32_t version) {
    return version ? json_sprintf("%u.%u", (version >> 16) & 0xff, (version >> 8) & 0xff) : json_null();
}

/* The digits keep the nanoseconds of a trace of two hours, and not the noise of adding them up. */
void print_json(const json_t *value) {
    json_dumpf(value, stdout, JSON_INDENT(2) | JSON_REAL_PRECISION(13));
    putchar('\n');
}
