/* Saved runs of ambi-bench, through every report: each is well-formed, whatever the texts and figures. */
#include "bench/report/pages.h"
#include "bench/report/table.h"
#include "tests/stress/fuzz/failure.h"
#include "tests/stress/fuzz/fuzz.h"
#include "tests/stress/fuzz/json_words.h"

#include <expat.h>
#include <stdlib.h>
#include <string.h>

#define ROW(name, device, speedup, check)                                                                              \
    "{\"format\":1,\"name\":\"" name "\",\"size\":\"1 MiB\",\"backend\":\"opencl\",\"device\":\"" device "\","         \
    "\"device_id\":\"opencl:0\",\"driver\":\"1.0\",\"simulated\":false,\"value\":12.5,\"spread\":0.01,"                \
    "\"unit\":\"GB/s\",\"higher_is_better\":true,\"baseline_name\":\"OpenCL\",\"baseline\":10,"                        \
    "\"baseline_spread\":null,\"speedup\":" #speedup ",\"rounds\":5," check "}"
#define PASSED "\"verified\":true,\"error\":null"
#define TEN "\xc3\xa9\xc3\xa9\xc3\xa9\xc3\xa9\xc3\xa9"
#define LONG_TEXT "a" TEN TEN TEN TEN TEN TEN TEN TEN TEN TEN TEN TEN

static void add_seeds(void) {
    static const char *const texts[] = {
        "[" ROW("stream/copy", "Card", 1.25, PASSED) "]",
        "[" ROW(LONG_TEXT, LONG_TEXT LONG_TEXT LONG_TEXT LONG_TEXT LONG_TEXT LONG_TEXT, 0.001, PASSED) "]",
        "[" ROW("a", "Card", 900, PASSED) "," ROW("a", "Other", null,
                                                  "\"verified\":false,\"error\":\"it\\nfailed\"") "]",
    };
    fuzz_seed_texts(texts, LENGTH(texts));
}

static const char *const words[] = {JSON_WORDS, NULL};

static void write_table(FILE *out, const json_t *rows, const json_t *old) {
    table output = {.stream = out, .rows = json_array(), .old = old};
    for (size_t i = 0; i < json_array_size(rows); i++) {
        result_row row = results_get(rows, i);
        table_add(&output, &row);
    }
    json_decref(output.rows);
}

/* With what goes to standard error. The caller frees it. */
static char *page_of(page_writer *write_page, const json_t *rows) {
    fuzz_catch caught;
    fuzz_hold(&caught, &stderr);
    write_page(stderr, rows, rows);
    return fuzz_release(&caught);
}

static void check_tags(const char *page) {
    static const char known[] = " !DOCTYPE html meta title style h1 h2 p table tr th td svg rect path text ";
    for (const char *tag = page; (tag = strchr(tag, '<'));) {
        tag += 1 + (tag[1] == '/');
        char name[16];
        snprintf(name, sizeof name, " %.*s ", (int)strcspn(tag, " >"), tag);
        REQUIRE_THAT(strstr(known, name), "text became the tag%s", name);
    }
}

static void check_xml(const char *page) {
    XML_Parser parser = XML_ParserCreate("UTF-8");
    REQUIRE_THAT(XML_Parse(parser, page, (int)strlen(page), true) == XML_STATUS_OK, "the SVG is not XML: %s",
                 XML_ErrorString(XML_GetErrorCode(parser)));
    XML_ParserFree(parser);
}

typedef struct {
    const char *path;
    json_t *rows;
} loading;

static void load_rows(void *context) {
    loading *job = context;
    job->rows = results_load(job->path);
}

/* NULL if the file is refused. */
static json_t *load(const char *bytes, size_t size) {
    loading job = {fuzz_file(bytes, size), NULL};
    const char *message = catch_failure(load_rows, &job);
    REQUIRE_THAT(!message || strstr(message, job.path), "this does not name the file: %s", message);
    return job.rows;
}

static void check_json(const json_t *rows) {
    char *page = page_of(write_json, rows);
    json_t *again = load(page, strlen(page));
    REQUIRE_THAT(again, "what --json wrote is refused");
    for (size_t i = 0; i < json_array_size(rows); i++) {
        double rounds = json_number_value(json_object_get(json_array_get(rows, i), "rounds"));
        REQUIRE_THAT(strcmp(results_get(again, i).name, results_get(rows, i).name) == 0 &&
                         results_get(again, i).rounds == rounds,
                     "row %zu has changed", i);
    }
    json_decref(again);
    free(page);
}

static bool try_input(const char *bytes, size_t size) {
    static page_writer *const writers[] = {write_table, write_html, write_svg};
    json_t *rows = load(bytes, size);
    if (!rows) return false;
    for (size_t i = 0; i < LENGTH(writers); i++) {
        char *page = page_of(writers[i], rows);
        fuzz_require_plain("a page", page);
        if (writers[i] != write_table) check_tags(page);
        if (writers[i] == write_svg) check_xml(page);
        free(page);
    }
    check_json(rows);
    json_decref(rows);
    return true;
}

const fuzz_parser fuzzed = {add_seeds, try_input, .words = words, .quick_runs = 5000};
