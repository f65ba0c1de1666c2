/* What the files of this folder do to a graph. Each needs its lock, or that of the queue which is recording it. */
#ifndef AMBI_RUNTIME_GRAPH_GRAPH_H
#define AMBI_RUNTIME_GRAPH_GRAPH_H

#include "runtime/graph/fusion.h"
#include "runtime/queue/queue.h"

/* ---- graph.c ---- */

/* Empty, with a reference and no handle. */
ambi_status graph_create(ambi_context *context, ambi_graph **created);

/* ---- temporaries.c ---- */

/* Gives the temporaries their memory, and ends the census. After a failure it can be called again. */
ambi_status temporaries_place(ambi_graph *self);

/* Whether a launch with new arguments is certain to write all that it was certain to write of any temporary. */
bool temporaries_stay_overwritten(const graph_command *before, const graph_command *after);

/* These change a copy of a graph that is not yet complete, and a failure spoils the copy. The first gives each
 * temporary memory of its own. The second gives new slots to those that were placed before the context's `serial`. */
ambi_status temporaries_separate(ambi_graph *self);
ambi_status temporaries_renew_slots(ambi_graph *self, uint64_t serial);

/* ---- loops.c ---- */

ambi_status loop_check(const ambi_context *context, const ambi_graph_desc *desc);

/* Fills an empty graph with a loop around the commands of `body`. */
ambi_status loop_record(ambi_graph *self, const ambi_graph *body, const ambi_graph_desc *desc);

/* Gives each step inside a loop the variant of its kernel that does nothing once the loop has ended. */
ambi_status loops_gate_steps(ambi_graph *self);

/* Orders a replay after the last use of each loop's state, and closes those that may be open. */
ambi_status loops_before_replay(const ambi_graph *self, stream *runner);
void loops_note_failure(const ambi_graph *self);

/* Queues a copy of the loop's state to `seen`, and gives a marker after it. */
ambi_status loop_peek(graph_loop *self, stream *runner, ambi_event **marker);

/* ---- own_kernels.c ---- */

/* Records a launch of the kernel for a loop's turns. */
ambi_status graph_add_turn(ambi_graph *self, const ambi_arg *args);

/* Records launches that do what a fill, or a copy between buffers, does. */
ambi_status graph_add_as_launches(ambi_graph *self, const command *transfer);

/* ---- updates.c ---- */

/* For a graph whose commands are complete. The index is for free(). */
ambi_status updates_index_parameters(ambi_graph *self);

ambi_status updates_set_arg(ambi_graph *self, size_t launch, size_t index, const ambi_arg *arg);

/* Gives the commands the present values of their parameters. After a failure the graph must not be replayed. */
ambi_status updates_follow_parameters(ambi_graph *self);

/* Makes the steps ready for a replay, if a command has changed. */
ambi_status updates_finish(ambi_graph *self);

/* Builds what other values of its ranges' parameters would need. */
ambi_status updates_prepare_ranges(const ambi_graph *self);

/* ---- replay.c ---- */

ambi_status graph_replay(ambi_graph *self, ambi_queue *queue);

#endif
