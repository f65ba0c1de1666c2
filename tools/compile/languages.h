/* The source languages, and what clang is told for each. */
#ifndef AMBI_COMPILE_LANGUAGES_H
#define AMBI_COMPILE_LANGUAGES_H

#include "tools/compile/basics.h"

typedef struct {
    const char *ending;
    const char *options;
    const char *header;          /* in ambi/device/; it is included before the source */
    const char *const *dialects; /* further options, tried in turn until the source compiles; NULL ends the list */
} language;

/* By the name's ending. A file with any other is taken for OpenCL C. */
const language *language_of(const char *path);

#endif
