/* Results as plain text. */
#include "bench/report/table.h"

#include "bench/report/cells.h"
#include "tools/support/text.h"

#include <stdlib.h>

void table_clear_progress(const table *self) {
    if (self->shows_progress) fputs("\r\033[K", stderr);
}

void table_progress(const table *self, size_t done, size_t total, const char *device, const char *name) {
    table_clear_progress(self);
    if (self->shows_progress) fprintf(stderr, "[%zu/%zu] %s: %s", done + 1, total, device, name);
}

void table_note(const table *self, const char *format, ...) {
    table_clear_progress(self);
    va_list args;
    va_start(args, format);
    char *note = format_text_list(format, args);
    va_end(args);
    complain("%s", note);
    free(note);
}

static void print_cell(const table *self, size_t index, const char *text) {
    int width = columns[index].width, room = abs(width) - (int)strlen(text);
    if (room < 0) room = 0;
    fprintf(self->stream, "%*s", width > 0 ? room : 0, "");
    print_text(self->stream, text);
    fprintf(self->stream, "%*s%c", width > 0 ? 0 : room, "", index + 1 == cell_count(self->old) ? '\n' : ' ');
}

static void print_heading_for_new_device(const table *self, const result_row *row) {
    size_t count = json_array_size(self->rows);
    if (count > 0) {
        result_row last = results_get(self->rows, count - 1);
        if (results_share_device(&last, row)) return;
        fputc('\n', self->stream);
    }
    char title[DEVICE_TITLE_SIZE];
    format_device_title(row, title);
    print_lines(self->stream, title, 0);
    for (size_t i = 0; i < cell_count(self->old); i++) print_cell(self, i, columns[i].heading);
}

void table_add(table *self, const result_row *row) {
    table_clear_progress(self);
    print_heading_for_new_device(self, row);
    char cells[CELL_COUNT][CELL_TEXT_SIZE];
    format_cells(row, self->old, cells);
    for (size_t i = 0; i < cell_count(self->old); i++) print_cell(self, i, cells[i]);
    flush_standard_output();

    if (row->error) table_note(self, "%s on %s: %s", row->name, row->device_id, row->error);
    self->failures += !row->verified;
    self->compared += cells[CELL_CHANGE][0] != '\0';
    results_append(self->rows, row);
}
