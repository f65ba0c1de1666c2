#include "tools/compile/edits/hints.h"

#include <string.h>

/* mem_fence(), for local and global memory. */
#define FENCE_DECLARATION "declare spir_func void @_Z9mem_fencej(i32)\n"
#define FENCE_CALL "  call spir_func void @_Z9mem_fencej(i32 3)\n"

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

void drop_hints(blob *code) {
    static const char clobber[] = "~{memory}";
    blob kept = {0};
    bool needs_fence = false;
    for (const char *line = code->data, *end; *line; line = end) {
        end = line + strcspn(line, "\n");
        end += *end == '\n';
        size_t length = (size_t)(end - line);
        if (!is_hint(line)) {
            blob_append(&kept, line, length);
        } else if (find_in_bytes(line, length, clobber)) {
            blob_append(&kept, FENCE_CALL, strlen(FENCE_CALL));
            needs_fence = true;
        }
    }
    if (needs_fence && !strstr(code->data, "@_Z9mem_fencej("))
        blob_append(&kept, FENCE_DECLARATION, strlen(FENCE_DECLARATION));
    blob_free(code);
    *code = kept;
}

span find_assembly(const blob *code) {
    const char *statement = find_in_code(code->data, " asm ");
    if (!statement) return (span){0};
    const char *text = strchr(statement, '"') + 1;
    for (text += strspn(text, "{ "); *text == '\\'; text += strspn(text, "{ ")) text += strlen("\\0A");
    return span_until(text, "\"\\");
}
