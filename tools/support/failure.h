/* Messages on standard error, and the ways in which a command ends early. */
#ifndef AMBI_TOOLS_FAILURE_H
#define AMBI_TOOLS_FAILURE_H

#include "base/compiler.h"

#include <ambi/ambi.h>

enum { EXIT_USAGE = 2 };

/* Each message starts with the program's name and a colon. */
void complain(const char *format, ...) PRINTF_LIKE(1);
_Noreturn void fail(const char *format, ...) PRINTF_LIKE(1);
_Noreturn void fail_usage(const char *format, ...) PRINTF_LIKE(1);

/* If `output` starts with one of these messages, what follows the name; else NULL. */
const char *own_message(const char *output);

/* Fails with the library's message unless the call succeeded. */
static inline void must(ambi_status status) {
    if (status != AMBI_OK) fail("%s", ambi_error_message());
}

/* Fails unless all that was printed has been written. */
void flush_standard_output(void);

/* These fail rather than return NULL. allocate() gives zeros. */
void *allocate(size_t size) __attribute__((returns_nonnull));
void *allocated(void *memory) __attribute__((returns_nonnull));

#endif
