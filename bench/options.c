/* Reading the command line, and matching names against --filter. */
#include "bench/options.h"

#include "tools/support/text.h"

#include <argp.h>
#include <fnmatch.h>
#include <math.h>
#include <stdlib.h>

enum { KEY_LIST = 256, KEY_SECONDS, KEY_INPUT, KEY_COMPARE, KEY_PAGE /* and one more for each further page_kind */ };

static const struct argp_option option_table[] = {
    {.doc = "What to run:"},
    {"filter", 'f', "PATTERNS",
     .doc = "Only cases whose names start with one of these patterns, which are separated "
            "by commas and may have shell wildcards; a last $ ends the name"},
    {"backend", 'b', "NAME", .doc = "Only this backend's devices: level_zero or opencl (default: AMBI_BACKEND)"},
    {"device", 'd', "DEVICE",
     .doc = "Only this device: an index, id, part of a name, gpu or cpu (default: AMBI_DEVICE)"},
    {"quick", 'q', .doc = "Small problems and few samples: checks results, but the times mean little"},
    {"seconds", KEY_SECONDS, "N", .doc = "Take samples of each case for N seconds (default: 1)"},
    {"list", KEY_LIST, .doc = "Print the names of the cases, and run nothing"},
    {"input", KEY_INPUT, "RUN.json", .doc = "Report a saved run instead of measuring"},
    {.doc = "Reports, besides the table. Without FILE they go to standard output, and the table to standard error:"},
    {"json", KEY_PAGE + PAGE_JSON, "FILE", OPTION_ARG_OPTIONAL, .doc = "A list with an object for each row"},
    {"html", KEY_PAGE + PAGE_HTML, "FILE", OPTION_ARG_OPTIONAL, .doc = "One self-contained page, with charts"},
    {"svg", KEY_PAGE + PAGE_SVG, "FILE", OPTION_ARG_OPTIONAL, .doc = "The chart alone"},
    {"compare", KEY_COMPARE, "OLD.json", .doc = "Add a column: how many times better each figure is than in that run"},
    {.doc = "Other:"},
    {"version", 'V', .doc = "Print the version"},
    {.key = 'h', .flags = OPTION_HIDDEN}, /* as the ambi command has it */
    {0},
};

/* argp knows only --json=FILE; --json FILE is as natural. */
static void take_page(struct argp_state *state, page_kind kind, const char *path) {
    options *self = state->input;
    const char *next = state->next < state->argc ? state->argv[state->next] : NULL;
    if (!path && next && (next[0] != '-' || next[1] == '\0')) path = state->argv[state->next++];
    if (path && !*path) argp_error(state, "a report's file needs a name");
    if (path && kind != PAGE_JSON && fnmatch("*.json", path, 0) == 0)
        argp_error(state, "that would write a page over %s; to read a saved run, use --input", path);
    self->pages[kind] = path ? path : "-";
}

static double parse_seconds(struct argp_state *state, const char *text) {
    char *end;
    double seconds = strtod(text, &end);
    if (end == text || *end || !isfinite(seconds) || seconds < 0)
        argp_error(state, "--seconds takes a number from 0 up, not '%s'", text);
    return seconds;
}

static void take_patterns(options *self, char *list) {
    for (char *pattern; (pattern = strsep(&list, ","));) {
        self->patterns = allocated(realloc(self->patterns, (self->pattern_count + 1) * sizeof *self->patterns));
        self->patterns[self->pattern_count++] = pattern;
    }
}

/* Refuses an option that another would leave without effect. */
static void check_combination(struct argp_state *state) {
    const options *self = state->input;
    const char *timing = self->settings.quick ? "quick" : self->has_seconds ? "seconds" : NULL;
    const char *unused = self->backend ? "backend" : self->device ? "device" : timing;
    if (self->input && unused) argp_error(state, "--input measures nothing, so it cannot obey --%s", unused);
    if (self->settings.quick && self->has_seconds)
        argp_error(state, "--quick takes three samples, so it cannot obey --seconds");
    if (self->list && self->compare) argp_error(state, "--list prints only names, so it cannot obey --compare");
    for (page_kind kind = 0; kind < PAGE_KINDS; kind++) {
        if (self->list && self->pages[kind]) argp_error(state, "--list prints only names, and writes no report");
    }
}

static error_t take_option(int key, char *text, struct argp_state *state) {
    options *self = state->input;
    switch (key) {
    case 'f': take_patterns(self, text); break;
    case 'b': self->backend = text; break;
    case 'd': self->device = text; break;
    case 'h': argp_state_help(state, stdout, ARGP_HELP_STD_HELP); break;
    case 'q': self->settings.quick = true; break;
    case 'V': printf("ambi-bench %s\n", ambi_version()); exit(EXIT_SUCCESS);
    case KEY_SECONDS:
        self->settings.seconds_per_case = parse_seconds(state, text);
        self->has_seconds = true;
        break;
    case KEY_LIST: self->list = true; break;
    case KEY_INPUT: self->input = text; break;
    case KEY_COMPARE: self->compare = text; break;
    case KEY_PAGE + PAGE_JSON:
    case KEY_PAGE + PAGE_HTML:
    case KEY_PAGE + PAGE_SVG: take_page(state, (page_kind)(key - KEY_PAGE), text); break;
    case ARGP_KEY_END: check_combination(state); break;
    case ARGP_KEY_ARG: argp_error(state, "unexpected argument '%s'; to choose cases, use --filter", text); break;
    default: return ARGP_ERR_UNKNOWN;
    }
    return 0;
}

options parse_options(int argc, char **argv) {
    static const struct argp parser = {
        option_table, take_option,
        .doc = "Times Ambi beside hand-written OpenCL, Level Zero and CUDA on every device, and checks every result."
               "\vExit status: 0 if every result was right, 1 if not or on another failure, 2 for wrong usage."};
    options self = {.settings.seconds_per_case = 1};
    argp_err_exit_status = EXIT_USAGE;
    argp_parse(&parser, argc, argv, ARGP_IN_ORDER, NULL, &self);
    return self;
}

/* ---- Filters ---- */

/* A last $ ends the case's name, which a producer's may still follow. */
static bool matches(const char *pattern, const char *name) {
    int length = (int)strlen(pattern);
    if (length == 0) return false;
    char *whole = pattern[length - 1] == '$' ? format_text("%.*s", length - 1, pattern) : format_text("%s*", pattern);
    bool is_match = fnmatch(whole, name, FNM_LEADING_DIR) == 0;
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
