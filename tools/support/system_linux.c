#include "tools/support/system.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

const char *program_name(void) {
    return program_invocation_short_name;
}

void set_variable(const char *name, const char *value) {
    if (value)
        setenv(name, value, 1);
    else
        unsetenv(name);
}

bool messages_go_to_terminal(void) {
    return isatty(STDERR_FILENO);
}

void end_process(int status) {
    _Exit(status);
}

static const char *crash_message;

static void report_crash(int number) {
    (void)number;
    (void)!write(STDERR_FILENO, crash_message, strlen(crash_message));
    end_process(EXIT_FAILURE);
}

void explain_crashes(const char *message) {
    static struct sigaction before;
    if (!message) {
        sigaction(SIGSEGV, &before, NULL);
        return;
    }
    crash_message = message;
    sigaction(SIGSEGV, &(struct sigaction){.sa_handler = report_crash}, &before);
}
