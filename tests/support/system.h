/* What the suites ask of the operating system. Each call fails the case if the system refuses. */
#ifndef AMBI_TESTS_SUPPORT_SYSTEM_H
#define AMBI_TESTS_SUPPORT_SYSTEM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The memory from these lasts until the process ends. */
void *read_only_copy(const void *bytes, size_t size);

/* A file of zeros in memory. Sizes and offsets are multiples of 64 KiB. */
typedef intptr_t memory_file;
memory_file new_memory_file(size_t size);
char *map_file(memory_file file, size_t offset, size_t size);
char *map_file_twice_in_a_row(memory_file file, size_t size);

/* Whether a process can learn which part of which file lies behind an address. */
extern const bool system_names_mapped_files;

/* For tests of limits: whatever runs away ends the test's process, and takes nothing else with it. */
void cap_resources(void);

#endif
