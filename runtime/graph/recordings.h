/* A graph's steps as a backend has stored them, to replay them with one call. */
#ifndef AMBI_RUNTIME_GRAPH_RECORDINGS_H
#define AMBI_RUNTIME_GRAPH_RECORDINGS_H

#include "runtime/graph/fusion.h"

/* About what drivers keep for these. */
enum { BYTES_OF_A_RECORDING = 1 << 20, BYTES_OF_A_STEP = 2 << 10 };

typedef struct recording {
    object base;
    backend_queue *handle;
    size_t steps;
} recording;

/* One that `runner` can replay now, which the graph keeps; or NULL, if the steps are to be issued one by one. */
ambi_status recordings_find(ambi_graph *self, const stream *runner, recording **found);

/* For a graph that has changed. */
void recordings_drop(ambi_graph *self);

#endif
