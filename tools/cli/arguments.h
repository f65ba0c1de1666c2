/* The ARGs of `ambi run`, read against the kernel's signature. No device is needed yet. */
#ifndef AMBI_CLI_ARGUMENTS_H
#define AMBI_CLI_ARGUMENTS_H

#include "tools/cli/npy.h"

#include <ambi/ambi.h>

typedef struct {
    const ambi_arg_info *parameter;
    char *subject; /* "argument 2 (float a)" */
    char *path;    /* of a buffer's or a struct's file */
    bool is_input, is_output;
    bool is_raw;        /* the file is to be taken for raw bytes, whatever it looks like */
    byte_string bytes;  /* a value's, or a file's once it is read; local memory has a size alone */
    npy_array array;    /* of a NumPy file, or an out: with a shape; otherwise its type has no size */
    byte_string header; /* of a NumPy file; otherwise empty */
} argument;

/* Fails with the wrong usage unless `word` suits the parameter. */
argument argument_parse(const ambi_arg_info *parameter, uint32_t index, const char *word);
void argument_free(argument *parsed);

#endif
