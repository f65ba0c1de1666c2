/* Compares text in any letter case. Unlike strcasecmp(), these do not depend on the locale. */
#ifndef AMBI_BASE_TEXT_H
#define AMBI_BASE_TEXT_H

#include <stdbool.h>

bool text_equals(const char *a, const char *b);
bool text_contains(const char *text, const char *part);

#endif
