/* From source files to SPIR-V modules: what `ambi compile` and ambi_add_kernels() share.
 *
 * This folder needs only the C library, so that a cross-build can compile it for the machine that does the building. */
#ifndef AMBI_COMPILE_COMPILE_H
#define AMBI_COMPILE_COMPILE_H

#include "tools/compile/basics.h"

typedef struct {
    const char *const *files; /* several are files that will be linked; - is standard input */
    size_t file_count;
    const char *const *options; /* the user's, which follow the defaults */
    size_t option_count;
    const char *producer; /* NULL for the first that is installed */
    const char *headers;  /* the folder that holds ambi/device/; NULL to look beside this program */
    const char *output;   /* where the caller will write the module; refused if that is one of the inputs */
} compile_request;

typedef struct {
    blob *modules; /* one for each file */
    size_t count;
    strings inputs; /* every file that was read, headers included */
} compile_result;

/* Compilers' messages go to standard error. A failure ends the process. The only file that is written is the
 * makefile rule, if the options ask for one. */
compile_result compile_modules(const compile_request *request);

void compile_result_free(compile_result *result);

#endif
