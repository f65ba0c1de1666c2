/* For tests that set up the environment before they open a device. Each runs in a process of its own. */
#ifndef AMBI_TESTS_UNIT_RUNTIME_SUPPORT_H
#define AMBI_TESTS_UNIT_RUNTIME_SUPPORT_H

#include "tests/fakes/opencl/spy.h"
#include "tests/support/allocator.h"
#include "tests/support/fixture.h"

#include <stdio.h>

void use_simulator(void);

/* `role` is as in spy.h, or "". */
void use_spy(const char *role);
spy_tally *spy(void);

/* A path in a new folder, whose name has a space and an accent. The folder goes when the test's process ends. */
const char *temporary_path(const char *name);

/* The standard output and error of a shell command, which must end with that status. */
char *output_of(int status, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* libambi's own writes to files fail, as on a full disk. */
void use_full_disk(bool is_full);

#endif
