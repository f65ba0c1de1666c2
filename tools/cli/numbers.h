/* Numbers on the command line. Text that is no such number is wrong usage, reported as that of `subject`. */
#ifndef AMBI_CLI_NUMBERS_H
#define AMBI_CLI_NUMBERS_H

#include <ambi/ambi.h>

/* Splits `text` at its commas, in place. Returns the number of parts, and stores those that fit. */
size_t split_at_commas(char *text, char **parts, size_t capacity);

/* A count of bytes or work-items, in decimal or after 0x. */
size_t parse_size(const char *subject, const char *text);

/* One of the sizes that `list` was split into. It is at least 1, and is not a number's thousands. */
size_t parse_dimension(const char *subject, const char *list, char *const *parts, size_t index);

/* The bits of a scalar of `size` bytes. An integer may lie in the signed or the unsigned range. */
uint64_t parse_scalar(const char *subject, const char *text, ambi_number_kind number, size_t size);

double scalar_as_double(uint64_t bits, size_t size);

/* "32-bit integer", for example. The caller frees it. */
char *scalar_type_name(ambi_number_kind number, size_t size);

#endif
