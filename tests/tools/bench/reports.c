/* Comparing runs, and the pages made from them. */
#include "bench/report/pages.h"

#include <criterion/criterion.h>
#include <math.h>
#include <string.h>

static result_row example_row(const char *device_id, double value, const char *unit) {
    result_row row = result_without_baseline("large", value, unit);
    row.name = "case";
    row.backend = "opencl";
    row.device = "Card";
    row.device_id = device_id;
    row.driver = "1";
    row.higher_is_better = strcmp(unit, "GB/s") == 0;
    row.baseline_name = "OpenCL";
    row.speedup = 2;
    return row;
}

static json_t *add_row(json_t *rows, result_row row) {
    results_append(rows, &row);
    return rows;
}

static double change_from(const json_t *old, result_row row) {
    return results_change(old, &row);
}

Test(compare, better_is_over_one_for_rates_and_for_times) {
    json_t *old = add_row(json_array(), example_row("opencl:0", 10, "GB/s"));
    add_row(old, example_row("opencl:0", 10, "us"));
    cr_expect_float_eq(change_from(old, example_row("opencl:0", 20, "GB/s")), 2, 1e-12);
    cr_expect_float_eq(change_from(old, example_row("opencl:0", 20, "us")), 0.5, 1e-12);
    json_decref(old);
}

Test(compare, a_card_is_found_by_name_and_identical_cards_by_id) {
    json_t *old = add_row(json_array(), example_row("opencl:0", 10, "GB/s"));
    cr_expect_float_eq(change_from(old, example_row("opencl:1", 20, "GB/s")), 2, 1e-12);
    add_row(old, example_row("opencl:1", 5, "GB/s"));
    cr_expect_float_eq(change_from(old, example_row("opencl:0", 20, "GB/s")), 2, 1e-12);
    cr_expect_float_eq(change_from(old, example_row("opencl:1", 20, "GB/s")), 4, 1e-12);
    json_decref(old);
}

Test(compare, another_size_is_another_measurement) {
    json_t *old = add_row(json_array(), example_row("opencl:0", 10, "GB/s"));
    result_row quick = example_row("opencl:0", 20, "GB/s");
    quick.size = "small";
    cr_expect(isnan(change_from(old, quick)));
    json_decref(old);
}

static char page[16384];

static bool page_has(page_writer *write_rows, result_row row, const char *text) {
    json_t *rows = add_row(json_array(), row);
    FILE *out = fmemopen(page, sizeof page, "w");
    write_rows(out, rows, NULL);
    fclose(out);
    json_decref(rows);
    return strstr(page, text);
}

Test(pages, a_drivers_text_stays_text) {
    result_row row = example_row("opencl:0", 10, "GB/s");
    row.device = row.baseline_name = row.error = "A&B <b>";
    cr_expect(page_has(write_html, row, "A&#38;B &#60;b&#62;"));
    cr_expect_not(page_has(write_html, row, "<b>"));
    cr_expect_not(page_has(write_svg, row, "<b>"));
    row.device = "\x1b \xc2\x9b \xef\xbf\xbf \xc3\xa9"; /* XML has no way to write the first or the third */
    cr_expect(page_has(write_svg, row, "\\x1b \\xc2\\x9b \\xef\\xbf\\xbf \xc3\xa9"));
    row.device = "Caf\xe9";
    cr_expect(page_has(write_json, row, "\"device\": \"Caf\\\\xe9\""));
}

Test(pages, a_simulated_device_is_called_simulated) {
    result_row row = example_row("level_zero:0", 10, "GB/s");
    cr_expect_not(page_has(write_html, row, "simulated"));
    row.simulated = true;
    cr_expect(page_has(write_html, row, "simulated, so these times"));
    cr_expect(page_has(write_svg, row, "[simulated]"));
    cr_expect(page_has(write_json, row, "\"simulated\": true"));
}

Test(pages, html_holds_its_chart_and_refers_to_nothing) {
    result_row row = example_row("opencl:0", 10, "GB/s");
    cr_expect(page_has(write_html, row, ">2.00\u00d7</text>"));
    cr_expect_not(strstr(page, "src=") || strstr(page, "href=") || strstr(page, "<script"));
}
