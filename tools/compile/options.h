/* Sorts the user's options into those for clang, those that Ambi acts on, and those that it refuses. */
#ifndef AMBI_COMPILE_OPTIONS_H
#define AMBI_COMPILE_OPTIONS_H

#include "tools/compile/rule.h"

typedef struct {
    strings for_clang;
    const char *standard; /* the value of -cl-std, or NULL */
    unsigned math;        /* see math.h */
    bool wants_rule;      /* -MD or -MMD */
    rule_options rule;
} user_options;

/* Fails at an option that would have clang write a file, or something other than code. The result points into `words`.
 */
user_options options_sort(const char *const *words, size_t count);
void options_free(user_options *options);

#endif
