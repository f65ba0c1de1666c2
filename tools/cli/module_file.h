/* A module named on the command line, with its --spec and --math options. */
#ifndef AMBI_CLI_MODULE_FILE_H
#define AMBI_CLI_MODULE_FILE_H

#include "tools/cli/commands.h"
#include "tools/support/files.h"

#include <ambi/ambi.h>

typedef struct {
    const char *path;
    byte_string bytes;   /* read once, since the file may be a pipe */
    ambi_module *module; /* without a context: for reflection, before any driver is loaded */
    const ambi_module_info *info;
    ambi_constant *constants;
    uint64_t *constant_values;
    size_t constant_count;
    uint32_t math;
} module_file;

/* Reads the first operand. */
module_file module_file_open(const command_line *line);

/* The module with its constants and math flags set. The context may be NULL. */
ambi_module *module_file_load(const module_file *file, ambi_context *context);
void module_file_close(module_file *file);

#endif
