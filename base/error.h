/* The calling thread's error message, which ambi_error_message() returns. */
#ifndef AMBI_BASE_ERROR_H
#define AMBI_BASE_ERROR_H

#include "base/compiler.h"

#include <ambi/base.h>

enum { ERROR_MESSAGE_SIZE = 4096 };

/* The arguments may include the present message, to build on it. Cold, so that failures stay out of hot code. */
void error_set(const char *format, ...) PRINTF_LIKE(1) COLD;
void error_append(const char *format, ...) PRINTF_LIKE(1);

/* `return fail(status, format, ...)`. A macro, so that analysers see which status comes back. */
#define fail(status, ...) (error_set(__VA_ARGS__), (ambi_status)(status))
#define fail_host_memory() fail(AMBI_ERROR_OUT_OF_HOST_MEMORY, "out of host memory")

/* Returns from the calling function unless `call` succeeds. */
#define TRY(call)                                                                                                      \
    do {                                                                                                               \
        ambi_status try_status = (call);                                                                               \
        if (UNLIKELY(try_status != AMBI_OK)) return try_status;                                                        \
    } while (0)

#endif
