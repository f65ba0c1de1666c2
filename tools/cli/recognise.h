/* Tells files that people and other programs save from raw numbers. Those can look like anything, so it is a guess,
 * made so that real text is found and real numbers are hardly ever mistaken. */
#ifndef AMBI_CLI_RECOGNISE_H
#define AMBI_CLI_RECOGNISE_H

#include "tools/support/files.h"

/* In any letter case. */
bool has_extension(const char *path, const char *extension);

/* "text" or "a PNG image", say; NULL if it seems to be raw. `contents` may be the file's start, or empty. */
const char *recognise_format(const char *path, const byte_string *contents);

#endif
