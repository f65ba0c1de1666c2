#include "tools/compile/edits/names.h"

#include <ctype.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

/* LLVM writes such a byte as a backslash and two digits. With this in the backslash's place, it is three plain ones. */
#define ESCAPE '~'

static bool is_high_byte(const char *digits) {
    return digits[0] >= '8' && isxdigit((unsigned char)digits[0]) && isxdigit((unsigned char)digits[1]);
}

bool spell_symbols_in_ascii(blob *code) {
    bool has_any = false;
    for (char *at = code->data; (at = strpbrk(at, "@$"));) {
        if (*++at != '"') continue;
        for (at++; !strchr("\"\n", *at); at++) {
            if (*at != '\\' || !is_high_byte(at + 1)) continue;
            *at = ESCAPE;
            has_any = true;
        }
    }
    return has_any;
}

enum { WORD = 4, HEADER_WORDS = 5, OP_NAME = 5, OP_STRING = 7, OP_ENTRY_POINT = 15, OP_DECORATE = 71, LINKAGE = 41 };

/* The word at which an instruction has a string that may hold a symbol, or 0. */
static size_t place_of_symbol(const uint32_t *words, size_t length) {
    uint32_t op = words[0] & 0xffff;
    if (op == OP_NAME || op == OP_STRING) return 2;
    return op == OP_ENTRY_POINT || (op == OP_DECORATE && length > 2 && words[2] == LINKAGE) ? 3 : 0;
}

static void append_restored(blob *to, const char *text) {
    for (; *text; text++) {
        char byte = *text;
        if (byte == ESCAPE && is_high_byte(text + 1)) {
            byte = (char)strtol((char[]){text[1], text[2], '\0'}, NULL, 16);
            text += 2;
        }
        blob_append(to, &byte, 1);
    }
    blob_append(to, (char[WORD]){0}, WORD - to->size % WORD);
}

static void append_instruction(blob *to, const uint32_t *words, size_t length) {
    size_t start = to->size, place = place_of_symbol(words, length);
    size_t rest = place && place < length ? place + strlen((const char *)(words + place)) / WORD + 1 : 0;
    if (rest && rest <= length) {
        blob_append(to, words, place * WORD);
        append_restored(to, (const char *)(words + place));
        blob_append(to, words + rest, (length - rest) * WORD);
    } else {
        blob_append(to, words, length * WORD);
    }
    uint32_t head = (uint32_t)((to->size - start) / WORD) << 16 | (words[0] & 0xffff);
    memcpy(to->data + start, &head, WORD);
}

void restore_symbols(blob *module) {
    const uint32_t *words = (const uint32_t *)module->data;
    size_t count = module->size / WORD;
    if (count < HEADER_WORDS) return;
    blob restored = {0};
    blob_append(&restored, words, (size_t)HEADER_WORDS * WORD);
    for (size_t at = HEADER_WORDS, length; at < count && (length = words[at] >> 16) && length <= count - at;
         at += length)
        append_instruction(&restored, words + at, length);
    blob_free(module);
    *module = restored;
}

/* ---- First blocks ---- */

enum { BOUND_AT = 3, OP_FUNCTION = 54, OP_LABEL = 248 };

static uint32_t word_at(const blob *module, size_t index) {
    uint32_t word = 0;
    if (index < module->size / WORD) memcpy(&word, module->data + index * WORD, WORD);
    return word;
}

static int compare_names(const void *left, const void *right) {
    return strcmp(*(char *const *)left, *(char *const *)right);
}

static void append_name(blob *to, uint32_t id, const char *name) {
    size_t length = strlen(name);
    blob_append(to, (uint32_t[]){(uint32_t)(length / WORD + 3) << 16 | OP_NAME, id}, 2 * sizeof id);
    blob_append(to, name, length);
    blob_append(to, (char[WORD]){0}, WORD - length % WORD);
}

/* Gives the instructions to add, and sets `place` to the offset where the module's names end. */
static blob make_names(const blob *module, const strings *functions, const char *name, size_t *place) {
    uint32_t bound = word_at(module, BOUND_AT), function = 0;
    bool *is_listed = calloc((size_t)bound + 1, sizeof *is_listed); /* by id */
    if (!is_listed) compile_fail("out of memory");
    blob added = {0};
    for (size_t at = HEADER_WORDS, length; (length = word_at(module, at) >> 16); at += length) {
        uint32_t op = word_at(module, at) & 0xffff, first = word_at(module, at + 1);
        if (op == OP_NAME && length > 2 && first < bound && at + length <= module->size / WORD) {
            const char *own = module->data + (at + 2) * WORD;
            is_listed[first] =
                !functions || bsearch(&own, functions->items, functions->count, sizeof own, compare_names);
            *place = (at + length) * WORD;
        }
        if (op == OP_FUNCTION) function = word_at(module, at + 2);
        if (op != OP_LABEL) continue;
        if (function < bound && is_listed[function]) append_name(&added, first, name);
        function = 0;
    }
    free(is_listed);
    return added;
}

void name_first_blocks(blob *module, strings *functions, const char *name) {
    if (functions) qsort(functions->items, functions->count, sizeof *functions->items, compare_names);
    size_t place = 0;
    blob added = make_names(module, functions, name, &place);
    if (added.size) {
        blob named = {0};
        blob_append(&named, module->data, place);
        blob_append(&named, added.data, added.size);
        blob_append(&named, module->data + place, module->size - place);
        blob_free(module);
        *module = named;
    }
    blob_free(&added);
}
