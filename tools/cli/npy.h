/* NumPy's .npy format, versions 1 to 3. Nothing here does I/O. */
#ifndef AMBI_CLI_NPY_H
#define AMBI_CLI_NPY_H

#include "tools/support/files.h"

enum { NPY_MOST_DIMENSIONS = 64 };

typedef struct {
    char kind;   /* NumPy's letter: f, i, u, c, b, and so on; V for a record */
    size_t size; /* of an element, in bytes */
} npy_type;

typedef struct {
    npy_type type;
    bool is_big_endian, is_fortran;
    size_t dimensions;
    size_t shape[NPY_MOST_DIMENSIONS];
} npy_array;

/* The type that NumPy calls "float32", say. Its size is 0 if there is none. */
npy_type npy_type_named(const char *name);

/* The caller frees the name. */
char *npy_type_name(npy_type type);

/* SIZE_MAX if there are too many to count. */
size_t npy_count(const npy_array *array);

bool npy_has_magic(const byte_string *file);

/* For a file with the magic. Returns NULL, or what is wrong, to follow the file's name. */
const char *npy_parse(const byte_string *file, npy_array *array, size_t *header_size);

/* For a little-endian array in C order. */
byte_string npy_header(const npy_array *array);

/* These copy between a file's elements and a buffer's, which are little-endian and in C order. In the buffer, `gap`
 * unused elements follow each run of the last dimension. */
void npy_unpack(const npy_array *array, size_t gap, const char *elements, char *buffer);
void npy_pack(const npy_array *array, size_t gap, const char *buffer, char *elements);

#endif
