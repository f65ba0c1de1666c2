#include "tools/compile/edits/literals.h"

#include "tools/compile/edits/lines.h"
#include "tools/compile/edits/marks.h"

#include <string.h>

#define MARK "ambi.literal_doubles" /* IR_LITERAL_DOUBLES in spirv/ir/ir.h */

static bool has_word(span line, const char *word) {
    const char *end = span_end(line);
    for (const char *at = line.start; (at = span_find((span){at, (int)(end - at)}, word)); at++)
        if (at > line.start && strchr(" (", at[-1]) && strchr(" ,*()>]\n", at[strlen(word)])) return true;
    return false;
}

/* Widening a float does not count, as printf() has it done. Whatever else takes the result names its type again. */
static bool function_has_doubles(const char *definition) {
    for (span line = span_until(definition, "\n"); line.start; line = next_in_function(line))
        if (has_word(line, "double") && !has_word(line, "fpext") && !has_word(line, "@printf")) return true;
    return false;
}

bool computes_with_doubles(const blob *code) {
    for (const char *at = code->data; (at = next_function(at));)
        if (function_has_doubles(at)) return true;
    return false;
}

static strings functions_without_doubles(const blob *code) {
    strings names = {0};
    for (const char *at = code->data; (at = next_function(at));)
        if (!function_has_doubles(at)) add_function_name(&names, at);
    return names;
}

void mark_literal_doubles(blob *module, const blob *float_code) {
    strings functions = functions_without_doubles(float_code);
    mark_functions(module, &functions, MARK);
    strings_free(&functions);
}
