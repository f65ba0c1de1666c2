/* Between an argument's file and its bytes on the device: NumPy arrays are converted, raw bytes stay as they are, and
 * anything else is refused. With `is_raw` set in the argument, every file counts as raw. */
#ifndef AMBI_CLI_DATA_FILE_H
#define AMBI_CLI_DATA_FILE_H

#include "tools/cli/arguments.h"

/* Reads the argument's `bytes`. Returns false if they would be more than `limit`. `replaces` says that the file will
 * be written over. */
bool data_file_read(argument *input, size_t limit, bool replaces);

/* For out:. Chooses the format and settles the size, and fails if the file is one that must not be written over. */
void data_file_plan(argument *result, const output_file *output);

/* Turns the argument's `bytes` into what its file is to hold. */
void data_file_encode(argument *result);

#endif
