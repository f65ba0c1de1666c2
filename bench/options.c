/* Reading the command line, and matching names against --filter. */
#include "bench/options.h"

#include "tools/support/text.h"

#include <getopt.h>
#include <math.h>
#include <stdlib.h>

static const char help[] =
    "Usage: ambi-bench [OPTION...]\n"
    "Times Ambi beside hand-written OpenCL, Level Zero and CUDA on every device, and checks every result.\n"
    "\n"
    "What to run:\n"
    "  -f, --filter=PATTERNS   Only cases whose names start with one of these patterns, which are\n"
    "                          separated by commas and may have shell wildcards; a last $ ends the name\n"
    "  -b, --backend=NAME      Only this backend's devices: level_zero or opencl (default: AMBI_BACKEND)\n"
    "  -d, --device=DEVICE     Only this device: an index, id, part of a name, gpu or cpu\n"
    "                          (default: AMBI_DEVICE)\n"
    "  -q, --quick             Small problems and few samples: checks results, but the times mean little\n"
    "      --seconds=N         Take samples of each case for N seconds (default: 1)\n"
    "      --list              Print the names of the cases, and run nothing\n"
    "      --input=RUN.json    Report a saved run instead of measuring\n"
    "\n"
    "Reports, besides the table. Without FILE they go to standard output, and the table to standard error:\n"
    "      --json[=FILE]       A list with an object for each row\n"
    "      --html[=FILE]       One self-contained page, with charts\n"
    "      --svg[=FILE]        The chart alone\n"
    "      --compare=OLD.json  Add a column: how many times better each figure is than in that run\n"
    "\n"
    "Other:\n"
    "  -h, --help              Print this\n"
    "  -V, --version           Print the version\n"
    "\n"
    "Exit status: 0 if every result was right, 1 if not or on another failure, 2 for wrong usage.\n";

enum {
    KEY_OPERAND = 1, /* getopt's own */
    KEY_LIST = 256,
    KEY_SECONDS,
    KEY_INPUT,
    KEY_COMPARE,
    KEY_PAGE /* and one more for each further page_kind */
};

static const struct option option_table[] = {
    {"filter", required_argument, NULL, 'f'},
    {"backend", required_argument, NULL, 'b'},
    {"device", required_argument, NULL, 'd'},
    {"quick", no_argument, NULL, 'q'},
    {"seconds", required_argument, NULL, KEY_SECONDS},
    {"list", no_argument, NULL, KEY_LIST},
    {"input", required_argument, NULL, KEY_INPUT},
    {"json", optional_argument, NULL, KEY_PAGE + PAGE_JSON},
    {"html", optional_argument, NULL, KEY_PAGE + PAGE_HTML},
    {"svg", optional_argument, NULL, KEY_PAGE + PAGE_SVG},
    {"compare", required_argument, NULL, KEY_COMPARE},
    {"help", no_argument, NULL, 'h'},
    {"version", no_argument, NULL, 'V'},
    {0},
};

/* getopt knows only --json=FILE; --json FILE is as natural. */
static void take_page(options *self, page_kind kind, char **argv) {
    const char *path = optarg, *next = argv[optind];
    if (!path && next && (next[0] != '-' || next[1] == '\0')) path = argv[optind++];
    if (path && !*path) fail_usage("a report's file needs a name");
    if (path && kind != PAGE_JSON && wildcards_match("*.json", path))
        fail_usage("that would write a page over %s; to read a saved run, use --input", path);
    self->pages[kind] = path ? path : "-";
}

static double parse_seconds(const char *text) {
    char *end;
    double seconds = strtod(text, &end);
    if (end == text || *end || !isfinite(seconds) || seconds < 0)
        fail_usage("--seconds takes a number from 0 up, not '%s'", text);
    return seconds;
}

static void take_patterns(options *self, char *list) {
    while (list) {
        self->patterns = allocated(realloc(self->patterns, (self->pattern_count + 1) * sizeof *self->patterns));
        self->patterns[self->pattern_count++] = list;
        list = strchr(list, ',');
        if (list) *list++ = '\0';
    }
}

/* Refuses an option that another would leave without effect. */
static void check_combination(const options *self) {
    const char *timing = self->settings.quick ? "quick" : self->has_seconds ? "seconds" : NULL;
    const char *unused = self->backend ? "backend" : self->device ? "device" : timing;
    if (self->input && unused) fail_usage("--input measures nothing, so it cannot obey --%s", unused);
    if (self->settings.quick && self->has_seconds)
        fail_usage("--quick takes three samples, so it cannot obey --seconds");
    if (self->list && self->compare) fail_usage("--list prints only names, so it cannot obey --compare");
    for (page_kind kind = 0; kind < PAGE_KINDS; kind++) {
        if (self->list && self->pages[kind]) fail_usage("--list prints only names, and writes no report");
    }
}

static _Noreturn void refuse_operand(const char *word) {
    fail_usage("unexpected argument '%s'; to choose cases, use --filter", word);
}

static _Noreturn void exit_after_printing(void) {
    flush_standard_output();
    exit(EXIT_SUCCESS);
}

/* Returns false after the last. */
static bool take_option(options *self, int argc, char **argv) {
    const char *word = argv[optind];
    int key = getopt_long(argc, argv, "-:f:b:d:qhV", option_table, NULL);
    switch (key) {
    case -1: return false;
    case 'f': take_patterns(self, optarg); break;
    case 'b': self->backend = optarg; break;
    case 'd': self->device = optarg; break;
    case 'h': fputs(help, stdout); exit_after_printing();
    case 'q': self->settings.quick = true; break;
    case 'V': printf("ambi-bench %s\n", ambi_version()); exit_after_printing();
    case KEY_SECONDS:
        self->settings.seconds_per_case = parse_seconds(optarg);
        self->has_seconds = true;
        break;
    case KEY_LIST: self->list = true; break;
    case KEY_INPUT: self->input = optarg; break;
    case KEY_COMPARE: self->compare = optarg; break;
    case KEY_PAGE + PAGE_JSON:
    case KEY_PAGE + PAGE_HTML:
    case KEY_PAGE + PAGE_SVG: take_page(self, (page_kind)(key - KEY_PAGE), argv); break;
    case KEY_OPERAND: refuse_operand(word);
    case ':': fail_usage("%s needs a value", word);
    default: fail_usage("there is no option '%s'; --help lists them", word);
    }
    return true;
}

options parse_options(int argc, char **argv) {
    options self = {.settings.seconds_per_case = 1};
    while (take_option(&self, argc, argv)) continue;
    if (optind < argc) refuse_operand(argv[optind]); /* after "--" */
    check_combination(&self);
    return self;
}

/* ---- Filters ---- */

/* A last $ ends the case's name, which a producer's may still follow. */
static bool matches(const char *pattern, const char *name) {
    int length = (int)strlen(pattern);
    if (length == 0) return false;
    bool is_ended = pattern[length - 1] == '$';
    char *whole = is_ended ? format_text("%.*s", length - 1, pattern) : format_text("%s*", pattern);
    char *with_producer = format_text("%s/*", whole);
    bool is_match = wildcards_match(whole, name) || wildcards_match(with_producer, name);
    free(with_producer);
    free(whole);
    return is_match;
}

bool options_select(const options *self, const char *name) {
    for (size_t i = 0; i < self->pattern_count; i++) {
        if (matches(self->patterns[i], name)) return true;
    }
    return self->pattern_count == 0;
}

void options_check_filters(const options *self, const char *const *names, size_t count) {
    const char *of_what = self->input ? " of the saved run" : self->settings.quick ? " of a quick run" : "";
    for (size_t i = 0; i < self->pattern_count; i++) {
        size_t first = 0;
        while (first < count && !matches(self->patterns[i], names[first])) first++;
        if (first == count)
            fail_usage("no case%s starts with '%s'; --list shows the names", of_what, self->patterns[i]);
    }
}
