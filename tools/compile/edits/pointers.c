#include "tools/compile/edits/pointers.h"

#include "tools/compile/edits/lines.h"

#include <string.h>

/* Given "getelementptr inbounds [4 x ptr], ...", the "ptr". NULL for a step over anything else. */
static const char *find_pointer_element(const char *step) {
    static const char *const lead[] = {"getelementptr ", "inbounds ", "nusw ", "nuw ", "("};
    for (size_t i = 0; i < LENGTH(lead); i++)
        if (starts_with(step, lead[i])) step += strlen(lead[i]);
    step += strspn(step, "[0123456789 x");
    return starts_with(step, "ptr") ? step : NULL;
}

static bool retype_steps(blob *out, const char *line, void *integer) {
    if (line[0] != ' ') return false;
    for (const char *at = line; (at = find_in_code(at, "getelementptr ")); at++) {
        const char *element = find_pointer_element(at);
        if (!element) continue;
        blob_print(out, "%.*s%s", (int)(element - line), line, (const char *)integer);
        line = element + strcspn(element, "],");
    }
    blob_print(out, "%s\n", line);
    return true;
}

void step_over_integers(blob *code) {
    rewrite_lines(code, retype_steps, strstr(code->data, "\ntarget triple = \"spirv32") ? "i32" : "i64");
}

/* ---- Pointers to member functions: an address and an offset. The halves of %x are %half0.x and %half1.x. ---- */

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
    span second = span_until(first.start + first.length + strlen(", i64 "), "}");
    blob_print(out, "%.*s", SPAN(half ? second : first));
    return second.start + second.length + 1;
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
    if (starts_with(operation, "call ")) return find_in_bytes(operation, strcspn(operation, "@%"), " " MEMBER);
    return starts_with(operation, "load { i64, i64 },") || starts_with(operation, "insertvalue " MEMBER) ||
           starts_with(operation, "phi " MEMBER) ||
           (starts_with(operation, "select ") && strstr(operation, ", " MEMBER));
}

static bool split_member(blob *out, const char *line, void *context) {
    (void)context;
    const char *operation = instruction_of(line);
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
