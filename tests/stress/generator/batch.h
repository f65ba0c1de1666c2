/* Checks one program's worth of kernels. */
#ifndef AMBI_TESTS_STRESS_GENERATOR_BATCH_H
#define AMBI_TESTS_STRESS_GENERATOR_BATCH_H

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>

enum { BATCH_SIZE = 16, NO_KERNEL = -1 };

typedef struct {
    const char *folder;
    bool only_produces;
    bool records;     /* runs only the source, and stores its results */
    bool uses_record; /* modules must match those, whatever the source gives on this device */
    bool rewrites;    /* the driver gets what Ambi's SPIR-V writer makes of each module */
    bool plants;      /* the kernels get a stray access, and run through Ambi instead: see strays.h */
} batch_options;

typedef struct {
    unsigned agreed;      /* kernels that ran from both producers, and always matched their source */
    unsigned comparisons; /* runs from SPIR-V */
    unsigned unoptimised; /* of those, runs at -O0 because the producer gave up at -O2 */
    unsigned unproduced;  /* kernels that some producer could not compile at all */
    unsigned miscompiled; /* kernels whose source does not give the recorded result on this device */
    unsigned failures;
    bool has_failed[BATCH_SIZE];    /* a later attempt at the batch leaves these kernels out */
    bool source_faults[BATCH_SIZE]; /* or only their source, given a record */
    bool is_past_source;
    int running; /* the index of the kernel on the device, or NO_KERNEL */
    char device[128];
    char stage[PATH_MAX]; /* what is being run, in case the process dies of it */
} batch_report;

/* Prints each failure, and keeps `report` current. Exits if a kernel does not run, as that may spoil the context. */
void check_batch(uint32_t first_seed, unsigned count, const batch_options *options, batch_report *report);

#endif
