/* Finds a kernel or a variable by its symbol, or by the name that it has in C++. */
#ifndef AMBI_RUNTIME_MODULE_NAMES_H
#define AMBI_RUNTIME_MODULE_NAMES_H

#include "base/error.h"

/* "ns::scale<float>(float*, int)" for a C++ symbol, and a copy of any other. The caller frees it; NULL if memory ran
 * out. */
char *source_name_of(const char *symbol);

/* Both kinds of name are members of an array's elements. These point to the first element's. */
typedef struct {
    const char *kind; /* "kernel" */
    const char *const *symbols, *const *source_names;
    size_t stride;
    uint32_t count;
} name_list;

/* A name may leave out parameters, template arguments and outer scopes. Unless it fits just one symbol, this fails with
 * AMBI_ERROR_NOT_FOUND and lists the choices. */
ambi_status find_by_name(name_list list, const char *wanted, uint32_t *index);

#endif
