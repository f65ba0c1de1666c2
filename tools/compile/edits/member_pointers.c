#include "tools/compile/edits/member_pointers.h"

#include "tools/compile/edits/lines.h"

#include <string.h>

/* Such a pointer is an address and an offset. The halves of %x are named %half0.x and %half1.x. */
#define MEMBER "{ i64, i64 } "

/* Returns the end of the value. */
static const char *print_half(blob *out, const char *value, int half) {
    if (*value != '{') {
        span name = span_until(value, ",");
        if (*value == '%')
            blob_print(out, "%%half%d.%.*s", half, name.length - 1, name.start + 1);
        else
            blob_print(out, "0");
        return value + name.length;
    }
    span first = span_until(value + strlen("{ i64 "), ",");
    span second = span_until(span_end(first) + strlen(", i64 "), "}");
    blob_print(out, "%.*s", SPAN(half ? second : first));
    return span_end(second) + 1;
}

/* The operands of a select follow their type, and those of a phi a bracket. */
static void print_half_choice(blob *out, const char *choice, int half) {
    const char *lead = starts_with(choice, "phi ") ? "[ " : MEMBER;
    while (*choice) {
        bool is_type = starts_with(choice, MEMBER), has_operand = starts_with(choice, lead);
        size_t length = is_type ? strlen(MEMBER) : has_operand ? strlen(lead) : 1;
        if (is_type)
            blob_print(out, "i64 ");
        else
            blob_append(out, choice, length);
        choice = has_operand ? print_half(out, choice + length, half) : choice + length;
    }
}

static bool gives_member(const char *operation) {
    if (starts_with(operation, "call ")) return span_find(span_until(operation, "@%"), " " MEMBER);
    return starts_with(operation, "load { i64, i64 },") || starts_with(operation, "insertvalue " MEMBER) ||
           starts_with(operation, "phi " MEMBER) ||
           (starts_with(operation, "select ") && strstr(operation, ", " MEMBER));
}

static bool split_member(blob *out, const char *line, void *context) {
    (void)context;
    const char *operation = operation_of(line);
    if (!gives_member(operation)) return false;
    span name = span_until(line + strlen("  %"), " ");
    bool is_choice = starts_with(operation, "phi ") || starts_with(operation, "select ");
    if (!is_choice) blob_print(out, "%s\n", line);
    for (int half = 0; half < 2; half++) {
        blob_print(out, "  %%half%d.%.*s = ", half, SPAN(name));
        if (is_choice)
            print_half_choice(out, operation, half);
        else
            blob_print(out, "extractvalue " MEMBER "%%%.*s, %d", SPAN(name), half);
        blob_print(out, "\n");
    }
    if (!is_choice) return true;
    blob_print(out, "  %%part.%.*s = insertvalue " MEMBER "poison, i64 %%half0.%.*s, 0\n", SPAN(name), SPAN(name));
    blob_print(out, "  %%%.*s = insertvalue " MEMBER "%%part.%.*s, i64 %%half1.%.*s, 1\n", SPAN(name), SPAN(name),
               SPAN(name));
    return true;
}

void choose_members_by_halves(blob *code) {
    rewrite_lines(code, split_member, NULL);
}
