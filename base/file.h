/* Reads whole files. */
#ifndef AMBI_BASE_FILE_H
#define AMBI_BASE_FILE_H

#include <stddef.h>

/* Reads a file, or a pipe, of at most `limit` bytes. Returns 0 or an errno value. The caller frees `bytes`. */
int file_read(const char *path, size_t limit, void **bytes, size_t *size);

#endif
