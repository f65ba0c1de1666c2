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
    uint64_t *names;        /* the backend's, by command, of the launches whose values can change; NULL if none can */
    uint64_t value_changes; /* those of the graph that it has */
} recording;

/* One that `runner` can replay now, which the graph keeps; or NULL, if the steps are to be issued one by one. */
ambi_status recordings_find(ambi_graph *self, const stream *runner, recording **found);

/* After fusion_note_update(), with the same arguments. */
void recordings_note_update(ambi_graph *self, graph_command *changed, size_t index);

/* For a graph that has changed in a way that they cannot follow. */
void recordings_drop(ambi_graph *self);

#endif
