/* The command line. */
#ifndef AMBI_BENCH_OPTIONS_H
#define AMBI_BENCH_OPTIONS_H

#include "bench/harness/session.h"

typedef enum { PAGE_JSON, PAGE_HTML, PAGE_SVG, PAGE_KINDS } page_kind;

typedef struct {
    session_settings settings;
    bool has_seconds;
    bool list;
    const char *backend;
    const char *device;
    const char *input;
    const char *compare;
    const char *pages[PAGE_KINDS]; /* a path, or NULL */
    const char **patterns;         /* of every --filter; the caller frees the array */
    size_t pattern_count;
} options;

/* Exits after --help, --version or a mistake. */
options parse_options(int argc, char **argv);

/* Whether there is no filter, or some pattern matches the start of the name. */
bool options_select(const options *self, const char *name);

/* Fails with the wrong usage unless every pattern matches one of the names. */
void options_check_filters(const options *self, const char *const *names, size_t count);

#endif
