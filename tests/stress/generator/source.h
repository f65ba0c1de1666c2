/* Random OpenCL C kernels whose results are fully defined. A seed always gives the same kernel. */
#ifndef AMBI_TESTS_STRESS_GENERATOR_SOURCE_H
#define AMBI_TESTS_STRESS_GENERATOR_SOURCE_H

#include <stdbool.h>
#include <stdint.h>

/* Each is `kernel void kSEED(global const uchar *input, global uchar *output)`. A work-item has its own run of slots in
 * either buffer, and a slot holds any one value. */
enum {
    WORK_ITEMS = 16,
    GROUP_SIZE = 8,
    SLOT_BYTES = 128,
    INPUT_SLOTS = 8,
    OUTPUT_SLOTS = 40,
    INPUT_BYTES = WORK_ITEMS * INPUT_SLOTS * SLOT_BYTES,
    OUTPUT_BYTES = WORK_ITEMS * OUTPUT_SLOTS * SLOT_BYTES,
};

/* One program with a kernel for each seed. The caller frees it.
 *
 * With `plants`, a kernel also takes `uint item, long distance`. That work-item makes one more access, so many bytes
 * from its own slots. What it reads is added to a result. */
char *generate_program(const uint32_t *seeds, unsigned count, bool plants);

/* The arguments that take a kernel's planted access out of bounds, and what it then does. */
typedef struct {
    int64_t distance, offset;
    const char *statement;
    uint32_t item;
    unsigned argument, length;
    unsigned stretch; /* that it follows */
    bool writes;
} plant;

plant generate_plant(uint32_t seed);

/* Random bytes, rich in the extreme values of every width. */
void generate_input(uint32_t seed, unsigned char input[INPUT_BYTES]);

#endif
