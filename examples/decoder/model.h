/* The host's side of the decoder: a transformer in the style of Llama with random weights, and a check of its output.
 */
#ifndef AMBI_EXAMPLES_DECODER_MODEL_H
#define AMBI_EXAMPLES_DECODER_MODEL_H

#include "shape.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { MAX_LAYERS = 4 };

/* All but the layers are multiples of HEAD_SIZE. */
typedef struct {
    uint32_t layers, width, hidden, vocabulary;
} model_size;

typedef struct {
    uint32_t rows, columns;
    uint16_t *halves;
} matrix;

typedef struct {
    float *attention_gains, *feed_gains;
    matrix attention_in, attention_out; /* the first gives a query, a key and a value */
    matrix feed_in, feed_out;           /* the first gives gates, and what they let through */
} model_layer;

typedef struct {
    model_size size;
    matrix embeddings, classifier;
    model_layer layers[MAX_LAYERS];
    float *final_gains;
} model;

static inline size_t matrix_bytes(matrix of) {
    return (size_t)of.rows * of.columns * sizeof *of.halves;
}

model model_make_up(model_size size);
void model_free(const model *self);

/* Whether each of the `count` tokens after the first is the likeliest, and `last_logits` are those that chose the last.
 * Rounding may decide between two that are nearly as likely, so the host follows the given tokens. */
bool model_agrees(const model *self, const uint32_t *tokens, uint32_t count, const float *last_logits);

#endif
