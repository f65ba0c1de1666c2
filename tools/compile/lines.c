#include "tools/compile/lines.h"

#include <string.h>

span span_until(const char *start, const char *stops) {
    return (span){start, (int)strcspn(start, stops)};
}

const char *instruction_of(const char *line) {
    const char *equals = starts_with(line, "  %") ? strstr(line, " = ") : NULL;
    return equals ? equals + strlen(" = ") : "";
}

blob rewrite_lines(const blob *code, line_rewriter *rewrite) {
    blob out = {0}, line = {0};
    for (const char *at = code->data; *at; at += *at == '\n') {
        line.size = 0;
        blob_append(&line, at, strcspn(at, "\n"));
        at += line.size;
        if (!rewrite(&out, line.data)) blob_print(&out, "%s\n", line.data);
    }
    blob_free(&line);
    return out;
}
