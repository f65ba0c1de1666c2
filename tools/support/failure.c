/* Messages on standard error, and the ways in which a command ends early. */
#include "tools/support/failure.h"

#include "tools/support/temporary.h"
#include "tools/support/text.h"

#include <errno.h>
#include <stdlib.h>

static void print_message(const char *format, va_list arguments) {
    char *message = format_text_list(format, arguments);
    fflush(stdout);
    fprintf(stderr, "%s: ", program_invocation_short_name);
    print_lines(stderr, message, 0);
    free(message);
}

void complain(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    print_message(format, arguments);
    va_end(arguments);
}

/* Not exit(): after a failure, a driver's own exit handlers may hang or crash, and hide the status. */
static _Noreturn void end_with(int status) {
    temporary_remove_all();
    _Exit(status);
}

void fail(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    print_message(format, arguments);
    va_end(arguments);
    end_with(EXIT_FAILURE);
}

void fail_usage(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    print_message(format, arguments);
    va_end(arguments);
    end_with(EXIT_USAGE);
}

const char *own_message(const char *output) {
    size_t length = strlen(program_invocation_short_name);
    bool is_own = strncmp(output, program_invocation_short_name, length) == 0 && strncmp(output + length, ": ", 2) == 0;
    return is_own ? output + length + 2 : NULL;
}

void flush_standard_output(void) {
    if (fflush(stdout) != 0 || ferror(stdout)) fail("cannot write to standard output: %s", strerror(errno));
}

void *allocated(void *memory) {
    if (memory) return memory;
    fprintf(stderr, "%s: out of memory\n", program_invocation_short_name);
    end_with(EXIT_FAILURE);
}

void *allocate(size_t size) {
    return allocated(calloc(size ? size : 1, 1));
}
