#include "runtime/module/names.h"

#include <stdlib.h>
#include <string.h>

/* The C++ library's, which has no header for C. */
char *demangle(const char *symbol, char *buffer, size_t *size, int *status) __asm__("__cxa_demangle");
enum { DEMANGLER_OUT_OF_MEMORY = -1 };

/* ---- From a symbol to a name ---- */

/* A symbol can refer back to its own parts, and so stand for a name of exponential length. A reference starts with S or
 * T, and a part that holds several others ends with E or starts with M. */
static bool is_safe_to_demangle(const char *symbol) {
    enum { LONGEST = 1 << 24 };
    size_t length = 0, longest_part = 0;
    for (const char *at = symbol; *at && length < LONGEST; at++) {
        bool refers_back = strchr("ST", *at) && at[1 + strspn(at + 1, "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ")] == '_';
        length += 1 + (refers_back ? longest_part : 0);
        if (*at == 'E' || *at == 'M') longest_part = length;
    }
    return length < LONGEST;
}

static void remove_text(char *at, size_t length) {
    memmove(at, at + length, strlen(at + length) + 1);
}

char *source_name_of(const char *symbol) {
    enum { LONGEST_SYMBOL = 1024 }; /* the demangler's own limit */
    /* A template's kernel starts with its result, and a kernel of SYCL's is named after a type. */
    static const char *const noise[] = {"void ", "typeinfo name for "};
    static const char anonymous[] = "(anonymous namespace)::";
    bool is_mangled = strncmp(symbol, "_Z", 2) == 0 && strlen(symbol) <= LONGEST_SYMBOL && is_safe_to_demangle(symbol);
    int status = 0;
    char *name = is_mangled ? demangle(symbol, NULL, NULL, &status) : NULL;
    if (!name) return status == DEMANGLER_OUT_OF_MEMORY ? NULL : strdup(symbol);
    for (size_t i = 0; i < sizeof noise / sizeof *noise; i++)
        if (strncmp(name, noise[i], strlen(noise[i])) == 0) remove_text(name, strlen(noise[i]));

    char *end = name;
    for (const char *at = name; *at;) {
        if (strncmp(at, anonymous, strlen(anonymous)) == 0)
            at += strlen(anonymous);
        else
            *end++ = *at++;
    }
    *end = '\0';
    return name;
}

/* ---- Matching ---- */

static const char *skip_brackets(const char *at) {
    int depth = 0;
    do depth += (*at == '<' || *at == '(') - (*at == '>' || *at == ')');
    while (*++at && depth > 0);
    return at;
}

/* Whether `wanted` is the name, less any spaces, any of its lists in brackets, and the u or l after a number. */
static bool is_short_for(const char *wanted, const char *name) {
    for (bool follows_number = false, is_in_word = false; *name;) {
        wanted += strspn(wanted, " ");
        if (*name == *wanted) {
            bool is_digit = *name >= '0' && *name <= '9';
            follows_number = is_digit && !is_in_word;
            is_in_word = !follows_number && !strchr("<(,:-)", *name);
            name++, wanted++;
        } else if (*name == '<' || *name == '(') {
            name = skip_brackets(name);
        } else if (*name == ' ' || (follows_number && strchr("ul", *name))) {
            is_in_word = false;
            name++;
        } else {
            return false;
        }
    }
    return !wanted[strspn(wanted, " ")];
}

/* As in C++, a name in the outermost scope goes before those in others. */
typedef enum { NO_FIT, FITS_INNER_SCOPE, FITS } fit;

static fit fit_of(const char *wanted, const char *name) {
    if (is_short_for(wanted, name)) return FITS;
    for (const char *at = name; *at; at = *at == '<' || *at == '(' ? skip_brackets(at) : at + 1)
        if (strncmp(at, "::", 2) == 0 && is_short_for(wanted, at + 2)) return FITS_INNER_SCOPE;
    return NO_FIT;
}

static const char *name_at(const name_list *list, const char *const *first, uint32_t index) {
    return *(const char *const *)((const char *)first + index * list->stride);
}

/* Names those that fit as well as `best`. Two may have one name, and then only their symbols tell them apart. */
static void list_choices(const name_list *list, const char *wanted, fit best) {
    const char *previous = NULL;
    for (uint32_t i = 0; i < list->count; i++) {
        const char *name = name_at(list, list->source_names, i);
        if (fit_of(wanted, name) != best) continue;
        bool repeats = previous && strcmp(previous, name) == 0;
        error_append("%s %s", previous ? "," : "", repeats ? name_at(list, list->symbols, i) : name);
        previous = name;
    }
}

ambi_status find_by_name(name_list list, const char *wanted, uint32_t *index) {
    for (*index = 0; *index < list.count; ++*index)
        if (strcmp(name_at(&list, list.symbols, *index), wanted) == 0) return AMBI_OK;

    fit best = NO_FIT;
    uint32_t count = 0;
    for (uint32_t i = 0; i < list.count; i++) {
        fit found = fit_of(wanted, name_at(&list, list.source_names, i));
        if (found > best) best = found, count = 0, *index = i;
        count += found == best;
    }
    if (best != NO_FIT && count == 1) return AMBI_OK;
    if (best == NO_FIT)
        error_set("the module has no %s \"%s\"; it has%s", list.kind, wanted, count ? ":" : " none");
    else
        error_set("the name \"%s\" is ambiguous, as it fits %u %ss:", wanted, count, list.kind);
    list_choices(&list, wanted, best);
    return AMBI_ERROR_NOT_FOUND;
}
