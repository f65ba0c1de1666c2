#include "tools/compile/edits/lines.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

span span_until(const char *start, const char *stops) {
    return (span){start, (int)strcspn(start, stops)};
}

const char *span_end(span text) {
    return text.start + text.length;
}

const char *span_find(span within, const char *text) {
    return find_in_bytes(within.start, (size_t)within.length, text);
}

char *find_in_code(const char *at, const char *text) {
    for (bool is_quoted = false; *at; at++) {
        is_quoted = *at != '\n' && is_quoted != (*at == '"');
        if (!is_quoted && *at == *text && starts_with(at, text)) return (char *)at;
    }
    return NULL;
}

const char *skip_item(const char *at) {
    for (int depth = 0; *at && *at != '\n' && (depth || !strchr(",)]}>", *at)); at++)
        depth += (strchr("([{<", *at) != NULL) - (strchr(")]}>", *at) != NULL);
    return at;
}

int byte_in_hex(const char *digits) {
    if (!isxdigit((unsigned char)digits[0]) || !isxdigit((unsigned char)digits[1])) return -1;
    return (int)strtol((char[]){digits[0], digits[1], '\0'}, NULL, 16);
}

/* A backslash is followed by two digits that stand for a byte, or by a second backslash. */
blob read_quoted(const char *first_quote) {
    blob text = {0};
    blob_append(&text, "", 0);
    for (const char *at = first_quote + 1; *at && *at != '"'; at++) {
        int escaped = *at == '\\' ? byte_in_hex(at + 1) : -1;
        blob_append(&text, escaped < 0 ? at : &(char){(char)escaped}, 1);
        at += escaped < 0 ? starts_with(at, "\\\\") : 2;
    }
    return text;
}

const char *operation_of(const char *line) {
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

void add_function_name(strings *names, const char *definition) {
    const char *at = strchr(definition, '@') + 1;
    if (*at != '"') {
        strings_add(names, "%.*s", SPAN(span_until(at, "(")));
        return;
    }
    blob name = read_quoted(at);
    strings_add(names, "%s", name.data);
    blob_free(&name);
}

span next_in_function(span line) {
    const char *end = span_end(line);
    return *end && end[1] != '}' ? span_until(end + 1, "\n") : (span){0};
}

/* LLVM numbers them from 0, with no gaps. */
metadata index_metadata(const blob *code) {
    metadata index = {0};
    for (const char *at = code->data; (at = strstr(at, "\n!")); at++)
        if (isdigit((unsigned char)at[2])) strings_add(&index.lines, "%.*s", SPAN(span_until(at + 2, "\n")));
    index.by_number = calloc(index.lines.count + 1, sizeof *index.by_number);
    if (!index.by_number) compile_fail("out of memory");
    for (size_t i = 0; i < index.lines.count; i++) {
        char *rest;
        size_t number = strtoul(index.lines.items[i], &rest, 10);
        if (number < index.lines.count) index.by_number[number] = rest;
    }
    return index;
}

const char *metadata_numbered(const metadata *index, const char *digits) {
    char *end;
    size_t number = strtoul(digits, &end, 10);
    return end > digits && number < index->lines.count && index->by_number[number] ? index->by_number[number] : "";
}

const char *metadata_field(const metadata *index, const char *node, const char *field) {
    const char *at = find_in_code(node, field);
    return at ? metadata_numbered(index, at + strlen(field)) : "";
}

void metadata_free(metadata *index) {
    strings_free(&index->lines);
    free(index->by_number);
}
