/* Orthogonal matching pursuit: explains a signal by a few atoms of a dictionary. Each step takes the atom that is most
 * like what is still unexplained. A step is one graph, and the host sees nothing until the last is done. */
#ifndef AMBI_EXAMPLES_OMP_PURSUIT_H
#define AMBI_EXAMPLES_OMP_PURSUIT_H

#include "shape.h"

#include <ambi/ambi.h>

typedef struct {
    uint32_t length; /* of the signal and of each atom; a multiple of 4 */
    uint32_t atoms;
    uint32_t steps; /* up to MAX_CHOSEN, and no more than the signal has atoms */
} pursuit_size;

typedef struct {
    pursuit_size size;
    ambi_queue *queue;
    ambi_buffer *residual, *correlations, *best, *basis, *chosen;
    ambi_graph *step;
} pursuit;

/* `dictionary` holds the atoms one after another, each of norm 1. `desc` is for the graph, and may be NULL. Close the
 * pursuit after a failure too. */
ambi_status pursuit_open(pursuit *self, ambi_context *context, ambi_queue *queue, ambi_buffer *dictionary,
                         pursuit_size size, const ambi_graph_desc *desc);
ambi_status pursuit_run(pursuit *self, ambi_buffer *signal, choice *chosen);
void pursuit_close(pursuit *self);

/* The weight of each of the dictionary's atoms in the least-squares fit; 0 for those that were not chosen. */
void pursuit_solve(const choice *chosen, pursuit_size size, float *weights);

/* Makes up a random dictionary, weights of which `size.steps` are not 0, and the signal that they give. */
void pursuit_plant(pursuit_size size, float *dictionary, float *weights, float *signal);

#endif
