/* The main() of a suite. It runs each case in a new process, as `PROGRAM --case SUITE/CASE`. */
#include "tests/support/windows/case.h"
#include "tests/support/windows/process.h"

#include <getopt.h>
#include <stdlib.h>
#include <string.h>

static const char usage[] = "options: --filter PATTERN, --list, --timeout SECONDS, --case SUITE/CASE\n"
                            "A pattern may have * and @(one|other), or be !(one|other).\n";

static runner_entry *suites, *cases; /* the cases in order of name */

void runner_add_suite(runner_entry *entry) {
    entry->next = suites;
    suites = entry;
}

void runner_add_case(runner_entry *entry) {
    runner_entry **link = &cases;
    while (*link && strcmp((*link)->name, entry->name) < 0) link = &(*link)->next;
    entry->next = *link;
    *link = entry;
}

static const runner_entry *suite_of(const runner_entry *entry) {
    static const runner_entry undeclared;
    for (const runner_entry *suite = suites; suite; suite = suite->next)
        if (strcmp(suite->suite, entry->suite) == 0) return suite;
    return &undeclared;
}

/* Brackets do not nest. */
static bool matches(const char *pattern, const char *name) {
    if (*pattern == '*') return matches(pattern + 1, name) || (*name && matches(pattern, name + 1));
    if ((*pattern == '@' || *pattern == '!') && pattern[1] == '(' && strchr(pattern, ')')) {
        bool is_found = false;
        for (const char *before = pattern + 1; *before != ')' && !is_found; before = strpbrk(before + 1, "|)"))
            is_found = matches(before + 1, name);
        return is_found == (*pattern == '@');
    }
    if (*pattern == '|' || *pattern == ')') return matches(strchr(pattern, ')') ? strchr(pattern, ')') + 1 : "", name);
    return *pattern == *name && (!*name || matches(pattern + 1, name + 1));
}

/* Returns one of the three statuses. The output of a case that passes is not shown. */
static int run_in_new_process(const runner_entry *entry, unsigned seconds) {
    if (suite_of(entry)->timeout) seconds = suite_of(entry)->timeout;
    if (entry->timeout) seconds = entry->timeout;
    char arguments[256];
    snprintf(arguments, sizeof arguments, "--case %s", entry->name);
    process_result result = process_run(process_own_program(), arguments, seconds);
    int status = CASE_FAILED;
    if (result.timed_out)
        printf("[FAIL] %s took more than %u s\n", entry->name, seconds);
    else if (result.status == CASE_FAILED)
        printf("[FAIL] %s\n", entry->name);
    else if (result.status != CASE_PASSED && result.status != CASE_SKIPPED)
        printf("[FAIL] %s ended with status 0x%x\n", entry->name, result.status);
    else
        status = (int)result.status;
    if (status == CASE_SKIPPED) printf("[SKIP] %s: ", entry->name);
    if (status != CASE_PASSED) fputs(result.output, stdout);
    fflush(stdout);
    free(result.output);
    return status;
}

static int run_matching(const char *pattern, unsigned seconds) {
    unsigned passed = 0, skipped = 0, failed = 0;
    for (const runner_entry *entry = cases; entry; entry = entry->next) {
        if (!matches(pattern, entry->name)) continue;
        int status = run_in_new_process(entry, seconds);
        passed += status == CASE_PASSED;
        skipped += status == CASE_SKIPPED;
        failed += status == CASE_FAILED;
    }
    printf("%u passed, %u skipped, %u failed\n", passed, skipped, failed);
    return passed > 0 && failed == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}

static int run_here(const char *name) {
    for (const runner_entry *entry = cases; entry; entry = entry->next)
        if (strcmp(entry->name, name) == 0) case_run(suite_of(entry), entry);
    printf("there is no case %s\n", name);
    return EXIT_FAILURE;
}

int main(int argc, char **argv) {
    static const struct option options[] = {{"filter", required_argument, NULL, 'f'},
                                            {"list", no_argument, NULL, 'l'},
                                            {"timeout", required_argument, NULL, 't'},
                                            {"case", required_argument, NULL, 'c'},
                                            {0}};
    const char *pattern = "*";
    unsigned seconds = 300;
    bool lists = false, is_wrong = false;
    for (int option; (option = getopt_long(argc, argv, "", options, NULL)) != -1;) {
        if (option == 'c') return run_here(optarg);
        if (option == 'f') pattern = optarg;
        if (option == 't') seconds = strtoul(optarg, NULL, 10);
        lists |= option == 'l';
        is_wrong |= option == '?';
    }
    if (is_wrong || optind < argc || seconds == 0) {
        fputs(usage, stderr);
        return EXIT_FAILURE;
    }
    if (!lists) return run_matching(pattern, seconds);
    for (const runner_entry *entry = cases; entry; entry = entry->next)
        if (matches(pattern, entry->name)) puts(entry->name);
    return EXIT_SUCCESS;
}
