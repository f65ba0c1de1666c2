/* The table that grows as cases finish, with a line of progress under it on a terminal. It keeps every row. */
#ifndef AMBI_BENCH_TABLE_H
#define AMBI_BENCH_TABLE_H

#include "base/compiler.h"
#include "bench/report/results.h"

typedef struct {
    FILE *stream;
    json_t *rows;
    const json_t *old; /* the run to compare with, or NULL */
    bool shows_progress;
    size_t failures;
    size_t compared; /* rows that `old` has a figure for */
} table;

void table_add(table *self, const result_row *row);

/* Lasts until the next output. */
void table_progress(const table *self, size_t done, size_t total, const char *device, const char *name);
void table_clear_progress(const table *self);

/* A line on standard error. */
void table_note(const table *self, const char *format, ...) PRINTF_LIKE(2);

#endif
