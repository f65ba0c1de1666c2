#include "tools/compile/edits/hints.h"

#include <string.h>

#define FENCE "@_Z9mem_fencej" /* mem_fence(), to which 3 means local and global memory */

static const char *const hint_starts[] = {
    "@llvm.used = ",
    "@llvm.compiler.used = ",
    "declare void @llvm.prefetch.",
    "call void @llvm.prefetch.",
    "call void asm sideeffect \"\", ",
    "call void asm \"\", ",
};

static bool is_hint(const char *line) {
    line += starts_with(line, "  tail ") ? strlen("  tail ") : strspn(line, " ");
    for (size_t i = 0; i < LENGTH(hint_starts); i++)
        if (starts_with(line, hint_starts[i])) return true;
    return false;
}

static bool drop_hint(blob *out, const char *line, void *has_fence) {
    if (!is_hint(line)) return false;
    if (strstr(line, "~{memory}")) {
        blob_print(out, "  call spir_func void " FENCE "(i32 3)\n");
        *(bool *)has_fence = true;
    }
    return true;
}

void drop_hints(blob *code) {
    bool knows_fence = strstr(code->data, FENCE "("), has_fence = false;
    rewrite_lines(code, drop_hint, &has_fence);
    if (has_fence && !knows_fence) blob_print(code, "declare spir_func void " FENCE "(i32)\n");
}

span find_assembly(const blob *code) {
    const char *statement = find_in_code(code->data, " asm ");
    if (!statement) return (span){0};
    const char *text = strchr(statement, '"') + 1;
    for (text += strspn(text, "{ "); *text == '\\'; text += strspn(text, "{ ")) text += strlen("\\0A");
    return span_until(text, "\"\\");
}
