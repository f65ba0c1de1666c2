/* The host's half of asynchronous staged transfers: a thread that runs errands in order.
 *
 * It takes no lane's submit lock, because some drivers block the thread that queues a wait until the gate opens.
 */
#ifndef AMBI_RUNTIME_COURIER_H
#define AMBI_RUNTIME_COURIER_H

#include "runtime/lane.h"
#include "runtime/pack.h"

/* Wait for `after`, move a chunk, open `gate`. It holds a reference to each event; either may be NULL. */
typedef struct errand {
    ambi_event *after;
    chunk_move move;
    ambi_event *gate;
    struct errand *next;
} errand;

typedef struct courier courier;

/* Runs an errand on the calling thread, and drops its references. */
ambi_status errand_run(ambi_context *context, errand *task);

ambi_status courier_create(ambi_context *context, courier **created);

/* Runs the errands that are left first. */
void courier_destroy(courier *self);

/* Takes a copy, with references of its own. An errand that fails loses the context, as there is no caller to tell. */
ambi_status courier_send(courier *self, const errand *task);

#endif
