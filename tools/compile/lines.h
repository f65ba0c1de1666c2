/* LLVM IR as text, a line at a time. */
#ifndef AMBI_COMPILE_LINES_H
#define AMBI_COMPILE_LINES_H

#include "tools/compile/basics.h"

typedef struct {
    const char *start;
    int length;
} span;

#define SPAN(text) (text).length, (text).start /* for "%.*s" */

span span_until(const char *start, const char *stops);

/* What follows the result's name in an instruction that has one, and otherwise "". */
const char *instruction_of(const char *line);

/* Gets a line without its break. It either writes whole lines in its place and returns true, or leaves it. */
typedef bool line_rewriter(blob *out, const char *line);
blob rewrite_lines(const blob *code, line_rewriter *rewrite);

#endif
