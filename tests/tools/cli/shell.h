/* These tests type command lines, as a user would. Each has a folder of its own, whose name has spaces and accents.
 * If UNDER_WINE is 1, they still run on Linux, and `ambi` is a script that starts ambi.exe. */
#ifndef AMBI_TESTS_TOOLS_CLI_SHELL_H
#define AMBI_TESTS_TOOLS_CLI_SHELL_H

#include <criterion/criterion.h>
#include <jansson.h>

/* Valid until the next command. */
typedef struct {
    const char *command;
    int status;
    const char *out, *err;
} outcome;

/* A suite's .init and .fini. The folder starts with a module for each source of kernels here. */
void enter_folder(void);
void leave_folder(void);

/* Runs the line in sh, with our programs on the path, and requires that exit status. */
outcome shell(int status, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Requires that the command fails with that status, prints nothing on standard output, and says `message`. */
void expect_refusal(int status, const char *line, const char *message);

void expect_text(const char *text, const char *part);

/* The last command's standard output, which must be JSON. Valid until the next call. */
json_t *printed_json(void);

/* Requires that the value at a path such as "kernels/0/name" is `expected`, which is written as JSON. */
void expect_json(const json_t *root, const char *path, const char *expected);

void write_file(const char *path, const void *bytes, size_t size);
void expect_file(const char *path, const void *bytes, size_t size);

/* Gives up root's right to ignore file modes, for the commands that follow. Skips the test if it cannot. */
void obey_file_modes(void);

#endif
