#include "tools/compile/edits/copies.h"

#include "tools/compile/edits/lines.h"

#include <stdlib.h>
#include <string.h>

/* ---- Alignment ---- */

/* An argument such as "ptr addrspace(4) align 16 %target". */
typedef struct {
    span type, digits, value; /* the last two are empty if it has no alignment */
    long alignment;
    const char *next; /* the argument after it */
} pointer;

static pointer read_pointer(const char *start) {
    const char *end = skip_item(start), *word = strstr(start, " align ");
    pointer found = {.type = span_until(start, " "), .alignment = 1, .next = end + strspn(end, ", ")};
    if (starts_with(start, "ptr addrspace(")) found.type.length = span_until(start, ")").length + 1;
    if (!word || word > end) return found;
    found.digits = span_until(word + strlen(" align "), " ");
    found.alignment = strtol(found.digits.start, NULL, 10);
    const char *value = span_end(found.digits) + 1;
    if (starts_with(value, "dereferenceable")) value = strchr(value, ' ') + 1;
    found.value = (span){value, (int)(end - value)};
    return found;
}

/* In `*(float4 *)array = *vectors`, clang gives the array only its declared alignment. As a load and a store, the copy
 * keeps that of each end. */
static bool copy_as_vector(blob *out, pointer target, pointer source) {
    char *rest;
    long size = strtol(source.next + strcspn(source.next, " "), &rest, 10);
    bool is_small = (size == 8 || size == 16) && starts_with(rest, ", i1 false)");
    if (!is_small || !source.value.length || target.alignment == source.alignment) return false;
    long part = target.alignment < source.alignment ? target.alignment : source.alignment;
    if (part > 4) part = 4;
    size_t id = out->size;
    blob_print(out, "  %%copied.%zu = load <%ld x i%ld>, %.*s %.*s, align %ld\n", id, size / part, 8 * part,
               SPAN(source.type), SPAN(source.value), source.alignment);
    blob_print(out, "  store <%ld x i%ld> %%copied.%zu, %.*s %.*s, align %ld\n", size / part, 8 * part, id,
               SPAN(target.type), SPAN(target.value), target.alignment);
    return true;
}

static bool align_copy(blob *out, const char *line, void *context) {
    (void)context;
    const char *call = find_in_code(line, "call void @llvm.memcpy.");
    if (!call) call = find_in_code(line, "call void @llvm.memmove.");
    if (!call) return false;
    pointer target = read_pointer(strchr(call, '(') + 1), source = read_pointer(target.next);
    if (!target.value.length) return false;
    if (copy_as_vector(out, target, source)) return true;
    if (target.alignment <= source.alignment) return false;
    blob_print(out, "%.*s%ld%s\n", (int)(target.digits.start - line), line, source.alignment, span_end(target.digits));
    return true;
}

void align_copies(blob *code) {
    rewrite_lines(code, align_copy, NULL);
}

/* ---- Tables ---- */

/* The line may define a table, or copy from one. */
static bool use_twin(blob *out, const char *line, void *context) {
    (void)context;
    static const char table[] = "@__const.", space[] = " addrspace(1) ";
    const char *name = strstr(line, table), *at = name ? strstr(line, space) : NULL;
    if (!at || (name != line && !starts_with(line, "  call void @llvm.memcpy.p4.p1."))) return false;
    const char *after = at + strlen(space);
    if (name == line) {
        blob_print(out, "%s\n@twin%.*s addrspace(2) %s\n", line, (int)(at - line - 1), line + 1, after);
        return true;
    }
    const char *operands = strchr(line, '(');
    if (span_until(after, "(,").length < name - after) return false; /* the source is an expression */
    blob_print(out, "  call void @llvm.memcpy%.*s addrspace(2) %.*s@twin%s\n", (int)(at - operands), operands,
               (int)(name - after), after, name + 1);
    return true;
}

void copy_from_constant_memory(blob *code) {
    rewrite_lines(code, use_twin, NULL);
}
