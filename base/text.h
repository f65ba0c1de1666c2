/* Small jobs on text. */
#ifndef AMBI_BASE_TEXT_H
#define AMBI_BASE_TEXT_H

#include <stdbool.h>

/* These compare in any letter case. Unlike strcasecmp(), they do not depend on the locale. */
bool text_equals(const char *a, const char *b);
bool text_contains(const char *text, const char *part);
bool text_starts_with(const char *text, const char *start);

/* NULL if memory is short. The caller frees it. */
char *text_join(const char *first, const char *second);

#endif
