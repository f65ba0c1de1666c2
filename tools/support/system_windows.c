#include "tools/support/system.h"

#include "tools/compile/calls_windows.h"
#include "tools/compile/host.h"
#include "tools/startup/console.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const char *program_name(void) {
    static char name[3 * MAX_PATH];
    const char *file = strrchr(windows_own_program(), '\\') + 1, *ending = strrchr(file, '.');
    snprintf(name, sizeof name, "%.*s", (int)(ending ? (size_t)(ending - file) : strlen(file)), file);
    return name;
}

/* The C library passes it on to Windows, but takes an empty value for none. */
void set_variable(const char *name, const char *value) {
    _putenv_s(name, value ? value : "");
    SetEnvironmentVariableA(name, value);
}

bool messages_go_to_terminal(void) {
    return host_messages_go_to_terminal();
}

/* Even _Exit() calls into every DLL. */
void end_process(int status) {
    fflush(stderr); /* which has a buffer here, unless it is a console */
    console_restore();
    for (;;) TerminateProcess(GetCurrentProcess(), (UINT)status);
}

static const char *crash_message;

static LONG WINAPI report_crash(EXCEPTION_POINTERS *exception) {
    if (exception->ExceptionRecord->ExceptionCode != EXCEPTION_ACCESS_VIOLATION) return EXCEPTION_CONTINUE_SEARCH;
    fputs(crash_message, stderr);
    end_process(EXIT_FAILURE);
}

void explain_crashes(const char *message) {
    static LPTOP_LEVEL_EXCEPTION_FILTER before;
    if (!message) {
        SetUnhandledExceptionFilter(before);
        return;
    }
    crash_message = message;
    before = SetUnhandledExceptionFilter(report_crash);
}
