/* Forks scenarios and judges how they end. */
#include "child.h"

#include "rig.h"

#include <fnmatch.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

void check_failed(const char *file, int line, const char *condition) {
    fprintf(stderr, "%s:%d: not true: %s\n", file, line, condition);
    _exit(EXIT_CHECK_FAILED);
}

static _Noreturn void become_child(void (*scenario)(bool), bool wrong, const char *settings, int output) {
    static char words[256]; /* the environment keeps pointers into it */
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    dup2(output, STDOUT_FILENO);
    dup2(output, STDERR_FILENO);
    snprintf(words, sizeof words, "%s", settings);
    for (char *word = strtok(words, " "); word; word = strtok(NULL, " ")) putenv(word);
    rig_set_up();
    scenario(wrong);
    rig_take_down();
    exit(EXIT_SUCCESS);
}

outcome run_child(void (*scenario)(bool wrong), bool wrong, const char *settings) {
    FILE *output = tmpfile();
    cr_assert_not_null(output);
    pid_t child = fork();
    cr_assert_geq(child, 0);
    if (child == 0) become_child(scenario, wrong, settings, fileno(output));

    int status;
    cr_assert_eq(waitpid(child, &status, 0), child);
    outcome result = {.exit_status = WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status)};
    cr_assert_geq(pread(fileno(output), result.output, sizeof result.output - 1, 0), 0);
    fclose(output);
    return result;
}

void expect_pass(void (*scenario)(bool wrong), const char *settings) {
    outcome result = run_child(scenario, false, settings);
    cr_expect_eq(result.exit_status, 0, "the legal run ended with %d: %s", result.exit_status, result.output);
}

void expect_breach(void (*scenario)(bool wrong), const char *settings, const char *report) {
    char pattern[256];
    snprintf(pattern, sizeof pattern, "*ambi-ze-sim: breach of %s*", report);
    outcome result = run_child(scenario, true, settings);
    cr_expect(result.exit_status == -SIGABRT && fnmatch(pattern, result.output, 0) == 0,
              "expected a breach of %s; the run ended with %d: %s", report, result.exit_status, result.output);
}
