/* Graphs: a queue's work, recorded once and replayed with the checks and set-up already done. What changes from one
 * replay to the next is best passed as a parameter: see parameter.h. */
#ifndef AMBI_GRAPH_H
#define AMBI_GRAPH_H

#include "parameter.h"

enum ambi_graph_flag {
    AMBI_GRAPH_NO_FUSION = 1 << 0, /* every launch stays a launch of its own, also inside another graph */
};

typedef struct ambi_graph_desc {
    size_t size;
    uint64_t flags; /* of enum ambi_graph_flag */

    /* These make the graph a loop, which cannot hold transfers to or from the host. Each buffer, or view, starts with a
     * uint32_t. A replay then does this on the device:
     *
     *     for (*turns = 0; *turns < max_turns && *repeat_while != 0; ++*turns) the recorded work; */
    ambi_buffer *repeat_while;
    ambi_buffer *turns; /* may be NULL */
    uint64_t max_turns; /* from 1 to UINT32_MAX */
} ambi_graph_desc;

/* From here to ambi_graph_end(), the queue records launches, expressions on buffers, copies, fills, ambi_write_async(),
 * ambi_read_async() and other graphs instead of running them. Its other commands and waits fail, and leave the
 * recording as it was. Host memory is read or written at each replay, so it must outlive them all; the graph retains
 * everything else.
 *
 * Buffers that only the recording has used, and that are released before ambi_graph_end(), share memory if each replay
 * is proved to write their bytes before it reads them. */
AMBI_API ambi_status ambi_graph_begin(ambi_queue *queue);

/* Launches are fused or merged into one kernel wherever that is proved to give the same bytes, and the kernel stays
 * small enough for the device. Building it takes as long as loading a module; if that fails, those launches stay
 * as they are. After a failure of the call, the queue is still recording. */
AMBI_API ambi_status ambi_graph_end(ambi_queue *queue, const ambi_graph_desc *desc, ambi_graph **graph);

/* Queues the recorded work on any queue of the same context. A queue that is recording takes a copy of that work, which
 * follows the same parameters but no later ambi_graph_set_arg().
 *
 * If the graph's loops could take over 1,024 launches, the call blocks until the last loop is about to end: it waits
 * for the queue's earlier work, and stays a few turns ahead of the device. Other calls on the graph wait meanwhile. */
AMBI_API ambi_status ambi_graph_launch(ambi_queue *queue, ambi_graph *graph);

/* Changes one argument of a launch. The recorded calls of ambi_launch() and ambi_evaluate() are numbered from 0, fused
 * or not, including those of nested graphs. An expression cannot be changed, nor an argument that a parameter supplies.
 * Replays already queued keep the old argument. The next replay redoes fusion where it must, which may build a kernel.
 * If the launch may now write less of a buffer that shares memory, the graph stops sharing; the bytes that the launch
 * no longer writes do not hold what earlier replays wrote. */
AMBI_API ambi_status ambi_graph_set_arg(ambi_graph *graph, size_t launch, size_t index, const ambi_arg *arg);

/* How many kernels a replay launches, after fusing and merging and with the present arguments, if each loop makes one
 * turn. Empty ranges do not count. */
AMBI_API ambi_status ambi_graph_get_launch_count(ambi_graph *graph, size_t *count);

AMBI_API ambi_status ambi_graph_retain(ambi_graph *graph);
AMBI_API ambi_status ambi_graph_release(ambi_graph *graph);

#endif
