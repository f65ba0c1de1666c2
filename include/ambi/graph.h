/* Graphs: a queue's work, recorded once and replayed with the checks and set-up already done. */
#ifndef AMBI_GRAPH_H
#define AMBI_GRAPH_H

#include "launch.h"

enum ambi_graph_flag {
    AMBI_GRAPH_NO_FUSION = 1 << 0, /* every launch stays a launch of its own */
};

typedef struct ambi_graph_desc {
    size_t size;
    uint64_t flags; /* of enum ambi_graph_flag */
} ambi_graph_desc;

/* From here to ambi_graph_end(), the queue records launches, expressions on buffers, copies, fills, ambi_write_async()
 * and ambi_read_async() instead of running them. Its other commands and waits fail, and leave the recording as it was.
 * Host memory is read or written at each replay, so it must outlive them all; the graph retains everything else. */
AMBI_API ambi_status ambi_graph_begin(ambi_queue *queue);

/* Consecutive launches over one range become one kernel wherever that is proved to give the same bytes, and the kernel
 * stays small enough for the device. Building it takes as long as loading a module; if that fails, those launches stay
 * as they are. */
AMBI_API ambi_status ambi_graph_end(ambi_queue *queue, const ambi_graph_desc *desc, ambi_graph **graph);

/* Queues the recorded work on any queue of the same context. */
AMBI_API ambi_status ambi_graph_launch(ambi_queue *queue, ambi_graph *graph);

/* Changes one argument of a launch. The recorded calls of ambi_launch() and ambi_evaluate() are numbered from 0, fused
 * or not; an expression cannot be changed. Replays already queued keep the old argument. The next replay fuses anew
 * where it must, which may build a kernel. */
AMBI_API ambi_status ambi_graph_set_arg(ambi_graph *graph, size_t launch, size_t index, const ambi_arg *arg);

/* How many kernels a replay launches, after fusion and with the present arguments. Empty ranges do not count. */
AMBI_API ambi_status ambi_graph_get_launch_count(ambi_graph *graph, size_t *count);

AMBI_API ambi_status ambi_graph_retain(ambi_graph *graph);
AMBI_API ambi_status ambi_graph_release(ambi_graph *graph);

#endif
