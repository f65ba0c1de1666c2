/* The source languages, and what clang is told for each. */
#ifndef AMBI_COMPILE_LANGUAGES_H
#define AMBI_COMPILE_LANGUAGES_H

#include "tools/compile/basics.h"

typedef struct {
    const char *options;
    bool has_generic_pointers; /* a pointer with no address space is generic, and not private */
} dialect;

typedef struct {
    const char *ending;
    bool is_cuda;
    const char *options;
    const char *header;      /* in ambi/device/; it is included before the source */
    const dialect *dialects; /* tried in turn until the source compiles; one without options ends the list */
} language;

/* By the name's ending, and OpenCL C for any other. `standard`, the value of -cl-std or NULL, can make that C++. */
const language *language_of(const char *path, const char *standard);

#endif
