/* Reading whole files, and replacing several so that a failure changes none. The path - is standard input or output. */
#ifndef AMBI_TOOLS_FILES_H
#define AMBI_TOOLS_FILES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

typedef struct {
    char *data; /* from malloc, with a NUL after its end */
    size_t size;
} byte_string;

/* NULL and errno if it cannot be read. */
FILE *open_input_stream(const char *path);

/* Reads a file or a pipe. Returns 0 or an errno value: EFBIG if there are more than `limit` bytes. */
int read_file(const char *path, size_t limit, byte_string *contents);

/* Likewise, and gives UTF-8 without a byte-order mark, also for UTF-16. */
int read_text_file(const char *path, size_t limit, byte_string *contents);

/* Like read_file(), but stops after `limit` bytes. */
int read_file_start(const char *path, size_t limit, byte_string *contents);

typedef struct {
    const char *path; /* as the user gave it */
    char *target;     /* the plain file that will be replaced, links followed; NULL for a stream */
    int stream;       /* a pipe, a device or standard output, which is written in place */
    bool is_standard_output;
    const byte_string *contents;
} output_file;

/* Fails, before any work is done, unless the file can be written. Nothing is changed yet. */
output_file output_open(const char *path, const byte_string *contents);

/* Whether there is a plain file there, which an output would take the place of. */
bool output_replaces_file(const char *path);

/* Whether writing one would replace the other. */
bool outputs_clash(const output_file *a, const output_file *b);

/* Writes each beside its target, and moves them into place only when all are written. A failure or a signal leaves
 * every file old or every file new, and nothing else. Closes the outputs. */
void outputs_commit(output_file *outputs, size_t count);

#endif
