/* Runs a scenario in a process of its own, since a breach aborts and the settings are read once. */
#ifndef AMBI_SIM_SUITE_CHILD_H
#define AMBI_SIM_SUITE_CHILD_H

#include <criterion/criterion.h>

#include <stdbool.h>

typedef struct {
    int exit_status; /* or minus the signal that ended it */
    char output[4096];
} outcome;

/* `settings` is "VARIABLE=value ...". The rig is set up before the scenario, and taken down after it. */
outcome run_child(void (*scenario)(bool wrong), bool wrong, const char *settings);

void expect_pass(void (*scenario)(bool wrong), const char *settings);
void expect_breach(void (*scenario)(bool wrong), const char *settings, const char *report);

/* Defines a scenario that runs twice. With `wrong` set, it must abort with a report that matches the shell pattern
 * "ambi-ze-sim: breach of <report>". Its legal twin must pass. */
#define TWINS(suite, name, settings, report)                                                                           \
    static void name(bool wrong);                                                                                      \
    Test(suite, name) {                                                                                                \
        expect_breach(name, settings, report);                                                                         \
        expect_pass(name, settings);                                                                                   \
    }                                                                                                                  \
    static void name(bool wrong)

/* Defines a scenario that breaks no rule. */
#define SCENARIO(suite, name, settings)                                                                                \
    static void name(bool wrong);                                                                                      \
    Test(suite, name) {                                                                                                \
        expect_pass(name, settings);                                                                                   \
    }                                                                                                                  \
    static void name(__attribute__((unused)) bool wrong)

/* Criterion's assertions do not work in a child; this one does. */
#define CHECK(condition) ((condition) ? (void)0 : check_failed(__FILE__, __LINE__, #condition))

enum { EXIT_CHECK_FAILED = 3 };
_Noreturn void check_failed(const char *file, int line, const char *condition);

#define DEFAULTS ""
#define INTEGRATED "AMBI_SIM_PROFILE=integrated "
#define RECENT_DRIVER "AMBI_SIM_DRIVER_VERSION=1.6.32149 "
#define CURRENT_DRIVER "AMBI_SIM_DRIVER_VERSION=1.3.39122 "
#define IMPATIENT "AMBI_SIM_DEADLOCK_MS=50 "

#endif
