#include "runtime/expression/error_position.h"

#include "base/error.h"
#include "spirv/expression/expression.h"

#include <string.h>

static bool continues_character(char byte) {
    return ((unsigned char)byte & 0xc0) == 0x80; /* in UTF-8 */
}

static size_t count_characters(const char *start, const char *end) {
    size_t count = 0;
    for (const char *at = start; at < end; at++) count += !continues_character(*at);
    return count;
}

/* Appends as much of the line as a terminal shows without wrapping. */
static void quote_line(const char *line, const char *mistake) {
    enum { REACH = 48 };
    size_t before = (size_t)(mistake - line), after = strcspn(mistake, "\r\n");
    const char *start = before > REACH ? mistake - REACH : line, *end = mistake + (after > REACH ? REACH : after);
    while (start < mistake && continues_character(*start)) start++;
    while (end > mistake && continues_character(*end)) end--;
    const char *opening = start > line ? "..." : "";
    error_append("\n    %s", opening);
    for (const char *at = start; at < end; at++) error_append("%c", (unsigned char)*at < ' ' ? ' ' : *at);
    error_append("%s\n    %*s^", end < mistake + after ? "..." : "",
                 (int)(strlen(opening) + count_characters(start, mistake)), "");
}

void error_point_at(const char *text, size_t position) {
    if (position == EXPRESSION_NOWHERE) return;
    const char *mistake = text + position, *line = text;
    size_t line_number = 1;
    for (const char *end; (end = strchr(line, '\n')) && end < mistake; line = end + 1) line_number++;
    size_t column = count_characters(line, mistake) + 1;
    if (strchr(text, '\n'))
        error_set("expression, line %zu, column %zu: %s", line_number, column, ambi_error_message());
    else
        error_set("expression, column %zu: %s", column, ambi_error_message());
    quote_line(line, mistake);
}
