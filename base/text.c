#include "base/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int lower(char letter) {
    return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter;
}

bool text_starts_with(const char *text, const char *start) {
    for (; *start; text++, start++)
        if (lower(*text) != lower(*start)) return false;
    return true;
}

bool text_equals(const char *a, const char *b) {
    return strlen(a) == strlen(b) && text_starts_with(a, b);
}

bool text_contains(const char *text, const char *part) {
    for (; *text; text++)
        if (text_starts_with(text, part)) return true;
    return false;
}

char *text_join(const char *first, const char *second) {
    size_t size = strlen(first) + strlen(second) + 1;
    char *both = malloc(size);
    if (both) snprintf(both, size, "%s%s", first, second);
    return both;
}
