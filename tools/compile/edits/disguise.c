#include "tools/compile/edits/disguise.h"

#include "tools/compile/edits/instructions.h"
#include "tools/compile/edits/lines.h"

#include <string.h>

/* A disguise has the length of what it hides, so the code changes in place. */
static const struct { const char *real, *disguised; } starts[] = {{"_Z", "_$"}, {"llvm.", "llv$."}};

/* LLVM writes a byte that is not ASCII as a backslash and two digits. This takes the backslash's place. */
#define ESCAPE '~'

#define SYMBOL_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.$"

/* ---- In LLVM's code ---- */

/* A mangled name is _Z, the length of the plain name, and that name. */
static bool is_listed(const char *symbol, const char *const *names) {
    size_t digits = strspn(symbol + 2, "0123456789");
    if (digits) symbol += 2 + digits;
    while (*names && !starts_with(symbol, *names)) names++;
    return *names;
}

static void disguise_start(char *at, const strings *defined, const char *const *built_ins) {
    for (size_t i = 0; i < LENGTH(starts); i++) {
        if (!starts_with(at, starts[i].real)) continue;
        blob symbol = {0};
        blob_append(&symbol, at, strspn(at, SYMBOL_LETTERS));
        if (sorted_strings_have(defined, symbol.data) || is_listed(symbol.data, built_ins))
            memcpy(at, starts[i].disguised, strlen(starts[i].disguised));
        blob_free(&symbol);
    }
}

/* Gets what follows a symbol's opening quote. */
static bool spell_in_ascii(char *at) {
    bool has_changed = false;
    for (; !strchr("\"\n", *at); at++) {
        if (*at != '\\' || byte_in_hex(at + 1) < 0x80) continue;
        *at = ESCAPE;
        has_changed = true;
    }
    return has_changed;
}

bool disguise_symbols(blob *code, const char *const *built_ins) {
    strings defined = {0};
    for (const char *at = code->data; (at = next_function(at));) add_function_name(&defined, at);
    strings_sort(&defined);
    bool some_were_not_ascii = false;
    for (char *at = code->data; (at = strpbrk(at, "@$"));) {
        if (*++at == '"')
            some_were_not_ascii |= spell_in_ascii(at + 1);
        else
            disguise_start(at, &defined, built_ins);
    }
    strings_free(&defined);
    return some_were_not_ascii;
}

/* ---- In the module ---- */

/* The operand that may hold a symbol, or 0. */
static size_t place_of_symbol(instruction given) {
    enum { LINKAGE_ATTRIBUTES = 41 };
    if (given.op == OP_NAME || given.op == OP_STRING) return 1;
    bool is_linkage = given.op == OP_DECORATE && operand_at(given, 1) == LINKAGE_ATTRIBUTES;
    return is_linkage || given.op == OP_ENTRY_POINT ? 2 : 0;
}

static bool reveal_symbol(blob *out, instruction given, void *context) {
    bool has_escapes = *(const bool *)context;
    size_t place = place_of_symbol(given);
    const char *at = place ? text_at(given, place) : NULL;
    if (!at || !*at) return false;
    blob symbol = {0};
    for (; *at; at++) {
        int byte = has_escapes && *at == ESCAPE ? byte_in_hex(at + 1) : -1;
        blob_print(&symbol, "%c", byte >= 0x80 ? byte : *at);
        if (byte >= 0x80) at += 2;
    }
    for (size_t i = 0; given.op != OP_STRING && i < LENGTH(starts); i++)
        if (starts_with(symbol.data, starts[i].disguised)) memcpy(symbol.data, starts[i].real, strlen(starts[i].real));
    replace_text(out, given, place, symbol.data);
    blob_free(&symbol);
    return true;
}

void reveal_symbols(blob *module, bool some_were_not_ascii) {
    rewrite_instructions(module, reveal_symbol, &some_were_not_ascii);
}
