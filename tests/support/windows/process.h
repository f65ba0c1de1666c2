/* Runs another program, for a limited time. Texts are UTF-8. */
#ifndef AMBI_TESTS_SUPPORT_WINDOWS_PROCESS_H
#define AMBI_TESTS_SUPPORT_WINDOWS_PROCESS_H

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    bool timed_out;
    uint32_t status;
    char *output; /* with its errors; the caller frees it */
} process_result;

/* If the program cannot be started, the caller's own process ends. */
process_result process_run(const char *program, const char *arguments, unsigned seconds);

const char *process_own_program(void);

#endif
