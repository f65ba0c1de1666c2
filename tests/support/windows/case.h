/* A case of a suite, and what happens in its process. */
#ifndef AMBI_TESTS_SUPPORT_WINDOWS_CASE_H
#define AMBI_TESTS_SUPPORT_WINDOWS_CASE_H

#include <stdbool.h>
#include <stdio.h>

/* A case or a suite. */
typedef struct runner_entry {
    const char *suite;
    const char *name; /* suite/case */
    void (*body)(void);
    void (*init)(void);
    void (*fini)(void);
    unsigned timeout; /* in seconds */
    struct runner_entry *next;
} runner_entry;

void runner_add_case(runner_entry *entry);
void runner_add_suite(runner_entry *entry);

/* The exit statuses of a case's process. None is 0, so a stray exit(0) does not pass. */
enum { CASE_PASSED = 70, CASE_SKIPPED, CASE_FAILED };

_Noreturn void case_run(const runner_entry *suite, const runner_entry *entry);

/* The Linux build checks the formats. */
void case_note(const char *format, ...);
void case_note_failure(const char *file, int line, const char *condition, const char *format, ...);

_Noreturn void case_stop(void);
_Noreturn void case_skip(void);
static inline void case_go_on(void) {
}

/* The second gives what the process has written since the first. */
void case_watch_output(void);
FILE *case_watched_output(void);

#endif
