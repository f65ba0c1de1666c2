/* What a trace adds up to. Times are in microseconds, as in the file. */
#ifndef AMBI_CLI_REPORT_SUMMARY_H
#define AMBI_CLI_REPORT_SUMMARY_H

#include <jansson.h>
#include <stdbool.h>

/* Reads the trace event by event, so that it may be large or cut short. Gives the object that docs/tracing.md describes
 * for --json, without its advice. */
json_t *summarise_trace(const char *path);

enum { SHORT_LAUNCH = 20 };

/* 0 if there is no such member. */
static inline double amount(const json_t *entry, const char *key) {
    return json_number_value(json_object_get(entry, key));
}

/* Whether Ambi made this kernel or build itself, for that reason: "expression", "fusion" or "constructor". */
bool has_origin(const json_t *entry, const char *origin);

/* The sum of one member over a table's entries. */
double total(const json_t *table, const char *key);

/* An array of {"topic", "text"}. */
json_t *advise(const json_t *summary);

#endif
