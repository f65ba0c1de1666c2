/* LLVM IR as text, a line at a time. */
#ifndef AMBI_COMPILE_EDITS_LINES_H
#define AMBI_COMPILE_EDITS_LINES_H

#include "tools/compile/basics.h"

typedef struct {
    const char *start;
    int length;
} span;

#define SPAN(text) (text).length, (text).start /* for "%.*s" */

span span_until(const char *start, const char *stops);

/* The next `text` that is not in a string, or NULL. A string has no quote or line break inside it. */
char *find_in_code(const char *at, const char *text);

/* What follows the result's name in an instruction that has one, and otherwise "". */
const char *instruction_of(const char *line);

/* The start of the next line that defines a function, or NULL; and the symbol that such a line defines. */
const char *next_function(const char *at);
void add_function_name(strings *names, const char *definition);

/* Gets a line without its break. It either writes whole lines in its place and returns true, or leaves it. */
typedef bool line_rewriter(blob *out, const char *line, void *context);
void rewrite_lines(blob *code, line_rewriter *rewrite, void *context);

strings split_lines(const blob *code);

/* The rest of each line of metadata, after its "!NUMBER = ", by that number. */
typedef struct {
    const char **lines;
    size_t count;
} metadata;

metadata index_metadata(const strings *lines);                            /* the caller frees its `lines` */
const char *metadata_numbered(const metadata *index, const char *digits); /* "" if there is none */

#endif
