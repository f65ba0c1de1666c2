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
const char *span_end(span text);
const char *span_find(span within, const char *text); /* or NULL */

/* The next `text` that is not in a string, or NULL. A string has no quote or line break inside it. */
char *find_in_code(const char *at, const char *text);

/* The comma, closing bracket or line break that ends an item of a list. */
const char *skip_item(const char *at);

int byte_in_hex(const char *digits);       /* of two digits, or else -1 */
blob read_quoted(const char *first_quote); /* without its escapes */

/* What follows the result's name in an instruction that has one, and otherwise "". */
const char *operation_of(const char *line);

/* The start of the next line that defines a function, or NULL; and the symbol that such a line defines. */
const char *next_function(const char *at);
void add_function_name(strings *names, const char *definition);

/* The line after this one. Its start is NULL at the end of the function. */
span next_in_function(span line);

/* Gets a line without its break. It either writes whole lines in its place and returns true, or leaves it. */
typedef bool line_rewriter(blob *out, const char *line, void *context);
void rewrite_lines(blob *code, line_rewriter *rewrite, void *context);

/* The numbered lines of metadata. */
typedef struct {
    strings lines;
    const char **by_number; /* what follows the number; as many as the lines */
} metadata;

metadata index_metadata(const blob *code);
const char *metadata_numbered(const metadata *index, const char *digits); /* "" if there is none */

/* The node that a field of another names, or "". `field` ends with the "!" before the number. */
const char *metadata_field(const metadata *index, const char *node, const char *field);

void metadata_free(metadata *index);

#endif
