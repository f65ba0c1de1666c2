#include "tools/compile/edits/marks.h"

#include "tools/compile/edits/instructions.h"

#include <stdlib.h>

/* The marks go after the module's own names, since the last name of an id counts. */
typedef struct {
    blob names;
    const uint32_t *after; /* the operands of that instruction */
} marking;

static marking make_marks(const blob *module, const strings *symbols, const char *mark) {
    uint32_t bound = id_bound(module), function = 0;
    bool *is_listed = calloc((size_t)bound + 1, sizeof *is_listed); /* by id */
    if (!is_listed) compile_fail("out of memory");
    marking made = {0};
    for (instruction at = {0}; next_instruction(module, &at);) {
        uint32_t id = operand_at(at, 0);
        if (at.op == OP_NAME && id < bound && text_at(at, 1)) {
            is_listed[id] = !symbols || sorted_strings_have(symbols, text_at(at, 1));
            made.after = at.operands;
        }
        if (at.op == OP_FUNCTION) function = operand_at(at, 1);
        if (at.op != OP_LABEL) continue;
        if (function < bound && is_listed[function])
            append_with_text(&made.names, (instruction){OP_NAME, &id, 1}, 1, mark);
        function = 0;
    }
    free(is_listed);
    return made;
}

static bool insert_marks(blob *out, instruction given, void *context) {
    const marking *self = context;
    if (given.operands != self->after) return false;
    append_instruction(out, given);
    blob_append(out, self->names.data, self->names.size);
    return true;
}

void mark_functions(blob *module, strings *symbols, const char *mark) {
    if (symbols) strings_sort(symbols);
    marking made = make_marks(module, symbols, mark);
    if (made.names.size) rewrite_instructions(module, insert_marks, &made);
    blob_free(&made.names);
}
