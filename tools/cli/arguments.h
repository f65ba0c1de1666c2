/* The ARGs of `ambi run`, read against the kernel's signature. No device is needed yet. */
#ifndef AMBI_CLI_ARGUMENTS_H
#define AMBI_CLI_ARGUMENTS_H

#include "tools/support/files.h"

#include <ambi/ambi.h>

typedef struct {
    const ambi_arg_info *parameter;
    char *subject; /* "argument 2 (float a)" */
    char *path;    /* of a buffer's file */
    bool is_input, is_output;
    byte_string bytes; /* a value's, or a buffer's once it is read; local memory has a size alone */
} argument;

/* Fails with the wrong usage unless `word` suits the parameter. */
argument argument_parse(const ambi_arg_info *parameter, uint32_t index, const char *word);
void argument_free(argument *parsed);

#endif
