#include "base/settings.h"

#include "base/numbers.h"
#include "base/os.h"
#include "base/text.h"

#include <stdlib.h>
#include <string.h>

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

ambi_status setting_read_limit(const char *variable, unsigned *limit) {
    const char *text = os_variable(variable);
    if (!text || text_equals(text, "auto")) return AMBI_OK;
    uint64_t number = strtoull(text, NULL, 10);
    if (number == 0 || text[strspn(text, "0123456789")])
        return fail(AMBI_ERROR_INVALID_ARGUMENT, "%s is \"%s\"; it must be auto or a number from 1 up", variable, text);
    if (number < *limit) *limit = (unsigned)number;
    return AMBI_OK;
}

bool setting_is_off(const char *variable) {
    static const char *const words[] = {"off", "0", "false", "no", "none"};
    const char *text = os_variable(variable);
    for (size_t i = 0; text && i < COUNT_OF(words); i++)
        if (text_equals(text, words[i])) return true;
    return false;
}
