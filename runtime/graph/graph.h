/* Where a command goes: to the device, or into the graph that its queue is recording. */
#ifndef AMBI_RUNTIME_GRAPH_GRAPH_H
#define AMBI_RUNTIME_GRAPH_GRAPH_H

#include "runtime/queue/command.h"
#include "runtime/queue/queue.h"

ambi_status queue_submit(ambi_queue *queue, const command *work);

#endif
