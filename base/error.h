/* The calling thread's error message, which ambi_error_message() returns. */
#ifndef AMBI_BASE_ERROR_H
#define AMBI_BASE_ERROR_H

#include <ambi/base.h>

#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

/* A driver's call evicts Ambi's code from the processor's first cache, so what a launch or a small transfer costs is
 * mostly its jumps and the lines that it spans. These keep the usual path straight, and its functions on one page. */
#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define HOT __attribute__((hot))

enum { ERROR_MESSAGE_SIZE = 4096 };

/* The arguments may include the present message, to build on it. Cold, so that failures stay out of hot code. */
void error_set(const char *format, ...) PRINTF_LIKE(1) __attribute__((cold));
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
