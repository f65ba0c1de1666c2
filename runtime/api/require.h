/* Checks of the pointers that public calls take. */
#ifndef AMBI_RUNTIME_API_REQUIRE_H
#define AMBI_RUNTIME_API_REQUIRE_H

#include "base/error.h"

/* For a pointer parameter that must be given. */
#define REQUIRE(pointer)                                                                                               \
    do {                                                                                                               \
        if (!(pointer)) return fail(AMBI_ERROR_INVALID_ARGUMENT, "%s: `%s` is NULL", __func__, #pointer);              \
    } while (0)

/* For the place of a new handle, which is NULL after any failure. */
#define REQUIRE_RESULT(pointer)                                                                                        \
    do {                                                                                                               \
        REQUIRE(pointer);                                                                                              \
        *(pointer) = NULL;                                                                                             \
    } while (0)

#endif
