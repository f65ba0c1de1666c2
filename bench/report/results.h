/* A run's results, which are kept as the JSON list that --json writes. */
#ifndef AMBI_BENCH_RESULTS_H
#define AMBI_BENCH_RESULTS_H

#include <jansson.h>
#include <stdbool.h>

enum { RESULTS_FORMAT = 1 };

/* One row: a case on a device, beside one baseline. A figure that does not exist is NaN, and null in JSON. */
typedef struct {
    const char *name;
    const char *size;
    const char *backend;
    const char *device;
    const char *device_id;
    const char *driver;
    bool simulated;
    double value;
    double spread;
    const char *unit;
    bool higher_is_better;
    const char *baseline_name; /* NULL if there is none */
    double baseline;
    double baseline_spread;
    double speedup; /* over 1: Ambi is faster */
    int rounds;
    bool verified;
    const char *error; /* NULL if it is verified */
} result_row;

result_row result_without_baseline(const char *size, double value, const char *unit);
bool results_share_device(const result_row *a, const result_row *b);

void results_append(json_t *list, const result_row *row);

/* The texts belong to the list. */
result_row results_get(const json_t *list, size_t index);

/* Ends the program unless the file is a list of whole rows in this format. */
json_t *results_load(const char *path);

/* How many times better the row's value is than that of the same case, size and device in `old`; NaN if it has none. */
double results_change(const json_t *old, const result_row *row);

#endif
