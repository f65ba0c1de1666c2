/* Splits build options into words, and drops those that are about source text.
 *
 * A module is past preprocessing, so a driver with SPIR-V ignores them. Applied to the printed code they would change
 * its meaning: -Dv1=0 breaks a name, and -cl-single-precision-constant rounds every double constant.
 */
#include "tools/layer/options.h"

#include <stdlib.h>
#include <string.h>

#define BLANKS " \t\r\n"

static const char *const dropped_prefixes[] = {
    "-D",
    "-U",
    "-I",
    "-Werror",
    "-cl-std=",
    "-cl-ext=",
    "-cl-single-precision-constant",
    "-spir-std=",
    "-create-library",
    "-enable-link-options",
    /* Standard, but PoCL refuses them. They only allow optimisations. */
    "-cl-no-signed-zeroes",
    "-cl-no-subgroup-ifp",
};

/* Dropped together with the word that follows. */
static const char *const dropped_with_argument[] = {"-D", "-U", "-I", "-x"};

typedef struct {
    const char *start;
    size_t length; /* 0 at the end of the options */
} word;

/* Blanks inside quotes or after a backslash belong to the word. */
static word next_word(const char *text) {
    text += strspn(text, BLANKS);
    size_t length = 0;
    for (bool quoted = false; text[length] && (quoted || !strchr(BLANKS, text[length])); length++) {
        if (text[length] == '"') quoted = !quoted;
        if (text[length] == '\\' && text[length + 1]) length++;
    }
    return (word){text, length};
}

static word word_after(word previous) {
    return next_word(previous.start + previous.length);
}

static bool starts_with(word candidate, const char *prefix) {
    return strncmp(candidate.start, prefix, strlen(prefix)) == 0;
}

static bool equals(word candidate, const char *text) {
    return candidate.length == strlen(text) && starts_with(candidate, text);
}

static bool matches_any(word candidate, bool (*matches)(word, const char *), const char *const *list, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (matches(candidate, list[i])) return true;
    return false;
}

#define MATCHES_ANY(candidate, matches, list) matches_any(candidate, matches, list, sizeof(list) / sizeof(list)[0])

bool has_option(const char *options, const char *option) {
    for (word at = next_word(options ? options : ""); at.length; at = word_after(at))
        if (equals(at, option)) return true;
    return false;
}

char *driver_options(const char *required, const char *given) {
    if (!given) given = "";
    char *result = malloc(strlen(required) + strlen(given) + 2);
    if (!result) return NULL;
    char *end = stpcpy(result, required);
    for (word at = next_word(given); at.length; at = word_after(at)) {
        if (MATCHES_ANY(at, equals, dropped_with_argument)) {
            at = word_after(at);
        } else if (!MATCHES_ANY(at, starts_with, dropped_prefixes)) {
            if (end != result) *end++ = ' ';
            end = mempcpy(end, at.start, at.length);
        }
    }
    *end = '\0';
    return result;
}

char *driver_link_options(const char *given) {
    if (!has_option(given, "-create-library")) return driver_options("", given);
    bool enables = has_option(given, "-enable-link-options");
    return driver_options(enables ? "-create-library -enable-link-options" : "-create-library", given);
}
