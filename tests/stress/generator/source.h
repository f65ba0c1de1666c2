/* Random OpenCL C kernels whose results are fully defined. A seed always gives the same kernel. */
#ifndef AMBI_TESTS_STRESS_GENERATOR_SOURCE_H
#define AMBI_TESTS_STRESS_GENERATOR_SOURCE_H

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

/* One program with a kernel for each seed. The caller frees it. */
char *generate_program(const uint32_t *seeds, unsigned count);

/* Random bytes, rich in the extreme values of every width. */
void generate_input(uint32_t seed, unsigned char input[INPUT_BYTES]);

#endif
