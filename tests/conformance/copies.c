/* Copies in CUDA source between memory of different alignments. */
#include "tests/support/fixture.h"

#include "copies.spv.h"

#include <stdio.h>

DEVICE_SUITE(copies);

enum { ITEMS = 4, VECTOR_SIZE = 16 };

static const uint8_t *run(const char *name, const uint8_t *in, size_t size) {
    ambi_kernel *kernel = new_kernel(new_module(copies_spv, copies_spv_size, NULL), name);
    ambi_buffer *out = new_buffer(AMBI_MEMORY_DEVICE, size);
    OK(AMBI_LAUNCH(queue, kernel, ambi_range_grouped(ambi_range_1d(ITEMS), ITEMS, 1, 1), out, upload(in, size)));
    return download(out);
}

Test(copies, take_a_source_that_is_less_aligned_than_their_target) {
    const size_t size = sizeof(float[8]);
    const uint8_t *in = noise(ITEMS * size, 1), *out = run("from_loose_floats", in, ITEMS * size);
    for (size_t i = 0; i < ITEMS; i++) expect_bytes(out + i * size, in + i * sizeof(float), size);
}

Test(copies, move_vectors_through_arrays_of_smaller_numbers) {
    uint8_t in[ITEMS * VECTOR_SIZE];
    for (size_t i = 0; i < sizeof in; i++) in[i] = (uint8_t)(i + 1);
    for (size_t element = 1; element <= sizeof(float); element *= 2) {
        char name[32];
        snprintf(name, sizeof name, "reverse_%zu", element);
        const uint8_t *out = run(name, in, sizeof in);
        for (size_t i = 0; i < sizeof in; i++)
            cr_expect_eq(out[i], in[i ^ (VECTOR_SIZE - element)], "%s: %zu", name, i);
    }
}
