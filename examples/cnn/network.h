/* A small convolutional network on the device. */
#ifndef AMBI_EXAMPLES_CNN_NETWORK_H
#define AMBI_EXAMPLES_CNN_NETWORK_H

#include "dataset.h"
#include "plan.h"

typedef struct {
    layer_shape shape;
    ambi_kernel *forward, *backward;
    size_t first_weight, weight_count;
    ambi_buffer *weights, *gradient; /* views of the network's; NULL for a layer without weights */
} layer;

typedef struct {
    const session *on;
    layer layers[LAYER_COUNT];
    ambi_kernel *gather, *softmax, *weigh, *add_shares, *descend;
    size_t weight_count;
    ambi_buffer *weights, *gradient, *velocity;
    ambi_buffer *first; /* where the batch starts: in a buffer, so that one graph serves every batch */

    /* Of the last batch: what went into each layer and came out of the last, each picture's score, and the loss's
     * slope. */
    uint32_t images;
    ambi_buffer *values[LAYER_COUNT + 1], *scores, *slope;
} network;

/* Sums over a batch. */
typedef struct {
    double loss, right;
} score;

network network_create(const session *on);
void network_free(network *net);

/* Makes the next batch start at this place in the data's order. */
void network_seek(network *net, uint32_t first);

/* Both only queue work, so a graph can record them. The second sets `gradient` to that of the batch's summed loss. */
void network_forward(network *net, const dataset *data, uint32_t images);
void network_backward(network *net);

score network_score(const network *net);
void network_descend(network *net, float rate);

#endif
