/* Files and other programs: all that this folder asks of the operating system. */
#ifndef AMBI_COMPILE_HOST_H
#define AMBI_COMPILE_HOST_H

#include "tools/compile/basics.h"

#include <stdio.h>

/* As a word of a command for host_run(), this stands for a file to which the program can write a second output. */
#define HOST_SIDE_OUTPUT "/dev/fd/9"

typedef struct {
    bool succeeded;
    blob output, messages, side_output;
} run_result;

/* Runs a program with `input`, or nothing, as its standard input. What passes between the two is kept in files that
 * the system removes however this process ends. Lines end in \n alone. Fails if the program cannot be started. */
run_result host_run(const strings *command, const blob *input);
void run_result_free(run_result *result);

/* Empty, or a further sentence for a user who has no producer. It starts with a space. */
extern const char host_producer_advice[];

/* Whether it is on PATH. On Windows, .exe is added. */
bool host_has_program(const char *name);
bool host_messages_go_to_terminal(void);

/* Adds the folder of the running program to the list, and returns it. */
const char *host_own_folder(strings *list);

/* A plain file can be read again by its name. A pipe cannot, nor can standard input. */
bool host_is_plain_file(const char *path);
bool host_is_same_file(const char *a, const char *b);

/* Whether it separates the folders in a path. */
bool host_is_separator(char letter);

/* The path - is standard input. */
blob host_read(const char *path);

/* `name` is for messages. */
blob host_read_and_close(FILE *file, const char *name);

/* Leaves the old file or the new one, whole, and nothing else. */
void host_replace(const char *path, const blob *contents);

/* Writes in place, so the path may be a device or a link. The path - is standard output. */
void host_write(const char *path, const blob *contents);

#endif
