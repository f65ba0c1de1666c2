#include "tests/support/windows/case.h"

#include <fcntl.h>
#include <io.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <windows.h>

static const runner_entry *started_suite, *started_case; /* those whose `init` has returned */
static atomic_bool has_failed;
static FILE *watched;

static void call(void (*function)(void)) {
    if (function) function();
}

/* It goes through exit(), so a crash or a hang in an exit handler fails the case. */
static _Noreturn void finish(int status) {
    if (started_case) call(started_case->fini);
    if (started_suite) call(started_suite->fini);
    exit(has_failed ? CASE_FAILED : status);
}

/* In place of a debugger or a dialogue. */
static LONG WINAPI end_crashed(EXCEPTION_POINTERS *crash) {
    case_note("exception at %p", crash->ExceptionRecord->ExceptionAddress);
    TerminateProcess(GetCurrentProcess(), crash->ExceptionRecord->ExceptionCode);
    return EXCEPTION_EXECUTE_HANDLER;
}

void case_run(const runner_entry *suite, const runner_entry *entry) {
    SetUnhandledExceptionFilter(end_crashed);
    call(suite->init);
    started_suite = suite;
    call(entry->init);
    started_case = entry;
    entry->body();
    finish(CASE_PASSED);
}

void case_skip(void) {
    finish(CASE_SKIPPED);
}

void case_stop(void) {
    fflush(stdout);
    TerminateProcess(GetCurrentProcess(), CASE_FAILED);
    abort();
}

static void write_line(const char *format, va_list arguments) {
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    fflush(stderr);
}

void case_note(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    write_line(format, arguments);
    va_end(arguments);
}

void case_note_failure(const char *file, int line, const char *condition, const char *format, ...) {
    has_failed = true;
    fprintf(stderr, "%s:%d: failed: %s%s", file, line, condition, *format ? "\n" : "");
    va_list arguments;
    va_start(arguments, format);
    write_line(format, arguments);
    va_end(arguments);
}

void case_watch_output(void) {
    fflush(NULL);
    HANDLE again = ReOpenFile(GetStdHandle(STD_ERROR_HANDLE), GENERIC_READ,
                              FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, 0);
    watched =
        again == INVALID_HANDLE_VALUE ? NULL : _fdopen(_open_osfhandle((intptr_t)again, _O_RDONLY | _O_TEXT), "r");
    if (watched && fseek(watched, 0, SEEK_END) == 0) return;
    case_note("the case's output cannot be read");
    case_stop();
}

FILE *case_watched_output(void) {
    return watched;
}
