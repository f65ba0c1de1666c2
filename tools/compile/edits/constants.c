#include "tools/compile/edits/constants.h"

#include "tools/compile/edits/lines.h"

#include <string.h>

/* ---- In initial values ---- */

/* clang writes padding as undefined bytes. */
static bool clear_padding(blob *out, const char *line, void *context) {
    (void)context;
    static const char padding[] = "i8] undef";
    if (line[0] != '@' || find_in_code(line, "addrspace(3) global")) return false;
    for (const char *found; (found = find_in_code(line, padding)); line = found + strlen(padding))
        blob_print(out, "%.*si8] zeroinitializer", (int)(found - line), line);
    blob_print(out, "%s\n", line);
    return true;
}

/* An address inside a variable is made generic last, and not first. */
static bool cast_after_offset(blob *out, const char *line, void *context) {
    (void)context;
    static const char cast[] = ", ptr addrspace(4) addrspacecast (", target[] = " to ptr addrspace(4))";
    if (line[0] != '@') return false;
    for (const char *offset; (offset = find_in_code(line, "ptr addrspace(4) getelementptr "));) {
        offset += strlen("ptr addrspace(4) ");
        const char *type_end = find_in_code(offset, cast), *variable_end = find_in_code(offset, target);
        if (!type_end || !variable_end) break;
        span variable = {type_end + strlen(cast), (int)(variable_end - type_end) - (int)strlen(cast)};
        span indices = span_until(variable_end + strlen(target), ")");
        blob_print(out, "%.*saddrspacecast (ptr addrspace(1) %.*s, %.*s%.*s)%s", (int)(offset - line), line,
                   (int)(type_end - offset), offset, SPAN(variable), SPAN(indices), target);
        line = span_end(indices) + 1;
    }
    blob_print(out, "%s\n", line);
    return true;
}

/* ---- In functions, where expressions become instructions at the start ---- */

typedef struct {
    blob start, rest; /* of the present function: the new instructions, and its own */
    size_t count;
} expansion;

/* If an expression starts here, gives its opening bracket and the length of its operation, flags included. */
static const char *find_operands(const char *at, int *length) {
    static const char *const operations[] = {"getelementptr ", "addrspacecast ", "ptrtoint ", "inttoptr ",
                                             "trunc ",         "add ",           "sub ",      "xor "};
    static const char *const flags[] = {"inbounds ", "nusw ", "nuw ", "nsw "};
    const char *end = at;
    for (size_t i = 0; i < LENGTH(operations) && end == at; i++)
        if (starts_with(at, operations[i])) end += strlen(operations[i]);
    if (end == at) return NULL;
    for (size_t i = 0; i < LENGTH(flags); i++)
        if (starts_with(end, flags[i])) end += strlen(flags[i]);
    *length = (int)(end - at);
    if (starts_with(end, "inrange(")) end = strchr(end, ')') + strlen(") "); /* an instruction cannot have it */
    return *end == '(' ? end : NULL;
}

/* An instruction of two integers names their type only once. */
static void drop_second_type(char *operands) {
    char *second = find_in_code(operands, ", i");
    const char *value = second ? strchr(second + 2, ' ') : NULL;
    if (value) memmove(second + 1, value, strlen(value) + 1);
}

#define MEMBER_START "{ i64 ptrtoint ("

/* A pointer to a member function is an address and an offset. Returns its closing brace. */
static const char *expand_member(expansion *self, blob *out, const char *at) {
    span address = span_until(at + strlen(MEMBER_START), ")");
    span offset = span_until(span_end(address) + 1, "}");
    size_t id = ++self->count;
    blob_print(&self->start, "  %%address.%zu.x = ptrtoint %.*s\n", id, SPAN(address));
    blob_print(&self->start, "  %%constant.%zu.x = insertvalue { i64, i64 } { i64 0%.*s}, i64 %%address.%zu.x, 0\n", id,
               SPAN(offset), id);
    blob_print(out, "%%constant.%zu.x", id);
    return span_end(offset);
}

/* Copies text up to its end or a closing bracket that has no partner, and returns that place. What stands inside a
 * constant struct, array or vector has to remain a constant. `openers` are the brackets that start one. */
static const char *expand(expansion *self, blob *out, const char *at, const char *openers) {
    bool is_quoted = false;
    for (int depth = 0, nesting = 0; *at && (depth || is_quoted || *at != ')'); at++) {
        bool may_expand = !is_quoted && !nesting && at[-1] == ' ';
        if (may_expand && starts_with(at, MEMBER_START)) {
            at = expand_member(self, out, at);
            continue;
        }
        int length;
        const char *operands = may_expand ? find_operands(at, &length) : NULL;
        if (operands) {
            blob text = {0};
            const char *operation = at;
            at = expand(self, &text, operands + 1, openers);
            if (!starts_with(operation, "getelementptr ")) drop_second_type(text.data);
            blob_print(&self->start, "  %%constant.%zu.x = %.*s%s\n", ++self->count, length, operation, text.data);
            blob_print(out, "%%constant.%zu.x", self->count);
            blob_free(&text);
            continue;
        }
        is_quoted ^= *at == '"';
        if (!is_quoted) depth += (*at == '(') - (*at == ')');
        if (!is_quoted && strchr(nesting ? "{<[" : openers, *at)) nesting++;
        if (!is_quoted && nesting && strchr("}>]", *at)) nesting--;
        blob_append(out, at, 1);
    }
    return at;
}

static bool expand_line(blob *out, const char *line, void *context) {
    expansion *self = context;
    if (strcmp(line, "}") == 0) {
        blob_print(out, "%s%s}\n", self->start.data ? self->start.data : "", self->rest.data);
        blob_free(&self->start);
        blob_free(&self->rest);
        return true;
    }
    if (line[0] != ' ' && !self->rest.data) return false; /* outside a function, or its first label */
    if (line[0] == ' ') {
        blob_append(&self->rest, line, 1);
        line = expand(self, &self->rest, line + 1, starts_with(operation_of(line), "phi ") ? "{<" : "{<[");
    }
    blob_print(&self->rest, "%s\n", line);
    return true;
}

void simplify_constants(blob *code) {
    rewrite_lines(code, clear_padding, NULL);
    rewrite_lines(code, cast_after_offset, NULL);
    rewrite_lines(code, expand_line, &(expansion){0});
}
