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

/* Makes one, or waits for the oldest, if none is idle. The graph keeps it. */
ambi_status recordings_find_idle(ambi_graph *self, recording **found);
void recordings_drop(ambi_graph *self);

#endif
