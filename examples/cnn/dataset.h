/* Labelled pictures on the device. */
#ifndef AMBI_EXAMPLES_CNN_DATASET_H
#define AMBI_EXAMPLES_CNN_DATASET_H

#include "../common.h"

typedef struct {
    uint32_t count;
    ambi_buffer *pixels, *labels;
    ambi_buffer *order; /* the pictures' indices, in the order in which batches take them */
} dataset;

/* Reads PART-images-idx3-ubyte.gz and PART-labels-idx1-ubyte.gz. */
dataset dataset_load(const session *on, const char *folder, const char *part);
dataset dataset_of_noise(const session *on, uint32_t count);
void dataset_shuffle(const session *on, const dataset *data);
void dataset_free(const dataset *data);

/* The same sequence in every run, and so on every rank. */
uint32_t random_below(uint32_t limit);

#endif
