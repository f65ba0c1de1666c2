/* ambi-bench: measures or reloads a run, and writes its reports. */
#include "bench/cases/cases.h"
#include "bench/report/pages.h"
#include "bench/suite.h"
#include "tools/support/files.h"
#include "tools/support/system.h"
#include "tools/support/text.h"

#include <stdlib.h>

typedef struct {
    output_file file; /* its path is NULL if the page is not wanted */
    byte_string text;
} page;

/* With a NULL path there is nothing to load. */
static json_t *load_run(const char *path) {
    return path ? results_load(path) : NULL;
}

/* Finds a bad path before minutes are spent. Returns whether a page goes to standard output. */
static bool open_pages(const options *chosen, page pages[PAGE_KINDS]) {
    bool takes_standard_output = false;
    for (page_kind kind = 0; kind < PAGE_KINDS; kind++) {
        if (!chosen->pages[kind]) continue;
        output_file file = output_open(chosen->pages[kind], &pages[kind].text);
        if (takes_standard_output && file.is_standard_output)
            fail_usage("two reports cannot both go to standard output");
        for (page_kind other = 0; other < kind; other++) {
            if (outputs_clash(&pages[other].file, &file)) fail_usage("two reports cannot both go to %s", file.path);
        }
        takes_standard_output |= file.is_standard_output;
        pages[kind].file = file;
    }
    return takes_standard_output;
}

/* One at a time and the JSON first, since the others can be made from that. */
static void write_pages(page pages[PAGE_KINDS], const table *output) {
    static page_writer *const writers[PAGE_KINDS] = {write_json, write_html, write_svg};
    for (page_kind kind = 0; kind < PAGE_KINDS; kind++) {
        if (!pages[kind].file.path) continue;
        byte_string *text = &pages[kind].text;
        FILE *stream = capture_open(&text->data, &text->size);
        writers[kind](stream, output->rows, output->old);
        capture_close(stream, &text->data, &text->size);
        outputs_commit(&pages[kind].file, 1);
        free(text->data);
    }
}

/* Each once, although a case has a row for each device and baseline. */
static const char **names_of_rows(const json_t *rows, arena *memory, size_t *count) {
    const char **names = arena_allocate(memory, (json_array_size(rows) + 1) * sizeof *names);
    *count = 0;
    for (size_t row = 0; row < json_array_size(rows); row++) {
        names[*count] = results_get(rows, row).name;
        size_t first = 0;
        while (strcmp(names[first], names[*count]) != 0) first++;
        if (first == *count) ++*count;
    }
    return names;
}

static void add_saved_rows(const options *chosen, const json_t *saved, table *output) {
    for (size_t i = 0; i < json_array_size(saved); i++) {
        result_row row = results_get(saved, i);
        if (options_select(chosen, row.name)) table_add(output, &row);
    }
}

static int run_and_report(const options *chosen, const json_t *saved, const json_t *old) {
    page pages[PAGE_KINDS] = {0};
    table output = {.rows = json_array(), .old = old, .shows_progress = messages_go_to_terminal()};
    output.stream = open_pages(chosen, pages) ? stderr : stdout;
    if (saved) add_saved_rows(chosen, saved, &output);
    bool worked = saved || suite_run(chosen, &output);

    /* An empty run must not replace an earlier report. */
    size_t rows = json_array_size(output.rows);
    if (rows == 0) fail(saved ? "the saved run is empty" : "nothing was measured");
    write_pages(pages, &output);
    if (old && !output.compared)
        complain("%s has no figure for any of these cases at this size on this device", chosen->compare);
    if (output.failures) complain("%zu of %zu rows failed", output.failures, rows);
    json_decref(output.rows);
    return worked && !output.failures ? EXIT_SUCCESS : EXIT_FAILURE;
}

static int list_or_run(const options *chosen, const json_t *saved, const json_t *old) {
    arena memory = {0};
    size_t count;
    const char **names =
        saved ? names_of_rows(saved, &memory, &count) : suite_names(chosen->settings.quick, &memory, &count);
    options_check_filters(chosen, names, count);
    for (size_t i = 0; i < count && chosen->list; i++) {
        if (options_select(chosen, names[i])) print_line("%s", names[i]);
    }
    arena_clear(&memory);
    return chosen->list ? EXIT_SUCCESS : run_and_report(chosen, saved, old);
}

int main(int argc, char **argv) {
    if (argc > 1 && strcmp(argv[1], LOAD_CHILD_FLAG) == 0) return load_child_main(argc, argv);
    remember_environment();
    json_set_alloc_funcs(allocate, free);
    options chosen = parse_options(argc, argv);
    json_t *saved = load_run(chosen.input), *old = load_run(chosen.compare);
    int status = list_or_run(&chosen, saved, old);
    json_decref(saved);
    json_decref(old);
    free(chosen.patterns);
    flush_standard_output();
    return status;
}
