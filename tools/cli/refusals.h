/* Finds the kernels that no device could run, without a driver. */
#ifndef AMBI_CLI_REFUSALS_H
#define AMBI_CLI_REFUSALS_H

#include "tools/cli/module_file.h"

/* For each kernel: why not, to follow its name; or NULL. The caller frees the list and its items. */
char **find_refusals(const module_file *file);

#endif
