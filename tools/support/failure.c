/* Messages on standard error, and the ways in which a command ends early. */
#include "tools/support/failure.h"

#include "tools/support/system.h"
#include "tools/support/temporary.h"
#include "tools/support/text.h"

#include <errno.h>
#include <stdlib.h>

static void print_message(const char *format, va_list arguments) {
    char *message = format_text_list(format, arguments);
    fflush(stdout);
    fprintf(stderr, "%s: ", program_name());
    print_lines(stderr, message, 0);
    free(message);
}

void complain(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    print_message(format, arguments);
    va_end(arguments);
}

static _Noreturn void end_with(int status) {
    temporary_remove_all();
    end_process(status);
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
    size_t length = strlen(program_name());
    bool is_own = strncmp(output, program_name(), length) == 0 && strncmp(output + length, ": ", 2) == 0;
    return is_own ? output + length + 2 : NULL;
}

void flush_standard_output(void) {
    if (fflush(stdout) != 0 || ferror(stdout)) fail("cannot write to standard output: %s", strerror(errno));
}

void *allocated(void *memory) {
    if (memory) return memory;
    fprintf(stderr, "%s: out of memory\n", program_name());
    end_with(EXIT_FAILURE);
}

void *allocate(size_t size) {
    return allocated(calloc(size ? size : 1, 1));
}
