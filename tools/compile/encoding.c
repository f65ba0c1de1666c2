#include "tools/compile/encoding.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { FIRST_HALVES = 0xd800, SECOND_HALVES = 0xdc00, HALF_COUNT = 0x400, FIRST_PAIR = 0x10000, REPLACEMENT = 0xfffd };

bool is_utf_16(const char *bytes, size_t size) {
    return size >= 2 && (memcmp(bytes, "\xff\xfe", 2) == 0 || memcmp(bytes, "\xfe\xff", 2) == 0);
}

/* The mark is unit 0, and tells which byte is the higher. */
static uint32_t unit_at(const unsigned char *bytes, size_t index) {
    size_t high = bytes[0] == 0xff;
    return (uint32_t)bytes[2 * index + high] << 8 | bytes[2 * index + 1 - high];
}

static size_t put_character(char *to, uint32_t character) {
    static const uint8_t leads[] = {0, 0xc0, 0xe0, 0xf0};
    size_t last = character < 0x80 ? 0 : character < 0x800 ? 1 : character < FIRST_PAIR ? 2 : 3;
    for (size_t i = last; i > 0; i--, character >>= 6) to[i] = (char)(0x80 | (character & 0x3f));
    to[0] = (char)(leads[last] | character);
    return last + 1;
}

static size_t decode_utf_16(const unsigned char *bytes, size_t count, char *to) {
    size_t size = 0;
    for (size_t i = 1; i < count; i++) {
        uint32_t character = unit_at(bytes, i), first = character - FIRST_HALVES;
        if (first < HALF_COUNT && i + 1 < count && unit_at(bytes, i + 1) - SECOND_HALVES < HALF_COUNT)
            character = FIRST_PAIR + first * HALF_COUNT + unit_at(bytes, ++i) - SECOND_HALVES;
        else if (first < 2 * HALF_COUNT)
            character = REPLACEMENT;
        size += put_character(to + size, character);
    }
    to[size] = '\0';
    return size;
}

bool recode_as_utf_8(char **text, size_t *size) {
    enum { MARK_SIZE = 3, MOST_BYTES_OF_A_UNIT = 3 };
    if (!is_utf_16(*text, *size)) {
        if (strncmp(*text, "\xef\xbb\xbf", MARK_SIZE) == 0) memmove(*text, *text + MARK_SIZE, (*size -= MARK_SIZE) + 1);
        return true;
    }
    char *recoded = malloc(*size / 2 * MOST_BYTES_OF_A_UNIT);
    if (!recoded) return false;
    *size = decode_utf_16((const unsigned char *)*text, *size / 2, recoded);
    free(*text);
    *text = recoded;
    return true;
}
