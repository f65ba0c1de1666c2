#include "tools/compile/edits/literals.h"

#include "tools/compile/edits/lines.h"
#include "tools/compile/edits/names.h"

#include <string.h>

/* The mark is this name on a function's first block. It is IR_LITERAL_DOUBLES in spirv/ir/ir.h. */
#define MARK "ambi.literal_doubles"

static bool has_word(const char *start, const char *end, const char *word) {
    size_t length = strlen(word);
    for (const char *at = start; (at = find_in_bytes(at, (size_t)(end - at), word)); at += length) {
        bool starts = at > start && strchr(" (", at[-1]), ends = strchr(" ,*()>]\n", at[length]);
        if (starts && ends) return true;
    }
    return false;
}

/* Widening a float does not count, as printf() has it done. Whatever else takes the result names its type again. */
static bool function_has_doubles(const char *line) {
    for (const char *end; *line != '}' && (end = strchr(line, '\n')); line = end + 1) {
        if (has_word(line, end, "double") && !has_word(line, end, "fpext") && !has_word(line, end, "@printf"))
            return true;
    }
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
    if (functions.count) name_first_blocks(module, &functions, MARK);
    strings_free(&functions);
}
