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
