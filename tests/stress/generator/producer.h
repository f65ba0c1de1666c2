/* Compiles generated programs to SPIR-V. */
#ifndef AMBI_TESTS_STRESS_GENERATOR_PRODUCER_H
#define AMBI_TESTS_STRESS_GENERATOR_PRODUCER_H

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum { PRODUCER_LLVM_SPIRV, PRODUCER_CLANG, PRODUCER_COUNT } producer;

const char *producer_name(producer which);

typedef struct {
    char path[PATH_MAX];
    void *code; /* NULL if the producer could not compile the program; the caller frees it */
    size_t size;
} produced_module;

/* With `optimises` the producer is run by hand at -O2, and without it through `ambi compile`.
 *
 * The source and the outcome stay in `folder`, named by their content, and are used again. So a machine without
 * producers can repeat a run, given the folder. */
produced_module produce(producer which, bool optimises, const uint32_t *seeds, unsigned count, bool plants,
                        const char *folder);

/* Where the results of these kernels' source are recorded. */
void find_record(const uint32_t *seeds, unsigned count, const char *folder, char path[PATH_MAX]);

#endif
