/* Plants 64 of a dictionary's 8192 atoms in a signal of 1024 samples, and finds them again by orthogonal matching
 * pursuit. Usage: example-omp [ATOMS_TO_PLANT] */
#include "../common.h"
#include "pursuit.h"

#include <math.h>

enum { LENGTH = 1024, ATOMS = 8192, RUNS = 3 };
static float dictionary[ATOMS * LENGTH], samples[LENGTH], planted[ATOMS], found[ATOMS];

static ambi_buffer *upload(ambi_context *context, ambi_queue *queue, const void *bytes, size_t size) {
    ambi_buffer *buffer;
    check(ambi_buffer_create(context, AMBI_MEMORY_DEVICE, size, &buffer));
    check(ambi_write(queue, buffer, 0, bytes, size));
    return buffer;
}

static bool verify(pursuit_size size) {
    uint32_t recovered = 0, wrong = 0;
    for (uint32_t i = 0; i < size.atoms; i++) {
        bool is_close = fabsf(found[i] - planted[i]) < 1e-4f;
        recovered += is_close && planted[i] != 0;
        wrong += !is_close;
    }
    printf("%u of %u atoms recovered with their weights: %s\n", recovered, size.steps,
           wrong ? "WRONG RESULT" : "verified");
    return !wrong;
}

int main(int argc, char **argv) {
    pursuit_size size = {LENGTH, ATOMS, argc > 1 ? parse_number("the number of atoms", argv[1], 1, MAX_CHOSEN) : 64};
    pursuit_plant(size, dictionary, planted, samples);

    ambi_context *context;
    ambi_queue *queue;
    const ambi_device_info *device;
    check(ambi_context_create(NULL, &context));
    check(ambi_context_get_device(context, &device));
    check(ambi_queue_create(context, NULL, &queue));
    ambi_buffer *atoms = upload(context, queue, dictionary, sizeof dictionary);
    ambi_buffer *signal = upload(context, queue, samples, sizeof samples);

    pursuit search;
    choice chosen;
    double fastest = INFINITY;
    check(pursuit_open(&search, context, queue, atoms, size, NULL));
    for (int run = 0; run < RUNS; run++) { /* some drivers compile during the first */
        double start = seconds();
        check(pursuit_run(&search, signal, &chosen));
        fastest = fmin(fastest, seconds() - start);
    }
    pursuit_solve(&chosen, size, found);
    printf("%u steps in %.2f ms on %s (%s)\n", size.steps, 1e3 * fastest, device->name, device->backend_name);

    pursuit_close(&search);
    ambi_buffer_release(atoms);
    ambi_buffer_release(signal);
    ambi_queue_release(queue);
    ambi_context_release(context);
    return verify(size) ? 0 : 1;
}
