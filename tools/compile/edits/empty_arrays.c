#include "tools/compile/edits/empty_arrays.h"

#include "tools/compile/edits/lines.h"

#include <string.h>

/* The innermost bracket that is open at `at`, or else the line break before it. */
static const char *find_opening(const char *code, const char *at) {
    bool is_quoted = false;
    for (int depth = 0; at > code && *--at != '\n';) {
        is_quoted ^= *at == '"';
        if (!is_quoted && strchr(")]}", *at)) depth++;
        if (!is_quoted && strchr("([{", *at) && depth-- == 0) break;
    }
    return at;
}

static bool is_pointed_to(const char *after_type) {
    return *after_type == '*' || starts_with(after_type, " addrspace(");
}

static bool follows(const char *code, const char *at, const char *text) {
    return (size_t)(at - code) >= strlen(text) && starts_with(at - strlen(text), text);
}

/* Whether this mention of a struct's name would mean the same if the struct were longer. */
static bool ignores_size(const char *code, const char *name, const char *after) {
    static const char *const holders[] = {"alloca ", "constant ", "global "};
    if (is_pointed_to(after) || starts_with(after, " = type ")) return true;
    for (size_t i = 0; i < LENGTH(holders); i++)
        if (follows(code, name, holders[i])) return true;
    /* The address of a member is "getelementptr NAME, POINTER, i32 0, i32 MEMBER". */
    bool has_operand = starts_with(after, ", ") && !strchr("[{", *find_opening(code, name));
    return has_operand && starts_with(skip_item(after + 1), ", i32 0, ");
}

static bool struct_may_grow(const char *code, const char *definition) {
    strings storage = {0};
    const char *name = strings_add(&storage, "%.*s", (int)(strstr(definition, " = ") - definition), definition);
    bool may_grow = true;
    for (const char *at = code; may_grow && (at = strstr(at, name)); at++) {
        const char *after = at + strlen(name);
        if (strchr(" ,*)]\n", *after)) may_grow = ignores_size(code, at, after);
    }
    strings_free(&storage);
    return may_grow;
}

/* One that stands alone may, and so may the last member of a struct whose own size does not matter. */
static bool array_may_grow(const char *code, const char *array) {
    const char *opening = find_opening(code, array);
    if (!strchr("[{", *opening) || is_pointed_to(skip_item(array + 1) + 1)) return true;
    if (*skip_item(array) != '}') return false;
    const char *outer = find_opening(code, opening);
    return starts_with(outer, "\n%") ? struct_may_grow(code, outer + 1) : !strchr("[{", *outer);
}

bool lengthen_empty_arrays(blob *code) {
    static const char empty[] = "[0 x ";
    for (char *at = code->data; (at = find_in_code(at, empty)); at++)
        if (!array_may_grow(code->data, at)) return false;
    for (char *at = code->data; (at = find_in_code(at, empty));) *++at = '1';
    return true;
}
