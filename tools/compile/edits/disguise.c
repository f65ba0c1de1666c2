#include "tools/compile/edits/disguise.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

/* Only the start of a symbol changes, and not its length, so nothing in the file moves. */
static const struct { const char *real, *disguised; } starts[] = {{"_Z", "_$"}, {"llvm.", "llv$."}};

/* A mangled name is _Z, the length of the plain name, and that name. */
static bool is_listed(const char *symbol, const char *const *names) {
    size_t digits = strspn(symbol + 2, "0123456789");
    if (digits) symbol += 2 + digits;
    while (*names && !starts_with(symbol, *names)) names++;
    return *names;
}

static size_t symbol_length(const char *symbol) {
    return strspn(symbol, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.$");
}

/* Each points to a string that starts with a symbol. */
static int compare_symbols(const void *left, const void *right) {
    const char *a = *(char *const *)left, *b = *(char *const *)right;
    size_t length = symbol_length(a), other = symbol_length(b);
    return length == other ? memcmp(a, b, length) : length < other ? -1 : 1;
}

/* Sorted. */
static strings defined_functions(const blob *code) {
    strings symbols = {0};
    for (const char *at = code->data; (at = strstr(at, "\ndefine ")) && (at = strchr(at, '@'));) {
        at++;
        strings_add(&symbols, "%.*s", (int)symbol_length(at), at);
    }
    if (symbols.count) qsort(symbols.items, symbols.count, sizeof *symbols.items, compare_symbols);
    return symbols;
}

void disguise_functions(blob *code, const char *const *names) {
    strings own = defined_functions(code);
    for (char *at = code->data; (at = strpbrk(at, "@$"));) {
        at++;
        for (size_t i = 0; i < LENGTH(starts); i++) {
            if (!starts_with(at, starts[i].real)) continue;
            bool is_own = own.count && bsearch(&at, own.items, own.count, sizeof *own.items, compare_symbols);
            if (is_own || is_listed(at, names)) memcpy(at, starts[i].disguised, strlen(starts[i].disguised));
        }
    }
    strings_free(&own);
}

void reveal_functions(blob *module) {
    enum { WORD = 4, HEADER_WORDS = 5, OP_NAME = 5, OP_ENTRY_POINT = 15, OP_DECORATE = 71, LINKAGE_ATTRIBUTES = 41 };
    size_t count = module->size / WORD, length = 1;
    for (size_t at = HEADER_WORDS; at + 3 < count && length > 0; at += length) {
        uint32_t words[3];
        memcpy(words, module->data + at * WORD, sizeof words);
        length = words[0] >> 16;
        uint32_t op = words[0] & 0xffff;
        if (op != OP_NAME && op != OP_ENTRY_POINT && (op != OP_DECORATE || words[2] != LINKAGE_ATTRIBUTES)) continue;
        char *name = module->data + (at + (op == OP_NAME ? 2 : 3)) * WORD;
        for (size_t i = 0; i < LENGTH(starts); i++)
            if (starts_with(name, starts[i].disguised)) memcpy(name, starts[i].real, strlen(starts[i].real));
    }
}
