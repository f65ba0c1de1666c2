#include "runtime/settings.h"

#include "backends/support/os.h"

#include <string.h>

ambi_status descriptor_read(void *known, size_t known_size, const void *given, const char *type_name) {
    memset(known, 0, known_size);
    if (!given) return AMBI_OK;
    size_t size = *(const size_t *)given;
    if (size < sizeof size || size > MAX_DESCRIPTOR_SIZE || size % sizeof size != 0)
        return fail(AMBI_ERROR_INVALID_ARGUMENT, "the descriptor's `size` is %zu; set it to sizeof(%s)", size,
                    type_name);
    for (size_t i = known_size; i < size; i++)
        if (((const unsigned char *)given)[i])
            return fail(AMBI_ERROR_UNSUPPORTED, "the %s sets a field that Ambi %s does not have; use a newer library",
                        type_name, ambi_version());
    memcpy(known, given, size < known_size ? size : known_size);
    return AMBI_OK;
}

ambi_status descriptor_check_flags(uint64_t flags, uint64_t known, const char *type_name) {
    if (!(flags & ~known)) return AMBI_OK;
    return fail(AMBI_ERROR_UNSUPPORTED, "the %s sets flags 0x%llx that Ambi %s does not have; use a newer library",
                type_name, (unsigned long long)(flags & ~known), ambi_version());
}

ambi_status setting_read(const char *variable, const setting_word *words, int *value) {
    const char *text = os_variable(variable);
    for (const setting_word *entry = words; entry->word; entry++) {
        if (text && !text_equals(text, entry->word)) continue;
        *value = entry->value;
        return AMBI_OK;
    }
    error_set("%s is \"%s\"; it must be one of: %s", variable, text, words->word);
    for (const setting_word *entry = words + 1; entry->word; entry++) error_append(", %s", entry->word);
    return AMBI_ERROR_INVALID_ARGUMENT;
}

ambi_status setting_read_switch(const char *variable, bool *on) {
    static const setting_word words[] = {{"on", 1}, {"off", 0}, {"1", 1}, {"0", 0}, {NULL, 0}};
    int value = 0;
    TRY(setting_read(variable, words, &value));
    *on = value;
    return AMBI_OK;
}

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
