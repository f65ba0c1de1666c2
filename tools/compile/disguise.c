#include "tools/compile/disguise.h"

#include <stdint.h>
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

/* Bitcode has its symbols in one table of plain bytes. In text each follows a sign. */
void disguise_functions(blob *code, const char *const *names) {
    bool is_text = !starts_with(code->data, "BC");
    for (char *at = code->data + 1; at < code->data + code->size; at++) {
        if (is_text && at[-1] != '@' && at[-1] != '$') continue;
        for (size_t i = 0; i < LENGTH(starts); i++)
            if (*at == starts[i].real[0] && starts_with(at, starts[i].real) && is_listed(at, names))
                memcpy(at, starts[i].disguised, strlen(starts[i].disguised));
    }
}

void reveal_functions(blob *module) {
    enum { WORD = 4, HEADER_WORDS = 5, OP_NAME = 5, OP_DECORATE = 71, LINKAGE_ATTRIBUTES = 41 };
    size_t count = module->size / WORD, length = 1;
    for (size_t at = HEADER_WORDS; at + 3 < count && length > 0; at += length) {
        uint32_t words[3];
        memcpy(words, module->data + at * WORD, sizeof words);
        length = words[0] >> 16;
        uint32_t op = words[0] & 0xffff;
        if (op != OP_NAME && (op != OP_DECORATE || words[2] != LINKAGE_ATTRIBUTES)) continue;
        char *name = module->data + (at + (op == OP_NAME ? 2 : 3)) * WORD;
        for (size_t i = 0; i < LENGTH(starts); i++)
            if (starts_with(name, starts[i].disguised)) memcpy(name, starts[i].real, strlen(starts[i].real));
    }
}
