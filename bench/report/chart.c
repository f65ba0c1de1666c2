/* Speed-ups as bars on a logarithmic axis, so that twice as fast and half as fast look equally long. */
#include "bench/report/pages.h"

#include "bench/report/cells.h"
#include "tools/support/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { WIDTH = 900, MARGIN = 14, NAME_END = 230, PLOT_LEFT = 400, PLOT_RIGHT = 700, LINE = 22, BAR = 14 };
enum { MOST_DOUBLINGS = 10 };

/* In doublings. */
typedef struct {
    int least;
    int most;
} axis;

void write_escaped(FILE *out, const char *text) {
    while (*text) {
        size_t length = strcspn(text, "<>&\n");
        char *plain = format_text("%.*s", (int)length, text);
        print_text(out, plain);
        free(plain);
        text += length;
        if (*text) fprintf(out, "&#%d;", *text++);
    }
}

static double doublings(double speedup) {
    return fmax(-MOST_DOUBLINGS, fmin(MOST_DOUBLINGS, log2(speedup)));
}

static double position(axis scale, double at) {
    return PLOT_LEFT + (PLOT_RIGHT - PLOT_LEFT) * (at - scale.least) / (scale.most - scale.least);
}

static void write_text(FILE *out, double x, int line, const char *attributes, const char *text) {
    fprintf(out, "<text x=\"%.1f\" y=\"%d\" %s>", x, MARGIN + line * LINE + BAR - 2, attributes);
    write_escaped(out, text);
    fputs("</text>\n", out);
}

/* Grid lines run from under the first line to the labels, which are on the last. */
static void write_axis(FILE *out, axis scale, int line) {
    int step = scale.most - scale.least > 8 ? 2 : 1;
    for (int at = scale.least; at <= scale.most; at++) {
        if (at % step != 0) continue;
        char label[32];
        snprintf(label, sizeof label, at < 0 ? "1/%.0f" : "%.0f\u00d7", exp2(abs(at)));
        fprintf(out, "<path d=\"M%.1f %dV%d\" stroke=\"%s\"/>\n", position(scale, at), MARGIN + LINE - 4,
                MARGIN + line * LINE - 2, at == 0 ? "#59636e" : "#e2e6ea");
        write_text(out, position(scale, at), line, "text-anchor=\"middle\" fill=\"#59636e\"", label);
    }
}

static void write_bar(FILE *out, axis scale, int line, const result_row *row) {
    char cells[CELL_COUNT][CELL_TEXT_SIZE], text[2 * CELL_TEXT_SIZE + 8];
    format_cells(row, NULL, cells);
    write_text(out, NAME_END, line, "text-anchor=\"end\"", cells[CELL_NAME]);
    snprintf(text, sizeof text, "vs %s", cells[CELL_BASELINE_NAME]);
    write_text(out, NAME_END + 10, line, "fill=\"#59636e\"", text);

    double even = position(scale, 0), tip = position(scale, doublings(row->speedup));
    fprintf(out, "<rect x=\"%.1f\" y=\"%d\" width=\"%.1f\" height=\"%d\" fill=\"%s\"/>\n", fmin(even, tip),
            MARGIN + line * LINE, fmax(fabs(tip - even), 1.5), BAR, row->speedup >= 1 ? "#1f6feb" : "#d9730d");
    snprintf(text, sizeof text, "%.*f\u00d7", row->speedup >= 10 ? 1 : 2, row->speedup);
    write_text(out, fmax(even, tip) + 6, line, "font-weight=\"600\"", text);
    snprintf(text, sizeof text, "%s %s", cells[CELL_VALUE], cells[CELL_UNIT]);
    if (strcmp(row->unit, "ratio") != 0)
        write_text(out, WIDTH - MARGIN, line, "text-anchor=\"end\" fill=\"#59636e\"", text);
}

/* Each device gets a line for its title. With a NULL `out`, only counts the lines and widens the axis. */
static int lay_out(FILE *out, const json_t *rows, size_t first, size_t end, axis *scale) {
    int line = 0;
    result_row last = {0};
    for (size_t i = first; i < end; i++) {
        result_row row = results_get(rows, i);
        if (!(row.speedup > 0)) continue;
        if (!last.name || !results_share_device(&last, &row)) {
            char title[DEVICE_TITLE_SIZE];
            snprintf(title, sizeof title, "Ambi's speed-up on %s%s", row.device, row.simulated ? " [simulated]" : "");
            if (out) write_text(out, MARGIN, line, "font-weight=\"600\"", title);
            line++;
        }
        scale->least = (int)fmin(scale->least, floor(doublings(row.speedup)));
        scale->most = (int)fmax(scale->most, ceil(doublings(row.speedup)));
        if (out) write_bar(out, *scale, line, &row);
        line++;
        last = row;
    }
    return line;
}

void write_chart(FILE *out, const json_t *rows, size_t first, size_t end) {
    axis scale = {-1, 1};
    int lines = lay_out(NULL, rows, first, end, &scale), height = (lines + 1) * LINE + 2 * MARGIN;
    fprintf(out,
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" viewBox=\"0 0 %d %d\" role=\"img\" "
            "font-family=\"system-ui, sans-serif\" font-size=\"13\" fill=\"#1f2328\">\n"
            "<title>Ambi's speed-up over each baseline</title>\n"
            "<rect width=\"100%%\" height=\"100%%\" rx=\"6\" fill=\"#fff\"/>\n",
            WIDTH, height, WIDTH, height);
    write_axis(out, scale, lines);
    lay_out(out, rows, first, end, &scale);
    fputs("</svg>\n", out);
}

void write_svg(FILE *out, const json_t *rows, const json_t *old) {
    (void)old;
    write_chart(out, rows, 0, json_array_size(rows));
}
