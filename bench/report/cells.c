/* The columns, and how figures are rounded. */
#include "bench/report/cells.h"

#include <math.h>

const column columns[CELL_COUNT] = {
    [CELL_NAME] = {"case", -31},      [CELL_SIZE] = {"size", -16},
    [CELL_VALUE] = {"Ambi", 7},       [CELL_UNIT] = {"", -7},
    [CELL_SPREAD] = {"spread", 6},    [CELL_BASELINE_NAME] = {"baseline", -18},
    [CELL_BASELINE] = {"", 7},        [CELL_BASELINE_SPREAD] = {"spread", 6},
    [CELL_SPEEDUP] = {"speed-up", 8}, [CELL_CHECK] = {"check", 6},
    [CELL_CHANGE] = {"vs old", 7},
};

size_t cell_count(const json_t *old) {
    return old ? CELL_COUNT : CELL_CHANGE;
}

static void format_number(char *cell, double value, int decimals, const char *suffix) {
    cell[0] = '\0';
    if (!isnan(value)) snprintf(cell, CELL_TEXT_SIZE, "%.*f%s", decimals, value, suffix);
}

static void format_figure(char *cell, double value) {
    format_number(cell, value, value >= 100 ? 0 : value >= 10 ? 1 : 2, "");
}

void format_cells(const result_row *row, const json_t *old, char cells[CELL_COUNT][CELL_TEXT_SIZE]) {
    snprintf(cells[CELL_NAME], CELL_TEXT_SIZE, "%s", row->name);
    snprintf(cells[CELL_SIZE], CELL_TEXT_SIZE, "%s", row->size);
    snprintf(cells[CELL_UNIT], CELL_TEXT_SIZE, "%s", row->unit);
    snprintf(cells[CELL_BASELINE_NAME], CELL_TEXT_SIZE, "%s", row->baseline_name ? row->baseline_name : "");
    snprintf(cells[CELL_CHECK], CELL_TEXT_SIZE, "%s", row->verified ? "ok" : "FAILED");
    format_figure(cells[CELL_VALUE], row->value);
    format_figure(cells[CELL_BASELINE], row->baseline);
    format_number(cells[CELL_SPREAD], 100 * row->spread, 1, "%");
    format_number(cells[CELL_BASELINE_SPREAD], 100 * row->baseline_spread, 1, "%");
    format_number(cells[CELL_SPEEDUP], row->speedup, 2, "x");
    format_number(cells[CELL_CHANGE], old ? results_change(old, row) : NAN, 2, "x");
}

void format_device_title(const result_row *row, char title[DEVICE_TITLE_SIZE]) {
    snprintf(title, DEVICE_TITLE_SIZE, "%s (%s, driver %s)%s", row->device, row->device_id, row->driver,
             row->simulated ? ": simulated, so these times say nothing about hardware" : "");
}
