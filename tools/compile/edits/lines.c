#include "tools/compile/edits/lines.h"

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
