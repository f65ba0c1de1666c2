#include "tools/compile/edits/lines.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

span span_until(const char *start, const char *stops) {
    return (span){start, (int)strcspn(start, stops)};
}

char *find_in_code(const char *at, const char *text) {
    for (bool is_quoted = false; *at; at++) {
        is_quoted = *at != '\n' && is_quoted != (*at == '"');
        if (!is_quoted && *at == *text && starts_with(at, text)) return (char *)at;
    }
    return NULL;
}

const char *instruction_of(const char *line) {
    const char *equals = starts_with(line, "  %") ? strstr(line, " = ") : NULL;
    return equals ? equals + strlen(" = ") : "";
}

void rewrite_lines(blob *code, line_rewriter *rewrite, void *context) {
    blob out = {0}, line = {0};
    for (const char *at = code->data; *at; at += *at == '\n') {
        line.size = 0;
        blob_append(&line, at, strcspn(at, "\n"));
        at += line.size;
        if (!rewrite(&out, line.data, context)) blob_print(&out, "%s\n", line.data);
    }
    blob_free(&line);
    blob_free(code);
    *code = out;
}

const char *next_function(const char *at) {
    at = strstr(at, "\ndefine ");
    return at ? at + 1 : NULL;
}

/* A name that is not plain ASCII stands in quotes, with a backslash and two digits for each such byte. */
void add_function_name(strings *names, const char *definition) {
    const char *at = strchr(definition, '@') + 1;
    bool is_quoted = *at == '"';
    blob name = {0};
    for (at += is_quoted; *at && *at != (is_quoted ? '"' : '('); at++) {
        char byte = *at;
        if (byte == '\\' && isxdigit((unsigned char)at[1]) && at[2]) {
            byte = (char)strtol((char[]){at[1], at[2], '\0'}, NULL, 16);
            at += 2;
        }
        blob_append(&name, &byte, 1);
    }
    if (name.data) strings_add(names, "%s", name.data);
    blob_free(&name);
}

strings split_lines(const blob *code) {
    strings lines = {0};
    for (const char *at = code->data; *at; at += *at == '\n') {
        span line = span_until(at, "\n");
        strings_add(&lines, "%.*s", line.length, line.start);
        at += line.length;
    }
    return lines;
}

metadata index_metadata(const strings *lines) {
    metadata index = {calloc(lines->count + 1, sizeof *index.lines), lines->count};
    if (!index.lines) compile_fail("out of memory");
    for (size_t i = 0; i < lines->count; i++) {
        if (lines->items[i][0] != '!') continue;
        char *rest;
        size_t number = strtoul(lines->items[i] + 1, &rest, 10);
        if (rest > lines->items[i] + 1 && number < index.count) index.lines[number] = rest;
    }
    return index;
}

const char *metadata_numbered(const metadata *index, const char *digits) {
    char *end;
    size_t number = strtoul(digits, &end, 10);
    return end > digits && number < index->count && index->lines[number] ? index->lines[number] : "";
}
