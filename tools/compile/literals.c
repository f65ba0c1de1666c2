#include "tools/compile/literals.h"

#include <ctype.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

/* The mark is this name on a function's first block. It is IR_LITERAL_DOUBLES in spirv/ir/ir.h. */
#define MARK "ambi.literal_doubles"

/* ---- LLVM IR ---- */

static bool has_word(const char *start, const char *end, const char *word) {
    size_t length = strlen(word);
    for (const char *at = start; (at = memmem(at, (size_t)(end - at), word, length)); at += length) {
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

/* The start of the next line that defines a function, or NULL. */
static const char *next_function(const char *at) {
    at = strstr(at, "\ndefine ");
    return at ? at + 1 : NULL;
}

bool computes_with_doubles(const blob *code) {
    for (const char *at = code->data; (at = next_function(at));)
        if (function_has_doubles(at)) return true;
    return false;
}

/* A name that is not plain ASCII stands in quotes, with a backslash and two digits for each such byte. */
static void add_function_name(strings *names, const char *definition) {
    const char *at = strchr(definition, '@') + 1;
    bool is_quoted = *at == '"';
    blob name = {0};
    for (at += is_quoted; *at && *at != (is_quoted ? '"' : '('); at++) {
        char byte = *at;
        if (byte == '\\' && isxdigit((unsigned char)at[1]) && at[2]) {
            byte = (char)strtol((char[]){at[1], at[2], '\0'}, NULL, 16);
            at += 2;
        }
        blob_append(&name, &byte, 1);
    }
    if (name.data) strings_add(names, "%s", name.data);
    blob_free(&name);
}

static int compare_names(const void *left, const void *right) {
    return strcmp(*(char *const *)left, *(char *const *)right);
}

/* Sorted. */
static strings functions_without_doubles(const blob *code) {
    strings names = {0};
    for (const char *at = code->data; (at = next_function(at));)
        if (!function_has_doubles(at)) add_function_name(&names, at);
    if (names.count) qsort(names.items, names.count, sizeof *names.items, compare_names);
    return names;
}

/* ---- SPIR-V ---- */

enum { WORD = 4, BOUND_AT = 3, HEADER_WORDS = 5, OP_NAME = 5, OP_FUNCTION = 54, OP_LABEL = 248 };

static uint32_t word_at(const blob *module, size_t index) {
    uint32_t word = 0;
    if (index < module->size / WORD) memcpy(&word, module->data + index * WORD, WORD);
    return word;
}

static void add_mark(blob *marks, uint32_t label) {
    struct {
        uint32_t head, target;
        char name[(sizeof MARK + WORD - 1) / WORD * WORD];
    } instruction = {(uint32_t)(sizeof instruction / WORD) << 16 | OP_NAME, label, MARK};
    blob_append(marks, &instruction, sizeof instruction);
}

/* Gives the instructions to add, and sets `place` to the offset where the module's names end. */
static blob make_marks(const blob *module, const strings *functions, size_t *place) {
    uint32_t bound = word_at(module, BOUND_AT), function = 0;
    bool *is_listed = calloc((size_t)bound + 1, sizeof *is_listed); /* by id */
    if (!is_listed) compile_fail("out of memory");
    blob marks = {0};
    for (size_t at = HEADER_WORDS, length; (length = word_at(module, at) >> 16); at += length) {
        uint32_t op = word_at(module, at) & 0xffff, first = word_at(module, at + 1);
        if (op == OP_NAME && length > 2 && first < bound && at + length <= module->size / WORD) {
            const char *name = module->data + (at + 2) * WORD;
            is_listed[first] = bsearch(&name, functions->items, functions->count, sizeof name, compare_names);
            *place = (at + length) * WORD;
        }
        if (op == OP_FUNCTION) function = word_at(module, at + 2);
        if (op != OP_LABEL) continue;
        if (function < bound && is_listed[function]) add_mark(&marks, first);
        function = 0;
    }
    free(is_listed);
    return marks;
}

void mark_literal_doubles(blob *module, const blob *float_code) {
    strings functions = functions_without_doubles(float_code);
    size_t place = 0;
    blob marks = functions.count ? make_marks(module, &functions, &place) : (blob){0};
    if (marks.size) {
        blob marked = {0};
        blob_append(&marked, module->data, place);
        blob_append(&marked, marks.data, marks.size);
        blob_append(&marked, module->data + place, module->size - place);
        blob_free(module);
        *module = marked;
    }
    blob_free(&marks);
    strings_free(&functions);
}
