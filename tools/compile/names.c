#include "tools/compile/names.h"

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
