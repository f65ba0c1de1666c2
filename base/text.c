#include "base/text.h"

#include <string.h>

static int lower(char letter) {
    return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter;
}

static bool starts_with(const char *text, const char *start) {
    for (; *start; text++, start++)
        if (lower(*text) != lower(*start)) return false;
    return true;
}

bool text_equals(const char *a, const char *b) {
    return strlen(a) == strlen(b) && starts_with(a, b);
}

bool text_contains(const char *text, const char *part) {
    for (; *text; text++)
        if (starts_with(text, part)) return true;
    return false;
}
